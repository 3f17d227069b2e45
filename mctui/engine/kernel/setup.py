"""Sets up the kernel's arrays, and fits them to a method."""

import numpy as np

from mctui.engine.cap import Cap
from mctui.engine.greedy import greedy_pairs
from mctui.engine.kernel import loop
from mctui.engine.kernel.alias_tables import SLOT
from mctui.engine.kernel.compiled import plain
from mctui.engine.kernel.loop import Memory, Round, Rules
from mctui.engine.method import Method
from mctui.engine.model import Floats, Model

_STARTS = {
    "random": loop.RANDOM_STARTS,
    "sweep": loop.SWEEP,
    "scenario": loop.SCENARIO_STARTS,
    "focused": loop.FOCUSED,
}
_VISITS = {"first": loop.FIRST_VISIT, "every": loop.EVERY_VISIT, "start": loop.START_ONLY}
_AVERAGING: dict[object, int] = {
    "mean": loop.MEAN,
    "adaptive": loop.ADAPTIVE,
    "weighted": loop.WEIGHTED,
    "ordinary": loop.ORDINARY,
}


def averaging(method: Method) -> int:
    return _AVERAGING.get(method.off_policy or method.step_size, loop.CONSTANT)


def make_rules(model: Model, method: Method, base: Floats, cap: Cap, round_kind: int) -> Rules:
    return Rules(
        gamma=float(method.gamma),
        starts=_STARTS[method.starts],
        visits=_VISITS[method.visits],
        averaging=averaging(method),
        step_size=0.0 if isinstance(method.step_size, str) else float(method.step_size),
        epsilon=float(method.epsilon),
        temperature=float(method.temperature or 0),
        decay=float(method.decay or 0),
        decay_by_visits=method.decay_by == "visits",
        epsilon_decay=float(method.epsilon_decay or 1),
        min_epsilon=float(method.min_epsilon),
        control=method.is_control and not method.by_rounds,
        untried_compete=method.initial_q is not None,
        base_is_even=bool((base == model.by_pair(base[model.first_pair[:-1]])).all()),
        max_steps=cap.max_steps,
        patience=cap.patience,
        play_on=cap.play_on,
        round_kind=round_kind,
    )


def blank_memory(model: Model) -> Memory:
    pairs = np.zeros(model.pair_count, loop.PAIR)
    pairs["state"] = model.pair_state
    states = np.zeros(model.state_count, loop.STATE)
    states["first_pair"], states["pairs"] = model.first_pair[:-1], model.action_counts
    states["first_outcome"] = model.first_outcome[model.first_pair[:-1]]
    return Memory(
        pairs=pairs,
        states=states,
        choices=np.zeros(model.state_count, np.int32),
        clock=np.zeros(1, loop.CLOCK),
        rng=np.zeros(4, np.uint64),
        met=np.zeros(len(model.chance), bool),
        base=np.zeros(model.pair_count),
        focus=np.zeros(model.pair_count, SLOT),
        term_sizes=np.zeros(model.pair_count),
        round=Round(
            start_ends=np.zeros(model.pair_count + 1, np.int64),
            policy=np.zeros(model.pair_count, SLOT),
            reasons=np.zeros(model.pair_count, np.int64),
            tallies=np.zeros(model.state_count, loop.TALLY),
        ),
    )


def reseed(memory: Memory, seed: int) -> None:
    memory.rng[:] = seed, seed, seed, 1
    for _ in range(20):  # until near seeds have nothing in common
        plain(loop.random_bits, memory.rng)


def carry_over(memory: Memory, old: Method, new: Method) -> None:
    """Let a new step size rule go on from the Q and N that another has left."""
    if averaging(new) != averaging(old):
        memory.pairs["tally"] = memory.pairs["n"] if new.off_policy == "weighted" else 0
        memory.pairs["sign"] = 0
    if old.by_rounds:
        memory.clock[0]["sweep"] = 0


def fit(memory: Memory, model: Model, method: Method, base: Floats) -> None:
    """Work out all that follows from Q, N and the method."""
    pairs, states = memory.pairs, memory.states
    memory.base[:] = base
    untried = pairs["n"] == 0
    pairs["q"][untried] = method.initial_q or 0
    states["visits"] = model.by_state(np.add, pairs["n"])

    q = pairs["q"] if method.initial_q is not None else np.where(untried, np.nan, pairs["q"])
    follows_q = (states["visits"] > 0) & method.is_control & (not method.by_rounds)
    taken = np.where(model.by_pair(follows_q), greedy_pairs(model, q, tie=0), base > 0)
    memory.choices[:] = model.only_pair(taken)
    states["ties"] = model.by_state(np.add, taken) * follows_q
    states["best"] = np.where(follows_q, model.by_state(np.fmax, q), 0)
    states["rival"] = np.inf  # the state's next update finds the true one
