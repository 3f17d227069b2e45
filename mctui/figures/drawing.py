"""What a figure consists of, and where its parts stand. Lengths are in points, measured from the top left."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mctui.engine.space import Floats
from mctui.figures.colours import INK, MUTED
from mctui.figures.text import text_width, wrapped, wrapped_sentences

TITLE_SIZE, TEXT_SIZE, SMALL_SIZE = 13.0, 9.5, 8.0
TICK_LENGTH, TICK_GAP = 3.0, 2.5
LINE_HEIGHT = 1.35  # as a multiple of the size
BASELINE = 0.36  # below the middle of a line of text, as a share of its size
_MARGIN, _GAP, _LEAST_WIDTH, _WIDEST_HEADING = 12.0, 14.0, 380.0, 520.0


class Shapes(NamedTuple):
    """Filled polygons. Later ones cover earlier ones."""

    outlines: Sequence[ArrayLike] | Floats
    fills: str | Sequence[str]  # one colour, or one for each
    edge: str = "none"
    edge_width: float = 0.5


class Lines(NamedTuple):
    paths: Sequence[ArrayLike] | Floats
    colour: str
    width: float = 1.0
    opacity: float = 1.0


class Dots(NamedTuple):
    points: ArrayLike
    colour: str
    diameter: float = 3.0


class Label(NamedTuple):
    """One line of text. `y` is its middle."""

    x: float
    y: float
    text: str
    size: float = SMALL_SIZE
    colour: str = INK
    align: Literal["left", "center", "right"] = "center"
    bold: bool = False
    angle: float = 0.0  # in degrees, anticlockwise


class Raster(NamedTuple):
    """Fills the panel, with its first row at the top. It is for cells too many to be shapes."""

    pixels: NDArray[np.uint8]  # by row, column, and red, green, blue


Mark = Shapes | Lines | Dots | Label | Raster


class Axis(NamedTuple):
    start: float  # the value at the left, or at the bottom
    end: float
    ticks: Mapping[float, str] = {}
    title: str = ""

    def share(self, values: ArrayLike) -> Floats:
        """How far along the axis each value is, from 0 to 1."""
        shares: Floats = (np.asarray(values, float) - self.start) / (self.end - self.start)
        return shares

    @property
    def label_width(self) -> float:
        return max((text_width(label, SMALL_SIZE) for label in self.ticks.values()), default=0)

    def depth(self, label_depth: float) -> float:
        """The room that its ticks, their labels and its title take beside the panel."""
        return bool(self.ticks) * (TICK_LENGTH + TICK_GAP + label_depth) + bool(self.title) * 16


@dataclass(eq=False)
class Subplot:
    """A box with axes. Its marks are placed in the units of those axes."""

    width: float
    height: float
    x: Axis
    y: Axis
    marks: list[Mark] = field(default_factory=list)
    title: str = ""
    has_axis_lines: bool = False
    has_ticks_on_right: bool = False

    @classmethod
    def bare(cls, width: float, height: float, marks: list[Mark], title: str = "") -> "Subplot":
        """A panel without axes, whose units are points from its top left."""
        return cls(width, height, Axis(0, width), Axis(height, 0), marks, title)

    @property
    def margins(self) -> tuple[float, float, float, float]:
        """The room needed at the left, top, right and bottom."""
        beside = self.y.depth(self.y.label_width)
        widest = max(text_width(self.title, TEXT_SIZE, bold=True), text_width(self.x.title, TEXT_SIZE))
        overhang = max(0, (widest - self.width) / 2)
        left, right = (0, beside) if self.has_ticks_on_right else (beside, 0)
        return max(left, overhang), 18 * bool(self.title), max(right, overhang), self.x.depth(SMALL_SIZE + 1)

    @property
    def outer_width(self) -> float:
        left, _, right, _ = self.margins
        return left + self.width + right


class Placed(NamedTuple):
    panel: Subplot
    left: float
    top: float


class PageLayout(NamedTuple):
    width: float
    height: float
    title: Label
    labels: list[Label]  # the lines under the title, and those of the caption
    panels: list[Placed]


@dataclass(frozen=True, eq=False)
class Drawing:
    title: str
    subtitle: str
    rows: Sequence[Sequence[Subplot]]
    caption: Sequence[str] = ()  # sentences

    @cached_property
    def page(self) -> PageLayout:
        spans = [self._span(row) for row in self.rows]
        widths = [before + after for before, after in spans]
        heading = max(text_width(self.title, TITLE_SIZE, bold=True), text_width(self.subtitle, TEXT_SIZE))
        inner = max(*widths, _LEAST_WIDTH, min(heading, _WIDEST_HEADING))
        middle, y = _MARGIN + inner / 2, _MARGIN + TITLE_SIZE / 2
        first, *more = wrapped(self.title, inner, TITLE_SIZE, bold=True) or [""]
        title = Label(middle, y, first, TITLE_SIZE, bold=True)
        labels, panels = [], []
        for line in more:
            labels.append(title._replace(y=(y := y + LINE_HEIGHT * TITLE_SIZE), text=line))
        y += 3
        for line in wrapped(self.subtitle, inner, TEXT_SIZE):
            labels.append(Label(middle, y := y + LINE_HEIGHT * TEXT_SIZE, line, TEXT_SIZE, MUTED))
        y += TEXT_SIZE / 2

        for row, width, (before, _) in zip(self.rows, widths, spans, strict=True):
            x = middle - width / 2 + before - row[0].margins[0]
            top = y + _GAP * 0.8 + max(panel.margins[1] for panel in row)
            for panel in row:
                panels.append(Placed(panel, x + panel.margins[0], top))
                x += panel.outer_width + _GAP
            y = top + max(panel.height + panel.margins[3] for panel in row)
        y += 3
        for line in wrapped_sentences(self.caption, inner, SMALL_SIZE):
            labels.append(Label(middle, y := y + LINE_HEIGHT * SMALL_SIZE, line, SMALL_SIZE, MUTED))
        return PageLayout(inner + 2 * _MARGIN, y + _MARGIN, title, labels, panels)

    def _span(self, row: Sequence[Subplot]) -> tuple[float, float]:
        """The room before and after the left edge of its first panel. Rows that begin alike line up."""
        alike = [other for other in self.rows if other[0].width == row[0].width]
        after = (sum(it.outer_width + _GAP for it in other) - _GAP - other[0].margins[0] for other in alike)
        return max(other[0].margins[0] for other in alike), max(after)

    def texts(self) -> Iterator[str]:
        yield from (self.title, self.subtitle, *self.caption)
        for panel, _, _ in self.page.panels:
            yield panel.title
            for axis in (panel.x, panel.y):
                yield from (axis.title, *axis.ticks.values())
            yield from (mark.text for mark in panel.marks if isinstance(mark, Label))
