"""Opens whatever a SCENARIO argument may be."""

import os
from pathlib import Path

from mctui.engine.scenario import Scenario
from mctui.errors import unknown, within
from mctui.files.documents import BUNDLED, bundled_path, read_toml
from mctui.files.saved import SAVED_SUFFIX, read_saved
from mctui.kinds.scenarios import compile_scenario


def load(source: str | os.PathLike[str]) -> Scenario:
    """Open a bundled scenario by name, or a file."""
    name = os.fspath(source)
    path = _locate(name)
    with within(name):
        if path.suffix.lower() == SAVED_SUFFIX:
            return read_saved(path)
        return compile_scenario(read_toml(path), name, path)


def _locate(name: str) -> Path:
    if name.lower() in BUNDLED:
        return bundled_path(name.lower())
    path = Path(os.path.expanduser(name))  # noqa: PTH111 (Path's own raises for an unknown user)
    if path.suffix or len(path.parts) > 1 or os.path.isfile(path):  # noqa: PTH113 (never raises)
        return path
    if os.path.isfile(f"{path}.toml"):  # noqa: PTH113
        return path.with_suffix(".toml")
    raise unknown("scenario", name, BUNDLED)
