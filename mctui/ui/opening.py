"""Opening a file that the user named, or dragged onto a screen."""

from functools import partial

from mctui.ui.base_app import BaseApp


def ask_for_file(app: BaseApp, path: str = "", in_place: bool = False) -> None:
    from mctui.ui.dialogs.files import ask_to_open

    ask_to_open(app, partial(app.open_file, in_place=in_place), path)


def open_dropped(app: BaseApp, pasted: str, in_place: bool = False) -> bool:
    """Returns whether the pasted text was a file's path."""
    from mctui.formats.dropped_paths import dropped_path

    if (path := dropped_path(pasted)) is None:
        return False
    if path.lower().endswith(".py"):  # opening it runs it, which should take more than a slip of the mouse
        ask_for_file(app, path, in_place)
    else:
        app.open_file(path, in_place)
    return True
