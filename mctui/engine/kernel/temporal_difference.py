"""Temporal differences: learn after each step, from its reward and an estimate of what follows.

    after the step (S, A, R, S′), Q(S, A) moves toward R + γ × the bootstrap, which is 0 at the end and else
        Sarsa            Q(S′, A′)                             Sutton and Barto, section 6.4
        Q-learning       the highest Q(S′, a)                  section 6.5
        Expected Sarsa   the behaviour's average of Q(S′, a)   section 6.6

n-step Sarsa (section 7.2) adds up n rewards before it bootstraps.

Sarsa(λ) (section 12.7) passes each step's error δ back to the pairs that came before it:

    δ ← R + γ Q(S′, A′) − Q(S, A)
    e(S, A) ← e(S, A) + 1, or 1 if traces are replacing
    for each pair: Q ← Q + step size × e × δ, and then e ← γ λ e
"""

import math
from typing import Any

from mctui.engine.kernel.acting import current_epsilon, inverse_temperature, softmax_odds
from mctui.engine.kernel.improvement import final_match, has_tournament, improve
from mctui.engine.kernel.layout import CONSTANT, Q_LEARNING, Index, Memory, Record, Rules, Tape, U
from mctui.engine.kernel.recording import has_spare_updates, record_turn, record_update
from mctui.engine.kernel.step_sizes import count_visit, step_size, update

NEGLIGIBLE_TRACE = 1e-9
# Large steps with accumulating traces can diverge. Q is held at this size, so that it stays a number.
LARGEST_Q = 1e120


def state_value(rules: Rules, memory: Memory, index: Index) -> Any:
    """The bootstrap where no next action is at hand: Q-learning's maximum, or the behaviour's average."""
    state = memory.states[index]
    if rules.algorithm == Q_LEARNING:
        return state["best"] if rules.follows_q else highest_q(memory, state)
    if rules.temperature > 0 and state["ties"] > 0:
        return softmax_average(rules, memory, state)
    first, total, without_exploring = U(state["first_pair"]), 0.0, state["best"]
    if has_tournament(rules, state) and state["ties"] > 0:
        total = final_match(rules, memory, state)["total"]
    else:
        for action in range(state["pairs"]):
            total += memory.pairs[first + U(action)]["q"]
    if state["ties"] == 0:
        without_exploring = 0.0
        for action in range(state["pairs"]):
            without_exploring += memory.base[first + U(action)] * memory.pairs[first + U(action)]["q"]
    epsilon = current_epsilon(rules, memory, state)
    return (1 - epsilon) * without_exploring + epsilon * total / state["pairs"]


def highest_q(memory: Memory, state: Record) -> Any:
    highest = -math.inf
    for action in range(state["pairs"]):
        highest = max(highest, memory.pairs[U(state["first_pair"]) + U(action)]["q"])
    return highest


def softmax_average(rules: Rules, memory: Memory, state: Record) -> Any:
    beta, weighted, total = inverse_temperature(rules, memory, state), 0.0, 0.0
    for action in range(state["pairs"]):
        pair = memory.pairs[U(state["first_pair"]) + U(action)]
        odds = softmax_odds(rules, state, pair, beta)
        weighted, total = weighted + odds * pair["q"], total + odds
    return weighted / total


def learn_from_step(rules: Rules, memory: Memory, tape: Tape, steps: int, bootstrap: float) -> None:
    """Learn what can be learned once the tape holds so many steps. `bootstrap` values what follows them."""
    clock, latest = memory.clock[0], tape.path[U(steps - 1)]
    clock["g"] += clock["discount"] * latest["reward"]
    clock["discount"] = (
        clock["discount"] * rules.gamma if clock["discount"] > 1e-30 else 0.0
    )  # tiny floats are slow
    if latest["outcome"] >= 0:
        memory.met[U(latest["outcome"])] = True

    t, target = steps - rules.n_steps, bootstrap
    if rules.n_steps > 1 and t < clock["begin"]:
        return
    for later in range(steps - 1, t, -1):
        target = tape.path[U(later)]["reward"] + rules.gamma * target
    target = tape.path[U(t)]["reward"] + rules.gamma * target
    learn_from_target(rules, memory, tape, t, steps, target, bootstrap)


def finish_episode(rules: Rules, memory: Memory, tape: Tape, steps: int, bootstrap: float) -> float:
    """Learn from the last steps, which have fewer than n rewards after them. Gives the episode's return."""
    clock, target = memory.clock[0], bootstrap
    if rules.n_steps > 1:
        waiting = max(clock["begin"], steps - rules.n_steps + 1)
        for t in range(steps - 1, waiting - 1, -1):
            target = tape.returns[U(t)] = tape.path[U(t)]["reward"] + rules.gamma * target
        for t in range(waiting, steps):
            learn_from_target(rules, memory, tape, t, steps, tape.returns[U(t)], bootstrap)
    g: float = clock["g"]
    clock["traces"], clock["g"], clock["discount"] = 0, 0.0, 1.0
    return g


def learn_from_target(
    rules: Rules, memory: Memory, tape: Tape, t: int, steps: int, target: float, bootstrap: float
) -> None:
    index = tape.path[U(t)]["pair"]
    if 100 * abs(target) < abs(bootstrap):  # terms have nearly cancelled, which matters for judging ties
        memory.term_sizes[index] = abs(rules.gamma * bootstrap)
    if rules.lambda_ > 0:
        update_by_traces(rules, memory, tape, t, index, target)
    else:
        update(rules, memory, tape, t, index, target, 1.0)
    if tape.keep:
        record_turn(memory, tape, t, steps, target, True)["bootstrap"] = bootstrap


def update_by_traces(rules: Rules, memory: Memory, tape: Tape, t: int, index: Index, target: float) -> None:
    """Only traces that still matter are kept, so a step costs the same in a world of any size."""
    clock, traces = memory.clock[0], memory.traces
    error, eligibility, kept = target - memory.pairs[index]["q"], 1.0, 0
    for place in range(clock["traces"]):
        other, faded = traces[place]["pair"], traces[place]["eligibility"] * rules.gamma * rules.lambda_
        if other == index:
            eligibility = 1.0 if rules.replacing_traces else faded + 1
        elif faded >= NEGLIGIBLE_TRACE:
            traces[kept]["pair"], traces[kept]["eligibility"] = other, faded
            kept += 1
    traces[kept]["pair"], traces[kept]["eligibility"] = index, eligibility
    clock["traces"] = kept + 1

    own_rate = count_visit(rules, memory, memory.pairs[index], error, 1.0)
    for place in range(kept, -1, -1):
        traced, eligibility = U(traces[place]["pair"]), traces[place]["eligibility"]
        pair = memory.pairs[traced]
        rate, q_before = own_rate if place == kept else step_size(rules, pair), pair["q"]
        if rules.averaging != CONSTANT:  # these step sizes begin at 1, where a trace above 1 would overshoot
            rate = min(rate, 1 / eligibility)
        pair["q"] = max(-LARGEST_Q, min(q_before + rate * eligibility * error, LARGEST_Q))
        improve(rules, memory, traced, q_before)
        if tape.keep and (place == kept or has_spare_updates(memory, tape, t)):
            record_update(memory, tape, t, traced, target, eligibility, rate, q_before)
