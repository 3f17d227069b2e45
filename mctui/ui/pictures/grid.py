"""A grid: cells shaded by value, which show more as they grow."""

from functools import partial

import numpy as np
from rich.style import Style

from mctui.engine.model import END, Mask, Model
from mctui.notation import fitted, signed
from mctui.ui.pictures.base import (
    DOWN,
    LEFT,
    RIGHT,
    UP,
    Clicks,
    WorldPicture,
    emphasis,
    holds_agent,
    trail_mark,
)
from mctui.ui.pictures.board import Board, Window, next_filled
from mctui.ui.view import LabView, Shading
from mctui.ui.widgets.canvas import Page, centre
from mctui.ui.widgets.palette import Palette
from mctui.worlds.arrows import EXIT_SIGN, arrows
from mctui.worlds.grid import ARROWS, EXIT, FLOOR, STEPS, WALL, GridLayout

# One sign for each set of tied directions, by the bits up = 1, right = 2, down = 4, left = 8.
_TIED = "·↑→↗↓↕↘⊢←↖↔⊥↙⊣⊤+"
_FOUR_VALUES = (13, 3)


class GridPicture(WorldPicture):
    def __init__(self, model: Model, layout: GridLayout) -> None:
        super().__init__(model)
        self.layout = layout
        self._board = Board(layout.marks.shape, largest=(19, 5))
        self._directions = np.array(layout.directions)
        self.actions_are_arrows = not layout.has_diagonals  # the arrow keys reach only four directions
        self._sign_of_bits = _signs_of_bits(layout.has_diagonals)

    def wanted_size(self) -> tuple[int, int]:
        rows, columns = self.layout.marks.shape
        return 4 * columns, rows + bool(self.layout.wind)

    def neighbour(self, state: int, direction: int) -> int:
        found = next_filled(self.layout.state_at, *self.layout.place_of(state), direction)
        return state if found is None else found

    def pair_toward(self, state: int, direction: int) -> int | None:
        pairs = self.model.pairs_of(state)
        return next((pair for pair in pairs if self._direction(pair) in (direction, EXIT)), None)

    def paint(self, page: Page, view: LabView, clicks: Clicks) -> None:
        layout, colours = self.layout, page.colours
        focus = None if view.focus_state is None else layout.place_of(view.focus_state)
        window = self._board.window(page.width, page.height - bool(layout.wind), focus)
        width, height = window.cell_width, window.cell_height
        states, marks = (
            layout.state_at[window.rows, window.columns],
            layout.marks[window.rows, window.columns],
        )
        levels, signs = view.shade_levels(states).tolist(), self._signs(view, states)
        special = {view.live_state, view.scene.agent_state, view.picked_state}
        special.update(view.trail_states, view.state_traces, view.route, view.scene.flips)
        is_bare, ending = width < 4, self._ending(view)
        wrong = self._wrong(view, states)

        for down, (state_row, mark_row) in enumerate(zip(states.tolist(), marks.tolist(), strict=True)):
            row = window.rows.start + down
            for across, (state, mark) in enumerate(zip(state_row, mark_row, strict=True)):
                column, x, y = (
                    window.columns.start + across,
                    window.x + across * width,
                    window.y + down * height,
                )
                if state < 0:
                    lines, style = self._tile(mark, window, colours, (row, column) == ending)
                else:
                    style = colours.shades[levels[down][across]][0 if is_bare else (row + column) % 2]
                    if is_bare and height == 1 and state not in special and not wrong[down][across]:
                        # A fast path for the plain cells of a large map.
                        page.lines[y].append((x, signs[down][across].center(width), style))
                        continue
                    lines = self._cell(view, state, mark, signs[down][across], window)
                    style = self._styled(view, state, style, colours)
                for line, text in enumerate(lines):
                    page.put(x, y + line, text, style)
        self._paint_wind(page, window)
        window.on_click(page, partial(self._click, view, clicks, window))

    def _direction(self, pair: int) -> int:
        return int(self._directions[self.model.pair_action[pair]])

    def _bits(self, chosen: Mask, states: np.ndarray) -> np.ndarray:
        """For each of the states, a bit for each direction that the mask marks."""
        model = self.model
        offsets = np.arange(len(self._directions))
        pairs = np.minimum(
            model.first_pair[states][..., None] + offsets, model.first_pair[states + 1][..., None] - 1
        )
        bits: np.ndarray = np.bitwise_or.reduce(
            chosen[pairs] << self._directions[model.pair_action[pairs]], axis=-1
        )
        return bits

    def _signs(self, view: LabView, states: np.ndarray) -> list[list[str]]:
        tables, states = view.tables, np.maximum(states, 0)
        bits = self._bits(tables.chosen, states)
        every_move = sum(1 << direction for direction in self.layout.directions if direction != EXIT)
        undecided = (bits == every_move) & ~tables.follows_q[states] & tables.method.is_control
        signs: list[list[str]] = np.where(undecided, "·", self._sign_of_bits[bits]).tolist()
        return signs

    def _wrong(self, view: LabView, states: np.ndarray) -> list[list[bool]]:
        states, tables = np.maximum(states, 0), view.tables
        best = view.exact.best if view.exact else tables.chosen
        stray = self._bits(tables.chosen, states) & ~self._bits(best, states)
        wrong: list[list[bool]] = ((stray > 0) & tables.follows_q[states]).tolist()
        return wrong

    def _ending(self, view: LabView) -> tuple[int, int] | None:
        """The end or restart tile that the agent has just stepped on."""
        row = view.scene.moved
        if row is None or row.outcome < 0:
            return None
        label = int(self.model.label[row.outcome])
        return self.layout.place_of_label(label) if label else None

    def _tile(self, mark: str, window: Window, colours: Palette, is_reached: bool) -> tuple[list[str], Style]:
        width, height = window.cell_width, window.cell_height
        tile = self.layout.tiles.get(mark)
        if mark == WALL or tile is None:
            return [("░" if width > 3 else "▒") * width] * height, colours.wall
        name = "@" if is_reached and tile.then == "end" else mark
        reward = "" if tile.reward is None else signed(tile.reward)
        texts = [name, reward] if height > 1 else [f"{name} {reward}".strip()]
        if max(map(len, texts)) >= width:  # or it would touch its neighbour's
            texts = [name]
        worth = tile.reward if tile.reward is not None else 1 if mark in "GT+" else -1
        return _boxed(
            texts, window
        ), colours.lit if is_reached else colours.prize if worth > 0 else colours.peril

    def _styled(self, view: LabView, state: int, shade: Style, colours: Palette) -> Style:
        if special := emphasis(view, state, colours):
            return special
        if view.is_wrong(state):
            return shade + colours.bad + colours.strong
        if state in view.route:
            return colours.route
        return shade + colours.accent if state in view.trail_states else shade

    def _cell(self, view: LabView, state: int, mark: str, sign: str, window: Window) -> list[str]:
        width, height = window.cell_width, window.cell_height
        shows_exact = view.exact is not None and view.shading == Shading.VALUE
        has_room = width >= _FOUR_VALUES[0] and height >= _FOUR_VALUES[1] + shows_exact
        has_all_four = has_room and sign != EXIT_SIGN and not self.layout.has_diagonals
        exact = [f"={fitted(view.exact.v_array[state], width - 2)}"] if view.exact and shows_exact else []
        tied = arrows(self.layout, self.model, view.tables.chosen, state)
        core = (
            tied
            if sign != "·" and len(tied) <= (2 if has_all_four else width - 3) and len(tied) < 4
            else sign
        )
        badge = self._badge(view, state, mark, width)
        if view.exact and view.is_wrong(state):
            core = f"{sign}✗"
            if width >= 7 or (width < 4 and height > 1):
                badge = "✓" + arrows(self.layout, self.model, view.exact.best, state)[:1]
        if holds_agent(view, state):
            core, badge = "@", badge.strip("●•·")
        if has_all_four:
            if badge.startswith("✓") and exact:  # the best action goes with the exact value
                exact, badge = [f"{exact[0]} {badge}"], "✗"
            core = core.removesuffix("✗")
            return _boxed(self._four_values(view, state, core, badge, width) + exact, window)
        if width < 4:
            return _boxed([core, badge] if height > 1 else [core + badge[: width - len(core)]], window)

        number = view.state_numbers[state]
        if height == 1 and width >= 7:
            value = view.written(number, width - 3)
            marks = core if core.endswith("✗") else f"{badge[:1] or ' '}{sign if len(core) > 1 else core}"
            return _boxed([f"{marks}{value:>{width - 3}}"], window)
        texts = [f"{core}{' ' * (width > 6)}{badge}" if badge else core]
        if height > 1:
            texts.append("" if np.isnan(number) else view.written(number, width - 1))
        return _boxed(texts + exact * (height > 2), window)

    def _badge(self, view: LabView, state: int, mark: str, width: int) -> str:
        """One more mark beside a state's arrow: the cursor, the trail, `?` or the tile."""
        if state == view.picked_state and not view.is_driving and width < 7:
            return "◂"
        if state in view.trail_states or state in view.state_traces:
            return trail_mark(view, state)
        if view.is_manual and not view.tables.n_array[self.model.pairs_of(state)].all():
            return "?"
        tile = self.layout.tiles.get(mark)
        if tile and tile.reward is not None and width >= 9:
            return f"{mark}{signed(tile.reward)}" if mark.isalpha() else signed(tile.reward)
        return "" if mark == FLOOR else mark

    def _four_values(self, view: LabView, state: int, core: str, badge: str, width: int) -> list[str]:
        side = (width - 5) // 2
        values = dict.fromkeys(range(4), "")
        for pair in self.model.pairs_of(state):
            values[self._direction(pair)] = view.written(view.pair_numbers[pair], side)
        top = f"{badge[:3]:<3}{centre(values[UP], width - 6)}   "
        middle = f"{values[LEFT]:>{side}} {core:<2}{values[RIGHT]:<{side}}"
        return [top, middle, values[DOWN]]

    def _paint_wind(self, page: Page, window: Window) -> None:
        for column, push in list(enumerate(self.layout.wind))[window.columns]:
            if push:
                text = centre(f"{'↑' if push > 0 else '↓'}{abs(push)}", window.cell_width)
                page.put(*window.corner(window.rows.stop, column), text, page.colours.bar)

    def _click(
        self, view: LabView, clicks: Clicks, window: Window, row: int, column: int, x: int, y: int
    ) -> None:
        """While an action is being picked, a click beside the state, or near its edge, is that direction."""
        state, origin = int(self.layout.state_at[row, column]), view.picked_state
        if view.cursor.on_actions and origin is not None:
            origin_row, origin_column = self.layout.place_of(origin)
            move = (row - origin_row, column - origin_column)
            if move == (0, 0):
                across, down = (x + 0.5) / window.cell_width - 0.5, (y + 0.5) / window.cell_height - 0.5
                move = (
                    (0, 1 if across > 0 else -1) if abs(across) >= abs(down) else (1 if down > 0 else -1, 0)
                )
            if move in STEPS and (pair := self.pair_toward(origin, STEPS.index(move))) is not None:
                clicks.clicked_pair(pair)
                return
        if state != END:
            clicks.clicked_state(state)


def _signs_of_bits(has_diagonals: bool) -> np.ndarray:
    """The sign for each set of directions. With diagonal moves, ↗ cannot also stand for a tie of two."""
    signs = np.full(2 ** len(ARROWS), "+")
    if not has_diagonals:
        signs[: len(_TIED)] = list(_TIED)
    signs[2 ** np.arange(len(ARROWS))] = list(ARROWS)
    return signs


def _boxed(texts: list[str], window: Window) -> list[str]:
    """Lines of text in the middle of a cell."""
    above = (window.cell_height - len(texts)) // 2
    lines = [""] * above + texts + [""] * window.cell_height
    return [centre(line, window.cell_width) for line in lines[: window.cell_height]]
