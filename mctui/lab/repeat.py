"""The command that repeats a run without a screen."""

import shlex

from mctui.engine.learner import Learner
from mctui.engine.method import options, spelled
from mctui.engine.scenario import Scenario
from mctui.errors import InputError
from mctui.files.loading import load


def command_for(learner: Learner) -> str | None:
    """None where the user has stepped in, which no options can express, or the world's file has changed."""
    scenario, origin = learner.scenario, learner.origin
    if origin is None or learner.events or scenario.recorded or not _is_as_on_disk(scenario):
        return None
    given = origin.method.differences(scenario.method)
    if scenario.opening and not origin.opening:
        given.setdefault("visits", origin.method.visits)  # any option at all leaves the opening out
    flags = [f"{option.flag}={spelled(given[option.name])}" for option in options() if option.name in given]
    counts = ["--seed", str(origin.seed), "--episodes", str(learner.episodes)]
    return shlex.join(["mctui", "run", scenario.name, *counts, *flags])


def _is_as_on_disk(scenario: Scenario) -> bool:
    try:
        return load(scenario.name).document == scenario.document
    except InputError:
        return False
