"""The ways in from the home screen. The first depends on what the user has done before."""

from pathlib import Path
from typing import NamedTuple

from mctui.formats.disk import shown
from mctui.formats.toml_files import CatalogueEntry
from mctui.notation import counted
from mctui.storage.data_folder import data_folder, kept_runs
from mctui.ui.widgets.palette import BLUE, GREEN, RED, VIOLET, YELLOW


class Door(NamedTuple):
    title: str
    key: str
    about: str  # two lines of 25 columns at most
    more: str  # where there is room
    emblem: tuple[str, str, str]
    colour: int
    action: str  # of the home screen
    tally: str = ""


_PLAY = ("█▄▄  ", "█████", "█▀▀  ")
_START = Door(
    "Start here",
    "",
    "New to this? Begin with the first lesson.",
    "It is short, and explains each word as it comes.",
    _PLAY,
    YELLOW,
    "lesson('1')",
)
_LESSONS = Door(
    "Lessons",
    "l",
    "Learn the ideas in short steps, with questions.",
    "They begin with a single choice, and end with comparing methods.",
    ("╭─┬─╮", "│≡│≡│", "╰─┴─╯"),
    BLUE,
    "lessons",
)
_LAB = Door(
    "Lab",
    "w",
    "Pick a world, and watch the agent learn in it.",
    "Pause, go back, change the method, or open a world of your own.",
    ("→ → ★", "↑ ▒ ↑", "↑ → ↑"),
    GREEN,
    "worlds",
)
_HOMEWORK = Door(
    "Homework",
    "p",
    "Paste an exercise, and check your answers.",
    "It shows every step of the solution, and names your mistake.",
    ("2+4 ✓", "1+8 ✓", "3−1 ✗"),
    VIOLET,
    "paste",
)
_GAME = Door(
    "Game",
    "g",
    "Solve puzzles: teach the agent in few episodes.",
    "You choose where it starts. There is a new puzzle every day.",
    ("  ★  ", "★   ★", "▔▔▔▔▔"),
    RED,
    "game",
)


def read_doors(worlds: list[CatalogueEntry]) -> list[Door]:
    first, lessons, game, course_time = _START, _LESSONS, _GAME, 0.0
    if (progress := data_folder() / "progress.json").is_file():
        first, lessons, game = _course_doors()
        course_time = progress.stat().st_mtime * (first is not _START)
    for run in kept_runs(most=1):
        if run.time >= course_time and run.episodes is not None:
            title = next((it.title for it in worlds if it.name == run.scenario), Path(run.scenario).name)
            about = f"{shown(title)}, after {counted(run.episodes, 'episode')}."
            first = _continue(about, f"resume({str(run.path)!r})")
    return [first, lessons, _LAB._replace(tally=counted(len(worlds), "world")), _HOMEWORK, game]


def _continue(about: str, action: str) -> Door:
    more = "Go on where you stopped. Press c for your earlier runs in the lab."
    return _START._replace(title="Continue", about=about, more=more, action=action)


def _course_doors() -> tuple[Door, Door, Door]:
    """The first door, the lessons and the game, for someone who has begun the course."""
    from mctui.course.files import LESSONS, open_course_file
    from mctui.course.progress import read_progress

    progress, first = read_progress(), _START
    to_do = [name for name in LESSONS if name not in progress.lessons]
    begun = [name for name in to_do if progress.places.get(name)]
    done, stars = len(LESSONS) - len(to_do), sum(score.stars for score in progress.levels.values())
    if begun or (done and to_do):
        name = (begun or to_do)[0]
        about = f"Lesson {LESSONS.index(name) + 1}: {open_course_file('lesson', name).title}."
        first = _continue(about, f"lesson({name!r})")
    elif done or progress.levels:
        first = _continue(f"The game. You have {counted(stars, 'star')}.", "game")
    return (
        first,
        _LESSONS._replace(tally=f"{done} of {len(LESSONS)} done" * bool(done)),
        _GAME._replace(tally=f"★ {stars}" * bool(stars)),
    )
