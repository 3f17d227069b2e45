"""What the screens of a lesson and of a level share: the coach, and picking a start in one move."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from importlib import import_module
from typing import Any, TypeVar

from textual.app import ComposeResult
from textual.screen import Screen

from mctui.course.base import PlayLab
from mctui.course.progress import CourseProgress, record
from mctui.ui.course.coach import Button, Coach, CoachText
from mctui.ui.course.stage import PlayStage
from mctui.ui.lab.panel import Panel
from mctui.ui.lab.stage_screen import Keys, StageScreen
from mctui.ui.pictures.base import DOWN, RIGHT, UP
from mctui.ui.view import Cursor, LabView

L = TypeVar("L", bound=PlayLab)

_BUTTONS_WIDTH = 60


class PlayScreen(StageScreen[L]):
    LEGEND = (
        "Q what the agent believes an action is worth   N how many returns it has had\n"
        "★ the agent's choice   – no estimate   ? not seen yet   ■ the end\n"
        "✗ not a best action   ✓ a best one"
    )
    stage: PlayStage

    def __init__(self, lab: L, coach_lines: int, log: type[Panel] | None = None) -> None:
        super().__init__(lab)
        self.stage = PlayStage(self.view, self, log(self.view) if log else None)
        self.coach = Coach(coach_lines)

    def compose(self) -> ComposeResult:
        yield from (self.title_bar, self.stage, self.coach, self.key_bar)

    def on_mount(self) -> None:
        self.look()
        # The solver will be wanted at the moment of truth, which should not wait for its import.
        loader = threading.Thread(target=import_module, args=["scipy.sparse.csgraph"], daemon=True)
        self.call_after_refresh(loader.start)

    def on_resize(self) -> None:
        self.look()

    def coach_text(self) -> CoachText:
        raise NotImplementedError

    @property
    def starts(self) -> Sequence[int]:
        """The pairs that the cursor visits."""
        return range(self.view.model.pair_count)

    @property
    def is_on_a_map(self) -> bool:
        return self.stage.world.picture.actions_are_arrows

    def look(self, **changes: Any) -> None:
        super().look(**changes)
        self.coach.show(self.coach_text())

    def adjusted(self, view: LabView) -> LabView:
        if self.is_on_a_map or not view.is_manual:
            return view
        pair = view.cursor.pair if view.cursor.pair in self.starts else self.starts[0]
        return replace(view, cursor=Cursor(pair, visible=True, on_actions=True))

    def keep(self, news: CourseProgress) -> None:
        self.send(lambda _: record(news), lambda warning: self.app.warn(warning) if warning else None)

    def replace_with(self, make: Callable[[], Screen[None]]) -> None:
        if self.is_active:  # a held key must not replace the screen that has already replaced this one
            self.app.switch_screen(make())

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "send"  # the lab's own play, pause and step would begin episodes

    # Picking a start

    def manual_keys(self) -> Keys:
        if self.is_on_a_map:
            return super().manual_keys()
        return [("↑↓", "select"), ("enter", "start")] if self.view.is_manual else []

    def start_buttons(self) -> list[Button]:
        view, model = self.view, self.view.model
        state, action = model.pair_names(view.cursor.pair)
        if self.is_on_a_map and not view.cursor.on_actions:
            return [Button("", f"Start in {state}? Arrows move, enter picks.", self.action_enter, "accent")]
        pairs = model.pairs_of(int(model.pair_state[view.cursor.pair]))
        buttons = [
            Button(
                str(number),
                model.action_name(pair),
                partial(self.clicked_pair, pair),
                "cursor" if pair == view.cursor.pair and not self.is_on_a_map else "plain",
            )
            for number, pair in enumerate(pairs[:10], 1)
            if pair in self.starts
        ]
        if len(pairs) > 9 or sum(button.width + 1 for button in buttons) > _BUTTONS_WIDTH:
            buttons = [
                Button("", action, self.action_enter, "cursor"),
                Button("  enter", "play", self.action_enter),
            ]
        lead = f"Start in {state} with" if model.state_count > 1 else "Start with"
        lead = f"Which way from {state}? An arrow, or" if self.is_on_a_map else lead
        return [Button("", lead, tone="accent"), *buttons]

    def action_arrow(self, direction: int) -> None:
        by = 1 if direction in (DOWN, RIGHT) else -1
        if self.is_on_a_map or not self.view.is_manual:
            super().action_arrow(direction)
        elif direction in (UP, DOWN):
            starts = self.starts
            self.look(cursor=Cursor(starts[(starts.index(self.view.cursor.pair) + by) % len(starts)]))
        else:
            self.action_shift_state(by)

    def action_back(self) -> None:
        if self.is_on_a_map:
            super().action_back()
        elif not self.stage.unzoom():
            self.leave()
