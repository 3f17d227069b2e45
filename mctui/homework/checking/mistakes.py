"""The mistakes that a check can name. The modules in `working` do the arithmetic of each."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from mctui import schema
from mctui.engine.method import Method
from mctui.homework.answers.matching import Answer, rounding_slack
from mctui.homework.working.monte_carlo import Episodes, working

USUAL, RARE, RAREST = 1, 2, 3  # only the first rank that fits is reported, so rare ones add no coincidences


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
    "last-visit": Mistake(USUAL, "visits", "used the last visit in an episode instead of the first"),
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
        USUAL, "test of visits", "looked for the first visit to the state, not to the state and action"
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
        lambda method: not _averages(method) and method.order == "backward",
    ),
    "sum-not-mean": Mistake(USUAL, "average", "did not divide by N", _averages),
    "count-from-one": Mistake(USUAL, "average", "divided by N + 1", _averages),
    "backward-order": Mistake(
        RARE,
        "order",
        "applied the step size from the last step backward, where forward order was asked for",
        lambda method: not _averages(method) and method.order == "forward",
    ),
    "latest-return": Mistake(RARE, "average", "kept only the latest return", variant="forward-order"),
    "past-rewards": Mistake(
        RARE, "sum", "added up the earlier rewards, not the later ones", variant="discount-from-start"
    ),
    "return-runs-on": Mistake(RARE, "ends", "added rewards of the next episode to the return"),
    "update-in-loop": Mistake(RARE, "loop", "learned from the unfinished episode after every step"),
    "keyed-by-next-state": Mistake(RARE, "key", "stored each value under the state that followed"),
    "reward-only": Mistake(RARE, "sum", "used each step's reward in place of its return"),
    "episode-return": Mistake(RARE, "sum", "gave every step the return of its whole episode"),
    "discount-once": Mistake(
        RARE, "discount", "computed G + γ × reward in place of reward + γ × G", _discounts
    ),
    "return-not-reset": Mistake(RARE, "ends", "carried G over from the episode before"),
    "count-by-state": Mistake(RARE, "average", "counted N for each state, not for each state and action"),
}
KEYED_BY_NEXT_STATE = "keyed-by-next-state"


def _has_traces(method: Method) -> bool:
    return method.lambda_ > 0


def _is_one_step(method: Method) -> bool:
    return method.n_steps == 1 and method.lambda_ == 0


TD_MISTAKES = {
    "no-discount": MISTAKES["no-discount"],
    "cut-as-end": Mistake(
        RARE, "cuts", "treated a stopped episode as ended, and left out the value of its last state"
    ),
    "end-bootstraps": Mistake(RARE, "ends", "added the value of the final state, where the end is worth 0"),
    "reward-only": Mistake(RAREST, "next value", "used the reward alone as the target"),
    "own-state": Mistake(
        RAREST, "next value", "took the next value from the step's own state, not from the next one"
    ),
    "same-action": Mistake(RAREST, "next value", "took the next state's Q for the step's own action"),
    "stale-values": Mistake(RAREST, "order", "took next values from the table as it was before the episode"),
    "backward-order": Mistake(
        RAREST, "order", "made the updates from the last step to the first", _is_one_step
    ),
    "first-reward-discounted": Mistake(
        RAREST, "discount", "discounted the step's own reward too", _discounts
    ),
    "bootstrap-discounted-once": Mistake(
        RAREST,
        "discount",
        "multiplied the value after n steps by gamma, not by gamma to the power n",
        lambda method: _discounts(method) and method.n_steps > 1,
    ),
    "old-value-not-subtracted": Mistake(
        RAREST, "update", "added step size × target, without subtracting the old value"
    ),
    "step-size-swapped": Mistake(
        RAREST, "update", "gave the step size to the old value, and the rest to the target"
    ),
    "latest-target": Mistake(RAREST, "update", "left the step size out, and kept only the latest target"),
    "other-traces": Mistake(RAREST, "traces", "mixed up accumulating and replacing traces", _has_traces),
    "traces-not-reset": Mistake(RAREST, "reset", "kept the traces from one episode to the next", _has_traces),
    "traces-without-gamma": Mistake(
        RAREST,
        "discount",
        "faded the traces by lambda alone, not by gamma × lambda",
        lambda method: _discounts(method) and _has_traces(method),
    ),
}


class Finding(NamedTuple):
    """One mistake or two, with the first step that they spoil; or another algorithm, without a step."""

    names: tuple[str, ...]
    words: str
    episode: int | str | None
    t: int | None
    departure: str

    def __str__(self) -> str:
        place = "" if self.t is None else f"It first shows in episode {self.episode} at t = {self.t}: "
        return f"{' + '.join(self.names)}: {self.words}.\n  {place}{self.departure}"


def likely_mistakes(episodes: Episodes, method: Method, answer: str, t: int, of_return: bool) -> list[str]:
    """The mistakes behind a wrong return, or new Q, typed for step `t` of the last episode."""
    given = Answer(("", None), schema.number(answer, "the answer"), rounding_slack(answer), answer)

    def gives_it(*mistakes: str) -> bool:
        rows = working(episodes, method, False, mistakes)
        row = next(row for row in rows if (row.episode, row.t) == (len(episodes), t))
        return given.fits(float(row.g if of_return else row.value))

    usual = (name for name, it in MISTAKES.items() if it.rank == USUAL and it.is_possible(method))
    return [] if gives_it() else list(filter(gives_it, usual))
