"""The command that repeats a run without a screen."""

from collections.abc import Mapping

from mctui.engine.learner import Learner
from mctui.engine.live.scenario import LiveScenario
from mctui.engine.method import Method, options, spelled
from mctui.engine.scenario import Scenario
from mctui.errors import InputError
from mctui.shells import command_line
from mctui.storage.loading import load
from mctui.worlds.live.opening import is_code


def command_for(learner: Learner, check_file: bool = True) -> str | None:
    """None if the run had manual episodes or changes of settings, or if its file has changed since."""
    scenario, origin = learner.scenario, learner.origin
    if origin is None or learner.events or scenario.recorded or (check_file and not _is_as_on_disk(scenario)):
        return None
    given = _options_for(origin.method, scenario)
    if scenario.opening and not origin.opening:
        given.setdefault("visits", origin.method.visits)  # any option at all leaves the opening out
    counts = ["--seed", str(origin.seed), "--episodes", str(learner.episodes)]
    return command_line("mctui", "run", scenario.name, *_bins(scenario), *counts, *as_flags(given))


def versus_command(scenario: Scenario, methods: tuple[Method, Method], seed: int) -> str | None:
    """The command that opens the same two learners. None for a recording, or if the file has changed."""
    if scenario.recorded or not _is_as_on_disk(scenario):
        return None
    first, second = methods
    words = ["mctui", scenario.name, *_bins(scenario), "--seed", str(seed)]
    words += as_flags(_options_for(first, scenario))
    for name, value in second.options_from(first).items():
        words += ["--versus", f"{name}={spelled(value)}"]
    return command_line(*words)


def as_flags(given: Mapping[str, object]) -> list[str]:
    """Method options as arguments of a command."""
    flags = []
    for option in options():
        if option.name in given:
            value = spelled(given[option.name])
            # After a space, a value such as -1e-05 would be read as another option.
            flags += [f"{option.flag}={value}"] if value.startswith("-") else [option.flag, value]
    return flags


def _options_for(method: Method, scenario: Scenario) -> dict[str, object]:
    """With those that keep a live environment from choosing its own exploration."""
    given = method.options_from(scenario.method)
    if scenario.is_live and scenario.method_with(given) != method:
        given |= {"epsilon": method.epsilon, "starts": method.starts}
    return given


def _bins(scenario: Scenario) -> list[str]:
    """Counts only: edges come from a scenario file, which the command names."""
    if not isinstance(scenario, LiveScenario) or scenario.bins is None or not scenario.bins.from_counts:
        return []
    return ["--bins", ",".join(map(str, scenario.bins.counts))]


def _is_as_on_disk(scenario: Scenario) -> bool:
    if scenario.is_live or is_code(scenario.name):  # loading would run code, even if a saved run names it
        return scenario.is_live and scenario.saved is None
    try:
        return load(scenario.name).document == scenario.document
    except InputError:
        return False
