"""One learner on screen: its view, its panels, and the cursor that picks starts and actions."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, Final, NamedTuple

from mctui.lab.frame import Frame, Mode
from mctui.lab.playback.scene import Phase
from mctui.ui.pane.group import PanelGroup
from mctui.ui.pictures.base import DOWN, RIGHT, UP, Clicks, WorldPicture
from mctui.ui.view import Cursor, LabView
from mctui.ui.widgets.bars import Keys

Pick = Callable[[int], int | None]  # from a state to one of its pairs


class PaneHooks(NamedTuple):
    """How a pane tells its screen what the user did."""

    changed: Callable[[], object]  # the view must be drawn again
    start: Callable[[int], object]  # an episode with this pair
    inspect: Callable[[int], object] = lambda pair: None
    drive: Callable[[Pick, int | None], object] = lambda pick, start: None  # see `Lab.drive`
    hand_over: Callable[[int], object] = lambda state: None  # see `Lab.hand_over`


class Pane[G: PanelGroup]:
    def __init__(self, frame: Frame, panels: Callable[[LabView, Clicks], G], hooks: PaneHooks) -> None:
        self.view = LabView(frame, cursor=Cursor(_start_pair(frame), visible=frame.mode != Mode.WATCH))
        self.set_frame(frame)
        self.panels: Final = panels(self.view, self)
        self._hooks = hooks

    @property
    def picture(self) -> WorldPicture:
        return self.panels.world.picture

    def change(self, **changes: Any) -> None:
        """Change the view, and have it drawn."""
        self.view = replace(self.view, **changes)
        self._hooks.changed()

    def set_frame(self, frame: Frame) -> None:
        """Move on to a frame, without drawing it yet."""
        self.view = replace(self.view, frame=frame, cursor=self._cursor_in(frame), busy="")

    def draw(self) -> None:
        self.panels.show(self.view)

    def _cursor_in(self, frame: Frame) -> Cursor:
        """The cursor is on the agent while the user drives, and back at the drive's start afterwards."""
        model, old, state = frame.model, self.view.frame, frame.scene.state
        # A live environment's model grows, and shrinks on going back, but it is still the same world.
        is_same_world = old.scenario.model is frame.scenario.model
        cursor = self.view.cursor if is_same_world else Cursor(_start_pair(frame))
        cursor = cursor if cursor.pair < model.pair_count else Cursor(_start_pair(frame), cursor.visible)
        state = frame.scene.only_start if _has_no_choice_of_start(frame) else state
        if (frame.scene.phase == Phase.DRIVING or _has_no_choice_of_start(frame)) and state is not None:
            pair = cursor.pair if cursor.pair in model.pairs_of(state) else int(model.first_pair[state])
            return Cursor(pair, visible=True, on_actions=True)
        if self.view.is_driving and is_same_world and old.scene.rows[0].pair < model.pair_count:
            return Cursor(old.scene.rows[0].pair, frame.mode != Mode.WATCH, on_actions=frame.asks)
        return cursor if frame.mode == old.mode else Cursor(cursor.pair, visible=frame.mode != Mode.WATCH)

    @property
    def cursor_pair(self) -> int:
        """The pair under the cursor or, while that is hidden, the one that the episode is at."""
        cursor, live = self.view.cursor, self.view.scene.pair
        return cursor.pair if cursor.visible or live is None else live

    @property
    def cursor_state(self) -> int:
        return int(self.view.model.pair_state[self.cursor_pair])

    def footer_keys(self) -> Keys:
        """The keys that the user needs just now to pick a start or to drive."""
        view = self.view
        if not view.is_manual:
            return []
        if not view.cursor.on_actions:
            return [("←↑↓→", "state"), ("enter", "pick")]
        by_arrows = self.picture.actions_are_arrows
        digits = "0-9" if 0 in view.number_keys(self.cursor_state).values() else "1-9"
        keys = [("←↑↓→", "act")] if by_arrows else [(digits, "act"), ("↑↓ →", "select, act")]
        if view.frame.mode == Mode.DRIVE:
            keys += [("backspace", "undo"), ("enter", "let the policy finish")]
        leave = "stop" if _has_no_choice_of_start(view.frame) else "another state"
        return keys if view.is_driving else [*keys, ("escape", leave)]

    # Keys

    def press_arrow(self, direction: int) -> None:
        view, panels, pair, state = self.view, self.panels, self.cursor_pair, self.cursor_state
        model, by = view.model, 1 if direction in (DOWN, RIGHT) else -1
        if view.cursor.on_actions and self.picture.actions_are_arrows:
            self.act_toward(direction)
        elif view.cursor.on_actions and direction == RIGHT:
            self._take(pair)
        elif view.cursor.on_actions:
            pairs = model.pairs_of(state)
            self.change(cursor=replace(view.cursor, pair=pairs[(pairs.index(pair) + by) % len(pairs)]))
        elif panels.active is panels.episode and not view.is_manual:
            panels.episode.turn_wheel(by)
        elif panels.active is panels.table and direction in (UP, DOWN):
            pair = max(0, min(pair + by * view.cursor.visible, model.pair_count - 1))
            self.change(cursor=Cursor(pair, visible=True))
        else:
            self._point_at(self.picture.neighbour(state, direction) if view.cursor.visible else state)

    def shift_state(self, by: int) -> None:
        if not (self.view.is_driving or _has_no_choice_of_start(self.view.frame)):
            self._point_at((self.cursor_state + by) % self.view.model.state_count)

    def press_enter(self) -> None:
        view, pair, state = self.view, self.cursor_pair, self.cursor_state
        is_on_table = self.panels.active is self.panels.table
        if not view.is_manual:
            self._hooks.inspect(pair)
        elif view.cursor.on_actions and view.frame.mode == Mode.DRIVE:
            self.change(cursor=replace(view.cursor, on_actions=view.is_driving))
            self._hooks.hand_over(state)
        elif view.cursor.on_actions or is_on_table or view.model.action_counts[state] == 1:
            self._take(pair)
        else:
            self.change(cursor=Cursor(pair, visible=True, on_actions=True))

    def press_number(self, number: int) -> None:
        if self.view.is_manual:
            view = self.view
            self._act(lambda state: {key: pair for pair, key in view.number_keys(state).items()}.get(number))

    def act_toward(self, direction: int) -> None:
        picture = self.picture
        self._act(lambda state: picture.pair_toward(state, direction))

    def press_escape(self) -> bool:
        """Go from picking an action back to picking a state, or else undo `z`. Returns whether it did."""
        is_settled = self.view.is_driving or _has_no_choice_of_start(self.view.frame)
        if self.view.cursor.on_actions and not is_settled:
            self.change(cursor=replace(self.view.cursor, on_actions=False))
            return True
        return self.unzoom()

    def unzoom(self) -> bool:
        if was_zoomed := self.panels.is_zoomed:
            self.panels.toggle_zoom()
        return was_zoomed

    # Clicks

    def clicked_state(self, state: int) -> None:
        view = self.view
        if view.is_driving:
            return
        if not view.is_manual and state == view.picked_state:
            self._hooks.inspect(view.cursor.pair)
        else:
            self._point_at(state, on_actions=view.is_manual)

    def clicked_pair(self, pair: int) -> None:
        if self.view.is_manual:
            self._take(pair)
        else:
            self.change(cursor=Cursor(pair, visible=True))
            self._hooks.inspect(pair)

    def _point_at(self, state: int, on_actions: bool = False) -> None:
        pair = next(pair for pair in self.view.model.pairs_of(state) if self.view.tables.chosen[pair])
        self.change(cursor=Cursor(pair, visible=True, on_actions=on_actions))

    def _take(self, pair: int) -> None:
        self._act(lambda _: pair)

    def _act(self, pick: Pick) -> None:
        view, is_drive = self.view, self.view.frame.mode == Mode.DRIVE
        start = None if view.is_driving else int(view.model.pair_state[view.cursor.pair])
        pair = None if start is None else pick(start)
        if pair is not None:
            self.change(cursor=Cursor(pair, visible=True, on_actions=is_drive))
        if is_drive:
            self._hooks.drive(pick, start)
        elif pair is not None:
            self._hooks.start(pair)


def _has_no_choice_of_start(frame: Frame) -> bool:
    return frame.asks and frame.scene.only_start is not None


def _start_pair(frame: Frame) -> int:
    model = frame.model
    starts = model.next_state[model.start_outcomes]
    return int(model.first_pair[starts[starts >= 0][0]])
