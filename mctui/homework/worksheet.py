"""A worksheet of short episodes from a world, on which the visit rules give different answers."""

import random
import re
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from mctui.engine.method import Method
from mctui.engine.model import END, Ints, Model
from mctui.engine.scenario import Scenario
from mctui.episodes.recorded import NamedStep, Recorded
from mctui.formats.documents.typeset import Block, Heading, Math, Table
from mctui.homework.estimate import estimate_by
from mctui.homework.keys import Key, label
from mctui.homework.worked_solution import worked_solution
from mctui.homework.working.monte_carlo import values_of, working
from mctui.homework.working.numbers import Number, as_fraction, equals, written

MOST_EPISODES = 20
_LENGTHS = (5, 8, 12, 20)  # tried in turn, until the rules differ
_TRIES = 150
_VISIBLE = 0.01
_PLAIN_TRIES = 20
_REPEAT_ODDS = 3
_RULES = {"first visit": [], "every visit": ["every-visit"], "last visit (a mistake)": ["last-visit"]}
_PLAIN_NAME = re.compile(r"\w[\w.]*(?:[ -]\w+)?")
_TUPLE_NAME = re.compile(r"-?\w+(?:,-?\w+)+")


class QuizEpisode(NamedTuple):
    steps: list[NamedStep]
    cut: bool

    @property
    def repeats(self) -> bool:
        return len({step[:2] for step in self.steps}) < len(self.steps)


class Quiz(NamedTuple):
    title: str
    method: Method
    walks: list[QuizEpisode]

    @property
    def recorded(self) -> Recorded:
        return Recorded.of([walk.steps for walk in self.walks], [walk.cut for walk in self.walks])

    def questions(self) -> str:
        return (
            f"Take γ = {written(as_fraction(self.method.gamma))}. "
            "Each step is (state, action, the reward that follows).\n"
            "1. Find the return of every step.\n"
            "2. Estimate Q for each pair that occurs, by first visits.\n"
            "3. Do the same by every visit.\n"
            "4. By your answer to 2, which of the tried actions is greedy in each state?"
        )

    def episodes(self) -> str:
        return "\n".join(f"Episode {number}: {typed(walk)}" for number, walk in enumerate(self.walks, 1))

    def key(self) -> list[Block]:
        tables = _answers(self.walks, self.method)
        rows = [
            [label(key), *(Math(equals(it[key]).removeprefix("= ")) for it in tables)] for key in tables[0]
        ]
        blocks: list[Block] = [Heading("Key"), Table(["value", *_RULES], sorted(rows))]
        if _rules_told_apart(self.walks, self.method) < len(_RULES):
            advice = " Try --gamma 0.9." * (self.method.gamma == 1 and any(it.repeats for it in self.walks))
            blocks.append(f"No short episodes were found that tell all three rules apart here.{advice}")
        for visits in ("first", "every"):
            blocks += worked_solution(estimate_by(self.method.replace({"visits": visits}), self.recorded))
        return blocks


def make_quiz(scenario: Scenario, seed: int, count: int = 3, gamma: object = None) -> Quiz:
    method = Method(gamma=scenario.gamma).replace({} if gamma is None else {"gamma": gamma})
    sampler = _EpisodeSampler(scenario.model, random.Random(seed))
    best: list[QuizEpisode] = []
    best_score = (-1, 0, 0)
    for walks in sampler.drafts(count):
        distinct = len({tuple(walk.steps) for walk in walks})
        score = (_rules_told_apart(walks, method), distinct, sum(len(walk.steps) > 1 for walk in walks))
        if score > best_score:
            best, best_score = walks, score
        if score[:2] == (len(_RULES), count):
            break
    return Quiz(f"Monte Carlo worksheet: {scenario.title}, seed {seed}", method, best)


def typed(walk: QuizEpisode) -> str:
    """The episode in a notation that `mctui estimate` reads back."""
    steps = []
    for state, action, reward in walk.steps:
        paid = "+" * (reward > 0) + written(as_fraction(reward))
        steps.append(f"({_typed_name(state)}, {_typed_name(action or '')}, {paid})")
    return " → ".join([*steps, "…" if walk.cut else "end"])


def _typed_name(name: str) -> str:
    if _TUPLE_NAME.fullmatch(name):
        return f"({name})"
    if _PLAIN_NAME.fullmatch(name):
        return name
    return repr(name)


def _answers(walks: Sequence[QuizEpisode], method: Method) -> list[dict[Key, Number]]:
    episodes = [walk.steps for walk in walks]
    return [values_of(working(episodes, method, False, mistakes)) for mistakes in _RULES.values()]


def _rules_told_apart(walks: Sequence[QuizEpisode], method: Method) -> int:
    """Of the three ways to pair the visit rules, how many give different values for one Q."""
    if not any(walk.repeats for walk in walks):
        return 0
    tables = _answers(walks, method)
    return max(sum(abs(a[key] - b[key]) > _VISIBLE for a, b in combinations(tables, 2)) for key in tables[0])


class _EpisodeSampler:
    """Draws possible episodes, favouring short ones with repeated pairs. It is no fair sample."""

    def __init__(self, model: Model, chance: random.Random) -> None:
        self._model, self._chance = model, chance
        self._distance = _steps_to_the_end(model, _LENGTHS[-1])

    def drafts(self, count: int) -> Iterator[list[QuizEpisode]]:
        usual = self._model.next_state[self._model.start_outcomes]
        usual = usual[usual != END]
        for longest in _LENGTHS:
            near = np.flatnonzero(self._distance[:-1] < longest)
            near_usual = usual[self._distance[usual] < longest - 1]
            for attempt in range(_TRIES):
                starts = (
                    near_usual if len(near_usual) and attempt < _TRIES // 2 else near if len(near) else usual
                )
                first = self._walk(int(starts[self._chance.randrange(len(starts))]), longest)
                if attempt >= _PLAIN_TRIES and not first.repeats:
                    continue
                # The others begin on the first one's trail, so that there is something to average.
                trail = [self._model.state_index[step[0]] for step in first.steps]
                trail = trail[:1] if starts is near_usual else trail
                yield [first, *(self._walk(self._chance.choice(trail), longest) for _ in range(count - 1))]

    def _walk(self, state: int, longest: int) -> QuizEpisode:
        model, steps = self._model, list[NamedStep]()
        taken, visited = set[int](), set[int]()
        while state != END and len(steps) < longest:
            visited.add(state)
            pairs = model.pairs_of(state)
            outcomes = np.arange(model.first_outcome[pairs.start], model.first_outcome[pairs.stop])
            in_time = outcomes[self._distance[model.next_state[outcomes]] < longest - len(steps)]
            outcomes = in_time if len(in_time) else outcomes
            moves = zip(
                model.outcome_pair[outcomes].tolist(), model.next_state[outcomes].tolist(), strict=True
            )
            odds = [_REPEAT_ODDS ** ((pair in taken) + (to in visited)) for pair, to in moves]
            outcome = self._chance.choices(
                outcomes.tolist(), (np.sqrt(model.chance[outcomes]) * odds).tolist()
            )[0]
            reward, noise = float(model.reward[outcome]), float(model.noise[outcome])
            if noise:
                reward = round(self._chance.gauss(reward, noise), max(1, -int(np.floor(np.log10(noise)))))
            taken.add(pair := int(model.outcome_pair[outcome]))
            steps.append((*model.pair_names(pair), reward))
            state = int(model.next_state[outcome])
        return QuizEpisode(steps, state != END)


def _steps_to_the_end(model: Model, most: int) -> Ints:
    """By state, the fewest steps to the end, or `most` + 1 if more. The extra last entry is END's."""
    distance = np.append(np.full(model.state_count, most + 1, np.int8), np.int8(0))
    following = model.next_state[: len(model.outcome_pair)]
    firsts = model.first_outcome[model.first_pair[:-1]]
    for _ in range(most):
        distance[:-1] = np.minimum(np.minimum.reduceat(distance[following], firsts) + 1, most + 1)
    return distance
