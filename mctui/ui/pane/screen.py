"""A screen that runs a lab, a lesson or a level in a thread, and shows its frames in panes."""

import time
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from typing import Any

from textual.binding import Binding
from textual.message import Message
from textual.timer import Timer

from mctui.engine.runtime.compiled import BUILDING, is_building
from mctui.errors import InputError
from mctui.lab.runner import Runnable, Runner
from mctui.ui.pane.group import PanelGroup
from mctui.ui.pane.pane import Pane
from mctui.ui.pictures.base import DOWN, LEFT, RIGHT, UP
from mctui.ui.screen import BaseScreen
from mctui.ui.view import LabView
from mctui.ui.widgets.bars import KeyBar, TitleBar

# Each screen lists the keys that it wants, in the order of its help.
SPEED_KEYS = [Binding("plus,equals_sign", "speed(1)", "Faster"), Binding("minus", "speed(-1)", "Slower")]
CURSOR_KEYS = [
    *(
        Binding(key, f"arrow({direction})", "Move the cursor, or act")
        for key, direction in (("up", UP), ("down", DOWN), ("left", LEFT), ("right", RIGHT))
    ),
    Binding("left_square_bracket", "shift_state(-1)", "Previous or next state"),
    Binding("right_square_bracket", "shift_state(1)", "Previous or next state"),
]
NUMBER_KEYS = [Binding(str(number), f"number({number})", "Take that action") for number in range(1, 10)]
PANEL_KEYS = [
    Binding("tab", "panel(1)", "Next panel"),
    Binding("shift+tab", "panel(-1)"),
    Binding("z", "zoom", "Enlarge the panel"),
]

_SECONDS_FOR_A_COMMAND, _SECONDS_FOR_A_BEAT, _SECONDS_BETWEEN_LOOKS = 0.4, 1.5, 0.25


class PaneScreen[L: Runnable, F](BaseScreen):
    """The lab belongs to its runner's thread: reach it through `send`, and read it through `frame`."""

    pane: Pane[PanelGroup]  # the one that gets the keys

    class NewFrame(Message):
        pass

    def __init__(self, lab: L) -> None:
        super().__init__()
        self.frame: F = lab.frame()
        self.runner = Runner(lab, self._receive, self.crash)
        self.title_bar, self.key_bar = TitleBar(), KeyBar()
        self._latest = self.frame
        self._commands_under_way = 0
        self._late_timer: Timer | None = None

    def frame_changed(self) -> None:
        """Hand `frame` to the panes."""
        raise NotImplementedError

    def complete_views(self) -> None:
        """Add to the panes' views what the screen knows, such as the exact values."""

    def draw(self) -> None:
        raise NotImplementedError

    @property
    def view(self) -> LabView:
        return self.pane.view

    def redraw(self) -> None:
        self.complete_views()
        if self.is_active:  # drawing behind a dialog would only slow the dialog down
            self.draw()

    def on_mount(self) -> None:
        self.complete_views()
        self.draw()
        self.call_after_refresh(self.runner.start)

    def on_unmount(self) -> None:
        self.runner.stop()

    def on_screen_resume(self) -> None:
        self.redraw()

    # Commands in, frames out

    def send[T](self, command: Callable[[L], T], then: Callable[[T], object] | None = None) -> None:
        """Run a command in the lab's thread. `then` gets its result here; an InputError is shown instead."""
        self.runner.send(command).add_done_callback(partial(self.call_later, self._finished, then))
        self._commands_under_way += 1
        self._expect_frame()

    def _expect_frame(self) -> None:
        """Say that the lab is busy if no frame comes in time, as in an episode of millions of steps."""
        if self._late_timer:
            self._late_timer.stop()
        frame = self.view.frame
        if self._commands_under_way:
            seconds, text = _SECONDS_FOR_A_COMMAND, "Stopping…" if frame.work else "Working…"
        elif frame.playing or frame.work:
            seconds, text = _SECONDS_FOR_A_BEAT, "Working…"
        else:
            return
        late = partial(self._say_why_late, text, time.monotonic() + seconds)
        self._late_timer = self.set_interval(_SECONDS_BETWEEN_LOOKS, late)

    def _say_why_late(self, text: str, due: float) -> None:
        # While it plays step by step, the kernel is built in the background and holds nothing up.
        is_late = time.monotonic() >= due
        busy = BUILDING if is_building() and (is_late or self.view.frame.work) else text * is_late
        if busy and busy != self.view.busy:
            self.pane.change(busy=busy)

    def _finished(self, then: Callable[[Any], object] | None, future: Future[Any]) -> None:
        self._commands_under_way -= 1
        self._expect_frame()
        try:
            result = future.result()
        except InputError as error:
            self.app.warn(error)
        else:
            if then:
                then(result)

    def _receive(self, frame: F) -> None:
        self._latest = frame
        self.post_message(self.NewFrame())

    def on_pane_screen_new_frame(self) -> None:
        if self._latest is not self.frame:
            self.frame = self._latest
            self.frame_changed()
            self._expect_frame()
            self.redraw()

    # Keys

    def action_speed(self, by: int) -> None:
        self.send(lambda lab: lab.shift_speed(by))

    def action_arrow(self, direction: int) -> None:
        self.pane.press_arrow(direction)

    def action_shift_state(self, by: int) -> None:
        self.pane.shift_state(by)

    def action_number(self, number: int) -> None:
        self.pane.press_number(number)

    def action_panel(self, by: int) -> None:
        self.pane.panels.next_panel(by)
        self.redraw()

    def action_zoom(self) -> None:
        self.pane.panels.toggle_zoom()
