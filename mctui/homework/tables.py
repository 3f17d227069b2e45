"""Sets up the table of a problem, and has the kernel learn it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mctui.engine.given_episodes import given_episodes, learn_given
from mctui.engine.greedy import greedy_pairs
from mctui.engine.kernel.layout import END, NONE, Records
from mctui.engine.rounding import noise_floor, without_noise
from mctui.engine.space import Floats, Ints, Mask, Space
from mctui.formats.columns import coded
from mctui.homework.keys import Key
from mctui.homework.problem import Problem

NO_ACTION = ""


@dataclass(frozen=True, eq=False)
class ValueTable:
    """Q by pair, or V by state with one pair for each state, whose action is NO_ACTION."""

    model: Space
    q_array: Floats  # NaN is no estimate
    n_array: Ints
    chosen: Mask  # the greedy pairs

    @classmethod
    def of_states(cls, states: list[str], v: Floats, n: Ints) -> "ValueTable":
        return cls(space_of(states, [NO_ACTION], np.arange(len(states))), v, n, np.ones(len(v), bool))

    @cached_property
    def keys(self) -> list[Key]:
        space = self.model
        pairs = zip(space.pair_state.tolist(), space.pair_action.tolist(), strict=True)
        return [(space.states[state], space.actions[action] or None) for state, action in pairs]

    def entries(self) -> Iterator[tuple[Key, float, int]]:
        return zip(self.keys, self.q_array.tolist(), self.n_array.tolist(), strict=True)


def space_of(states: list[str], actions: list[str], pairs: Ints) -> Space:
    """`pairs` are sorted, and numbered as state × actions + action. States without a pair are left out."""
    owners, first_pair = np.unique(pairs // len(actions), return_index=True)
    return Space(
        states=[states[state] for state in owners.tolist()],
        actions=actions,
        first_pair=np.append(first_pair, len(pairs)),
        pair_action=pairs % len(actions),
    )


def distinct(numbers: Ints) -> tuple[Ints, Ints]:
    """As `np.unique` with its inverse, but without a sort where the numbers are small."""
    if numbers.max() > 4 * len(numbers):
        return np.unique(numbers, return_inverse=True)
    occurs = np.bincount(numbers) > 0
    return np.flatnonzero(occurs), (np.cumsum(occurs) - 1)[numbers]


def learn_table(problem: Problem, by_state: bool, with_untried: bool = False) -> ValueTable:
    """`with_untried` gives every state one more action, which no step takes and the result leaves out."""
    recorded, method = problem.recorded, problem.method
    initial = {key: value for key, value in problem.initial.items() if (key[1] is None) == by_state}
    names = [*recorded.states, *recorded.final_states]
    stops: list[Key] = []  # where chains stop without an end
    if method.bootstraps:
        lasts = zip(problem.chains.last_state.tolist(), problem.chains.last_action, strict=True)
        stops = [(names[state], None if by_state else action) for state, action in lasts if state >= 0]
    others = [*stops, *initial]
    if problem.actions and method.bootstraps and not by_state:
        used = dict.fromkeys([*recorded.states, *(state for state, _ in others)])
        others += [(state, action) for state in used for action in problem.actions.get(state, ())]

    states, state = coded([*recorded.states, *(key[0] for key in others)])
    taken = [] if by_state else recorded.actions
    actions, action = coded([*taken, *(key[1] or NO_ACTION for key in others), NO_ACTION])
    width, blank = len(actions), action[-1]
    numbers = state[len(recorded.states) :].astype(np.int64) * width + action[len(taken) : -1]
    of_steps = recorded.state.astype(np.int64) * width + (blank if by_state else recorded.action)
    real = np.concatenate([of_steps, numbers if by_state else numbers[numbers % width != blank]])
    # A state where a chain stops may have no action at all, and the kernel needs one.
    lacks = np.bincount(real // width, minlength=len(states)) == 0
    pairs, places = distinct(np.concatenate([real, np.flatnonzero(lacks | with_untried) * width + blank]))

    start = None
    if method.bootstraps or initial:
        start = np.full(len(pairs), method.initial_q or 0.0)
        start[np.searchsorted(pairs, numbers[len(stops) :][: len(initial)])] = list(initial.values())
    episodes = given_episodes(recorded.ends, recorded.cuts, recorded.counted)
    if method.bootstraps:
        stop = numbers[: len(stops)]
        has_pair = (stop % width != blank) | by_state
        episodes = _chain_records(
            problem, stop // width, np.where(has_pair, np.searchsorted(pairs, stop), NONE)
        )
    space = space_of(states, actions, pairs)
    learned = learn_given(space, method, places[: len(recorded)], recorded.reward, episodes, start)

    kept = (pairs % width != blank) | by_state
    if not by_state:
        actions, pairs = actions[:blank] + actions[blank + 1 :], pairs[kept]
        space = space_of(
            states, actions, pairs // width * (width - 1) + pairs % width - (pairs % width > blank)
        )
    q, sizes = learned.q_array[kept], np.broadcast_to(learned.term_sizes, len(kept))[kept]
    greedy = greedy_pairs(space, q, sizes)
    chosen = greedy | space.by_pair(~space.by_state(np.logical_or, greedy))
    return ValueTable(space, without_noise(q, noise_floor(recorded.reward)), learned.n_array[kept], chosen)


def _chain_records(problem: Problem, states: Ints, pairs: Ints) -> Records:
    """For the kernel. `states` and `pairs` are for the chains that stop in a known state."""
    chains = problem.chains
    last_states, last_pairs = chains.last_state.copy(), np.full(len(chains.ends), NONE)
    last_states[chains.last_state >= 0], last_pairs[chains.last_state >= 0] = states, pairs
    return given_episodes(chains.ends, chains.last_state != END, None, last_states, last_pairs)
