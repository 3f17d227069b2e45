"""A short document as plain text, Markdown, LaTeX or HTML. Users' names stay text in each."""

import re
from collections.abc import Callable, Iterable, Sequence
from html import escape
from textwrap import indent
from typing import NamedTuple

from mctui.formats.documents import latex
from mctui.formats.documents.latex import Math as Math
from mctui.text_tables import aligned, in_notebook, markdown_table, markdown_text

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


def as_html(blocks: Iterable[Block]) -> str:
    return in_notebook(
        _joined(blocks, lambda it: _tagged("h4", it), lambda it: _tagged("p", it), _html_table)
    )


FORMATS = {"text": as_text, "markdown": as_markdown, "latex": as_latex}


class Document:
    """Prints as text, and shows itself formatted in a notebook."""

    def __init__(self, blocks: Sequence[Block]) -> None:
        self._blocks = blocks

    def markdown(self) -> str:
        return as_markdown(self._blocks)

    def latex(self) -> str:
        return as_latex(self._blocks)

    def __repr__(self) -> str:
        return as_text(self._blocks)

    def _repr_html_(self) -> str:
        return as_html(self._blocks)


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


def _tagged(tag: str, text: str) -> str:
    lines = "<br>".join(map(escape, text.split("\n")))
    return f"<{tag} style='text-align:left'>{lines}</{tag}>"


def _html_table(table: Table) -> str:
    rows = [
        [_tagged("th", it) for it in table.headings],
        *([_tagged("td", it) for it in row] for row in table.rows),
    ]
    return "<table>" + "".join(f"<tr>{''.join(row)}</tr>" for row in rows) + "</table>"
