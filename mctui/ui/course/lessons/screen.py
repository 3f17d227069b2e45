"""A lesson: the real lab, with a coach who asks and answers."""

from dataclasses import replace
from functools import partial
from itertools import pairwise

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding

from mctui.course.files import LESSONS, CourseFile, open_course_file
from mctui.course.lessons.lesson import Lesson, prepare
from mctui.course.lessons.running_lesson import LessonFrame, RunningLesson, Task
from mctui.course.progress import CourseProgress, read_progress
from mctui.notation import counted
from mctui.ui.course.coach import Button, Coach, CoachText
from mctui.ui.course.panels import CoursePanels
from mctui.ui.course.shared import COURSE_KEYS, COURSE_LEGEND, import_solver_ahead, save_progress
from mctui.ui.course.starts import StartPicker
from mctui.ui.pane.pane import Pane, PaneHooks
from mctui.ui.pane.screen import PaneScreen
from mctui.ui.view import Cursor
from mctui.ui.widgets.bars import HELP_AND_QUIT, Keys

_KEYPAD = "0123456789.-/"
_LONGEST_ANSWER = 12
_MOST_DOTS = 20
# What the title bar leaves out of the method where room is short, in this order.
_DULL_OPTIONS = ("predicting", "starts", "first visit")


class LessonScreen(PaneScreen[RunningLesson, LessonFrame]):
    BINDINGS = [
        *COURSE_KEYS,
        Binding("enter,space", "go", "Answer, or go on"),
        Binding("pagedown", "click", "Clicker: show the answer, or go on"),
        Binding("b,pageup", "step_back", "Back a step"),
        Binding("s", "show_me", "Show me"),
        Binding("r", "restart", "Begin the lesson again"),
    ]
    LEGEND = COURSE_LEGEND

    def __init__(self, lesson: Lesson, place: int = 0) -> None:
        """`place` is the step to begin at, from 0."""
        running = RunningLesson(lesson)
        if 0 < place < len(lesson.parts):
            running.go_to(place)
        super().__init__(running)
        self.lesson, self._typed, self._resumed_at = lesson, "", running.index
        self._kept: CourseProgress | None = None
        self.pane, self.coach = Pane(self.frame, CoursePanels, PaneHooks(self.redraw, self._start)), Coach(4)
        self._picker = StartPicker(self.pane, range(self.view.model.pair_count))
        self._aimed_at: int | None = None  # the step whose start the cursor has been put near

    @classmethod
    def of(cls, file: CourseFile) -> "LessonScreen":
        return cls(prepare(file), read_progress().places.get(file.key, 0))

    def compose(self) -> ComposeResult:
        yield from (self.title_bar, self.pane.panels, self.coach, self.key_bar)

    def on_mount(self) -> None:
        self.call_after_refresh(import_solver_ahead)

    def on_resize(self) -> None:
        self.redraw()

    def _start(self, pair: int) -> None:
        self.send(lambda lesson: lesson.take(pair))

    @property
    def _next_name(self) -> str | None:
        return dict(pairwise(LESSONS)).get(self.lesson.file.key)

    # What is shown

    def frame_changed(self) -> None:
        self.pane.set_frame(self.frame)

    def complete_views(self) -> None:
        frame, answer = self.frame, self.frame.exact_answer
        view = replace(self.view, exact_answer=answer, reveal=answer is not None)
        start = self.lesson.parts[frame.index].start if frame.task == Task.START else None
        if start is not None and frame.index != self._aimed_at:
            state = int(view.model.pair_state[start])  # else the coach would offer another state's actions
            view = replace(view, cursor=Cursor(view.model.pairs_of(state)[0], visible=True))
        self.pane.view, self._aimed_at = view, None if start is None else frame.index
        self._picker.keep_cursor_in_list()
        self._keep_place()

    def _keep_place(self) -> None:
        """A finished lesson opens at its first step again."""
        key, is_finished = self.lesson.file.key, self.frame.is_finished
        progress = CourseProgress(
            lessons=[key] * is_finished, places={key: 0 if is_finished else self.frame.index}
        )
        if progress != self._kept:
            self._kept = progress
            save_progress(self, progress)

    def draw(self) -> None:
        self.title_bar.show(*self._headings())
        self.key_bar.show([*self._footer_keys(), *HELP_AND_QUIT])
        self.pane.draw()
        self.coach.show(self._coach_text())

    def _headings(self) -> tuple[str, str, str]:
        key = self.lesson.file.key
        place = f"lesson {LESSONS.index(key) + 1} of {len(LESSONS)}" if key in LESSONS else "lesson"
        title, parts = self.lesson.file.title, self.frame.method.summary().split(" · ")
        for dull in _DULL_OPTIONS:
            if len(title + place + " · ".join(parts)) + 7 > self.size.width:
                parts = [part for part in parts if dull not in part]
        return title, place, " · ".join(parts)

    def _footer_keys(self) -> Keys:
        show_me = ("s", "show me")
        keys = {
            Task.RUN: [("enter", "skip ahead")],
            Task.NUMBER: [("0-9", "type"), ("enter", "answer"), show_me],
            Task.CHOICE: [(f"1-{len(self.frame.choices)}", "choose"), show_me],
            Task.START: [*self._picker.footer_keys(), show_me],
            Task.NOTHING: [("enter", "go on")],
        }[self.frame.task]
        leave = [] if "escape" in dict(keys) else [("escape", "lessons")]
        return [*keys, *[("b", "back")] * bool(self.frame.index), *leave]

    def _coach_text(self) -> CoachText:
        frame, steps = self.frame, len(self.lesson.parts)
        mark, tone = {True: ("✓ ", "good"), False: ("✗ ", "bad"), None: ("", "accent")}[frame.is_right]
        text, reply = (frame.text, "strong"), (frame.reply and mark + frame.reply, tone)
        dots = "●" * (frame.index + 1) + "○" * (steps - frame.index - 1)
        title = "Lesson complete" if frame.is_finished else "Coach"
        if frame.is_finished and frame.asked:
            title += f" · {frame.right_at_once} of {frame.asked} right at the first try"
        if frame.is_finished and frame.shown:
            title += f" · {counted(frame.shown, 'answer')} shown"
        if not frame.is_finished and 0 < frame.index == self._resumed_at:
            title += " · you stopped here last time; r begins again"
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
            start = self.lesson.parts[frame.index].start
            return self._picker.way_to(start) or self._picker.buttons()
        onward = "the next lesson" if self._next_name else "back to the lessons"
        label = "skip ahead" if frame.task == Task.RUN else onward if frame.is_finished else "go on"
        return [Button("enter", label, self.action_go, "muted")]

    # Keys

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
        """An empty mark deletes the last one."""
        self._typed = (self._typed + mark)[:_LONGEST_ANSWER] if mark else self._typed[:-1]
        self.redraw()

    def action_go(self) -> None:
        frame, typed, self._typed = self.frame, self._typed, ""
        if frame.task == Task.START:
            self.pane.press_enter()
        elif typed:
            self.send(lambda lesson: lesson.answer(typed))
        elif not frame.is_finished:
            self.send(lambda lesson: lesson.go_on())
        elif name := self._next_name:
            self.replace_with(lambda: LessonScreen.of(open_course_file("lesson", name)))
        elif self.is_active:
            self.app.go_back()

    def action_click(self) -> None:
        if self._typed or self.frame.is_finished:
            self.action_go()
        else:
            self.send(lambda lesson: lesson.click())

    def action_arrow(self, direction: int) -> None:
        self._picker.press_arrow(direction)

    def action_back(self) -> None:
        if not self._picker.press_escape():
            super().action_back()

    def action_number(self, number: int) -> None:
        if self.frame.task == Task.CHOICE:
            self.send(lambda lesson: lesson.choose(number - 1))
        else:
            super().action_number(number)

    def action_show_me(self) -> None:
        self._typed = ""
        self.send(lambda lesson: lesson.show_me())

    def action_step_back(self) -> None:
        self._typed = ""
        self.send(lambda lesson: lesson.back())

    def action_restart(self) -> None:
        self.replace_with(lambda: LessonScreen(self.lesson))
