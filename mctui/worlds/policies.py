"""The named policies of a scenario: those in its file, and those added from a file or a function."""

import os
from collections.abc import Mapping
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from mctui import limits
from mctui.engine.model import Floats, Model
from mctui.engine.scenario import Scenario
from mctui.errors import InputError, quoted, within
from mctui.formats.disk import shown
from mctui.worlds.base import CompiledWorld, by_name
from mctui.worlds.user_tables.dictionaries import read_written_policy
from mctui.worlds.user_tables.names import WorldNames

_RESERVED = ("greedy", "random")


def read_policies(
    tables: Mapping[str, Any], world: CompiledWorld, document: Mapping[str, Any]
) -> dict[str, Floats]:
    """The table `[policies]` of a scenario."""
    limits.at_most(
        len(tables), limits.OUTCOMES // world.model.pair_count, "policies for a world of this size"
    )
    policies, names = {}, WorldNames(world.model, world.layout, document)
    for name, given in by_name(tables, "the policy").items():
        if name.lower() in _RESERVED:
            raise InputError(f"the policy name {quoted(name)} has a meaning of its own. Choose another.")
        with within(f"policy {name}"):
            if isinstance(given, dict) and given.keys() == {"map"} and world.read_drawing:
                given = given["map"]
            if isinstance(given, str) and world.read_drawing:
                policies[name] = world.read_drawing(given)
            elif isinstance(given, dict):
                policies[name] = read_written_policy(given, names)
            else:
                raise InputError('expected a table of lines such as state = "action".')
    return policies


def add_policy(scenario: Scenario, source: object, folder: Path | None = None) -> tuple[Scenario, str]:
    """The scenario with one more policy, and that policy's name. A policy that it has already stays as it is.

    The policy goes into the scenario's document too, so that a saved run holds it whole. `folder` is given
    where a scenario file names the policy's file. Then it is never run as code.
    """
    if isinstance(source, str) and (source in scenario.policies or not _is_file_name(source, folder)):
        return scenario, source
    from mctui.worlds.base import PYTHON_FILE
    from mctui.worlds.user_tables.reading import TableReader

    if folder is not None:
        if PYTHON_FILE.fullmatch(str(source)):
            raise InputError(f"a scenario file never runs code. Name {source} in the command, with --policy.")
        source = folder / str(source)
    names = WorldNames(scenario.model, scenario.layout, scenario.document)
    table = TableReader(names, prefers="policy").read(source)
    for note in table.notes_with_missing(scenario.model):
        _log(note)
    written = as_written(scenario.model, table.policy)
    policy = read_written_policy(written, names)  # so that a saved run gets the very same bits

    stem = _name_for(source)
    for name in (f"{stem}-{number}".removesuffix("-1") for number in count(1)):
        if name.lower() not in _RESERVED and np.array_equal(scenario.policies.get(name, policy), policy):
            break
    if name in scenario.policies:
        return scenario, name
    document = {**scenario.document, "policies": {**scenario.document.get("policies", {}), name: written}}
    return replace(scenario, policies={**scenario.policies, name: policy}, document=document), name


def as_written(model: Model, policy: Floats) -> dict[str, Any]:
    """The policy as a scenario file gives it."""
    written: dict[str, Any] = {}
    taken = np.flatnonzero(policy)
    states, actions = model.pair_state[taken].tolist(), model.pair_action[taken].tolist()
    for state, action, chance in zip(states, actions, policy[taken].tolist(), strict=True):
        written.setdefault(model.states[state], {})[model.actions[action]] = chance
    return {state: next(iter(row)) if len(row) == 1 else row for state, row in written.items()}


def _is_file_name(name: str, folder: Path | None) -> bool:
    if name.lower() in _RESERVED:
        return False
    return bool(Path(name).suffix) or os.path.isfile((folder or Path()) / name)  # noqa: PTH113 (never raises)


def _name_for(source: object) -> str:
    """A file's name without its folder, which a saved run must not give away, and without its ending."""
    if isinstance(source, str | os.PathLike):
        stem, _, ending = Path(source).name.partition(".")
        return shown(ending.partition(":")[2] or stem.strip() or "given")
    name = getattr(source, "__name__", "")
    return name if name.isidentifier() else "given"


def _log(note: str) -> None:
    import logging

    logging.getLogger("mctui").warning("The policy: %s", note)
