"""What each student is told."""

from textwrap import fill

from mctui.errors import printable
from mctui.formats.documents.typeset import Table, text_table
from mctui.homework.marking.class_folder import ClassRecord
from mctui.homework.marking.key import key_text, right_text
from mctui.homework.marking.marks import POINTS, MarkedSheet, NamedMistake, Outcome
from mctui.homework.marking.results import Result, listed_blanks
from mctui.homework.marking.sheet_text import blank_label

_WIDTH, _LONGEST_ANSWER = 100, 40
_REMARKS: dict[Outcome, str] = {
    "follows": "right method, from your earlier numbers",
    "rounded": "too few decimals",
    "wrong": "wrong",
    "empty": "no answer",
    "unclear": "could not be read",
}
_NOT_MARKED = {
    "missing": "No sheet of yours was found",
    "doubled": "You handed in sheets with different answers",
    "unreadable": "What you handed in could not be marked by the program",
}


def feedback_text(record: ClassRecord, result: Result) -> str:
    """A student without a score is not shown the answers, as they may still hand in."""
    heading = f"Feedback for {result.student.name}\n{record.title}"
    if result.sheet is None:
        return f"{heading}\n\n{_NOT_MARKED[result.status]}, so you have no score yet. Ask your lecturer.\n"
    sheet = result.sheet
    parts = [heading, f"Score: {sheet.score:g} out of {len(sheet.blanks)}", _table(result, sheet)]
    parts += [fill(_explained(mistake), _WIDTH, break_on_hyphens=False) for mistake in sheet.mistakes]
    if len(sheet.numbers_of("right")) == len(sheet.blanks):
        return "\n\n".join([*parts, "All your answers are right.\n"])
    episodes = [line for line in result.student.sheet.splitlines() if line.startswith("Episode ")]
    return "\n\n".join([*parts, "\n".join(["The working", *episodes]), key_text(result.exercise)])


def _table(result: Result, sheet: MarkedSheet) -> str:
    rows = []
    for number, (blank, typed, outcome) in enumerate(sheet.blanks, 1):
        yours = printable(typed if len(typed) <= _LONGEST_ANSWER else f"…{typed[-_LONGEST_ANSWER:]}")
        label, mark = blank_label(result.exercise, blank), f"{POINTS.get(outcome, 0):g}"
        rows.append(
            [
                f"[{number}] {label}",
                yours,
                right_text(result.exercise, blank),
                mark,
                _REMARKS.get(outcome, ""),
            ]
        )
    return text_table(Table(["blank", "yours", "right", "mark", ""], rows))


def _explained(mistake: NamedMistake) -> str:
    text = f"In {listed_blanks(mistake.blanks)}, it seems that you {mistake.words} ({mistake.name})."
    others = [name for name in dict.fromkeys(mistake.alike) if name != mistake.name]
    return text + f" The same numbers come from {' or '.join(others)}." * bool(others)
