"""The map of the game: the puzzles, the levels of chance, and what goes on for ever."""

from collections.abc import Callable
from datetime import date
from functools import partial
from itertools import count

from textual.binding import Binding
from textual.screen import Screen

from mctui.course.files import LEVELS, CourseFile, open_course_file
from mctui.course.game import wilds
from mctui.course.progress import CourseProgress, read_progress
from mctui.course.puzzles import campaign, generator
from mctui.course.puzzles.puzzle import Puzzle
from mctui.notation import counted, stars
from mctui.ui.course.emblems import emblem
from mctui.ui.course.map_screen import MapChapter, MapScreen, MapStop
from mctui.ui.course.puzzles.board_picture import paint_miniature
from mctui.ui.dialogs.basic import MenuDialog, PromptDialog

_LEVEL_CHAPTERS = (
    ("Chance: search", "Now the world is hidden, and episodes are few. Spend them well.", LEVELS[:4]),
    ("Chance: methods", "Step sizes, exploring, other people's episodes and rare rewards.", LEVELS[4:]),
)
_DIFFICULTIES = ("easy", "medium", "hard")


class LevelsScreen(MapScreen):
    BINDINGS = [Binding("d", "daily", "Today's puzzle"), Binding("c", "code", "Play a code or a day")]
    HEADING = "The game"
    KEYS = [("d", "daily")]

    def read_chapters(self) -> tuple[list[MapChapter], str]:
        progress = read_progress()
        chapters = [
            MapChapter(it.title, it.idea, [_puzzle_stop(name, progress) for name in it.names])
            for it in campaign.chapters()
        ]
        for title, idea, names in _LEVEL_CHAPTERS:
            chapters.append(MapChapter(title, idea, [_level_stop(name, progress) for name in names]))
        marks = "".join(stop.mark for chapter in chapters for stop in chapter.stops)
        endless = MapChapter(
            "Without end", "New puzzles and worlds, the same for everyone.", _endless(progress)
        )
        return [*chapters, endless], f"★ {marks.count('★')} of {len(marks)}"

    def begin(self, stop: MapStop) -> None:
        others: dict[str, Callable[[], None]] = {
            "daily": self.action_daily,
            "new-puzzle": self._ask_for_par,
            "wilds": lambda: self._play(wilds.wild_world(wilds.fresh_code(_next_depth(read_progress())))),
            "code": self.action_code,
        }
        if stop.name in others:
            others[stop.name]()
        elif stop.name in LEVELS:
            self._play(open_course_file("level", stop.name))
        else:
            self._play(campaign.bundled_puzzle(stop.name))

    def action_daily(self) -> None:
        self._play(generator.puzzle_of_day(date.today()))

    def action_code(self) -> None:
        hint = "Type a puzzle's code (P3-K7QF), a day (2026-03-14) or a code of the wilds (W3-K7QF)."
        self.app.push_screen(PromptDialog("Play a code", hint, _read_code), self._play)

    def _ask_for_par(self) -> None:
        def play(par: int | None) -> None:
            self._play(generator.puzzle_of_code(generator.fresh_code(par)) if par else None)

        choices = [
            (f"{word}: {par} moves", par) for word, par in zip(_DIFFICULTIES, generator.PARS, strict=True)
        ]
        self.app.push_screen(MenuDialog("A new puzzle", choices), play)

    def _play(self, chosen: Puzzle | CourseFile | None) -> None:
        if chosen:
            self.open(partial(_screen_for, chosen))


def _screen_for(chosen: Puzzle | CourseFile) -> Screen[None]:
    if isinstance(chosen, Puzzle):
        from mctui.ui.course.puzzles.screen import PuzzleScreen

        return PuzzleScreen(chosen)
    from mctui.ui.course.game.screen import LevelScreen

    return LevelScreen.of(chosen)


def _read_code(text: str) -> Puzzle | CourseFile:
    if wilds.is_code(text):
        return wilds.wild_world(text)
    return campaign.named_puzzle(text) or generator.puzzle_of_code(text)


def _puzzle_stop(name: str, progress: CourseProgress) -> MapStop:
    puzzle = campaign.bundled_puzzle(name)
    best, caption = progress.levels.get(puzzle.key), f"par {puzzle.par}"
    if best:
        caption += f" · best {counted(puzzle.par - int(best.against_par), 'move')}"
    picture = partial(paint_miniature, board=puzzle.board, position=puzzle.position)
    return MapStop(name, puzzle.title, picture, stars(progress.stars(puzzle.key)), best is not None, caption)


def _level_stop(name: str, progress: CourseProgress) -> MapStop:
    file, won = open_course_file("level", name), progress.stars(name)
    assert file.game is not None
    return MapStop(name, file.title, emblem(name), stars(won), won == 3, file.game.idea, file.about)


def _endless(progress: CourseProgress) -> list[MapStop]:
    today = date.today()
    won, streak = progress.stars(generator.day_key(today)), generator.streak(progress, today)
    days = f"{counted(streak, 'day')} in a row" if streak else "Easy on Monday, hard at the weekend"
    depth = f"Find a way across hidden bogs. Depth {_next_depth(progress)}"
    return [
        MapStop("daily", "Today's puzzle", emblem("daily"), stars(won), bool(won), days),
        MapStop("new-puzzle", "A new puzzle", emblem("new-puzzle"), "", False, "Easy, medium or hard"),
        MapStop("wilds", "The wilds", emblem("wilds"), "", False, depth),
        MapStop("code", "Type a code", emblem("code"), "", False, "Play what a friend has shared"),
    ]


def _next_depth(progress: CourseProgress) -> int:
    """The first depth of the wilds at which no star has been won."""
    return next(depth for depth in count(1) if not progress.stars(wilds.wild_key(depth)))
