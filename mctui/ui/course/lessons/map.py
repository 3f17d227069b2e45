"""The map of the lessons."""

from mctui.course.files import LESSONS, open_course_file
from mctui.course.progress import CourseProgress, read_progress
from mctui.ui.course.emblems import emblem
from mctui.ui.course.map_screen import MapChapter, MapScreen, MapStop

_CHAPTERS = (
    ("Values", "How an agent learns what an action is worth, from whole episodes.", LESSONS[:4]),
    ("Control", "How it finds the best actions, and why it must explore.", LESSONS[4:8]),
    ("Beyond Monte Carlo", "Methods that do not wait for the end of an episode.", LESSONS[8:]),
)
_GAME = MapStop("game", "The game", emblem("game"), " ", False, "Puzzles, and levels of chance")


class LessonsScreen(MapScreen):
    HEADING = "Lessons"

    def read_chapters(self) -> tuple[list[MapChapter], str]:
        progress = read_progress()
        chapters = [
            MapChapter(title, idea, [_stop(name, progress) for name in names])
            for title, idea, names in _CHAPTERS
        ]
        chapters[-1].stops.append(_GAME)
        return chapters, f"{sum(name in progress.lessons for name in LESSONS)} of {len(LESSONS)} done"

    def begin(self, stop: MapStop) -> None:
        if stop is _GAME:
            from mctui.ui.course.game.map import LevelsScreen

            self.app.switch_screen(LevelsScreen())
        else:
            from mctui.ui.course.lessons.screen import LessonScreen

            self.open(lambda: LessonScreen.of(open_course_file("lesson", stop.name)))


def _stop(name: str, progress: CourseProgress) -> MapStop:
    file, is_done, place = (
        open_course_file("lesson", name),
        name in progress.lessons,
        progress.places.get(name),
    )
    steps = len(file.steps)
    state = f"step {place + 1} of {steps}" if place else "done" if is_done else f"{steps} steps"
    mark, caption = "✓" if is_done else "◐" if place else "○", f"Lesson {LESSONS.index(name) + 1} · {state}"
    return MapStop(name, file.title, emblem(name), mark, is_done, caption, file.about)
