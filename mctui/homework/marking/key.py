"""The right answer to each blank, with its working in one line."""

from collections import defaultdict

from mctui.formats.documents.typeset import Table, text_table
from mctui.homework.keys import Key
from mctui.homework.marking.exercise import Blank, Exercise
from mctui.homework.marking.sheet_text import blank_label
from mctui.notation import brief


def key_text(exercise: Exercise) -> str:
    working = (
        _of_temporal_differences(exercise)
        if exercise.problem.method.bootstraps
        else _of_monte_carlo(exercise)
    )
    rows = []
    for number, blank in enumerate(exercise.blanks, 1):
        if blank.part == "greedy":
            values = (
                f"{it}: {_number(exercise.right.q[blank.state, it])}" for it in exercise.tried[blank.state]
            )
            working[blank] = f"Q of {', '.join(values)}"
        rows.append(
            [f"[{number}] {blank_label(exercise, blank)}", right_text(exercise, blank), working[blank]]
        )
    return text_table(Table(["blank", "answer", "working"], rows)) + "\n"


def right_text(exercise: Exercise, blank: Blank) -> str:
    if blank.part == "greedy":
        return exercise.greedy(blank.state, exercise.right.q, 0)[0]
    return _number(exercise.right.numbers[blank])


def _number(value: float) -> str:
    # Large values keep their decimals, and what is only the rounding of floats becomes 0.
    return brief(round(value, 14), max(6, len(f"{abs(value):.0f}") + 4))


def _term(value: float) -> str:
    return f"({text})" if (text := _number(value)).startswith("−") else text


def _of_monte_carlo(exercise: Exercise) -> dict[Blank, str]:
    method, working = exercise.problem.method, {}
    for visits in ("first", "every"):
        returns: dict[Key, list[str]] = defaultdict(list)
        for row in exercise.monte_carlo_rows(visits=visits):
            step = Blank("step", *row.key, row.episode - 1, row.t)
            working[step] = f"{_number(row.reward)} + {_number(method.gamma)} × {_term(row.later)}"
            returns[row.key] += [_term(row.g)] * row.counts
        for blank in (it for it in exercise.blanks if it.part == visits):
            its = returns[blank.key]
            mean = f"({' + '.join(its)}) / {len(its)}"
            working[blank] = (
                mean if method.step_size == "mean" else f"from 0, a step toward {', then '.join(its)}"
            )
    return working


def _of_temporal_differences(exercise: Exercise) -> dict[Blank, str]:
    gamma, working = exercise.problem.method.gamma, {}
    for row in exercise.td_table().rows():
        if row.changes and row.bootstrap:
            change, (first, *later) = row.changes[0], [*row.rewards, row.bootstrap.value]
            terms = [_number(first), *(f"{_number(gamma**k)} × {_term(it)}" for k, it in enumerate(later, 1))]
            rate = _number(change.rate) + f" × the trace {_number(change.trace)}" * (change.trace != 1)
            blank = Blank("step", *row.key, row.step.episode, row.step.t)
            working[blank] = (
                f"{_number(change.before)} + {rate} × ({' + '.join(terms)} − {_term(change.before)})"
            )
    return working
