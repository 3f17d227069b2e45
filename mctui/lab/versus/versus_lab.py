"""Two labs on one clock. It takes the lab's commands, and keeps both learners at the same episode."""

import math
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace

from mctui.engine.history.snapshot import Origin
from mctui.engine.learners import new_learner
from mctui.errors import InputError
from mctui.lab.controls import Controls
from mctui.lab.frame import Frame, Mode, frame_of
from mctui.lab.jobs import SLICE_STEPS, Job, slice_deadline
from mctui.lab.lab import Lab
from mctui.lab.pace import Pace
from mctui.lab.playback.player import Player
from mctui.lab.time_lapse import episodes_to_converge
from mctui.lab.versus.clock import SharedClock
from mctui.lab.versus.matchup import Matchup

# Each player covers the last episodes before a goal by itself, as it leaves a checkpoint there.
_LAST_STRETCH = 100


@dataclass(frozen=True, eq=False)
class Side:
    frame: Frame
    last_update: str  # in the episode on show; empty before its first
    mean_returns: list[tuple[int, float]]  # see `Curve.mean_returns`


@dataclass(frozen=True, eq=False)
class VersusFrame:
    sides: tuple[Side, ...]
    has_same_episodes: bool


class VersusLab(Controls):
    """The two labs hold the runs, and never play by themselves."""

    lab_class = Lab

    def __init__(
        self, matchup: Matchup, seed: int, playing: bool = False, speed_level: int | None = None
    ) -> None:
        scenario, self.matchup = matchup.scenario, matchup
        # A scenario's opening belongs to its own method, but a recording is for both.
        origins = [Origin(method, seed, scenario.recorded) for method in matchup.methods]
        self.labs = [self.lab_class(new_learner(scenario, origin)) for origin in origins]
        super().__init__(Pace(scenario.episodes, speed_level), playing)
        self._last_episode = self.labs[0].last_episode
        self._clock: SharedClock | None = None
        self._has_same_episodes = False

    def frame(self) -> VersusFrame:
        one, other = (lab.learner for lab in self.labs)
        if one.episodes == other.episodes:
            is_alike = one.steps == other.steps and math.isclose(one.earned, other.earned, abs_tol=1e-9)
            is_fixed = self.matchup.has_fixed_policy or one.scenario.recorded
            self._has_same_episodes = is_fixed and is_alike and one.episodes > 0
        work = self._job.status(self._episodes, one.steps + other.steps) if self._job else None
        sides = []
        for index, player in enumerate(self._players):
            frame = frame_of(player, self.mode, self.playing, self.pace.speed)
            frame = replace(frame, at_rest=self._at_rest, work=work, message=self._message)
            returns = player.timeline.curve.mean_returns(min(frame.scene.finished, self._episodes))
            sides.append(Side(frame, self._last_update(index), returns))
        return VersusFrame(tuple(sides), self._has_same_episodes)

    def warm_up(self) -> None:
        for lab in self.labs:
            lab.warm_up()

    # Time

    @property
    def delay(self) -> float | None:
        if self._job:
            return 0.0
        rows = max(player.playback.row_count if player.playback else 0 for player in self._players)
        return self.pace.delay(rows) if self.playing else None

    def _skip_ahead(self) -> int:
        last = min(self.pace.tick_end(self._episodes), self._last_episode)
        enough, deadline = self._steps + SLICE_STEPS, slice_deadline(self.matchup.scenario)
        for _ in self._learn_until(last - 1):
            if self._steps >= enough or time.monotonic() > deadline:
                break
        self._catch_up()
        return last

    # Commands, as the lab has them

    def toggle_play(self) -> None:
        was_moving = self.playing or self._job is not None
        self.pause()
        if self._at_rest and not was_moving:
            self.mode = Mode.WATCH
        self.playing = not was_moving

    def pause(self) -> None:
        job, self._job, self.playing, self._message = self._job, None, False, ""
        if job and any(player.playback is None for player in self._players):
            self._catch_up()
            self._to_end()

    def step(self) -> None:
        self.pause()
        self._next_beat()

    def use_time_lapse(self) -> None:
        self.pace.begin_time_lapse(self._episodes, episodes_to_converge(self.matchup.scenario))

    def _begin_full_speed(self) -> None:
        self._job = Job("full speed", self._run_to_last_episode())

    def back(self) -> None:
        if self._job and self._job.target is not None:
            self.back_episode()
            return
        self.pause()
        if (clock := self._shared_clock()) and (beats := clock.earlier(self._beats)):
            self._set_beats(beats)
        else:
            self.back_episode()

    def back_episode(self) -> None:
        """To the end of the episode before, or from the very start to the runs before a restart."""
        if self._job is None or self._job.target is None:
            self.pause()
        if shown := self._episodes if self._job is None else self._job.target:
            self.go_to(shown - 1)
            return
        self.wait()
        for lab in self.labs:
            lab.back_episode()
            lab.wait()
        self._message = self.labs[0].frame().message

    def go_to(self, episode: int, update_at: int | None = None, side: int = 0) -> None:
        """To the end of an episode, or to the update of one of its steps by one of the learners."""
        self.labs[0].check_episode(episode)
        is_backward = episode <= self._episodes
        self.playing, self._message = False, ""
        self._job = Job(f"going to episode {episode:,}", self._seek(episode, update_at, side), episode)
        if is_backward and not self._job.run_briefly():
            self._job = None

    def set_mode(self, mode: Mode) -> None:
        self._come_to_rest()
        for lab in self.labs:
            lab.set_mode(mode)
        self.mode = mode

    def take(self, pair: int, side: int = 0) -> None:
        """Start an episode with this pair of one learner, for both."""
        self._come_to_rest()
        self._choose(pair, side)
        self._begin()

    def restart(self, seed: int | None = None) -> None:
        was_moving = self.playing or self._job is not None
        self.pause()
        for lab in self.labs:
            lab.restart(seed)
        old_pace = self.pace
        self.pace = Pace(self.matchup.scenario.episodes, old_pace.level if old_pace.is_set else None)
        if old_pace.time_lapse:
            self.use_time_lapse()
        self.playing = was_moving and self.mode == Mode.WATCH

    # Within an episode

    @property
    def _players(self) -> list[Player]:
        return [lab.player for lab in self.labs]

    @property
    def _at_rest(self) -> bool:
        return all(player.at_rest for player in self._players)

    @property
    def _beats(self) -> tuple[int, ...]:
        return tuple(player.beat for player in self._players)

    def _set_beats(self, beats: tuple[int, ...]) -> None:
        for player, beat in zip(self._players, beats, strict=True):
            player.beat = beat

    def _shared_clock(self) -> SharedClock | None:
        """For the episodes on show, if there are any."""
        playbacks = tuple(player.playback for player in self._players if player.playback)
        if len(playbacks) < len(self.labs):
            self._clock = None
        elif self._clock is None or self._clock.playbacks != playbacks:
            self._clock = SharedClock(playbacks)
        return self._clock

    def _last_update(self, side: int) -> str:
        clock = self._shared_clock()
        beat = clock and clock.last_update(side, self._beats[side])
        return clock.playbacks[side].scene(beat).lines[0] if clock and beat else ""

    def _next_beat(self) -> None:
        if not self._at_rest and (clock := self._shared_clock()):
            self._set_beats(clock.later(self._beats))
        else:
            self._begin()
        self.playing &= self.mode == Mode.WATCH or not self._at_rest

    def _to_end(self) -> None:
        if self._at_rest or not self._shared_clock():
            self._begin()
        for player in self._players:
            player.finish()
        self.playing &= self.mode == Mode.WATCH

    def _begin(self) -> None:
        if self._episodes >= self._last_episode:
            self.playing, self._message = False, "That was the last episode."
            return
        # A slow environment may have held one learner up, after the other had begun.
        ahead = max(self._players, key=lambda it: it.learner.episodes)
        number = ahead.learner.episodes + (ahead.playback is None or ahead.learner.episodes == self._episodes)
        for _ in self._learn_until(number - 1):
            pass
        for player in self._players:
            if player.learner.episodes < number:
                player.begin()

    def _choose(self, pair: int, side: int) -> None:
        models = [lab.learner.model for lab in self.labs]
        pairs = [found for model in models if (found := model.same_pair(models[side], pair)) is not None]
        if len(pairs) < len(models):
            raise InputError("Only one learner has met that state so far. Pick another, or play on first.")
        for player, its_pair in zip(self._players, pairs, strict=True):
            player.timeline.choose(player.state_of(its_pair), [its_pair])
        self.playing = True

    def _come_to_rest(self) -> None:
        self.pause()
        for player in self._players:
            player.finish()

    # Many episodes at once

    @property
    def _episodes(self) -> int:
        return min(lab.learner.episodes for lab in self.labs)

    @property
    def _steps(self) -> int:
        return sum(lab.learner.steps for lab in self.labs)

    def _learn_until(self, episodes: int) -> Iterator[None]:
        """In slices. The learner with the longer episodes leads, so that the other soon catches up."""
        while self._episodes < episodes:
            behind, ahead = sorted(self._players, key=lambda it: (it.learner.episodes, -it.learner.steps))
            if behind.learner.episodes == ahead.learner.episodes:
                behind.skip(episodes, SLICE_STEPS // 2)
                behind, ahead = ahead, behind
            behind.skip(min(episodes, ahead.learner.episodes), SLICE_STEPS // 2)
            yield

    def _catch_up(self) -> None:
        for _ in self._learn_until(max(lab.learner.episodes for lab in self.labs)):
            pass

    def _run_to_last_episode(self) -> Iterator[None]:
        for lab in self.labs:
            yield from lab.prepare_long_run()
        yield from self._learn_until(self._last_episode - 1)
        self._to_end()

    def _seek(self, episode: int, update_at: int | None, side: int) -> Iterator[None]:
        before = max(0, episode - 1)
        for player in self._players:
            player.playback = None
            player.timeline.jump_toward(before)
        yield from self._learn_until(before - _LAST_STRETCH)
        for player in self._players:
            yield from player.approach(before, SLICE_STEPS)
        if not episode:
            return
        # The other learner's episode may be too short to have that step.
        playbacks = [
            player.begin(update_at if index == side else None) for index, player in enumerate(self._players)
        ]
        beats = tuple(playback.beats for playback in playbacks)
        if update_at is not None and (clock := self._shared_clock()):
            beats = next(it for it in clock.ticks if it[side] == playbacks[side].beat_of_update(update_at))
        self._set_beats(beats)
