"""Picking a start in a lesson or a level.

On a map it goes as in the lab: a state, then an action. Elsewhere the cursor walks a list of pairs.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from mctui.ui.course.coach import Button
from mctui.ui.pane.group import PanelGroup
from mctui.ui.pane.pane import Pane
from mctui.ui.pictures.base import DOWN, RIGHT, UP
from mctui.ui.view import Cursor
from mctui.ui.widgets.bars import Keys

_BUTTONS_WIDTH = 60


class StartPicker:
    def __init__(self, pane: Pane[PanelGroup], starts: Sequence[int]) -> None:
        """`starts` are the pairs that may be picked."""
        self._pane, self._starts = pane, starts

    @property
    def is_on_a_map(self) -> bool:
        return self._pane.picture.actions_are_arrows

    @property
    def _is_in_list(self) -> bool:
        return self._pane.view.is_manual and not self.is_on_a_map

    def keep_cursor_in_list(self) -> None:
        if self._is_in_list:
            view = self._pane.view
            pair = view.cursor.pair if view.cursor.pair in self._starts else self._starts[0]
            self._pane.view = replace(view, cursor=Cursor(pair, visible=True, on_actions=True))

    def footer_keys(self) -> Keys:
        return [("↑↓", "select"), ("enter", "start")] if self._is_in_list else self._pane.footer_keys()

    def way_to(self, wanted: int | None = None) -> list[Button]:
        """A prompt to move on, if the cursor's state has no allowed start or is not the `wanted` pair's."""
        view, model = self._pane.view, self._pane.view.model
        state, name = int(model.pair_state[view.cursor.pair]), model.pair_names(view.cursor.pair)[0]
        if wanted is not None and wanted not in model.pairs_of(state):
            back = "Press esc, and move" if self.is_on_a_map and view.cursor.on_actions else "Move"
            text = f"The cursor is on {name}. {back} it to {model.pair_names(wanted)[0]} with the arrow keys."
        elif not any(pair in self._starts for pair in model.pairs_of(state)):
            text = f"No episode may start in {name}. Move the cursor with the arrow keys."
        else:
            return []
        return [Button("", text, tone="accent")]

    def buttons(self) -> list[Button]:
        view, model = self._pane.view, self._pane.view.model
        state, action = model.pair_names(view.cursor.pair)
        if self.is_on_a_map and not view.cursor.on_actions:
            return [
                Button("", f"Start in {state}? Arrows move, enter picks.", self._pane.press_enter, "accent")
            ]
        pairs = model.pairs_of(int(model.pair_state[view.cursor.pair]))
        buttons = [
            Button(
                str(number),
                model.action_name(pair),
                partial(self._pane.clicked_pair, pair),
                "cursor" if pair == view.cursor.pair and not self.is_on_a_map else "plain",
            )
            for number, pair in enumerate(pairs[:10], 1)
            if pair in self._starts
        ]
        if len(pairs) > 9 or sum(button.width + 1 for button in buttons) > _BUTTONS_WIDTH:
            buttons = [
                Button("", action, self._pane.press_enter, "cursor"),
                Button("  enter", "play", self._pane.press_enter),
            ]
        lead = f"Start in {state} with" if model.state_count > 1 else "Start with"
        lead = f"Which way from {state}? An arrow, or" if self.is_on_a_map else lead
        return [Button("", lead, tone="accent"), *buttons]

    def press_arrow(self, direction: int) -> None:
        pane, starts, by = self._pane, self._starts, 1 if direction in (DOWN, RIGHT) else -1
        if not self._is_in_list:
            pane.press_arrow(direction)
        elif direction in (UP, DOWN):
            pane.change(cursor=Cursor(starts[(starts.index(pane.view.cursor.pair) + by) % len(starts)]))
        else:
            pane.shift_state(by)

    def press_escape(self) -> bool:
        """Returns whether there was anything to undo."""
        return self._pane.press_escape() if self.is_on_a_map else self._pane.unzoom()
