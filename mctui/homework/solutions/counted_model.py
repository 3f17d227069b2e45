"""The worked solution by counting: the estimated model, and the equations that its values satisfy."""

from collections.abc import Mapping, Sequence
from fractions import Fraction

from mctui.formats.documents.typeset import Block, Heading, Math, Table
from mctui.homework.counted_model import CountedOutcome
from mctui.homework.estimate import Estimate
from mctui.homework.keys import Key, label
from mctui.homework.working.numbers import Number, as_fraction, equals, recognised, result_text, term, written

_MOST_TERMS = 12


def solution(result: Estimate) -> list[Block]:
    assert result.counted is not None
    rows, gamma = list(result.counted.rows()), as_fraction(result.method.gamma)
    values = {key: recognised(value) for key, value, _ in result.entries()}
    counts, equations = [], []
    for state, action, outcomes in rows:
        total, key = sum(it.n for it in outcomes), (state, action or None)
        for at, it in enumerate(outcomes):
            names = [name * (at == 0) for name in key if name]
            counts.append(
                [*names, it.to, Math(it.n), Math(f"{it.n}/{total}"), Math(result_text(recognised(it.reward)))]
            )
        in_names, in_numbers = _sums(outcomes, gamma, values)
        equations.append([label(key), in_names, Math(f"{in_numbers} {equals(values[key])}")])
    columns = ["state", *["action"] * bool(result.by_pair), "next", "times", "chance", "mean reward"]
    blocks: list[Block] = [_rule(result), Heading("The estimated model"), Table(columns, counts)]
    blocks += [Heading("Q, by state and action" if result.by_pair else "V, by state")]
    blocks += [Table(["value", "equation", "with the solution put in"], equations)]
    if result.by_pair:
        lines = [[label(key), Math(result_text(values[key]))] for key in result.by_state.keys]
        blocks += [Heading("V, as the highest Q"), Table(["value", "result"], lines)]
    return blocks


def _rule(result: Estimate) -> str:
    what, name = ("state and action", "Q") if result.by_pair else ("state", "V")
    lines = [
        f"Count where each {what} led. A chance is its share of the count, and a reward is the mean.",
        f"Each {name} is the sum, over next states, of chance × (reward + γ × V of the next state).",
        "The end is worth 0, and V is a state's highest Q. Solve these equations together."
        if result.by_pair
        else "The end is worth 0. Batch TD(0) settles at the solution of these equations.",
    ]
    return "\n".join(lines)


def _sums(outcomes: Sequence[CountedOutcome], gamma: Number, values: Mapping[Key, Number]) -> tuple[str, str]:
    """The right side of an equation: with the names of the values, and with their numbers."""
    total, discount = sum(it.n for it in outcomes), f"{written(gamma)} × " * (gamma != 1)

    def product(it: CountedOutcome, value: str) -> str:
        reward = recognised(it.reward)
        if it.n == total:
            return written(reward) if it.is_end else f"{written(reward)} + {discount}{value}"
        inner = term(reward) if it.is_end else f"({written(reward)} + {discount}{value})"
        return f"{Fraction(it.n, total)} × {inner}"

    def number(it: CountedOutcome) -> str:
        return term(values[it.to, None] if it.fixed_value is None else as_fraction(it.fixed_value))

    shown, more = outcomes[:_MOST_TERMS], " + …" * (len(outcomes) > _MOST_TERMS)
    in_names = " + ".join(product(it, label((it.to, None))) for it in shown)
    return in_names + more, " + ".join(product(it, number(it)) for it in shown) + more
