"""A place in a run, down to the beat, and the moves from it."""

from collections.abc import Iterator
from dataclasses import replace

from mctui.engine.learner import Learner
from mctui.engine.model import END
from mctui.errors import InputError
from mctui.lab.history.timeline import Timeline
from mctui.lab.playback import narration
from mctui.lab.playback.beats import Playback, RoundEnd
from mctui.lab.playback.scene import Phase, Scene

_NEAR = 32


class Player:
    """The learner runs one episode ahead of the eye: `playback` shows that episode up to `beat`."""

    def __init__(self, timeline: Timeline) -> None:
        self.timeline = timeline
        self.playback: Playback | None = None
        self.beat = 0
        self._round = ""  # that the episode on show belongs to
        self.driven: list[int] = []  # the user's actions in an episode that is not learned yet

    @property
    def learner(self) -> Learner:
        return self.timeline.learner

    @property
    def at_rest(self) -> bool:
        """Whether it stands between two episodes."""
        return not self.driven and (self.playback is None or self.beat == self.playback.beats)

    def begin(self, focus: int | None = None) -> Playback:
        """Play the next episode, and stand at its first beat."""
        before, met = self.learner.estimates, self.learner.memory.met.copy()
        self.playback = None  # two very long episodes might not fit in memory
        rounds = self.learner.rounds
        ended = rounds.progress if rounds else None
        self._round = narration.round_so_far(rounds, self.learner.episodes + 1)
        episode, round_end = self.timeline.play(), None
        if rounds and ended and rounds is self.learner.rounds and rounds.progress.number > ended.number:
            round_end = RoundEnd(ended, rounds.progress, self.learner.estimates)
        self.playback, self.beat = Playback(episode, before, met, focus, round_end), 1
        return self.playback

    def finish(self) -> None:
        if self.driven:
            self.hand_over()
        self.beat = self.playback.beats if self.playback else 0

    def skip(self, last_episode: int, steps: int, until_change: bool = False) -> None:
        """Learn some episodes unseen."""
        self.playback = None
        self.timeline.advance(last_episode, steps, until_change)

    def approach(self, episodes: int, steps: int) -> Iterator[None]:
        """Go to where so many episodes are finished, pausing after every so many steps."""
        self.playback = None
        self.driven.clear()
        self.timeline.jump_toward(episodes)
        while self.timeline.episodes < episodes:
            # A checkpoint just short of the goal makes the next few steps back instant.
            far = self.timeline.episodes < episodes - _NEAR
            self.skip(episodes - _NEAR * far, steps)
            if far and self.timeline.episodes == episodes - _NEAR:
                self.timeline.keep_checkpoint()
            yield

    def start(self, state: int, pairs: list[int]) -> Playback:
        self.timeline.choose(state, pairs)
        return self.begin()

    def drive(self, pair: int) -> None:
        """Take one more action. If the episode ends with it, it is learned."""
        model = self.learner.model
        if self.driven and model.pair_state[pair] != (state := self._drive_scene().state):
            assert state is not None
            raise InputError(f"The agent is in {model.state_words(state)}: pick one of its actions.")
        self.driven.append(pair)
        last = self._drive_scene().rows[-1]
        if last.next_state == END or len(self.driven) == self.learner.rules.max_steps:
            self.hand_over()

    def hand_over(self) -> None:
        driven, self.driven = self.driven, []
        playback = self.start(int(self.learner.model.pair_state[driven[0]]), driven)
        self.beat = playback.beat_of_action(len(driven) - 1)

    def scene(self) -> Scene:
        if self.driven:
            return self._drive_scene()
        learner = self.learner
        if self.playback is None:
            scene = Scene(learner.estimates, learner.memory.met.copy(), learner.episodes, learner.episodes)
            scene = replace(scene, round=narration.round_so_far(learner.rounds, learner.episodes))
        else:
            scene = replace(self.playback.scene(self.beat), round=self._round)
        if not self.at_rest:
            return scene
        # Between two episodes a change of method already shows.
        return replace(scene, tables=learner.estimates, standard_errors=learner.standard_errors())

    def _drive_scene(self) -> Scene:
        learner = self.learner
        episode = learner.preview(int(learner.model.pair_state[self.driven[0]]), self.driven)
        playback = Playback(episode, learner.estimates, learner.memory.met)
        scene, acting = playback.scene(playback.beats), playback.scene(playback.beat_of_action(-1))
        updates = (beat for beat in (scene, playback.scene(max(1, playback.beats - 1))) if beat.updated)
        lines = next(((acting.lines[1], *beat.lines[:2]) for beat in updates), acting.lines)
        return replace(scene, phase=Phase.DRIVING, current=acting.current, lines=lines)
