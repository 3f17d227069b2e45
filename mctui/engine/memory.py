"""Sets up the kernel's arrays, and fits them to a method."""

import numpy as np

from mctui.engine import kernel
from mctui.engine.cap import step_cap
from mctui.engine.compiled import plain
from mctui.engine.kernel import Memory, Rules
from mctui.engine.method import Method
from mctui.engine.model import Floats, Model
from mctui.engine.sampler import SLOT

_STARTS = {
    "random": kernel.RANDOM_STARTS,
    "sweep": kernel.SWEEP,
    "scenario": kernel.SCENARIO_STARTS,
    "focused": kernel.FOCUSED,
}
_AVERAGING: dict[object, int] = {
    "mean": kernel.MEAN,
    "adaptive": kernel.ADAPTIVE,
    "weighted": kernel.WEIGHTED,
    "ordinary": kernel.ORDINARY,
}


def averaging(method: Method) -> int:
    return _AVERAGING.get(method.off_policy or method.step_size, kernel.CONSTANT)


def make_rules(model: Model, method: Method, base: Floats) -> Rules:
    return Rules(
        gamma=float(method.gamma),
        starts=_STARTS[method.starts],
        every_visit=method.visits == "every",
        averaging=averaging(method),
        step_size=0.0 if isinstance(method.step_size, str) else float(method.step_size),
        epsilon=float(method.epsilon),
        temperature=float(method.temperature or 0),
        decay=float(method.decay or 0),
        decay_by_visits=method.decay_by == "visits",
        control=method.is_control,
        untried_compete=method.initial_q is not None,
        base_is_even=bool((base == model.by_pair(base[model.first_pair[:-1]])).all()),
        max_steps=step_cap(model, method, base),
    )


def blank_memory(model: Model) -> Memory:
    pairs = np.zeros(model.pair_count, kernel.PAIR)
    pairs["state"] = model.pair_state
    states = np.zeros(model.state_count, kernel.STATE)
    states["first_pair"], states["pairs"] = model.first_pair[:-1], model.action_counts
    states["first_outcome"] = model.first_outcome[model.first_pair[:-1]]
    return Memory(
        pairs=pairs,
        states=states,
        choices=np.zeros(model.state_count, np.int32),
        clock=np.zeros(1, kernel.CLOCK),
        rng=np.zeros(4, np.uint64),
        met=np.zeros(len(model.chance), bool),
        base=np.zeros(model.pair_count),
        focus=np.zeros(model.pair_count, SLOT),
    )


def reseed(memory: Memory, seed: int) -> None:
    memory.rng[:] = seed, seed, seed, 1
    for _ in range(20):  # until near seeds have nothing in common
        plain(kernel.random_bits, memory.rng)


def carry_over(memory: Memory, old: Method, new: Method) -> None:
    """Let a new step size rule go on from the Q and N that another has left."""
    if averaging(new) != averaging(old):
        memory.pairs["tally"] = memory.pairs["n"] if new.off_policy == "weighted" else 0
        memory.pairs["sign"] = 0


def fit(memory: Memory, model: Model, method: Method, base: Floats) -> None:
    """Work out all that follows from Q, N and the method."""
    pairs, states = memory.pairs, memory.states
    memory.base[:] = base
    untried = pairs["n"] == 0
    pairs["q"][untried] = method.initial_q or 0
    states["visits"] = model.by_state(np.add, pairs["n"])

    q = pairs["q"] if method.initial_q is not None else np.where(untried, np.nan, pairs["q"])
    follows_q = (states["visits"] > 0) & method.is_control
    taken = np.where(model.by_pair(follows_q), model.best_pairs(q, tolerance=0), base > 0)
    count = model.by_state(np.add, taken)
    last_taken = model.by_state(np.maximum, np.where(taken, np.arange(model.pair_count), 0))
    memory.choices[:] = np.where(count == 1, last_taken, kernel.NONE)
    states["ties"] = count * follows_q
    states["best"] = np.where(follows_q, model.by_state(np.fmax, q), 0)
    states["rival"] = np.inf  # the state's next update finds the true one
