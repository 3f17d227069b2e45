"""Sets up the kernel's arrays, and fits them to a method."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from mctui.engine.estimates import Estimates
from mctui.engine.greedy import greedy_pairs
from mctui.engine.kernel import improvement, layout
from mctui.engine.kernel.layout import Memory, Round, Rules
from mctui.engine.kernel.random_numbers import random_bits
from mctui.engine.method import Method
from mctui.engine.method.cap import Cap
from mctui.engine.model import Model
from mctui.engine.runtime.alias_tables import SLOT
from mctui.engine.runtime.compiled import plain
from mctui.engine.space import Floats, Mask, Space

_ALGORITHMS = {
    "monte-carlo": layout.MONTE_CARLO,
    "sarsa": layout.SARSA,
    "expected-sarsa": layout.EXPECTED_SARSA,
    "q-learning": layout.Q_LEARNING,
}
_STARTS = {
    "random": layout.RANDOM_STARTS,
    "sweep": layout.SWEEP,
    "scenario": layout.SCENARIO_STARTS,
    "focused": layout.FOCUSED,
}
_VISITS = {"first": layout.FIRST_VISIT, "every": layout.EVERY_VISIT, "start": layout.START_ONLY}
_AVERAGING: dict[object, int] = {
    "mean": layout.MEAN,
    "adaptive": layout.ADAPTIVE,
    "weighted": layout.WEIGHTED,
    "ordinary": layout.ORDINARY,
}


def averaging(method: Method) -> int:
    return _AVERAGING.get(method.off_policy or method.step_size, layout.CONSTANT)


def _follows_q(method: Method) -> bool:
    return not (method.has_fixed_policy or method.by_rounds)


def _untried_compete(method: Method) -> bool:
    return method.initial_q is not None or method.bootstraps


def make_rules(space: Space, method: Method, base: Floats, cap: Cap, round_kind: int) -> Rules:
    return Rules(
        algorithm=_ALGORITHMS[method.algorithm],
        gamma=float(method.gamma),
        starts=_STARTS[method.starts],
        visits=_VISITS[method.visits],
        forward=method.order == "forward",
        averaging=averaging(method),
        off_policy=method.off_policy is not None,
        n_steps=method.n_steps,
        lambda_=float(method.lambda_),
        replacing_traces=method.traces == "replacing",
        step_size=0.0 if isinstance(method.step_size, str) else float(method.step_size),
        epsilon=float(method.epsilon),
        temperature=float(method.temperature or 0),
        decay=float(method.decay or 0),
        decay_by_visits=method.decay_by == "visits",
        epsilon_decay=float(method.epsilon_decay or 1),
        min_epsilon=float(method.min_epsilon),
        follows_q=_follows_q(method),
        untried_compete=_untried_compete(method),
        base_is_even=bool((base == space.by_pair(base[space.first_pair[:-1]])).all()),
        has_tournaments=bool(space.action_counts.max(initial=0) > improvement.MANY_ACTIONS),
        max_steps=cap.max_steps,
        patience=cap.patience,
        play_on=cap.play_on,
        round_kind=round_kind,
    )


def blank_memory(space: Space) -> Memory:
    outcomes = len(space.chance) if isinstance(space, Model) else 0
    memory = empty_memory(space.state_count, space.pair_count, outcomes)
    lay_out(memory, space)
    return memory


def empty_memory(
    states: int, pairs: int, outcomes: int = 0, zeros: Callable[[int, Any], Any] = np.zeros
) -> Memory:
    return Memory(
        pairs=zeros(pairs, layout.PAIR),
        states=zeros(states, layout.STATE),
        choices=zeros(states, np.int32),
        clock=np.zeros(1, layout.CLOCK),
        rng=np.zeros(4, np.uint64),
        met=np.zeros(outcomes, bool),
        base=zeros(pairs, float),
        focus=zeros(pairs, SLOT),
        term_sizes=zeros(pairs, float),
        traces=zeros(pairs, layout.TRACE),
        matches=zeros(pairs, layout.MATCH),
        round=Round(
            start_ends=zeros(pairs + 1, np.int64),
            policy=zeros(pairs, SLOT),
            reasons=zeros(pairs, np.int64),
            tallies=zeros(states, layout.TALLY),
        ),
    )


def lay_out(memory: Memory, space: Space) -> None:
    """Write down which pairs belong to which state."""
    memory.pairs["state"] = space.pair_state
    memory.states["first_pair"], memory.states["pairs"] = space.first_pair[:-1], space.action_counts
    if isinstance(space, Model):
        memory.states["first_outcome"] = space.first_outcome[space.first_pair[:-1]]


def known_part(room: Memory, space: Space) -> Memory:
    """Views of the front of a larger memory, as far as the space reaches."""
    states, pairs, plan = space.state_count, space.pair_count, room.round
    names = "pairs", "base", "focus", "term_sizes", "traces", "matches"
    by_pair = {name: getattr(room, name)[:pairs] for name in names}
    plan = Round(
        plan.start_ends[: pairs + 1], plan.policy[:pairs], plan.reasons[:pairs], plan.tallies[:states]
    )
    return room._replace(states=room.states[:states], choices=room.choices[:states], round=plan, **by_pair)


def copy_of(memory: Memory) -> list[bytes]:
    return [array.tobytes() for array in (*memory[:-1], *memory.round)]


def put_back(memory: Memory, copies: list[bytes]) -> None:
    for array, copy in zip((*memory[:-1], *memory.round), copies, strict=True):
        array.view(np.uint8)[:] = np.frombuffer(copy, np.uint8)


def reseed(memory: Memory, seed: int) -> None:
    memory.rng[:] = seed, seed, seed, 1
    for _ in range(20):  # until near seeds have nothing in common
        plain(random_bits, memory.rng)


def carry_over(memory: Memory, old: Method, new: Method) -> None:
    """Let a new step size rule go on from the Q and N that another has left."""
    if averaging(new) != averaging(old):
        memory.pairs["tally"] = memory.pairs["n"] if new.off_policy == "weighted" else 0
        memory.pairs["sign"] = 0
    if old.by_rounds:
        memory.clock[0]["sweep"] = 0


def fit(memory: Memory, space: Space, method: Method, base: Floats, initial: Floats | None = None) -> None:
    """Work out all that follows from Q, N and the method. `initial` is a table of Q to begin with."""
    pairs, states, clock = memory.pairs, memory.states, memory.clock[0]
    memory.base[:] = base
    untried = pairs["n"] == 0
    pairs["q"][untried] = (method.initial_q or 0) if initial is None else initial[untried]
    states["visits"] = space.by_state(np.add, pairs["n"])
    clock["discount"] = 1
    clock["epsilon"] = method.epsilon * math.pow(method.epsilon_decay or 1, clock["episodes"])

    q = pairs["q"] if _untried_compete(method) else np.where(untried, np.nan, pairs["q"])
    follows_q = ((states["visits"] > 0) | (initial is not None and method.bootstraps)) & _follows_q(method)
    taken = np.where(space.by_pair(follows_q), greedy_pairs(space, q, tie=0), base > 0)
    memory.choices[:] = space.only_pair(taken)
    states["ties"] = space.by_state(np.add, taken) * follows_q
    states["best"] = np.nan_to_num(space.by_state(np.fmax, q))
    forget_rivals(memory)


def forget_rivals(memory: Memory) -> None:
    """Q has changed outside the kernel, so each state must search all its actions when it is next updated."""
    memory.states["rival"] = np.inf


def estimates_in(
    memory: Memory, space: Space, method: Method, base: Floats, held: Mask | None = None
) -> Estimates:
    """A copy of the tables as they stand."""
    pairs, sizes = memory.pairs, memory.term_sizes
    q, n = pairs["q"].copy(), pairs["n"].copy()
    if method.initial_q is None:
        q[n == 0] = np.nan
    if method.step_size == "mean":  # returns of both signs may have cancelled in the mean
        sizes = np.maximum(sizes, np.sqrt(np.abs(pairs["m2"]) / np.maximum(n, 1)))
    return Estimates(space, method, base, q, n, sizes.copy() if sizes.any() else 0.0, held)
