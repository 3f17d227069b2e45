"""The search for what explains a user's answers: a mistake, two of them, or another algorithm or option."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import combinations, islice, product

from mctui.engine.method import spelled
from mctui.errors import InputError
from mctui.homework.answers.matching import NOISE, Answer
from mctui.homework.checking.mistakes import RARE, USUAL, Finding, Mistake
from mctui.homework.estimate import Estimate, learn
from mctui.homework.keys import Key, label
from mctui.homework.options import COUNTING, USES_ALL_ACTIONS
from mctui.homework.problem import Problem
from mctui.homework.working.monte_carlo import UNNAMED_END
from mctui.homework.working.numbers import Number, recognised

SEARCHED_STEPS = 200_000
_GUESSED_STEPS = 1000  # up to which other algorithms are also tried with the usual step sizes
_STEP_SIZES = (0.5, 0.2, 0.1, 0.05, 0.01)
_EPSILONS = (0.1, 0.2, 0.05, 0.5, 1.0)
_GAMMAS = (1, 0.99, 0.95, 0.9, 0.8, 0.5)

Values = Mapping[Key, Number]  # of the keys that were updated
Departure = tuple[int, int, str]  # the episode from 0, t, and what goes wrong there


class MistakeSearch:
    """What all algorithms share. Subclasses add an algorithm's own mistakes; batch-td and model have none."""

    mistakes: Mapping[str, Mistake] = {}
    most_steps = SEARCHED_STEPS
    paired_steps = SEARCHED_STEPS

    def __init__(self, result: Estimate, answers: Sequence[Answer], wrong: Sequence[Answer] = ()) -> None:
        self._result, self._problem, self._answers = result, result.problem, answers
        self._wrong = {answer.key for answer in wrong}
        self._by_states = sorted({answer.key[1] is None for answer in answers})
        visits = {key: n for key, _, n in result.entries()}
        self._simplest = min(wrong or answers, key=lambda it: (not visits.get(it.key), visits.get(it.key, 0)))

    def right_values(self) -> Values:
        """In fractions."""
        return {key: recognised(value) for key, value, _ in self._result.entries()}

    def _gives_all(self, mistakes: Collection[str]) -> bool:
        raise NotImplementedError

    def _departure(self, mistakes: Collection[str]) -> Departure | None:
        raise NotImplementedError

    def _possible(self, ranks: Collection[int], in_pairs: bool = False) -> list[str]:
        method = self._problem.method
        return [name for name, it in self.mistakes.items() if it.rank in ranks and it.is_possible(method)]

    def passing(self) -> list[str]:
        """The usual mistakes that give the same answers as the right working."""
        return [name for name in self._possible([USUAL]) if self._gives_all([name])]

    def singles(self, rank: int) -> list[Finding]:
        findings = self._findings((name,) for name in self._possible([rank]))
        return findings + (self._other_algorithms() if rank == RARE else [])

    def pairs(self) -> list[Finding]:
        if self._result.steps > self.paired_steps:
            return []
        pairs = combinations(self._possible({it.rank for it in self.mistakes.values()}, in_pairs=True), 2)
        return self._findings(it for it in pairs if self.mistakes[it[0]].part != self.mistakes[it[1]].part)

    def other_options(self) -> list[str]:
        problem, method = self._problem, self._problem.method
        options: dict[str, Iterable[object]] = {"gamma": _GAMMAS[not self._result.counted :]}
        if not self._result.counted:
            options["step_size"] = ("mean", *_STEP_SIZES)
        if method.algorithm == "sarsa":
            options |= {"n_steps": (1, 2, 3, 4, 5), "lambda": (0, 0.5, 0.8, 0.9, 1)}
        if method.algorithm == "expected-sarsa":
            options["epsilon"] = _EPSILONS
        fitting = []
        for option, values in options.items():
            right = (
                it
                for it in values
                if self._is_right_for(replace(problem, method=method.replace({option: it})))
            )
            # Once n steps reach the end, more of them change nothing.
            fitting += [
                f"{option.replace('_', ' ')} {it}" for it in islice(right, 1 if option == "n_steps" else None)
            ]
        if problem.algorithm in USES_ALL_ACTIONS and problem.actions:
            fitting += ["--actions seen"] * self._is_right_for(replace(problem, actions={}))
        if problem.initial:
            fitting += ["no starting table"] * self._is_right_for(replace(problem, initial={}))
        return [f"They are right for {it}. If that was meant, check with it." for it in fitting]

    def other_step_sizes(self) -> list[str]:
        """For a user who gave neither the algorithm nor its step size."""
        if self._problem.method.step_size != "mean" or self._result.steps > _GUESSED_STEPS:
            return []
        fitting = (it for size in _STEP_SIZES for it in self._rivals(size, ("sarsa", *USES_ALL_ACTIONS)))
        return [f"They are right for {name}. If that was meant, check with {how}." for name, how in fitting]

    def untried(self) -> list[str]:
        too_many = [f"Two mistakes at once are tried only on at most {self.paired_steps:,} steps."]
        return too_many * (self._result.steps > self.paired_steps)

    def where_to_begin(self) -> str:
        return (
            f"Begin with {label(self._simplest.key)}, and compare your calculation with the worked solution."
        )

    def _findings(self, candidates: Iterable[tuple[str, ...]]) -> list[Finding]:
        findings = []
        for names in candidates:
            ways = [names, *((*names, variant) for name in names if (variant := self.mistakes[name].variant))]
            if (way := next(filter(self._gives_all, ways), None)) and (found := self._departure(way)):
                episode, t, departure = found
                words = "; and ".join(self.mistakes[name].words for name in names)
                findings.append(Finding(names, words, self._problem.recorded.number(episode), t, departure))
        return findings

    def _other_algorithms(self) -> list[Finding]:
        size, own = self._problem.method.step_size, self._problem.algorithm
        stepping = (
            ()
            if isinstance(size, str) and not self._problem.method.bootstraps
            else ("sarsa", *USES_ALL_ACTIONS)
        )
        return [
            Finding(
                (name,),
                f"your answers are right for this algorithm, and not for {own}",
                None,
                None,
                f"If that was meant, check with {how}.",
            )
            for name, how in self._rivals(size, ("monte-carlo", *stepping, *COUNTING))
        ]

    def _rivals(self, step_size: object, algorithms: Iterable[str]) -> Iterator[tuple[str, str]]:
        """The other algorithms that give all the answers, each with the options under which it does."""
        own = "sarsa" if self._problem.algorithm == "td" else self._problem.algorithm
        fitted: set[str] = set()
        for algorithm in algorithms:
            # These pairs are the same algorithm where the actions make no difference.
            if (
                algorithm == own
                or {"expected-sarsa": "q-learning", "model": "batch-td"}.get(algorithm) in fitted
            ):
                continue
            for options in self._variants(algorithm, step_size):
                if self._is_right_for(self._problem.by(algorithm, **options)):
                    fitted.add(algorithm)
                    name = "td" if algorithm == "sarsa" and self._by_states == [True] else algorithm
                    flags = (f" --{key.replace('_', '-')} {spelled(value)}" for key, value in options.items())
                    yield name, f"--algorithm {name}{''.join(flags)}"
                    break

    def _variants(self, algorithm: str, step_size: object) -> list[dict[str, object]]:
        if algorithm in COUNTING:
            return [{}]
        if algorithm == "monte-carlo":
            sizes: list[dict[str, object]] = [
                {"step_size": step_size},
                {"step_size": step_size, "order": "forward"},
                {},
            ]
            return [size | visits for size, visits in product(sizes, [{}, {"visits": "every"}])]
        if algorithm == "expected-sarsa":
            return [{"step_size": step_size, "epsilon": epsilon} for epsilon in _EPSILONS]
        return [{"step_size": step_size}]

    def _is_right_for(self, problem: Problem) -> bool:
        uses_all = problem.algorithm in USES_ALL_ACTIONS
        if problem.is_broken or (uses_all and not problem.recorded.actions):
            return False
        if problem.algorithm == "batch-td" and False in self._by_states:  # it has no Q
            return False
        # If nobody said which actions there are, the user may or may not have counted untried ones.
        for with_untried in (False, True) if uses_all and problem.actions is None else (False,):
            with suppress(InputError):
                entries = learn(problem, with_untried).entries()
                values = {key: value for key, value, n in entries if n or (uses_all and key[1] is None)}
                if self._fit(values, problem):
                    return True
        return False

    def _fit(self, values: Values, problem: Problem) -> bool:
        has_number = any(it.is_number and (it.occurs or it.key in values) for it in self._answers)
        return has_number and all(gives(answer, values, problem) for answer in self._answers)


def gives(answer: Answer, values: Values, problem: Problem) -> bool:
    if not answer.is_number:  # a table may lack what was never updated
        return answer.key not in values
    if answer.key not in values and not answer.occurs:  # an end that the episodes do not name has any name
        return (UNNAMED_END, answer.key[1]) in values
    return answer.fits(values.get(answer.key, problem.start_value(answer.key)))


def differ(right: Number, yours: Number) -> bool:
    return bool(abs(right - yours) > NOISE * abs(right))
