"""The room that text takes. No font is opened: the widths are those of a wide one, such as DejaVu Sans."""

import re
from collections.abc import Iterable

from rich.cells import cell_len

from mctui.errors import CONTROL

_NOT_IN_XML = re.compile("[\ufffe\uffff]")
# As shares of the size. Any other character takes 0.64, a capital 0.72, and an East Asian one 1.
_WIDTHS = {
    **dict.fromkeys(" .,:;'|ijlI·", 0.32),
    **dict.fromkeys("()[]-/!frt", 0.41),
    **dict.fromkeys("csz", 0.55),
    **dict.fromkeys("w−+=<>±×#∞≥", 0.84),
    **dict.fromkeys("mMW%@…", 1.0),
}


def clean(text: str) -> str:
    """One line, without the control characters that no figure can hold."""
    return _NOT_IN_XML.sub("?", CONTROL.sub("?", text))


def text_width(text: str, size: float, bold: bool = False) -> float:
    widths = (
        _WIDTHS.get(mark, 1 if cell_len(mark) > 1 else 0.72 if mark.isupper() else 0.64) for mark in text
    )
    return sum(widths) * size * (1.13 if bold else 1)


def shortened(text: str, width: float, size: float, bold: bool = False) -> str:
    """Cuts out the middle, as long names tend to differ at their ends."""
    short, kept = text, min(len(text), int(width / size / 0.3))
    while kept > 1 and text_width(short, size, bold) > width:
        kept -= 1
        short = f"{text[: kept - kept // 3]}…{text[len(text) - kept // 3 :]}"
    return short


def wrapped(text: str, width: float, size: float, bold: bool = False) -> list[str]:
    lines: list[str] = []
    for word in text.split():
        if lines and text_width(f"{lines[-1]} {word}", size, bold) <= width + 1e-6:
            lines[-1] += f" {word}"
        else:
            lines.append(shortened(word, width + 1e-6, size, bold))
    return lines


def wrapped_sentences(sentences: Iterable[str], width: float, size: float) -> list[str]:
    """A sentence begins a new line unless all of it fits on the last one."""
    lines: list[str] = []
    for sentence in sentences:
        if lines and text_width(f"{lines[-1]} {sentence}", size) <= width:
            lines[-1] += f" {sentence}"
        else:
            lines += wrapped(sentence, width, size)
    return lines
