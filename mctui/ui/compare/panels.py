"""The parts of the race screen: a curve, the table of variants, the verdict and the progress."""

import math
from functools import partial
from itertools import chain
from typing import Protocol

import numpy as np
from rich.cells import cell_len
from rich.style import Style
from textual.color import Color

from mctui.comparisons.results import Measure
from mctui.comparisons.summary import table_key
from mctui.formats.charts.text_chart import AXIS, GOAL, INTERVAL, LETTERS, Series, chart
from mctui.lab.race import RaceRunner, Standings
from mctui.notation import brief
from mctui.ui.widgets.canvas import FRAME_CSS, Canvas, Page, Span, bar, centre, clip, pad, wrapped
from mctui.ui.widgets.palette import Palette
from mctui.ui.widgets.scroll import Scroll

_GAP, _RETURN_COLUMN = 2, 3
_ALWAYS_ON_SCALE = {"rms_error": [0.0], "optimal": [0.0, 1.0]}


def colour_of(variant: int, colours: Palette) -> str:
    return colours.lines[variant % len(colours.lines)]


class RaceControls(Protocol):
    """What the panels need of their screen."""

    runner: RaceRunner
    standings: Standings | None
    picked: int  # the marked variant

    def measure_at(self, place: int) -> Measure: ...

    def worst_and_best(self) -> tuple[int, int] | None: ...

    def action_move(self, by: int) -> None: ...

    def action_next_curve(self) -> None: ...

    def action_summary(self) -> None: ...


class RacePart(Canvas):
    def __init__(self, race: RaceControls) -> None:
        super().__init__()
        self.race = race


class RaceCurve(RacePart):
    DEFAULT_CSS = f"RaceCurve {{ {FRAME_CSS} height: 100%; }}"

    def __init__(self, race: RaceControls, place: int) -> None:
        super().__init__(race)
        self._place = place

    def paint(self, page: Page) -> None:
        if self.race.standings is None:
            return
        comparison, picked, colours = self.race.standings.comparison, self.race.picked, page.colours
        measure = self.race.measure_at(self._place)
        bands = [result.band(measure) for result in comparison.variants]
        goal = comparison.optimal_value if measure.key == "policy_value" else math.nan
        note = f"⋯ best possible {brief(goal, 3)} · " * math.isfinite(goal) + "episodes →"
        if any(np.isinf(band.mean).any() for band in bands):
            note = "not drawn where a policy never reaches the end"
        self.entitle(measure.title, note)

        faint = Color.parse(colour_of(picked, colours)).blend(self.background_colors[1], 0.6)
        styles = {AXIS: colours.muted, GOAL: colours.muted, INTERVAL: Style(color=faint.hex)}
        styles |= {variant: Style(color=colour_of(variant, colours)) for variant in range(len(bands))}
        counts = comparison.plan.checkpoints
        means, edges = (
            [Series(counts, it.mean) for it in bands],
            [Series(counts, it) for it in bands[picked][1:]],
        )
        scale = _ALWAYS_ON_SCALE.get(measure.key, ())
        lines = chart(means, page.width - 2, page.height, goal=goal, interval=edges, including=scale)
        for y, line in enumerate(lines):
            page.write(1, y, [(text, styles[owner]) for text, owner in line])
        if not lines:
            reason = "No curve to draw." if comparison.finished else "Waiting for the first seed…"
            page.put(0, page.height // 2, centre(reason, page.width), colours.muted)
        page.on_click(0, 0, page.width, page.height, self.race.action_next_curve)


class RaceTable(RacePart):
    DEFAULT_CSS = f"RaceTable {{ {FRAME_CSS} min-height: 4; }}"

    def __init__(self, race: RaceControls) -> None:
        super().__init__(race)
        self._scroll = Scroll()
        self.add_class("-active")

    def paint(self, page: Page) -> None:
        standings, picked, colours = self.race.standings, self.race.picked, page.colours
        if standings is None:
            return
        header, *rows = standings.table
        widths = [max(map(cell_len, column)) for column in zip(*standings.table, strict=True)]
        shown = _columns_that_fit(widths, page.width - 4)
        spare = page.width - 4 - sum(widths[at] + _GAP for at in shown)
        gap = _GAP + max(0, min(8, (spare - widths[0]) // max(len(shown), 1)))
        name_width = min(widths[0], spare)

        def write(y: int, cells: list[str], style: Style) -> None:
            numbers = "".join(cells[at].rjust(widths[at] + gap) for at in shown)
            page.put(3, y, pad(cells[0], name_width) + numbers, style)

        write(0, header, colours.muted)
        for y, variant in enumerate(self._scroll.visible(page.height - 1, len(rows), picked), 1):
            if variant == picked:
                page.bands[y] = colours.band
                page.put(0, y, "▸", colours.accent)
            page.put(1, y, LETTERS[variant], Style(color=colour_of(variant, colours), bold=True))
            write(y, rows[variant], colours.strong if variant == picked else colours.plain)
            page.on_click(0, y, page.width, 1, partial(self.race.action_move, variant - picked))

    def turn_wheel(self, notches: int) -> None:
        self.race.action_move(notches)


def _columns_that_fit(widths: list[int], room: int) -> list[int]:
    """Drop the return's column first, then others from the right. Names may take half of the room."""
    shown = list(range(1, len(widths)))
    while shown and sum(widths[at] + _GAP for at in shown) + min(widths[0], room // 2) > room:
        shown.remove(_RETURN_COLUMN if _RETURN_COLUMN in shown else shown[-1])
    return shown


class RaceVerdict(RacePart):
    DEFAULT_CSS = f"RaceVerdict {{ {FRAME_CSS} }}"

    def wanted_height(self, width: int) -> int:
        """With its frame, in so many columns."""
        return sum(map(len, self._paragraphs(width - 4))) + 2

    def paint(self, page: Page) -> None:
        first, *others = paragraphs = self._paragraphs(page.width - 2)
        # The verdict always shows. A detail shows whole, or not at all.
        while others and len(first) + sum(map(len, others)) > page.height:
            others.pop()
        self.entitle("Verdict", "i shows more" * (len(others) + 1 < len(paragraphs)))
        for y, (line, style) in enumerate(chain(first, *others)):
            page.put(1, y, clip(line, page.width - 2), style)
        page.on_click(0, 0, page.width, page.height, self.race.action_summary)

    def _paragraphs(self, width: int) -> list[list[Span]]:
        """Each as its lines."""
        standings, colours = self.race.standings, self.colours
        texts = [("The verdict comes when all runs have finished.", colours.muted)]
        if standings and standings.comparison.complete:
            comparison = standings.comparison
            texts = [(comparison.verdict, colours.accent)]
            texts += [(text, colours.plain) for text in comparison.details]
            texts += [(text, colours.muted) for text in comparison.caveats]
        if standings:
            texts.append((" ".join(table_key(standings.comparison.variants)), colours.muted))
        return [[(line, style) for line in wrapped(text, width)] for text, style in texts]


class RaceStatus(RacePart):
    DEFAULT_CSS = "RaceStatus { height: 1; }"

    def paint(self, page: Page) -> None:
        runner, colours, seeds = self.race.runner, page.colours, self.race.worst_and_best()
        done, runs = runner.finished, runner.plan.runs
        spans = [(f"✓ {runs:,} runs", colours.good)]
        if done < runs:
            filled = bar(done / runs, 16)
            spans = [(filled, colours.bar), ("─" * (16 - len(filled)), colours.faint)]
            spans.append((f" {done:,} of {runs:,} runs", colours.plain))
        x = page.write(1, 0, spans)
        if seeds:
            page.write_right(0, [(f"worst seed {seeds[0]} · best seed {seeds[1]}", colours.muted)], after=x)
