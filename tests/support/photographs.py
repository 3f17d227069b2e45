"""A picture of a running app, as a terminal would show it."""

from functools import cache
from pathlib import Path

from matplotlib import get_data_path
from PIL import Image, ImageDraw, ImageFont
from rich.cells import cell_len

WIDTH, HEIGHT = 9, 18  # of a character, in pixels
_FONTS = Path(get_data_path(), "fonts", "ttf")
_BRAILLE = [(0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (0, 3), (1, 3)]
# Terminals draw blocks themselves, so that they leave no gaps: left, top, right and bottom, in eighths.
_BLOCKS = {"▀": (0, 0, 8, 4), "▐": (4, 0, 8, 8), "▔": (0, 0, 8, 1), "▕": (7, 0, 8, 8)}
_BLOCKS |= {chr(0x2580 + eighths): (0, 8 - eighths, 8, 8) for eighths in range(1, 9)}
_BLOCKS |= {chr(0x2590 - eighths): (0, 0, eighths, 8) for eighths in range(1, 8)}


@cache
def font(bold=False, size=15):
    return ImageFont.truetype(_FONTS / f"DejaVuSansMono{'-Bold' * bold}.ttf", size)


@cache
def _stencil(sign, bold):
    stencil = Image.new("L", (2 * WIDTH, HEIGHT))
    draw = ImageDraw.Draw(stencil)
    if sign in _BLOCKS:
        left, top, right, bottom = _BLOCKS[sign]
        stencil.paste(255, (left * WIDTH // 8, top * HEIGHT // 8, right * WIDTH // 8, bottom * HEIGHT // 8))
    elif "⠀" <= sign <= "⣿":  # the font has no braille
        for bit, (across, down) in enumerate(_BRAILLE):
            if ord(sign) >> bit & 1:
                draw.circle((2 + 4.5 * across, 2 + 4.5 * down), 1.2, 255)
    else:
        draw.text((0, 0), sign, 255, font(bold and not "─" <= sign <= "╿"))  # nor any bold lines
    return stencil.point(lambda level: round(level / 85) * 85)  # four levels keep the files small


def photograph(app):
    columns, rows = app.size
    image = Image.new("RGB", (columns * WIDTH, rows * HEIGHT))
    for row, strip in enumerate(app.screen._compositor.render_strips()):
        x, y = 0, row * HEIGHT
        for text, style, _ in strip:
            ink, paper = (tuple(it.get_truecolor()) if it else "gray" for it in (style.color, style.bgcolor))
            ink, paper = (paper, ink) if style.reverse else (ink, paper)
            image.paste(paper, (x, y, x + cell_len(text) * WIDTH, y + HEIGHT))
            for sign in text:
                if sign != " ":
                    image.paste(ink, (x, y), _stencil(sign, bool(style.bold)))
                x += cell_len(sign) * WIDTH
    return image


def sheet(rows, gap=12):
    """Rows of pictures, each with its caption above it."""
    heights = [max(image.height for _, image in row) + HEIGHT + gap for row in rows]
    width = max(sum(image.width + gap for _, image in row) for row in rows)
    whole, y = Image.new("RGB", (width + gap, sum(heights) + gap), "#777c85"), gap
    for row, height in zip(rows, heights, strict=True):
        x = gap
        for caption, image in row:
            ImageDraw.Draw(whole).text((x, y - 2), caption, "white", font(bold=True))
            whole.paste(image, (x, y + HEIGHT))
            x += image.width + gap
        y += height
    return whole
