"""A racetrack: the track, the car and its speed. A cell stands for all the speeds that it is reached at."""

import math
from functools import lru_cache, partial
from itertools import pairwise

import numpy as np
from rich.style import Style

from mctui.engine.estimates import Estimates
from mctui.engine.model import Model
from mctui.lab.playback.scene import Row
from mctui.ui.pictures.base import Clicks, Key, WorldPicture, emphasis, return_text, state_mark
from mctui.ui.pictures.board import Board, Cell, Window, next_filled
from mctui.ui.view import LabView
from mctui.ui.widgets.canvas import Page
from mctui.ui.widgets.palette import Palette
from mctui.ui.widgets.raster import Raster
from mctui.worlds.racetrack import CRASH, FINISH, FINISHED, START, WALL, RacingLine, TrackLayout, racing_line


class TrackPicture(WorldPicture):
    def __init__(self, model: Model, layout: TrackLayout) -> None:
        super().__init__(model)
        self.layout = layout
        self._board = Board(layout.marks.shape, tallest=3, has_borders=False)
        self._racing_lines = lru_cache(1)(self._lines_of)
        # States come cell by cell, so each cell owns a run of them.
        cells = np.ravel_multi_index(tuple(layout.cars[:, :2].T), layout.marks.shape)
        self._firsts = np.flatnonzero(np.diff(cells, prepend=-1))
        self._run_at = np.full(layout.marks.shape, -1)
        self._run_at.flat[cells[self._firsts]] = np.arange(len(self._firsts))

    def wanted_size(self) -> tuple[int, int]:
        return self._board.size_with(3, 1)

    def neighbour(self, state: int, direction: int) -> int:
        row, column, _, _ = self.layout.cars[state].tolist()
        run = next_filled(self._run_at, row, column, direction)
        if run is None:
            return state
        states = self._states_of(run)
        differences = np.abs(self.layout.cars[states, 2:] - self.layout.cars[state, 2:]).sum(axis=1)
        return states[int(differences.argmin())]

    def _states_of(self, run: int) -> range:
        return range(
            self._firsts[run], self._firsts[run + 1] if run + 1 < len(self._firsts) else len(self.layout.cars)
        )

    def used_height(self, width: int, height: int) -> int:
        return self._board.used_height(width, height)

    def key(self, view: LabView, colours: Palette) -> Key:
        key = super().key(view, colours)
        if (state := view.focus_state) is not None:
            _, _, up, right = self.layout.cars[state].tolist()
            speed = f"{abs(up)} {('up', 'down')[up < 0]}, {abs(right)} {('right', 'left')[right < 0]}"
            key.insert(0, [("speed ", colours.muted), (speed, colours.strong)])
        if view.cursor.visible and not view.is_driving:
            key.insert(1, [("[ ]", colours.accent), (" other speeds", colours.muted)])
        return [*key, [("⠒⠒", colours.route), (" racing line", colours.muted)]]

    def paint(self, page: Page, view: LabView, clicks: Clicks) -> None:
        colours, focus, raster = page.colours, view.focus_state, self.new_raster(page.width, page.height)
        window = self._board.window(page.width, page.height, None if focus is None else self._cell(focus))
        self._draw_track(raster, window, view, colours)
        window.draw_numbers(raster, colours)
        for line in self._racing_lines(view.tables) if view.shows_route else ():
            _draw_line(raster, window, line.places, colours.route, "×" if line.label == CRASH else "")
        for row in (*view.returned, *view.trail):
            if not row.fold and row.outcome >= 0:
                _draw_line(raster, window, self._places(row), colours.accent)
        for state in (
            *view.state_traces,
            *view.flipped_states,
            view.live_state,
            view.scene.agent_state,
            view.picked_state,
        ):
            if state is not None and window.shows(cell := self._cell(state)):
                paper = emphasis(view, state, colours)
                if paper:
                    raster.fill(*window.corner(*cell), window.cell_width, window.cell_height, paper)
                raster.text(
                    *window.middle(*cell),
                    state_mark(view, state) or "●" * bool(paper),
                    paper or colours.accent,
                )
        if (step := view.scene.updated) and step in view.returned:
            x, y = window.middle(*self._cell(int(self.model.pair_state[step.pair])))
            raster.text(min(x + 2, page.width - 10), y + 1, f" {return_text(view, step)} ", colours.tag)
        raster.copy_to(page)
        window.on_click(page, partial(self._click, view, clicks))

    def _draw_track(self, raster: Raster, window: Window, view: LabView, colours: Palette) -> None:
        """A cell is shaded by its slowest state, if known, which is most alike from cell to cell."""
        runs, wrong = self._run_at[window.part], self._wrong_runs(view)
        numbers = view.state_numbers
        slowest, highest = numbers[self._firsts], np.fmax.reduceat(numbers, self._firsts)
        by_run = np.where(np.isnan(slowest), highest, slowest)
        levels = view.shade_levels(np.where(runs >= 0, by_run[runs], np.nan))
        for (down, across), mark in np.ndenumerate(self.layout.marks[window.part]):
            cell, run = (window.rows[down], window.columns[across]), runs[down, across]
            paper = {WALL: colours.wall, FINISH: colours.prize}.get(
                mark, colours.shades[levels[down, across]][sum(cell) % 2]
            )
            x, y = window.corner(*cell)
            for line in range(window.cell_height):
                raster.text(x, y + line, {WALL: "▒", FINISH: "▚"}.get(mark, " ") * window.cell_width, paper)
            if run >= 0 and wrong[run]:
                raster.text(x, y, f"✗{wrong[run]}"[: max(2, window.cell_width - 1)], colours.bad)
            elif mark == START:
                raster.text(x, y + window.cell_height - 1, "S", colours.arrow)

    def _cell(self, state: int) -> Cell:
        row, column = self.layout.cars[state, :2].tolist()
        return row, column

    def _places(self, row: Row) -> list[tuple[float, float]]:
        """Where a step began and ended. Only the first outcomes of a pair are without a skid."""
        model, state = self.model, int(self.model.pair_state[row.pair])
        if model.label[row.outcome] not in (CRASH, FINISHED):
            return [self._cell(state), self._cell(row.next_state)]
        has_skidded = model.label[row.outcome] != model.label[model.first_outcome[row.pair]]
        return [
            self._cell(state),
            self.layout.landing(state, None if has_skidded else int(model.pair_action[row.pair])),
        ]

    def _lines_of(self, tables: Estimates) -> list[RacingLine]:
        """From the middle start. Several lines would tangle at this size."""
        starts = self.model.next_state[self.model.start_outcomes]
        policy = (
            tables.chosen & self.model.by_pair(tables.follows_q)
            if tables.method.is_control
            else tables.base > 0.5
        )
        line = racing_line(self.model, self.layout, policy, int(starts[len(starts) // 2]))
        return [line] if line else []

    def _wrong_runs(self, view: LabView) -> list[int]:
        """For each cell, at how many of its speeds the action is not a best one."""
        if view.exact is None:
            return [0] * len(self._firsts)
        tables = view.tables
        wrong = self.model.by_state(np.logical_or, tables.chosen & ~view.exact.best) & tables.follows_q
        counts: list[int] = np.add.reduceat(wrong, self._firsts).tolist()
        return counts

    def _click(self, view: LabView, clicks: Clicks, row: int, column: int, *_: int) -> None:
        """Another click on the same cell goes on to its next speed."""
        if (run := int(self._run_at[row, column])) >= 0:
            states, picked = self._states_of(run), view.picked_state
            turn = states.index(picked) + 1 if picked is not None and picked in states else 0
            clicks.clicked_state(states[turn % len(states)])


def _draw_line(
    raster: Raster, window: Window, places: list[tuple[float, float]], ink: Style, end: str = ""
) -> None:
    """A dot marks where each step begins. What lies outside the window is left out."""
    x, y = window.middle(0, 0)
    points = [(x + column * window.cell_width, y + row * window.cell_height) for row, column in places]
    shown = [window.shows((math.ceil(row - 0.5), math.ceil(column - 0.5))) for row, column in places]
    for step, ends in enumerate(pairwise(points)):
        if shown[step] and (shown[step + 1] or step == len(points) - 2):
            raster.dots(ends, ink, thick=True)
    for (across, down), sign, is_shown in zip(points, [*"●" * (len(points) - 1), end], shown, strict=True):
        raster.text(round(across), round(down), sign * is_shown, ink)
