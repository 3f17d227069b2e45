"""Opens an environment: by its table if nothing makes it differ from that, and else live."""

import os
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from mctui import schema
from mctui.engine.live.scenario import SharedInstance
from mctui.engine.scenario import Scenario
from mctui.errors import InputError
from mctui.formats.disk import shown
from mctui.worlds.base import PYTHON_FILE
from mctui.worlds.gymnasium import GymnasiumSpec, with_capture, with_table_of
from mctui.worlds.importers.gymnasium_tables import NoTable
from mctui.worlds.live.python_file import PythonFile, instance_of, is_environment
from mctui.worlds.live.scenarios import GymnasiumMaker, live_scenario
from mctui.worlds.scenarios import compile_scenario

TABLE_ABOUT = "An exact model of Gymnasium's environment. Values leave out any time limit that it has."
_LIVE_ABOUT = "A live environment. Its rules are unknown, so the screen shows only what the agent has seen."


def is_code(source: object) -> bool:
    if isinstance(source, str | Path):
        return bool(PYTHON_FILE.fullmatch(str(source)))
    return is_environment(source) or callable(source)


def maker_of(source: Any) -> Callable[[], Any]:
    """From `env.py:Name`, an instance, a class, or a function that gives an instance."""
    if not is_code(source):
        raise InputError("expected a Python file such as env.py, or an object with reset and step.")
    if isinstance(source, str | Path) and (named := PYTHON_FILE.fullmatch(str(source))):
        return PythonFile.read(Path(os.path.expanduser(named[1])), named[2] or "")  # noqa: PTH111 (never raises)
    if is_environment(source) and not isinstance(source, type):
        return SharedInstance(source)
    return partial(instance_of, source)


def open_code(source: Any, actions: Any, bins: object) -> Scenario:
    make = maker_of(source)
    keys: dict[str, Any] = {"about": _LIVE_ABOUT}
    if isinstance(make, PythonFile):
        name, path = shown(str(source)), make.path
        title = shown(path.stem) if make.name.islower() else make.name
        keys |= {"title": title, "source": shown(Path(source).name)}
    else:
        inner = getattr(source, "unwrapped", source) if isinstance(make, SharedInstance) else source
        spec_id = getattr(getattr(inner, "spec", None), "id", None)
        name, path = shown(spec_id or getattr(inner, "__name__", type(inner).__name__)), None
        keys["title"] = name
    if isinstance(make, SharedInstance) and actions is None and bins is None:
        try:
            document = {"kind": "gymnasium", "id": name, "title": name, "about": TABLE_ABOUT}
            return compile_scenario(with_table_of(source, document), name)
        except NoTable as reason:
            keys["remarks"] = [str(reason)]
    return live_scenario(make, keys, name, path, actions, bins)


def open_gymnasium(
    keys: Mapping[str, Any], name: str, path: Path | None, actions: Any, bins: object
) -> Scenario:
    """From the keys of a scenario of kind `gymnasium`."""
    spec, remark = schema.read(GymnasiumSpec, keys), ""
    bins = spec.bins if bins is None else bins
    if actions is None and bins is None:
        try:
            return compile_scenario(with_capture(keys), name, path, folder=path.parent if path else None)
        except NoTable as reason:
            remark = str(reason)
    live = {key: value for key, value in keys.items() if key != "captured"} | {"remarks": [remark]}
    live["about"] = _LIVE_ABOUT if spec.about in ("", TABLE_ABOUT) else spec.about
    return live_scenario(GymnasiumMaker(spec.id, spec.options), live, name, path, actions, bins)
