"""A drawing as SVG, with no library. It has no ids or style sheets, so that many can share a page."""

import zlib
from base64 import b64encode
from collections.abc import Iterator
from html import escape

import numpy as np
from numpy.typing import ArrayLike

from mctui.engine.space import Floats
from mctui.figures.colours import MUTED, PAPER, Pixels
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
    Placed,
    Raster,
    Shapes,
)
from mctui.figures.text import clean

_ANCHORS = {"left": "start", "center": "middle", "right": "end"}


def to_svg(drawing: Drawing) -> str:
    page = drawing.page
    width, height = f"{page.width:.0f}", f"{page.height:.0f}"
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" role="img" '
        f'width="{width}pt" height="{height}pt" viewBox="0 0 {width} {height}" '
        'style="max-width:100%;height:auto" font-family="DejaVu Sans,Verdana,sans-serif" '
        'stroke-linejoin="round" stroke-linecap="round">',
        f"<title>{_escaped(drawing.title)}</title>",
        f'<rect width="{width}" height="{height}" fill="{PAPER}"/>',
        *map(_text, [page.title, *page.labels]),
    ]
    for placed in page.panels:
        parts += [*(_mark(mark, placed) for mark in placed.panel.marks), *_axes(placed)]
    return "\n".join([*parts, "</svg>\n"])


def _on_page(points: ArrayLike, placed: Placed) -> Floats:
    panel, left, top = placed
    x, y = np.asarray(points, float).reshape(-1, 2).T
    return np.column_stack(
        [left + panel.width * panel.x.share(x), top + panel.height * (1 - panel.y.share(y))]
    )


def _path(points: Floats) -> str:
    return "M" + " ".join(f"{x:g},{y:g}" for x, y in points.round(1).tolist())


def _mark(mark: Mark, placed: Placed) -> str:
    match mark:
        case Shapes(outlines, fills, edge, width):
            each = [fills] * len(outlines) if isinstance(fills, str) else fills
            paths = (
                f'<path d="{_path(_on_page(outline, placed))}Z" fill="{fill}"/>'
                for outline, fill in zip(outlines, each, strict=True)
            )
            return f'<g stroke="{edge}" stroke-width="{width:g}">{"".join(paths)}</g>'
        case Lines(lines, colour, width, opacity):
            return _stroke("".join(_path(_on_page(line, placed)) for line in lines), colour, width, opacity)
        case Dots(points, colour, diameter):  # a line of no length, with round caps
            spots = np.unique(_on_page(points, placed).round(1), axis=0)
            return _stroke("".join(f"M{x:g},{y:g}h.01" for x, y in spots.tolist()), colour, diameter)
        case Label():
            x, y = _on_page((mark.x, mark.y), placed)[0]
            return _text(mark._replace(x=x, y=y))
        case Raster(pixels):
            panel, left, top = placed
            return (
                f'<image x="{left:.1f}" y="{top:.1f}" width="{panel.width:.1f}" height="{panel.height:.1f}" '
                'preserveAspectRatio="none" image-rendering="optimizeSpeed" '
                'style="image-rendering:pixelated" '
                f'xlink:href="data:image/png;base64,{b64encode(_png(pixels)).decode()}"/>'
            )


def _stroke(path: str, colour: str, width: float, opacity: float = 1) -> str:
    faint = f' stroke-opacity="{opacity:g}"' * (opacity < 1)
    return f'<path d="{path}" fill="none" stroke="{colour}" stroke-width="{width:.3g}"{faint}/>' * bool(path)


def _escaped(text: str) -> str:
    return escape(clean(text), quote=False)


def _text(label: Label) -> str:
    bold = ' font-weight="bold"' * label.bold
    turn = f' transform="rotate({-label.angle:.3g} {label.x:.1f} {label.y:.1f})"' * bool(label.angle)
    return (
        f'<text x="{label.x:.1f}" y="{label.y + BASELINE * label.size:.1f}" font-size="{label.size:.3g}" '
        f'fill="{label.colour}" text-anchor="{_ANCHORS[label.align]}"{bold}{turn}>'
        f"{_escaped(label.text)}</text>"
    ) * bool(label.text)


def _axes(placed: Placed) -> Iterator[str]:
    panel, left, top = placed
    right, bottom, reach = left + panel.width, top + panel.height, TICK_LENGTH + TICK_GAP
    side, outward = (right, 1) if panel.has_ticks_on_right else (left, -1)
    lines = f"M{left:.1f},{top:.1f}V{bottom:.1f}H{right:.1f}" * panel.has_axis_lines
    for value, text in panel.x.ticks.items():
        x = left + panel.width * float(panel.x.share(value))
        lines += f"M{x:.1f},{bottom:.1f}v{TICK_LENGTH}"
        yield _text(Label(x, bottom + reach + SMALL_SIZE / 2, text))
    for value, text in panel.y.ticks.items():
        y = bottom - panel.height * float(panel.y.share(value))
        lines += f"M{side:.1f},{y:.1f}h{outward * TICK_LENGTH}"
        yield _text(Label(side + outward * reach, y, text, align="left" if outward > 0 else "right"))
    yield _stroke(lines, MUTED, 0.6)
    across, beside = (left + right) / 2, side + outward * (panel.y.depth(panel.y.label_width) - 6)
    yield _text(Label(across, top - 10, panel.title, TEXT_SIZE, bold=True))
    yield _text(Label(across, bottom + panel.margins[3] - 6, panel.x.title, TEXT_SIZE))
    yield _text(Label(beside, (top + bottom) / 2, panel.y.title, TEXT_SIZE, angle=90))


def _png(pixels: Pixels) -> bytes:
    def chunk(kind: bytes, data: bytes) -> bytes:
        return len(data).to_bytes(4) + kind + data + zlib.crc32(kind + data).to_bytes(4)

    height, width, _ = pixels.shape
    header = (
        width.to_bytes(4) + height.to_bytes(4) + bytes([8, 2, 0, 0, 0])
    )  # 8 bits each of red, green, blue
    rows = np.pad(pixels.reshape(height, -1), ((0, 0), (1, 0)))  # each begins with its filter: 0, none
    chunks = chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(rows.tobytes())) + chunk(b"IEND", b"")
    return b"\x89PNG\r\n\x1a\n" + chunks
