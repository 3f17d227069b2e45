"""A place in a run, down to the beat, and the moves from it."""

from collections.abc import Iterator
from dataclasses import replace

from mctui.engine.kernel.layout import YOURS
from mctui.engine.learner import Learner
from mctui.engine.live.faults import Forgotten
from mctui.engine.live.learner import LiveLearner
from mctui.engine.live.scenario import LiveScenario
from mctui.engine.model import END
from mctui.errors import InputError
from mctui.lab.history.timeline import Timeline
from mctui.lab.playback import narration
from mctui.lab.playback.beats import Playback, RoundEnd
from mctui.lab.playback.scene import Phase, Scene
from mctui.lab.playback.seen_world import SeenWorld

_NEAR = 32


class Player:
    """The learner runs one episode ahead of the eye: `playback` shows that episode up to `beat`."""

    def __init__(self, timeline: Timeline) -> None:
        self.timeline = timeline
        self.playback: Playback | None = None
        self.beat = 0
        self._round = ""  # that the episode on show belongs to
        self.driven: list[int] = []  # the user's actions in an episode that is not learned yet
        experience = timeline.experience
        self._seen = SeenWorld(experience) if experience else None
        self._first_place = 0  # of the episode on show, in a live environment's log
        self._start: tuple[object, int] | None = None  # a place in that log, and where its reset leads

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
        self._watch(True)
        self._first_place = self._place
        episode, round_end = self.timeline.play(), None
        if self._seen:
            before = before.resized(episode.model)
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
        self._watch(False)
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
        self._check_start(state)
        self.timeline.choose(state, pairs)
        return self.begin()

    def drive(self, pair: int) -> None:
        """Take one more action. If the episode ends with it, it is learned."""
        if not self.driven:
            self._check_start(self.state_of(pair))
        elif self.state_of(pair) != (state := (scene := self._drive_scene()).state):
            assert state is not None
            name = scene.tables.model.state_words(state)
            raise InputError(f"The agent is in {name}: pick one of its actions.")
        self._watch(True)
        driven = [*self.driven, pair]
        episode = self.learner.preview(self.state_of(driven[0]), driven)
        # A live environment that does not repeat itself may go another way after a step is taken back.
        self.driven = episode.path["pair"][episode.notes["why"] == YOURS].tolist()
        if self.driven != driven:
            self.driven = []
            raise InputError(
                "The environment had to play this episode again, and went another way. Start anew."
            )
        if episode.next_states()[-1] == END or episode.cut or len(driven) == self.learner.rules.max_steps:
            self.hand_over()

    def hand_over(self) -> None:
        playback = self.start(self.state_of(self.driven[0]), self.driven)
        self.beat, self.driven = playback.beat_of_action(max(1, playback.chosen_steps) - 1), []

    def state_of(self, pair: int) -> int:
        """In a live environment the user may see states that the learner has not come to yet."""
        if (experience := self.timeline.experience) is None:
            return int(self.learner.model.pair_state[pair])
        if (state := experience.states.owner_of(pair)) == len(experience.states):
            raise InputError("This run has not come to that state yet.")
        return state

    @property
    def only_start(self) -> int | None:
        """Where the next episode of a live environment begins, once `find_start` has asked it."""
        return self._start[1] if self._start and self._start[0] == self._moment else None

    def find_start(self) -> None:
        assert isinstance(self.learner, LiveLearner)
        self._watch(True)
        state = self.learner.own_start()
        self._start = self._moment, state

    def scene(self) -> Scene:
        try:
            scene = self._drive_scene() if self.driven else self._played_scene()
        except Forgotten:  # the environment has begun the driven episode again
            self.driven, scene = [], self._played_scene()
        if self._seen is None:
            return scene
        first = self._place if self.driven else self._first_place
        if self.at_rest:
            scene = replace(scene, only_start=self.only_start)
            known_before = self._place + (self.only_start is not None)
        else:
            known_before = first + 1 + scene.rows[-1].t + scene.rows[-1].steps
        return self._seen.show(scene, first, known_before)

    @property
    def _place(self) -> int:
        return self.learner.place.answers if isinstance(self.learner, LiveLearner) else 0

    @property
    def _moment(self) -> object:
        return self._place, len(self.timeline.experience.cuts) if self.timeline.experience else 0

    def _watch(self, is_watched: bool) -> None:
        if self._seen:
            self._seen.is_watched = is_watched

    def _check_start(self, state: int) -> None:
        scenario = self.learner.scenario
        if isinstance(scenario, LiveScenario) and not scenario.starts_anywhere and not self.driven:
            self.find_start()
            if self.only_start != state:
                scenario.require_any_start("Another start needs")

    def _played_scene(self) -> Scene:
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
        state, before = self.state_of(self.driven[0]), learner.estimates
        if isinstance(learner, LiveLearner):
            episode = learner.recorded_preview(state, self.driven)
            before = before.resized(episode.model)
        else:
            episode = learner.preview(state, self.driven)
        playback = Playback(episode, before, learner.memory.met)
        scene, acting = playback.scene(playback.beats), playback.scene(playback.beat_of_action(-1))
        updates = (beat for beat in (scene, playback.scene(max(1, playback.beats - 1))) if beat.updated)
        lines = next(((acting.lines[1], *beat.lines[:2]) for beat in updates), acting.lines)
        return replace(scene, phase=Phase.DRIVING, current=acting.current, lines=lines)
