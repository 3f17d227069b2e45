"""How a live environment answers: from the log of what it said before, or else by running its code.

The loops are those of `loop.py`. Only the three functions that touch the world differ from a table's.
"""

import math
from typing import Any

import numpy as np

from mctui.engine.kernel.acting import answer, choose, exploring_start, fetch_ahead, pick_start
from mctui.engine.kernel.layout import (
    END,
    FOCUSED,
    INITIAL_POLICY,
    LEADS_TO,
    NO_ROUNDS,
    NONE,
    START,
    TRUNCATED,
    Index,
    Limits,
    Live,
    Memory,
    Rules,
    Tape,
    U,
)
from mctui.engine.kernel.loop import monte_carlo, temporal_difference
from mctui.engine.kernel.python_calls import call_python

OWN_START = NONE  # in place of the state to reset to
# Under exploring starts one episode in so many begins at the environment's start, which may be somewhere new.
OWN_START_EVERY = 5
# Seeding takes as long as a hundred steps, so it is done at the first reset after at most so many answers.
SEEDING_GAP = 4096


def live_monte_carlo(world: Live, rules: Rules, memory: Memory, tape: Tape, limits: Limits) -> None:
    monte_carlo(world, rules, memory, tape, limits)


def live_temporal_difference(world: Live, rules: Rules, memory: Memory, tape: Tape, limits: Limits) -> None:
    temporal_difference(world, rules, memory, tape, limits)


@pick_start.register
def pick_live_start(world: Live, rules: Rules, memory: Memory) -> tuple[Index, int]:
    clock, pair = memory.clock[0], np.int64(NONE)
    if rules.round_kind != NO_ROUNDS or clock["episodes"] % OWN_START_EVERY > 0:
        is_focused = rules.starts == FOCUSED and rules.round_kind == NO_ROUNDS
        pair = exploring_start(rules, memory, world.focused_pairs if is_focused else clock["known_pairs"])
    wanted = OWN_START if pair == NONE else np.int64(memory.pairs[U(pair)]["state"])
    state = reset(world, memory, wanted)
    if state == wanted:
        return U(pair), START
    chosen, why, _ = choose(rules, memory, U(state))
    return chosen, why


@answer.register
def live_answer(world: Live, memory: Memory, pair: Index) -> tuple[Index, Index, float]:
    state, reward = ask(world, memory, np.int64(pair), 0)
    return LEADS_TO - (state if state >= END else TRUNCATED - state), state, reward


@fetch_ahead.register
def fetch_nothing(world: Live, memory: Memory, index: Index) -> None:
    """Beside a call to Python, waiting for memory costs nothing."""


def reset(world: Live, memory: Memory, wanted: Index) -> Any:
    """Reset to a state, or to OWN_START. Gives the state that the environment is then in."""
    clock = memory.clock[0]
    position = clock["answers"]
    seeds = position - clock["seeded_at"] >= min(SEEDING_GAP, position // 16)
    if seeds:
        clock["seeded_at"] = position
    seed = (world.seed + position % 2**31 * 2654435761) % 2**32
    return ask(world, memory, reset_request(wanted, seeds), seed)[0]


def reset_request(wanted: int, seeds: bool) -> int:
    return -3 - 2 * wanted - int(seeds)


def reset_parts(request: Index) -> Any:
    """The state that a reset's request asks for, and 1 if it seeds the environment."""
    return divmod(-3 - request, 2)


def ask(world: Live, memory: Memory, request: Index, seed: int) -> tuple[Index, float]:
    """The next state and the reward. A request is a pair to take or, below 0, a reset."""
    clock, head = memory.clock[0], world.head[0]
    position = clock["answers"]
    entry = world.log[U(position % len(world.log))]
    if not (head["begin"] <= position < head["end"] and entry["request"] == request):
        if head["stands_at"] != position or head["checks_in"]:
            call_python(world.catch_up, (request, position, clock["seeded_at"]))
        if request >= 0:
            found, reward = call_python(world.step, (request,))
        else:
            found, reward = call_python(world.reset, (request, seed))
        head["begin"] = max(head["begin"], position + 1 - len(world.log))
        entry["request"], entry["state"], entry["reward"] = request, found, reward
        head["end"] = head["stands_at"] = position + 1
    clock["answers"] = position + 1
    state = np.int64(entry["state"])
    if max(state, TRUNCATED - state) >= clock["known_states"] and state != END:
        add_state(world, memory)
    return state, entry["reward"]


def add_state(world: Live, memory: Memory) -> None:
    """Set up the next state as `setup.fit` would one that has had no visit."""
    clock, plan = memory.clock[0], memory.round
    index, first = clock["known_states"], clock["known_pairs"]
    count = world.first_pair[index + 1] - first
    state, tally = memory.states[index], plan.tallies[index]
    state["best"], state["rival"], state["visits"], state["ties"] = world.initial_q, math.inf, 0, 0
    state["first_pair"], state["pairs"] = first, count
    memory.choices[index] = first if count == 1 else NONE
    tally["starts"], tally["occupancy"], tally["cuts"], tally["distance"], tally["way_out"] = 0, 0.0, 0, 0, 0
    for place in range(first, first + count):
        pair, slot = memory.pairs[place], plan.policy[place]
        pair["q"], pair["n"], pair["m2"], pair["first_visit"] = world.initial_q, 0, 0.0, 0
        pair["state"], pair["sign"], pair["tally"] = index, 0, 0.0
        memory.base[place], memory.term_sizes[place] = 1 / count, 0.0
        slot["keep"], slot["alias"], plan.reasons[place] = 0, place, INITIAL_POLICY
    clock["known_states"], clock["known_pairs"] = index + 1, first + count
