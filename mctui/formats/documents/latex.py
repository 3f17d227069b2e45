"""The parts of a LaTeX document that compiles with pdfLaTeX, LuaLaTeX or XeLaTeX, and stays on the page."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import pairwise, zip_longest

from mctui.formats.documents.latex_characters import MATH_SIGNS, declarations, escaped, width

_LINE_EMS, _COLUMN_GAP_EMS = 48.0, 1.2  # on A4, which is narrower than letter paper
_LINES_IN_A_ROW = 12
_PREAMBLE = r"""\documentclass{article}
\usepackage[margin=2cm]{geometry}
\usepackage{amssymb, array, iftex, longtable}
\ifPDFTeX
  \usepackage[T1]{fontenc}
  \IfFileExists{lmodern.sty}{\usepackage{lmodern}}{}
\fi
\newcolumntype{P}[1]{>{\raggedright\arraybackslash}p{#1\linewidth}}
\newcommand\maybreak{\penalty500\relax}
\newcommand\heading[1]{\par\ifdim\dimexpr\pagegoal-\pagetotal<10\baselineskip\newpage\fi\subsection*{#1}}
\setlength\parskip{6pt}
\setlength\extrarowheight{3pt}
\hyphenpenalty=10000
\raggedright"""


class Math(str):
    """Text to set as a formula. It must hold none of the user's names, as it is not escaped."""


def document(body: str) -> str:
    return f"{_PREAMBLE}\n{declarations(body)}\n\n\\begin{{document}}\n\n{body}\n\n\\end{{document}}"


def heading(title: str) -> str:
    return rf"\heading{{{text(title, _LINE_EMS / 2)}}}"


def text(words: str, room: float = _LINE_EMS) -> str:
    """Escapes text for a line that is `room` ems wide."""
    if isinstance(words, Math):
        return _math(words)
    lines = (" ".join(_word(word, room) for word in line.split(" ") if word) for line in words.split("\n"))
    return "\\newline\n".join(filter(None, lines))


def table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """Long cells wrap, and the headings stand again on each page."""
    widths = _fitted([max(map(_width, set(column))) for column in zip(headings, *rows, strict=True)])

    def line(row: Sequence[str]) -> str:
        parts = zip_longest(*map(_parts, row, widths), fillvalue="")
        return "\n".join(" & ".join(map(text, cells, widths)) + r" \\" for cells in parts)

    columns = "".join(f"P{{{ems / _LINE_EMS:.3f}}}" for ems in widths)
    lines = [line(headings) + r" \hline \endhead", *map(line, rows)]
    return "\n".join([rf"\begin{{longtable}}[l]{{{columns}}}", *lines, r"\end{longtable}"])


def _fitted(wanted: Sequence[float]) -> list[float]:
    """Narrow columns get what they want, and the wide ones share what is left of the line."""
    left = _LINE_EMS - _COLUMN_GAP_EMS * len(wanted)
    for served, ems in enumerate(sorted(wanted)):
        if ems > (share := left / (len(wanted) - served)):
            return [min(ems, share) for ems in wanted]
        left -= ems
    return list(wanted)


def _parts(cell: str, room: float) -> list[str]:
    """A page cannot break inside a row, so a very long cell goes on in the next row."""
    if isinstance(cell, Math) or _width(cell) <= _LINES_IN_A_ROW * room:
        return [cell]
    letters = _letters(cell)
    size = max(1, int(_LINES_IN_A_ROW * room / max(map(width, letters))))
    return ["".join(letters[first : first + size]) for first in range(0, len(letters), size)]


def _letters(words: str) -> list[str]:
    """Characters, each with the combining marks that follow it."""
    letters: list[str] = []
    for character in unicodedata.normalize("NFC", words):
        if letters and unicodedata.combining(character) and len(letters[-1]) < 4:
            letters[-1] += character
        else:
            letters.append(character)
    return letters


def _width(words: str) -> float:
    """In ems, with a margin, as the widths of letters are only estimates."""
    return 0.3 + 1.08 * sum(map(width, _letters(words)))


def _word(word: str, room: float) -> str:
    """Escapes a word. One longer than the line may break: after a sign if possible, else anywhere."""
    is_long, letters = _width(word) > room, _letters(word)
    pieces = [escaped(letters[0])]
    for before, letter in pairwise(letters):
        if is_long:
            pieces.append(r"\maybreak " if before.isalnum() else r"\allowbreak ")
        if before == letter and letter in "-,'":  # TeX would join them into a dash or a quotation mark
            pieces.append(r"\kern0pt")
        pieces.append(escaped(letter))
    return "".join(pieces)


def _math(arithmetic: str) -> str:
    math = re.sub(r"(\d+)/(\d+)", r"\\frac{\1}{\2}", arithmetic)
    math = re.sub(r"(?<=\d)e\+?(-?)0*(\d+)", r"\\cdot 10^{\1\2}", math)
    math = math.replace("max(", r"\max(").replace("–", r"\mbox{--}")
    signs = "".join(f"{MATH_SIGNS[sign]} " if sign in MATH_SIGNS else sign for sign in math)
    return f"${signs}$" if signs else ""
