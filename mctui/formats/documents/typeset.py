"""A short document as plain text, Markdown or LaTeX. Users' names stay text in each."""

import re
from collections.abc import Callable, Iterable, Sequence
from textwrap import indent
from typing import NamedTuple

from mctui.formats.documents import latex
from mctui.formats.documents.latex import Math as Math
from mctui.text_tables import aligned, markdown_table, markdown_text

_WIDEST_COLUMN = 48  # so that one long sum does not push the columns after it out of sight


class Heading(NamedTuple):
    text: str


class Table(NamedTuple):
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]


Block = Heading | Table | str


def as_text(blocks: Iterable[Block]) -> str:
    return _joined(blocks, str, str, text_table)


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
    return indent(aligned([table.headings, *table.rows], len(table.headings), _WIDEST_COLUMN), "  ")


def _markdown(text: str) -> str:
    escaped = text if isinstance(text, Math) else markdown_text(text)
    return re.sub(r"\n *", "  \n", escaped)


def _markdown_table(table: Table) -> str:
    headings, *rows = (map(_markdown, row) for row in [table.headings, *table.rows])
    return markdown_table(headings, rows, [False] * len(table.headings))
