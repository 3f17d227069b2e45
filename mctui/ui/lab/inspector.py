"""Where a number came from: a pair's returns, their spread, and the episodes that gave them."""

import math
import time
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.worker import get_current_worker

from mctui.engine.estimates import Estimates
from mctui.engine.model import Floats, Ints
from mctui.engine.rounding import NOISE, without_noise
from mctui.engine.solver.assessment import Truth
from mctui.lab.history.timeline import History
from mctui.lab.history.tracing import AT_ONCE_STEPS, RETURN, TracedReturns, Tracer
from mctui.notation import brief, compact, counted, fitted
from mctui.ui.pane.group import BORDERS
from mctui.ui.screen import BaseScreen
from mctui.ui.widgets.bars import KeyBar, TitleBar
from mctui.ui.widgets.canvas import FRAME_CSS, Canvas, Page
from mctui.ui.widgets.palette import BLUE
from mctui.ui.widgets.plot import Plot, PlotLine
from mctui.ui.widgets.scroll import Scroll


class InspectedRun(NamedTuple):
    history: History
    episodes: int
    tables: Estimates


class _Part(Canvas):
    def __init__(
        self, paint: Callable[[Page], None], title: str = "", subtitle: str = "", id: str | None = None
    ) -> None:
        super().__init__(id=id, classes="framed" if title else None)
        self._painter = paint
        self.entitle(title, subtitle)

    def paint(self, page: Page) -> None:
        self._painter(page)


class InspectorScreen(BaseScreen):
    DEFAULT_CSS = f"""
    InspectorScreen {{
        .framed {{ {FRAME_CSS} height: 1fr; }}
        #facts {{ height: 2; }}
        #histogram {{ max-height: 50%; }}
        Horizontal {{ height: 1fr; }}
        #returns {{ width: 41; max-width: 55%; height: 100%; }}
    }}
    """
    BINDINGS = [
        Binding("up", "move(-1)", "Pick a return"),
        Binding("down", "move(1)", "Pick a return"),
        Binding("pageup", "move(-20)", "A page of returns"),
        Binding("pagedown", "move(20)", "A page of returns"),
        Binding("home", f"move({-(10**9)})", "The latest return"),
        Binding("end", f"move({10**9})", "The earliest return"),
        Binding("left", "other(-1)", "The previous or next pair"),
        Binding("right", "other(1)", "The previous or next pair"),
        Binding("enter", "show", "Show that return's episode"),
        Binding("o", "older", "Fetch older returns, or stop"),
        Binding("i", "back"),
    ]

    def __init__(self, run: InspectedRun, pair: int, show_update: Callable[[int, int], None]) -> None:
        super().__init__()
        self._run, self._pair, self._show_update = run, pair, show_update
        # Temporal differences move Q toward targets, which are not whole returns.
        self._noun = "target" if run.tables.method.bootstraps else "return"
        self._exact: tuple[str, np.ndarray] | None = None
        self._title_bar, self._key_bar = TitleBar(), KeyBar()
        self._list = _Part(self._paint_list, f"{self._noun.capitalize()}s, latest first", id="returns")
        self._course = _Part(self._paint_course, "How Q changed", "by N")
        self._histogram = _Part(self._paint_histogram, f"Histogram of the {self._noun}s", id="histogram")
        self._parts = [
            _Part(self._paint_facts, id="facts"),
            self._histogram,
            self._course,
            self._list,
        ]
        self._turn_to(pair)

    def compose(self) -> ComposeResult:
        yield from (self._title_bar, self._parts[0])
        with Horizontal():
            yield self._list
            with Vertical():
                yield from self._parts[1:3]
        yield self._key_bar

    def on_mount(self) -> None:
        self._fetch(AT_ONCE_STEPS)
        if self._run.history.scenario.document and not self._run.history.scenario.is_live:
            self.run_worker(self._solve, thread=True)

    def on_resize(self) -> None:
        self.call_after_refresh(self._draw)

    def _turn_to(self, pair: int) -> None:
        self._pair, self._row, self._scroll = pair, 0, Scroll()
        self._reached: int | None = None  # the episode that a replay under way has come back to
        self._tracer = self._new_tracer()
        self.returns = TracedReturns(np.zeros(0, RETURN), int(self._run.tables.n_array[pair]), 0, False)
        self._tallies = self._count_returns()

    def _new_tracer(self) -> Tracer:
        history, episodes, tables = self._run
        return Tracer(history, self._pair, episodes, int(tables.n_array[self._pair]))

    # Work in threads

    def _solve(self) -> None:
        truth = Truth(self._run.history.scenario, self._run.tables.method)
        self._exact = truth.name, truth.values(self._run.tables).q_array
        self.call_later(self._draw)

    def _fetch(self, steps: float) -> None:
        self._reached = self._run.episodes
        self.run_worker(
            partial(self._replay, self._tracer, steps), group="replay", exclusive=True, thread=True
        )
        self._draw()

    def _replay(self, tracer: Tracer, steps: float) -> None:
        worker, shown_at = get_current_worker(), time.monotonic()
        for reached in tracer.replay(steps):
            if worker.is_cancelled:
                break
            if time.monotonic() > shown_at + 0.4:
                self.call_later(self._arrived, tracer, tracer.result(), reached)
                shown_at = time.monotonic()
        self.call_later(self._arrived, tracer, tracer.result(), None)

    def _arrived(self, tracer: Tracer, returns: TracedReturns, reached: int | None) -> None:
        if tracer is self._tracer:
            self.returns, self._reached = returns, reached
            self._draw()

    # Keys

    def action_move(self, by: int) -> None:
        self._row = max(0, min(self._row + by, len(self.returns.rows) - 1))
        self._list.redraw()

    def on_mouse_scroll_down(self) -> None:
        self.action_move(3)

    def on_mouse_scroll_up(self) -> None:
        self.action_move(-3)

    def action_other(self, by: int) -> None:
        self._turn_to((self._pair + by) % self._run.tables.model.pair_count)
        self._fetch(AT_ONCE_STEPS)

    def action_older(self) -> None:
        if self._reached is not None:
            self.workers.cancel_group(self, "replay")
        elif self.returns.has_older:
            self._fetch(math.inf)

    def action_show(self, row: int | None = None) -> None:
        if len(self.returns.rows) and self.is_active:
            chosen = self.returns.rows[-1 - (self._row if row is None else row)]
            self._show_update(int(chosen["episode"]), int(chosen["t"]))
            self.app.pop_screen()

    # Drawing

    def _draw(self) -> None:
        tables = self._run.tables
        method = tables.method.summary(with_starts=not self._run.history.scenario.recorded)
        self._title_bar.show("({}, {})".format(*tables.model.pair_words(self._pair)), "", method)
        older = [("o", "stop")] if self._reached is not None else [("o", "older")] * self.returns.has_older
        keys = [("↑↓", self._noun), ("enter", "show its episode"), ("←→", "other pair"), *older]
        self._key_bar.show([*keys, ("question_mark", "help"), ("escape", "back")])
        self._tallies = self._count_returns()
        self._histogram.styles.height = max(1, len(self._tallies[0])) + BORDERS
        for part in self._parts:
            part.redraw()

    def _paint_course(self, page: Page) -> None:
        n, q = self._tracer.course(self.returns.rows)
        axis = PlotLine([n[0], max(10, n[-1])] if len(n) else [1, 10], [math.nan] * 2, BLUE)
        exact = self._exact[1][self._pair] if self._exact else math.nan
        plot = Plot([axis, PlotLine(n, self._shown(q), BLUE)], goal=exact)
        has_exact = plot.paint(page, 0, page.height) and math.isfinite(exact)
        self._course.entitle("How Q changed", "⋯ exact · " * has_exact + "by N")

    def _shown[Numbers: (float, Floats)](self, values: Numbers) -> Numbers:
        return without_noise(values, self._run.tables.model.noise_floor)

    def _paint_facts(self, page: Page) -> None:
        returns, colours = self.returns, page.colours
        tables = self._run.tables
        mean, spread = returns.moments(ordinary=tables.method.off_policy == "ordinary")
        of_what = {"ordinary": "mean W×G", "weighted": "weighted mean", None: "mean"}[
            tables.method.off_policy
        ]
        facts = [("Q", tables.shown_q[self._pair]), (of_what, mean), ("spread", spread)]
        x = page.write(1, 0, [("N ", colours.muted), (f"{returns.n:,}", colours.strong)])
        for name, value in facts:
            x = page.write(x, 0, [(f"  {name} ", colours.muted), (brief(self._shown(value)), colours.strong)])
        if self._exact:
            name, values = self._exact
            page.write(x, 0, [(f"  exact {brief(values[self._pair])} ({name})", colours.exact)])
        if self._reached is not None:
            scope = f"Finding older {self._noun}s… now at episode {self._reached:,}."
        elif returns.forgets and len(returns.rows):
            scope = f"{len(returns.rows):,} returns after episode {returns.since:,}. Old rounds count less."
        elif returns.is_whole:
            scope = (
                f"All {counted(returns.n, self._noun)}."
                if returns.n
                else f"This action has no {self._noun} in this state yet."
            )
        else:
            latest = counted(len(returns.rows), self._noun)
            scope = f"The list and the mean cover only the latest {latest}. Press o for more."
        page.write(1, 1, [(scope, colours.muted if returns.is_whole else colours.accent)])

    def _paint_list(self, page: Page) -> None:
        rows, colours = self.returns.rows[::-1], page.colours
        third = "W" if self._run.tables.method.off_policy else "t"
        page.put(1, 0, f"{'episode':>13}{third:>6}{self._noun:>9}{'Q after':>9}", colours.muted)
        for y, index in enumerate(self._scroll.visible(page.height - 1, len(rows), self._row), 1):
            row = rows[index]
            detail = fitted(row["weight"], 5) if third == "W" else compact(row["t"])
            g, q = (fitted(self._shown(row[field]), 8, 3) for field in ("g", "q"))
            text = f"{row['episode']:>13,}{detail:>6}{g:>9}{q:>9}"
            if index == self._row:
                page.bands[y] = colours.cursor
            page.put(0, y, "›" * (index == self._row))
            page.put(1, y, text)
            page.on_click(0, y, page.width, 1, partial(self.action_show, index))

    def _count_returns(self) -> tuple[Floats, Ints]:
        values, counts = np.unique(self._shown(self.returns.rows["g"]), return_counts=True)
        # Sums of the same rewards in another order differ by rounding alone.
        firsts = np.flatnonzero(np.diff(values, prepend=-np.inf) > NOISE * np.abs(values))
        return values[firsts], np.add.reduceat(counts, firsts)

    def _paint_histogram(self, page: Page) -> None:
        values, counts = self._tallies
        labels = [fitted(value, 7) for value in values[: page.height + 1]]
        if len(values) > page.height:
            edges = np.linspace(values[0], values[-1], page.height + 1)[:-1]
            bars = np.searchsorted(edges, values, side="right") - 1
            counts = np.bincount(bars, counts, page.height).astype(int)
            labels = [f"≥{fitted(edge, 6)}" for edge in edges]
        for y, (label, count) in enumerate(zip(labels[::-1], counts[::-1], strict=True)):
            page.put(0, y, f"{label:>7} ", page.colours.muted)
            x = page.put(8, y, "▇" * math.ceil(count / counts.max() * (page.width - 15)), page.colours.bar)
            page.put(x + 1, y, compact(count) * bool(count), page.colours.muted)
