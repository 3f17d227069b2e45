"""Monte Carlo: learn from the whole returns of a finished episode. Sutton and Barto, sections 5.1 to 5.7.

G ← 0, W ← 1
for each step t, from the last to the first:
    G ← R(t+1) + γ G
    unless the pair (S(t), A(t)) occurred earlier in the episode:
        Q(S(t), A(t)) moves toward G, with weight W
        π(S(t)) ← the greedy action
    off-policy: W ← W × π(A(t) | S(t)) / b(A(t) | S(t))
"""

from typing import Any

from mctui.engine.kernel.improvement import target_chance
from mctui.engine.kernel.layout import EVERY_VISIT, ORDINARY, START_ONLY, Memory, Rules, Tape, U
from mctui.engine.kernel.recording import record_turn
from mctui.engine.kernel.step_sizes import update
from mctui.engine.kernel.visits import is_first_visit


def learn_from_returns(rules: Rules, memory: Memory, tape: Tape) -> float:
    """Learn from the episode on the tape. Gives its return."""
    clock = memory.clock[0]
    begin, end = clock["begin"], clock["end"]
    late_from = begin + clock["counted"] if clock["counted"] > 0 else end
    g, term_size, weight = 0.0, 0.0, 1.0
    for t in range(end - 1, begin - 1, -1):
        step = tape.path[U(t)]
        g = step["reward"] + rules.gamma * g
        term_size = abs(step["reward"]) + rules.gamma * term_size
        if 100 * abs(g) < term_size:  # rewards have nearly cancelled, which matters for judging ties
            memory.term_sizes[step["pair"]] = term_size
        if t == late_from:
            clock["late"] += g != 0
        if step["outcome"] >= 0:
            memory.met[U(step["outcome"])] = True
        if rules.forward:
            tape.returns[U(t)] = g
            continue
        learn_from_return(rules, memory, tape, t, late_from, g, weight)
        if rules.off_policy and weight > 0:
            weight *= importance_ratio(rules, memory, tape, t)
    if rules.forward:
        for t in range(begin, end):
            learn_from_return(rules, memory, tape, t, late_from, tape.returns[U(t)], 1.0)
    return g


def learn_from_return(
    rules: Rules, memory: Memory, tape: Tape, t: int, late_from: int, g: float, weight: float
) -> None:
    """Update the pair of step `t`, if that step counts."""
    is_first = is_first_visit(memory, tape, t)
    counts = (
        t == memory.clock[0]["begin"]
        if rules.visits == START_ONLY
        else is_first or rules.visits == EVERY_VISIT
    )
    counts = counts and t < late_from and (weight > 0 or rules.averaging == ORDINARY)
    if counts:
        target = g * weight if rules.averaging == ORDINARY else g
        update(rules, memory, tape, t, tape.path[U(t)]["pair"], target, weight)
    if tape.keep:
        note = record_turn(memory, tape, t, memory.clock[0]["end"], g, counts)
        note["first"], note["late"], note["weight"] = is_first, t >= late_from, weight


def importance_ratio(rules: Rules, memory: Memory, tape: Tape, t: int) -> Any:
    """How much likelier the target policy is to take this step's action than the behaviour was."""
    index = tape.path[U(t)]["pair"]
    state = memory.states[memory.pairs[index]["state"]]
    return target_chance(rules, memory, state, index) / tape.notes[U(t)]["chance"]
