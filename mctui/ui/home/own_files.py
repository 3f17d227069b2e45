"""Opens any file of the user's on the screen that suits it: the lab, a lesson, the game, or homework."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from mctui import schema
from mctui.engine.agent import fresh_seed
from mctui.errors import InputError
from mctui.formats.toml_files import read_toml
from mctui.storage.loading import load
from mctui.ui.base_app import BaseApp


def opener_of(source: str, app: BaseApp, in_place: bool) -> Callable[[], object]:
    """Reads the file, which may be slow. Call the result in the app's own thread."""
    try:
        return partial(app.open_lab, load(source), in_place=in_place)
    except InputError:
        suffix = Path(source).suffix.lower()
        opener = _course_opener(source, app) if suffix == ".toml" else _homework_opener(source, app)
        if opener is None:
            raise
        return opener


def _course_opener(source: str, app: BaseApp) -> Callable[[], object] | None:
    keys = {}
    with suppress(InputError):
        keys = schema.keyed(read_toml(Path(source)))
    if "steps" in keys:
        from mctui.course.files import open_course_file
        from mctui.course.lessons.lesson import prepare
        from mctui.ui.course.lessons.screen import LessonScreen

        lesson = prepare(open_course_file("lesson", source))
        return lambda: app.push_screen(LessonScreen(lesson))
    if "game" not in keys and "puzzle" not in keys:
        return None
    from mctui.course.game.level import deal
    from mctui.course.games import open_game
    from mctui.course.puzzles.puzzle import Puzzle
    from mctui.ui.course.game.screen import LevelScreen
    from mctui.ui.course.puzzles.screen import PuzzleScreen

    if isinstance(game := open_game(source), Puzzle):
        return lambda: app.push_screen(PuzzleScreen(game))
    level = deal(game, fresh_seed())
    return lambda: app.push_screen(LevelScreen(level))


def _homework_opener(source: str, app: BaseApp) -> Callable[[], object] | None:
    from mctui.episodes.reading import parse_episodes, read_episodes_text
    from mctui.ui.homework.screen import PasteScreen

    try:
        parse_episodes(text := read_episodes_text(source), loose=True)
    except InputError:
        return None
    return lambda: app.push_screen(PasteScreen(text))
