"""Builds a model from named states, actions and outcomes."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from mctui import limits
from mctui.engine.model import END, Model
from mctui.errors import InputError, unknown_name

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


def build_model(states: Mapping[str, Mapping[str, Sequence[Outcome]]], start: Sequence[Outcome]) -> Model:
    """Compile `{state: {action: outcomes}}`, in which every state has an action, keeping its order."""
    if not states:
        raise InputError("there is no state with an action. Add one.")
    limits.at_most(len(states), limits.STATES, "states")
    index: dict[str | None, int] = {name: number for number, name in enumerate(states)} | {None: END}
    actions: dict[str, int] = {}
    labels = {"": 0}
    first_pair, pair_action, first_outcome = [0], [], [0]
    rows: list[tuple[float, int, float, float, int]] = []

    def add_row(outcomes: Sequence[Outcome]) -> None:
        total = total_chance(outcome[0] for outcome in outcomes)
        merged: dict[tuple[int, float, float, int], float] = {}
        for chance, to, reward, noise, label in outcomes:
            if to not in index:
                raise unknown_name("state", to, states)
            if chance > 0:
                key = (index[to], reward, noise, labels.setdefault(label, len(labels)))
                merged[key] = merged.get(key, 0.0) + chance
        rows.extend((chance / total, *key) for key, chance in merged.items())
        first_outcome.append(len(rows))

    for state, choices in states.items():
        for action, outcomes in choices.items():
            pair_action.append(actions.setdefault(action, len(actions)))
            try:
                add_row(outcomes)
            except InputError as error:
                raise InputError(f"state {state}, action {action}: {error}") from None
        first_pair.append(len(pair_action))
    try:
        add_row(start)
    except InputError as error:
        raise InputError(f"start: {error}") from None
    if all(row[1] == END for row in rows[first_outcome[-2] :]):
        raise InputError("start: the episode would end before its first step. Start in a state with actions.")
    limits.at_most(len(rows), limits.OUTCOMES, "outcomes")

    chance, next_state, reward, noise, label = np.array(rows).T
    return Model(
        states=list(states),
        actions=list(actions),
        labels=list(labels),
        first_pair=np.array(first_pair),
        pair_action=np.array(pair_action, np.int32),
        first_outcome=np.array(first_outcome),
        chance=chance.copy(),
        next_state=next_state.astype(np.int32),
        reward=reward.copy(),
        noise=noise.copy(),
        label=label.astype(np.int32),
    )
