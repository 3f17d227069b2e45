"""A drawing as a Matplotlib figure, in which each panel is an ordinary `Axes` that users may add to.

Call `files.require_matplotlib` before importing this.
"""

import io
import logging
from collections.abc import Iterable
from typing import Any

import numpy as np
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font

from mctui.figures.colours import INK, MUTED, PAPER
from mctui.figures.drawing import (
    BASELINE,
    SMALL_SIZE,
    TEXT_SIZE,
    TICK_GAP,
    TICK_LENGTH,
    Dots,
    Drawing,
    Label,
    Lines,
    Mark,
    Raster,
    Shapes,
    Subplot,
)
from mctui.figures.text import clean

_POINTS_AN_INCH, _SHARP_DPI = 72, 200
_FONT = "DejaVu Sans"  # comes with Matplotlib


class NotebookFigure(Figure):
    """A notebook shows a plain `Figure` only after pyplot has drawn something. This one shows itself."""

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        self.savefig(png := io.BytesIO(), format="png", dpi=_SHARP_DPI)
        return png.getvalue(), {"width": round(96 * self.get_figwidth())}


class PlainText:
    """Writes users' names as they are: never as mathematics, and in whichever font has their characters."""

    def __init__(self, texts: Iterable[str]) -> None:
        self.families = [_FONT]
        missing = _lacking(_FONT, set(clean("".join(texts))))
        for family in _other_families() if missing else ():
            if missing and (still := _lacking(family, missing)) != missing:
                self.families.append(family)
                missing = still
        if missing:
            logging.getLogger("mctui").warning(
                "No font on this computer has %s, so the figure shows □ instead.",
                " ".join(sorted(missing)[:10]),
            )
        self._boxes = dict.fromkeys(map(ord, missing), "□")

    def __call__(self, text: str) -> str:
        return clean(text).translate(self._boxes)

    def style(self, **more: Any) -> dict[str, Any]:
        """The keyword arguments for a text."""
        return {"family": self.families, "parse_math": False, "usetex": False, **more}


def _other_families() -> list[str]:
    fonts = font_manager.fontManager.ttflist
    # Last Resort has a box for every character, and cm... and STIX... keep symbols in the place of letters.
    names = {font.name for font in fonts if font.style == "normal" and font.weight in (400, "normal")}
    usable = (name for name in names if not name.startswith(("Last Resort", ".LastResort", "cm", "STIXNon")))
    return sorted(usable, key=lambda name: ("Sans" not in name, name))


def _lacking(family: str, characters: set[str]) -> set[str]:
    try:
        font = FT2Font(
            font_manager.findfont(font_manager.FontProperties(family=[family]), fallback_to_default=False)
        )
    except (OSError, RuntimeError, ValueError):  # removed or damaged since Matplotlib listed it
        return characters
    return {mark for mark in characters if not font.get_char_index(ord(mark))}


def to_figure(drawing: Drawing) -> Figure:
    page, plain = drawing.page, PlainText(drawing.texts())
    inches = (page.width / _POINTS_AN_INCH, page.height / _POINTS_AN_INCH)
    figure = NotebookFigure(inches, dpi=_SHARP_DPI, facecolor=PAPER)
    figure.set_layout_engine("none")
    for label in (page.title, *page.labels):
        x, y = label.x / page.width, 1 - (label.y + BASELINE * label.size) / page.height
        style = _style(label, plain, va="baseline")
        if label is page.title:
            figure.suptitle(plain(label.text), x=x, y=y, **style)
        else:
            figure.text(x, y, plain(label.text), **style)
    for panel, left, top in page.panels:
        width, height = panel.width / page.width, panel.height / page.height
        axes = figure.add_axes((left / page.width, 1 - top / page.height - height, width, height))
        for order, mark in enumerate(panel.marks):  # all below 1, so that what users add lies on top
            _add(mark, axes, panel, plain, zorder=order / len(panel.marks), clip_on=False, in_layout=False)
        _set_axes(axes, panel, plain)
    return figure


def _style(label: Label, plain: PlainText, **more: Any) -> dict[str, Any]:
    weight = "bold" if label.bold else "normal"
    return plain.style(fontsize=label.size, color=label.colour, ha=label.align, weight=weight, **more)


def _add(mark: Mark, axes: Axes, panel: Subplot, plain: PlainText, **common: Any) -> None:
    match mark:
        case Shapes(outlines, fills, edge, width):
            shapes = PolyCollection(
                list(outlines), facecolors=fills, edgecolors=edge, linewidths=width, **common
            )
            axes.add_collection(shapes, autolim=False)
        case Lines(paths, colour, width, opacity):
            lines = LineCollection(list(paths), colors=colour, linewidths=width, alpha=opacity, **common)
            lines.set(capstyle="round", joinstyle="round")
            axes.add_collection(lines, autolim=False)
        case Dots(points, colour, diameter):
            x, y = np.reshape(points, (-1, 2)).T
            axes.plot(x, y, "o", color=colour, markersize=diameter, markeredgewidth=0, **common)
        case Label(x_at, y_at, text):
            style = _style(mark, plain, va="center_baseline", rotation_mode="anchor")
            axes.text(x_at, y_at, plain(text), rotation=mark.angle, **style, **common)
        case Raster(pixels):
            extent = (panel.x.start, panel.x.end, panel.y.start, panel.y.end)
            axes.imshow(
                pixels, extent=extent, origin="upper", aspect="auto", interpolation="nearest", **common
            )


def _set_axes(axes: Axes, panel: Subplot, plain: PlainText) -> None:
    style = plain.style(color=INK, fontsize=TEXT_SIZE)
    if panel.has_ticks_on_right:
        axes.yaxis.set(ticks_position="right", label_position="right")
    axes.tick_params(length=TICK_LENGTH, pad=TICK_GAP, width=0.6, color=MUTED, direction="out")
    for drawn, axis in ((axes.xaxis, panel.x), (axes.yaxis, panel.y)):
        labels = [*map(plain, axis.ticks.values())]
        drawn.set_ticks(list(axis.ticks), labels, **plain.style(color=INK, fontsize=SMALL_SIZE))
        drawn.set_label_text(plain(axis.title), **style)
    axes.set(xlim=(panel.x.start, panel.x.end), ylim=(panel.y.start, panel.y.end), facecolor="none")
    axes.set_title(plain(panel.title), weight="bold", pad=6.5, **style)
    axes.grid(False)
    for side, spine in axes.spines.items():
        spine.set(visible=panel.has_axis_lines and side in ("left", "bottom"), color=MUTED, linewidth=0.6)
