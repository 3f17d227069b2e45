"""Writes scenario files for people to edit: a template of each kind, or a scenario that was loaded."""

from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path
from typing import Any

import tomli_w

from mctui import limits
from mctui.engine.method import options, spelled
from mctui.engine.model import END, Model
from mctui.engine.scenario import Scenario
from mctui.errors import unknown
from mctui.formats.disk import decode, read_bytes
from mctui.worlds.importers.model_files import is_toml
from mctui.worlds.policies import as_written
from mctui.worlds.scenarios import KINDS

_HEAD = """\
# Imported by `mctui new --from`. Edit it freely; `mctui solve FILE` checks it.
# `gamma`, `episodes` and `start` go above the first [section].
"""
_OUTCOMES = (
    "# Each action lists its outcomes: the chance p, the next state (none ends the episode) and the reward."
)


def template(kind: str) -> str:
    """An example file of this kind. It ends with a comment on each method option that it leaves out."""
    if kind not in KINDS:
        raise unknown("kind", kind, KINDS)
    text = files("mctui.worlds").joinpath("templates", f"{kind}.toml").read_text("utf-8")
    method = text.partition("\n[method]")[2]
    return text + _option_comments([line.partition(" =")[0] for line in method.splitlines()])


def as_toml(scenario: Scenario) -> str:
    """A file that compiles to the same model. One that was TOML already keeps its comments."""
    if scenario.path and not scenario.saved and is_toml(scenario.path):
        text = decode(read_bytes(scenario.path, limits.SCENARIO_BYTES))
        return text.replace("\r\n", "\n").replace("\r", "\n")
    document = _without_nulls({"title": Path(scenario.name).stem, "gamma": None, **_as_table(scenario)})
    states, method = document.pop("states", {}), document.pop("method", {})
    if not {"gamma"} & {*document, *map(str.lower, method)}:
        document["gamma"] = scenario.gamma
    parts = [_HEAD, tomli_w.dumps(document, multiline_strings=True), *[_OUTCOMES] * bool(states)]
    for state, actions in states.items():
        lines = "".join(f"{_key(action)} = {_inline(row)}\n" for action, row in actions.items())
        parts.append(f"[states.{_key(state)}]\n{lines}")
    parts.append(tomli_w.dumps({"method": method}) + _option_comments(list(method)))
    return "\n".join(parts)


def _as_table(scenario: Scenario) -> dict[str, Any]:
    """The document with a table of states in place of one that was packed, or captured from Gymnasium."""
    document, model = dict(scenario.document), scenario.model
    if document.pop("packed", None):
        return document | _states_of(model)
    captured = document.pop("captured", None)
    if not captured or captured.get("blackjack"):  # a table cannot pay a natural at the deal
        return document
    for key in ("kind", "id", "options"):
        document.pop(key, None)
    for name in document.get("policies", ()):  # a table has no map to draw a policy on
        document["policies"] = {**document["policies"], name: as_written(model, scenario.policies[name])}
    start = captured["start"]
    return document | {"start": next(iter(start)) if len(start) == 1 else start, "states": captured["states"]}


def _states_of(model: Model) -> dict[str, Any]:
    """The keys `start` and `states` of a model whose start pays nothing and whose rewards have no noise."""
    states: dict[str, dict[str, list[dict[str, Any]]]] = {state: {} for state in model.states}
    columns = (model.outcome_pair, model.chance, model.next_state, model.reward, model.label)
    for pair, chance, to, reward, label in zip(*(column.tolist() for column in columns), strict=False):
        state, action = model.pair_names(pair)
        place = {"to": model.states[to]} if to != END else {"label": model.labels[label]} if label else {}
        states[state].setdefault(action, []).append({"p": chance, **place, "reward": reward})
    firsts = zip(*(column[model.start_outcomes].tolist() for column in columns[1:3]), strict=True)
    start = {"end" if to == END else model.states[to]: chance for chance, to in firsts}
    return {"start": next(iter(start)) if len(start) == 1 else start, "states": states}


def _option_comments(given: list[str]) -> str:
    comments = "\n# Further options, at their defaults. Remove the # before one to change it.\n"
    for option in options():
        if option.name not in (*given, "gamma"):
            value = spelled(option.default)
            line = f"{option.name} = {value if isinstance(option.default, float) else _inline(value)}"
            comments += f"\n# {option.meaning}\n# {line:<27}# {option.allowed}\n"
    return comments


def _without_nulls(value: Any) -> Any:
    """TOML has no null, and a key that is left out means the same."""
    if isinstance(value, Mapping):
        return {key: _without_nulls(inner) for key, inner in value.items() if inner is not None}
    return list(map(_without_nulls, value)) if isinstance(value, list) else value


def _key(name: str) -> str:
    return tomli_w.dumps({name: 0}).removesuffix(" = 0\n")


def _inline(value: object) -> str:
    """tomli-w would give long rows sections of their own, which changes the order of the actions."""
    if isinstance(value, dict):
        return f"{{ {', '.join(f'{_key(key)} = {_inline(inner)}' for key, inner in value.items())} }}"
    if isinstance(value, list):
        lines = "".join(f"    {_inline(one)},\n" for one in value)
        return _inline(value[0]) if len(value) == 1 else f"[\n{lines}]"
    return tomli_w.dumps({"a": value}).removeprefix("a = ").removesuffix("\n")
