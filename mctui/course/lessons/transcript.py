"""A lesson played through by itself, so that its author can read it with the numbers filled in."""

from collections.abc import Iterator

from mctui.course.lessons.lesson import Lesson
from mctui.course.lessons.running_lesson import RunningLesson


def transcript(lesson: Lesson) -> Iterator[str]:
    running = RunningLesson(lesson)
    yield lesson.file.title
    for number in range(1, len(lesson.parts) + 1):
        running.finish_run()
        posed = running.frame()
        yield f"\n{number}. {posed.text}"
        yield from (f"   {index}) {choice}" for index, choice in enumerate(posed.choices, 1))
        if choices := running.part.step.choices:
            running.choose(next((index for index, it in enumerate(choices) if it.right), 0))
        running.solve()
        done = running.frame()
        if words := [it for it in (done.reply, done.text) if it and it != posed.text]:
            yield f"   → {' '.join(words)}"
        running.go_on()
