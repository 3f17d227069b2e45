"""Tables as plain text, as Markdown and in notebooks."""

import math
import re
from collections.abc import Iterable, Sequence

from rich.cells import cell_len

_MARKDOWN_MARKS = re.compile(r"[\\`*_\[\]<>|~&$#!:@]")


def aligned(rows: Sequence[Sequence[str]], left: int = 1, widest: float = math.inf) -> str:
    """Pads each column to one width. The first `left` columns are flush left, the others flush right.

    A cell longer than `widest` sticks out, and does not widen its column.
    """
    sizes = [list(map(cell_len, column)) for column in zip(*rows, strict=True)]
    widths = [max(size for size in column if size <= widest) for column in sizes]

    def padded(column: int, cell: str) -> str:
        padding = " " * (widths[column] - cell_len(cell))
        return cell + padding if column < left else padding + cell

    return "\n".join("  ".join(map(padded, range(len(row)), row)).rstrip() for row in rows)


def markdown_text(text: str) -> str:
    """Escapes what Markdown would read as formatting."""
    return _MARKDOWN_MARKS.sub(r"\\\g<0>", text)


def markdown_table(
    headings: Iterable[str], rows: Iterable[Iterable[str]], flush_right: Iterable[bool]
) -> str:
    """The cells must already be escaped."""
    rules = ["--:" if right else "---" for right in flush_right]
    return "\n".join(f"| {' | '.join(row)} |" for row in [headings, rules, *rows])


def in_notebook(html: str) -> str:
    """The classes keep a notebook's MathJax from reading names between dollar signs as mathematics."""
    return f'<div class="tex2jax_ignore mathjax_ignore">{html}</div>'
