"""A live environment as far as it has been seen, for the pictures: its outcomes, and its own drawings."""

from bisect import bisect_left
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mctui.engine.kernel import live
from mctui.engine.kernel.layout import NONE, TRUNCATED
from mctui.engine.live.environment import Environment
from mctui.engine.live.experience import Experience
from mctui.engine.model import END, Mask, Model
from mctui.lab.playback.scene import Scene

_MOST_OUTCOMES = 5000  # a tree can show only a few states at once, and a larger world has no use for it
_MOST_DRAWINGS, _LONGEST_DRAWING = 5000, 10_000
_START = -1  # in place of a pair


class _Outcome(NamedTuple):
    first_at: int  # its first place in the log
    reward: float
    varies: bool  # its reward has not always been the same


class SeenWorld:
    def __init__(self, experience: Experience) -> None:
        self._experience = experience
        self._outcomes: dict[tuple[int, int], _Outcome] = {}  # by pair and next state, in the order seen
        self._first_places: list[int] = []
        self._read_to, self._cuts = experience.begin_at, len(experience.cuts)
        self._built: tuple[tuple[int, int], Model, Mask] | None = None
        # The environment can draw only the moment that it is in, so its drawings are kept.
        self.is_watched = False  # the episode under way will be shown step by step
        self._by_place: dict[int, str] = {}
        self._by_state: dict[int, str] = {}
        experience.on_answer = self._draw

    def show(self, scene: Scene, first_place: int, known_before: int) -> Scene:
        """The scene with the states and outcomes that were seen before a place in the log, and a drawing.

        `first_place` is that of the reset of the scene's episode.
        """
        self._read_log()
        states = bisect_left(self._experience.states.met_at, known_before)
        model, met = self._model(states, bisect_left(self._first_places, known_before))
        rows = tuple(row._replace(outcome=_find(model, met, row.pair, row.next_state)) for row in scene.rows)
        scene = replace(
            scene, tables=scene.tables.resized(model), met=met, rows=rows, drawings=self._by_state
        )
        if (row := scene.row) is None:
            return scene
        place = first_place + row.t + (0 if scene.updated else row.steps)
        return replace(scene, drawing=self._by_place.get(place, ""))

    def _draw(self, environment: Environment, place: int, state: int) -> None:
        """Called in the environment's thread, after each of its answers."""
        state = max(state, TRUNCATED - state)
        is_new = state not in self._by_state and state != END and len(self._by_state) < _MOST_DRAWINGS
        if not (is_new or self.is_watched):
            return
        drawing = environment.render()[:_LONGEST_DRAWING]
        if not drawing.strip() and not self._by_state:
            self._experience.on_answer = None
        elif drawing.strip():
            self._forget_what_was_cut()
            if is_new:
                self._by_state[state] = drawing
            self._by_place[place] = drawing
            if len(self._by_place) > _MOST_DRAWINGS:
                del self._by_place[next(iter(self._by_place))]

    def _read_log(self) -> None:
        experience = self._experience
        self._forget_what_was_cut()
        begin, self._read_to = max(self._read_to, experience.begin_at), experience.end_at
        if begin >= self._read_to or len(self._outcomes) >= _MOST_OUTCOMES:
            return
        answers = experience.answers(begin, self._read_to)
        requests, states = answers["request"].astype(int), answers["state"].astype(int)
        counts = np.flatnonzero(requests >= live.reset_request(live.OWN_START, seeds=True))
        pairs, states = np.maximum(requests[counts], _START), np.maximum(states, TRUNCATED - states)[counts]
        rewards = np.where(pairs == _START, 0, answers["reward"][counts])
        _, firsts, groups = np.unique(pairs * 2**32 + states, return_index=True, return_inverse=True)
        varies = np.bincount(groups, rewards != rewards[firsts][groups], len(firsts)) > 0
        for group in np.argsort(firsts)[:_MOST_OUTCOMES].tolist():
            at = firsts[group]
            key, reward = (int(pairs[at]), int(states[at])), float(rewards[at])
            if key not in self._outcomes:
                self._outcomes[key] = _Outcome(begin + int(counts[at]), reward, False)
                self._first_places.append(begin + int(counts[at]))
            known = self._outcomes[key]
            if not known.varies and (varies[group] or known.reward != reward):
                self._outcomes[key], self._built = known._replace(varies=True), None

    def _forget_what_was_cut(self) -> None:
        cuts, self._cuts = self._experience.cuts[self._cuts :], len(self._experience.cuts)
        if not cuts:
            return
        place, states = min(cut.place for cut in cuts), min(cut.states for cut in cuts)
        self._outcomes = {key: it for key, it in self._outcomes.items() if it.first_at < place}
        self._first_places = self._first_places[: len(self._outcomes)]
        self._read_to, self._built = min(self._read_to, place), None
        self._by_place = {at: it for at, it in self._by_place.items() if at < place}
        self._by_state = {state: it for state, it in self._by_state.items() if state < states}

    def _model(self, states: int, outcomes: int) -> tuple[Model, Mask]:
        """A table of what has been seen, and which of its outcomes those are. Its chances mean nothing.

        Every row of a table needs an outcome, so a pair that has had none gets one that is not met.
        """
        if self._built and self._built[0] == (states, outcomes):
            return self._built[1:]
        space = self._experience.states.model(states)
        seen = [(*key, it.reward, it.varies) for key, it in list(self._outcomes.items())[:outcomes]]
        rows, next_state, reward, noise = np.array(seen, float).reshape(-1, 4).T
        rows = np.where(rows == _START, space.pair_count, rows).astype(int)
        untried = np.flatnonzero(np.bincount(rows, minlength=space.pair_count + 1) == 0)
        rows = np.append(rows, untried)
        order, counts = np.argsort(rows, kind="stable"), np.bincount(rows)

        def column(values: np.ndarray, of_untried: object) -> np.ndarray:
            return np.append(values, np.broadcast_to(of_untried, len(untried)))[order]  # type: ignore[call-overload]

        model = replace(
            space,
            first_outcome=np.append(0, np.cumsum(counts)),
            chance=np.repeat(1 / counts, counts),
            next_state=column(next_state, np.where(untried == space.pair_count, 0, END)).astype(int),
            reward=column(reward, 0),
            noise=column(noise, 0),
            label=np.zeros(len(rows), int),
        )
        self._built = (states, outcomes), model, order < len(seen)
        return self._built[1:]


def _find(model: Model, met: Mask, pair: int, next_state: int) -> int:
    span = model.outcomes_of(pair)
    found = np.flatnonzero((model.next_state[span] == next_state) & met[span])
    return span.start + int(found[0]) if len(found) else NONE
