"""The kernel's entries: the loops that play episodes, and those that learn from given ones.

Every function that they call is plain Python, which `compiled.py` also hands to Numba. Both give the same
bits. None of them may allocate, and none checks an index.

A `run_…` entry returns between two episodes when a count is reached. It returns in the middle of one when the
tape is full: call it again with a longer tape.
"""

import math
from typing import Any

from mctui.engine.kernel.acting import choose, fetch_ahead, pick_start, take
from mctui.engine.kernel.layout import (
    END,
    NO_ROUNDS,
    NONE,
    SARSA,
    TRUNCATED,
    UNKNOWN,
    Index,
    Limits,
    Memory,
    Records,
    Rules,
    Tape,
    U,
    World,
)
from mctui.engine.kernel.monte_carlo import learn_from_returns
from mctui.engine.kernel.recording import record_turn
from mctui.engine.kernel.round_tallies import tally_episode
from mctui.engine.kernel.temporal_difference import finish_episode, learn_from_step, state_value
from mctui.engine.kernel.visits import first_review, goes_on, note_visit


def monte_carlo(world: World, rules: Rules, memory: Memory, tape: Tape, limits: Limits) -> None:
    """Play an episode to its end, learn from its returns, and repeat."""
    clock = memory.clock[0]
    while is_under_way(memory) or begin_episode(world, rules, memory, tape, limits):
        end, state, stop = clock["end"], clock["state"], next_stop(memory, tape)
        while state >= 0 and end < stop:
            fetch_ahead(world, memory, U(state))
            pair, why, chance = choose(rules, memory, U(state))
            state = take(world, memory, tape, end, pair, why, chance)
            end += 1
        clock["end"], clock["state"] = end, state

        if state < END:
            state = TRUNCATED - state
        elif state != END:
            if end - clock["begin"] < clock["review"]:
                return
            if goes_on(rules, memory, tape):
                continue
        if rules.round_kind != NO_ROUNDS:
            tally_episode(rules, memory, tape, state)
        close_episode(rules, memory, tape, learn_from_returns(rules, memory, tape), state != END)


def temporal_difference(world: World, rules: Rules, memory: Memory, tape: Tape, limits: Limits) -> None:
    """Take a step, learn from it, and repeat. The last step on the tape has not been learned from yet."""
    clock = memory.clock[0]
    while is_under_way(memory) or begin_episode(world, rules, memory, tape, limits):
        end, state, stop = clock["end"], clock["state"], next_stop(memory, tape)
        while state >= 0 and end < stop:
            fetch_ahead(world, memory, U(state))
            # Sarsa needs its next action for the update. The others choose with the updated Q.
            if rules.algorithm != SARSA:
                learn_from_step(rules, memory, tape, end, state_value(rules, memory, U(state)))
            pair, why, chance = choose(rules, memory, U(state))
            if rules.algorithm == SARSA:
                learn_from_step(rules, memory, tape, end, memory.pairs[pair]["q"])
            state = take(world, memory, tape, end, pair, why, chance)
            end += 1
        clock["end"], clock["state"] = end, state

        if state < END:
            state = TRUNCATED - state
        elif state != END:
            if end - clock["begin"] < clock["review"]:
                return
            if goes_on(rules, memory, tape):
                continue
        # A cut is no end, so it bootstraps. Sarsa takes the average there, as no action follows.
        bootstrap = 0.0 if state == END else state_value(rules, memory, U(state))
        learn_from_step(rules, memory, tape, end, bootstrap)
        close_episode(rules, memory, tape, finish_episode(rules, memory, tape, end, bootstrap), state != END)


def given_monte_carlo(rules: Rules, memory: Memory, tape: Tape, episodes: Records) -> None:
    """Learn from episodes (GIVEN) that already stand on the tape."""
    clock = memory.clock[0]
    for number in range(len(episodes)):
        open_given(memory, episodes, number)
        for t in range(clock["begin"], clock["end"]):
            note_visit(memory, tape.path[t]["pair"], t)
        is_cut = episodes[number]["last_state"] != END
        close_episode(rules, memory, tape, learn_from_returns(rules, memory, tape), is_cut)


def given_temporal_difference(rules: Rules, memory: Memory, tape: Tape, episodes: Records) -> None:
    """As `given_monte_carlo`. A last step is left out where it is unknown what to bootstrap from."""
    clock = memory.clock[0]
    for number in range(len(episodes)):
        open_given(memory, episodes, number)
        last_state, last_pair = episodes[number]["last_state"], episodes[number]["last_pair"]
        is_known = last_state == END or (
            last_state != UNKNOWN and (rules.algorithm != SARSA or last_pair != NONE)
        )
        steps, bootstrap = clock["end"] - (not is_known), 0.0
        for t in range(clock["begin"] + 1, steps + 1):
            if t < clock["end"]:
                bootstrap = bootstrap_from(rules, memory, tape.path[t]["pair"])
            elif last_state == END:
                bootstrap = 0.0
            elif last_pair != NONE:
                bootstrap = bootstrap_from(rules, memory, U(last_pair))
            else:
                bootstrap = state_value(rules, memory, U(last_state))
            learn_from_step(rules, memory, tape, t, bootstrap)
        g = finish_episode(rules, memory, tape, steps, bootstrap)
        if tape.keep and not is_known:
            record_turn(memory, tape, steps, clock["end"], math.nan, False)
        close_episode(rules, memory, tape, g, last_state != END)


def bootstrap_from(rules: Rules, memory: Memory, next_pair: Index) -> Any:
    """The value of what follows a step, where the next action is already known."""
    pair = memory.pairs[next_pair]
    return pair["q"] if rules.algorithm == SARSA else state_value(rules, memory, pair["state"])


# What all algorithms do before and after an episode


def is_under_way(memory: Memory) -> Any:
    return memory.clock[0]["end"] > memory.clock[0]["begin"]


def begin_episode(world: World, rules: Rules, memory: Memory, tape: Tape, limits: Limits) -> bool:
    """Take an episode's first step, unless one of the counts is reached or the tape is full."""
    clock = memory.clock[0]
    if (
        clock["episodes"] >= limits.episodes
        or clock["steps"] >= limits.steps
        or clock["changes"] >= limits.changes
    ):
        return False
    if clock["end"] == len(tape.path):
        return False
    pair, why = pick_start(world, rules, memory)
    clock["state"] = take(world, memory, tape, clock["end"], pair, why, 1.0)
    clock["end"], clock["review"] = clock["end"] + 1, first_review(rules)
    return True


def next_stop(memory: Memory, tape: Tape) -> Any:
    """The place on the tape at which the episode is reviewed, or the tape is full."""
    return min(memory.clock[0]["begin"] + memory.clock[0]["review"], len(tape.path))


def open_given(memory: Memory, episodes: Records, number: int) -> None:
    clock = memory.clock[0]
    clock["begin"] = episodes[number - 1]["end"] if number else 0
    clock["end"], clock["counted"] = episodes[number]["end"], episodes[number]["counted"]


def close_episode(rules: Rules, memory: Memory, tape: Tape, g: float, is_cut: bool) -> None:
    clock = memory.clock[0]
    clock["episodes"] += 1
    clock["steps"] += clock["end"] - clock["begin"]
    clock["cut"] += is_cut
    clock["earned"] += g
    clock["offset"] += clock["end"]
    if tape.keep:
        tape.notes[U(clock["end"] - 1)]["last"] = True
    clock["begin"] = clock["end"] = clock["end"] if tape.keep else 0
    clock["counted"] = 0
    if rules.epsilon_decay < 1:
        clock["epsilon"] = rules.epsilon * math.pow(rules.epsilon_decay, float(clock["episodes"]))
