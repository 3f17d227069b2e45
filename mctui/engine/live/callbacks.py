"""The two functions that the kernel calls to run an environment. Each gives a state's number and a float.

They run millions of times, so the usual answer takes a short way here, and any other the careful way.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from mctui import limits
from mctui.engine.kernel import live
from mctui.engine.kernel.layout import END, TRUNCATED, Record
from mctui.engine.live.environment import OWN_START, Environment
from mctui.engine.live.faults import EnvironmentFault, fault_from
from mctui.engine.live.generators import seed_generators
from mctui.engine.live.observations import is_own_key
from mctui.engine.live.states import KnownStates

Callback = Callable[..., tuple[int, float]]


def step_callback(environment: Environment, states: KnownStates, head: Record) -> Callback:
    take, actions, index, key = (
        environment.instance.step,
        states.actions,
        states.index,
        _key(environment, states),
    )
    lowest, highest, false, true = -limits.REWARD, limits.REWARD, np.False_, np.True_

    def step(pair: int) -> tuple[int, float]:
        try:
            result = take(actions[pair])
        except (Exception, SystemExit) as error:
            raise fault_from(error, states.describe(pair)) from error
        try:
            if len(result) == 3:
                observation, reward, done = result
            elif len(result) == 5:
                observation, reward, done, truncated, _ = result
                done = done if truncated is False or truncated is false else None
            else:
                observation, reward, done, info = result
                done = None if info or not (done is False or done is true or done is True) else done
            if type(reward) is not float:
                reward = reward * 1.0 if type(reward) is int else _number(reward)
            if lowest <= reward <= highest:
                if done is False or done is false:
                    return index[key(observation) if key else observation], reward
                if done is True or done is true:
                    return END, reward
        except Exception:
            pass
        return careful(pair, result)

    def careful(pair: int, result: Any) -> tuple[int, float]:
        try:
            answer = environment.read_step(result)
        except EnvironmentFault as fault:
            raise EnvironmentFault(f"{fault}\nThis happened {states.describe(pair)}.") from None
        if answer.ended:
            return END, answer.reward
        state = states.meet(environment, answer.observation, int(head["end"]))
        return TRUNCATED - state if answer.truncated else state, answer.reward

    return step


def reset_callback(environment: Environment, states: KnownStates, head: Record) -> Callback:
    own_reset, index, key = environment.instance.reset, states.index, _key(environment, states)
    plain_request = live.reset_request(live.OWN_START, seeds=False) if environment.resets_plainly else None

    def reset(request: int, seed: int) -> tuple[int, float]:
        if request == plain_request:
            try:
                observation = own_reset()
            except (Exception, SystemExit) as error:
                raise fault_from(error, "in a reset") from error
            if type(observation) is tuple or observation is None:
                observation = environment.read_reset(observation)
        else:
            wanted, seeds = live.reset_parts(request)
            if seeds:
                seed_generators(seed)
            start = OWN_START if wanted == live.OWN_START else states.values[wanted]
            observation = environment.reset(start, seed if seeds or environment.wants_every_seed else None)
        try:
            return index[key(observation) if key else observation], seed
        except Exception:
            return states.meet(environment, observation, int(head["end"])), seed

    return reset


def _key(environment: Environment, states: KnownStates) -> Callable[[Any], Any] | None:
    """None where the observations can be looked up as they are."""
    first = states.values[0]
    is_plain = not environment.bins and (first is OWN_START or is_own_key(first))
    return None if is_plain else environment.key


def _number(reward: Any) -> float:
    if not isinstance(reward, np.floating | np.integer):
        raise TypeError
    return float(reward)
