"""Opens whatever a SCENARIO argument may be."""

import gc
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from mctui import schema
from mctui.engine.scenario import Scenario
from mctui.errors import InputError, quoted, unknown, within
from mctui.formats.disk import shown
from mctui.formats.toml_files import BUNDLED, bundled_path
from mctui.storage.saved_runs import SAVED_SUFFIX, read_saved
from mctui.worlds.gymnasium import with_capture
from mctui.worlds.importers.model_files import document_from, read_document
from mctui.worlds.scenarios import compile_scenario

_GYM_PREFIXES = ("gym:", "gymnasium:")


def load(source: str | os.PathLike[str] | Mapping[Any, Any]) -> Scenario:
    """Open a scenario: a world, and the method to learn it with.

    Args:
        source: The name of a bundled world, such as `"cliff"`; a Gymnasium environment, such as
            `"gym:FrozenLake-v1"`; the path of a scenario file, a model from another tool or a saved run;
            or a dictionary: `{"P": P, "R": R}`, Gymnasium's table `P`, or the keys of a scenario file.

    Returns:
        The scenario, for `Agent`, `solve` and `compare`.

    Raises:
        InputError: If it cannot be read. The message names the place and says what to do.
    """
    if isinstance(source, Mapping):
        with _collector_paused():
            return _compile(document_from(source), "model", None)
    if not isinstance(source, str | os.PathLike):
        raise InputError(
            f"expected a name, a path or text such as 'gym:FrozenLake-v1', not {quoted(source)}."
        )
    typed = os.fspath(source)
    name = shown(typed)
    if name.lower().startswith(_GYM_PREFIXES):
        with within(name):
            return _compile(_gym_document(name.partition(":")[2]), name, None)
    path = _locate(typed)
    with within(name), _collector_paused():
        if path.suffix.lower() == SAVED_SUFFIX:
            return read_saved(path)
        return _compile(read_document(path), name, path)


@contextmanager
def _collector_paused() -> Iterator[None]:
    """A large table makes millions of small objects, and garbage collection would double its load time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def _gym_document(environment: str) -> dict[str, Any]:
    about = "An exact model of Gymnasium's environment. Values leave out any time limit that it has."
    return {"kind": "gymnasium", "id": environment, "title": environment, "about": about}


def _compile(document: dict[str, Any], name: str, path: Path | None) -> Scenario:
    keys = schema.keyed(document)
    if "world" in keys:
        raise InputError("this is a lesson or a level. Open it with `mctui learn` or `mctui play`.")
    if str(keys.get("kind")).strip().lower() == "gymnasium":
        keys = with_capture(keys)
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
