"""Repeats what the user did in a run, each thing at its episode."""

from collections.abc import Sequence

from mctui.engine.episode import Episode, Recording
from mctui.engine.history.snapshot import Change, Choice, Event
from mctui.engine.learner import Learner


class Replay:
    """Moves a learner forward, repeating the user's choices and changes where they fall."""

    def __init__(self, learner: Learner, events: Sequence[Event]) -> None:
        self.learner, self.events = learner, events
        self._arrive()

    def play(self) -> Episode:
        learner, event = self.learner, self._next_event()
        if isinstance(event, Choice) and event.episodes == learner.episodes:
            episode = learner.play_from(event.state, event.pairs)
        else:
            episode = learner.play_next()
        self._arrive()
        return episode

    def record(self, last_episode: int, steps: int) -> Recording:
        stop = self._next_stop(last_episode)
        if stop == self.learner.episodes:
            return self.play()
        recording = self.learner.record(stop, steps)
        self._arrive()
        return recording

    def advance(self, last_episode: int, steps: int, until_change: bool = False) -> None:
        """Learn at least one episode, and no more than `Learner.advance` would."""
        stop = self._next_stop(last_episode)
        if stop == self.learner.episodes:
            self.play()
        else:
            self.learner.advance(stop, steps, until_change)
            self._arrive()

    def _next_event(self) -> Event | None:
        done = len(self.learner.events)
        return self.events[done] if done < len(self.events) else None

    def _next_stop(self, last_episode: int) -> int:
        event = self._next_event()
        return min(last_episode, event.episodes) if event else last_episode

    def _arrive(self) -> None:
        while isinstance(event := self._next_event(), Change) and event.episodes == self.learner.episodes:
            self.learner.change_method(event.method, event.seed)
