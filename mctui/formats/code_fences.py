"""Removes what a chat or a notebook puts around a document. Its lines keep their numbers."""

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
    """Only those at the top."""
    remarks = remarks_above(text)
    return "\n" * remarks.count("\n") + text[len(remarks) :] if remarks else text
