"""A lab on screen: playing, stepping and manual starts. The debugger, lessons and levels build on it."""

from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from typing import Any, Generic, TypeVar

from textual.app import ComposeResult
from textual.binding import Binding
from textual.message import Message
from textual.timer import Timer

from mctui.errors import InputError
from mctui.lab.frame import Frame, Mode
from mctui.lab.lab import Lab
from mctui.lab.playback.scene import Phase
from mctui.lab.runner import Runner
from mctui.ui.lab.stage import Stage
from mctui.ui.lab.status import StatusLine
from mctui.ui.pictures.base import DOWN, LEFT, RIGHT, UP
from mctui.ui.screen import BaseScreen
from mctui.ui.view import Cursor, LabView
from mctui.ui.widgets.bars import KeyBar, TitleBar

L = TypeVar("L", bound=Lab)
T = TypeVar("T")
Keys = list[tuple[str, str]]

_SECONDS_FOR_A_COMMAND, _SECONDS_FOR_A_BEAT = 0.4, 1.5


class StageScreen(BaseScreen, Generic[L]):
    """The lab belongs to its runner's thread: reach it through `send`, and read it through `view`."""

    BINDINGS = [
        Binding("space", "send('toggle_play')", "Play or pause"),
        Binding("n,pagedown", "send('step')", "One step"),
        Binding("e", "send('end_episode')", "To the episode's end"),
        Binding("plus,equals_sign", "speed(1)", "Faster"),
        Binding("minus", "speed(-1)", "Slower"),
        Binding("up", f"arrow({UP})", "Move the cursor, or act"),
        Binding("down", f"arrow({DOWN})", "Move the cursor, or act"),
        Binding("left", f"arrow({LEFT})", "Move the cursor, or act"),
        Binding("right", f"arrow({RIGHT})", "Move the cursor, or act"),
        Binding("left_square_bracket", "shift_state(-1)", "Previous or next state"),
        Binding("right_square_bracket", "shift_state(1)", "Previous or next state"),
        Binding("enter", "enter", "Pick, or end a drive"),
        *(Binding(str(number), f"number({number})", "Take that action") for number in range(1, 10)),
        Binding("tab", "panel(1)", "Next panel"),
        Binding("shift+tab", "panel(-1)"),
        Binding("z", "zoom", "Enlarge the panel"),
    ]
    HAS_CURVE = False

    class Ready(Message):
        """The runner has a newer frame."""

    def __init__(self, lab: L) -> None:
        super().__init__()
        self.view = LabView(lab.frame())
        self.view = replace(
            self.view, cursor=self._settled(self._home_cursor(self.view.frame), self.view.frame)
        )
        self.runner = Runner(lab, self._receive, self.crash)
        self.stage, self.status = Stage(self.view, self, self.HAS_CURVE), StatusLine(self.view, self)
        self.title_bar, self.key_bar = TitleBar(), KeyBar()
        self._latest = self.view.frame
        self._is_warming = False
        self._patience: Timer | None = None

    def compose(self) -> ComposeResult:
        yield from (self.title_bar, self.stage, self.status, self.key_bar)

    def on_mount(self) -> None:
        self._draw()
        self.call_after_refresh(self.runner.start)

    def on_unmount(self) -> None:
        self.runner.stop()

    # What a subclass may replace

    def headings(self) -> tuple[str, str, str]:
        frame, scene = self.view.frame, self.view.scene
        doing = f"episode {scene.number:,}" if scene.number else "ready"
        if (recorded := frame.scenario.recorded) and scene.number:
            doing += f" of {len(frame.scenario.opening):,}"
        if scene.rows and not frame.at_rest:
            doing += f" · {scene.phase}"
        return frame.scenario.title, doing, frame.method.summary(with_starts=not recorded)

    def footer_keys(self) -> Keys:
        return [*self.manual_keys(), ("question_mark", "help"), ("q", "quit")]

    def manual_keys(self) -> Keys:
        """The keys that the user needs just now to pick a start or to drive."""
        view = self.view
        if not view.is_manual:
            return []
        if not view.cursor.on_actions:
            return [("←↑↓→", "state"), ("enter", "pick")]
        by_arrows = self.stage.world.picture.actions_are_arrows
        keys = [("←↑↓→", "act")] if by_arrows else [("1-9", "act"), ("↑↓ →", "select, act")]
        if view.frame.mode == Mode.DRIVE:
            keys += [("backspace", "undo"), ("enter", "let the policy finish")]
        return keys if view.is_driving else [*keys, ("escape", "another state")]

    def adjusted(self, view: LabView) -> LabView:
        """The last word on a view before it is drawn."""
        return view

    def opened(self, pair: int) -> None:
        """The user chose a pair outside manual mode."""

    # Commands in, frames out

    def send(self, command: Callable[[L], T], then: Callable[[T], object] | None = None) -> None:
        """Run a command in the lab's thread. `then` gets its result here; an InputError is shown instead."""
        self.runner.send(command).add_done_callback(partial(self.call_later, self._finished, then))
        self._expect_frame(_SECONDS_FOR_A_COMMAND)

    def _expect_frame(self, seconds: float | None) -> None:
        """Say that the lab is busy if no frame comes in time, as in an episode of millions of steps."""
        if self._patience:
            self._patience.stop()
        self._patience = self.set_timer(seconds, partial(self.look, is_late=True)) if seconds else None

    def _finished(self, then: Callable[[Any], object] | None, future: Future[Any]) -> None:
        try:
            result = future.result()
        except InputError as error:
            self.app.warn(error)
        else:
            if then:
                then(result)

    def _receive(self, frame: Frame) -> None:
        self._latest = frame
        self.post_message(self.Ready())

    def on_stage_screen_ready(self) -> None:
        frame = self._latest
        if frame is self.view.frame:
            return
        same_world = frame.scenario.model is self.view.model
        cursor = self.view.cursor if same_world else self._home_cursor(frame)
        self._expect_frame(_SECONDS_FOR_A_BEAT if frame.playing else None)
        self.look(frame=frame, cursor=self._settled(cursor, frame), is_late=False)
        if frame.playing and frame.scene.finished >= 3:
            self.warm_up()

    def warm_up(self) -> None:
        """Load the compiled kernel, as a long run looks likely."""
        if not self._is_warming:
            self._is_warming = True
            self.send(lambda lab: lab.learner.warm_up())

    def look(self, **changes: Any) -> None:
        """Change the view and draw it."""
        self.view = self.adjusted(replace(self.view, **changes))
        if self.is_active:  # drawing behind a dialog would only slow the dialog down
            self._draw()

    def _draw(self) -> None:
        self.title_bar.show(*self.headings())
        self.key_bar.show(self.footer_keys())
        self.stage.show(self.view)
        self.status.show(self.view)

    def on_screen_resume(self) -> None:
        self.look()

    @staticmethod
    def _home_cursor(frame: Frame) -> Cursor:
        model = frame.scenario.model
        starts = model.next_state[model.start_outcomes]
        return Cursor(int(model.first_pair[starts[starts >= 0][0]]))

    def _settled(self, cursor: Cursor, frame: Frame) -> Cursor:
        """The cursor as a new frame leaves it: on the agent while driving, and back home afterwards."""
        model, old, state = frame.scenario.model, self.view.frame, frame.scene.state
        if frame.scene.phase == Phase.DRIVING and state is not None:
            pair = cursor.pair if cursor.pair in model.pairs_of(state) else int(model.first_pair[state])
            return Cursor(pair, visible=True, on_actions=True)
        if old.scene.phase == Phase.DRIVING and old.scenario.model is model:
            return Cursor(old.scene.rows[0].pair, frame.mode != Mode.WATCH, on_actions=frame.asks)
        if frame.mode != old.mode or frame is old:
            return Cursor(cursor.pair, visible=frame.mode != Mode.WATCH)
        return cursor

    # Keys and clicks

    def action_send(self, command: str) -> None:
        if not self.view.is_manual and self.view.cursor.visible and command != "toggle_play":
            self.look(cursor=replace(self.view.cursor, visible=False))
        if self.view.frame.work:  # it has an episode to finish first, which may be long
            self.view = replace(self.view, is_late=True)
            self.status.show(self.view)
        self.send(lambda lab: getattr(lab, command)())

    def action_speed(self, by: int) -> None:
        self.send(lambda lab: lab.shift_speed(by))

    def action_panel(self, by: int) -> None:
        self.stage.next_panel(by)
        self.look()

    def action_zoom(self) -> None:
        self.stage.toggle_zoom()

    def action_back(self) -> None:
        cursor = self.view.cursor
        if cursor.on_actions and not self.view.is_driving:
            self.look(cursor=replace(cursor, on_actions=False))
        elif not self.stage.unzoom():
            self.leave()

    def leave(self) -> None:
        super().action_back()

    def action_arrow(self, direction: int) -> None:
        view, picture = self.view, self.stage.world.picture
        model, pair, by = view.model, self.cursor_pair(), 1 if direction in (DOWN, RIGHT) else -1
        state = int(model.pair_state[pair])
        if view.cursor.on_actions and picture.actions_are_arrows:
            self._act(lambda here: picture.pair_toward(here, direction))
        elif view.cursor.on_actions and direction == RIGHT:
            self._take(pair)
        elif view.cursor.on_actions:
            pairs = model.pairs_of(state)
            self.look(cursor=replace(view.cursor, pair=pairs[(pairs.index(pair) + by) % len(pairs)]))
        elif self.stage.active is self.stage.episode and not view.is_manual:
            self.stage.episode.turn_wheel(by)
        elif self.stage.active is self.stage.table and direction in (UP, DOWN):
            self.look(cursor=Cursor(max(0, min(pair + by * view.cursor.visible, model.pair_count - 1)), True))
        else:
            self._point_at(picture.neighbour(state, direction) if view.cursor.visible else state)

    def action_shift_state(self, by: int) -> None:
        if not self.view.is_driving:
            model = self.view.model
            self._point_at((int(model.pair_state[self.cursor_pair()]) + by) % model.state_count)

    def action_enter(self) -> None:
        view, pair = self.view, self.cursor_pair()
        state = int(view.model.pair_state[pair])
        if not view.is_manual:
            self.opened(pair)
        elif view.cursor.on_actions and view.frame.mode == Mode.DRIVE:
            self.look(cursor=replace(view.cursor, on_actions=view.is_driving))
            self.send(lambda lab: lab.hand_over(state))
        elif (
            view.cursor.on_actions
            or self.stage.active is self.stage.table
            or view.model.action_counts[state] == 1
        ):
            self._take(pair)
        else:
            self.look(cursor=Cursor(pair, visible=True, on_actions=True))

    def action_number(self, number: int) -> None:
        if self.view.is_manual:
            model = self.view.model
            self._act(lambda here: next(iter(model.pairs_of(here)[number - 1 :]), None))

    def clicked_state(self, state: int) -> None:
        view = self.view
        if view.is_driving:
            return
        if not view.is_manual and state == view.picked_state:
            self.opened(view.cursor.pair)
        else:
            self._point_at(state, on_actions=view.is_manual)

    def clicked_pair(self, pair: int) -> None:
        if self.view.is_manual:
            self._take(pair)
        else:
            self.look(cursor=Cursor(pair, visible=True))
            self.opened(pair)

    def cursor_pair(self) -> int:
        """The pair under the cursor or, while there is none to see, the one that the episode is at."""
        view = self.view
        return (
            view.scene.pair if not view.cursor.visible and view.scene.pair is not None else view.cursor.pair
        )

    def _point_at(self, state: int, on_actions: bool = False) -> None:
        pairs = self.view.model.pairs_of(state)
        pair = next(pair for pair in pairs if self.view.tables.chosen[pair])
        self.look(cursor=Cursor(pair, visible=True, on_actions=on_actions))

    def _take(self, pair: int) -> None:
        if not self.view.is_driving:
            self.look(cursor=Cursor(pair, visible=True, on_actions=self.view.cursor.on_actions))
        self._act(lambda _: pair)

    def _act(self, pick: Callable[[int], int | None]) -> None:
        """Take the action that `pick` names in the agent's state, which only the lab knows for sure."""
        view = self.view
        model, state, was_driving = view.model, int(view.model.pair_state[view.cursor.pair]), view.is_driving

        def command(lab: Lab) -> None:
            here = lab.player.scene().state if lab.player.driven else None if was_driving else state
            if here is not None and lab.learner.model is model and (pair := pick(here)) is not None:
                lab.take(pair)

        if not was_driving and (first := pick(state)) is not None:
            self.look(cursor=Cursor(first, visible=True, on_actions=view.frame.mode == Mode.DRIVE))
        self.send(command, lambda _: self._after_action())

    def _after_action(self) -> None:
        # A drive may end with its first action.
        if self.view.cursor.on_actions and self.view.frame.playing and self.view.frame.mode == Mode.DRIVE:
            self.look(cursor=replace(self.view.cursor, on_actions=False))
