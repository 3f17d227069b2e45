"""The worked solution: each return, which visits count and why, and each average."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from mctui.engine.method import Method
from mctui.episodes.recorded import Recorded
from mctui.errors import InputError
from mctui.formats.documents.typeset import Block, Heading, Math, Table
from mctui.homework.estimate import Estimate
from mctui.homework.keys import Key, label
from mctui.homework.working.monte_carlo import MonteCarloRow, working
from mctui.homework.working.numbers import Number, as_fraction, equals, written

EXPLAINED_STEPS = 10_000
_MOST_TERMS = 30


def worked_solution(result: Estimate) -> list[Block]:
    if result.steps > EXPLAINED_STEPS:
        raise InputError(
            f"{result.steps:,} steps are too many to write out: the limit is {EXPLAINED_STEPS:,}. "
            "Explain fewer episodes."
        )
    result.recorded.require_chain()
    method, episodes = result.method, list(result.recorded.episodes())
    counted = result.recorded.counted
    by_state = list(working(episodes, method, by_state=True, counted=counted))
    by_pair = list(working(episodes, method, by_state=False, counted=counted)) if result.by_pair else []
    blocks: list[Block] = [Heading(f"Worked solution: {result.summary()}"), _rule(method, bool(by_pair))]
    number_of = result.recorded.number
    both = zip(by_pair or by_state, by_state, strict=True)
    for number, group in groupby(both, lambda rows: rows[0].episode):
        cut = ", cut short and learned from as it stands" * bool(result.recorded.cuts[number - 1])
        blocks += [Heading(f"Episode {number_of(number - 1)}{cut}"), _episode_table(list(group), method)]
    if by_pair:
        blocks += [Heading("Q, by state and action"), _value_table(by_pair, _pair_keys(result), result)]
    states: list[Key] = [(state, None) for state in result.recorded.states]
    blocks += [Heading("V, by state"), _value_table(by_state, states, result)]
    if by_pair:
        best = [[state, " or ".join(actions)] for state, actions in result.policy.items()]
        blocks += [Heading("Greedy policy, among the actions tried"), Table(["state", "highest Q"], best)]
    return blocks


def _pair_keys(result: Estimate) -> list[Key]:
    return [(state, action) for state, actions in result.n.items() for action in actions]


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
    if method.step_size == "adaptive":
        lines.append("The step size is 1 / (1 + k), where k counts the sign changes of earlier errors,")
        lines.append("leaving out the first return's error and errors of 0.")
    return "\n".join(lines)


def _episode_table(rows: Sequence[tuple[MonteCarloRow, MonteCarloRow]], method: Method) -> Table:
    gamma = as_fraction(method.gamma)
    lines = []
    for index, (row, of_state) in enumerate(rows):
        discounted = _term(row.later) if gamma == 1 else f"{written(gamma)} × {_term(row.later)}"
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
        return result.removeprefix("= ")
    terms = [written(rows[0].g), *(_term(row.g) for row in rows[1:_MOST_TERMS])]
    if len(rows) > _MOST_TERMS:
        return f"({' + '.join(terms)} + …) / {len(rows)} {result}"
    return f"({' + '.join(terms)}) / {len(rows)} {result}"


def _moves(rows: list[MonteCarloRow], recorded: Recorded) -> Iterator[list[str]]:
    for row in rows:
        move = f"{written(row.before)} + {written(row.rate)} × ({written(row.g)} − {_term(row.before)})"
        counts = Math(row.n), str(recorded.number(row.episode - 1)), Math(row.t)
        yield [label(row.key) * (row.n == 1), *counts, Math(f"{move} {equals(row.value)}")]


def _term(value: Number) -> str:
    return f"({written(value)})" if value < 0 else written(value)
