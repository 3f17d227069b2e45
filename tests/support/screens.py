"""Every screen in a state that is worth seeing, the same each time, for snapshots and pictures."""

from collections.abc import Callable
from contextlib import asynccontextmanager
from functools import partial
from typing import NamedTuple

from mctui.course.files import open_course_file
from mctui.course.game.level import deal
from mctui.ui.app import MctuiApp
from mctui.ui.compare.screen import RaceScreen
from mctui.ui.course.game.screen import LevelScreen
from mctui.ui.course.lessons.screen import LessonScreen
from mctui.ui.lab.screen import LabScreen
from mctui.ui.lab.versus_screen import VersusScreen
from tests.support.environments import Field
from tests.support.piloting import lab_app, using


class Staging(NamedTuple):
    app: Callable[[], MctuiApp]
    keys: str = ""  # with spaces between them. A number above 9 goes to that episode
    last_to_show: str = ""


def _home():
    return MctuiApp(MctuiApp.open_home)


def _lesson():
    return MctuiApp(lambda app: app.push_screen(LessonScreen.of(open_course_file("lesson", "returns"))))


def _level():
    level = deal(open_course_file("level", "breadcrumbs"), 1)
    return MctuiApp(lambda app: app.push_screen(LevelScreen(level)))


def _lab(source, **options):
    return partial(lab_app, source, **options)


SCREENS = {
    "home": Staging(_home, "", "open it to see more"),
    "lab-tree": Staging(_lab("safe-risky"), "e e", "FLIP"),
    "lab-grid": Staging(_lab("gridworld", seed=4), "200 n n n n n"),
    "lab-cards": Staging(_lab("blackjack"), "1500"),
    "lab-track": Staging(_lab("racetrack"), "60 n n"),
    "lab-chain": Staging(_lab("random-walk"), "50 t n n"),
    "lab-live": Staging(_lab(Field, epsilon=0.2), "20 z"),
    "side-by-side": Staging(_lab("cliff"), "V 1 100 n n n n n n n"),
    "inspector": Staging(_lab("restaurant"), "100 i", "⋯ exact"),
    "race": Staging(_lab("safe-risky"), "x"),
    "homework": Staging(_home, "p"),
    "lesson-map": Staging(_home, "l"),
    "lesson": Staging(_lesson, "enter 4 enter enter"),
    "game-map": Staging(_home, "g"),
    "level": Staging(_level, "left up up"),
    "puzzle": Staging(_home, "g 2 enter down down enter", "New arrows"),
}


@asynccontextmanager
async def showing(name, size, theme="dark"):
    staging = SCREENS[name]
    app = staging.app()
    app.animation_level, app.theme = "none", f"textual-{theme}"
    async with using(app, size) as user:
        for key in staging.keys.split():
            await (user.go_to(int(key)) if key.isdigit() and int(key) > 9 else user.press(key))
        await user.see(staging.last_to_show)
        await come_to_rest(user)
        yield user


async def come_to_rest(user):
    """Wait for all that is worked out in the background, and drawn a moment later."""
    await user.until(lambda: _is_solved(user.app.screen))
    await user.settle()
    await user.until(lambda: not any(getattr(it, "_is_due", False) for it in user.app.screen.query("*")))
    await user.settle()


def _is_solved(screen):
    if isinstance(screen, RaceScreen):
        return screen.standings and screen.standings.comparison.complete
    if not isinstance(screen, LabScreen | VersusScreen):
        return not getattr(getattr(screen, "frame", None), "playing", False)
    views = [pane.view for pane in getattr(screen, "panes", [screen.pane])]
    return all(
        view.frame.scenario.is_live
        or (
            view.exact_answer
            and view.exact_answer.tables is view.tables
            and all(point.tables is None for point in view.frame.points)
        )
        for view in views
    )
