"""Policy improvement: π(s) ← argmax over a of Q(s, a). Sutton and Barto, sections 4.2 and 5.3.

Each state keeps its best Q and its greedy pair, so that acting needs no search.
"""

import math
from typing import Any

import numpy as np

from mctui.engine.kernel.layout import NONE, Index, Memory, Record, Rules, U


def improve(rules: Rules, memory: Memory, index: Index, q_before: float) -> None:
    """Bring the greedy actions of a pair's state up to date with its new Q."""
    pair = memory.pairs[index]
    state = memory.states[pair["state"]]
    if not rules.follows_q or (pair["q"] == q_before and pair["n"] > 1):
        return

    # Most updates leave the greedy pair ahead, which one comparison shows.
    is_greedy_pair = memory.choices[pair["state"]] == np.int64(index)
    best = pair["q"] if is_greedy_pair else state["best"]
    rival = max(state["rival"], -math.inf if is_greedy_pair else pair["q"])
    if best > rival:
        state["best"], state["rival"] = best, rival
    else:
        find_greedy(rules, memory, pair["state"])


def find_greedy(rules: Rules, memory: Memory, index: Index) -> None:
    """Search all of a state's actions."""
    state = memory.states[index]
    first, leader, ties = U(state["first_pair"]), U(0), 0
    best = rival = -math.inf
    for action in range(state["pairs"]):
        pair = memory.pairs[first + U(action)]
        q = pair["q"] if competes(rules, pair) else -math.inf
        leader = first + U(action) if q > best else leader
        ties = 1 if q > best else ties + (q == best)
        best, rival = max(best, q), max(rival, min(best, q))
    choice = np.int64(leader) if ties == 1 else NONE
    memory.clock[0]["changes"] += choice != memory.choices[index] or ties != state["ties"]
    memory.choices[index], state["ties"], state["best"], state["rival"] = choice, ties, best, rival


def competes(rules: Rules, pair: Record) -> Any:
    """An untried pair has no estimate, unless the method gives it an initial one."""
    return (pair["n"] > 0) | rules.untried_compete


def is_greedy(rules: Rules, state: Record, pair: Record) -> Any:
    return competes(rules, pair) & (pair["q"] == state["best"])


def target_chance(rules: Rules, memory: Memory, state: Record, index: Index) -> Any:
    """A pair's chance under the policy without its exploration."""
    if state["ties"] == 0:
        return memory.base[index]
    return is_greedy(rules, state, memory.pairs[index]) / state["ties"]
