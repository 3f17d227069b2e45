"""Curves over a count of episodes, on a log axis."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from textual import events
from textual_plot import AxisFormatter, HiResMode, PlotWidget

from mctui.notation import compact, fitted

_LABEL_WIDTH = 6


class Line(NamedTuple):
    counts: ArrayLike  # 1 or more
    values: ArrayLike  # what is not finite is left out
    colour: str


class _Labels(AxisFormatter):
    """Writes the labels of ticks that the plot sets itself."""

    def __init__(self, powers_of_ten: bool) -> None:
        self._powers_of_ten = powers_of_ten

    def get_ticks(self, min_: float, max_: float, max_ticks: int = 8) -> list[float]:
        return [min_, max_]

    def get_labels_for_ticks(self, ticks: Sequence[float]) -> list[str]:
        if self._powers_of_ten:
            return [compact(10**tick).replace("1000", "1k") for tick in ticks]
        return [fitted(tick, _LABEL_WIDTH, decimals=3 if max(map(abs, ticks)) < 1 else 2) for tick in ticks]


class Plot(PlotWidget):
    """Each redraw costs tens of milliseconds, so call `draw` a few times a second at most."""

    DEFAULT_CSS = """
    Plot {
        & > .plot--axis { color: $foreground 35%; }
        & > .plot--tick { color: $foreground 75%; text-style: none; }
    }
    """
    can_focus = False

    def __init__(self, *, id: str | None = None) -> None:
        super().__init__(id=id, allow_pan_and_zoom=False)
        for name, size in (("margin_top", 0), ("margin_bottom", 1), ("margin_left", _LABEL_WIDTH + 1)):
            self.set_reactive(getattr(PlotWidget, name), size)
        self.set_x_formatter(_Labels(powers_of_ten=True))
        self.set_y_formatter(_Labels(powers_of_ten=False))

    @property
    def _is_whole(self) -> bool:
        """It has no parts before it is composed, nor ever if its screen was closed as it opened."""
        return bool(self.query("#legend"))

    def on_mount(self, event: events.Mount | None = None) -> None:
        if event and not self._is_whole:
            event.prevent_default()

    def draw(self, lines: Sequence[Line], marks: Sequence[int] = (), floor: float | None = None) -> None:
        """Later lines cover earlier ones. Upright lines stand at `marks`; `floor` fixes the lowest value."""
        if not self._is_whole:
            return
        self.clear()
        drawn = []
        for counts, values, colour in lines:
            x, y = np.log10(np.maximum(np.asarray(counts, float), 1)), np.asarray(values, float)
            if (finite := np.isfinite(y)).any():
                drawn.append((x[finite], y[finite], colour))
        every = np.concatenate([y for _, y, _ in drawn] or [np.zeros(1)])
        low, high = every.min() if floor is None else floor, every.max()
        if high - low <= 1e-9 * max(abs(high), abs(low), 1e-90):
            low, high = low - (floor is None) * (abs(low) / 2 or 1), high + (abs(high) / 2 or 1)
        first = math.floor(min((x.min() for x, _, _ in drawn), default=0))
        last = max([first + 1, *(x.max() for x, _, _ in drawn)])

        # The limits lie just outside the data, as a point on them would be drawn over the frame.
        slack = (high - low) * 1e-3
        self.set_xlimits(first, last + (last - first) * 1e-3)
        self.set_ylimits(low - slack, high + slack)
        powers = range(first, math.floor(last) + 1)
        self.set_xticks(list(powers[:: math.ceil(len(powers) / max(2, self.size.width // 8))]))
        self.set_yticks([low, (low + high) / 2, high] if self.size.height > 8 else [low, high])
        for x, y, colour in drawn:
            self.plot(
                np.append(x, x[-1]), np.append(np.maximum(y, low), max(y[-1], low)), colour, HiResMode.BRAILLE
            )
        for count in marks:
            if first < math.log10(max(count, 1)) <= last:
                self.add_v_line(math.log10(count), "#808080")

    def _render_plot(self) -> None:
        # textual-plot divides by the size of its drawing area.
        if self._is_whole and self._scale_rectangle.width > 0 and self._scale_rectangle.height > 0:
            super()._render_plot()
