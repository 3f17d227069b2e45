"""Opens whatever a SCENARIO argument may be."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from mctui import schema
from mctui.engine.live.faults import EnvironmentFault
from mctui.engine.live.scenario import LiveScenario
from mctui.engine.scenario import Scenario
from mctui.errors import InputError, quoted, unknown, within
from mctui.formats.disk import shown
from mctui.formats.garbage import collector_paused
from mctui.formats.toml_files import BUNDLED, bundled_path
from mctui.storage.saved_runs import SAVED_SUFFIX, read_saved
from mctui.worlds.importers.model_files import document_from, read_document
from mctui.worlds.live.opening import TABLE_ABOUT, is_code, maker_of, open_code, open_gymnasium
from mctui.worlds.scenarios import compile_scenario

_GYM_PREFIXES = ("gym:", "gymnasium:")


def load(source: Any, actions: Any = None, bins: Any = None, *, env: Any = None) -> Scenario:
    """Open a scenario: a world, and the method to learn it with.

    Args:
        source: The name of a bundled world, such as `"cliff"`; a Gymnasium environment, such as
            `"gym:FrozenLake-v1"`; the path of a scenario file, a model from another tool or a saved run;
            a dictionary: `{"P": P, "R": R}`, Gymnasium's table `P`, or the keys of a scenario file;
            or an environment with `reset` and `step`: an object, a class, or `"env.py:Name"`.
        actions: An environment's actions, if it does not list them: a list, a dictionary by state, or a
            function of the state.
        bins: For each number of an environment's observations, a count of bins or a list of their edges.
        env: The environment to go on with, where `source` is a saved run that was learned in one.

    Returns:
        The scenario, for `Agent`, `solve` and `compare`.

    Raises:
        InputError: If it cannot be read. The message names the place and says what to do.
    """
    scenario = _open(os.fspath(source) if isinstance(source, os.PathLike) else source, actions, bins)
    if not isinstance(scenario, LiveScenario):
        if any(it is not None for it in (actions, bins, env)):
            raise InputError(
                "bins, actions and env are for a live environment, but this is a table. Leave them out."
            )
        return scenario
    if scenario.saved is None and env is not None:
        raise InputError("env is only for going on with a saved run. Leave it out.")
    if scenario.saved and bins is not None:
        raise InputError("a saved run keeps the bins that it was learned with. Leave them out.")
    if scenario.saved:
        with within(shown(env) if isinstance(env, str) else "", unless=EnvironmentFault):
            return replace(scenario, make=scenario.make if env is None else maker_of(env), actions=actions)
    return scenario


def load_again(scenario: Scenario, path: Path) -> Scenario:
    """From its edited file. A live environment keeps the class and the bins that were named."""
    if not isinstance(scenario, LiveScenario):
        return load(path)
    bins = scenario.bins.counts if scenario.bins and scenario.bins.from_counts else None
    return load(scenario.name if is_code(scenario.name) else path, bins=bins)


def _open(source: Any, actions: Any, bins: Any) -> Scenario:
    if is_code(source):
        with within(shown(source) if isinstance(source, str) else "", unless=EnvironmentFault):
            return open_code(source, actions, bins)
    if isinstance(source, Mapping):
        with collector_paused():
            return _compile(document_from(source), "model", None, actions, bins)
    if not isinstance(source, str):
        raise InputError(
            "expected a name, a path, text such as 'gym:FrozenLake-v1' or an object with reset and step, "
            f"not {quoted(source)}."
        )
    name = shown(source)
    if name.lower().startswith(_GYM_PREFIXES):
        with within(name):
            return _compile(_gym_document(name.partition(":")[2]), name, None, actions, bins)
    path = _locate(source)
    with within(name), collector_paused():
        if path.suffix.lower() == SAVED_SUFFIX:
            return read_saved(path)
        return _compile(read_document(path), name, path, actions, bins)


def _gym_document(environment: str) -> dict[str, Any]:
    return {"kind": "gymnasium", "id": environment, "title": environment, "about": TABLE_ABOUT}


def _compile(document: dict[str, Any], name: str, path: Path | None, actions: Any, bins: Any) -> Scenario:
    keys = schema.keyed(document)
    if "world" in keys:
        raise InputError("this is a lesson or a level. Open it with `mctui learn` or `mctui play`.")
    if str(keys.get("kind")).strip().lower() == "gymnasium":
        return open_gymnasium(keys, name, path, actions, bins)
    return compile_scenario(keys, name, path, path.parent if path else Path())


def _locate(name: str) -> Path:
    if name.lower() in BUNDLED:
        return bundled_path(name.lower())
    path = Path(os.path.expanduser(name))  # noqa: PTH111 (Path's own raises for an unknown user)
    if path.suffix or len(path.parts) > 1 or os.path.isfile(path):  # noqa: PTH113 (never raises)
        return path
    if os.path.isfile(f"{path}.toml"):  # noqa: PTH113
        return path.with_suffix(".toml")
    raise unknown("scenario", name, BUNDLED)
