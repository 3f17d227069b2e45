"""A lesson played through by itself, so that its author can read it with the numbers filled in."""

from collections.abc import Iterator

from mctui.errors import InputError
from mctui.lab.play.lesson import Lesson
from mctui.lab.play.lesson_lab import LessonLab, Task

_MOST_STARTS = 2000


def transcript(lesson: Lesson) -> Iterator[str]:
    lab = LessonLab(lesson)
    yield lesson.chapter.title
    for number in range(1, len(lesson.parts) + 1):
        while lab.task == Task.RUN:
            lab.tick()
        posed = lab.frame()
        yield f"\n{number}. {posed.text}"
        yield from (f"   {index}) {choice}" for index, choice in enumerate(posed.choices, 1))
        for _ in range(_MOST_STARTS):
            if lab.task != Task.NOTHING:
                lab.show_me()
        if lab.task != Task.NOTHING:
            problem = f"step {number}: {_MOST_STARTS:,} starts did not finish it. Use a smaller world."
            raise InputError(f"{lesson.chapter.name}: {problem}")
        done = lab.frame()
        if words := [it for it in (done.reply, done.text) if it and it != posed.text]:
            yield f"   → {' '.join(words)}"
        lab.go_on()
