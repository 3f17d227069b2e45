"""Whether a log's steps can happen in a world, and how much of the world they cover."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from mctui.engine.model import END, Floats, Ints, Mask, Model
from mctui.engine.scenario import Scenario
from mctui.episodes.recorded import UNSTATED, Recorded
from mctui.errors import printable
from mctui.notation import brief, counted
from mctui.worlds.user_tables.dictionaries import states_of
from mctui.worlds.user_tables.names import WorldNames, number_of
from mctui.worlds.user_tables.table import pairs_of

_UNKNOWN, _ANYWHERE = -2, -3  # in place of a state
_MOST_EXAMPLES = 3
_NOISE_LIMIT = 7  # standard deviations


@dataclass(frozen=True)
class LogFit:
    """
    Attributes:
        steps: How many the log has.
        impossible: How many of them cannot happen in the world.
        examples: The first few of those, each with its place and the reason.
        states_seen, pairs_seen: How many of the world's `states` and `pairs` the log has a step from.
            `pairs_seen` is None if the log has no actions.
        notes: What was assumed in matching the names.
    """

    steps: int
    impossible: int
    examples: list[str]
    states_seen: int
    states: int
    pairs_seen: int | None
    pairs: int
    notes: list[str]

    def lines(self) -> list[str]:
        verdict = f"All {self.steps:,} steps are possible" if self.steps > 1 else "The step is possible"
        if self.impossible:
            verdict = f"{self.impossible:,} of {counted(self.steps, 'step')} cannot happen"
        covered = f"The steps cover {self.states_seen:,} of its {counted(self.states, 'state')}"
        if self.pairs_seen is not None:
            covered += f" and {self.pairs_seen:,} of its {counted(self.pairs, 'pair')}"
        return [
            f"{verdict} in this world.",
            *(f"  {line}" for line in self.examples),
            f"{covered}.",
            *self.notes,
        ]

    def as_dict(self) -> dict[str, Any]:
        return dict(vars(self))


def fit_of_log(scenario: Scenario, recorded: Recorded) -> LogFit:
    """A step is possible if its pair has an outcome with its next state and, but for rounding, its reward."""
    model, names = scenario.model, WorldNames(scenario.model, scenario.layout, scenario.document)
    own_names = [*recorded.states, *recorded.final_states]
    found, notes, by_name = states_of(own_names, names)
    if not by_name and None not in map(names.state, recorded.states):  # only an end has an unknown name
        found, notes, by_name = list(map(names.state, own_names)), [], True
    known = np.array([_UNKNOWN if state is None else state for state in found])
    state, led_to = known[recorded.state], _next_states(recorded, known)

    is_state = state >= 0
    if recorded.actions:
        actions = np.array([_action(name, names, by_name) for name in recorded.actions])
        pair = np.where(is_state, pairs_of(model, state, actions[recorded.action]), -1)
        row, rows = pair, model.outcome_pair
    else:  # any action of the state may have been taken
        row, rows = np.where(is_state, state, -1), model.pair_state[model.outcome_pair]
    possible = _are_possible(model, rows, row, led_to, recorded.reward)
    # An end may be given by its last state, which Gymnasium takes from among the ordinary ones.
    ends = (recorded.ends - 1)[~recorded.cuts]
    possible[ends] |= _are_possible(model, rows, row[ends], np.full(len(ends), END), recorded.reward[ends])

    examples = []
    for step in np.flatnonzero(~possible)[:_MOST_EXAMPLES].tolist():
        episode = int(np.searchsorted(recorded.ends, step, side="right"))
        t, name = (
            step - int(recorded.ends[episode - 1] if episode else 0),
            recorded.states[recorded.state[step]],
        )
        action = recorded.actions[recorded.action[step]] if recorded.actions else "any action"
        if not is_state[step]:
            reason = f"it has no state {name} to act in"
        elif row[step] < 0:
            reason = f"the state {name} has no action {action}"
        else:
            outcomes = np.flatnonzero(rows == row[step])
            reason = (
                f"{action} in {name} {_why_not(model, outcomes, int(led_to[step]), recorded.reward[step])}"
            )
        examples.append(printable(f"Episode {recorded.number(episode)}, t = {t}: {reason}."))
    return LogFit(
        steps=len(recorded),
        impossible=int(np.count_nonzero(~possible)),
        examples=examples,
        states_seen=int(np.count_nonzero(np.bincount(state[is_state]))),
        states=model.state_count,
        pairs_seen=int(np.count_nonzero(np.bincount(row[row >= 0]))) if recorded.actions else None,
        pairs=model.pair_count,
        notes=notes,
    )


def _action(name: str, names: WorldNames, by_name: bool) -> int:
    action, number, columns = names.action(name), number_of(name), names.columns(by_name)
    if (action is None or not by_name) and number is not None and number < len(columns):
        return columns[number]
    return -1 if action is None else action


def _next_states(recorded: Recorded, known: Ints) -> Ints:
    """Where each step led. An episode that no flag ends may just stop in the state that it names."""
    is_stated, last = recorded.next_state != UNSTATED, recorded.ends - 1
    led_to = np.where(is_stated, known[recorded.next_state], known[np.roll(recorded.state, -1)])
    stops_there = is_stated[last] & (
        recorded.cuts | (led_to[last] >= 0) & np.logical_not(recorded.flagged_ends)
    )
    led_to[last] = np.where(stops_there, led_to[last], np.where(recorded.cuts, _ANYWHERE, END))
    return led_to


def _are_possible(model: Model, rows: Ints, row: Ints, led_to: Ints, reward: Floats) -> Mask:
    """`rows` gives the pair or state that each outcome belongs to, and `row` that of each step."""
    width = model.state_count + 3
    keys = rows.astype(np.int64) * width + model.next_state[: len(rows)] + 3
    order = np.argsort(keys, kind="stable")
    wanted = row.astype(np.int64) * width + led_to + 3
    first = np.searchsorted(keys[order], wanted)
    end = np.searchsorted(keys[order], wanted + np.where(led_to == _ANYWHERE, width, 1))
    possible, waiting = np.zeros(len(row), bool), np.flatnonzero((row >= 0) & (first < end))
    while len(waiting):  # each pass tries one more of the outcomes that fit a step's next state
        possible[waiting] = _pays(model, order[first[waiting]], reward[waiting])
        first[waiting] += 1
        waiting = waiting[~possible[waiting] & (first[waiting] < end[waiting])]
    return possible


def _pays(model: Model, outcomes: Ints, rewards: Floats) -> Mask:
    slack = _NOISE_LIMIT * model.noise[outcomes] + 1e-3 * np.abs(model.reward[outcomes]) + 1e-9
    return np.abs(rewards - model.reward[outcomes]) <= slack


def _why_not(model: Model, outcomes: Ints, led_to: int, reward: float) -> str:
    fitting = outcomes[(model.next_state[outcomes] == led_to) | (led_to == _ANYWHERE)]
    if len(fitting):
        paid = " or ".join(brief(it) for it in np.unique(model.reward[fitting])[:_MOST_EXAMPLES].tolist())
        return f"pays {paid} on that move, not {brief(float(reward))}"
    if led_to == END:
        return "never ends the episode. If it was stopped there, mark it as cut"
    return f"never leads to {model.states[led_to] if led_to >= 0 else 'a state that this world lacks'}"
