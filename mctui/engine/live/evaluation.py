"""What a policy is worth where there is no exact answer: its mean return over fresh episodes."""

import math
import random
import time
import zlib
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np

from mctui import limits
from mctui.engine.estimates import Estimates
from mctui.engine.live.environment import Environment
from mctui.engine.live.faults import users_code
from mctui.engine.live.generators import Generators
from mctui.engine.live.scenario import LiveScenario
from mctui.engine.live.states import KnownStates
from mctui.engine.method.cap import horizon, live_cap
from mctui.notation import brief, counted

_MOST_REMEMBERED = 100_000
_SECONDS_A_TURN = 0.01

_Result = tuple[float, int, bool]  # an episode's return, its length, and whether it was cut


@dataclass(frozen=True)
class Effort:
    """No episode begins once one of these is reached."""

    episodes: int
    steps: float = math.inf
    seconds: float = math.inf


USUAL_EFFORT = Effort(episodes=10_000, steps=100_000, seconds=5)


@dataclass(frozen=True, repr=False)
class ValueEstimate:
    """A policy's mean return from the environment's own start, without exploring.

    Attributes:
        mean: The mean of the episodes' discounted returns.
        low: The lower end of its 95% interval; NaN after a single episode.
        high: The upper end.
        episodes: How many were played.
        mean_steps: Their mean length.
        cut: How many of them were stopped before their end, by a time limit or the cap.
    """

    mean: float
    low: float
    high: float
    episodes: int
    mean_steps: float
    cut: int

    def __repr__(self) -> str:
        if self.episodes == 1:
            return f"about {brief(self.mean)}, estimated from a single fresh episode"
        episodes = counted(self.episodes, "fresh episode")
        if self.low == self.high:
            return f"about {brief(self.mean, 6)}, estimated from {episodes} that all gave this return"
        interval = f"95% interval {brief(self.low)} to {brief(self.high)}"
        return f"about {brief(self.mean)} ({interval}), estimated from {episodes}"

    def briefly(self) -> str:
        margin = self.high - self.mean
        return brief(self.mean, 3) + (f" ± {brief(margin, 2)}" if margin > 0 else "")

    def as_dict(self) -> dict[str, Any]:
        return dict(vars(self))


def trial_seed(seed: int, episodes: int) -> int:
    """For the fresh episodes that judge a run at one point. It is none that the run has learned from."""
    return zlib.crc32(b"%d after %d" % (seed, episodes))


class Evaluator:
    """Plays in an instance of its own where it can have one. Nothing is learned from its episodes."""

    def __init__(self, scenario: LiveScenario, states: KnownStates, is_patient: bool = False) -> None:
        self._scenario, self._states, self._is_patient = scenario, states, is_patient
        self._environment: Environment | None = None

    def estimate(
        self, tables: Estimates, seed: int, effort: Effort, stopped: Callable[[], bool] = bool
    ) -> ValueEstimate:
        """In a state that the tables do not have, the policy acts at random."""
        environment = self._environment = self._environment or self._scenario.new_environment()
        play, generators = _Player(environment, self._states, tables, self._scenario, seed), Generators(seed)
        deadline, steps = time.monotonic() + effort.seconds, 0
        results: list[_Result] = []
        moves = play.moves()
        while True:
            with generators.in_use(self._is_patient):  # for a short while, as a learner may be waiting
                self._scenario.take_over(self)
                turn_ends = time.monotonic() + _SECONDS_A_TURN
                for result in moves:
                    if result:
                        results.append(result)
                        steps += result[1]
                        if (
                            len(results) >= effort.episodes
                            or steps >= effort.steps
                            or time.monotonic() > deadline
                        ):
                            return _summed_up(results)
                    if time.monotonic() > turn_ends:
                        break
            if stopped():
                return _summed_up(results or [(math.nan, 0, True)])


class _Player:
    def __init__(
        self,
        environment: Environment,
        states: KnownStates,
        tables: Estimates,
        scenario: LiveScenario,
        seed: int,
    ) -> None:
        self._environment, self._states, self._tables = environment, states, tables
        method = tables.method
        self._cap = live_cap(method, scenario.time_limit).max_steps
        if method.gamma < 1 and method.max_steps is None:
            self._cap = min(horizon(method.gamma), limits.LIVE_EPISODE_STEPS)
        self._first_seed = seed
        self._chance = random.Random(seed + 2**32)
        self._choices: dict[Hashable, tuple[list[Any], list[float]]] = {}

    def moves(self) -> Iterator[_Result | None]:
        """An item for each step, which is None unless the step was its episode's last."""
        environment, gamma = self._environment, self._tables.method.gamma
        for seed in count(self._first_seed):
            is_seeded = seed == self._first_seed or environment.wants_every_seed
            observation = environment.reset(seed=seed % 2**32 if is_seeded else None)
            g, discount = 0.0, 1.0
            for steps in count(1):
                observation, reward, ended, truncated = environment.step(self._action(observation))
                g, discount = g + discount * reward, discount * gamma
                if ended or truncated or steps == self._cap:
                    yield g, steps, not ended
                    break
                yield None

    def _action(self, observation: Any) -> Any:
        try:
            actions, chances = self._choices[self._environment.key(observation)]
        except Exception:
            with users_code("while its state was read"):
                actions, chances = self._look_up(observation)
        return actions[0] if len(actions) == 1 else self._chance.choices(actions, chances)[0]

    def _look_up(self, observation: Any) -> tuple[list[Any], list[float]]:
        key, model = self._environment.key(observation), self._tables.model
        actions, state = (
            self._environment.actions_in(observation),
            model.state_index.get(self._states.name_of(key)),
        )
        chances = [1.0] * len(actions)
        if state is not None and len(pairs := model.pairs_of(state)) == len(actions):
            chances = self._tables.reported_policy[pairs.start : pairs.stop].tolist()
        taken = [it for it, chance in zip(actions, chances, strict=True) if chance], [*filter(None, chances)]
        if len(self._choices) < _MOST_REMEMBERED:
            self._choices[key] = taken
        return taken


def _summed_up(results: list[_Result]) -> ValueEstimate:
    returns, steps, cuts = np.array(results, float).T
    episodes, mean, margin = len(returns), float(returns.mean()), math.nan
    if episodes > 1 and returns.min() == returns.max():
        mean, margin = float(returns[0]), 0.0
    elif episodes > 1:
        from scipy.special import stdtrit

        margin = float(stdtrit(episodes - 1, 0.975) * returns.std(ddof=1) / math.sqrt(episodes))
    return ValueEstimate(mean, mean - margin, mean + margin, episodes, float(steps.mean()), int(cuts.sum()))
