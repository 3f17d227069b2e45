"""Builds a model from its outcomes, given by name or as columns of numbers."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from mctui import limits
from mctui.engine.model import END, Floats, Ints, Model
from mctui.errors import InputError, unknown_name, within

CHANCE_SLACK = 0.002


class Outcome(NamedTuple):
    chance: float
    to: str | None = None  # None ends the episode
    reward: float = 0.0
    noise: float = 0.0
    label: str = ""


def total_chance(chances: Iterable[float]) -> float:
    """The sum to normalise by. It must be 1, give or take what rounding the chances would explain."""
    total = math.fsum(chances)
    if not abs(total - 1) <= CHANCE_SLACK + 1e-12:
        raise InputError(f"the chances sum to {total:.6g}. Make them sum to 1.")
    return total


class OutcomeColumns(NamedTuple):
    """A row for each outcome, in the order of the pairs. The start's rows come last, as one more pair."""

    pair: Ints
    chance: Floats
    next_state: Ints
    reward: Floats
    noise: Floats
    label: Ints


def build_model(states: Mapping[str, Mapping[str, Sequence[Outcome]]], start: Sequence[Outcome]) -> Model:
    """Compile `{state: {action: outcomes}}`, in which every state has an action, keeping its order."""
    check_state_count(len(states))
    index: dict[str | None, int] = {name: number for number, name in enumerate(states)} | {None: END}
    actions: dict[str, int] = {}
    labels = {"": 0}
    first_pair, pair_action = [0], list[int]()
    rows: list[tuple[int, float, int, float, float, int]] = []

    def add_rows(outcomes: Sequence[Outcome], state: str | None = None, action: str = "") -> None:
        for chance, to, reward, noise, label in outcomes:
            if to not in index:
                with within("start" if state is None else f"state {state}, action {action}"):
                    raise unknown_name("state", to, states)
            if chance > 0:
                number = labels.setdefault(label, len(labels))
                rows.append((len(pair_action), chance, index[to], reward, noise, number))

    for state, choices in states.items():
        for action, outcomes in choices.items():
            add_rows(outcomes, state, action)
            pair_action.append(actions.setdefault(action, len(actions)))
        first_pair.append(len(pair_action))
    add_rows(start)

    pair, chance, to, reward, noise, label = np.array(rows).reshape(-1, 6).T
    columns = OutcomeColumns(pair.astype(int), chance, to.astype(int), reward, noise, label.astype(int))
    names = list(states), list(actions), list(labels)
    return model_from_columns(*names, np.array(first_pair), np.array(pair_action), columns)


def check_state_count(count: int) -> None:
    if not count:
        raise InputError("there is no state with an action. Add one.")
    limits.at_most(count, limits.STATES, "states")


def model_from_columns(
    states: list[str],
    actions: list[str],
    labels: list[str],
    first_pair: Ints,
    pair_action: Ints,
    columns: OutcomeColumns,
) -> Model:
    """Checks that each pair's chances sum to 1, and merges outcomes that differ only in their chance."""
    start = len(pair_action)
    totals = _sums(columns.pair, columns.chance, start + 1)
    for pair in np.flatnonzero(np.abs(totals - 1) > CHANCE_SLACK).tolist():
        state = int(np.searchsorted(first_pair, pair, side="right")) - 1
        with within(
            "start" if pair == start else f"state {states[state]}, action {actions[pair_action[pair]]}"
        ):
            total_chance([totals[pair]])
    if (columns.next_state[columns.pair == start] == END).all():
        raise InputError("start: the episode would end before its first step. Start in a state with actions.")
    columns = _merged(columns, len(states))
    limits.at_most(len(columns.pair), limits.OUTCOMES, "outcomes")
    return Model(
        states=states,
        actions=actions,
        labels=labels,
        first_pair=first_pair,
        pair_action=pair_action.astype(np.int32),
        first_outcome=np.append(0, np.cumsum(np.bincount(columns.pair))),
        chance=columns.chance / totals[columns.pair],
        next_state=columns.next_state.astype(np.int32),
        reward=np.array(columns.reward),
        noise=np.array(columns.noise),
        label=columns.label.astype(np.int32),
    )


def _sums(groups: Ints, chances: Floats, count: int) -> Floats:
    """As `math.fsum` for each group, so that ten chances of 0.1 sum to exactly 1."""
    coarse = np.round(chances * 2**30) / 2**30  # these add up without any rounding
    return (np.bincount(groups, coarse, count) + np.bincount(groups, chances - coarse, count)).astype(float)


def _merged(columns: OutcomeColumns, state_count: int) -> OutcomeColumns:
    """Equal outcomes of a pair become one, in the place of the first."""
    move = columns.pair.astype(np.int64) * (state_count + 1) + columns.next_state
    if np.diff(np.sort(move)).all():
        return columns
    keys = (columns.label, columns.noise, columns.reward, move)
    order = np.lexsort(keys)
    is_first = np.append(True, np.any([np.diff(key[order]) != 0 for key in keys], axis=0))
    chances = np.zeros(len(order))
    chances[order[is_first]] = np.bincount(np.cumsum(is_first) - 1, columns.chance[order])
    return OutcomeColumns._make(column[chances > 0] for column in columns._replace(chance=chances))
