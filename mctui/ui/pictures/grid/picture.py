"""A grid: cells shaded by value, with the policy's arrows and route, and the episode's trail."""

from functools import cache, lru_cache, partial

import numpy as np
from rich.cells import cell_len
from rich.style import Style

from mctui.engine.estimates import Estimates
from mctui.engine.model import END, Ints, Mask, Model
from mctui.lab.playback.scene import Row
from mctui.notation import percent, signed
from mctui.ui.pictures.base import Clicks, Key, WorldPicture, emphasis, return_text, state_mark
from mctui.ui.pictures.board import Board, Cell, Window, next_filled
from mctui.ui.pictures.grid.cell import HEADS, Box, StateBoxes, StateCell
from mctui.ui.pictures.grid.paths import Move, draw_moves, move_of, route_of
from mctui.ui.view import LabView
from mctui.ui.widgets.canvas import Page, Span, centre
from mctui.ui.widgets.palette import Palette
from mctui.ui.widgets.raster import Raster
from mctui.worlds.grid import ARROWS, EXIT, FLOOR, STEPS, WALL, GridLayout

# A sign for each set of tied directions, by the bits up 1, right 2, down 4, left 8. A dot is three or more.
_TIED = " ↑→↗↓↕↘·←↖↔·↙···"
_TRAIL_OF_TD = 8  # no return waits at its start, so only the latest steps are drawn


class GridPicture(WorldPicture):
    def __init__(self, model: Model, layout: GridLayout) -> None:
        super().__init__(model)
        self.layout = layout
        self._board = Board(layout.marks.shape, tallest=7)
        self.is_wide = layout.marks.shape[1] >= 2.5 * layout.marks.shape[0]
        self._directions = np.array(layout.directions)
        self.actions_are_arrows = not layout.has_diagonals  # the arrow keys reach only four directions
        self._sign_of_bits = _signs_of_bits(layout.has_diagonals)
        self._boxes, self._directions_of = StateBoxes(), cache(self._state_directions)
        self._route = lru_cache(1)(self._route_moves)

    def wanted_size(self) -> tuple[int, int]:
        rows, columns = self.layout.marks.shape
        down = 3 if rows <= 4 else 2 if rows <= 6 else 1
        width, height = self._board.size_with(10 if columns <= 4 else 4, down)
        return width, height + bool(self.layout.wind)

    def used_height(self, width: int, height: int) -> int:
        wind = bool(self.layout.wind)
        return self._board.used_height(width, height - wind) + wind

    def neighbour(self, state: int, direction: int) -> int:
        found = next_filled(self.layout.state_at, *self.layout.place_of(state), direction)
        return state if found is None else found

    def pair_toward(self, state: int, direction: int) -> int | None:
        pairs = self.model.pairs_of(state)
        return next((pair for pair in pairs if self._direction(pair) in (direction, EXIT)), None)

    def key(self, view: LabView, colours: Palette) -> Key:
        key, tables = super().key(view, colours), view.tables
        if not tables.method.is_control and tables.base is self.model.uniform_policy:
            key.append([(f"each action {percent(1 / self.model.action_counts.max())}", colours.muted)])
        if self.layout.marks.shape[1] > 6:  # its cells may be too narrow for their rewards
            paid = [(mark, tile.reward) for mark, tile in self.layout.tiles.items() if tile.reward]
            key += [[(_tile_label(mark, signed(reward)), colours.plain)] for mark, reward in paid]
        if view.reveal:
            key += [
                [
                    ("✗", colours.bad),
                    (" wrong ", colours.muted),
                    ("✓", colours.good),
                    (" best", colours.muted),
                ]
            ]
            key += [[("=exact", colours.exact)]]
        if view.shows_route and self._route(tables):
            key.append([("━━", colours.route), (" route", colours.muted)])
        return key + [[("╍╍", colours.accent), (" this episode", colours.muted)]] * bool(view.scene.rows)

    def paint(self, page: Page, view: LabView, clicks: Clicks) -> None:
        layout, colours, raster = self.layout, page.colours, self.new_raster(page.width, page.height)
        focus = None if view.focus_state is None else layout.place_of(view.focus_state)
        window = self._board.window(page.width, page.height - bool(layout.wind), focus)
        route = self._route(view.tables) if view.shows_route else []
        route_cells = {origin for origin, _ in route}
        special = self._special_papers(window, view, colours, route_cells)
        self._shade(raster, window, view, colours, special)
        window.draw_numbers(raster, colours)
        if window.border:
            self._draw_paths(raster, window, view, colours, route)
        self._write_cells(raster, window, view, colours, route_cells, special)
        self._write_return(raster, window, view, colours)
        for column, push in list(enumerate(layout.wind))[window.part[1]]:
            x, y = window.corner(window.rows.stop, column)
            text = f"{'↑' if push > 0 else '↓'}{abs(push)}" if push else "wind" * (column == 0)
            raster.text(
                x, y - window.border, centre(text, max(window.cell_width, len(text))).rstrip(), colours.bar
            )
        raster.copy_to(page)
        window.on_click(page, partial(self._click, view, clicks, window))

    # What a picture of a game's level may change

    def badges(self, view: LabView, state: int, mark: str, colours: Palette) -> list[Span]:
        """The marks beside a state's arrow, the most needed first."""
        badges = [(state_mark(view, state), colours.arrow)]
        if view.exact and view.is_wrong(state):
            badges += [("✗", colours.bad + colours.strong), (f"✓{self.best_head(view, state)}", colours.good)]
        if view.is_manual and not view.tables.n_array[self.model.pairs_of(state)].all():
            badges.append(("?", colours.number))
        tile = self.layout.tiles.get(mark)
        reward = "" if tile is None or tile.reward is None else signed(tile.reward)
        name = mark * (mark != FLOOR and not reward.startswith((mark, mark.replace("-", "−"))))
        label = _tile_label(name, reward) if name and reward else name + reward
        return [badge for badge in [*badges, (label, colours.arrow)] if badge[0]]

    def best_head(self, view: LabView, state: int) -> str:
        assert view.exact is not None
        return next(HEADS[self._direction(it)] for it in self.model.pairs_of(state) if view.exact.best[it])

    def special_paper(self, view: LabView, state: int, mark: str, colours: Palette) -> Style | None:
        return emphasis(view, state, colours)

    # Layers, from the bottom up

    def _special_papers(
        self, window: Window, view: LabView, colours: Palette, route: set[Cell]
    ) -> dict[Cell, Style]:
        """Cells with no borders have no room for lines either, so the route and the trail are bands."""
        layout, papers = self.layout, dict[Cell, Style]()
        if not window.border:
            papers = dict.fromkeys(route, colours.on_route)
            trail = () if view.state_traces else self._trail(view)
            papers |= {move_of(self.model, layout, row)[0]: colours.trace(0.7) for row in trail}
        states = layout.state_at[window.part]
        named = [view.live_state, view.picked_state, *view.flipped_states, *view.state_traces]
        may_stand_out = np.isin(states, [it for it in named if it is not None])
        for state in states[may_stand_out | (layout.marks[window.part] != FLOOR) & (states >= 0)].tolist():
            cell = layout.place_of(state)
            if paper := self.special_paper(view, state, str(layout.marks[cell]), colours):
                papers[cell] = paper
        if reached := self._reached_tile(view):
            papers[reached] = colours.lit
        return {cell: paper for cell, paper in papers.items() if window.shows(cell)}

    def _shade(
        self, raster: Raster, window: Window, view: LabView, colours: Palette, special: dict[Cell, Style]
    ) -> None:
        states, marks = self.layout.state_at[window.part], self.layout.marks[window.part]
        levels = view.shade_levels(view.state_numbers[states])
        others = {mark: self._tile_paper(mark, colours) for mark in (WALL, *self.layout.tiles)}
        is_chequered = not window.border and window.cell_width > 2
        papers = [
            [
                others[mark] if state < 0 else colours.shades[level][is_chequered and (row + column) % 2]
                for column, state, level, mark in zip(window.columns, *cells, strict=True)
            ]
            for row, *cells in zip(window.rows, states.tolist(), levels.tolist(), marks.tolist(), strict=True)
        ]
        for (row, column), paper in special.items():
            papers[row - window.rows.start][column - window.columns.start] = paper
        window.lay_cells(raster, papers, colours)

    def _tile_paper(self, mark: str, colours: Palette) -> Style:
        tile = self.layout.tiles.get(mark)
        if tile is None:
            return colours.wall
        worth = tile.reward if tile.reward is not None else 1 if mark in "GT+" else -1
        return colours.prize if worth > 0 else colours.peril

    def _draw_paths(
        self, raster: Raster, window: Window, view: LabView, colours: Palette, route: list[Move]
    ) -> None:
        def moves(rows: tuple[Row, ...]) -> list[Move]:
            return [move_of(self.model, self.layout, row) for row in rows if not row.fold]

        draw_moves(raster, window, route, colours.route)
        draw_moves(raster, window, moves(view.returned), colours.accent, thick=False, dashed=True)
        draw_moves(raster, window, moves(self._trail(view)), colours.accent, dashed=True)

    def _write_cells(
        self,
        raster: Raster,
        window: Window,
        view: LabView,
        colours: Palette,
        route: set[Cell],
        special: dict[Cell, Style],
    ) -> None:
        layout, model = self.layout, self.model
        states, marks = layout.state_at[window.part], layout.marks[window.part]
        bits, wrong = self._arrow_bits(view.tables, states), self._wrong(view, states)
        signs = np.where(marks == WALL, "▒", self._sign_of_bits[bits])
        trail = {int(model.pair_state[row.pair]) for row in self._trail(view)} if not window.border else set()
        named = [view.scene.agent_state, view.picked_state, *view.flipped_states, *trail, *view.state_traces]
        is_marked = np.isin(states, [it for it in named if it is not None]) | wrong
        is_marked |= (marks != FLOOR) & (marks != WALL)
        needs_more = np.ones(states.shape, bool)
        if window.cell_width < 3 and not window.border:
            # A large map: most cells are one sign, and are written a row at a time.
            for row, line in zip(window.rows, signs.tolist(), strict=True):
                raster.text(
                    *window.corner(row, window.columns.start), f"{' '.join(line)} ".replace("▒ ", "▒▒")
                )
            needs_more = is_marked

        self._boxes.begin(window, view, colours)
        may_have_badges = is_marked | bool(view.exact or view.is_manual or FLOOR in layout.tiles)
        facts = (it[needs_more].tolist() for it in (states, marks, signs, bits, wrong, may_have_badges))
        for (down, across), state, mark, sign, arrow_bits, is_wrong, has_badges in zip(
            np.argwhere(needs_more).tolist(), *facts, strict=True
        ):
            cell = window.rows[down], window.columns[across]
            paper = special.get(cell)
            if state < 0:
                self._write_tile(raster, window, cell, mark, is_reached=paper is not None)
                continue
            badges = self.badges(view, state, mark, colours) if has_badges else []
            badges += [("•", colours.arrow)] * (state in trail and not view.state_traces)
            ink = colours.route if cell in route else colours.arrow
            ink = colours.bad + colours.strong if is_wrong else ink
            if window.cell_width < 3:
                badge = next((text[0] for text, _ in badges if cell_len(text[0]) == 1), "")
                raster.text(*window.corner(*cell), sign + badge, paper or ink)
                continue
            directions = self._directions_of(state)
            arrows = [direction for direction in directions if arrow_bits >> direction & 1]
            content = StateCell(state, directions, arrows, sign, ink, badges)
            self._boxes.box(window, content, paper, view, colours).draw(raster, *window.corner(*cell))

    def _write_tile(self, raster: Raster, window: Window, cell: Cell, mark: str, is_reached: bool) -> None:
        (x, y), tile = window.corner(*cell), self.layout.tiles.get(mark)
        for line in range(window.cell_height):  # lines end at a tile's edge
            raster.text(x, y + line, (" " if tile else "▒") * window.cell_width)
        if tile is None:
            return
        box, name = Box(window), "@" if is_reached and tile.then == "end" else mark
        reward = "" if tile.reward is None else signed(tile.reward)
        if not (box.height == 1 and box.put(f"{name} {reward}".strip(), None, (0, 0))):
            box.put(name, None, (0, box.middle_line))
            box.put(reward, None, (0, box.middle_line + 1))
        box.draw(raster, x, y)

    def _write_return(self, raster: Raster, window: Window, view: LabView, colours: Palette) -> None:
        """A tag on the state that is learning, with an arrowhead on the side that the return came from."""
        row = view.scene.updated
        if row is None or row not in view.returned:
            return
        origin, goal = move_of(self.model, self.layout, row)
        if not window.shows(origin):
            return
        down, across = goal[0] - origin[0], goal[1] - origin[1]
        (x, y), (left, top) = window.middle(*origin), window.corner(*origin)
        if window.border and (-down, -across) in STEPS[:EXIT] and not row.fold:
            edge_x = (left - 1, x, left + window.cell_width)[across + 1]
            edge_y = (top - 1, y, top + window.cell_height)[down + 1]
            raster.text(edge_x, edge_y, HEADS[STEPS.index((-down, -across))], colours.accent)
        tag = f" {return_text(view, row)} "
        line = top + window.cell_height if down < 0 and origin[0] + 1 in window.rows else top - 1
        raster.text(max(0, min(x - (len(tag) - 1) // 2, raster.width - len(tag))), line, tag, colours.tag)

    # What there is to show

    def _trail(self, view: LabView) -> tuple[Row, ...]:
        return view.trail[-_TRAIL_OF_TD:] if view.frame.method.bootstraps else view.trail

    def _route_moves(self, tables: Estimates) -> list[Move]:
        return [move_of(self.model, self.layout, step) for step in route_of(self.model, tables)]

    def _direction(self, pair: int) -> int:
        return int(self._directions[self.model.pair_action[pair]])

    def _state_directions(self, state: int) -> list[int]:
        return [self._direction(pair) for pair in self.model.pairs_of(state)]

    def _pairs(self, states: Ints) -> Ints:
        """Each state's pairs along one more axis. A state with few of them repeats its last."""
        first, states = self.model.first_pair, np.maximum(states, 0)
        offsets = np.arange(len(self._directions))
        pairs: Ints = np.minimum(first[states][..., None] + offsets, first[states + 1][..., None] - 1)
        return pairs

    def _arrow_bits(self, tables: Estimates, states: Ints) -> Ints:
        """For each state, a bit for each direction that the policy takes. No bits, if it acts at random."""
        pairs = self._pairs(states)
        moves = tables.chosen[pairs] << self._directions[self.model.pair_action[pairs]]
        chances = tables.base[pairs]
        is_random = (np.ptp(chances, axis=-1) == 0) & (chances[..., 0] < 1) & ~tables.follows_q[states]
        return np.where(is_random, 0, np.bitwise_or.reduce(moves, axis=-1))

    def _wrong(self, view: LabView, states: Ints) -> Mask:
        if view.exact is None:
            return np.zeros(states.shape, bool)
        pairs, tables = self._pairs(states), view.tables
        wrong: Mask = (tables.chosen[pairs] & ~view.exact.best[pairs]).any(axis=-1) & tables.follows_q[states]
        return wrong & (states >= 0)

    def _reached_tile(self, view: LabView) -> Cell | None:
        """The end or restart tile that the agent has just stepped on."""
        row = view.scene.moved
        label = 0 if row is None or row.outcome < 0 else int(self.model.label[row.outcome])
        return self.layout.place_of_label(label) if label else None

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
    signs = np.full(2 ** len(ARROWS), "·")
    if not has_diagonals:
        signs[: len(_TIED)] = list(_TIED)
    signs[0], signs[2 ** np.arange(len(ARROWS))] = " ", list(ARROWS)
    return signs


def _tile_label(mark: str, reward: str) -> str:
    """A colon keeps a mark such as ~ from being read as part of the number."""
    return f"{mark} {reward}" if mark.isalpha() else f"{mark}: {reward}"
