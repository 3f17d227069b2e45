"""Shows an episode that the kernel has already played and learned. Each beat shows one event, in order."""

from bisect import bisect_left
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from mctui.engine.episode import Episode
from mctui.engine.estimates import Estimates
from mctui.engine.kernel.layout import YOURS
from mctui.engine.model import END, Mask
from mctui.engine.rounds.progress import Progress
from mctui.lab.playback import narration
from mctui.lab.playback.folding import stretches
from mctui.lab.playback.scene import Phase, Row, Scene


class RoundEnd(NamedTuple):
    ended: Progress
    begun: Progress
    tables: Estimates  # with the new arrows


class Beat(NamedTuple):
    """A row's action, or its update. Beats sort in the order in which they happened."""

    rows_played: int
    turns: int  # for an update, how many steps have had their turn once it is done; 0 for an action
    row: int


class Playback:
    """Beats count from 1. If the episode ends a round, that is one more beat after all of the episode's."""

    def __init__(
        self,
        episode: Episode,
        before: Estimates,
        met: Mask,
        focus: int | None = None,
        round_end: RoundEnd | None = None,
    ) -> None:
        self.episode, self._before, self._met, self._round_end = episode, before, met, round_end
        self.chosen_steps = int(np.count_nonzero(episode.notes["why"] == YOURS))
        self._parts = stretches(episode.path["pair"], episode.cut, self.chosen_steps, focus)
        self.row_count = len(self._parts)
        self._events = sorted([*(Beat(row + 1, 0, row) for row in range(self.row_count)), *self._updates()])
        self.beats = len(self._events) + (round_end is not None)
        self._tables_after = lru_cache(2)(_TablesAfter(episode, before))

    @property
    def ended_round(self) -> int:
        """The length in episodes of the round that this episode ends, or 0."""
        return self._round_end.begun.episodes - self._round_end.ended.episodes if self._round_end else 0

    def beat_of_action(self, t: int) -> int:
        row = self._row_of(t % len(self.episode))
        return self._events.index(Beat(row + 1, 0, row)) + 1

    def beat_of_update(self, t: int) -> int:
        row = self._row_of(t)
        return next(beat for beat, event in enumerate(self._events, 1) if event.turns and event.row == row)

    def changed_policy(self) -> bool:
        after = self._round_end.tables if self._round_end else self._tables_after(len(self.episode))
        return bool(after.flips_since(self._before).any())

    def scene(self, beat: int) -> Scene:
        episode, past = self.episode, self._events[:beat]
        event, updates = past[-1], [event for event in past if event.turns]
        rows = list(self._rows[: event.rows_played])
        for update in updates:
            rows[update.row] = self._with_update(update.row)
        turns, is_played = updates[-1].turns if updates else 0, event.rows_played == self.row_count
        # In a driven episode the last row so far is not the episode's last.
        is_over = is_played and bool(episode.notes[-1]["last"])
        scene = Scene(
            self._tables_after(turns),
            self._met_by(rows[-1].t + rows[-1].steps),
            number=episode.number,
            finished=episode.number - (beat < self.beats or not is_over),
            rows=tuple(rows),
            current=event.row,
            cut=episode.cut and is_played,
            agent_state=None
            if rows[-1].next_state == END or (is_over and event.turns)
            else rows[-1].next_state,
            traces=self._traces(updates[-1].row) if updates and not (is_over and beat == self.beats) else {},
        )
        if beat > len(self._events):
            return self._round_ending(scene)
        if event.turns:
            return self._updating(scene, self._tables_after(updates[-2].turns if len(updates) > 1 else 0))
        lines = narration.acting(episode.model, rows[-1], scene.tables, scene.cut)
        return replace(scene, phase=Phase.ACTING, lines=lines)

    def _updating(self, scene: Scene, before: Estimates) -> Scene:
        episode, row = self.episode, scene.rows[scene.current]
        phase = Phase.LOOKING_BACK if episode.method.looks_back else Phase.UPDATING
        if row.fold:
            return replace(scene, phase=phase, lines=narration.folded(episode, row))
        effect, flipped = narration.improving(row.pair, before, scene.tables) if row.counted else ("", False)
        lines = [narration.evaluating(episode, row.t), effect]
        if episode.method.bootstraps and row.counted:
            lines.append(narration.bootstrapping(episode, row.t, len(scene.traces) - 1))
        elif self.chosen_steps > row.t + 1:
            lines.append("You also picked later actions, so this return measures your play, not the policy.")
        headline = narration.flip_headline(row.pair, before, scene.tables) if flipped else ""
        return replace(scene, phase=phase, lines=tuple(lines), flipped=flipped, headline=headline)

    def _round_ending(self, scene: Scene) -> Scene:
        assert self._round_end is not None
        ended, begun, tables = self._round_end
        changed = tables.model.by_state(np.logical_or, self._before.chosen != tables.chosen)
        flips = frozenset(np.flatnonzero(changed).tolist())
        lines = narration.round_ending(ended, begun, len(flips))
        scene = replace(scene, tables=tables, phase=Phase.IMPROVING, lines=lines)
        headline = narration.round_headline(ended, len(flips))
        return replace(scene, flipped=bool(flips), flips=flips, headline=headline)

    def _updates(self) -> list[Beat]:
        """A folded row's beat comes when all of its steps have had their turn."""
        beats = []
        for row, (begin, end, _) in enumerate(self._parts):
            notes = self.episode.notes[begin:end]
            if notes["after"].all():
                played = self._row_of(int(notes["after"].max()) - 1) + 1
                beats.append(Beat(played, int(notes["turn"].max()) + 1, row))
        return beats

    def _row_of(self, t: int) -> int:
        return bisect_left(self._parts, t + 1, key=lambda part: part.end)

    @cached_property
    def _rows(self) -> tuple[Row, ...]:
        episode, path = self.episode, self.episode.path
        return tuple(
            Row(
                t=begin,
                steps=end - begin,
                pair=int(path[begin]["pair"]),
                reward=float(path["reward"][begin:end].sum()),
                why=narration.why(episode.notes[begin]["why"], path[begin]["pair"], self._before),
                outcome=int(path[end - 1]["outcome"]),
                next_state=int(episode.next_states(end - 1, end)[0]),
                fold=fold,
            )
            for begin, end, fold in self._parts
        )

    def _with_update(self, index: int) -> Row:
        row = self._rows[index]
        counted = bool(self.episode.notes["counts"][row.t : row.t + row.steps].any())
        has_target = not self.episode.method.bootstraps or (counted and row.steps == 1)
        target = float(self.episode.notes[row.t]["target"]) if has_target else None
        working = narration.working(self.episode, row.t, row.steps)
        return row._replace(working=working, target=target, counted=counted)

    def _met_by(self, steps: int) -> Mask:
        met, outcomes = self._met.copy(), self.episode.path["outcome"][:steps]
        met[outcomes[outcomes >= 0]] = True
        return met

    def _traces(self, row: int) -> dict[int, float]:
        if not self.episode.method.lambda_:
            return {}
        log, t = self.episode.log, self._parts[row].end - 1
        return dict(log[["pair", "weight"]][log["t"] == t].tolist())


class _TablesAfter:
    """The tables once so many steps have had their turn: the old ones, with the logged updates."""

    def __init__(self, episode: Episode, before: Estimates) -> None:
        self._log, self._before = episode.log, before
        self._turns = episode.notes["turn"][episode.log["t"]]

    def __call__(self, turns: int) -> Estimates:
        done = self._log[: np.searchsorted(self._turns, turns)]
        if not len(done):
            return self._before
        q, n = self._before.q_array.copy(), self._before.n_array.copy()
        q[done["pair"]], n[done["pair"]] = done["q"], done["n"]  # where a pair repeats, NumPy keeps the last
        return replace(self._before, q_array=q, n_array=n)
