"""A scenario whose world is a live environment."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, cast

import numpy as np

from mctui import limits, schema
from mctui.engine.live.bins import Bins
from mctui.engine.live.environment import Environment
from mctui.engine.live.faults import EnvironmentFault, users_code
from mctui.engine.live.generators import Generators
from mctui.engine.live.observations import key_of, name_for
from mctui.engine.method import Method
from mctui.engine.model import Floats, Model
from mctui.engine.scenario import Scenario
from mctui.errors import InputError, unknown

# What a run gets if it has no exploring starts and names no other way to explore.
DEFAULT_EXPLORATION: dict[str, object] = {
    "epsilon": 1,
    "decay": 300,
    "min_epsilon": 0.05,
    "step_size": "adaptive",
}
_SCHEDULES = {"decay", "decay_by", "epsilon_decay", "min_epsilon"}
_WORLD_SEED = 0  # a maze that the class draws when it is made is the same maze for every run


class _NoModel:
    """Stands where a scenario has its table, so that all that needs one says why it cannot work."""

    def __init__(self, remarks: Sequence[str]) -> None:
        self._remarks = remarks

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        problem = "this needs a table of the world's chances, which a live environment does not have."
        raise InputError(" ".join([problem, *self._remarks, "Learn it with `run`, `compare` or the lab."]))


def no_model(remarks: Sequence[str]) -> Model:
    return cast(Model, _NoModel(remarks))


@dataclass(eq=False)
class SharedInstance:
    """Stands in for a class where the user gave an object, which every run then has to use."""

    instance: Any
    user: object = None  # who ran it last

    def __call__(self) -> Any:
        return self.instance

    def __reduce__(self) -> tuple[Any, ...]:
        return SharedInstance, (self.instance,)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class LiveScenario(Scenario):
    make: Callable[[], Any] | None  # gives an instance; None in a saved run that was opened without it
    actions: Any = None  # in place of the instance's own
    bins: Bins | None = None
    starts_anywhere: bool = False  # its `reset` takes a state
    time_limit: int | None = None  # its own cap on an episode's steps, if it declares one
    remarks: tuple[str, ...] = ()  # on what was assumed

    def __repr__(self) -> str:
        return f"<Scenario {self.name!r}: a live environment>"

    @property
    def default_is_rounds(self) -> bool:
        return self.method.starts != "scenario"

    def state_of(self, observation: Any) -> str:
        """The name of the state that an observation belongs to, as in `agent.policy[name]`."""
        return name_for(self.bins.state_of(observation) if self.bins else key_of(observation))

    def new_environment(self) -> Environment:
        if self.make is None:
            raise EnvironmentFault(
                "going on with this run needs its environment, and a saved run never runs code by itself. "
                f"Name it after the run's file: {self.path} --env {self.document.get('source') or 'env.py'} "
                "(in Python, mctui.load(path, env=...))."
            )
        return Environment(make_instance(self.make), self.actions, self.bins)

    def with_own_instance(self) -> "LiveScenario":
        """With a copy of the user's object, if it can be copied, so that runs leave no trace in it."""
        if isinstance(self.make, SharedInstance):
            with suppress(Exception):
                return replace(self, make=partial(deepcopy, deepcopy(self.make.instance)))
        return self

    def take_over(self, user: object) -> bool:
        """Note who runs the environment now. Gives whether someone else has moved it since that one did."""
        if not isinstance(self.make, SharedInstance):
            return False
        before, self.make.user = self.make.user, user
        return before is not user

    def method_with(self, options: Mapping[str, object], earlier: Method | None = None) -> Method:
        given = schema.keyed(options)
        if self.method.starts == "scenario" and (earlier or self.method).starts == "scenario":  # rounds too
            given = {"starts": "scenario"} | given
        if earlier is None and self._names_no_exploration(given):
            chosen = dict(DEFAULT_EXPLORATION)
            if given.keys() & _SCHEDULES:
                del chosen["min_epsilon"]
            if "epsilon_decay" in given:
                del chosen["decay"]
            if "off_policy" in given or self.method.off_policy or self.method.step_size != "mean":
                del chosen["step_size"]
            given = chosen | given
        method = super().method_with(given, earlier)
        self.base_policy(method)
        return method

    def _names_no_exploration(self, given: Mapping[str, object]) -> bool:
        method = self.method.replace({key: value for key, value in given.items() if key not in _SCHEDULES})
        explores = method.starts != "scenario" or method.by_rounds or method.has_fixed_policy
        explores |= bool(method.epsilon or method.temperature or method.initial_q is not None)
        return not explores and "epsilon" not in {*given, *schema.keyed(self.document.get("method", {}))}

    def require_any_start(self, what_needs: str) -> None:
        if not self.starts_anywhere:
            raise InputError(
                f"{what_needs} an environment whose reset takes a state, as in "
                "`def reset(self, state=None)`. This one always begins at its own start."
            )

    def base_policy(self, method: Method) -> Floats:
        """Only checks the method: every state begins with even chances, and the states are not known yet."""
        for name in (method.initial_policy, method.policy if method.has_fixed_policy else "random"):
            if name.lower() != "random":
                raise unknown("policy", name, ["random"])
        if method.starts != "scenario":
            self.require_any_start(f"starts = {method.starts} needs")
        limits.at_most(method.max_steps or 0, limits.LIVE_EPISODE_STEPS, "steps in a live episode")
        return np.zeros(0)


def make_instance(make: Callable[[], Any]) -> Any:
    with Generators(_WORLD_SEED).in_use(), users_code("while the environment was being made"):
        return make()
