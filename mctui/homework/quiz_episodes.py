"""Draws short episodes from a world, for worksheets."""

import random
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from mctui.engine.model import END, Ints, Model
from mctui.episodes.recorded import NamedStep, Recorded

_LENGTHS = (5, 8, 12, 20)  # tried in turn, until the episodes serve
_TRIES = 150
_PLAIN_TRIES = 20
_REPEAT_ODDS = 3
_MOST_OUTCOMES = 500  # of one state that are looked at


class QuizEpisode(NamedTuple):
    steps: list[NamedStep]
    cut: bool
    last_state: str | None = None  # where a cut one stopped

    @property
    def repeats(self) -> bool:
        return len({step[:2] for step in self.steps}) < len(self.steps)


def recorded_of(walks: Sequence[QuizEpisode]) -> Recorded:
    led_to = [it for walk in walks for it in [*[None] * (len(walk.steps) - 1), walk.last_state]]
    return Recorded.of([walk.steps for walk in walks], [walk.cut for walk in walks], led_to)


class EpisodeSampler:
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

    def short_episodes(self) -> Iterator[QuizEpisode]:
        """Without end. Each few begin on one trail, so that they have pairs in common."""
        longest = _LENGTHS[0]
        near = np.flatnonzero(self._distance[:-1] < longest)
        starts = near if len(near) else np.arange(self._model.state_count)
        while True:
            yield (first := self._walk(int(starts[self._chance.randrange(len(starts))]), longest))
            for state, _, _ in self._chance.choices(first.steps, k=3):
                yield self._walk(self._model.state_index[state], longest)

    def _walk(self, state: int, longest: int) -> QuizEpisode:
        model, steps = self._model, list[NamedStep]()
        taken, visited = set[int](), set[int]()
        while state != END and len(steps) < longest:
            visited.add(state)
            pairs = model.pairs_of(state)
            first, end = int(model.first_outcome[pairs.start]), int(model.first_outcome[pairs.stop])
            outcomes = np.linspace(first, end - 1, min(end - first, _MOST_OUTCOMES)).round().astype(np.int64)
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
        return QuizEpisode(steps, state != END, None if state == END else model.states[state])


def _steps_to_the_end(model: Model, most: int) -> Ints:
    """By state, the fewest steps to the end, or `most` + 1 if more. The extra last entry is END's."""
    distance = np.append(np.full(model.state_count, most + 1, np.int8), np.int8(0))
    following = model.next_state[: len(model.outcome_pair)]
    firsts = model.first_outcome[model.first_pair[:-1]]
    for _ in range(most):
        distance[:-1] = np.minimum(np.minimum.reduceat(distance[following], firsts) + 1, most + 1)
    return distance
