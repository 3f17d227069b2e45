"""A grid: a colour, a number and arrows in each cell, as far as the cells have room."""

from functools import partial

import numpy as np

from mctui.engine.model import END, Floats, Model
from mctui.engine.routes import follow, usual_outcome
from mctui.figures import colours
from mctui.figures.colours import INK, MUTED, ORANGE, PAPER, Pixels, Scale, ink_on, pixel
from mctui.figures.drawing import Dots, Label, Lines, Mark, Shapes, Subplot
from mctui.figures.pictures import parts
from mctui.figures.pictures.parts import Picture, boxes
from mctui.figures.subject import Subject
from mctui.figures.text import text_width
from mctui.notation import percent, signed
from mctui.worlds.grid import EXIT, START, STEPS, WALL, GridLayout, Tile

_WIDTH, _HEIGHT = 520, 540
# The side of a cell, in points: the most, and the least that has room for each thing.
_LARGEST, _FOR_CHANCES, _FOR_NUMBERS, _FOR_LETTERS, _FOR_ARROWS = 56, 40, 25, 11, 7
_WALL, _GOOD_TILE, _BAD_TILE, _PLAIN_TILE = "#24272c", "#f6c453", "#f2b8ae", "#d9ccec"


def draw(subject: Subject, layout: GridLayout) -> Picture:
    grid, scale = _Grid(subject, layout), Scale.of(subject.v)
    pixels = grid.pixels(scale.pixels(subject.v))
    has_arrows, has_numbers = grid.side >= _FOR_ARROWS, grid.side >= _FOR_NUMBERS
    has_chances = subject.is_mixed and not subject.is_even
    route = None if subject.is_mixed else grid.route()

    if has_chances and grid.side >= _FOR_CHANCES:
        blank = grid.pixels(np.tile(pixel(PAPER), (len(subject.v), 1)))
        values = grid.panel(pixels, grid.numbers(pixels, drop=0), "Values")
        policy = grid.panel(
            blank, [*grid.arrows(blank, 0, 0.25), *grid.chances()], "Policy, with chances in %"
        )
        policy.marks[0] = parts.cells(blank, edge="#aab1ba")
        bar = parts.value_bar(subject, scale, values.height)
        rows = [[policy, values, *bar]] if values.width < 290 else [[values, *bar], [policy]]
    else:
        lift, reach = (0.12, 0.25) if has_numbers else (0, 0.36)
        marks = grid.route_marks(route, lift) if route is not None else []
        marks += grid.arrows(pixels, lift, reach) if has_arrows else []
        marks += grid.numbers(pixels, drop=0.32, over_route=route is not None) if has_numbers else []
        panel = grid.panel(pixels, marks)
        rows = [[panel, *parts.value_bar(subject, scale, panel.height)]]

    if not has_arrows:
        several = "The cells are too small for arrows."
    elif subject.is_mixed:
        several = (
            "A longer arrow has a higher chance." if has_chances else "A cell's arrows have equal chances."
        )
    else:
        several = "Several arrows in a cell: those actions tie." * bool((subject.choice_counts > 1).any())
    likely = " when each move has its most likely result" * (
        len(grid.model.chance) > grid.model.pair_count + 1
    )
    notes = [several, "A small square is the exit." * (has_arrows and "exit" in grid.model.actions)]
    notes += [f"Orange: the way from the start{likely}." * (route is not None)]
    if tiles := grid.special_tiles():
        rows.append([parts.key(tiles)])
    return Picture(rows, [*notes, parts.missing_note(subject, "Light grey"), parts.wrong_note(subject)])


class _Grid:
    """Marks are placed by column and row."""

    def __init__(self, subject: Subject, layout: GridLayout) -> None:
        assert isinstance(subject.model, Model)
        self.subject, self.model, self.layout = subject, subject.model, layout
        self.rows, self.columns = layout.marks.shape
        self.side = min(_WIDTH / self.columns, _HEIGHT / self.rows, _LARGEST)
        self.centres = np.column_stack(np.divmod(layout.state_cells, self.columns))[:, ::-1]
        self.ends = {mark: tile for mark, tile in layout.tiles.items() if tile.then in ("end", "restart")}

    def pixels(self, of_states: Pixels) -> Pixels:
        pixels = of_states[self.layout.state_at]
        pixels[self.layout.marks == WALL] = pixel(_WALL)
        for mark, tile in self.ends.items():
            pixels[self.layout.marks == mark] = pixel(_tile_colour(tile))
        return pixels

    def special_tiles(self) -> list[tuple[str, str]]:
        entries = [(_WALL, "wall")] * (WALL in self.layout.marks)
        for mark, tile in self.ends.items():
            reward = "" if tile.reward is None else f", reward {signed(tile.reward)}"
            then = "end" if tile.then == "end" else "back to the start"
            entries += [(_tile_colour(tile), f"{mark}: " * (mark not in "+-") + then + reward)] * (
                mark in self.layout.marks
            )
        return entries[:12]

    def panel(self, pixels: Pixels, marks: list[Mark], title: str = "") -> Subplot:
        width, height = max(self.side * self.columns, 12), max(self.side * self.rows, 12)
        x, y = (
            parts.cell_axis(self.columns, width, "column"),
            parts.cell_axis(self.rows, height, "row", 0, True),
        )
        marks = [parts.cells(pixels), *marks, *self._letters(pixels), *self._wrong()]
        if any(self.layout.wind) and self.side >= _FOR_NUMBERS:
            below, depth = self.rows - 0.5 + 9 / self.side, 16 / self.side
            for column, wind in enumerate(self.layout.wind):
                marks.append(
                    Label(column, below, f"{'↑↓'[wind < 0]}{abs(wind)}" if wind else "0", colour=MUTED)
                )
            y = y._replace(start=y.start + depth, ticks={**y.ticks, below: "wind"})
            height += depth * self.side
        return Subplot(width, height, x, y, marks, title)

    def _wrong(self) -> list[Mark]:
        centres = self.centres[self.subject.wrong_states]
        if self.side < _FOR_ARROWS:
            return [Dots(centres[:: 1 + len(centres) // 20_000], colours.WRONG, max(self.side * 0.7, 1))]
        return parts.wrong_frames(centres, min(1.8, self.side / 14))

    def _letters(self, pixels: Pixels) -> list[Mark]:
        """An end's letter fills its cell. That of a start, or of another tile, stands in a corner."""
        marks, labels = self.layout.marks, list[Mark]()
        if self.side < _FOR_LETTERS:
            return labels
        for row, column in np.argwhere(np.isin(marks, [START, *self.layout.tiles])).tolist():
            mark, ink = str(marks[row, column]), ink_on(colours.names(pixels[row, column])[0])
            if mark in self.ends:
                labels.append(
                    Label(column, row, mark.replace("-", "−"), min(self.side * 0.6, 14), ink, bold=True)
                )
            elif mark != ".":
                size = min(self.side * 0.36, 9)
                inset = 0.5 - 0.75 * size / self.side
                labels.append(
                    Label(column - inset, row - inset, mark.replace("-", "−"), size, ink, bold=True)
                )
        return labels

    def _inks(self, pixels: Pixels) -> list[str]:
        return [*map(ink_on, colours.names(pixels[self.layout.state_at >= 0]))]

    def numbers(self, pixels: Pixels, drop: float, over_route: bool = False) -> list[Mark]:
        texts = [*map(parts.number_format(self.subject.v, 7 if self.side > 36 else 5), self.subject.v)]
        size = min(9.5, self.side * 0.25, *(0.86 * self.side / text_width(text, 1) for text in texts))
        fills = colours.names(pixels[self.layout.state_at >= 0])
        places = self.centres + np.array([0, drop])
        widths = np.array([text_width(text, size) + 2 for text in texts]) / self.side
        marks: list[Mark] = [Shapes(boxes(places, widths, 1.1 * size / self.side), fills)] * over_route
        for (x, y), text, fill in zip(places.tolist(), texts, fills, strict=True):
            marks.append(Label(x, y, text, size, ink_on(fill)))
        return marks

    def _heading(self, pair: int) -> Floats | None:
        """A step of length 1 in the action's direction, or None for an exit."""
        direction = self.layout.directions[self.model.pair_action[pair]]
        return None if direction == EXIT else np.array(STEPS[direction][::-1]) / np.hypot(*STEPS[direction])

    def arrows(self, pixels: Pixels, lift: float, reach: float) -> list[Mark]:
        """One arrow goes through the middle of its cell. Several go out from one point."""
        outlines, fills, head = [], [], 0.52 if self.subject.is_even else 0.34
        for state, ink in enumerate(self._inks(pixels)):
            centre, pairs = self.centres[state] - (0, lift), self.subject.choices(state)
            headings = [heading for heading in map(self._heading, pairs) if heading is not None]
            fills += [ink] * len(pairs)
            if len(headings) < len(pairs):
                outlines.append(boxes(centre, reach * 0.8, reach * 0.8)[0])
            elif len(pairs) == 1:
                tail, tip = centre - reach * headings[0], centre + reach * headings[0]
                outlines.append(parts.arrow(tail, tip, reach * 0.85, reach * 0.2))
            elif pairs:
                root, tips = self._fan(np.array(headings), self.subject.policy[pairs])
                ends = centre + reach * tips
                outlines += [
                    parts.arrow(centre + reach * root, it, reach * head, reach * 0.13) for it in ends
                ]
        return [Shapes(outlines, fills)]

    def _fan(self, headings: Floats, chances: Floats) -> tuple[Floats, Floats]:
        """The common root and the tips of several arrows, within about 1 of the middle."""
        if not self.subject.is_even:
            return np.zeros(2), headings * (0.5 + 0.7 * chances[:, None])
        low, high = np.minimum(headings.min(axis=0), 0), np.maximum(headings.max(axis=0), 0)
        size = min(2.2 / (high - low).max(), 1.45)
        root = -size * (low + high) / 2
        return root, root + size * headings

    def chances(self) -> list[Mark]:
        labels, subject = list[Mark](), self.subject
        for pair in np.flatnonzero(subject.chosen & (subject.policy < 1)).tolist():
            if (heading := self._heading(pair)) is not None:
                away = (0.25 + 0.15 * subject.policy[pair]) * (1 if 0 in heading else 1.45)
                x, y = self.centres[self.model.pair_state[pair]] + away * heading * (1.08, 1)
                labels.append(Label(x, y, percent(subject.policy[pair])[:-1], self.side * 0.135, INK))
        return labels

    def route(self) -> Floats | None:
        """The cells on the way from the start, if there is one start and the way has an end."""
        model = self.model
        starts = model.next_state[model.start_outcomes]
        if len(starts) > 1:
            return None
        steps = list(follow(model, self.subject.policy, int(starts[0]), partial(usual_outcome, model)))
        if not steps or model.next_state[steps[-1].outcome] != END:
            return None
        label = int(model.label[steps[-1].outcome])
        last = [self.layout.place_of_label(label)[::-1]] if label else []
        return np.vstack([self.centres[[step.state for step in steps]], *last]).astype(float)

    def route_marks(self, route: Floats, lift: float) -> list[Mark]:
        line = [route - (0, lift)]
        if self.side >= _FOR_ARROWS:
            return [Lines(line, ORANGE, self.side * 0.16, opacity=0.7)]
        return [Lines(line, PAPER, 2.6), Lines(line, ORANGE, 1.5), Dots(route[[0, -1]], ORANGE, 6)]


def _tile_colour(tile: Tile) -> str:
    if tile.then == "restart" or (tile.reward or 0) < 0:
        return _BAD_TILE
    return _PLAIN_TILE if tile.reward == 0 else _GOOD_TILE
