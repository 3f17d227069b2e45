"""What the paste screen shows for what was typed into it."""

import re
from typing import Literal, NamedTuple

from mctui import schema
from mctui.episodes.reading import parse_episodes
from mctui.episodes.recorded import Recorded
from mctui.errors import InputError, printable
from mctui.formats.documents.typeset import Heading, Table, text_table
from mctui.homework.checking.result import check_answers
from mctui.homework.estimate import Estimate, estimate_for
from mctui.homework.options import COUNTING, USES_ALL_ACTIONS
from mctui.homework.problem import pose, read_approach
from mctui.homework.worked_solution import worked_solution

AUTOMATIC = "auto"
_PANEL_WIDTH = 76
_OPTION = re.compile(r"--(layout|step-size|actions|algorithm|epsilon|visits|order)\b")
Tone = Literal["plain", "muted", "accent", "good", "bad"]


class PasteForm(NamedTuple):
    episodes: str
    algorithm: str = "monte-carlo"
    gamma: str = ""  # 1, or what the episodes state
    visits: str = "first"
    step_size: str = "mean"
    order: str = "backward"
    n_steps: str = "1"
    epsilon: str = "0.1"
    lambda_: str = "0"
    traces: str = "accumulating"
    actions: str = ""
    layout: str = AUTOMATIC
    initial: str = ""  # one number for all, or a table
    answers: str = ""

    @property
    def applicable(self) -> set[str]:
        """The fields that have a meaning for the chosen algorithm."""
        algorithm = self.algorithm.strip().lower()
        is_sarsa, is_monte_carlo = algorithm in ("td", "sarsa"), algorithm in ("monte-carlo", "")
        applies = {
            "algorithm": True,
            "gamma": True,
            "visits": is_monte_carlo,
            "step_size": algorithm not in COUNTING,
            "order": is_monte_carlo and self.step_size.strip() not in ("mean", ""),
            "n_steps": is_sarsa,
            "lambda_": is_sarsa,
            "traces": is_sarsa and bool(schema.parse_number(self.lambda_)),
            "epsilon": algorithm == "expected-sarsa",
            "actions": algorithm in USES_ALL_ACTIONS,
        }
        return {name for name, it in applies.items() if it}

    @property
    def options(self) -> dict[str, str]:
        """For `read_approach`. An empty field is left at its default."""
        given = {name: getattr(self, name) for name in self.applicable - {"actions"}}
        given["initial_q"] = "" if self.table else self.initial
        return {name: value for name, value in given.items() if value.strip()}

    @property
    def table(self) -> str | None:
        """The starting table, if the initial field holds one."""
        is_one_value = (
            self.initial.strip().lower() in ("", "none") or schema.parse_number(self.initial) is not None
        )
        return None if is_one_value else self.initial

    @property
    def listed_actions(self) -> str | None:
        return (self.actions.strip() or None) if "actions" in self.applicable else None


class ReportLine(NamedTuple):
    text: str
    tone: Tone = "plain"


NOTATIONS = [
    ReportLine("You can write episodes in any of these ways", "accent"),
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
        self._last: tuple[tuple[str, str, bool], Recorded] | None = None

    def report(self, form: PasteForm) -> PasteReport:
        if not form.episodes.strip():
            return PasteReport(
                None, NOTATIONS, [ReportLine("Type or paste episodes, one on each line.", "muted")]
            )
        try:
            approach = read_approach(form.options)
            recorded = self._read(form, approach.is_one_step)
            problem = pose(recorded, approach, form.table, form.listed_actions)
            problem.require_chain()
            result = estimate_for(problem)
        except InputError as error:
            return PasteReport(None, [], [_problem(error)], needs_layout="--layout" in str(error))
        doubts = [ReportLine(_sentence(_in_fields(doubt)), "accent") for doubt in problem.doubts()]
        notes = [
            ReportLine(note, "plain" if recorded.reading.inferred else "muted") for note in result.notes()
        ]
        notes += [ReportLine("")] * bool(recorded.reading.columns)
        return PasteReport(result, notes + _working(result), doubts + _check(result, form.answers))

    def _read(self, form: PasteForm, loose: bool) -> Recorded:
        layout, last = form.layout.strip().lower() or AUTOMATIC, self._last
        if last is None or last[0] != (form.episodes, layout, loose):
            recorded = parse_episodes(form.episodes, None if layout == AUTOMATIC else layout, loose)
            last = self._last = (form.episodes, layout, loose), recorded
        return last[1]


def _problem(error: InputError) -> ReportLine:
    return ReportLine(_sentence(_in_fields(printable(str(error)))), "bad")


def _in_fields(message: str) -> str:
    """The message with the screen's fields in place of the command's options."""
    message = message.replace("with --gamma", "in the gamma field").replace(
        "--initial:", "the initial values:"
    )
    return _OPTION.sub(lambda found: found[1].replace("-", " "), message)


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
            headings, *rows = _fitted(block)
            lines += [ReportLine(headings, "muted"), *map(ReportLine, rows), ReportLine("")]
    return [*lines, ReportLine(str(rule).replace("\n", " "), "muted")]


def _fitted(table: Table) -> list[str]:
    """The table's lines. If two columns of arithmetic do not fit, one goes under the other."""
    lines = text_table(table).split("\n")
    if max(map(len, lines)) <= _PANEL_WIDTH or table.headings[-2] not in ("target", "equation"):
        return lines
    *kept, last = table.headings
    blank = [""] * (len(kept) - 1)
    rows = []
    for *names, first, second in table.rows:
        rows += [[*names, first or second], *[[*blank, second]] * bool(first and second)]
    return text_table(Table([*kept[:-1], f"{kept[-1]}, and {last}"], rows)).split("\n")


def _check(result: Estimate, answers: str) -> list[ReportLine]:
    if not answers.strip():
        return [ReportLine("Type your answers above. If one is wrong, you will see why.", "muted")]
    try:
        check = check_answers(result, answers)
    except InputError as error:
        return [_problem(error)]
    if check:
        return [
            ReportLine(f"✓ {check.headline()}", "good"),
            *(ReportLine(it) for it in check.diagnosis()[:1]),
            *(ReportLine(it, "muted") for it in [*check.answers.notes, *check.listed_marks()]),
        ]
    wrong = "   ".join(mark for mark in check.listed_marks() if not mark.startswith("✓"))
    reasons = [*map(_in_fields, check.diagnosis()[bool(check.findings) :]), *check.answers.notes]
    return [
        ReportLine(wrong, "bad"),
        *(ReportLine(text) for reason in reasons for text in reason.split("\n")),
    ]
