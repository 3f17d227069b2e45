"""Turns episodes that are given by name into what the kernel learns from."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from mctui import limits, schema
from mctui.engine.given_episodes import given_episodes
from mctui.engine.kernel.layout import NONE, SCRIPTED, STEP, UNKNOWN, Records, Rules, Tape
from mctui.engine.model import END, Model
from mctui.engine.runtime.tapes import tape_for
from mctui.engine.scenario import Script
from mctui.errors import InputError, quoted, within
from mctui.notation import brief


def read_script(model: Model, steps: Iterable[Sequence[Any]], cut: bool = False) -> Script:
    """From steps `(state, action, reward)`, each with its behaviour chance as a fourth part or without."""
    pairs, rewards, chances = [], [], []
    for number, step in enumerate(steps, 1):
        with within(f"step {number}"):
            if not isinstance(step, list | tuple) or len(step) not in (3, 4):
                raise InputError(f"expected (state, action, reward), not {quoted(step)}.")
            pairs.append(model.find_pair(step[0], step[1]))
            rewards.append(schema.number(step[2], "the reward"))
            chances += [schema.number(chance, "the action's chance", 1e-100, 1) for chance in step[3:]]
    if not pairs:
        raise InputError("the episode has no steps.")
    limits.at_most(len(pairs), limits.EPISODE_STEPS, "steps in an episode")
    return Script(pairs, rewards, chances=chances if len(chances) == len(pairs) else None, cut=cut)


def placed_in_world(model: Model, script: Script) -> Script:
    """The script with the outcome of each step. Refuses a step that the world cannot produce."""
    followers = [*(int(model.pair_state[pair]) for pair in script.pairs[1:]), None if script.cut else END]
    outcomes = []
    for number, (pair, reward, to) in enumerate(zip(script.pairs, script.rewards, followers, strict=True), 1):
        span = model.outcomes_of(pair)
        possible = (
            outcome
            for outcome in range(span.start, span.stop)
            if to in (None, model.next_state[outcome])
            and (model.noise[outcome] > 0 or math.isclose(model.reward[outcome], reward, abs_tol=1e-12))
        )
        if (outcome := next(possible, None)) is None:
            state, action = model.pair_names(pair)
            then = "" if to is None else " and ends" if to == END else f" and leads to {model.states[to]}"
            raise InputError(
                f"step {number}: {action} in {state} never pays {brief(reward)}{then}. "
                "Give a step that the world allows."
            )
        outcomes.append(outcome)
    return replace(script, outcomes=outcomes)


def script_tape(script: Script, rules: Rules) -> tuple[Tape, Records]:
    """The script on a tape, and its record for the kernel."""
    if rules.off_policy and script.chances is None:
        raise InputError(
            "off-policy learning needs the chance that each action had. "
            "Give steps as (state, action, reward, chance)."
        )
    path = np.zeros(len(script.pairs), STEP)
    path["pair"], path["reward"] = script.pairs, script.rewards
    path["outcome"] = NONE if script.outcomes is None else script.outcomes
    tape = tape_for(path, rules, keep=True)
    tape.notes["why"], tape.notes["chance"] = SCRIPTED, 1 if script.chances is None else script.chances
    last_state = UNKNOWN if script.last_state is None else script.last_state
    columns = (len(path), script.cut, script.counted, last_state, script.last_pair)
    ends, cuts, counted, last_states, last_pairs = (np.array([cell]) for cell in columns)
    return tape, given_episodes(ends, cuts, counted, last_states, last_pairs)
