"""A world together with the way to learn it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mctui.engine.kernel.layout import Dynamics
from mctui.engine.method import Method
from mctui.engine.model import Floats, Model
from mctui.engine.runtime.alias_tables import make_dynamics
from mctui.errors import unknown, within

if TYPE_CHECKING:
    from mctui.engine.history.snapshot import SavedRun

DEFAULT_EPISODES = 10_000
POLICY_OPTIONS = ("policy", "initial_policy")


@dataclass(frozen=True)
class Script:
    """An episode that is given rather than played."""

    pairs: Sequence[int]
    rewards: Sequence[float]
    outcomes: Sequence[int] | None = None  # where each step is known to be one of the model's
    chances: Sequence[float] | None = None  # of each action under the behaviour, for off-policy learning
    cut: bool = False
    counted: int = 0  # how many of the first steps are learned from; 0 if all
    last_state: int | None = None  # where a cut one stopped, if that is known
    last_pair: int = -1  # and the pair that would have come next there


@dataclass(frozen=True, eq=False, repr=False)
class Scenario:
    name: str  # what the user typed to open it
    model: Model
    method: Method = field(default_factory=Method)
    title: str = ""
    about: str = ""
    kind: str = "table"
    episodes: int = DEFAULT_EPISODES
    names_episodes: bool = False  # the scenario gives that count itself
    names_method: bool = False  # it gives a method option other than gamma
    policies: Mapping[str, Floats] = field(default_factory=dict)  # each pair's chance
    opening: Sequence[Script] = ()
    pause_on_flip: bool = False
    recorded: bool = False  # the opening is all there is: the lab plays it and stops
    layout: object = None  # what the kind's picture needs
    document: Mapping[str, Any] = field(default_factory=dict)  # builds it again, in a saved run
    path: Path | None = None
    saved: "SavedRun | None" = None  # where an agent goes on from
    # Reads a policy from a file or a function, and gives the scenario that has it, with its name.
    add_policy: "Callable[[Scenario, object], tuple[Scenario, str]] | None" = None

    def __repr__(self) -> str:
        model = self.model
        return f"<Scenario {self.name!r}: {model.state_count:,} states, {model.pair_count:,} pairs>"

    @property
    def gamma(self) -> float:
        return self.method.gamma

    @property
    def asks_for_experiment(self) -> bool:
        return self.names_episodes or self.names_method or bool(self.opening)

    @property
    def is_live(self) -> bool:
        """Whether its world is an environment that is run, and no table."""
        return self.kind == "live"

    @property
    def default_is_rounds(self) -> bool:
        return True

    @cached_property
    def dynamics(self) -> Dynamics:
        return make_dynamics(self.model)

    def with_policies(self, options: Mapping[str, object]) -> tuple["Scenario", dict[str, object]]:
        """Takes in each policy that the options give as a file, a table or a function, and names it there."""
        scenario, named = self, dict(options)
        for option, source in options.items():
            if self.add_policy and source is not None and option.lower().replace("-", "_") in POLICY_OPTIONS:
                scenario, named[option] = self.add_policy(scenario, source)
        return scenario, named

    def method_with(self, options: Mapping[str, object], earlier: Method | None = None) -> Method:
        """The method of a new run with these options, or of a run that has used an earlier one."""
        return (earlier or self.method).replace(options)

    def fixed_policy(self, name: str) -> Floats:
        """Each pair's chance under `random` or one of the scenario's policies."""
        if name in self.policies:
            return self.policies[name]
        if name.lower() != "random":
            raise unknown("policy", name, ["random", *self.policies])
        return self.model.uniform_policy

    def base_policy(self, method: Method) -> Floats:
        """What the method follows where Q has no say: the fixed policy, or else the initial one."""
        with within("initial_policy"):
            initial = self.fixed_policy(method.initial_policy)
        return self.fixed_policy(method.policy) if method.has_fixed_policy else initial
