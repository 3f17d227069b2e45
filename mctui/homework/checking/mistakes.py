"""The mistakes that a check can name, and the search for those that give a user's answers.

`working` does the arithmetic of each.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, combinations
from typing import NamedTuple

from mctui import schema
from mctui.engine.method import Method
from mctui.homework.answers.matching import NOISE, Answer, rounding_slack
from mctui.homework.estimate import Estimate
from mctui.homework.keys import Key, label
from mctui.homework.working.monte_carlo import UNNAMED_END, Episodes, MonteCarloRow, working
from mctui.homework.working.numbers import Number, written
from mctui.notation import counted

USUAL, RARE = 1, 2  # only the first rank that fits is reported, so rare ones add no coincidences
SEARCHED_STEPS = 200_000
PAIRED_STEPS = 20_000
_LOOPED_STEPS = 2_000_000  # the most updates that trying update-in-loop may take
_USUAL_OPTIONS = {"gamma": (0.99, 0.95, 0.9, 0.8, 0.5), "step_size": ("mean", 0.5, 0.2, 0.1, 0.05, 0.01)}
_MOST_RETURNS = 5


@dataclass(frozen=True)
class Mistake:
    rank: int
    part: str  # of the working. Two mistakes in one part are never made together.
    words: str
    is_possible: Callable[[Method], bool] = lambda method: True
    variant: str = ""  # another mistake that, added to this one, still goes by this name

    def __str__(self) -> str:
        return self.words


def _discounts(method: Method) -> bool:
    return method.gamma < 1


def _averages(method: Method) -> bool:
    return method.step_size == "mean"


MISTAKES = {
    "last-visit": Mistake(USUAL, "visits", "kept the last visit, by marking visits during the backward pass"),
    "every-visit": Mistake(
        USUAL,
        "visits",
        "counted every visit, where only the first was asked for",
        lambda method: method.visits == "first",
    ),
    "first-visit": Mistake(
        USUAL,
        "visits",
        "counted only first visits, where every visit was asked for",
        lambda method: method.visits == "every",
    ),
    "visit-by-state": Mistake(
        USUAL, "test of visits", "tested first visits on the state instead of the pair"
    ),
    "start-only": Mistake(USUAL, "visits", "updated only each episode's first step"),
    "no-discount": Mistake(USUAL, "discount", "left gamma out", _discounts),
    "discount-from-start": Mistake(
        USUAL, "discount", "counted the powers of gamma from the episode's start", _discounts
    ),
    "first-reward-discounted": Mistake(USUAL, "discount", "discounted the step's own reward too", _discounts),
    "reward-shift": Mistake(USUAL, "shift", "used the next step's return as this one's"),
    "forward-order": Mistake(
        USUAL,
        "order",
        "applied the step size from the first step onward (some courses do teach this order)",
        lambda method: not _averages(method),
    ),
    "sum-not-mean": Mistake(USUAL, "average", "did not divide by N", _averages),
    "count-from-one": Mistake(USUAL, "average", "divided by N + 1", _averages),
    "latest-return": Mistake(RARE, "average", "kept only the latest return", variant="forward-order"),
    "past-rewards": Mistake(
        RARE, "sum", "summed the rewards so far, not those to come", variant="discount-from-start"
    ),
    "return-runs-on": Mistake(RARE, "ends", "let the return run on into the next episode"),
    "update-in-loop": Mistake(RARE, "loop", "learned from the unfinished episode after every step"),
    "keyed-by-next-state": Mistake(RARE, "key", "stored each value under the state that followed"),
    "reward-only": Mistake(RARE, "sum", "used each step's reward in place of its return"),
    "episode-return": Mistake(RARE, "sum", "gave every step the return of its whole episode"),
    "discount-once": Mistake(
        RARE, "discount", "computed G + γ × reward in place of reward + γ × G", _discounts
    ),
    "return-not-reset": Mistake(RARE, "ends", "carried G over from the episode before"),
    "count-by-state": Mistake(RARE, "average", "kept N by state instead of by pair"),
}
KEYED_BY_NEXT_STATE = "keyed-by-next-state"
_OF_PAIRS_ONLY = {"visit-by-state", "count-by-state"}


def possible(method: Method, ranks: Collection[int], has_pairs: bool = True) -> list[str]:
    names = (name for name, it in MISTAKES.items() if it.rank in ranks and it.is_possible(method))
    return [name for name in names if has_pairs or name not in _OF_PAIRS_ONLY]


class Finding(NamedTuple):
    """One mistake or two, and the first step of the backward pass at which they spoil a wrong answer."""

    names: tuple[str, ...]
    episode: int | str
    t: int
    departure: str

    def __str__(self) -> str:
        what = "; and ".join(MISTAKES[name].words for name in self.names)
        place = f"First in episode {self.episode} at t = {self.t}"
        return f"{' + '.join(self.names)}: {what}.\n  {place}: {self.departure}"


class MistakeSearch:
    """Finds the mistakes that give the answers. Each is first tried on the answer with fewest visits."""

    def __init__(self, result: Estimate, answers: Sequence[Answer], wrong: Sequence[Answer] = ()) -> None:
        self._result, self._method, self._answers = result, result.method, answers
        self._wrong = {answer.key for answer in wrong}
        self._has_pairs = any(answer.key[1] is not None for answer in answers)
        self._simplest = min(wrong or answers, key=self._simplicity)

    def _simplicity(self, answer: Answer) -> tuple[bool, int]:
        state, action = answer.key
        if not answer.occurs:
            return True, 0
        return False, int(self._result.state_n[state] if action is None else self._result.n[state][action])

    @cached_property
    def _episodes(self) -> Episodes:
        return list(self._result.recorded.episodes())

    @cached_property
    def _last_states(self) -> list[str | None]:
        return self._result.recorded.last_states()

    @cached_property
    def _simplest_episodes(self) -> list[int]:
        """The indices of the episodes in which the simplest answer's state occurs."""
        state, episodes = (
            self._simplest.key[0],
            enumerate(zip(self._episodes, self._last_states, strict=True)),
        )
        return [at for at, (steps, last) in episodes if last == state or any(it[0] == state for it in steps)]

    def _simplest_rows(
        self, method: Method, mistakes: Collection[str] = (), exact: bool = False
    ) -> Iterator[MonteCarloRow]:
        """The working of that state alone. Its rows number the episodes along `_simplest_episodes`."""
        (state, action), episodes, lasts = self._simplest.key, self._episodes, self._last_states
        counted = self._result.recorded.counted
        if not any(MISTAKES[name].part == "ends" for name in mistakes):
            counted = None if counted is None else counted[self._simplest_episodes]
            episodes, lasts = (
                [episodes[at] for at in self._simplest_episodes],
                [lasts[at] for at in self._simplest_episodes],
            )
        return working(
            episodes, method, action is None, mistakes, lasts, only=state, exact=exact, counted=counted
        )

    @cached_property
    def _looped_steps(self) -> int:
        return sum(len(steps) * (len(steps) + 1) // 2 for steps in self._episodes)

    def right_values(self) -> dict[Key, Number]:
        return {row.key: row.value for row in self._rows()}

    def passing(self) -> list[str]:
        """The usual mistakes that give the same answers as the right working."""
        return [it for it in possible(self._method, [USUAL], self._has_pairs) if self._gives_all([it])]

    def singles(self, rank: int) -> list[Finding]:
        return self._findings((name,) for name in self._affordable([rank], _LOOPED_STEPS))

    def pairs(self) -> list[Finding]:
        if self._result.steps > PAIRED_STEPS:
            return []
        pairs = combinations(self._affordable([USUAL, RARE], 5 * PAIRED_STEPS), 2)
        return self._findings(pair for pair in pairs if MISTAKES[pair[0]].part != MISTAKES[pair[1]].part)

    def other_options(self) -> list[str]:
        return [
            f"They are right for {option.replace('_', ' ')} {value}. If that was meant, check with it."
            for option, values in _USUAL_OPTIONS.items()
            for value in values
            if self._gives_all((), self._method.replace({option: value}))
        ]

    def untried(self) -> list[str]:
        left_out = [f"Two mistakes at once are tried only on at most {PAIRED_STEPS:,} steps."]
        too_long = ["The episodes are too long to try update-in-loop. Check again on fewer."]
        return left_out * (self._result.steps > PAIRED_STEPS) + too_long * (
            self._looped_steps > _LOOPED_STEPS
        )

    def where_to_begin(self) -> str:
        key, number = self._simplest.key, self._result.recorded.number
        if not self._simplest.occurs:
            return f"Begin with {label(key)}. No step of these episodes changes it."
        rows = self._simplest_rows(self._method, exact=True)
        counted_rows = [row for row in rows if row.key == key and row.counts]
        returns = [
            f"{written(row.g)} (episode {number(self._simplest_episodes[row.episode - 1])}, t = {row.t})"
            for row in counted_rows[:_MOST_RETURNS]
        ]
        listed = ", ".join(returns) + ", …" * (len(counted_rows) > _MOST_RETURNS)
        return f"Begin with {label(key)}. It comes from {counted(len(counted_rows), 'return')}: {listed}"

    def _affordable(self, ranks: Collection[int], looped_steps: int) -> list[str]:
        names = possible(self._method, ranks, self._has_pairs)
        return [name for name in names if name != "update-in-loop" or self._looped_steps <= looped_steps]

    def _findings(self, candidates: Iterable[tuple[str, ...]]) -> list[Finding]:
        findings = []
        for names in candidates:
            ways = [names, *((*names, MISTAKES[name].variant) for name in names if MISTAKES[name].variant)]
            way = next(filter(self._gives_all, ways), None)
            if way and (found := _first_departure(self._rows(), self._rows(way), self._wrong, way)):
                row, departure = found
                findings.append(
                    Finding(names, self._result.recorded.number(row.episode - 1), row.t, departure)
                )
        return findings

    def _rows(
        self, mistakes: Collection[str] = (), method: Method | None = None, exact: bool = True
    ) -> Iterator[MonteCarloRow]:
        """The working of Q, of V or of both, as the answers need."""
        return chain.from_iterable(
            working(
                self._episodes,
                method or self._method,
                by_state,
                mistakes,
                self._last_states,
                exact=exact,
                counted=self._result.recorded.counted,
            )
            for by_state in sorted({answer.key[1] is None for answer in self._answers})
        )

    def _gives_all(self, mistakes: Collection[str], method: Method | None = None) -> bool:
        method, simplest = method or self._method, self._simplest
        if simplest.occurs and not _gives(simplest, _updated(self._simplest_rows(method, mistakes)), method):
            return False
        values = _updated(self._rows(mistakes, method, exact=False))
        has_number = any(it.is_number and (it.occurs or it.key in values) for it in self._answers)
        return has_number and all(_gives(answer, values, method) for answer in self._answers)


def _updated(rows: Iterable[MonteCarloRow]) -> dict[Key, Number]:
    return {row.key: row.value for row in rows if row.n}


def _gives(answer: Answer, values: dict[Key, Number], method: Method) -> bool:
    if not answer.is_number:  # a table may lack what was never updated
        return answer.key not in values
    if answer.key not in values and not answer.occurs:  # an end that the episodes do not name has any name
        return (UNNAMED_END, answer.key[1]) in values
    return answer.fits(values.get(answer.key, method.initial_q or 0.0))


def likely_mistakes(episodes: Episodes, method: Method, answer: str, t: int, of_return: bool) -> list[str]:
    """The mistakes behind a wrong return, or new Q, typed for step `t` of the last episode."""
    given = Answer(("", None), schema.number(answer, "the answer"), rounding_slack(answer), answer)

    def gives_it(*mistakes: str) -> bool:
        rows = working(episodes, method, False, mistakes)
        row = next(row for row in rows if (row.episode, row.t) == (len(episodes), t))
        return given.fits(float(row.g if of_return else row.value))

    return [] if gives_it() else [name for name in possible(method, [USUAL]) if gives_it(name)]


def _first_departure(
    right: Iterable[MonteCarloRow],
    mistaken: Iterable[MonteCarloRow],
    wrong: set[Key],
    mistakes: Collection[str],
) -> tuple[MonteCarloRow, str] | None:
    """The first step at which a wrong answer's value goes wrong, and is still wrong after its episode."""
    if KEYED_BY_NEXT_STATE in mistakes:
        stored = {(row.episode, row.t, row.key[1]): row.key for row in mistaken}
        moved = ((row, stored[row.episode, row.t, row.key[1]]) for row in right if row.counts)
        for row, key in moved:
            if key != row.key and key[0] != UNNAMED_END and wrong & {key, row.key}:
                return row, f"its return, {written(row.g)}, belongs to {label(row.key)}, not to {label(key)}."
        return None
    # Side by side for each key, as forward order meets the keys in another order.
    rows: dict[Key, list[MonteCarloRow]] = {key: [] for key in wrong}
    for row in reversed([row for row in mistaken if row.key in wrong]):
        rows[row.key].append(row)
    beside = [(row, rows[row.key].pop()) for row in right if row.key in wrong]
    ends_apart = {(it.key, it.episode): _differ(it.value, yours.value) or not yours.n for it, yours in beside}
    for row, yours in beside:
        if ends_apart[row.key, row.episode] and (departure := _departure(row, yours)):
            return row, departure
    return None


def _differ(right: Number, yours: Number) -> bool:
    return bool(abs(right - yours) > NOISE * abs(right))


def _departure(right: MonteCarloRow, yours: MonteCarloRow) -> str:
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
