"""The worked solution by Monte Carlo: each return, which visits count and why, and each average."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from mctui.engine.method import Method
from mctui.episodes.recorded import Recorded
from mctui.formats.documents.typeset import Block, Heading, Math, Table
from mctui.homework.estimate import Estimate
from mctui.homework.keys import Key, label
from mctui.homework.working.monte_carlo import MonteCarloRow, MonteCarloWorking
from mctui.homework.working.numbers import as_fraction, equals, result_text, term, written

_MOST_TERMS = 30


def solution(result: Estimate) -> list[Block]:
    method, working = result.method, MonteCarloWorking(result.recorded, result.problem.initial)
    by_state = list(working.rows(method, by_state=True))
    by_pair = list(working.rows(method, by_state=False)) if result.by_pair else []
    blocks: list[Block] = [_rule(method, bool(by_pair))]
    both = zip(by_pair or by_state, by_state, strict=True)
    for number, group in groupby(both, lambda rows: rows[0].episode):
        cut = ", stopped early, and used as it is" * bool(result.recorded.cuts[number - 1])
        backward = sorted(group, key=lambda rows: -rows[0].t)
        blocks += [
            Heading(f"Episode {result.recorded.number(number - 1)}{cut}"),
            _episode_table(backward, method),
        ]
    if result.by_pair:
        blocks += [Heading("Q, by state and action"), _value_table(by_pair, result.by_pair.keys, result)]
    return [*blocks, Heading("V, by state"), _value_table(by_state, result.by_state.keys, result)]


def _rule(method: Method, has_actions: bool) -> str:
    lines = ["Go backward through each episode: G = reward + γ × the next step's G."]
    if method.visits == "every":
        lines.append("Every step counts.")
    elif method.visits == "start":
        lines.append("Only the first step of each episode counts.")
    elif has_actions:
        lines.append("A step counts for Q if no earlier step of its episode has its state and action,")
        lines.append("and for V if none has its state.")
    else:
        lines.append("A step counts if no earlier step of its episode has its state.")
    if method.order == "forward":
        lines.append("Then make the updates from the first step to the last.")
    if method.step_size == "adaptive":
        lines.append("The step size is 1 / (1 + k), where k counts the sign changes of earlier errors,")
        lines.append("leaving out the first return's error and errors of 0.")
    return "\n".join(lines)


def _episode_table(rows: Sequence[tuple[MonteCarloRow, MonteCarloRow]], method: Method) -> Table:
    gamma = as_fraction(method.gamma)
    lines = []
    for index, (row, of_state) in enumerate(rows):
        discounted = term(row.later) if gamma == 1 else f"{written(gamma)} × {term(row.later)}"
        g = f"G = {written(row.reward)} + {discounted} {equals(row.g)}" if index else f"G {equals(row.g)}"
        names = [name for name in row.key if name is not None]
        why = _why(row, of_state, method)
        lines.append([Math(row.t), *names, Math(written(row.reward)), Math(g), why])
    has_actions = rows[0][0].key[1] is not None
    return Table(["t", "state", *["action"] * has_actions, "reward", "return", "counts?"], lines)


def _why(row: MonteCarloRow, of_state: MonteCarloRow, method: Method) -> str:
    if method.visits != "first":
        return "yes" if row.counts else "no"
    if not row.counts and row.t == row.first_t:
        return "no: marked in the log"
    if not row.counts:
        return f"no: seen at t = {row.first_t}"
    return "yes: first visit" if of_state.counts else "yes for Q, not V"


def _value_table(rows: list[MonteCarloRow], keys: list[Key], result: Estimate) -> Table:
    updates: dict[Key, list[MonteCarloRow]] = {key: [] for key in keys}
    for row in rows:
        if row.counts:
            updates[row.key].append(row)
    if result.method.step_size == "mean":
        lines = [[label(key), Math(len(its)), Math(_average(its))] for key, its in updates.items()]
        return Table(["value", "N", "average of the returns that count"], lines)
    moves = [line for its in updates.values() for line in _moves(its, result.recorded)]
    return Table(["value", "N", "episode", "t", "old + step size × (G − old)"], moves)


def _average(rows: list[MonteCarloRow]) -> str:
    if not rows:
        return "–"
    result = equals(rows[-1].value)
    if len(rows) == 1:
        return result_text(rows[-1].value)
    terms = [written(rows[0].g), *(term(row.g) for row in rows[1:_MOST_TERMS])]
    if len(rows) > _MOST_TERMS:
        return f"({' + '.join(terms)} + …) / {len(rows)} {result}"
    return f"({' + '.join(terms)}) / {len(rows)} {result}"


def _moves(rows: list[MonteCarloRow], recorded: Recorded) -> Iterator[list[str]]:
    for row in rows:
        move = f"{written(row.before)} + {written(row.rate)} × ({written(row.g)} − {term(row.before)})"
        counts = Math(row.n), str(recorded.number(row.episode - 1)), Math(row.t)
        yield [label(row.key) * (row.n == 1), *counts, Math(f"{move} {equals(row.value)}")]
