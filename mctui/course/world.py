"""The world of a lesson or a level, and the episodes that its agent has learned from beforehand."""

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
    """The episodes need not be possible in this world: a story may say that it has changed since.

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


def learner_after(history: Sequence[Script], scenario: Scenario, method: Method, seed: int) -> Learner:
    """A learner at episode 0 whose tables hold the plain averages of a history, whatever its method."""
    learner = Learner(scenario, Origin(Method(gamma=method.gamma, max_steps=1), seed, opening=False))
    for script in history:
        learner.learn_script(script)
    learner.memory.clock["episodes"] = 0
    learner.change_method(method)
    return learner
