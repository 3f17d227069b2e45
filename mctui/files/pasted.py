"""Removes what a chat or a notebook puts around a document. Its lines keep their numbers."""

import re

_FENCE = re.compile(r"\ufeff?(\s*+)```\w*")
_REMARKS = re.compile(r"\ufeff?(?:\s*+(?:#|//)[^\r\n]*+)*+")


def unfenced(text: str) -> str:
    opening = _FENCE.match(text)
    return opening[1] + text[opening.end() :].rstrip().removesuffix("```") if opening else text


def without_remarks(text: str) -> str:
    """Only those at the top."""
    remarks = _REMARKS.match(text)
    return "\n" * remarks[0].count("\n") + text[remarks.end() :] if remarks and remarks[0] else text
