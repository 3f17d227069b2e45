"""A race between variants of the lab's run, which goes on in the background."""

import re
import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from mctui.comparisons.comparison import Comparison
from mctui.comparisons.plan import ComparisonPlan, Variant, make_plan, read_vary
from mctui.comparisons.runner import ComparisonRunner
from mctui.comparisons.summary import table
from mctui.engine.method import Method, options, spelled
from mctui.engine.scenario import Scenario

_SECONDS_BETWEEN_STANDINGS = 0.4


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


def suggestions(method: Method) -> list[str]:
    """What is worth varying under a method, the most useful first. Each includes the method's own value."""
    explores = method.epsilon > 0 or method.temperature is not None
    worthwhile = {
        "off_policy": method.off_policy is not None,
        "improve": method.by_rounds,
        "starts": method.starts == "focused",
        "visits": not method.is_control,
        "epsilon": method.epsilon > 0 and method.is_control,
        "step_size": method.off_policy is None and not method.by_rounds,
        "decay": explores,
        "temperature": method.temperature is not None,
    }
    names = [name for name, wanted in worthwhile.items() if wanted]
    names += ["starts", "visits", "epsilon", *["improve", "initial_q"] * method.is_control, "gamma"]
    examples = {option.name: option.examples for option in options()}
    examples["step_size"] = ("mean", "adaptive", "0.1")
    examples["starts"] = ("random", "focused" if method.is_control else "scenario")
    examples["off_policy"] = ("none", "weighted") if method.is_control else ("ordinary", "weighted")
    return [
        f"{name}={','.join(dict.fromkeys([*examples[name], spelled(getattr(method, name))]))}"
        for name in dict.fromkeys(names)
    ]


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
