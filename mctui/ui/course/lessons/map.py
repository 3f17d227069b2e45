"""The map of the lessons."""

from mctui.course.files import LESSONS, open_course_file
from mctui.course.progress import read_progress
from mctui.ui.course.map_screen import MapScreen, MapStop

_GAME = MapStop(
    "game", "The game", "Now the worlds are hidden, episodes are scarce, and you decide.", "", False
)


class LessonsScreen(MapScreen):
    HEADING = "Lessons"

    def read_stops(self) -> tuple[list[MapStop], str]:
        done, stops = read_progress().lessons, []
        for name in LESSONS:
            file, is_done = open_course_file("lesson", name), name in done
            mark = "✓ done" if is_done else f"{len(file.steps)} steps"
            stops.append(MapStop(name, file.title, file.about, mark, is_done, f"mctui learn {name}"))
        return [*stops, _GAME], f"{sum(it.is_done for it in stops)} of {len(stops)} done"

    def begin(self, stop: MapStop) -> None:
        if stop is _GAME:
            from mctui.ui.course.game.map import LevelsScreen

            self.app.switch_screen(LevelsScreen())
        else:
            from mctui.ui.course.lessons.screen import LessonScreen

            self.open(lambda: LessonScreen.of(open_course_file("lesson", stop.name)))
