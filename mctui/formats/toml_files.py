"""Reads TOML, and finds the files that ship with mctui. Needs no NumPy, so that lists paint at once."""

import re
import unicodedata
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple

import tomli

from mctui import limits
from mctui.errors import InputError
from mctui.formats.code_fences import unfenced
from mctui.formats.disk import decode, read_bytes

# The home screen and `mctui list` show them in this order.
BUNDLED = (
    "safe-risky",
    "restaurant",
    "gridworld",
    "maze",
    "four-by-three",
    "book-grid",
    "corner-grid",
    "cliff",
    "windy",
    "frozen-lake",
    "frozen-lake-8x8",
    "random-walk",
    "one-state-loop",
    "blackjack",
    "easy21",
    "racetrack",
)

_ADVICE = {
    r"[\xa0\u2000-\u200b\u202f\u3000]": "It holds a non-breaking or unusual space. Type a plain one.",
    r"[“”‘’]": 'Use "straight quotes".',
    r"=\s*[−–]": "Write the minus as a plain hyphen: -10.",
    r"=\s*[+-]?\.\d": "Put a 0 before the point: 0.5.",
    r"=\s*[+-]?\d+,\d": "Write decimals with a point: 0.5, not 0,5.",
    r"=\s*[+-]?[\d.]+\s*[/%]": 'Put a fraction or a percentage in quotes: "1/2".',
    r"=\s*(True|False)\b": "Write true or false in lower case.",
    r"=\s*(?!true|false|inf|nan)[^\W\d]": 'Put text in "straight quotes".',
    r"^[\w-]+\s*:": "Write = between a key and its value.",
    r"^\[?[\w.-]+ +\w": 'Put a name with spaces in "straight quotes".',
}


class CatalogueEntry(NamedTuple):
    name: str
    title: str
    about: str
    group: str


def bundled_folder() -> Path:
    return Path(str(files("mctui.scenarios")))


def bundled_path(name: str) -> Path:
    return bundled_folder() / f"{name}.toml"


def read_text(path: Path) -> str:
    data = read_bytes(path, limits.SCENARIO_BYTES)
    # Our own files are UTF-8, so the first frame need not wait for a detector to load.
    return data.decode() if path.is_relative_to(bundled_folder()) else decode(data)


def read_toml(path: Path) -> dict[str, Any]:
    text = unicodedata.normalize("NFC", read_text(path))
    # Old Mac editors end lines with a lone carriage return, which TOML does not know.
    text = unfenced(text.replace("\r\n", "\n").replace("\r", "\n"))
    try:
        return tomli.loads(text)
    except tomli.TOMLDecodeError as error:
        line = "".join(text.split("\n")[error.lineno - 1 : error.lineno]).strip(" \t")
        shown = "".join(mark if mark.isprintable() else "?" for mark in line[:70])
        advice = next(
            (advice for slip, advice in _ADVICE.items() if re.search(slip, line[:1000])),
            "Correct the TOML there.",
        )
        raise InputError(
            f"line {error.lineno}, column {error.colno}: {error.msg}, in: {shown}\n{advice}"
        ) from None
    except (RecursionError, ValueError):
        raise InputError("it is nested too deeply, or holds too long a number, to be read.") from None


def catalogue() -> list[CatalogueEntry]:
    documents = {name: read_toml(bundled_path(name)) for name in BUNDLED}
    return [
        CatalogueEntry(name, document["title"], " ".join(document["about"].split()), document["group"])
        for name, document in documents.items()
    ]
