"""A lesson: the real lab, with a coach who asks and answers."""

from dataclasses import replace
from functools import partial
from itertools import pairwise

from textual import events
from textual.binding import Binding

from mctui.course.files import LESSONS, CourseFile, open_course_file
from mctui.course.lessons.lesson import Lesson, prepare
from mctui.course.lessons.running_lesson import LessonFrame, RunningLesson, Task
from mctui.course.progress import CourseProgress
from mctui.ui.course.coach import Button, CoachText
from mctui.ui.course.screen import PlayScreen
from mctui.ui.lab.stage_screen import Keys
from mctui.ui.view import Cursor, LabView

_KEYPAD = "0123456789.-/"
_LONGEST_ANSWER = 12
_MOST_DOTS = 20
# What the title bar leaves out of the method where room is short, in this order.
_DULL_OPTIONS = ("predicting", "starts", "first visit")


class LessonScreen(PlayScreen[RunningLesson]):
    BINDINGS = [
        Binding("enter,space,pagedown", "go", "Answer, or go on"),
        Binding("b,pageup", "step_back", "Back a step"),
        Binding("s", "show_me", "Show me"),
        Binding("r", "restart", "Begin the lesson again"),
    ]

    def __init__(self, lesson: Lesson) -> None:
        super().__init__(RunningLesson(lesson), coach_lines=5)
        self.lesson, self._typed, self._is_kept = lesson, "", False
        self._aimed_at: int | None = None

    @classmethod
    def of(cls, file: CourseFile) -> "LessonScreen":
        return cls(prepare(file))

    @property
    def frame(self) -> LessonFrame:
        assert isinstance(self.view.frame, LessonFrame)
        return self.view.frame

    @property
    def _next_name(self) -> str | None:
        return dict(pairwise(LESSONS)).get(self.lesson.file.key)

    def adjusted(self, view: LabView) -> LabView:
        frame = view.frame
        assert isinstance(frame, LessonFrame)
        start = self.lesson.parts[frame.index].start if frame.task == Task.START else None
        if start is not None and frame.index != self._aimed_at and not self.is_on_a_map:
            state = int(view.model.pair_state[start])  # else the coach would offer another state's actions
            view = replace(view, cursor=Cursor(view.model.pairs_of(state)[0]))
        self._aimed_at = None if start is None else frame.index
        if frame.is_finished and not self._is_kept:
            self._is_kept = True
            self.keep(CourseProgress(lessons=[self.lesson.file.key]))
        return super().adjusted(
            replace(view, exact_answer=frame.exact_answer, reveal=frame.exact_answer is not None)
        )

    def headings(self) -> tuple[str, str, str]:
        key = self.lesson.file.key
        place = f"lesson {LESSONS.index(key) + 1} of {len(LESSONS)}" if key in LESSONS else "lesson"
        title, parts = self.lesson.file.title, self.frame.method.summary().split(" · ")
        for dull in _DULL_OPTIONS:
            if len(title + place + " · ".join(parts)) + 7 > self.size.width:
                parts = [part for part in parts if dull not in part]
        return title, place, " · ".join(parts)

    def footer_keys(self) -> Keys:
        show_me = ("s", "show me")
        keys = {
            Task.RUN: [("enter", "skip ahead")],
            Task.NUMBER: [("0-9", "type"), ("enter", "answer"), show_me],
            Task.CHOICE: [(f"1-{len(self.frame.choices)}", "choose")],
            Task.START: [*self.manual_keys(), show_me],
            Task.NOTHING: [("enter", "go on")],
        }[self.frame.task]
        leave = [] if "escape" in dict(keys) else [("escape", "lessons")]
        return [
            *keys,
            *[("b", "back")] * bool(self.frame.index),
            *leave,
            ("question_mark", "help"),
            ("q", "quit"),
        ]

    def coach_text(self) -> CoachText:
        frame, steps = self.frame, len(self.lesson.parts)
        mark, tone = {True: ("✓ ", "good"), False: ("✗ ", "bad"), None: ("", "accent")}[frame.is_right]
        text, reply = (frame.text, "strong"), (frame.reply and mark + frame.reply, tone)
        dots = "●" * (frame.index + 1) + "○" * (steps - frame.index - 1)
        title = "Lesson complete" if frame.is_finished else "Coach"
        if frame.is_finished and frame.asked:
            title += f" · {frame.right_at_once} of {frame.asked} right at the first try"
        return CoachText(
            title,
            dots if steps <= _MOST_DOTS else f"{frame.index + 1} of {steps}",
            [reply, text] if frame.task == Task.NOTHING else [text, reply],
            self._buttons(),
        )

    def _buttons(self) -> list[Button]:
        frame = self.frame
        if frame.task == Task.NUMBER:
            return [
                Button("", "Your answer:", tone="accent"),
                Button("", f" {self._typed}▏".ljust(_LONGEST_ANSWER + 2), self.action_go, "cursor"),
                Button("", " " * 8),
                *(Button("", mark, partial(self._type, mark), "muted") for mark in _KEYPAD),
                Button("", "del", partial(self._type, ""), "muted"),
            ]
        if frame.task == Task.CHOICE:
            return [
                Button(f"{number})", text, partial(self.action_number, number))
                for number, text in enumerate(frame.choices, 1)
            ]
        if frame.task == Task.START:
            return self.start_buttons()
        onward = "the next lesson" if self._next_name else "back to the lessons"
        label = "skip ahead" if frame.task == Task.RUN else onward if frame.is_finished else "go on"
        return [Button("enter", label, self.action_go, "muted")]

    def on_key(self, event: events.Key) -> None:
        mark = (
            "" if event.key == "backspace" else (event.character or "?").replace(",", ".").replace("−", "-")
        )
        if self.frame.task == Task.NUMBER and (not mark or mark in _KEYPAD):
            event.stop()
            event.prevent_default()
            self._type(mark)

    def on_paste(self, event: events.Paste) -> None:
        for mark in event.text[:_LONGEST_ANSWER].replace("−", "-") if self.frame.task == Task.NUMBER else "":
            if mark in _KEYPAD:
                self._type(mark)

    def _type(self, mark: str) -> None:
        """No mark takes the last one back."""
        self._typed = (self._typed + mark)[:_LONGEST_ANSWER] if mark else self._typed[:-1]
        self.look()

    def action_go(self) -> None:
        frame, typed, self._typed = self.frame, self._typed, ""
        if frame.task == Task.START:
            self.action_enter()
        elif typed:
            self.send(lambda lab: lab.answer(typed))
        elif not frame.is_finished:
            self.send(lambda lab: lab.go_on())
        elif name := self._next_name:
            self.replace_with(lambda: LessonScreen.of(open_course_file("lesson", name)))
        elif self.is_active:
            self.leave()

    def action_number(self, number: int) -> None:
        if self.frame.task == Task.CHOICE:
            self.send(lambda lab: lab.choose(number - 1))
        else:
            super().action_number(number)

    def action_show_me(self) -> None:
        self._typed = ""
        self.send(lambda lab: lab.show_me())

    def action_step_back(self) -> None:
        self._typed = ""
        self.send(lambda lab: lab.back())

    def action_restart(self) -> None:
        self.replace_with(lambda: LessonScreen(self.lesson))
