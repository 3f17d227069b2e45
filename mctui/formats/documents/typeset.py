"""A short document as plain text, Markdown or LaTeX. Users' names stay text in each."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from rich.cells import cell_len

from mctui.formats.documents import latex
from mctui.formats.documents.latex import Math as Math
from mctui.formats.exports import as_markdown_text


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
    return latex.document(_joined(blocks, latex.heading, latex.text, lambda table: latex.table(*table)))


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
