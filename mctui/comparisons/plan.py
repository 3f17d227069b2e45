"""What a comparison is to run: its variants, seeds and checkpoints, all checked before any work begins."""

import math
import pickle
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from importlib import import_module
from importlib.util import find_spec
from itertools import product
from typing import Any

from mctui import limits, schema
from mctui.engine.agent import read_seed
from mctui.engine.method import Method, spelled
from mctui.engine.scenario import Scenario
from mctui.errors import InputError, quoted, within

DEFAULT_SEEDS = 20
MOST_VARIANTS = 64
MOST_RUNS = 200_000
# Each checkpoint costs an exact solve, which in a larger world takes longer than the learning between two.
_MANY_STATES = 5000


@dataclass(frozen=True)
class Variant:
    varied: Mapping[str, Any]
    options: Mapping[str, Any]  # the varied and the fixed ones; with a seed they repeat a run
    method: Method

    @property
    def name(self) -> str:
        return _name(self.varied) or "as given"


@dataclass(frozen=True)
class ComparisonPlan:
    scenario: Scenario
    variants: tuple[Variant, ...]
    seeds: range
    checkpoints: tuple[int, ...]  # counts of episodes

    @property
    def runs(self) -> int:
        return len(self.variants) * len(self.seeds)

    def packed(self) -> bytes:
        """The plan pickled for a worker, without the parts that only screens and saved runs need."""
        if self.scenario.is_live:
            return _pickled_with_code(self)
        # Another thread may be filling the model's caches, so a copy without them is pickled.
        scenario = replace(
            self.scenario,
            model=replace(self.scenario.model),
            layout=None,
            document={},
            path=None,
            add_policy=None,
        )
        return pickle.dumps(replace(self, scenario=scenario))


def _pickled_with_code(plan: ComparisonPlan) -> bytes:
    """Dask's cloudpickle can also send a class from a script or a notebook."""
    pickler = import_module("cloudpickle") if find_spec("cloudpickle") else pickle
    try:
        packed: bytes = pickler.dumps(plan)
    except Exception as error:  # it runs the user's code, which may raise anything
        raise InputError(
            f"the environment cannot be sent to another process: {error}. Give mctui.load its class, "
            "or a function that makes it."
        ) from error
    return packed


def make_plan(
    scenario: Scenario,
    vary: Mapping[str, object] | None = None,
    seeds: object = None,
    seed: object = None,
    episodes: object = None,
    options: Mapping[str, object] | None = None,
) -> ComparisonPlan:
    if not isinstance(scenario, Scenario):
        raise InputError(f"expected a scenario, not {quoted(scenario)}. Get one from mctui.load().")
    choices: dict[str, list[Any]] = {}
    with within("vary"):
        for name, given in schema.keyed(vary or {}).items():
            scenario, choices[name] = _read_values(scenario, name, given)
    scenario, options = scenario.with_policies(schema.keyed(options or {}))
    fixed = {name: _typed(name, value) for name, value in options.items()}
    if both := choices.keys() & fixed.keys():
        raise InputError(f"{min(both)} is both varied and fixed. Give it once.")
    limits.at_most(math.prod(map(len, choices.values())), MOST_VARIANTS, "variants")
    grid = [dict(zip(choices, values, strict=True)) for values in product(*choices.values())]
    variants = tuple(_variant(scenario, varied, fixed) for varied in grid)

    count = schema.whole_number(DEFAULT_SEEDS if seeds is None else seeds, "seeds", 1, MOST_RUNS)
    limits.at_most(count * len(variants), MOST_RUNS, "runs")
    first = read_seed(seed)
    read_seed(first + count - 1)
    last = schema.whole_number(
        scenario.episodes if episodes is None else episodes, "episodes", 1, limits.EPISODES
    )
    states = 0 if scenario.is_live else scenario.model.state_count
    return ComparisonPlan(scenario, variants, range(first, first + count), checkpoints(last, states))


def read_vary(texts: Iterable[str]) -> dict[str, str]:
    """What to vary, from texts such as `epsilon=0,0.1`."""
    vary: dict[str, str] = {}
    for text in texts:
        name, equals, values = text.lstrip("-").partition("=")
        if not equals:
            raise InputError(f"vary: {quoted(text)} has no values. Give them as in epsilon=0,0.1.")
        vary[name] = f"{vary.get(name, '')},{values}"
    return vary


def checkpoints(episodes: int, states: int) -> tuple[int, ...]:
    """Round counts, about evenly spaced on a log scale, up to the last episode."""
    tenths = (10, 30) if states > _MANY_STATES else (10, 15, 20, 30, 50, 70)
    counts = {step * 10**power // 10 for power in range(len(str(episodes))) for step in tenths}
    return (*sorted(count for count in counts if count < episodes), episodes)


def convergence_target(method: Method) -> Method:
    """The method with only those options that decide which values it converges to."""
    soft: dict[str, Any] = {"epsilon": method.lasting_epsilon, "temperature": method.temperature}
    policy = "greedy" if method.is_control else method.policy
    return Method(gamma=method.gamma, policy=policy, **(soft if method.learns_exploration else {}))


def _typed(name: str, value: object) -> Any:
    name = name.rstrip("_")  # as in Python's lambda_
    return schema.read(Method, {name: value}).as_dict()[name]


def _read_values(scenario: Scenario, name: str, given: object) -> tuple[Scenario, list[Any]]:
    """From a list, or from text with commas between the values. The scenario takes in any new policies."""
    if isinstance(given, str):
        given = [text.strip() for text in given.split(",") if text.strip()]
    values: list[Any] = []
    for value in given if isinstance(given, Iterable) else [given]:
        scenario, named = scenario.with_policies({name: value})
        typed = _typed(name, named[name])
        if typed in values:
            raise InputError(f"{name} has the value {spelled(typed)} twice. Keep one.")
        values.append(typed)
        if len(values) > MOST_VARIANTS:
            raise InputError(f"{name} has too many values: the limit is {MOST_VARIANTS} variants.")
    if not values:
        raise InputError(f"{name} has no values. Give them as in epsilon=0,0.1.")
    return scenario, values


def _name(varied: Mapping[str, Any]) -> str:
    return " ".join(f"{name}={spelled(value)}" for name, value in varied.items())


def _variant(scenario: Scenario, varied: dict[str, Any], fixed: dict[str, Any]) -> Variant:
    base = scenario.saved.snapshot.method if scenario.saved else None
    with within(_name(varied)):
        method = scenario.method_with(fixed | varied, base)
        scenario.base_policy(method)
    return Variant(varied, fixed | varied, method)
