"""Removes code fences and leading comments from a document, and keeps its line numbers."""

import re

_FENCE = re.compile(r"\ufeff?(\s*+)```\w*")
_REMARKS = re.compile(r"\ufeff?(?:\s*+(?:#|//)[^\r\n]*+)*+")


def unfenced(text: str) -> str:
    opening = _FENCE.match(text)
    return opening[1] + text[opening.end() :].rstrip().removesuffix("```") if opening else text


def remarks_above(text: str) -> str:
    remarks = _REMARKS.match(text)
    return remarks[0] if remarks else ""


def without_remarks(text: str) -> str:
    """The text with the comment lines at its top made blank."""
    remarks = remarks_above(text)
    return "\n" * remarks.count("\n") + text[len(remarks) :] if remarks else text
