"""Small environments, written in the ways that users write them."""

import random

import gymnasium


class Field:
    """A slippery 4x4 field, with the end in the far corner. It draws from Python's global generator."""

    actions = ["right", "down", "left"]

    def reset(self, state=None):
        self.at = state or (0, 0)
        return self.at

    def step(self, action):
        row, column = self.at
        if random.random() < 0.2:
            action = random.choice(self.actions)
        row += action == "down"
        column += (action == "right") - (action == "left")
        self.at = (min(row, 3), max(0, min(column, 3)))
        return self.at, -1, self.at == (3, 3)


class Ladder(gymnasium.Env):
    """Action 0 ends with 1, and action 1 climbs 4 times in 5. The top pays 10. It cuts after 5 steps."""

    observation_space, action_space = gymnasium.spaces.Discrete(5), gymnasium.spaces.Discrete(2)

    def reset(self, seed=None, options=None):
        super().reset(seed=seed)
        self.rung = self.steps = 0
        return 0, {}

    def step(self, action):
        self.steps += 1
        if action == 0:
            return self.rung, 1.0, True, False, {}
        self.rung += int(self.np_random.random() < 0.8)
        return self.rung, 10.0 * (self.rung == 4), self.rung == 4, self.steps == 5, {}


class Wild(Field):
    """No seed reaches its random numbers, and it always starts in one place."""

    chance = random.SystemRandom()

    def reset(self):
        return super().reset()

    def step(self, action):
        state, reward, done = super().step(self.chance.choice([action, action, "down"]))
        return state, reward + self.chance.random(), done


def failing(after, error):
    """A Field whose step raises once, after so many."""

    class Failing(Field):
        steps = 0

        def step(self, action):
            self.steps += 1
            if self.steps == after:
                raise error
            return super().step(action)

    return Failing


class Drawn(Field):
    """It prints a picture of itself, in colour, and never slips."""

    def step(self, action):
        row, column = self.at
        self.at = (
            min(3, row + (action == "down")),
            min(3, max(0, column + (action == "right") - (action == "left"))),
        )
        return self.at, -1, self.at == (3, 3)

    def render(self):
        for row in range(4):
            print("".join("\x1b[31mA\x1b[0m" if (row, column) == self.at else "o" for column in range(4)))


def gated(gate, after):
    """A Field whose steps, after so many, wait until the gate is set."""

    class Gated(Field):
        steps = 0

        def step(self, action):
            self.steps += 1
            if self.steps > after:
                gate.wait(60)
            return super().step(action)

    return Gated
