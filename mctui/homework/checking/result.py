"""Checks a user's answers: which are wrong and why, or how much a pass proves."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

from mctui.homework.answers.matching import Answer, AnswerSet, read_answers
from mctui.homework.checking.mistakes import KEYED_BY_NEXT_STATE, RARE, RAREST, USUAL, Finding
from mctui.homework.checking.monte_carlo_search import MonteCarloSearch
from mctui.homework.checking.search import MistakeSearch, Values
from mctui.homework.checking.td_search import TdSearch
from mctui.homework.estimate import Estimate
from mctui.homework.keys import label
from mctui.homework.working.numbers import EXACT_STEPS, Number, equals
from mctui.notation import brief, counted

BROKEN_CHAIN = "states-do-not-chain"
_MOST_LISTED = 20
_MOST_PAIRS = 3
_LONGEST_ANSWER = 10


class MarkedAnswer(NamedTuple):
    answer: Answer
    right: Number  # None for what never occurred

    @property
    def correct(self) -> bool:
        return self.right is not None and self.answer.fits(float(self.right))

    def __str__(self) -> str:
        name, given = label(self.answer.key), self.answer.text
        given = (given if len(given) <= _LONGEST_ANSWER else brief(self.answer.value, 7)).replace("-", "−")
        if self.right is None:
            return f"✗ {name} never occurs, so it cannot be {given}"
        if self.correct:
            return f"✓ {name} {equals(self.right)}"
        return f"✗ {name} {equals(self.right)}, " + (f"not {given}" if given else "but is missing")

    def as_dict(self) -> dict[str, Any]:
        (state, action), right = self.answer.key, None if self.right is None else float(self.right)
        given = self.answer.value if self.answer.is_number else None
        return {"state": state, "action": action, "given": given, "right": right}


@dataclass(frozen=True, repr=False)
class CheckResult:
    """The result of `mctui.check`. It is true if all the answers are right.

    Attributes:
        correct: The same as its truth value.
        wrong: The wrong answers, each with the right value.
        mistakes, pairs, cannot_tell: See these properties.
        leads: Other explanations of wrong answers, and where to begin looking.
        unanswered: How many values were not given.
    """

    result: Estimate
    answers: AnswerSet
    marks: Sequence[MarkedAnswer]
    findings: Sequence[Finding] = ()
    leads: Sequence[str] = ()

    @cached_property
    def wrong(self) -> list[MarkedAnswer]:
        return [mark for mark in self.marks if not mark.correct]

    @property
    def correct(self) -> bool:
        return not self.wrong and not self.result.problem.is_broken

    @property
    def unanswered(self) -> int:
        return self.answers.unanswered

    @property
    def mistakes(self) -> list[str]:
        """The names of the mistakes that each give all the answers."""
        return [finding.names[0] for finding in self.findings if len(finding.names) == 1]

    @property
    def pairs(self) -> list[list[str]]:
        """The pairs of mistakes that together give all the answers."""
        return [list(finding.names) for finding in self.findings if len(finding.names) == 2]

    @cached_property
    def cannot_tell(self) -> list[str] | None:
        """The usual mistakes that would have passed too. None where there are too many steps to try them."""
        if not self.correct:
            return []
        return self._search.passing() if self._is_searched else None

    @cached_property
    def _search(self) -> MistakeSearch:
        return _search(self.result, self.answers.given)

    @property
    def _is_searched(self) -> bool:
        return self.result.steps <= self._search.most_steps

    def __bool__(self) -> bool:
        return self.correct

    def as_dict(self) -> dict[str, Any]:
        """What `mctui estimate --check --json` prints under `check`."""
        return {
            "correct": self.correct,
            "mistakes": self.mistakes,
            "pairs": self.pairs,
            "cannot_tell": self.cannot_tell,
            "checked": len(self.marks),
            "unanswered": self.unanswered,
            "wrong": [mark.as_dict() for mark in self.wrong],
            "departures": [
                {"name": " + ".join(it.names), "episode": it.episode, "t": it.t, "departure": it.departure}
                for it in self.findings
            ],
            "leads": list(self.leads),
            "notes": self.answers.notes,
        }

    def headline(self) -> str:
        """One sentence on how many answers are wrong."""
        if self.result.problem.is_broken:
            return "The steps do not follow on from one another, so no values from them can be trusted."
        count, wrong = len(self.marks), len(self.wrong)
        lacking = sum(not mark.answer.text for mark in self.wrong)
        if 0 < wrong < count:
            text = f"{wrong:,} of your {count:,} answers {'is' if wrong == 1 else 'are'} wrong"
        else:
            few = {1: "Your answer is", 2: "Both your answers are"}
            text = f"{few.get(count, f'All {count:,} of your answers are')} {'wrong' if wrong else 'right'}"
        if lacking:
            return f"{text} or missing."
        return f"{text}." + f" {counted(self.unanswered, 'value')} not answered." * bool(self.unanswered)

    def listed_marks(self) -> list[str]:
        """A line for each answer, wrong ones first. Of many answers, only the wrong ones."""
        marks = (
            sorted(self.marks, key=lambda it: it.correct) if len(self.marks) <= _MOST_LISTED else self.wrong
        )
        rest = len(marks) - _MOST_LISTED
        return [*map(str, marks[:_MOST_LISTED]), *[f"… and {rest:,} more"] * (rest > 0)]

    def diagnosis(self) -> list[str]:
        """Lines that name the mistakes or, after a pass, the mistakes that would have passed too."""
        if self.result.problem.is_broken:
            return ["The episodes show this mistake:", f"{BROKEN_CHAIN}: {self.findings[0].departure}"]
        if not self._is_searched:
            aim = "learn which mistakes would pass too" if self.correct else "have the mistake named"
            return [f"To {aim}, check again on at most {self._search.most_steps:,} steps."]
        if self.correct:
            return self._what_a_pass_misses()
        if not self.findings:
            return ["None of the usual mistakes gives all your answers.", *self.leads]
        count, shown = len(self.findings), self.findings[:_MOST_PAIRS] if self.pairs else self.findings
        if self.pairs:
            lead = (
                "These two mistakes together give" if count == 1 else "Each of these pairs of mistakes gives"
            )
        elif all(finding.t is None for finding in self.findings):
            lead = "Another algorithm gives"
        else:
            lead = "This mistake gives" if count == 1 else "Each of these mistakes gives"
        more = [f"… and {count - len(shown)} more. Check more answers to tell them apart."] * (
            count > len(shown)
        )
        return [f"{lead} all your answers:", *map(str, shown), *more, *self.leads]

    def _what_a_pass_misses(self) -> list[str]:
        if not self.cannot_tell:
            return []
        if not self.result.recorded.reward.any():
            advice = "No step has a reward, so this check shows little."
        elif self.unanswered:
            advice = "Give more answers to test for more mistakes."
        else:
            advice = "Episodes that repeat a state and action, with other rewards, would test more."
        hidden = ", ".join(self.cannot_tell)
        return [f"This check cannot tell a right solution from one with a mistake: {hidden}.", advice]

    def text(self) -> str:
        """The whole report."""
        return "\n".join([self.headline(), *self.listed_marks(), *self.diagnosis(), *self.answers.notes])

    def __repr__(self) -> str:
        return "\n".join([self.text(), *self.result.notes()])


def check_answers(result: Estimate, source: object) -> CheckResult:
    """`source` is the user's values, in any form that `read_values` reads."""
    visits = {key: n for key, _, n in result.entries()}
    answers = read_answers(source, result.recorded, visits, result.method.initial_q)
    if result.problem.is_broken and (found := result.recorded.chain_break):
        finding = Finding((BROKEN_CHAIN,), "", result.recorded.number(found.episode), found.t, found.problem)
        return CheckResult(result, answers, [], [finding])
    right: Values = {key: value for key, value, _ in result.entries()}
    search = _search(result, answers.given)
    if result.steps <= min(EXACT_STEPS, search.most_steps):
        right = search.right_values()
    check = CheckResult(result, answers, [MarkedAnswer(it, right.get(it.key)) for it in answers.given])
    if check.wrong and result.steps <= search.most_steps:
        check = _diagnosed(check)
    if answers.typo and not any(KEYED_BY_NEXT_STATE in finding.names for finding in check.findings):
        raise answers.typo
    return check


def _search(result: Estimate, answers: Sequence[Answer], wrong: Sequence[Answer] = ()) -> MistakeSearch:
    kind = MistakeSearch if result.counted else TdSearch if result.method.bootstraps else MonteCarloSearch
    return kind(result, answers, wrong)


def _diagnosed(check: CheckResult) -> CheckResult:
    search = _search(check.result, check.answers.given, [mark.answer for mark in check.wrong])
    if usual := search.singles(USUAL):
        return replace(check, findings=usual)
    leads = search.other_options()
    findings = search.singles(RARE)
    # On a long log a fit with another option is no coincidence, and searching on would be slow.
    if not findings and not (leads and check.result.steps > search.paired_steps):
        findings = search.singles(RAREST) or search.pairs()
    if not findings and not leads:
        leads = (
            _without_blanks(check)
            or search.other_step_sizes()
            or [search.where_to_begin(), *search.untried()]
        )
    return replace(check, findings=findings, leads=leads)


def _without_blanks(check: CheckResult) -> list[str]:
    """For a table with missing entries, a diagnosis of the numbers that it does have."""
    numbers = [mark.answer for mark in check.marks if mark.answer.is_number]
    wrong = [mark.answer for mark in check.wrong if mark.answer.is_number]
    if not numbers or len(numbers) == len(check.marks):
        return []
    if not wrong:
        return ["The numbers that you gave are right. A table needs a number for all that was visited."]
    search = _search(check.result, numbers, wrong)
    findings = search.singles(USUAL) or search.singles(RARE) or search.singles(RAREST)
    return [f"The numbers that you did give fit this one. {finding}" for finding in findings]
