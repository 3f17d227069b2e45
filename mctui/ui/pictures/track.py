"""A racetrack: the track, the car and its speed. A cell stands for all the speeds that it is reached at."""

from functools import partial

import numpy as np

from mctui.engine.model import Model
from mctui.ui.pictures.base import Clicks, WorldPicture, emphasis, trail_mark
from mctui.ui.pictures.board import Board, next_filled
from mctui.ui.view import LabView
from mctui.ui.widgets.canvas import Page, centre
from mctui.worlds.racetrack import TrackLayout


class TrackPicture(WorldPicture):
    def __init__(self, model: Model, layout: TrackLayout) -> None:
        super().__init__(model)
        self.layout = layout
        self._board = Board(layout.marks.shape, largest=(7, 3))
        # States come cell by cell, so each cell owns a run of them.
        cells = np.ravel_multi_index(tuple(layout.cars[:, :2].T), layout.marks.shape)
        self._firsts = np.flatnonzero(np.diff(cells, prepend=-1))
        self._run_at = np.full(layout.marks.shape, -1)
        self._run_at.flat[cells[self._firsts]] = np.arange(len(self._firsts))

    def wanted_size(self) -> tuple[int, int]:
        rows, columns = self.layout.marks.shape
        return 4 * columns, rows + 1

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

    def paint(self, page: Page, view: LabView, clicks: Clicks) -> None:
        cars, colours, focus = self.layout.cars, page.colours, view.focus_state
        window = self._board.window(
            page.width, page.height - 1, None if focus is None else tuple(cars[focus, :2])
        )
        width, height = window.cell_width, window.cell_height
        # Each cell shows its slowest state, which is the one most alike from cell to cell.
        runs = self._run_at[window.rows, window.columns]
        levels = view.shade_levels(self._firsts[runs]).tolist()
        trail = {tuple(cars[it, :2].tolist()): it for it in (*view.trail_states, *view.state_traces)}
        agent = view.scene.agent_state if view.live_state is not None else None
        car = None if agent is None else tuple(cars[agent, :2].tolist())
        marked = {
            tuple(cars[it, :2].tolist()): it for it in (view.live_state, view.picked_state) if it is not None
        }
        wrong = self._wrong_runs(view)

        for (down, across), mark in np.ndenumerate(self.layout.marks[window.rows, window.columns]):
            place, run = (window.rows.start + down, window.columns.start + across), runs[down, across]
            text, style = (
                "S" * (mark == "S"),
                colours.shades[levels[down][across] if run >= 0 else -1][sum(place) % 2],
            )
            if mark == "#":
                text, style = "░" * width, colours.wall
            elif mark == "F":
                text, style = ("▚" * width), colours.prize
            elif place in marked and (special := emphasis(view, marked[place], colours)):
                is_behind_car = car not in (None, place) and marked[place] != view.picked_state
                text, style = "•" if is_behind_car else "@", special
            elif place == car:
                text, style = "@", style + colours.accent
            elif place in trail:
                text = trail_mark(view, trail[place])
                style = emphasis(view, trail[place], colours) or style + colours.accent
            elif run >= 0 and wrong[run]:
                text, style = f"✗{wrong[run]}"[:width], style + colours.bad
            x, y = window.corner(*place)
            for line in range(height):
                page.put(
                    x, y + line, centre(text * (line == (height - 1) // 2 or mark in "#F"), width), style
                )

        if focus is not None:
            _, _, up, right = cars[focus].tolist()
            hint = "   [ ] other speeds" * (view.cursor.visible and not view.is_driving)
            speed = f"speed {_gauge(up, '↑↓')}  {_gauge(right, '→←')}{hint}"
            page.put(0, window.corner(window.rows.stop, 0)[1], centre(speed, page.width), colours.muted)
        window.on_click(page, partial(self._click, view, clicks))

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


def _gauge(speed: int, arrows: str) -> str:
    return f"{arrows[speed < 0]}{abs(speed)} {'▮' * abs(speed):▯<4}"
