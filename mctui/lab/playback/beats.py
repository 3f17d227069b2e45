"""Shows an episode that the kernel has already played and learned, one beat at a time."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from mctui.engine.episode import Episode, Recording
from mctui.engine.estimates import Estimates
from mctui.engine.kernel import loop
from mctui.engine.model import Mask
from mctui.engine.rounds.progress import Progress
from mctui.lab.playback import narration
from mctui.lab.playback.folding import Stretch, stretches
from mctui.lab.playback.scene import Phase, Row, Scene


def make_rows(recording: Recording, parts: Sequence[Stretch], tables: Estimates) -> tuple[Row, ...]:
    path = recording.path
    return tuple(
        Row(
            t=begin,
            steps=end - begin,
            pair=int(path[begin]["pair"]),
            reward=float(path["reward"][begin:end].sum()),
            why=narration.why(recording.trace[begin]["why"], path[begin]["pair"], tables),
            outcome=int(path[end - 1]["outcome"]),
            next_state=int(recording.next_states[end - 1]),
            fold=fold,
        )
        for begin, end, fold in parts
    )


def met_by(met: Mask, recording: Recording, steps: int) -> Mask:
    outcomes = recording.path["outcome"][:steps]
    now = met.copy()
    now[outcomes[outcomes != loop.NONE]] = True
    return now


class RoundEnd(NamedTuple):
    ended: Progress
    begun: Progress
    tables: Estimates  # with the new arrows


class Playback:
    """Each row has one beat on the way out and one on the way back. Beats count from 1."""

    def __init__(
        self,
        episode: Episode,
        before: Estimates,
        met: Mask,
        focus: int | None = None,
        round_end: RoundEnd | None = None,
    ) -> None:
        self.episode, self._before, self._met, self._round_end = episode, before, met, round_end
        self.chosen_steps = int(np.count_nonzero(episode.trace["why"] == loop.YOURS))
        self._parts = stretches(episode.path["pair"], episode.cut, self.chosen_steps, focus)
        self.turn = len(self._parts)  # the last beat of acting
        self.beats = 2 * self.turn + (round_end is not None)
        self._tables_from = lru_cache(2)(_TablesFrom(episode, before))

    @cached_property
    def _rows(self) -> tuple[Row, ...]:
        return make_rows(self.episode, self._parts, self._before)

    def beat_of_update(self, t: int) -> int:
        return 2 * self.turn - next(row for row, part in enumerate(self._parts) if t < part.end)

    def changed_policy(self) -> bool:
        after = self._round_end.tables if self._round_end else self._tables_from(0)
        return bool(after.flips_since(self._before).any())

    def scene(self, beat: int) -> Scene:
        episode = self.episode
        shown = self._rows[:beat]
        met = met_by(self._met, episode, shown[-1].t + shown[-1].steps)
        cut = episode.cut and beat >= self.turn
        scene = Scene(self._before, met, episode.number, episode.number - (beat < self.beats), cut=cut)
        lines: tuple[str, ...]
        if beat <= self.turn:
            lines = narration.acting(shown[-1], self._before, cut)
            return replace(scene, phase=Phase.ACTING, rows=shown, current=beat - 1, lines=lines)

        if beat > 2 * self.turn and (end := self._round_end):
            changed = episode.model.by_state(np.logical_or, self._before.chosen != end.tables.chosen)
            flips = np.flatnonzero(changed)
            return replace(
                scene,
                tables=end.tables,
                phase=Phase.IMPROVING,
                rows=tuple(map(self._looked_at, shown)),
                lines=narration.round_ending(end.ended, end.begun, len(flips)),
                flipped=bool(len(flips)),
                flips=frozenset(flips.tolist()),
            )

        current = 2 * self.turn - beat
        row, flipped = shown[current], False
        rows = (*shown[:current], *map(self._looked_at, shown[current:]))
        before, tables = self._tables_from(row.t + row.steps), self._tables_from(row.t)
        if row.fold:
            lines = narration.folded(episode, row)
        else:
            effect, flipped = (
                narration.improving(row.pair, before, tables) if rows[current].counted else ("", False)
            )
            lines = narration.evaluating(episode, row.t), effect
            if self.chosen_steps > row.t + 1:
                lines += ("You drove on from here, so this return measures your play, not the policy's.",)
        return replace(
            scene,
            tables=tables,
            phase=Phase.LOOKING_BACK,
            rows=rows,
            current=current,
            lines=lines,
            flipped=flipped,
        )

    def _looked_at(self, row: Row) -> Row:
        counted = bool(self.episode.trace["rate"][row.t : row.t + row.steps].any())
        return row._replace(working=narration.working(self.episode, row.t, row.steps), counted=counted)


class _TablesFrom:
    """The tables once the backward pass has come to a step: the old ones with its recorded updates."""

    def __init__(self, episode: Episode, before: Estimates) -> None:
        self._episode, self._before = episode, before
        self._counted = np.flatnonzero(episode.trace["rate"])[::-1]

    def __call__(self, t: int) -> Estimates:
        done = self._counted[self._counted >= t]
        if not len(done):
            return self._before
        pairs, updates = self._episode.path["pair"][done], self._episode.trace[done]
        q, n = self._before.q_array.copy(), self._before.n_array.copy()
        q[pairs], n[pairs] = updates["q"], updates["n"]  # where a pair repeats, NumPy keeps the last
        return replace(self._before, q_array=q, n_array=n)
