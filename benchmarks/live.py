"""Live environments: steps a second against the loop that a user would write, and memory in a long run."""

import math
import random
import time
from bisect import bisect
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from functools import partial
from typing import Any

import gymnasium

import mctui
from benchmarks.common import SCRATCH, Row, measured

WARM_UP_TURNS, TURNS, TURN_SECONDS = 4, 21, 0.2
EPSILON, GAMMA = 0.1, 0.99
WALK = """
class Walk:
    actions = [0, 1]

    def reset(self):
        self.place = 3
        return 3

    def step(self, action):
        self.place += 1 if action else -1
        return self.place, float(self.place == 9), self.place in (0, 9)


class Bandit:
    actions = [0, 1]

    def reset(self):
        return 0

    def step(self, action):
        return 0, action, True
"""

_Steps = list[tuple[Hashable, int, float]]


class BareLoop:
    """Every-visit Monte Carlo control with dictionaries of lists, which are quicker than NumPy's arrays."""

    def __init__(self, env: Any, key: Callable[[Any], Hashable] | None = None) -> None:
        self.env, self.key, self.steps = env, key, 0
        self.actions = len(env.actions) if hasattr(env, "actions") else int(env.action_space.n)
        self.q: defaultdict[Hashable, list[float]] = defaultdict(lambda: [0.0] * self.actions)
        self.n: defaultdict[Hashable, list[int]] = defaultdict(lambda: [0] * self.actions)

    def run(self, episodes: int) -> None:
        env, key, q, n, actions = self.env, self.key, self.q, self.n, self.actions
        is_gymnasium = isinstance(env, gymnasium.Env)
        for _ in range(episodes):
            steps: _Steps = []
            state, done, truncated = env.reset()[0] if is_gymnasium else env.reset(), False, False
            while not (done or truncated):
                if key:
                    state = key(state)
                values = q[state]
                action = random.randrange(actions) if random.random() < EPSILON else values.index(max(values))
                if is_gymnasium:
                    after, reward, done, truncated, _ = env.step(action)
                else:
                    after, reward, done = env.step(action)
                steps.append((state, action, reward))
                state = after
            g = 0.0
            for state, action, reward in reversed(steps):
                g = reward + GAMMA * g
                n[state][action] += 1
                q[state][action] += (g - q[state][action]) / n[state][action]
            self.steps += len(steps)


def against_bare(name: str, make: Callable[[], Any], goal: float, bins: list[int] | None = None) -> Row:
    """In CPU time. The two take turns, and the turn with the median ratio counts."""
    scenario: Any = mctui.load(make, bins=bins)  # from a function it is live, even if it has a table
    edges = bins and scenario.bins.edges
    bare = BareLoop(make(), (lambda seen: tuple(map(bisect, edges, seen.tolist()))) if edges else None)
    assert scenario.is_live
    agent = mctui.Agent(scenario, 1, epsilon=EPSILON, gamma=GAMMA, visits="every")
    agent.learner.caller.expect_long_run()
    episodes, turns = {agent: 20, bare: 20}, []
    for _ in range(WARM_UP_TURNS + TURNS):
        rates = []
        for learner in (agent, bare):
            steps, began = learner.steps, time.process_time()
            learner.run(episodes[learner])
            seconds = time.process_time() - began
            rates.append((learner.steps - steps) / seconds)
            episodes[learner] = math.ceil(episodes[learner] * min(30, TURN_SECONDS / seconds))
        turns.append(rates)
    ours, theirs = sorted(turns[WARM_UP_TURNS:], key=lambda turn: turn[0] / turn[1])[TURNS // 2]
    return Row(name, ours / 1e3, theirs / 1e3, "k steps/s", "a bare loop", f">= {goal}")


def rows() -> Iterator[Row]:
    classes: dict[str, Any] = {}
    exec(WALK, classes)
    yield against_bare("a walk in Python", classes["Walk"], 0.8)
    yield against_bare("a bandit in Python: one step an episode", classes["Bandit"], 0.8)
    for name, bins in (("CartPole-v1", [3, 3, 6, 6]), ("MountainCar-v0", [10, 10]), ("Acrobot-v1", [3] * 6)):
        yield against_bare(f"{name} in bins", partial(gymnasium.make, name), 1, bins)
    for name in ("Blackjack-v1", "FrozenLake-v1", "Taxi-v4"):
        yield against_bare(f"{name}, without its table", partial(gymnasium.make, name), 1)

    (path := SCRATCH / "walk.py").write_text(WALK)
    command = "run", f"{path}:Bandit", "--epsilon", EPSILON, "--json", "--episodes"
    long, short = (measured(*command, steps)[1] for steps in (10_000_000, 1_000_000))
    yield Row("peak memory after ten million steps", long, short, "MiB", "after one million", "about 1")
