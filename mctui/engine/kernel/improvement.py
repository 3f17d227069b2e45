"""Policy improvement: π(s) ← argmax over a of Q(s, a). Sutton and Barto, sections 4.2 and 5.3.

Each state keeps its best Q and its greedy pair, so that acting needs no search.

A state with very many actions keeps a knockout tournament among them, so that a change of one Q needs only
the matches on its way to the final. Of n actions, match k is between the places 2k and 2k + 1. The places
below n are matches, 1 is the final, and the actions stand at the places from n to 2n − 1.
"""

import math
import sys
from typing import Any

import numpy as np

from mctui.engine.kernel.layout import NONE, Index, Memory, Record, Rules, U

MANY_ACTIONS = 100
IN_TOURNAMENT = sys.float_info.max  # in place of a state's rival, while its matches are up to date
FINAL = 1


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
    elif has_tournament(rules, state):
        replay_matches(rules, memory, index)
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
    set_greedy(memory, index, np.int64(leader) if ties == 1 else NONE, ties, best, rival)


def set_greedy(memory: Memory, index: Index, choice: Index, ties: int, best: float, rival: float) -> None:
    state = memory.states[index]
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


# The tournament


def has_tournament(rules: Rules, state: Record) -> Any:
    return rules.has_tournaments and state["pairs"] > MANY_ACTIONS


def replay_matches(rules: Rules, memory: Memory, index: Index) -> None:
    """Play again the matches that a pair takes part in, and read the greedy actions from the final."""
    state = memory.states[memory.pairs[index]["state"]]
    count = np.int64(state["pairs"])
    place = leftmost_place(state) + np.int64(index - state["first_pair"])
    place = place - count if place >= 2 * count else place
    while place > FINAL:
        place //= 2
        play_match(rules, memory, state, place)
    final = final_match(rules, memory, state)
    choice = np.int64(greedy_pair_number(rules, memory, state, 0)) if final["ties"] == 1 else NONE
    set_greedy(memory, memory.pairs[index]["state"], choice, final["ties"], final["best"], IN_TOURNAMENT)


def final_match(rules: Rules, memory: Memory, state: Record) -> Record:
    """All matches are played first, if they are not up to date."""
    if state["rival"] != IN_TOURNAMENT:
        for place in range(np.int64(state["pairs"]) - 1, FINAL - 1, -1):
            play_match(rules, memory, state, place)
        state["rival"] = IN_TOURNAMENT
    return memory.matches[U(state["first_pair"]) + U(FINAL)]


def play_match(rules: Rules, memory: Memory, state: Record, place: int) -> None:
    left, left_ties, left_total = standing(rules, memory, state, 2 * place)
    right, right_ties, right_total = standing(rules, memory, state, 2 * place + 1)
    match = memory.matches[U(state["first_pair"]) + U(place)]
    match["best"], match["total"] = max(left, right), left_total + right_total
    match["ties"] = left_ties * (left >= right) + right_ties * (right >= left)


def standing(rules: Rules, memory: Memory, state: Record, place: int) -> tuple[Any, Any, Any]:
    """Of the pairs that have played into a place: their best Q, how many have it, and the sum of their Q."""
    if place < state["pairs"]:
        match = memory.matches[U(state["first_pair"]) + U(place)]
        return match["best"], match["ties"], match["total"]
    pair = memory.pairs[pair_at(state, place)]
    return pair["q"] if competes(rules, pair) else -math.inf, 1, pair["q"]


def greedy_pair_number(rules: Rules, memory: Memory, state: Record, wanted: Index) -> Index:
    """The greedy pair that has `wanted` others before it. The matches must be up to date."""
    place, best = FINAL, memory.matches[U(state["first_pair"]) + U(FINAL)]["best"]
    while place < state["pairs"]:
        left, left_ties, _ = standing(rules, memory, state, 2 * place)
        on_the_left = left_ties if left == best else 0
        place, wanted = (2 * place, wanted) if wanted < on_the_left else (2 * place + 1, wanted - on_the_left)
    return pair_at(state, place)


def pair_at(state: Record, place: int) -> Index:
    action = place - leftmost_place(state)
    return U(state["first_pair"]) + U(action if action >= 0 else action + np.int64(state["pairs"]))


def leftmost_place(state: Record) -> Any:
    """Where the first action stands: at the first power of two that is not a match."""
    return 1 << math.frexp(state["pairs"] - 1.0)[1]
