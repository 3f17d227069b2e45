"""A user's policy or Q table, once it is matched with the pairs of a world."""

from typing import Literal, NamedTuple

import numpy as np

from mctui import limits, schema
from mctui.engine.greedy import greedy_pairs
from mctui.engine.model import Floats, Ints, Mask, Model
from mctui.errors import InputError, unknown_name, within
from mctui.notation import counted
from mctui.worlds.builder import CHANCE_SLACK, total_chance

Kind = Literal["q", "policy"] | None  # None leaves it to the table to show


class Entries(NamedTuple):
    """A number for each of some states and actions."""

    state: Ints
    action: Ints  # an index into the model's actions
    value: Floats
    is_strict: Mask  # if the state lacks this action, that is an error and not just a spare column


class UserTable(NamedTuple):
    policy: Floats  # each pair's chance. For a Q table, this is its greedy policy.
    q: Floats | None  # by pair, with NaN for none; None if a policy was given
    missing: Mask  # the states that were left out, and so act at random
    notes: list[str]  # what was assumed

    def notes_with_missing(self, model: Model) -> list[str]:
        if not (count := int(self.missing.sum())):
            return self.notes
        first = model.states[int(self.missing.argmax())]
        return [
            *self.notes,
            f"Nothing is given for {counted(count, 'state')}, such as {first}. There it acts at random.",
        ]


def matched(model: Model, entries: Entries, kind: Kind, notes: list[str]) -> UserTable:
    entries = Entries._make(column[~np.isnan(entries.value)] for column in entries)
    pair = pairs_of(model, entries.state, entries.action)
    exists = pair >= 0
    for twice in np.flatnonzero(np.bincount(pair[exists], minlength=1) > 1)[:1].tolist():
        raise InputError("state {}, action {} is given twice. Keep one.".format(*model.pair_names(twice)))
    values = np.full(model.pair_count, np.nan)
    values[pair[exists]] = entries.value[exists]
    has_choice = model.action_counts > 1
    is_given = np.bincount(entries.state, minlength=model.state_count) > 0

    if kind is None:
        sums = np.bincount(entries.state, np.abs(entries.value), model.state_count)[is_given & has_choice]
        is_policy = len(sums) and (entries.value >= 0).all() and (np.abs(sums - 1) <= CHANCE_SLACK).all()
        kind = "policy" if is_policy else "q"
        notes = notes + ["Each state's numbers sum to 1, so they were taken as chances."] * bool(is_policy)
    if kind == "policy":
        return UserTable(_policy(model, entries, exists, values), None, has_choice & ~is_given, notes)

    for pair in np.flatnonzero(np.abs(values) > limits.REWARD * limits.EPISODE_STEPS)[:1].tolist():
        if values[pair] != -np.inf:  # which is the usual way to rule an action out
            schema.number(values[pair].item(), "Q of state {}, action {}".format(*model.pair_names(pair)))
    best = model.by_state(np.fmax, values)
    if count := len(
        set(entries.state[~exists & (entries.value > best[entries.state]) & has_choice[entries.state]])
    ):
        notes = [*notes, f"In {counted(count, 'state')} the highest Q is of an action that the state lacks."]
    missing = has_choice & np.isnan(best)
    chosen = greedy_pairs(model, values) | model.by_pair(np.isnan(best))
    return UserTable(model.even_mix(chosen), values, missing, notes)


def pairs_of(model: Model, states: Ints, actions: Ints) -> Ints:
    """The pair of each state and action, or -1 where the state lacks the action."""
    own = model.pair_state.astype(np.int64) * len(model.actions) + model.pair_action
    order, wanted = np.argsort(own, kind="stable"), states.astype(np.int64) * len(model.actions) + actions
    found = order[np.minimum(np.searchsorted(own[order], wanted), len(own) - 1)]
    return np.where((own[found] == wanted) & (actions >= 0), found, -1)


def _policy(model: Model, entries: Entries, exists: Mask, values: Floats) -> Floats:
    """Chances of actions that a state lacks go to its other actions. A state left out acts at random."""
    state, has_choice = entries.state, model.action_counts > 1
    for at in np.flatnonzero(entries.value < 0)[:1].tolist():
        with within(f"state {model.states[state[at]]}"):
            schema.number(entries.value[at].item(), "a chance", 0, 1)
    sums = np.bincount(state, entries.value, model.state_count)
    for at in state[has_choice[state] & (np.abs(sums[state] - 1) > CHANCE_SLACK)][:1].tolist():
        with within(f"state {model.states[at]}"):
            total_chance([sums[at]])

    chances = np.nan_to_num(values)
    totals = model.by_state(np.add, chances)
    is_lacked = ~exists & (entries.value > 0) & (entries.is_strict | has_choice[state] & (totals[state] == 0))
    for at in np.flatnonzero(is_lacked)[:1].tolist():
        own = [model.action_name(pair) for pair in model.pairs_of(state[at])]
        with within(f"in state {model.states[state[at]]}"):
            raise unknown_name("action", model.actions[entries.action[at]], own)
    # Chances that sum to 1 but for rounding keep their exact bits.
    scale = np.where((totals == 0) | (np.abs(totals - 1) < 1e-12), 1, totals)
    return np.where(model.by_pair(totals > 0), chances / model.by_pair(scale), model.uniform_policy)
