"""Draws exercises that differ, yet have the same number of steps and of blanks of each kind."""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from mctui.engine.scenario import Scenario
from mctui.errors import InputError
from mctui.homework.keys import Key
from mctui.homework.marking.exercise import Blank, Exercise
from mctui.homework.problem import Approach
from mctui.homework.quiz_episodes import EpisodeSampler, QuizEpisode
from mctui.homework.worksheet import Quiz

_POOL, _PILOT = 600, 800  # episodes to choose from, and sets of them that show what the world allows
_COMMON = 0.04  # the share of those sets that a shape needs
_STEPS_AN_EPISODE = 4
_MOST_MEANS = 3
_REDRAWS = 40
_MOST_FAILURES, _COSTLY = 30_000, 50  # in a row; one that took arithmetic counts as so many


class Shape(NamedTuple):
    """What a set of episodes lets one ask. The greater of two shapes asks more."""

    shared_repeats: int  # whether a pair comes twice in one episode, and in another episode too
    repeats: int
    shared: int  # how many pairs come in several episodes
    choices: int  # whether a state has two actions tried


class _Pairs(NamedTuple):
    repeated: list[Key]  # in one episode; those that are also shared come first
    shared: list[Key]  # between episodes; those that are also repeated come first
    choices: list[str]

    @classmethod
    def of(cls, walks: Sequence[QuizEpisode]) -> "_Pairs":
        visits = [Counter(step[:2] for step in walk.steps) for walk in walks]
        episodes = Counter(pair for its in visits for pair in its)
        repeated = dict.fromkeys(pair for its in visits for pair, count in its.items() if count > 1)
        shared = [pair for pair, count in episodes.items() if count > 1]
        return cls(
            sorted(repeated, key=lambda pair: episodes[pair] == 1),
            sorted(shared, key=lambda pair: pair not in repeated),
            [state for state, count in Counter(state for state, _ in episodes).most_common() if count > 1],
        )

    @property
    def shape(self) -> Shape:
        both = bool(self.repeated) and self.repeated[0] in self.shared
        return Shape(both, bool(self.repeated), min(len(self.shared), _MOST_MEANS), bool(self.choices))


class ExerciseDrawer:
    def __init__(
        self, scenario: Scenario, approach: Approach, seed: int, episodes: int, vary_rewards: bool
    ) -> None:
        self._scenario, self._approach, self._episodes = scenario, approach, episodes
        self._vary_rewards, self._chance = vary_rewards, random.Random(seed)
        self._pool = self._draw_pool()
        self._sharing: dict[Key, list[QuizEpisode]] = defaultdict(list)
        for walk in self._pool:
            for pair in dict.fromkeys(step[:2] for step in walk.steps):
                self._sharing[pair].append(walk)
        self._firsts = [walk for walk in self._pool if walk.repeats] or self._pool

        sizes = [abs(step[2]) for walk in self._pool for step in walk.steps if step[2]] or [1.0]
        # Rewards are moved by whole numbers, unless the world's own are all far below 1.
        self._unit = min(1.0, 10.0 ** math.ceil(math.log10(max(sizes))))
        smallest = self._unit if vary_rewards else float(np.quantile(sizes, 0.1))
        self.decimals = min(max(2, 2 - math.ceil(math.log10(smallest))), 12)
        gamma, step_size = (
            getattr(self._quiz(self._pool[:1]).problem.method, it) for it in ("gamma", "step_size")
        )
        # Near these limits, a forgotten gamma or a wrong target shows only in a later digit.
        self.decimals += 0.95 < gamma < 1 or (not isinstance(step_size, str) and step_size < 0.3)

    def draw(self, count: int) -> list[tuple[Quiz, Exercise]]:
        shape, steps = self._choose_shape()
        drawn: dict[tuple[object, ...], tuple[Quiz, Exercise]] = {}
        failures, blanks = 0, None
        while len(drawn) < count:
            if failures > _MOST_FAILURES:
                cure = "Ask for more --episodes." if self._vary_rewards else "Leave out --world-rewards."
                raise InputError(
                    f"this world gave only {len(drawn):,} different sheets for {count:,} students. {cure}"
                )
            failures += 1
            walks = self._combine(steps)
            pairs = _Pairs.of(walks)
            if sum(len(walk.steps) for walk in walks) != steps or pairs.shape[:2] != shape[:2]:
                continue
            if pairs.shape.shared < shape.shared or pairs.shape.choices < shape.choices:
                continue
            failures += _COSTLY
            if found := self._without_repeats(walks, self._later_blanks(pairs, shape)):
                answers = tuple(round(it, self.decimals) for it in found[1].right.numbers.values())
                if answers not in drawn and len(found[1].blanks) == (
                    blanks := blanks or len(found[1].blanks)
                ):
                    drawn[answers], failures = found, 0
        return list(drawn.values())

    def _draw_pool(self) -> list[QuizEpisode]:
        """Episodes that end, and are not over at once, as far as the world has enough of them."""
        pool = list(islice(EpisodeSampler(self._scenario.model, self._chance).short_episodes(), _POOL))
        ended = [walk for walk in pool if not walk.cut]
        pool = ended if len(ended) > _POOL / 4 else [walk for walk in pool if walk.cut]
        longer = [walk for walk in pool if len(walk.steps) > 1]
        return longer if len(longer) > _POOL / 6 else pool

    def _combine(self, steps: int | None = None) -> list[QuizEpisode]:
        """Episodes that have pairs in common. The last one is chosen to make up the `steps`, if it can."""
        choice, walks = self._chance.choice, [self._chance.choice(self._firsts)]
        while len(walks) < self._episodes:
            near = self._sharing[choice(choice(walks).steps)[:2]]
            near = near if self._chance.random() < 0.8 else self._pool
            if steps and len(walks) == self._episodes - 1:
                left = steps - sum(len(walk.steps) for walk in walks)
                near = [walk for walk in near if len(walk.steps) == left] or near
            others = (choice(near) for _ in range(5))
            walks.append(next((walk for walk in others if walk not in walks), choice(self._pool)))
        self._chance.shuffle(walks)
        return walks

    def _choose_shape(self) -> tuple[Shape, int]:
        """The richest shape that is common in this world, and a common number of steps for it."""
        pilot = [self._combine() for _ in range(_PILOT)]
        shapes = [_Pairs.of(walks).shape for walks in pilot]

        def serving(shape: Shape) -> Iterator[list[QuizEpisode]]:
            for walks, its in zip(pilot, shapes, strict=True):
                if its[:2] == shape[:2] and its.shared >= shape.shared and its.choices >= shape.choices:
                    yield walks

        shape = max(set(shapes), key=lambda it: (min(len(list(serving(it))), _COMMON * _PILOT), it))
        totals = Counter(sum(len(walk.steps) for walk in walks) for walks in serving(shape))
        common = [
            total
            for total, count in totals.items()
            if count >= min(_COMMON * _PILOT / 3, max(totals.values()))
        ]
        return shape, min(common, key=lambda total: (abs(total - _STEPS_AN_EPISODE * self._episodes), total))

    def _later_blanks(self, pairs: _Pairs, shape: Shape) -> list[Blank]:
        """A pair's Q is asked only where it has several returns, as one return has been asked already."""
        blanks = [Blank("greedy", state) for state in pairs.choices[: shape.choices]]
        if self._approach.algorithm != "monte-carlo":
            return blanks * (self._approach.algorithm != "td")
        firsts = [Blank("first", *pair) for pair in pairs.shared[: shape.shared]]
        return [*firsts, *(Blank("every", *pair) for pair in pairs.repeated[:1]), *blanks]

    def _quiz(self, walks: list[QuizEpisode]) -> Quiz:
        return Quiz(self._scenario, 0, self._approach, walks)

    def _without_repeats(self, walks: list[QuizEpisode], later: list[Blank]) -> tuple[Quiz, Exercise] | None:
        """Draws rewards again where an answer repeats an earlier one, or a greedy action is not clear."""
        varied = [walk._replace(steps=list(walk.steps)) for walk in walks]
        places = [(episode, t) for episode, walk in enumerate(walks) for t in range(len(walk.steps))]
        for attempt in range(_REDRAWS if self._vary_rewards else 1):
            for episode, t in places * self._vary_rewards:
                state, action, reward = walks[episode].steps[t]
                varied[episode].steps[t] = state, action, self._moved(reward, 4 + attempt * len(walks) // 6)
            quiz = self._quiz(varied)
            exercise = Exercise(quiz.problem, later)
            steps = sorted((it for it in exercise.right.numbers if it.part == "step"), key=lambda it: it[3:])
            unclear = self._unclear(exercise, steps, later)
            if not unclear:
                return quiz, Exercise(quiz.problem, [*steps, *later])
            states = {blank.state for blank in unclear if blank.part != "step"}
            places = [blank[3:] for blank in steps if blank in unclear or blank.state in states]
        return None

    def _moved(self, reward: float, reach: int) -> float:
        """Never 0, with which a return would repeat the next one."""
        moved = (round(reward + self._unit * shift, 12) for shift in range(-reach, reach + 1))
        return self._chance.choice([it for it in moved if it])

    def _unclear(self, exercise: Exercise, steps: list[Blank], later: list[Blank]) -> list[Blank]:
        apart, numbers = 3 * 10.0**-self.decimals, exercise.right.numbers
        unclear, earlier = [], list[float]()
        for blank in [*steps, *later]:
            if blank.part == "greedy":
                unclear += [blank] * (len(exercise.greedy(blank.state, exercise.right.q, apart)) > 1)
                continue
            # A world's own rewards often give several steps the same return.
            if self._vary_rewards or blank.part != "step":
                unclear += [blank] * any(abs(numbers[blank] - number) < apart for number in earlier)
            earlier.append(numbers[blank])
        return unclear
