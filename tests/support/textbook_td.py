"""Temporal differences written the slow, obvious way, to hold the kernel against."""

from collections import Counter

from tests.support.textbook import Textbook


class TextbookTd(Textbook):
    def value(self, state, action):
        return self.q.get((state, action), self.method["initial_q"] or 0)

    def worth(self, state, action):
        """What a target bootstraps from. `action` is the next one, or None where the episode was cut."""
        if state is None:
            return 0
        if self.method["algorithm"] == "q-learning":
            return max(self.value(state, action) for action in self.actions[state])
        if self.method["algorithm"] == "sarsa" and action is not None:
            return self.value(state, action)
        return sum(chance * self.value(state, action) for action, chance in self.behaviour(state).items())

    def learn(self, steps, last_state=None):
        gamma, n = self.method["gamma"], self.method["n_steps"]
        following = [*((state, action) for state, action, _ in steps[1:]), (last_state, None)]
        traces = Counter()
        for t in range(len(steps) + n - 1):
            if t < len(steps):
                bootstrap = self.worth(*following[t])
            if (first := t - n + 1) >= 0:
                target = bootstrap
                for _, _, reward in reversed(steps[first : first + n]):
                    target = reward + gamma * target
                if self.method["lambda"]:
                    self.trace(traces, steps[first][:2], target)
                else:
                    self.update(steps[first][:2], target, 1)
        self.episodes += 1

    def trace(self, traces, pair, target):
        error = target - self.value(*pair)
        self.n[pair] += 1
        traces[pair] = 1 if self.method["traces"] == "replacing" else traces[pair] + 1
        for other in traces:
            self.q[other] = self.value(*other) + self.method["step_size"] * traces[other] * error
            traces[other] *= self.method["gamma"] * self.method["lambda"]
