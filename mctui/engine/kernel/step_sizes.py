"""The update that every algorithm shares: Q ← Q + step size × (target − Q). Sutton and Barto, section 2.4."""

from typing import Any

from mctui.engine.kernel.improvement import improve
from mctui.engine.kernel.layout import ADAPTIVE, CONSTANT, WEIGHTED, Index, Memory, Record, Rules, Tape
from mctui.engine.kernel.recording import record_update


def update(
    rules: Rules, memory: Memory, tape: Tape, t: int, index: Index, target: float, weight: float
) -> None:
    """Move a pair's Q toward a target, because of step `t`, and improve the policy."""
    pair = memory.pairs[index]
    q_before, error = pair["q"], target - pair["q"]
    rate = count_visit(rules, memory, pair, error, weight)
    # A full step lands on the target itself, with no rounding left over from the old Q.
    pair["q"] = target if rate == 1 else q_before + rate * error
    pair["m2"] += error * (target - pair["q"])
    improve(rules, memory, index, q_before)
    if tape.keep:
        record_update(memory, tape, t, index, target, weight, rate, q_before)


def count_visit(rules: Rules, memory: Memory, pair: Record, error: float, weight: float) -> Any:
    """Add 1 to N. Gives the step size for this visit."""
    pair["n"] += 1
    memory.states[pair["state"]]["visits"] += 1
    if pair["n"] == 1:
        memory.clock[0]["changes"] += 1
    if rules.averaging == WEIGHTED:  # weighted importance sampling, section 5.6
        pair["tally"] += weight
        return weight / pair["tally"]
    rate = step_size(rules, pair)
    if rules.averaging == ADAPTIVE and pair["n"] > 1 and error != 0:  # Kesten's rule
        sign = 1 if error > 0 else -1
        pair["tally"] += sign * pair["sign"] < 0
        pair["sign"] = sign
    return rate


def step_size(rules: Rules, pair: Record) -> Any:
    if rules.averaging == CONSTANT:
        return rules.step_size
    return 1 / (1 + pair["tally"]) if rules.averaging == ADAPTIVE else 1 / pair["n"]
