"""The map of the game."""

from collections.abc import Callable
from itertools import count

from textual.binding import Binding

from mctui.course.files import LEVELS, CourseFile, open_course_file
from mctui.course.game import wilds
from mctui.course.progress import CourseProgress, LevelScore, read_progress
from mctui.notation import brief
from mctui.ui.course.emblems import stars
from mctui.ui.course.map_screen import MapScreen, MapStop
from mctui.ui.dialogs.basic import PromptDialog


class LevelsScreen(MapScreen):
    BINDINGS = [Binding("c", "code", "Play a world by its code")]
    HEADING = "The game"
    KEYS = [("c", "type a code")]

    def read_stops(self) -> tuple[list[MapStop], str]:
        progress, stops, earned = read_progress(), [], 0
        for name in LEVELS:
            file, best = open_course_file("level", name), progress.levels.get(name)
            won = best.stars if best else 0
            stops.append(MapStop(name, file.title, file.about, stars(won), won == 3, _remark(best)))
            earned += won
        stops.append(MapStop("wilds", "The wilds", wilds.ABOUT, f"depth {_next_depth(progress)}", False))
        return stops, f"★ {earned} of {3 * len(LEVELS)}"

    def begin(self, stop: MapStop) -> None:
        if stop.name in LEVELS:
            self._play(lambda: open_course_file("level", stop.name))
        else:
            self._play(lambda: wilds.wild_world(wilds.fresh_code(_next_depth(read_progress()))))

    def action_code(self) -> None:
        hint = "A code gives everyone the same world. It begins with the depth, as in 3-K7QF."
        dialog = PromptDialog("A world of the wilds", hint, wilds.wild_world)
        self.app.push_screen(dialog, lambda file: self._play(lambda: file) if file else None)

    def _play(self, file: Callable[[], CourseFile]) -> None:
        from mctui.ui.course.game.screen import LevelScreen

        self.open(lambda: LevelScreen.of(file()))


def _remark(best: LevelScore | None) -> str:
    if best is None or not best.stars:
        return ""
    value = f"{brief(-best.against_par)} short of par" if best.against_par else "par"
    return f"best: {value}, {best.unspent:,} unspent"


def _next_depth(progress: CourseProgress) -> int:
    """The first depth of the wilds at which no star has been won."""
    scores = ((depth, progress.levels.get(wilds.wild_key(depth))) for depth in count(1))
    return next(depth for depth, score in scores if not (score and score.stars))
