"""What a spreadsheet's cell says: a name, or a number in any country's spelling."""

import re
from collections.abc import Callable, Sequence

import numpy as np

from mctui import limits, schema
from mctui.engine.model import Floats
from mctui.errors import InputError, quoted, within
from mctui.formats.exports import from_cell

PLAIN_SIGNS = str.maketrans("−–‐‑－＋．，", "-----+.,")
_SPACED_THOUSANDS = re.compile(r"(?<![^+-])\d{1,3}(?:[\s'’]\d{3})+(?![\d/])")
_ACCOUNTANTS_MINUS = re.compile(r"\(([\d.,]+)\)|([\d.,]+)-")
_TWO_READINGS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_GROUPED = {
    ".": re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?"),
    ",": re.compile(r"[+-]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?"),
}


def cell_text(cell: str) -> str:
    """The cell without surrounding spaces, and without the apostrophe that `as_cell` adds."""
    return schema.composed(from_cell(cell.strip().replace("\xa0", " ")))


def is_no_value(cell: str) -> bool:
    """Whether the cell is empty, or holds a placeholder such as a dash or n/a."""
    return cell.strip().lower() in ("", "-", "–", "—", "−", "--", "/", "n/a", "none", "null", "nan")


def cell_numbers(cells: Sequence[str], what: str, place: Callable[[int], str], separator: str) -> Floats:
    """One column's numbers. Cells such as 1,234 take the decimal mark that the other cells show."""
    if (plain := _plain_numbers(cells, separator)) is not None:
        return plain
    texts = [_tidied(cell) for cell in cells]
    marks = [_decimal_mark(text) for text in texts]
    shown = set(marks) - {""}
    numbers = np.empty(len(texts))
    for index, (text, mark) in enumerate(zip(texts, marks, strict=True)):
        try:
            if not text:
                raise InputError(f"the {what} is empty. Fill it in.")
            numbers[index] = _number(text, mark or _mark_from_context(text, what, shown, separator), what)
        except InputError:
            with within(place(index)):
                raise
    return numbers


def _plain_numbers(cells: Sequence[str], separator: str) -> Floats | None:
    """All at once, if they have one decimal mark, which is beyond doubt, and no other signs."""
    joined = "\0".join(cells)
    mark = "," if "," in joined else "."
    if mark == "," and "." in joined:
        return None
    try:
        numbers = np.array(joined.replace(",", ".").split("\0") if mark == "," else cells, float)
    except ValueError:
        return None
    is_usual = mark not in joined or (mark == ",") == (separator == ";")
    is_sure = is_usual or any(_decimal_mark(_tidied(cell)) == mark for cell in cells)
    return (
        numbers if is_sure and len(numbers) == len(cells) and (abs(numbers) <= limits.REWARD).all() else None
    )


def _tidied(cell: str) -> str:
    text = cell.strip().removeprefix("'").translate(PLAIN_SIGNS)
    if negative := _ACCOUNTANTS_MINUS.fullmatch(text):
        text = f"-{negative[1] or negative[2]}"
    return _SPACED_THOUSANDS.sub(lambda found: re.sub(r"\D", "", found[0]), text)


def _decimal_mark(text: str) -> str:
    """The cell's decimal mark, or "" if it has none or could be read in two ways."""
    if _TWO_READINGS.fullmatch(text):
        return ""
    grouped = (mark for mark, pattern in _GROUPED.items() if pattern.fullmatch(text))
    return next(grouped, "," if "," in text else "." if "." in text else "")


def _mark_from_context(text: str, what: str, shown: set[str], separator: str) -> str:
    if not _TWO_READINGS.fullmatch(text):
        return "."
    own = text[-4]
    if len(shown) == 1 and (own in shown or own == "," or separator == ";"):
        return next(iter(shown))
    # Spreadsheets separate by semicolons where the comma is the decimal mark.
    if not shown and (own == ",") == (separator == ";"):
        return own
    whole, decimal = text.replace(own, ""), text.replace(",", ".") + "0"
    raise InputError(f"the {what} {quoted(text)} could be {whole} or {decimal}. Write it as one of these.")


def _number(text: str, mark: str, what: str) -> float:
    digits = text.replace("," if mark == "." else ".", "") if _GROUPED[mark].fullmatch(text) else text
    found = schema.parse_number(digits.replace(mark, "."))
    if found is not None and abs(found) <= limits.REWARD:
        return found
    return schema.number(text, f"the {what}")
