"""The map of the lessons."""

from mctui.course.files import LESSONS, open_chapter
from mctui.course.progress import read_progress
from mctui.ui.course.trail import Stop, TrailScreen

_GAME = Stop("game", "The game", "Now the worlds are hidden, episodes are scarce, and you decide.", "", False)


class LessonsScreen(TrailScreen):
    HEADING = "Lessons"

    def survey(self) -> tuple[list[Stop], str]:
        done, stops = read_progress().lessons, []
        for name in LESSONS:
            chapter, is_done = open_chapter("lesson", name), name in done
            mark = "✓ done" if is_done else f"{len(chapter.steps)} steps"
            stops.append(Stop(name, chapter.title, chapter.about, mark, is_done, f"mctui learn {name}"))
        return [*stops, _GAME], f"{sum(it.is_done for it in stops)} of {len(stops)} done"

    def begin(self, stop: Stop) -> None:
        if stop is _GAME:
            from mctui.ui.course.game.map import LevelsScreen

            self.app.switch_screen(LevelsScreen())
        else:
            from mctui.ui.course.lessons.screen import LessonScreen

            self.open(lambda: LessonScreen.of(open_chapter("lesson", stop.name)))
