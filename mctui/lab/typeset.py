"""A short document as plain text, Markdown or LaTeX. Users' names stay text in each."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from rich.cells import cell_len

from mctui.files.exports import as_markdown_text

_LATEX_SIGNS = {"−": "-", "×": r"\times ", "≈": r"\approx ", "γ": r"\gamma ", "α": r"\alpha ", "→": r"\to ",
                "·": r"\cdot ", "…": r"\dots ", "✓": r"\surd ", "✗": r"\times ", "★": r"\star "}  # fmt: skip
_LATEX_TEXT = str.maketrans(
    {mark: f"\\{mark}" for mark in "#$%&_{}"}
    | {mark: f"{{{mark}}}" for mark in "[]*"}  # or a row's `\\` would take them as its own
    | {mark: f"${mark}$" for mark in "<>|"}
    | {sign: f"${command.strip()}$" for sign, command in _LATEX_SIGNS.items()}
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}
)


class Math(str):
    """Arithmetic, which holds none of the user's names."""


class Heading(NamedTuple):
    text: str


class Table(NamedTuple):
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]


Block = Heading | Table | str


def as_text(blocks: Iterable[Block]) -> str:
    return _joined(blocks, lambda text: text, lambda text: text, text_table)


def as_markdown(blocks: Iterable[Block]) -> str:
    return _joined(blocks, lambda text: f"## {_markdown(text)}", _markdown, _markdown_table)


def as_latex(blocks: Iterable[Block]) -> str:
    body = _joined(blocks, lambda text: f"\\subsection*{{{_latex(text)}}}", _latex, _latex_table)
    return (
        "\\documentclass{article}\n\\usepackage[margin=2cm]{geometry}\n\\usepackage{longtable}\n"
        f"\\setlength{{\\parindent}}{{0pt}}\n\\begin{{document}}\n\n{body}\n\n\\end{{document}}"
    )


FORMATS = {"text": as_text, "markdown": as_markdown, "latex": as_latex}


def _joined(
    blocks: Iterable[Block],
    heading: Callable[[str], str],
    paragraph: Callable[[str], str],
    table: Callable[[Table], str],
) -> str:
    return "\n\n".join(
        paragraph(it) if isinstance(it, str) else heading(it.text) if isinstance(it, Heading) else table(it)
        for it in blocks
    )


def text_table(table: Table) -> str:
    rows = [table.headings, *table.rows]
    # One long sum should not push the columns after it out of sight.
    widths = [max(size for size in map(cell_len, column) if size <= 48) for column in zip(*rows, strict=True)]
    padded = (
        [cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)]
        for row in rows
    )
    return "\n".join(f"  {'  '.join(row)}".rstrip() for row in padded)


def _markdown(text: str) -> str:
    escaped = text if isinstance(text, Math) else as_markdown_text(text)
    return re.sub(r"\n *", "  \n", escaped)


def _markdown_table(table: Table) -> str:
    rows = [table.headings, ["---"] * len(table.headings), *table.rows]
    return "\n".join(f"| {' | '.join(map(_markdown, row))} |" for row in rows)


def _latex(text: str) -> str:
    if not isinstance(text, Math):
        return re.sub(r"\n *", r"\\newline ", text.translate(_LATEX_TEXT))
    math = re.sub(r"(\d+)/(\d+)", r"\\frac{\1}{\2}", text)
    math = re.sub(r"e\+?(-?)0*(\d+)", r"\\cdot 10^{\1\2}", math)
    return f"${math.translate(str.maketrans(_LATEX_SIGNS))}$"


def _latex_table(table: Table) -> str:
    def line(row: Sequence[str]) -> str:
        return " & ".join(map(_latex, row)) + r" \\[2pt]"

    longest = [max(map(len, column)) for column in zip(table.headings, *table.rows, strict=True)]
    columns = "".join("l" if length <= 50 else r"p{0.5\linewidth}" for length in longest)
    lines = [line(table.headings) + r" \hline", *map(line, table.rows)]
    return "\n".join([f"\\begin{{longtable}}[l]{{{columns}}}", *lines, r"\end{longtable}"])
