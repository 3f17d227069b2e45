"""A race between variants of the lab's run, which goes on in the background."""

import re
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from mctui.comparisons.comparison import Comparison
from mctui.comparisons.plan import ComparisonPlan, Variant, make_plan, read_vary
from mctui.comparisons.runner import ComparisonRunner
from mctui.comparisons.summary import table
from mctui.engine.method import Method, spelled
from mctui.engine.scenario import Scenario
from mctui.errors import InputError
from mctui.lab.versus.matchup import has_rare_penalty

_SECONDS_BETWEEN_STANDINGS = 0.4
_NOT_RACED_UNASKED = ("gamma", "policy")  # they change the question, so neither value would win


class RaceRequest(NamedTuple):
    """What to race, as the user would type it."""

    scenario: Scenario
    method: Method
    seed: int
    vary: str
    seeds: str | None = None
    episodes: str | None = None

    def plan(self) -> ComparisonPlan:
        """Starts from the lab's method. A varied option overrides any that it conflicts with."""
        changed = self.method.differences(self.scenario.method).keys() - {"gamma"}
        opening = () if changed else self.scenario.opening
        scenario = replace(self.scenario, method=self.method, opening=opening, saved=None)
        text = re.sub(r"\s*=\s*", "=", self.vary.strip())
        vary = read_vary(filter(None, re.split(r"[\s;]+(?=[\w-]+=)", text)))
        return make_plan(scenario, vary, self.seeds, self.seed, self.episodes)

    def options_of(self, variant: Variant) -> Mapping[str, Any]:
        """The options that turn the scenario's own method into the variant."""
        return variant.method.options_from(self.scenario.method) | dict(variant.varied)


def suggestions(scenario: Scenario, method: Method) -> list[tuple[str, str]]:
    """What is worth varying, the world's own point first: a question, and the values that answer it.

    Each includes the method's own value.
    """
    own, found = method.as_dict(), dict[str, tuple[str, str]]()
    for name, question, values in _candidates(scenario, method):
        vary = f"{name}={','.join(dict.fromkeys([*values, spelled(own[name])]))}"
        with suppress(InputError):  # the world or the method rules it out
            if name not in found and len(RaceRequest(scenario, method, 0, vary).plan().variants) > 1:
                found[name] = question, vary
    return list(found.values())


def _candidates(scenario: Scenario, method: Method) -> Iterator[tuple[str, str, Sequence[str]]]:
    """An option, a question, and values to try."""
    for name, usual in scenario.method_with({}).differences(method).items():
        if name not in _NOT_RACED_UNASKED and usual is not None:
            yield name, "Did your change help?", [spelled(usual)]

    is_control, has_exploring_starts = method.is_control, method.starts != "scenario"
    explores = method.epsilon > 0 or method.temperature is not None
    has_cliff = not scenario.is_live and has_rare_penalty(scenario.model)
    starts = "Do exploring starts help?", [method.starts if has_exploring_starts else "random", "scenario"]
    if method.starts == "focused":
        starts = "Do focused starts help?", ["random"]
    sampling = ["none", "weighted"] if is_control else ["ordinary", "weighted"]
    rivals = ["monte-carlo", "sarsa", "q-learning"] if is_control else ["monte-carlo", "td"]
    questions: dict[str, tuple[str, Sequence[str]]] = {
        "starts": starts,
        "step_size": ("Keep old returns, or forget them?", ["mean", "adaptive", "0.1"]),
        "algorithm": (
            "Wait for the end, or learn at each step?",
            rivals if method.algorithm != "sarsa" else ["monte-carlo", "q-learning"],
        ),
        "epsilon": ("How often should it act at random?", ["0", "0.1", "0.3"]),
        "visits": ("Which visits should count?", ["first", "every", "start"]),
        "improve": ("Improve after each episode, or in rounds?", ["episode", "round"]),
        "initial_q": ("Do high starting values help?", ["none", "0", "10"]),
        "gamma": ("How much should later rewards count?", ["0.5", "0.9", "0.99"]),
        "off_policy": ("Which kind of importance sampling?", sampling),
        "temperature": ("How random should the actions be?", ["0.1", "1"]),
        "decay": ("Should it explore less over time?", ["none", "100", "10000"]),
    }
    is_the_point = {
        "off_policy": method.off_policy is not None,
        "improve": method.by_rounds,
        "algorithm": method.bootstraps or not is_control,
        "epsilon": is_control and (method.epsilon > 0 or has_cliff),
        "temperature": method.temperature is not None,
        "step_size": method.step_size != "mean" and method.starts != "focused",
        "starts": is_control,
        "decay": explores,
    }
    names = [name for name, wanted in is_the_point.items() if wanted]
    names += ["step_size", "algorithm", "starts", "visits", "epsilon"]
    for name in [*names, *["improve", "initial_q"] * is_control, "gamma"]:
        yield name, *questions[name]


class Standings(NamedTuple):
    """A comparison with its figures worked out, so that the screen only has to draw them."""

    comparison: Comparison
    table: list[list[str]]
    summary: list[str]  # empty until the end, as repeated tests would find false winners


class RaceRunner:
    def __init__(self, plan: ComparisonPlan, crashed: Callable[[Exception], object]) -> None:
        self.plan, self.finished = plan, 0
        self.standings: Standings | None = None
        self._race, self._stop, self._crashed = ComparisonRunner(plan), threading.Event(), crashed
        self._due = 0.0
        self.thread = threading.Thread(target=self._run, name="race", daemon=True)
        self.thread.start()

    def stop(self) -> None:
        self._stop.set()

    def _run(self) -> None:
        try:
            self._publish(self._race.so_far())
            self._publish(self._race.run(self._stop, self._report))
        except Exception as error:
            self._crashed(error)

    def _report(self, finished: int) -> None:
        self.finished = finished
        shown = self.standings.comparison.finished if self.standings else 0
        if finished > shown and (began := time.monotonic()) > self._due:
            self._publish(self._race.so_far())
            now = time.monotonic()
            self._due = now + max(_SECONDS_BETWEEN_STANDINGS, 10 * (now - began))

    def _publish(self, comparison: Comparison) -> None:
        for result in comparison.variants:
            for measure in comparison.measures:
                result.band(measure)
        summary = comparison.summary if comparison.complete else []
        self.standings = Standings(comparison, table(comparison.variants), summary)
