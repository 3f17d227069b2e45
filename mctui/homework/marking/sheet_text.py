"""The text of a student's sheet."""

from itertools import groupby
from textwrap import fill

from mctui.homework.marking.exercise import Blank, Exercise
from mctui.homework.worksheet import Quiz, as_typed

EMPTY = "________"
NAME_LINE, CODE_LINE = "Name:", "Sheet code:"
_WIDTH = 78


def blank_label(exercise: Exercise, blank: Blank) -> str:
    state = as_typed(blank.state)
    value = f"V({state})" if blank.action is None else f"Q({state}, {as_typed(blank.action)})"
    if blank.part == "greedy":
        return f"greedy action in {state}"
    if blank.part != "step":
        return f"{blank.part}-visit {value}"
    if exercise.problem.method.bootstraps:
        return f"episode {blank.episode + 1}, step {blank.t}, new {value}"
    return f"episode {blank.episode + 1}, G{blank.t}"


def sheet_text(quiz: Quiz, exercise: Exercise, name: str, code: str, decimals: int, varied: bool) -> str:
    how = (
        f"Type each answer in place of its blank, and leave the rest as it is. Give a fraction, or round to "
        f"{decimals} decimals. You may write the calculation first, as in 1 + 0.5 * 3 = 2.5. "
        "A correct step from an earlier wrong number still gets its mark."
    )
    rules = [*quiz.rules(), "Steps count from 0."]
    rules += ["The rewards differ from sheet to sheet, so use the ones below."] * varied
    parts = [
        f"{quiz.heading}\n{NAME_LINE} {name}\n{CODE_LINE} {code}",
        fill(how, _WIDTH),
        "\n".join(rules),
        quiz.episodes(),
    ]
    numbered = groupby(enumerate(exercise.blanks, 1), lambda it: it[1].part)
    for letter, (_, group) in zip("ABCD", numbered, strict=False):
        blanks = dict(group)
        lines = [f"[{number}] {blank_label(exercise, blank)} = {EMPTY}" for number, blank in blanks.items()]
        task = _task(quiz, exercise, blanks[min(blanks)])
        parts.append("\n".join([fill(f"Part {letter}. {task}", _WIDTH), *lines]))
    return "\n\n".join(parts) + "\n"


def _task(quiz: Quiz, exercise: Exercise, first: Blank) -> str:
    bootstraps = exercise.problem.method.bootstraps
    if first.part == "greedy":
        actions = " or ".join(exercise.tried[first.state])
        when = "after the last episode" if bootstraps else "by first visits"
        return f"Which of the tried actions has the highest Q {when}: {actions}?"
    if first.part != "step":
        rule = "first visits" if first.part == "first" else "every visit"
        return f"Estimate Q from all the episodes, by {rule}."
    if bootstraps:
        return f"Learn from the steps in order, by {quiz.name}. Give each step's value just after its update."
    has_cut = any(walk.cut for walk in quiz.walks)
    cut = " An episode that ends in … was stopped early: use it as it is." * has_cut
    return f"Find the return of every step. G0 is that of an episode's first step.{cut}"
