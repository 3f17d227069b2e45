"""Monte Carlo learning written the slow, obvious way, to hold the kernel against."""

import math
from collections import Counter, defaultdict
from itertools import pairwise


class Textbook:
    def __init__(self, document, method):
        self.method = method
        self.actions = {state: list(actions) for state, actions in document["states"].items()}
        self.fixed = document["policies"]["fixed"]
        self.q, self.n = {}, Counter()
        self.weights, self.errors = Counter(), defaultdict(list)
        self.episodes = 0

    def value(self, state, action):
        return self.q.get((state, action), self.method["initial_q"])

    def visits(self, state):
        return sum(self.n[state, action] for action in self.actions[state])

    def target(self, state):
        name = self.method["policy"]
        if name == "greedy" and self.visits(state):
            values = {action: self.value(state, action) for action in self.actions[state]}
            best = max(value for value in values.values() if value is not None)
            taken = [action for action, value in values.items() if value == best]
        else:
            name = self.method["initial_policy"] if name == "greedy" else name
            taken = self.fixed[state] if name == "fixed" else self.actions[state]
        return {action: taken.count(action) / len(taken) for action in self.actions[state]}

    def behaviour(self, state):
        method, actions = self.method, self.actions[state]
        t = self.episodes if method["decay_by"] == "episodes" else self.visits(state)
        fading = method["decay"] / (method["decay"] + t) if method["decay"] else 1
        if method["temperature"] and self.visits(state):
            values = [self.value(state, action) for action in actions]
            best = max(value for value in values if value is not None)
            gaps = [0 if value is None else value - best for value in values]
            odds = [math.exp(gap / (method["temperature"] * fading)) for gap in gaps]
            return {action: odd / sum(odds) for action, odd in zip(actions, odds, strict=True)}
        epsilon = method["epsilon"] * fading
        return {
            action: (1 - epsilon) * p + epsilon / len(actions) for action, p in self.target(state).items()
        }

    def learn(self, steps):
        method, off_policy = self.method, self.method["off_policy"]
        chances = [self.behaviour(state)[action] for state, action, _ in steps]
        pairs = [(state, action) for state, action, _ in steps]
        g, weight = 0, 1
        for t in reversed(range(len(steps))):
            state, action, reward = steps[t]
            g = reward + method["gamma"] * g
            is_first = pairs[t] not in pairs[:t]
            counts = {"first": is_first, "every": True, "start": t == 0}[method["visits"]]
            if counts and (weight or off_policy == "ordinary"):
                self.update(pairs[t], g * weight if off_policy == "ordinary" else g, weight)
            if off_policy and t:
                weight *= self.target(state)[action] / chances[t]
        self.episodes += 1

    def update(self, pair, target, weight):
        old = self.q.get(pair, self.method["initial_q"] or 0)
        self.n[pair] += 1
        self.weights[pair] += weight
        step = self.method["step_size"]
        if self.method["off_policy"] == "weighted":
            step = weight / self.weights[pair]
        elif step == "mean":
            step = 1 / self.n[pair]
        elif step == "adaptive":
            signs = [error > 0 for error in self.errors[pair][1:] if error]
            step = 1 / (1 + sum(earlier != later for earlier, later in pairwise(signs)))
        self.errors[pair].append(target - old)
        self.q[pair] = target if step == 1 else old + step * (target - old)
