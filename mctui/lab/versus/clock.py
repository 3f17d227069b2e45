"""Puts the beats of two episodes on one clock."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence

from mctui.lab.playback.beats import Playback


class SharedClock:
    """The agents act together. An update between two actions makes the other agent wait for it."""

    def __init__(self, playbacks: Sequence[Playback]) -> None:
        self.playbacks = tuple(playbacks)
        self._action_beats = [
            {playback.beat_of_action(row.t) for row in playback.scene(playback.beats).rows}
            for playback in playbacks
        ]
        self.ticks = [(1,) * len(playbacks)]  # each learner's beat, tick by tick
        while (following := self._after(self.ticks[-1])) != self.ticks[-1]:
            self.ticks.append(following)

    def later(self, beats: tuple[int, ...]) -> tuple[int, ...]:
        return self.ticks[bisect_right(self.ticks, beats)]

    def earlier(self, beats: tuple[int, ...]) -> tuple[int, ...] | None:
        """None at the episodes' first beat."""
        place = bisect_left(self.ticks, beats)
        return self.ticks[place - 1] if place else None

    def _after(self, beats: tuple[int, ...]) -> tuple[int, ...]:
        learners = list(zip(beats, self._action_beats, self.playbacks, strict=True))
        must_wait = any(beat + 1 not in actions and beat < max(actions) for beat, actions, _ in learners)
        return tuple(
            beat if must_wait and beat + 1 in actions else min(beat + 1, playback.beats)
            for beat, actions, playback in learners
        )

    def last_update(self, side: int, beat: int) -> int | None:
        """The latest beat so far that is not an action."""
        return next((it for it in range(beat, 0, -1) if it not in self._action_beats[side]), None)
