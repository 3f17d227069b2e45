"""A racetrack: the racing line from each start, beside the values."""

from itertools import cycle

import numpy as np

from mctui.engine.model import Model
from mctui.figures import colours
from mctui.figures.colours import INK, PAPER, SERIES, WRONG, Pixels, Scale, pixel
from mctui.figures.drawing import Dots, Label, Lines, Mark, Subplot
from mctui.figures.pictures import parts
from mctui.figures.pictures.parts import Picture
from mctui.figures.subject import Subject
from mctui.worlds.racetrack import CRASH, FINISH, FINISHED, ROAD, START, WALL, TrackLayout, racing_line

_COLOURS = {WALL: colours.WALL, ROAD: "#f4f6f8", START: "#bfe0f5", FINISH: "#f6c453"}
_MOST_LINES = 6


def draw(subject: Subject, layout: TrackLayout) -> Picture:
    rows, columns = layout.marks.shape
    is_wide = columns > 1.5 * rows
    side = min((480 if is_wide else 250) / columns, (260 if is_wide else 420) / rows, 26)

    def panel(pixels: Pixels, marks: list[Mark], title: str) -> Subplot:
        width, height = max(side * columns, 12), max(side * rows, 12)
        x, y = parts.cell_axis(columns, width, "column"), parts.cell_axis(rows, height, "row", downward=True)
        return Subplot(width, height, x, y, [parts.cells(pixels, edge="#aab1ba"), *marks], title)

    plain = np.zeros((rows, columns, 3), np.uint8)
    for mark, colour in _COLOURS.items():
        plain[layout.marks == mark] = pixel(colour)
    best = np.full((rows, columns), np.nan)
    np.fmax.at(best, (layout.cars[:, 0], layout.cars[:, 1]), subject.v)
    scale, is_road = Scale.of(best), np.isin(layout.marks, [ROAD, START])
    lines, summary = _racing_lines(subject, layout, side)
    wrong = np.unique(layout.cars[subject.wrong_states, 1::-1], axis=0)
    dots: list[Mark] = [Dots(wrong, PAPER, side * 0.34), Dots(wrong, WRONG, side * 0.24)]

    track = panel(plain, lines, "Racing lines")
    values = panel(np.where(is_road[..., None], scale.pixels(best), plain), dots, "Value at the best speed")
    bar = parts.value_bar(subject, scale, values.height)
    entries = [(_COLOURS[START], "start"), (_COLOURS[FINISH], "finish"), (_COLOURS[WALL], "off the track")]
    entries += [(colours.NO_VALUE, "not reached")] * (not np.isfinite(best[is_road]).all())
    panels = [[track], [values, *bar]] if is_wide else [[track, values, *bar]]
    notes = [summary, parts.wrong_note(subject, "Red dot, at one speed or more")]
    return Picture([*panels, [parts.key(entries)]], notes)


def _racing_lines(subject: Subject, layout: TrackLayout, side: float) -> tuple[list[Mark], str]:
    model = subject.model
    assert isinstance(model, Model)
    starts = model.next_state[model.start_outcomes]
    starts = starts[np.linspace(0, len(starts) - 1, min(len(starts), _MOST_LINES)).round().astype(int)]
    marks, finishes, crashes = list[Mark](), [], 0
    for start, colour in zip(starts.tolist(), cycle(SERIES)):
        line = racing_line(model, layout, subject.policy, start)
        if line is None:
            continue
        points = np.array(line.places)[:, ::-1]
        marks += [
            Lines([points], colour, min(2, max(1, side / 7))),
            Dots(points, colour, min(6, max(2, side / 2.4))),
        ]
        if line.label == CRASH:
            x, y = points[-1]
            marks += [Dots(points[-1], PAPER, 10), Label(x, y, "×", 11, INK, bold=True)]
            crashes += 1
        finishes += [len(points) - 1] * (line.label == FINISHED)

    summary = f"Each line takes the {'most likely' if subject.is_mixed else 'chosen'} actions, with no skid."
    summary += " A dot is one step." + " × is a crash." * bool(crashes)
    if finishes:
        counts = " to ".join(map(str, sorted({min(finishes), max(finishes)})))
        which = "They" if len(finishes) == len(starts) else f"{len(finishes)} of {len(starts)}"
        summary += f" {which} finish in {counts} step{'s' * (max(finishes) > 1)}."
    return marks, summary if marks else "There is no policy to drive by yet."
