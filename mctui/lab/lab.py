"""The lab without a screen: commands in, frames out."""

import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain

from mctui import limits
from mctui.engine.history.snapshot import Origin, SavedRun
from mctui.engine.learner import Learner
from mctui.engine.learners import new_learner
from mctui.engine.method import Method
from mctui.engine.runtime.compiled import is_building, is_loaded
from mctui.engine.scenario import Scenario
from mctui.errors import InputError
from mctui.lab.controls import Controls
from mctui.lab.frame import Frame, Mode, frame_of
from mctui.lab.goals import Goal
from mctui.lab.history.earlier_runs import EarlierRuns
from mctui.lab.history.timeline import Timeline
from mctui.lab.jobs import SLICE_STEPS, Job, slice_deadline
from mctui.lab.pace import Pace
from mctui.lab.playback.player import Player
from mctui.lab.time_lapse import episodes_to_converge


class Lab(Controls):
    def __init__(self, learner: Learner, playing: bool = False, speed_level: int | None = None) -> None:
        scenario = learner.scenario
        self.player = Player(Timeline(learner))
        begins_slowly = learner.episodes == 0 and (scenario.pause_on_flip or scenario.opening)
        super().__init__(Pace(scenario.episodes, None if begins_slowly else speed_level), playing)
        self.last_episode = len(scenario.opening) if scenario.recorded else limits.EPISODES
        self.run_number = self._restarts = 0  # each restart begins a run with a new number
        self.before_leaving_run: Callable[[], None] = lambda: None
        self._earlier_runs = EarlierRuns()
        self._is_backward = False  # of the job
        self._paused_on_flip = False
        self._awaits_flip = scenario.pause_on_flip and learner.episodes == 0

    @property
    def timeline(self) -> Timeline:
        return self.player.timeline

    @property
    def learner(self) -> Learner:
        return self.player.learner

    @property
    def is_working(self) -> bool:
        return self._job is not None

    @property
    def is_going_back(self) -> bool:
        return self._job is not None and self._is_backward

    def frame(self) -> Frame:
        frame = frame_of(self.player, self.mode, self.playing, self.pace.speed)
        work = self._job.status(self.learner.episodes, self.learner.steps) if self._job else None
        return replace(frame, work=work, message=self._message, paused_on_flip=self._paused_on_flip)

    def close(self) -> None:
        """Stop what still runs in other threads."""

    def warm_up(self) -> None:
        self.learner.warm_up()

    def prepare_long_run(self) -> Iterator[None]:
        """Load the compiled kernel. It yields while that has to be built, so that keys still work."""
        learner = self.learner
        if learner.scenario.recorded:
            return
        if not (learner.scenario.is_live or is_loaded(learner.entry)):
            compiler = learner.warm_up()
            while compiler.is_alive():
                compiler.join(0.1)  # more frames than this would slow the compiler down
                if is_building():
                    yield
        learner.caller.expect_long_run()

    # Time

    @property
    def delay(self) -> float | None:
        if self._job:
            return 0.0
        if not self.playing:
            return None
        playback = self.player.playback
        delay = self.pace.delay(playback.row_count if playback else 0)
        ended_round = playback.ended_round if playback and self.player.at_rest else 0
        return max(delay, self.pace.pause_after_round(ended_round))

    @property
    def _episodes(self) -> int:
        return self.timeline.episodes

    @property
    def _at_rest(self) -> bool:
        return self.player.at_rest

    def _skip_ahead(self) -> int:
        last = min(self.pace.tick_end(self._episodes), self.last_episode, self._round_end_to_show())
        enough, deadline = self.learner.steps + SLICE_STEPS, slice_deadline(self.learner.scenario)
        while self._episodes < last - 1 and self.learner.steps < enough:
            self.player.skip(last - 1, SLICE_STEPS)
            if time.monotonic() > deadline:
                break
        return last

    # Forward

    def toggle_play(self) -> None:
        was_moving = self.playing or self._job is not None
        self.pause()
        if self.player.driven:
            self.player.hand_over()
        elif self.player.at_rest and not was_moving:
            self.mode = Mode.WATCH
        self.playing = not was_moving

    def pause(self) -> None:
        """Stop playing. A long command stops too, at the end of an episode that can be shown."""
        self.playing, self._message, self._paused_on_flip = False, "", False
        job, self._job = self._job, None
        if job and self.player.playback is None and self.timeline.episodes < self.last_episode:
            self._to_end()

    def step(self) -> None:
        self.pause()
        if self.player.driven:
            self.player.hand_over()
        self._next_beat()

    def use_time_lapse(self) -> None:
        self.pace.begin_time_lapse(self.timeline.episodes, episodes_to_converge(self.learner.scenario))
        self._awaits_flip = False

    def _begin_full_speed(self) -> None:
        slices = chain(self.prepare_long_run(), self._seek(self.last_episode, jump=False))
        self._begin_job("full speed", slices)

    def run_until(self, goal: Goal) -> None:
        self.set_mode(Mode.WATCH)
        tables = self.learner.estimates
        if goal.reached(tables, tables):
            self._message = f"This is already true: {goal.description}."
        else:
            self._begin_job(f"until {goal.description}", self._run_until(goal))

    # Backward

    def back(self) -> None:
        player = self.player
        if self._job and self._job.target is not None:
            self.back_episode()
            return
        self.pause()
        if player.driven:
            player.driven.pop()
        elif player.playback and player.beat > 1:
            player.beat -= 1
        elif player.playback is None and self.timeline.episodes > self.timeline.earliest:
            self.go_to(self.timeline.episodes, beat=-1)
        else:
            self.back_episode()

    def back_episode(self) -> None:
        """To the end of the episode before, or from the very start to the run before a restart."""
        if self._job is None or self._job.target is None:
            self.pause()
        shown = self.timeline.episodes if self._job is None else self._job.target or 0
        if self.player.driven:
            self.player.driven.clear()
        elif shown > self.timeline.earliest:
            self.go_to(shown - 1)
        elif self._earlier_runs:
            self.before_leaving_run()
            timeline, episode, beat, self.run_number = self._earlier_runs.take()
            self.player = Player(timeline)
            self._leave_drive_if_off()
            self.go_to(episode, beat)
            self._message = "Back in the run from before the restart."
        else:
            self._message = "This is where the run begins."

    def go_to(self, episode: int, beat: int | None = None, update_at: int | None = None) -> None:
        """To the end of an episode, to a beat of it (from its end if below 0), or to one step's update."""
        self.check_episode(episode)
        slices = self._seek(episode, beat, update_at)
        self._begin_job(f"going to episode {episode:,}", slices, target=episode)

    def check_episode(self, episode: int) -> None:
        if not self.timeline.earliest <= episode <= self.last_episode:
            raise InputError(f"Pick an episode from {self.timeline.earliest:,} to {self.last_episode:,}.")

    # The user's own episodes

    def set_mode(self, mode: Mode) -> None:
        if mode != Mode.WATCH and self.learner.scenario.recorded:
            raise InputError("These episodes are a recording, so there is no world to act in.")
        if mode == Mode.DRIVE and (reason := self._why_no_driving()):
            raise InputError(reason)
        self._come_to_rest()
        self.mode = mode

    def take(self, pair: int) -> None:
        """Start an episode with this pair or, in Drive, take it as the next action."""
        if not self.player.driven:
            self._come_to_rest()
            if not self._may_begin():
                return
        if self.mode == Mode.DRIVE:
            self.player.drive(pair)
        else:
            self.player.start(self.player.state_of(pair), [pair])
        self.playing = not self.player.driven

    def drive(self, pick: Callable[[int], int | None], start: int | None) -> None:
        """Take the action that `pick` gives for the agent's state, or for `start` if no drive is under way.

        Keys can come faster than frames, so the screen does not always know where the agent is.
        """
        state = self.player.scene().state if self.player.driven else start
        if state is not None and (pair := pick(state)) is not None:
            self.take(pair)

    def hand_over(self, state: int) -> None:
        """Let the policy play on from the last driven step, or from `state` if there is none."""
        if self.player.driven:
            self.player.hand_over()
        else:
            self._come_to_rest()
            if not self._may_begin():
                return
            self.player.start(state, [])
        self.playing = True

    # Other runs

    def change(self, method: Method, seed: int) -> None:
        """Use another method, or another seed, from the next episode on."""
        if self.learner.scenario.recorded:
            raise InputError("The method cannot change in the middle of a recording. Restart to change it.")
        self._come_to_rest()
        if (method, seed) != (self.learner.method, self.learner.seed):
            self.timeline.change(method, None if seed == self.learner.seed else seed)
            self._message = f"The new settings apply from episode {self.timeline.episodes + 1:,}."
            self._leave_drive_if_off()

    def restart(
        self, seed: int | None = None, method: Method | None = None, world: Scenario | None = None
    ) -> None:
        """Begin again with empty tables. What is not given stays as it is."""
        old, was_moving = self.learner, self.playing or self._job is not None
        scenario, method = world or old.scenario, method or old.method
        if scenario.recorded and method.off_policy:
            raise InputError("Off-policy learning needs the chance of each action, which a recording lacks.")
        own_method = not method.differences(scenario.method).keys() - {"gamma"}
        same = old.origin is not None and method == old.origin.method and world is None
        opening = scenario.recorded or (old.origin.opening if same and old.origin else own_method)
        learner = new_learner(scenario, Origin(method, old.seed if seed is None else seed, opening))
        self.pause()
        self.before_leaving_run()
        self._earlier_runs.put(
            self.timeline, self.player.beat if self.player.playback else None, self.run_number
        )
        self.run_number = self._restarts = self._restarts + 1
        self.player = Player(Timeline(learner))
        old_pace, self.pace = (
            self.pace,
            Pace(scenario.episodes, self.pace.level if self.pace.is_set else None),
        )
        self.playing, self._awaits_flip = was_moving and self.mode == Mode.WATCH, scenario.pause_on_flip
        if old_pace.time_lapse:
            self.use_time_lapse()
        self._leave_drive_if_off()

    def reload(self, world: Scenario) -> None:
        """Restart in a world that has been edited, keeping what the user had changed of the old method."""
        learner, message = self.learner, "The file changed, so the run began again."
        try:
            method = world.method.replace(learner.method.options_from(learner.scenario.method))
            world.base_policy(method)
        except InputError:
            method, message = (
                world.method,
                "The file changed. Your settings were dropped, as they no longer fit.",
            )
        self.restart(method=method, world=world)
        self._message = message

    def finish_episode(self) -> None:
        """Show the episode to its end, so that the screen has the learner's tables. Play goes on."""
        if not self._job:
            self.player.finish()
            self.playing &= self.mode == Mode.WATCH

    def saved_run(self) -> SavedRun:
        self.finish_episode()
        return self.timeline.saved_run()

    # Inside

    def _round_end_to_show(self) -> int:
        """A tick stops at the end of a round. Only a time-lapse, which keeps to its time, passes it."""
        rounds = self.learner.rounds
        if rounds is None or self.pace.time_lapse:
            return self.last_episode
        return max(rounds.last_episode, self.timeline.episodes + 1)

    def _come_to_rest(self) -> None:
        self.pause()
        self.player.finish()

    def _may_begin(self) -> bool:
        if self.timeline.episodes >= self.last_episode:
            self.playing, self._message = False, "That was the last episode."
        return self.timeline.episodes < self.last_episode

    def _next_beat(self) -> None:
        if not self.player.at_rest:
            self.player.beat += 1
            self._after_beat()
        elif self._may_begin():
            self.player.begin()

    def _to_end(self) -> None:
        if self.player.at_rest and self._may_begin():
            self.player.begin()
        self.player.finish()
        self._after_beat()

    def _after_beat(self) -> None:
        playback = self.player.playback
        if playback is None or not self.player.at_rest:
            return
        if self.mode != Mode.WATCH:
            self.playing = False
        elif self._awaits_flip and playback.changed_policy():
            self.playing, self._awaits_flip, self._paused_on_flip = False, False, True

    def _why_no_driving(self) -> str:
        method = self.learner.method
        if method.off_policy:
            return "You cannot drive here: importance sampling needs to know the chance of each action."
        return (
            ""
            if method.is_control
            else "You cannot drive here: the agent must learn from the fixed policy's own actions."
        )

    def _leave_drive_if_off(self) -> None:
        if self.mode == Mode.DRIVE and (reason := self._why_no_driving()):
            self.mode, self._message = Mode.START, reason

    def _begin_job(self, description: str, slices: Iterator[None], target: int | None = None) -> None:
        self.playing = self._paused_on_flip = self._awaits_flip = False
        self._is_backward = target is not None and target <= self.timeline.episodes
        self._message, self._job = "", Job(description, slices, target)
        if self._is_backward and not self._job.run_briefly():
            self._job = None

    def _seek(
        self, episode: int, beat: int | None = None, update_at: int | None = None, jump: bool = True
    ) -> Iterator[None]:
        player = self.player
        while not jump and self.timeline.episodes < episode - 1:
            player.skip(episode - 1, SLICE_STEPS)
            yield
        yield from player.approach(max(episode - 1, self.timeline.earliest), SLICE_STEPS)
        if self.timeline.episodes < episode:
            playback = player.begin(update_at)
            beat = playback.beat_of_update(update_at) if update_at is not None else beat or playback.beats
            player.beat = min(beat, playback.beats) if beat > 0 else playback.beats + beat

    def _run_until(self, goal: Goal) -> Iterator[None]:
        while self.timeline.episodes < self.last_episode:
            before = self.learner.estimates
            self.player.skip(self.last_episode, SLICE_STEPS, until_change=True)
            if goal.reached(before, self.learner.estimates):
                yield from self._seek(self.timeline.episodes)
                self._message = f"In episode {self.timeline.episodes:,} {goal.description}."
                return
            yield
        yield from self._seek(self.last_episode)
