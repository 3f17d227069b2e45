"""Asking for a file to open or to write."""

import os
from collections.abc import Callable
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from textual.app import App
from textual.suggester import Suggester

from mctui.errors import InputError
from mctui.formats.disk import refuse_to_replace
from mctui.formats.dropped_paths import plain_path
from mctui.ui.dialogs.basic import MenuDialog, PromptDialog

_OPENABLE = (".toml", ".mctui", ".csv", ".json", ".txt")


def _entries(folder: str) -> list[str]:
    """The folders, and the files that might open, within one folder."""
    with suppress(OSError, ValueError), os.scandir(os.path.expanduser(folder or ".")) as found:  # noqa: PTH111
        names = (it.name + os.sep * it.is_dir() for it in islice(found, 5000))
        return sorted(
            name for name in names if name.isprintable() and name.lower().endswith((os.sep, *_OPENABLE))
        )
    return []


class _PathSuggester(Suggester):
    async def get_suggestion(self, value: str) -> str | None:
        folder, begun = os.path.split(value)
        return next((value + name[len(begun) :] for name in _entries(folder) if name.startswith(begun)), None)


def _typed_path(text: str) -> str:
    if not (path := plain_path(text)) or not path.isprintable():
        raise InputError("Type a file's name.")
    return path


def ask_to_open(app: App[Any], open_source: Callable[[str], None], path: str = "") -> None:
    nearby = [name for name in _entries("") if not name.endswith(os.sep)]
    hint = "Type a file's name, or drag the file here. The key → completes a name.\n"
    hint += "It can be a world, a saved run or gym:ID. A Python file will be run."
    hint += f"\nIn this folder: {', '.join(nearby[:8])}" * bool(nearby)

    def chosen(source: str | None) -> None:
        if source:
            open_source(source)

    suggester = _PathSuggester(use_cache=False, case_sensitive=True)
    app.push_screen(PromptDialog("Open", hint, _typed_path, path, suggester), chosen)


def ask_to_write(
    app: App[Any], title: str, name: str, write: Callable[[Path], None], own: Path | None = None
) -> None:
    """Ask where to write, and again before replacing any file but the run's `own`."""
    suffix = Path(name).suffix

    def read(text: str) -> Path:
        typed = os.path.expanduser(_typed_path(text))  # noqa: PTH111
        path = Path(typed if typed.lower().endswith(suffix) else typed + suffix)
        refuse_to_replace(path, force=True)
        return path

    def chosen(path: Path | None) -> None:
        if path and path.exists() and path.resolve() != (own and own.resolve()):
            question = MenuDialog(
                f"{path.name} exists", [("Keep it, and write nothing", False), ("Replace it", True)]
            )
            app.push_screen(question, lambda replace: write(path) if replace else None)
        elif path:
            write(path)

    app.push_screen(PromptDialog(title, "The file to write:", read, value=name), chosen)
