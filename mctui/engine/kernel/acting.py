"""Where an episode starts, which action the agent takes, and how the world answers.

Exploring starts: Sutton and Barto, section 5.3. ε-greedy: section 5.4. Softmax: section 2.8.

The functions marked `singledispatch` are written here for a table. `live.py` has their twins.
"""

import math
from functools import singledispatch
from typing import Any

import numpy as np

from mctui.engine.kernel.improvement import (
    competes,
    final_match,
    greedy_pair_number,
    has_tournament,
    is_greedy,
    target_chance,
)
from mctui.engine.kernel.layout import (
    END,
    EXPLORING,
    FOCUSED,
    INITIAL_POLICY,
    NO_ROUNDS,
    NONE,
    POLICY,
    RANDOM_STARTS,
    START,
    SWEEP,
    Dynamics,
    Index,
    Memory,
    Record,
    Rules,
    Tape,
    U,
    World,
)
from mctui.engine.kernel.prefetch import prefetch
from mctui.engine.kernel.random_numbers import below, draw_slot, draw_weighted, gaussian, uniform
from mctui.engine.kernel.visits import note_visit

LARGE_WORLD = 50_000  # outcomes that no longer fit the processor's nearer caches


@singledispatch
def pick_start(world: Any, rules: Rules, memory: Memory) -> tuple[Index, int]:
    """An episode's first pair, and the reason for it."""
    start = exploring_start(rules, memory, len(memory.pairs))
    if start != NONE:
        return U(start), START
    state = END
    while state == END:  # a deal that leaves no decision is no episode
        _, state = draw_outcome(world, memory.rng, U(len(memory.pairs)))
    pair, why, _ = choose(rules, memory, U(state))
    return pair, why


def exploring_start(rules: Rules, memory: Memory, pair_count: int) -> Index:
    """The pair that an episode is made to begin with, or NONE if it begins at the world's own start."""
    clock = memory.clock[0]
    if rules.round_kind != NO_ROUNDS:
        while memory.round.start_ends[U(clock["sweep"])] <= clock["episodes"]:
            clock["sweep"] += 1
        if clock["sweep"] == 0 or rules.starts != RANDOM_STARTS:
            return clock["sweep"] - 1
    if rules.starts == RANDOM_STARTS:
        return np.int64(below(memory.rng, pair_count))
    if rules.starts == FOCUSED:
        return np.int64(draw_slot(memory.rng, memory.focus, U(0), U(pair_count))[0])
    if rules.starts == SWEEP:
        pair = clock["sweep"]
        clock["sweep"] = pair + 1 if pair + 1 < pair_count else 0
        return pair
    return NONE


def choose(rules: Rules, memory: Memory, index: Index) -> tuple[Index, int, float]:
    """The behaviour's pair in a state, the reason for it and, for off-policy learning, its chance."""
    state = memory.states[index]
    if rules.temperature > 0 and state["ties"] > 0:
        return choose_by_softmax(rules, memory, state)

    epsilon = current_epsilon(rules, memory, state)
    if epsilon > 0 and uniform(memory.rng) < epsilon:
        pair, why = state["first_pair"] + below(memory.rng, state["pairs"]), EXPLORING
    elif rules.round_kind != NO_ROUNDS:
        pair = U(memory.choices[index])
        if memory.choices[index] == NONE:
            pair, _ = draw_slot(memory.rng, memory.round.policy, U(state["first_pair"]), U(state["pairs"]))
        why = memory.round.reasons[pair]
    else:
        choice = memory.choices[index]
        pair = U(choice) if choice != NONE else draw_from_policy(rules, memory, state)
        why = INITIAL_POLICY if rules.follows_q and state["ties"] == 0 else POLICY

    if not rules.off_policy:
        return pair, why, 1.0
    return pair, why, (1 - epsilon) * target_chance(rules, memory, state, pair) + epsilon / state["pairs"]


def current_epsilon(rules: Rules, memory: Memory, state: Record) -> Any:
    if rules.epsilon == 0:
        return 0.0
    return max(rules.min_epsilon, memory.clock[0]["epsilon"] * decay_factor(rules, memory, state))


def decay_factor(rules: Rules, memory: Memory, state: Record) -> Any:
    """k / (k + t), by which `decay` shrinks epsilon or the temperature."""
    if rules.decay == 0:
        return 1.0
    t = state["visits"] if rules.decay_by_visits else memory.clock[0]["episodes"]
    return rules.decay / (rules.decay + t)


def draw_from_policy(rules: Rules, memory: Memory, state: Record) -> Index:
    """One of the tied greedy pairs, or a draw from the base policy."""
    first = U(state["first_pair"])
    if state["ties"] == state["pairs"] or (state["ties"] == 0 and rules.base_is_even):
        return first + below(memory.rng, state["pairs"])
    if state["ties"] == 0:
        return first + draw_weighted(memory.rng, memory.base, first, state["pairs"])
    wanted, passed, seen = below(memory.rng, state["ties"]), U(0), U(0)
    if has_tournament(rules, state):
        final_match(rules, memory, state)
        return greedy_pair_number(rules, memory, state, np.int64(wanted))
    for action in range(state["pairs"]):
        seen += U(is_greedy(rules, state, memory.pairs[first + U(action)]))
        passed += U(seen <= wanted)
    return first + passed


def choose_by_softmax(rules: Rules, memory: Memory, state: Record) -> tuple[Index, int, float]:
    """Rejection sampling: pick an action evenly, and keep it by its odds. That seldom needs all the odds."""
    beta, first = inverse_temperature(rules, memory, state), U(state["first_pair"])
    while True:
        pair = first + below(memory.rng, state["pairs"])
        odds = softmax_odds(rules, state, memory.pairs[pair], beta)
        if uniform(memory.rng) < odds:
            break
    why = POLICY if is_greedy(rules, state, memory.pairs[pair]) else EXPLORING
    if not rules.off_policy:
        return pair, why, 1.0
    total = 0.0
    for action in range(state["pairs"]):
        total += softmax_odds(rules, state, memory.pairs[first + U(action)], beta)
    return pair, why, odds / total


def inverse_temperature(rules: Rules, memory: Memory, state: Record) -> Any:
    return 1 / (rules.temperature * decay_factor(rules, memory, state))


def softmax_odds(rules: Rules, state: Record, pair: Record, beta: float) -> float:
    """A pair's chance over the greedy pair's, at the inverse temperature beta."""
    gap = pair["q"] - state["best"] if competes(rules, pair) else 0.0
    return math.exp(gap * beta) if gap < 0 else 1.0


def take(world: World, memory: Memory, tape: Tape, t: int, pair: Index, why: int, chance: float) -> Index:
    """Let the world answer an action, write the step down, and return the next state."""
    outcome, state, reward = answer(world, memory, pair)
    step = tape.path[U(t)]
    step["pair"], step["outcome"], step["reward"] = pair, outcome, reward
    if tape.has_notes:
        note = tape.notes[U(t)]
        note["why"], note["chance"], note["after"], note["last"] = why, chance, 0, False
    note_visit(memory, pair, t)
    return state


@singledispatch
def answer(world: Any, memory: Memory, pair: Index) -> tuple[Index, Index, float]:
    """The outcome of taking a pair, its next state and its reward."""
    outcome, state = draw_outcome(world, memory.rng, pair)
    reward = world.reward[outcome]
    if len(world.noise) > 0 and world.noise[outcome] > 0:
        reward += world.noise[outcome] * gaussian(memory.rng)
    return outcome, state, reward


def draw_outcome(world: Dynamics, rng: Any, row: Index) -> tuple[Index, Index]:
    """An outcome of a pair, or of the start, and the state that it leads to."""
    first = U(world.first_outcome[row])
    return draw_slot(rng, world.slots, first, U(world.first_outcome[U(row) + U(1)]) - first)


@singledispatch
def fetch_ahead(world: Any, memory: Memory, index: Index) -> None:
    """In a large world the agent waits mostly for memory, so ask for a state's data before it is needed."""
    if len(world.slots) > LARGE_WORLD:
        state = memory.states[index]
        prefetch(world.first_outcome, state["first_pair"])
        for line in range(4):  # the cache lines of a slippery cell's pairs and twelve outcomes
            prefetch(memory.pairs, state["first_pair"] + U(line))
            prefetch(world.slots, state["first_outcome"] + U(4 * line))
            prefetch(world.reward, state["first_outcome"] + U(4 * line))
