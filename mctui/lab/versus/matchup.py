"""Two methods to set side by side: as the user typed them, or as they suit a world."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from mctui import schema
from mctui.comparisons.summary import setting_words
from mctui.engine.live.scenario import LiveScenario
from mctui.engine.method import Method, options, spelled
from mctui.engine.method.cap import has_circles
from mctui.engine.model import END, Model
from mctui.engine.scenario import Scenario
from mctui.errors import InputError, quoted

# An algorithm's name shows these, or they have no meaning for one of two algorithms.
_PART_OF_THE_NAME = {"algorithm", "n_steps", "lambda"}
_ONLY_MONTE_CARLO = {"visits", "order", "improve", "off_policy"}
_MONTE_CARLO = {"algorithm": "monte-carlo"}
_ONE_STEP_SARSA = {"algorithm": "sarsa", "n_steps": 1, "lambda": 0}
# The textbook's cliff, with half its step size: at 0.5, Sarsa's arrows often go in circles.
_TEXTBOOK_CLIFF = {
    "starts": "scenario",
    "epsilon": 0.1,
    "step_size": 0.25,
    "decay": None,
    "epsilon_decay": None,
}


@dataclass(frozen=True)
class Matchup:
    scenario: Scenario
    methods: tuple[Method, Method]
    note: str = ""  # a setting that had to change

    @property
    def names(self) -> tuple[str, str]:
        """Each learner by what sets it apart, such as `Sarsa` or `step 0.1`."""
        first, second = self.methods
        return _name(first, second), _name(second, first)

    @property
    def shared(self) -> str:
        """The settings that both have, in a line."""
        ours, theirs = (
            it.summary(with_starts=not self.scenario.recorded).split(" · ") for it in self.methods
        )
        return " · ".join(part for part in ours if part in theirs)

    @property
    def has_fixed_policy(self) -> bool:
        return all(method.has_fixed_policy for method in self.methods)

    def require_manual_starts(self) -> None:
        if isinstance(self.scenario, LiveScenario):
            self.scenario.require_any_start("Giving both the same start needs")


def _name(method: Method, other: Method) -> str:
    differences = method.differences(other)
    parts = [method.algorithm_name] * (method.algorithm_name != other.algorithm_name)
    unsaid = _PART_OF_THE_NAME if parts else set()
    for key, value in differences.items():
        is_default = value == Method().as_dict()[key]
        if key not in unsaid and not (parts and is_default and key in {*_ONLY_MONTE_CARLO, "traces"}):
            lacks_starts = (key, value) == ("starts", "scenario")
            parts.append("no exploring starts" if lacks_starts else setting_words(key, spelled(value)))
    return " · ".join(parts)


def read_differences(texts: Iterable[str]) -> dict[str, str]:
    """From words such as `algorithm=sarsa`. An algorithm's name is enough by itself."""
    algorithms = next(option.examples for option in options() if option.name == "algorithm")
    differences: dict[str, str] = {}
    for text in texts:
        is_algorithm = text.strip().lower() in (*algorithms, "td")
        name, _, value = (part.strip() for part in ("algorithm=" * is_algorithm + text).partition("="))
        if not name or not value:
            raise InputError(f"expected NAME=VALUE, such as algorithm=q-learning, not {quoted(text)}.")
        if name in differences:
            raise InputError(f"{quoted(name)} is given twice. Keep one.")
        differences[name] = value
    return schema.keyed(differences)


def matchup(scenario: Scenario, method: Method, differences: Mapping[str, object]) -> Matchup:
    """The method against itself with other options."""
    scenario, differences = replace(scenario, saved=None).with_policies(differences)
    first, second, note = method, scenario.method_with(differences, method), ""
    if first == second:
        raise InputError("both learners would have the same settings. Give one that differs.")
    for it in (first, second):
        scenario.base_policy(it)
        if scenario.recorded and it.off_policy:
            raise InputError("A recording holds no chances of actions, which off-policy learning needs.")
    if all(it.has_fixed_policy and it.starts == "focused" for it in (first, second)):
        # Focused starts depend on each learner's own estimates.
        first, second = (it.replace({"starts": "random"}) for it in (first, second))
        note = "Starts are random, not focused, so that both get the same episodes."
    return Matchup(scenario, (first, second), note)


def suggested_matchups(scenario: Scenario, method: Method) -> list[tuple[str, Matchup]]:
    """Those worth seeing in this world, the best first, each with the question that it answers."""
    found: dict[tuple[Method, Method], tuple[str, Matchup]] = {}
    for question, for_both, differences in _candidates(scenario, method):
        with suppress(InputError):  # the method rules it out, or is the same on both sides
            made = matchup(scenario, method.replace(for_both), differences)
            found.setdefault(made.methods, (question, made))
    return list(found.values())


def _candidates(
    scenario: Scenario, method: Method
) -> Iterator[tuple[str, Mapping[str, object], Mapping[str, object]]]:
    """A question, options for both learners, and options for the second."""
    model, may_act = scenario.model, not (method.has_fixed_policy or scenario.recorded)
    has_later_steps = scenario.is_live or (model.next_state[: model.start_outcomes.start] != END).any()
    is_cliff = not scenario.is_live and has_rare_penalty(model)
    on_or_off = "Sarsa or Q-learning: should it plan for its own random moves?"
    exploring = "Exploring starts or none: is every action tried?"
    no_exploring = {"starts": "random", "epsilon": 0, "temperature": None}, {"starts": "scenario"}
    if may_act and has_later_steps and is_cliff:
        yield on_or_off, _ONE_STEP_SARSA | _TEXTBOOK_CLIFF, {"algorithm": "q-learning"}
    if may_act and scenario.pause_on_flip:
        yield exploring, *no_exploring
    if method.off_policy and method.has_fixed_policy:
        question = "Ordinary or weighted importance sampling: variance, or bias?"
        yield question, {"off_policy": "ordinary"}, {"off_policy": "weighted"}
    if has_later_steps:
        waiting = "wait for the end, or learn at each step?"
        rival = (
            method if method.bootstraps else method.replace({"algorithm": "q-learning" if may_act else "td"})
        )
        own = {key: value for key, value in rival.as_dict().items() if key in {*_PART_OF_THE_NAME, "traces"}}
        name = "Sarsa" if method.is_control else "TD"
        yield f"Monte Carlo or {rival.algorithm_name}: {waiting}", _MONTE_CARLO, own
        if may_act:
            explores = {"epsilon": method.epsilon or 0.1}
            yield f"Monte Carlo or Sarsa: {waiting}", _MONTE_CARLO, _ONE_STEP_SARSA
            if not is_cliff:
                yield on_or_off, _ONE_STEP_SARSA | explores, {"algorithm": "q-learning"}
        yield (
            f"{name} without traces or with: how far back does a reward reach?",
            _ONE_STEP_SARSA,
            {"lambda": 0.9},
        )
        if not may_act:
            yield f"{name} with 1 step or 4: how far ahead should it look?", _ONE_STEP_SARSA, {"n_steps": 4}
    if may_act:
        yield exploring, *no_exploring
    yield (
        "A mean or a step size of 0.1: keep old results, or forget?",
        {"step_size": "mean"},
        {"step_size": 0.1},
    )
    if scenario.is_live or has_circles(model):
        question = "First visits or every visit: which returns should count?"
        yield question, _MONTE_CARLO | {"visits": "first"}, {"visits": "every"}


def has_rare_penalty(model: Model) -> bool:
    """Whether a wrong step can cost far more than a usual one, and more than any step pays, as on a cliff."""
    rewards = model.reward[: model.start_outcomes.start]
    return bool(-rewards.min() > max(10 * abs(np.median(rewards)), 2 * rewards.max()))
