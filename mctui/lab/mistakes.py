"""Checks answers, and names the mistakes that would have given them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

from mctui import schema
from mctui.engine.estimate import Estimate
from mctui.engine.method import Method
from mctui.files.answers import Answer, Key, label, rounding_slack
from mctui.lab.working import EXACT_STEPS, Episodes, Number, Row, equals, values_of, working, written
from mctui.notation import brief, counted

MISTAKES = {
    "last-visit": "kept the last visit, by marking visits during the backward pass",
    "every-visit": "counted every visit, where only the first was asked for",
    "first-visit": "counted only first visits, where every visit was asked for",
    "visit-by-state": "tested first visits on the state instead of the pair",
    "start-only": "updated only each episode's first step",
    "no-discount": "left gamma out",
    "discount-from-start": "counted the powers of gamma from the episode's start",
    "first-reward-discounted": "discounted the step's own reward too",
    "reward-shift": "used the next step's return as this one's",
    "forward-order": "applied the step size from the first step onward (some courses do teach this order)",
    "sum-not-mean": "did not divide by N",
    "count-from-one": "divided by N + 1",
}
# Tried only where none of those above fits, so that they add no coincidences to a plain diagnosis.
RARE_MISTAKES = {
    "reward-only": "used each step's reward in place of its return",
    "episode-return": "gave every step the return of its whole episode",
    "discount-once": "computed G + γ × reward in place of reward + γ × G",
    "return-not-reset": "carried G over from the episode before",
    "count-by-state": "kept N by state instead of by pair",
}
_USUAL_OPTIONS = {"gamma": (0.99, 0.95, 0.9, 0.8, 0.5), "step_size": ("mean", 0.5, 0.2, 0.1, 0.05, 0.01)}
SEARCHED_STEPS = 200_000
_MOST_LISTED = 20
_MOST_RETURNS = 5
_LONGEST_ANSWER = 10
_NOISE = 1e-9


class Mark(NamedTuple):
    answer: Answer
    right: Number

    @property
    def correct(self) -> bool:
        return _fits(self.answer, self.right)

    def __str__(self) -> str:
        name, given = label(self.answer.key), self.answer.text
        given = given if len(given) <= _LONGEST_ANSWER else brief(self.answer.value, 7)
        if self.correct:
            return f"✓ {name} {equals(self.right)}"
        return f"✗ {name} {equals(self.right)}, not {given.replace('-', '−')}"


class Finding(NamedTuple):
    """A mistake, and the first step of the backward pass at which it spoils a wrong answer."""

    name: str
    episode: int
    t: int
    departure: str

    def __str__(self) -> str:
        place = f"First in episode {self.episode} at t = {self.t}"
        return f"{self.name}: {(MISTAKES | RARE_MISTAKES)[self.name]}.\n  {place}: {self.departure}"


@dataclass(frozen=True, repr=False)
class Verdict:
    """True where all the answers are right."""

    marks: Sequence[Mark]
    findings: Sequence[Finding]
    unanswered: int
    searched: bool = True
    leads: Sequence[str] = ()  # where none of the usual mistakes fits

    @property
    def correct(self) -> bool:
        return all(mark.correct for mark in self.marks)

    @property
    def mistakes(self) -> list[str]:
        return [finding.name for finding in self.findings]

    def __bool__(self) -> bool:
        return self.correct

    def as_dict(self) -> dict[str, Any]:
        wrong = [mark for mark in self.marks if not mark.correct]
        return {
            "correct": self.correct,
            "mistakes": self.mistakes,
            "checked": len(self.marks),
            "unanswered": self.unanswered,
            "wrong": [
                {"state": it.key[0], "action": it.key[1], "given": it.value, "right": float(right)}
                for it, right in wrong
            ],
            "departures": [finding._asdict() for finding in self.findings],
            "leads": list(self.leads),
        }

    def headline(self) -> str:
        count, wrong = len(self.marks), sum(not mark.correct for mark in self.marks)
        if 0 < wrong < count:
            text = f"{wrong:,} of your {count:,} answers {'is' if wrong == 1 else 'are'} wrong."
        else:
            few = {1: "Your answer is", 2: "Both your answers are"}
            text = f"{few.get(count, f'All {count:,} of your answers are')} {'wrong' if wrong else 'right'}."
        return text + f" {counted(self.unanswered, 'value')} not answered." * bool(self.unanswered)

    def listed_marks(self) -> list[str]:
        """The wrong ones first, and of many answers only those."""
        marks = sorted(self.marks, key=lambda mark: mark.correct)
        marks = marks if len(marks) <= _MOST_LISTED else [mark for mark in marks if not mark.correct]
        rest = len(marks) - _MOST_LISTED
        return [*map(str, marks[:_MOST_LISTED]), *[f"… and {rest:,} more"] * (rest > 0)]

    def diagnosis(self) -> list[str]:
        if self.correct:
            return []
        if not self.searched:
            return [f"To have the mistake named, check again on at most {SEARCHED_STEPS:,} steps."]
        if not self.findings:
            return ["None of the usual mistakes gives all your answers.", *self.leads]
        lead = "This mistake gives" if len(self.findings) == 1 else "Each of these mistakes gives"
        return [f"{lead} all your answers:", *map(str, self.findings)]

    def __repr__(self) -> str:
        return "\n".join([self.headline(), *self.listed_marks(), *self.diagnosis()])


def check_answers(result: Estimate, answers: Sequence[Answer]) -> Verdict:
    searched = result.steps <= SEARCHED_STEPS
    episodes = list(result.recorded.episodes()) if searched else []
    exact = values_of(_rows(episodes, result.method, answers)) if result.steps <= EXACT_STEPS else {}
    marks = [Mark(it, exact[it.key] if exact else _learned(result, it.key)) for it in answers]
    tables = [result.by_state if is_v else result.by_pair for is_v in {it.key[1] is None for it in answers}]
    unanswered = sum(table.model.pair_count for table in tables if table) - len(answers)
    wrong = [mark.answer for mark in marks if not mark.correct]
    if not (wrong and searched):
        return Verdict(marks, [], unanswered, searched)
    search = _Search(episodes, result.method, answers, sorted(wrong, key=lambda it: _count(result, it.key)))
    has_pairs = any(answer.key[1] is not None for answer in answers)
    findings = search.findings(it for it in _possible(result.method) if has_pairs or it != "visit-by-state")
    return Verdict(marks, findings, unanswered, leads=[] if findings else search.leads())


class _Search:
    """Tries each explanation on the wrong answer with the fewest returns first, as nearly all fail there."""

    def __init__(
        self, episodes: Episodes, method: Method, answers: Sequence[Answer], wrong: list[Answer]
    ) -> None:
        self._episodes, self._method, self._answers = episodes, method, answers
        self._wrong, self._simplest = {answer.key for answer in wrong}, wrong[0]
        state = self._simplest.key[0]
        self._its_episodes = [it if any(step[0] == state for step in it) else [] for it in episodes]

    def findings(self, names: Iterable[str]) -> list[Finding]:
        def rows(mistake: str = "") -> Iterator[Row]:
            return _rows(self._episodes, self._method, self._answers, mistake)

        fitting = [name for name in names if self._gives_all(self._method, name)]
        return [found for name in fitting if (found := _first(name, rows(), rows(name), self._wrong))]

    def leads(self) -> list[str]:
        leads = [
            f"They are right for {option.replace('_', ' ')} {value}. If that was meant, check with it."
            for option, values in _USUAL_OPTIONS.items()
            for value in values
            if self._gives_all(self._method.replace({option: value}))
        ]
        rare = [f"A rarer one does. {finding}" for finding in self.findings(RARE_MISTAKES)]
        return leads + rare or [self._where_to_begin()]

    def _gives_all(self, method: Method, mistake: str = "") -> bool:
        few = self._episodes if mistake == "return-not-reset" else self._its_episodes
        for episodes, answers in ((few, [self._simplest]), (self._episodes, self._answers)):
            values = values_of(_rows(episodes, method, answers, mistake))
            if not all(_fits(answer, values[answer.key]) for answer in answers):
                return False
        return True

    def _where_to_begin(self) -> str:
        key = self._simplest.key
        rows = _rows(self._its_episodes, self._method, [self._simplest])
        returns = [
            f"{written(it.g)} (episode {it.episode}, t = {it.t})"
            for it in rows
            if it.key == key and it.counts
        ]
        listed = ", ".join(returns[:_MOST_RETURNS]) + ", …" * (len(returns) > _MOST_RETURNS)
        return f"Begin with {label(key)}. It comes from {counted(len(returns), 'return')}: {listed}"


def _rows(episodes: Episodes, method: Method, answers: Sequence[Answer], mistake: str = "") -> Iterator[Row]:
    """The working of Q, of V or of both, as the answers need."""
    tables = sorted({answer.key[1] is None for answer in answers})
    return chain.from_iterable(working(episodes, method, by_state, mistake) for by_state in tables)


def _count(result: Estimate, key: Key) -> int:
    state, action = key
    return int(result.state_n[state] if action is None else result.n[state][action])


def likely_mistakes(episodes: Episodes, method: Method, answer: str, t: int, of_return: bool) -> list[str]:
    """The mistakes behind a wrong return, or new Q, typed for step `t` of the last episode."""
    given = Answer(("", None), schema.number(answer, "the answer"), rounding_slack(answer), answer)

    def gives_it(mistake: str) -> bool:
        rows = working(episodes, method, False, mistake)
        row = next(row for row in rows if (row.episode, row.t) == (len(episodes), t))
        return _fits(given, row.g if of_return else row.value)

    return [] if gives_it("") else [name for name in _possible(method) if gives_it(name)]


def _learned(result: Estimate, key: Key) -> Number:
    state, action = key
    return result.v[state] if action is None else result.q[state][action]


def _fits(answer: Answer, value: Number) -> bool:
    return bool(abs(answer.value - float(value)) <= answer.slack + _NOISE * max(1, abs(answer.value)))


def _possible(method: Method) -> list[str]:
    ruled_out = {f"{method.visits}-visit"}
    ruled_out |= {"forward-order"} if method.step_size == "mean" else {"sum-not-mean", "count-from-one"}
    if method.gamma == 1:
        ruled_out |= {"no-discount", "discount-from-start", "first-reward-discounted"}
    return [name for name in MISTAKES if name not in ruled_out]


def _first(name: str, right: Iterable[Row], mistaken: Iterable[Row], wrong: set[Key]) -> Finding | None:
    """The first departure that lasts to its episode's end. Swapping two equal returns is none."""
    # Side by side for each key, as forward order meets the keys in another order.
    rows: dict[Key, list[Row]] = {key: [] for key in wrong}
    for row in reversed([row for row in mistaken if row.key in wrong]):
        rows[row.key].append(row)
    beside = [(row, rows[row.key].pop()) for row in right if row.key in wrong]
    ends_apart = {(row.key, row.episode): _differ(row.value, yours.value) for row, yours in beside}
    for row, yours in beside:
        if ends_apart[row.key, row.episode] and (departure := _departure(row, yours)):
            return Finding(name, row.episode, row.t, departure)
    return None


def _differ(right: Number, yours: Number) -> bool:
    return bool(abs(right - yours) > _NOISE * abs(right))


def _departure(right: Row, yours: Row) -> str:
    name = label(right.key)
    if yours.t != right.t:
        return f"{name} should take this return, {written(right.g)}, before that of t = {yours.t}."
    if right.counts and not yours.counts:
        return f"its return, {written(right.g)}, should count for {name}, but is skipped."
    if yours.counts and not right.counts:
        first = f"the first visit was at t = {right.first_t}"
        return f"its return, {written(yours.g)}, is counted for {name}, but {first}."
    if right.counts and right.g != yours.g:
        return f"the return for {name} should be {written(right.g)}, not {written(yours.g)}."
    if _differ(right.value, yours.value):
        return f"{name} should become {written(right.value)}, not {written(yours.value)}."
    return ""
