"""The marks of a class. A sheet that is missing, doubled or unreadable gets no score, and never a 0."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple

from mctui.errors import quoted
from mctui.homework.marking.class_folder import ClassRecord, Student
from mctui.homework.marking.exercise import Exercise
from mctui.homework.marking.handed_in import HandedIn, read_folder
from mctui.homework.marking.marks import UNEXPLAINED, MarkedSheet, mark_sheet
from mctui.homework.marking.sheet_text import blank_label
from mctui.homework.marking.typed_answers import find_answers

Status = Literal["marked", "check", "missing", "doubled", "unreadable"]
MISSING, UNTOUCHED = "No sheet was found.", "Nothing was filled in."


@dataclass(frozen=True)
class Result:
    student: Student
    exercise: Exercise
    status: Status
    files: list[str]
    note: str = ""
    sheet: MarkedSheet | None = None

    @property
    def score(self) -> float | None:
        return self.sheet.score if self.sheet else None

    @property
    def mistakes(self) -> list[str]:
        return [mistake.name for mistake in self.sheet.mistakes] if self.sheet else []

    def as_dict(self) -> dict[str, Any]:
        return {
            "name": self.student.name,
            "score": self.score,
            "out_of": len(self.student.blanks),
            "mistakes": self.mistakes,
            "status": self.status,
            "note": self.note,
            "files": self.files,
        }


class ClassResults(NamedTuple):
    results: list[Result]  # in the roster's order
    unowned: list[HandedIn]

    def commonest_mistakes(self) -> list[tuple[str, str, int]]:
        """Each with its meaning, and how many students made it."""
        made = (
            (it.name, it.words) for result in self.results if result.sheet for it in result.sheet.mistakes
        )
        counts = [(*mistake, count) for mistake, count in Counter(made).most_common()]
        return sorted(counts, key=lambda it: it[0] == UNEXPLAINED)  # which is many different slips

    def problems(self) -> list[str]:
        """A line for all that the lecturer has to look at, but for sheets that are missing or untouched."""
        noted = (it for it in self.results if it.note not in ("", MISSING, UNTOUCHED))
        lines = [f"{it.student.name}: {it.note}" for it in noted]
        return [*lines, *(f"{it.file} was not marked: {it.problem}" for it in self.unowned)]


class _Attempt(NamedTuple):
    file: str
    sheet: MarkedSheet | None
    doubt: str

    @property
    def is_untouched(self) -> bool:
        return bool(self.sheet and not self.doubt and not any(blank.typed for blank in self.sheet.blanks))


def mark_class(record: ClassRecord, class_folder: Path, answers: Path) -> ClassResults:
    by_owner: dict[int | None, list[HandedIn]] = defaultdict(list)
    for handed_in in read_folder(answers, class_folder, record.students):
        by_owner[handed_in.owner].append(handed_in)
    results = [_result(record, student, by_owner[at]) for at, student in enumerate(record.students)]
    return ClassResults(results, by_owner[None])


def _result(record: ClassRecord, student: Student, files: list[HandedIn]) -> Result:
    exercise, names = record.exercise(student), [it.file for it in files]
    if not files:
        return Result(student, exercise, "missing", names, MISSING)
    attempts = [_attempt(record, student, exercise, it) for it in files]
    notes = [f"{it.file} was not marked: {it.doubt}" for it in attempts if not it.sheet]
    # An untouched copy beside a filled-in one, or the same answers twice, leave no doubt.
    readable = [it for it in attempts if it.sheet]
    filled = [it for it in readable if not it.is_untouched] or readable
    sheets = {it.file: it.sheet for it in filled if it.sheet}
    if not sheets:
        return Result(student, exercise, "unreadable", names, " ".join(notes))
    if len({tuple(sheet.blanks) for sheet in sheets.values()}) > 1:
        scores = ", ".join(f"{file} earns {sheet.score:g}" for file, sheet in sheets.items())
        notes.append(f"The sheets differ: {scores}. Keep one, and mark again.")
        return Result(student, exercise, "doubled", names, " ".join(notes))
    first = filled[0]
    notes += [f"In {first.file}, {first.doubt}"] * bool(first.doubt)
    status: Status = "check" if notes else "marked"
    if len(readable) > 1:
        others = ", ".join(it.file for it in readable if it is not first)
        notes.append(f"{first.file} was marked. Also handed in, with the same answers or none: {others}.")
    notes += [UNTOUCHED] * first.is_untouched
    return Result(student, exercise, status, names, " ".join(notes), first.sheet)


def _attempt(record: ClassRecord, student: Student, exercise: Exercise, handed_in: HandedIn) -> _Attempt:
    if handed_in.problem:
        return _Attempt(handed_in.file, None, handed_in.problem)
    labels = [blank_label(exercise, blank) for blank in student.blanks]
    filled = find_answers(handed_in.text, labels, student.sheet)
    stray = quoted(filled.stray[0]) if filled.stray else ""
    sheet, doubts = mark_sheet(exercise, filled.answers, record.decimals), []
    unread = [*(blank.typed for blank in sheet.blanks if blank.outcome == "unclear"), *filled.stray]
    if all(blank.outcome in ("empty", "unclear") for blank in sheet.blanks) and (unread or not filled.found):
        example = f" It has, for example, {quoted(unread[0])}." if unread else ""
        return _Attempt(handed_in.file, None, f"no answer to any blank could be read.{example}")
    if unclear := sheet.numbers_of("unclear"):
        listed = ", ".join(f"[{it}] {quoted(sheet.blanks[it - 1].typed)}" for it in unclear[:4])
        doubts.append(f"no mark was given for what could not be read: {listed}{', …' * (len(unclear) > 4)}.")
    if (empty := sheet.numbers_of("empty")) and (stray or filled.found < len(labels)):
        why = f"the line {stray} belongs to no blank" if stray else "not all the blanks' lines are there"
        doubts.append(f"no answer was found for {listed_blanks(empty)}, and {why}.")
    return _Attempt(handed_in.file, sheet, " Also, ".join(doubts))


def listed_blanks(numbers: list[int]) -> str:
    return ", ".join(f"[{number}]" for number in numbers)
