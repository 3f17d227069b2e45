"""The worked solution by temporal differences: each step's target and update, and the final table."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from mctui.episodes.typed.splitting import ENDS
from mctui.formats.documents.typeset import Block, Heading, Math, Table
from mctui.homework.estimate import Estimate
from mctui.homework.keys import label
from mctui.homework.options import USES_ALL_ACTIONS
from mctui.homework.problem import Problem
from mctui.homework.working.numbers import Number, as_fraction, equals, result_text, term, written
from mctui.homework.working.temporal_difference import Bootstrap, TdRow, TdWorking

_MOST_REWARDS = 8
_MOST_TRACES = 20  # listed for one step


def solution(result: Estimate) -> list[Block]:
    problem, working = result.problem, TdWorking(result.problem, result.keys)
    has_own_v = problem.algorithm not in USES_ALL_ACTIONS
    by_states = [False] * bool(result.by_pair) + [True] * has_own_v
    if problem.algorithm == "td":  # prediction is about V, so that comes first
        by_states.reverse()
    blocks: list[Block] = [_rule(problem, by_states)]
    are_loose = _are_loose(problem)
    for by_state in by_states:
        table, name = working.table(by_state), "V" if by_state else "Q"
        for episode, rows in groupby(table.rows(), lambda row: None if are_loose else row.step.episode):
            title = _title(problem, episode) + f", for {name}" * (len(by_states) > 1)
            blocks += [Heading(title), _steps_table(list(rows), problem, are_loose)]
        lines = [[label(key), Math(it.n), Math(result_text(it.value))] for key, it in table.entries.items()]
        heading = "V, by state" if by_state else "Q, by state and action"
        blocks += [Heading(heading), Table(["value", "updates", "result"], lines)]
    if not has_own_v:
        lines = [
            [label((state, None)), Math(result_text(table.state_value(state)))] for state in table.states
        ]
        how = "the average Q under the ε-greedy policy" if problem.method.epsilon else "the highest Q"
        blocks += [Heading(f"V, as {how}"), Table(["value", "result"], lines)]
    return blocks


def _title(problem: Problem, episode: int | None) -> str:
    if episode is None:
        return "Transitions"
    return f"Episode {problem.recorded.number(episode)}" + ", cut short" * bool(
        problem.recorded.cuts[episode]
    )


def _are_loose(problem: Problem) -> bool:
    """Whether the steps are only a list of transitions, which the user never called episodes."""
    recorded, chains = problem.recorded, problem.chains
    if recorded.numbers or len(chains.ends) > len(recorded.ends):
        return not recorded.numbers
    return len(chains.ends) > 1 and bool(((chains.last_state >= 0) & ~recorded.cuts).any())


def _rule(problem: Problem, by_states: Sequence[bool]) -> str:
    method, name = problem.method, "V" if by_states[0] else "Q"
    follows = {
        "sarsa": "V of the next state" if by_states[0] else "Q of the next state and action",
        "q-learning": "the highest Q of the next state",
        "expected-sarsa": "((1 − ε) × the highest Q + ε × the mean Q of the next state)",
    }[method.algorithm]
    target = f"reward + γ × {follows}"
    if method.n_steps > 1:
        target = f"the next {method.n_steps:,} rewards, discounted, + the discounted {name} that follows them"
    lines = [f"Go forward through the steps: target = {target}."]
    if method.lambda_:
        visit = (
            "sets the step's own trace to 1"
            if method.traces == "replacing"
            else "adds 1 to the step's own trace"
        )
        lines.append(
            f"Each step multiplies all traces by γ × λ, and then {visit}. The error is δ = target − {name}."
        )
        lines.append("Every value then moves by step size × trace × δ. Traces are cleared between episodes.")
    else:
        lines.append(
            f"Then {name} moves to old + step size × (target − old), and later steps use the new value."
        )
    start = written(as_fraction(method.initial_q or 0.0))
    lines.append(
        f"The end is worth 0. Values {'not in the starting table ' * bool(problem.initial)}start at {start}."
    )
    if len(by_states) > 1:
        lines.append("V and Q are learned separately by this rule: V on states, and Q on states and actions.")
    if method.step_size == "adaptive":
        lines.append("The step size is 1 / (1 + k), where k counts the sign changes of earlier errors.")
    return "\n".join(lines)


def _steps_table(rows: Sequence[TdRow], problem: Problem, are_loose: bool) -> Table:
    update = "old + step size × trace × δ" if problem.method.lambda_ else "old + step size × (target − old)"
    lines = [
        line
        for count, row in enumerate(rows, 1)
        for line in _lines(row, Math(count if are_loose else row.step.t), problem)
    ]
    return Table(["no." if are_loose else "t", "value", "next", "target", update], lines)


def _lines(row: TdRow, t: str, problem: Problem) -> Iterator[list[str]]:
    if row.bootstrap is None:
        lacking = "state" if row.step.next_state is None else "action"
        yield [t, label(row.key), row.step.next_state or "?", f"left out: no next {lacking}", ""]
        return
    own, *traced = row.changes
    step = row.bootstrap.step
    follower = "end" if (step.next_state or "end").lower() in ENDS else f"{step.next_state} (end)"
    if not step.is_end:
        has_action = problem.method.algorithm == "sarsa" and row.key[1] is not None
        follower = f"{step.next_state}, {step.next_action}" if has_action else step.next_state or ""
    first = [t, label(row.key), follower, Math(_target(row, row.bootstrap, problem))]
    error = f"({written(row.target)} − {term(own.before)})"
    if not problem.method.lambda_:
        yield [*first, Math(f"{written(own.before)} + {written(own.rate)} × {error} {equals(own.value)}")]
        return
    delta = row.target - own.before
    yield [*first, Math(f"δ = {error[1:-1]} {equals(delta)}")]
    for it in [own, *traced[:_MOST_TRACES]] if delta else []:
        move = f"{written(it.before)} + {written(it.rate)} × {written(it.trace)} × {term(delta)}"
        yield ["", label(it.key), "", "", Math(f"{move} {equals(it.value)}")]
    if delta and len(traced) > _MOST_TRACES:
        yield ["", f"… and {len(traced) - _MOST_TRACES:,} more", "", "", ""]


def _target(row: TdRow, bootstrap: Bootstrap, problem: Problem) -> str:
    gamma = as_fraction(problem.method.gamma)

    def discounted(text: str, power: int) -> str:
        return text if gamma == 1 else f"{written(gamma**power)} × {text}"

    terms = [written(row.rewards[0])]
    terms += [discounted(term(reward), k) for k, reward in enumerate(row.rewards[1:_MOST_REWARDS], 1)]
    terms += ["…"] * (len(row.rewards) > _MOST_REWARDS)
    if not bootstrap.step.is_end:
        terms.append(
            discounted(_next_value(bootstrap, as_fraction(problem.method.epsilon)), len(row.rewards))
        )
    return f"{' + '.join(terms)} {equals(row.target)}" if len(terms) > 1 else terms[0]


def _next_value(bootstrap: Bootstrap, epsilon: Number) -> str:
    if epsilon and len(bootstrap.options) != 1 and (bootstrap.options or bootstrap.best != bootstrap.mean):
        return (
            f"({written(1 - epsilon)} × {term(bootstrap.best)} + {written(epsilon)} × {term(bootstrap.mean)})"
        )
    if len(bootstrap.options) > 1:
        return f"max({', '.join(map(written, bootstrap.options))})"
    return term(bootstrap.value)
