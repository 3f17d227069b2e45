"""When a long episode is cut. The default must not bend the answer, nor cost more than it has to."""

import math
from typing import Any, NamedTuple

import numpy as np

from mctui import limits
from mctui.engine.method import Method
from mctui.engine.model import END, Floats, Mask, Model

SURE_TO_END_CAP = 1_000_000
LIVE_CAP = 10_000
NEGLIGIBLE_DISCOUNT = 1e-8


class Cap(NamedTuple):
    max_steps: int  # the most steps that count
    patience: int = limits.EPISODE_STEPS  # counting also stops after so many steps without a new pair
    play_on: int = 0  # steps played after that, so that the last counted step has a whole return too


def cap_for(model: Model, method: Method, base: Floats) -> Cap:
    if method.max_steps is not None:
        return Cap(method.max_steps)
    steps = default_max_steps(model, method, base)
    if method.gamma == 1:
        return Cap(steps)
    return Cap(steps, patience=horizon(method.gamma), play_on=horizon(method.gamma))


def live_cap(method: Method, time_limit: int | None) -> Cap:
    """Nobody knows how many states an environment has, so its cap cannot follow their number."""
    if method.max_steps is not None:
        return Cap(method.max_steps)
    longest = limits.LIVE_EPISODE_STEPS
    steps = longest if method.has_fixed_policy else min(longest, max(LIVE_CAP, time_limit or 0))
    if method.gamma == 1:
        return Cap(steps)
    return Cap(steps, patience=horizon(method.gamma), play_on=min(longest, horizon(method.gamma)))


def horizon(gamma: float) -> int:
    """The steps after which the discount has made all later rewards negligible."""
    steps = math.ceil(math.log(NEGLIGIBLE_DISCOUNT) / math.log(gamma)) if gamma else 1
    return min(steps, limits.EPISODE_STEPS)


def default_max_steps(model: Model, method: Method, base: Floats) -> int:
    usual = max(1000, 10 * model.state_count)
    if not method.has_fixed_policy:
        return usual
    behaviour = model.softened(base, method.lasting_epsilon)
    reached, ending = reached_and_ending(model, behaviour, from_anywhere=method.starts != "scenario")
    return max(usual, SURE_TO_END_CAP) if ending[reached].all() else usual


def reached_and_ending(model: Model, policy: Floats, from_anywhere: bool) -> tuple[Mask, Mask]:
    """By state: can the policy come here, and can it come to the end from here?"""
    from scipy.sparse.csgraph import breadth_first_order

    end, start = model.state_count, model.state_count + 1
    moves = _moves(model, policy, from_anywhere)
    reached, ending = np.zeros((2, start + 1), bool)
    reached[breadth_first_order(moves, start, return_predecessors=False)] = True
    ending[breadth_first_order(moves.T, end, return_predecessors=False)] = True
    return reached[:end], ending[:end]


def has_circles(model: Model) -> bool:
    """Whether an episode can come back to a state. If none can, none is ever cut by default."""
    from scipy.sparse.csgraph import connected_components

    moves = _moves(model, model.uniform_policy, from_anywhere=True)
    return bool(
        moves.diagonal().any() or connected_components(moves, connection="strong")[0] < moves.shape[0]
    )


def _moves(model: Model, policy: Floats, from_anywhere: bool) -> Any:
    """A graph of the states, with the end and then the start as two more nodes."""
    from scipy.sparse import csr_array

    end, start = model.state_count, model.state_count + 1
    firsts = np.arange(end) if from_anywhere else model.next_state[model.start_outcomes]
    taken = np.flatnonzero(policy[model.outcome_pair] > 0)
    sources = np.concatenate([model.pair_state[model.outcome_pair[taken]], np.full(len(firsts), start)])
    targets = np.concatenate([model.next_state[taken], firsts])
    edges = (sources.astype(np.int32), np.where(targets == END, end, targets).astype(np.int32))
    return csr_array((np.ones(len(sources)), edges), shape=(start + 1, start + 1))
