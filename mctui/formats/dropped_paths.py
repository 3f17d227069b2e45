"""A file's path as a terminal writes it when the file is dragged in, or as a user copies it."""

import os
import re
import shlex
from contextlib import suppress
from urllib.parse import unquote, urlsplit

_LONGEST = 4096
_FROM_WINDOWS = re.compile(r"[A-Za-z]:\\|\\\\\w|\.\.?\\\w")
_WHOLE_PATH = re.compile(r"(?:[A-Za-z]:[\\/]|\\\\|~?/)\w.*\.[A-Za-z]\w{0,5}")


def plain_path(text: str) -> str:
    """Without the quotes, escapes or `file://` that were put around it."""
    text = text.strip()
    if _exists(text):
        return text
    path = _unquoted(re.sub(r"^&\s*(?=['\"])", "", text))  # PowerShell's call operator
    if path.lower().startswith("file:"):
        path = _from_url(path)
    # Under WSL, or with a path from another machine's notes, backslashes and drives need translating.
    translated = re.sub(r"^([A-Za-z]):/", lambda drive: f"/mnt/{drive[1].lower()}/", path.replace("\\", "/"))
    return translated if not _exists(path) and _exists(translated) else path


def dropped_path(text: str) -> str | None:
    """The path, if pasted text is nothing but a file's name. A whole path counts even if it is wrong."""
    if len(text) > _LONGEST or not text.strip().isprintable():
        return None
    if "\0" in (path := plain_path(text)):  # a URL may spell it %00
        return None
    path = os.path.expanduser(path)  # noqa: PTH111
    return path if os.path.isfile(path) or _WHOLE_PATH.fullmatch(path) else None  # noqa: PTH113


def _exists(path: str) -> bool:
    return "\0" not in path and os.path.exists(os.path.expanduser(path))  # noqa: PTH110, PTH111


def _unquoted(text: str) -> str:
    is_quoted = len(text) > 1 and text[0] == text[-1] and text[0] in "'\""
    inside = text[1:-1] if is_quoted else text
    if os.name == "nt" or _FROM_WINDOWS.match(inside):
        return inside.replace("''", "'") if is_quoted and text[0] == "'" else inside
    if is_quoted or re.search(r"\\\W", text):
        with suppress(ValueError):  # an apostrophe in the name was left as it is
            (word,) = shlex.split(text)
            return word
    return inside


def _from_url(url: str) -> str:
    try:
        parts = urlsplit(url, allow_fragments=False)
    except ValueError:
        return url
    path = unquote(parts.path)
    if re.match(r"/[A-Za-z]:/", path):
        return path[1:]
    return f"//{parts.netloc}{path}" if os.name == "nt" and parts.netloc not in ("", "localhost") else path
