"""What follows each recorded step, for the algorithms that learn from a step and its next state."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from mctui.engine.kernel.layout import END, UNKNOWN
from mctui.engine.space import Ints
from mctui.episodes.recorded import UNSTATED, Recorded
from mctui.episodes.typed.splitting import ENDS


class Chains(NamedTuple):
    """Runs of steps that follow on from one another. A loose transition is a chain of one step."""

    ends: Ints  # one past the chain's last step
    last_state: Ints  # after that step: END, UNKNOWN, or an index into `states + final_states`
    last_action: list[str | None]  # the action that comes next there, if the step names one


class Transition(NamedTuple):
    episode: int  # from 0
    t: int
    state: str
    action: str | None
    reward: float
    next_state: str | None  # None if the step names none and no step follows
    next_action: str | None
    is_end: bool
    is_last: bool  # of its chain


def chains_of(recorded: Recorded, known_states: Collection[str] = ()) -> Chains:
    """A chain's last step is an end if it is marked so, or if its next state has no step anywhere.

    `known_states` have a value or actions from elsewhere, so they are no ends even without a step.
    """
    is_last = np.append(recorded.chain_breaks(), True)
    is_last[recorded.ends - 1] = True
    lasts = np.flatnonzero(is_last)
    is_cut, is_terminal = np.zeros((2, len(recorded)), bool)
    is_cut[recorded.ends - 1], is_terminal[recorded.ends - 1] = recorded.cuts, recorded.flagged_ends

    state = recorded.next_state[lasts].astype(np.int64)
    goes_on = [name in known_states for name in recorded.final_states]
    is_named_end = [name.lower() in ENDS for name in recorded.final_states]
    # UNSTATED is -1, so it finds the last entry.
    is_live = np.array([*[True] * len(recorded.states), *goes_on, False])[state]
    is_end = np.array([*[False] * len(recorded.states), *is_named_end, False])[state]
    is_end |= is_terminal[lasts] | (~is_live & ~is_cut[lasts])
    last_state = np.where(is_end, END, np.where(state == UNSTATED, UNKNOWN, state))

    actions: list[str | None] = [None] * len(lasts)
    if recorded.next_actions is not None:
        names, codes = recorded.next_actions
        stated = zip(codes[lasts].tolist(), (last_state >= 0).tolist(), strict=True)
        actions = [(names[code] or None) if has_state else None for code, has_state in stated]
    return Chains(lasts + 1, last_state, actions)


def chained_steps(recorded: Recorded, chains: Chains) -> list[list[Transition]]:
    """The steps of each chain, by name."""
    names = [*recorded.states, *recorded.final_states, None]
    stated = recorded.next_state[chains.ends - 1].tolist()
    followers = zip(stated, chains.last_action, (chains.last_state == END).tolist(), strict=True)
    after_chain = dict(zip(chains.ends.tolist(), followers, strict=True))
    result: list[list[Transition]] = [[]]
    count = 0
    for episode, steps in enumerate(recorded.episodes()):
        for t, step in enumerate(steps):
            count += 1
            if count in after_chain:
                state, action, is_end = after_chain[count]
                result[-1].append(Transition(episode, t, *step, names[state], action, is_end, True))
                result.append([])
            else:
                result[-1].append(Transition(episode, t, *step, *steps[t + 1][:2], False, False))
    return result[:-1]
