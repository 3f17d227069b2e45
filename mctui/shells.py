"""Commands and output that work in the user's shell: sh, cmd.exe or PowerShell."""

import codecs
import errno
import io
import os
import re
import shlex
import stat
import sys
from typing import TextIO

_ASCII_FOR = dict(zip("×÷−–—·≈′✗✓★☆■•┬┤└┊│─↑↓", "*/----~'xv*.#*+++:|-^v", strict=True))
_ASCII_FOR |= {"→": "->", "←": "<-", "↗": "^>", "↘": "v>", "↙": "<v", "↖": "<^"}
_ASCII_FOR |= {"α": "alpha", "γ": "gamma", "δ": "delta", "ε": "epsilon", "λ": "lambda", "π": "pi"}
_ASCII_FOR |= {"…": "...", "⋯": "...", "±": "+/-", "∞": "inf", "≥": ">=", "≤": "<="}


def command_line(*words: str) -> str:
    """A command that the user can copy."""
    return " ".join(map(_quoted_for_windows if sys.platform == "win32" else shlex.quote, words))


def _quoted_for_windows(word: str) -> str:
    if re.fullmatch(r"[\w+=:./\\-]+", word):
        return word
    # No quotes keep these signs in both shells, so PowerShell is served: it is Windows Terminal's default.
    if re.search(r'[$`"]', word):
        return "'" + word.replace("'", "''") + "'"
    return '"' + re.sub(r"(\\+)$", r"\1\1", word) + '"'  # cmd.exe does not strip single quotes


def is_piped_on_windows(stream: TextIO) -> bool:
    try:
        return sys.platform == "win32" and stat.S_ISFIFO(os.fstat(stream.fileno()).st_mode)
    except OSError:  # it is no file at all
        return False


def is_closed_pipe(error: BaseException) -> bool:
    """Whether the reader of our output has gone, as `head` does. Windows calls that an invalid argument."""
    is_invalid = isinstance(error, OSError) and error.errno == errno.EINVAL and error.filename is None
    return isinstance(error, BrokenPipeError) or (is_invalid and is_piped_on_windows(sys.stdout))


def spell_signs_in_ascii(stream: TextIO) -> None:
    """From now on write γ as gamma, → as -> and so on. Other letters, as in users' names, stay UTF-8.

    Windows PowerShell's `>` and `|` read a program's output in an old code page, which garbles all but ASCII.
    """
    if isinstance(stream, io.TextIOWrapper):
        codecs.register_error("mctui-signs", _spelled)
        stream.reconfigure(encoding="ascii", errors="mctui-signs")


def _spelled(error: UnicodeError) -> tuple[bytes, int]:
    assert isinstance(error, UnicodeEncodeError)
    signs = error.object[error.start : error.end]
    return "".join(_ASCII_FOR.get(sign, sign) for sign in signs).encode(errors="replace"), error.end
