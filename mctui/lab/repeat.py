"""The command that repeats a run without a screen."""

import shlex
from collections.abc import Mapping

from mctui.engine.learner import Learner
from mctui.engine.method import Method, options, spelled
from mctui.engine.scenario import Scenario
from mctui.errors import InputError
from mctui.storage.loading import load


def command_for(learner: Learner, check_file: bool = True) -> str | None:
    """None if the run had manual episodes or changes of settings, or if its file has changed since."""
    scenario, origin = learner.scenario, learner.origin
    if origin is None or learner.events or scenario.recorded or (check_file and not _is_as_on_disk(scenario)):
        return None
    given = origin.method.options_from(scenario.method)
    if scenario.opening and not origin.opening:
        given.setdefault("visits", origin.method.visits)  # any option at all leaves the opening out
    counts = ["--seed", str(origin.seed), "--episodes", str(learner.episodes)]
    return shlex.join(["mctui", "run", scenario.name, *counts, *as_flags(given)])


def versus_command(scenario: Scenario, methods: tuple[Method, Method], seed: int) -> str | None:
    """The command that opens the same two learners. None for a recording, or if the file has changed."""
    if scenario.recorded or not _is_as_on_disk(scenario):
        return None
    first, second = methods
    words = ["mctui", scenario.name, "--seed", str(seed), *as_flags(first.options_from(scenario.method))]
    for name, value in second.options_from(first).items():
        words += ["--versus", f"{name}={spelled(value)}"]
    return shlex.join(words)


def as_flags(given: Mapping[str, object]) -> list[str]:
    """Method options as arguments of a command."""
    flags = []
    for option in options():
        if option.name in given:
            value = spelled(given[option.name])
            # After a space, a value such as -1e-05 would be read as another option.
            flags += [f"{option.flag}={value}"] if value.startswith("-") else [option.flag, value]
    return flags


def _is_as_on_disk(scenario: Scenario) -> bool:
    try:
        return load(scenario.name).document == scenario.document
    except InputError:
        return False
