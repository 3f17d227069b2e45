"""Marks one sheet: a mark for each blank, and the mistakes behind the wrong answers."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Literal, NamedTuple

from mctui.homework.checking.mistakes import MISTAKES, TD_MISTAKES
from mctui.homework.marking.exercise import OF_AVERAGES, OF_RETURNS, Blank, Exercise, Expected
from mctui.homework.marking.typed_answers import read_actions, read_number

Outcome = Literal["right", "follows", "rounded", "wrong", "empty", "unclear"]
POINTS: dict[Outcome, float] = {"right": 1, "follows": 1, "rounded": 0.5}
ROUNDED, SIGN, NOT_GREEDY, UNEXPLAINED = "rounded-too-much", "wrong-sign", "not-greedy", "unexplained"
_WORDS = {
    ROUNDED: "gave too few decimals",
    SIGN: "gave the right number with the wrong sign",
    NOT_GREEDY: "did not name the one action with the highest Q",
    UNEXPLAINED: "gave a number that no usual mistake explains, perhaps by an error in the arithmetic",
}
_RIVALS = {
    "q-learning": "used the highest Q of the next state, as Q-learning does",
    "sarsa": "used the Q of the next action taken, as Sarsa does",
}


class MarkedBlank(NamedTuple):
    blank: Blank
    typed: str
    outcome: Outcome


class NamedMistake(NamedTuple):
    name: str
    words: str
    blanks: list[int]  # those that it explains, from 1
    alike: Sequence[str] = ()  # other mistakes that explain them as well


class MarkedSheet(NamedTuple):
    blanks: list[MarkedBlank]
    mistakes: list[NamedMistake]

    @property
    def score(self) -> float:
        total = sum(POINTS.get(blank.outcome, 0) for blank in self.blanks)
        return int(total) if total == int(total) else total

    def numbers_of(self, outcome: Outcome) -> list[int]:
        return [number for number, blank in enumerate(self.blanks, 1) if blank.outcome == outcome]


def mark_sheet(exercise: Exercise, answers: Sequence[Sequence[str]], decimals: int) -> MarkedSheet:
    marker = _Marker(exercise, dict(zip(exercise.blanks, answers, strict=True)), decimals)
    blanks, found = list[MarkedBlank](), dict[str, NamedMistake]()
    for _, group in groupby(exercise.blanks, lambda blank: blank.part):
        part = [MarkedBlank(it, " and ".join(marker.typed[it]), marker.outcome(it, found)) for it in group]
        for mistake in list(marker.mistakes(part, found)):
            found.setdefault(mistake.name, mistake._replace(blanks=[])).blanks.extend(mistake.blanks)
        blanks += part
    # A number that a mistake explains may look like the right one rounded.
    spoiled = {number for name, mistake in found.items() if name != ROUNDED for number in mistake.blanks}
    blanks = [it._replace(outcome="wrong") if at in spoiled else it for at, it in enumerate(blanks, 1)]
    if not found:  # then only rounding has added up
        blanks = [it._replace(outcome="right") if it.outcome == "follows" else it for it in blanks]
    return MarkedSheet(blanks, list(found.values()))


class _Marker:
    def __init__(self, exercise: Exercise, typed: Mapping[Blank, Sequence[str]], decimals: int) -> None:
        self.exercise, self.typed, self._decimals = exercise, typed, decimals
        # A whole unit of the last decimal allows for cutting off, and for rounding on the way.
        self._slack = 1.05 * 10.0**-decimals
        self.own: dict[Blank, float] = {}
        for blank, texts in typed.items():
            numbers = [number for text in texts if (number := read_number(text)) is not None]
            if (
                blank.part != "greedy"
                and 0 < len(numbers) == len(texts)
                and self._near(min(numbers), max(numbers))
            ):
                self.own[blank] = numbers[0]
        # With one number in most blanks, any method would follow from it.
        steps = Counter(number for blank, number in self.own.items() if blank.part == "step")
        self._shows_method = max(steps.values(), default=0) <= max(2, steps.total() / 2)
        self._following = exercise.expected(self.own)

    def _near(self, one: float, other: float) -> bool:
        return abs(one - other) <= self._slack + 1e-12 * abs(other)

    def outcome(self, blank: Blank, earlier_mistakes: Collection[str]) -> Outcome:
        if not self.typed[blank]:
            return "empty"
        if blank.part == "greedy":
            return self._outcome_of_choice(blank, earlier_mistakes)
        if blank not in self.own:
            return "unclear"
        given, right, following = (
            self.own[blank],
            self.exercise.right.numbers[blank],
            self._following.numbers[blank],
        )
        if self._near(given, right):
            return "right"
        if self._shows_method and self._near(given, following):
            return "follows"
        rounded = (
            round(it + nudge, self._decimals - 1) for it in (right, following) for nudge in (-1e-12, 1e-12)
        )
        return "rounded" if self._shows_method and given and given in rounded else "wrong"

    def _outcome_of_choice(self, blank: Blank, earlier_mistakes: Collection[str]) -> Outcome:
        exercise = self.exercise
        known = [*exercise.problem.recorded.actions, *(exercise.problem.actions or {}).get(blank.state, ())]
        readings = {read_actions(text, known) for text in self.typed[blank]}
        if len(readings) > 1 or (named := readings.pop()) is None:
            return "unclear"
        if named == set(exercise.greedy(blank.state, exercise.right.q, self._slack)):
            return "right"
        # The student will have made the same mistakes in the Q for which no blank asks.
        tables = (self._following.q, exercise.expected(self.own, earlier_mistakes).q)
        by_own = any(named <= set(exercise.greedy(blank.state, q, self._slack)) for q in tables)
        return "follows" if self._shows_method and by_own else "wrong"

    def mistakes(self, part: list[MarkedBlank], earlier: Collection[str]) -> Iterator[NamedMistake]:
        wrong, rounded = ([it.blank for it in part if it.outcome == kind] for kind in ("wrong", "rounded"))
        if part[0].blank.part != "step" and not self._shows_method:
            return
        if part[0].blank.part == "greedy":
            yield from self._named(NOT_GREEDY, wrong)
            return
        answered = [it.blank for it in part if it.blank in self.own]
        if wrong and (found := self._best_explanation(answered, wrong + rounded, earlier)):
            yield found
            wrong, rounded = (
                [it for it in its if self._number(it) not in found.blanks] for its in (wrong, rounded)
            )
        flipped = [blank for blank in wrong if self._near(-self.own[blank], self._following.numbers[blank])]
        yield from self._named(SIGN, flipped)
        yield from self._named(ROUNDED, rounded)
        yield from self._named(UNEXPLAINED, [blank for blank in wrong if blank not in flipped])

    def _number(self, blank: Blank) -> int:
        return self.exercise.blanks.index(blank) + 1

    def _named(self, name: str, blanks: list[Blank]) -> list[NamedMistake]:
        return [NamedMistake(name, _WORDS[name], [*map(self._number, blanks)])] * bool(blanks)

    def _best_explanation(
        self, answered: list[Blank], wrong: list[Blank], earlier: Collection[str]
    ) -> NamedMistake | None:
        """A mistake must give all of a part's answers or, beside a few slips, two wrong ones or more."""
        fitting = []
        for name, words, numbers in self._hypotheses(answered[0]):
            fits = [blank for blank in answered if self._near(self.own[blank], numbers.get(blank, 0.0))]
            explained = [blank for blank in fits if blank in wrong]
            is_close = len(explained) > 1 and len(fits) >= 0.6 * len(answered)
            if len(fits) == len(answered) or is_close:
                fitting.append((len(fits), NamedMistake(name, words, [*map(self._number, explained)])))
        best = [mistake for count, mistake in fitting if count == max(count for count, _ in fitting)]
        best.sort(key=lambda mistake: mistake.name not in earlier)
        return best[0]._replace(alike=[other.name for other in best[1:]]) if best else None

    def _hypotheses(self, blank: Blank) -> Iterator[tuple[str, str, Mapping[Blank, float]]]:
        """Each mistake possible in the blank's part, the usual ones first, with the numbers it gives."""
        exercise, problem = self.exercise, self.exercise.problem
        if problem.method.bootstraps:
            for name, expected in self._other_algorithms():
                yield name, _RIVALS[name], expected.numbers
            for name, mistake in TD_MISTAKES.items():
                if mistake.is_possible(problem.method):
                    yield name, mistake.words, exercise.expected(self.own, [name]).numbers
            return
        method = problem.method.replace({"visits": "every"}) if blank.part == "every" else problem.method
        for name, mistake in MISTAKES.items():
            ways = [[name], [name, mistake.variant]][: 1 + bool(mistake.variant)]
            for way in ways * mistake.is_possible(method):
                if blank.part == "step" and mistake.part in OF_RETURNS:
                    yield name, mistake.words, exercise.returns_with(way)
                elif blank.part != "step" and mistake.part in OF_AVERAGES:
                    yield name, mistake.words, exercise.expected(self.own, way).numbers

    def _other_algorithms(self) -> Iterator[tuple[str, Expected]]:
        problem = self.exercise.problem
        for name in _RIVALS:
            if problem.algorithm not in ("td", name) and problem.is_one_step:
                rival = replace(self.exercise, problem=problem.by(name, step_size=problem.method.step_size))
                yield name, rival.expected(self.own)
