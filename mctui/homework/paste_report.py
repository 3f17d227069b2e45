"""What the paste screen shows for what was typed into it."""

from typing import Literal, NamedTuple

from mctui.episodes.reading import parse_episodes
from mctui.episodes.recorded import Recorded
from mctui.errors import InputError, printable
from mctui.formats.documents.typeset import Heading, Table, text_table
from mctui.homework.answers.matching import read_answers
from mctui.homework.checking.result import check_answers
from mctui.homework.estimate import Estimate, estimate_by, method_for
from mctui.homework.worked_solution import worked_solution

AUTOMATIC = "auto"
Tone = Literal["plain", "muted", "accent", "good", "bad"]


class PasteForm(NamedTuple):
    episodes: str
    gamma: str = ""  # 1, or what the episodes state
    visits: str = "first"
    step_size: str = "mean"
    initial_q: str = "none"
    layout: str = AUTOMATIC
    answers: str = ""

    @property
    def options(self) -> dict[str, str]:
        """An empty field is left at its default."""
        given = {name: getattr(self, name) for name in ("gamma", "visits", "step_size", "initial_q")}
        return {name: value for name, value in given.items() if value.strip()}


class ReportLine(NamedTuple):
    text: str
    tone: Tone = "plain"


_NOTATIONS = [
    ReportLine("Any of these will do", "accent"),
    ReportLine("  (s0, go, 2) -> (s1, go, 4) -> end"),
    ReportLine("  s0, go, 2, s1, go, 4"),
    ReportLine("  A+3 -> A+2 -> B-4 -> end"),
    ReportLine("  [((13, 2, True), 1, 0.0), ((20, 2, True), 0, 1.0)]"),
    ReportLine("  t=0 state=4 action=1 reward=-1 done=False"),
    ReportLine("or LaTeX, or a log in CSV or JSON with a row for each step.", "muted"),
]


class PasteReport(NamedTuple):
    result: Estimate | None  # None where the episodes or the options are at fault
    working: list[ReportLine]
    remarks: list[ReportLine]
    needs_layout: bool = False


class PasteReporter:
    """Works out the report for a form. It parses the episodes again only if they have changed."""

    def __init__(self) -> None:
        self._last: tuple[tuple[str, str], Recorded] | None = None

    def report(self, form: PasteForm) -> PasteReport:
        if not form.episodes.strip():
            return PasteReport(
                None, _NOTATIONS, [ReportLine("Type or paste episodes, one to a line.", "muted")]
            )
        try:
            recorded = self._read(form)
            recorded.require_chain()
            result = estimate_by(method_for(recorded, form.options), recorded)
        except InputError as error:
            return PasteReport(None, [], [_problem(error)], needs_layout="--layout" in str(error))
        doubts = [ReportLine(_sentence(doubt), "accent") for doubt in result.recorded.doubts()]
        notes = [
            ReportLine(note, "plain" if recorded.reading.inferred else "muted") for note in result.notes()
        ]
        notes += [ReportLine("")] * bool(recorded.reading.columns)
        return PasteReport(result, notes + _working(result), doubts + _check(result, form.answers))

    def _read(self, form: PasteForm) -> Recorded:
        layout, last = form.layout.strip().lower() or AUTOMATIC, self._last
        if last is None or last[0] != (form.episodes, layout):
            recorded = parse_episodes(form.episodes, None if layout == AUTOMATIC else layout)
            last = self._last = (form.episodes, layout), recorded
        return last[1]


def _problem(error: InputError) -> ReportLine:
    text = (
        printable(str(error))
        .replace("--layout", "layout")
        .replace("--gamma", "the gamma field")
        .replace("--step-size", "the step size")
    )
    return ReportLine(_sentence(text), "bad")


def _sentence(text: str) -> str:
    return text[0].upper() + text[1:]


def _working(result: Estimate) -> list[ReportLine]:
    try:
        _, rule, *blocks = worked_solution(result)
    except InputError as error:
        return [ReportLine(str(error), "muted")]
    lines = []
    for block in blocks:
        if isinstance(block, Heading):
            lines.append(ReportLine(block.text, "accent"))
        elif isinstance(block, Table):
            headings, *rows = text_table(block).split("\n")
            lines += [ReportLine(headings, "muted"), *map(ReportLine, rows), ReportLine("")]
    return [*lines, ReportLine(str(rule).replace("\n", " "), "muted")]


def _check(result: Estimate, answers: str) -> list[ReportLine]:
    if not answers.strip():
        return [
            ReportLine("Type your own values above to have them checked, and any mistake named.", "muted")
        ]
    try:
        check = check_answers(result, read_answers(answers, result))
    except InputError as error:
        return [_problem(error)]
    if check:
        return [
            ReportLine(f"✓ {check.headline()}", "good"),
            *(ReportLine(it) for it in check.diagnosis()[:1]),
            *(ReportLine(it, "muted") for it in [*check.answers.notes, *check.listed_marks()]),
        ]
    wrong = "   ".join(mark for mark in check.listed_marks() if not mark.startswith("✓"))
    reasons = check.diagnosis()[bool(check.findings) :] + check.answers.notes
    return [
        ReportLine(wrong, "bad"),
        *(ReportLine(text) for reason in reasons for text in reason.split("\n")),
    ]
