"""What lessons and levels share: a world with a past, and a lab that moves only when they say so."""

from collections.abc import Mapping, Sequence, Set
from contextlib import suppress
from dataclasses import replace
from typing import Any

from mctui import limits
from mctui.course.files import CourseFile
from mctui.engine.history.snapshot import Origin
from mctui.engine.learner import Learner
from mctui.engine.method import Method
from mctui.engine.model import Model
from mctui.engine.scenario import Scenario, Script
from mctui.engine.scripts import placed_in_world, read_script
from mctui.errors import InputError, quoted, within
from mctui.lab.lab import Lab
from mctui.lab.playback.beats import Playback
from mctui.worlds.scenarios import compile_scenario

MOST_PAIRS = 20_000
_MOST_REMEMBERED_STEPS = 10_000


def compile_world(file: CourseFile, document: Mapping[str, Any]) -> Scenario:
    with within("world"):
        scenario = compile_scenario(document, file.name)
        limits.at_most(scenario.model.pair_count, MOST_PAIRS, "pairs of a state and an action")
    return replace(scenario, title=file.title, about=file.about, opening=(), pause_on_flip=False)


def read_pair(model: Model, names: object) -> int:
    if not isinstance(names, list) or len(names) != 2:
        raise InputError(f'expected ["state", "action"], not {quoted(names)}.')
    return model.find_pair(*names)


def read_history(file: CourseFile, model: Model, secret: Set[int] = frozenset()) -> list[Script]:
    """The world may have changed since, so these episodes need not be possible in it.

    One that takes a `secret` pair is never matched to the world, as a match would show what the pair does.
    """
    steps = sum(len(past.episode) * past.times for past in file.history)
    limits.at_most(steps, _MOST_REMEMBERED_STEPS, "steps of history")
    scripts = []
    for number, past in enumerate(file.history, 1):
        with within(f"history {number}"):
            script = read_script(model, past.episode)
        with suppress(InputError):
            script = placed_in_world(model, script) if secret.isdisjoint(script.pairs) else script
        scripts += [script] * past.times
    return scripts


class Pupil(Learner):
    """A learner that begins with the plain averages of a history, whatever its method."""

    def __init__(self, scenario: Scenario, method: Method, seed: int, history: Sequence[Script]) -> None:
        super().__init__(scenario, Origin(Method(gamma=method.gamma, max_steps=1), seed, opening=False))
        for script in history:
            self.learn_script(script)
        self.memory.clock["episodes"] = 0
        self.change_method(method)

    def warm_up(self) -> None:
        """So few episodes are over sooner in plain Python than Numba could load."""


class PlayLab(Lab):
    """Plays back one episode at a time, as far as `last_beat`, and never begins another by itself."""

    def last_beat(self, playback: Playback) -> int:
        return playback.beats

    def tick(self) -> None:
        player = self.player
        last = self.last_beat(player.playback) if player.playback else 0
        player.beat = min(player.beat + 1, last)
        self.playing = player.beat < last

    def hurry(self) -> None:
        """To where the playback would stop."""
        player = self.player
        player.beat, self.playing = self.last_beat(player.playback) if player.playback else 0, False

    def play_script(self, script: Script) -> None:
        learner = self.learner
        before, met = learner.estimates, learner.memory.met.copy()
        self.player.playback, self.player.beat = Playback(learner.learn_script(script), before, met), 1
        self.playing = True

    def play_from(self, pair: int) -> Playback:
        self.playing = True
        return self.player.start(int(self.learner.model.pair_state[pair]), [pair])
