"""The entries through which Python calls the loops that play episodes.

Each holds several copies of its loop. In a copy for a usual method, the options that it does not use are
constants, so the compiler leaves their tests out of every step. That gains about a fifth.
"""

from typing import Any

from mctui.engine.kernel.layout import (
    EVALUATION_ROUND,
    MEAN,
    NO_ROUNDS,
    Dynamics,
    Limits,
    Memory,
    Rules,
    Tape,
)
from mctui.engine.kernel.loop import monte_carlo, temporal_difference


def run_monte_carlo(world: Dynamics, rules: Rules, memory: Memory, tape: Tape, limits: Limits) -> None:
    if is_usual(rules, tape) and rules.follows_q:
        monte_carlo(world, as_usual(rules, NO_ROUNDS), memory, unkept(tape), limits)
    elif is_usual(rules, tape) and rules.round_kind == EVALUATION_ROUND:
        monte_carlo(world, as_usual(rules, EVALUATION_ROUND), memory, unkept(tape), limits)
    else:
        monte_carlo(world, rules, memory, tape, limits)


def run_temporal_difference(
    world: Dynamics, rules: Rules, memory: Memory, tape: Tape, limits: Limits
) -> None:
    if is_usual(rules, tape) and rules.follows_q:
        temporal_difference(world, as_usual(rules, NO_ROUNDS), memory, unkept(tape), limits)
    else:
        temporal_difference(world, rules, memory, tape, limits)


def is_usual(rules: Rules, tape: Tape) -> Any:
    explores_plainly = rules.temperature == 0 and rules.decay == 0 and not rules.off_policy
    updates_plainly = not rules.forward and rules.n_steps == 1 and rules.lambda_ == 0
    return explores_plainly and updates_plainly and not rules.has_tournaments and not tape.keep


def as_usual(rules: Rules, round_kind: int) -> Rules:
    averaging = rules.averaging if round_kind == NO_ROUNDS else MEAN
    return Rules(
        algorithm=rules.algorithm,
        gamma=rules.gamma,
        starts=rules.starts,
        visits=rules.visits,
        forward=False,
        averaging=averaging,
        off_policy=False,
        step_size=rules.step_size,
        n_steps=1,
        lambda_=0.0,
        replacing_traces=False,
        epsilon=rules.epsilon,
        temperature=0.0,
        decay=0.0,
        decay_by_visits=False,
        epsilon_decay=rules.epsilon_decay,
        min_epsilon=rules.min_epsilon,
        follows_q=round_kind == NO_ROUNDS,
        untried_compete=rules.untried_compete,
        base_is_even=rules.base_is_even,
        has_tournaments=False,
        max_steps=rules.max_steps,
        patience=rules.patience,
        play_on=rules.play_on,
        round_kind=round_kind,
    )


def unkept(tape: Tape) -> Tape:
    return Tape(tape.path, tape.returns, tape.notes, tape.updates, False, False)
