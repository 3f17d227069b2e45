"""A world written out state by state."""

from typing import Any

import msgspec

from mctui import schema
from mctui.engine.model import END, Model
from mctui.errors import InputError, misspelled, quoted, unknown_name, within
from mctui.worlds.base import CompiledWorld, ScenarioSpec, by_name, read_chance, read_shares
from mctui.worlds.builder import Outcome, build_model
from mctui.worlds.packed import PackedTable, unpack

USUAL_ENDS = ("end", "terminal")


class TableSpec(ScenarioSpec, kw_only=True):
    states: dict[str, Any] | None = None
    packed: dict[str, Any] | None = None  # what importers give in place of `states`
    start: Any = None
    terminal: Any = msgspec.field(default_factory=list)


class _OutcomeSchema(msgspec.Struct, forbid_unknown_fields=True):
    p: Any = None
    to: Any = None
    reward: Any = 0.0
    noise: Any = 0.0
    label: str = ""


def compile_world(spec: TableSpec) -> CompiledWorld:
    if spec.packed is not None and spec.states is None:
        return CompiledWorld(_unpacked(schema.read(PackedTable, spec.packed, "packed"), spec.start))
    if spec.states is None:
        raise InputError("the key 'states' is missing. Add it.")
    listed = by_name(spec.states, "the state")
    for state, actions in listed.items():
        if not isinstance(actions, dict):
            raise InputError(f"state {state}: expected actions such as go = {{ reward = 1 }}.")
    live = {state: actions for state, actions in listed.items() if actions}
    ends = {state for state in listed if state not in live}
    for given in spec.terminal if isinstance(spec.terminal, list) else [spec.terminal]:
        if (end := schema.name(given, "the terminal")) in live:
            raise InputError(f"terminal: {quoted(end)} has actions. Remove them, or take it off this list.")
        ends.add(end)

    states: dict[str, dict[str, list[Outcome]]] = {}
    for state, actions in live.items():
        states[state] = {}
        for action, outcomes in by_name(actions, f"state {state}: the action").items():
            try:
                states[state][action] = _read_outcomes(outcomes, live, ends)
            except InputError as error:
                raise InputError(f"state {state}, action {quoted(action)}: {error}") from None

    first = dict.fromkeys(list(live)[:1], 1.0) if spec.start is None else read_shares(spec.start, "start")
    with within("start"):
        start = [Outcome(chance, _destination(state, live, ends)[0]) for state, chance in first.items()]
    return CompiledWorld(build_model(states, start))


def _unpacked(table: PackedTable, start: object) -> Model:
    if start is None:
        return unpack(table, [(0, 1.0)])
    index = dict.fromkeys(table.ends, END) | {state: number for number, state in enumerate(table.states)}
    shares = read_shares(start, "start")
    for state in shares.keys() - index.keys():
        with within("start"):
            raise unknown_name("state", state, table.states)
    return unpack(table, [(index[state], share) for state, share in shares.items()])


def _read_outcomes(given: object, live: dict[str, Any], ends: set[str]) -> list[Outcome]:
    if not isinstance(given, list | dict):
        raise InputError(
            f"expected a table such as {{ reward = 1 }}, not {quoted(given)}. "
            "Keys of the whole scenario, such as gamma, go above the first [heading]."
        )
    rows = [schema.read(_OutcomeSchema, row) for row in (given if isinstance(given, list) else [given])]
    if len(rows) > 1 and any(row.p is None for row in rows):
        raise InputError("an outcome has no chance. Give each of them a p.")
    outcomes = []
    for row in rows:
        to, end_name = _destination(row.to, live, ends)
        outcomes.append(
            Outcome(
                chance=1.0 if row.p is None else read_chance(row.p, "the chance p"),
                to=to,
                reward=schema.number(row.reward, "the reward"),
                noise=schema.number(row.noise, "the noise", low=0),
                label=schema.prose(row.label, "the label") or end_name,
            )
        )
    return outcomes


def _destination(to: object, live: dict[str, Any], ends: set[str]) -> tuple[str | None, str]:
    """The next state, or None and the name of the end."""
    if to is None:
        return None, ""
    if isinstance(to, str) and to in live:
        return to, ""
    name = schema.name(to, "to")
    if name in ends:
        return None, name
    if name in live:
        return name, ""
    # If there is a state named End, `to = "end"` may be a typo for it, so it is refused below.
    if name.lower() in USUAL_ENDS and not live.keys() & {name.lower(), name.title(), name.upper()}:
        return None, ""
    error = unknown_name("state", name, [*live, *ends, *USUAL_ENDS])
    if misspelled(name, live):
        raise error
    raise InputError(f"{error} If episodes end there, list it under `terminal` at the top.")
