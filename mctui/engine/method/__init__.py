"""The one description of a method. TOML, the command line, Python, the settings form and the docs read it."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, NamedTuple, Self

import msgspec
from msgspec import Meta, inspect

from mctui import limits, schema
from mctui.engine.method.combinations import CONFLICTS, implied
from mctui.errors import InputError
from mctui.notation import brief

Share = Annotated[float, Meta(ge=0, le=1)]
StepSize = Literal["mean", "adaptive"] | Annotated[float, Meta(gt=0, le=1)]
Positive = Annotated[float, Meta(ge=1 / limits.REWARD, le=limits.REWARD)]
Value = Annotated[float, Meta(ge=-limits.REWARD, le=limits.REWARD)]
Steps = Annotated[int, Meta(ge=1, le=limits.EPISODE_STEPS)]


class Method(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """How an agent explores and learns. A title says what is allowed, if the examples do not."""

    gamma: Annotated[
        Share,
        Meta(
            title="a number from 0 to 1",
            description="The discount: a reward that comes one step later counts this many times as much.",
            examples=["1", "0.99", "0.9"],
        ),
    ] = 1.0
    algorithm: Annotated[
        Literal["monte-carlo", "sarsa", "td", "expected-sarsa", "q-learning"],
        Meta(
            title="monte-carlo, sarsa (or td), expected-sarsa or q-learning",
            description="Monte Carlo learns when an episode ends. The others learn after each step.",
            examples=["monte-carlo", "sarsa", "expected-sarsa", "q-learning"],
        ),
    ] = "monte-carlo"
    improve: Annotated[
        Literal["episode", "round"],
        Meta(
            description="Change the policy after each episode, or only after a round of many episodes.",
            examples=["episode", "round"],
        ),
    ] = "episode"
    starts: Annotated[
        Literal["random", "sweep", "scenario", "focused"],
        Meta(
            description="Where episodes begin: anywhere, each pair in turn, the start, or where unsure.",
            examples=["random", "sweep", "scenario", "focused"],
        ),
    ] = "random"
    visits: Annotated[
        Literal["first", "every", "start"],
        Meta(
            description="Which visits to a state and action count: the first, all, or only step 0.",
            examples=["first", "every", "start"],
        ),
    ] = "first"
    step_size: Annotated[
        StepSize,
        Meta(
            title="mean, adaptive or a number in (0, 1]",
            description="How far Q moves toward a new return. mean is 1/N; adaptive shrinks as Q settles.",
            examples=["mean", "adaptive", "0.1", "0.01"],
        ),
    ] = "mean"
    epsilon: Annotated[
        Share,
        Meta(
            title="a number from 0 to 1",
            description="The chance of picking an action at random. The pick may be the best one too.",
            examples=["0", "0.05", "0.1", "0.3"],
        ),
    ] = 0.0
    temperature: Annotated[
        Positive | None,
        Meta(
            title="none or a number above 0",
            description="Pick actions with a high Q more often (softmax). A higher number is more random.",
            examples=["none", "0.1", "1"],
        ),
    ] = None
    decay: Annotated[
        Positive | None,
        Meta(
            title="none or a number from 1 up",
            description="Multiply epsilon or the temperature by decay / (decay + time), to explore less.",
            examples=["none", "100", "10000"],
        ),
    ] = None
    decay_by: Annotated[
        Literal["episodes", "visits"],
        Meta(
            description="What the decay counts as time: all episodes, or the visits to each state.",
            examples=["episodes", "visits"],
        ),
    ] = "episodes"
    epsilon_decay: Annotated[
        Annotated[float, Meta(gt=0, le=1)] | None,
        Meta(
            title="none or a number in (0, 1]",
            description="Epsilon is multiplied by this after each episode.",
            examples=["none", "0.999", "0.9999"],
        ),
    ] = None
    min_epsilon: Annotated[
        Share,
        Meta(
            title="a number from 0 to 1",
            description="Epsilon never falls below this.",
            examples=["0", "0.01", "0.05"],
        ),
    ] = 0.0
    policy: Annotated[
        str,
        Meta(
            title="greedy, random, or a policy's name or file",
            description="greedy learns the best actions (control). Any other stays fixed (prediction).",
            examples=["greedy", "random"],
        ),
    ] = "greedy"
    off_policy: Annotated[
        Literal["weighted", "ordinary"] | None,
        Meta(
            title="none, weighted or ordinary",
            description="Explore, but learn the values of the policy that does not (importance sampling).",
            examples=["none", "weighted", "ordinary"],
        ),
    ] = None
    initial_q: Annotated[
        Value | None,
        Meta(
            title="none or a finite number",
            description="The Q of actions that are not tried yet. A high one makes the agent try them all.",
            examples=["none", "0", "10"],
        ),
    ] = None
    initial_policy: Annotated[
        str,
        Meta(
            title="random, or a policy's name or file",
            description="What the agent does in a state until it has learned something there.",
            examples=["random"],
        ),
    ] = "random"
    max_steps: Annotated[
        Steps | None,
        Meta(
            title=f"none or a whole number, 1 to {limits.EPISODE_STEPS:,}",
            description="Episodes are stopped after this many steps. With none, a limit is chosen for you.",
            examples=["none", "100"],
        ),
    ] = None

    order: Annotated[
        Literal["backward", "forward"],
        Meta(
            description="Monte Carlo updates from an episode's last step to its first, or the other way.",
            examples=["backward", "forward"],
        ),
    ] = "backward"
    n_steps: Annotated[
        Steps,
        Meta(
            title="a whole number from 1 up",
            description="Sarsa adds up this many rewards before it uses an estimate.",
            examples=["1", "4", "16"],
        ),
    ] = 1
    lambda_: Annotated[
        Share,
        Meta(
            title="a number from 0 to 1",
            description="How strongly Sarsa also updates earlier steps: 0 is not at all.",
            examples=["0", "0.5", "0.9"],
        ),
    ] = msgspec.field(default=0.0, name="lambda")
    traces: Annotated[
        Literal["accumulating", "replacing"],
        Meta(
            description="A new visit adds 1 to a pair's eligibility trace, or sets it to 1.",
            examples=["accumulating", "replacing"],
        ),
    ] = "accumulating"

    def __post_init__(self) -> None:
        if self.algorithm == "td":
            msgspec.structs.force_setattr(self, "algorithm", "sarsa")

    @property
    def has_fixed_policy(self) -> bool:
        """Whether the agent acts by a named policy, and not by Q."""
        return self.policy != "greedy"

    @property
    def is_control(self) -> bool:
        """Whether it learns what is best. Q-learning does so even while it acts by a fixed policy."""
        return not self.has_fixed_policy or self.algorithm == "q-learning"

    @property
    def bootstraps(self) -> bool:
        return self.algorithm != "monte-carlo"

    @property
    def looks_back(self) -> bool:
        """Whether an episode's updates run from its last step to its first."""
        return not self.bootstraps and self.order == "backward"

    @property
    def algorithm_name(self) -> str:
        """As the textbook writes it."""
        if self.algorithm != "sarsa":
            names = {
                "monte-carlo": "Monte Carlo",
                "expected-sarsa": "Expected Sarsa",
                "q-learning": "Q-learning",
            }
            return names[self.algorithm]
        name = "Sarsa" if self.is_control else "TD"
        if self.n_steps > 1:
            return f"{self.n_steps:,}-step {name}"
        return f"{name}({brief(self.lambda_)})" if self.lambda_ or not self.is_control else name

    @property
    def by_rounds(self) -> bool:
        return self.improve == "round"

    @property
    def lasting_epsilon(self) -> float:
        """What epsilon settles at."""
        return self.min_epsilon if self.decay or (self.epsilon_decay or 1) < 1 else self.epsilon

    @property
    def learns_exploration(self) -> bool:
        """Whether the values converge to those of the exploring policy."""
        explores = self.lasting_epsilon > 0 or (self.temperature is not None and self.decay is None)
        return explores and self.off_policy is None and self.algorithm != "q-learning"

    def as_dict(self) -> dict[str, Any]:
        """By the options' names, in which `lambda` has no underscore."""
        return {key.rstrip("_"): value for key, value in msgspec.structs.asdict(self).items()}

    def replace(self, options: Mapping[str, object]) -> Self:
        """This method with the given options, typed or as text. They displace any that they conflict with."""
        named = {key.rstrip("_"): value for key, value in schema.keyed(options).items()}
        typed, default = schema.read(Method, named), Method()
        given = {"lambda_" if key == "lambda" else key for key in named}
        if "decay" in given and typed.decay is not None and typed.decay < 1:
            raise InputError(
                f"decay is a count, such as 1000: exploration is halved after so many episodes. To multiply "
                f"epsilon by {spelled(typed.decay)} after each episode, use epsilon_decay (--epsilon-decay)."
            )
        method = msgspec.structs.replace(self, **{key: getattr(typed, key) for key in given})
        for keys, clashes, _ in CONFLICTS:
            if clashes(method):
                inherited = {key: getattr(default, key) for key in keys if key not in given}
                method = msgspec.structs.replace(method, **inherited)
        for _, clashes, reason in CONFLICTS:
            if clashes(method):
                raise InputError(reason)
        along = {key: value for key, value in implied(self, method).items() if key not in given}
        return msgspec.structs.replace(method, **along)

    def options_from(self, other: "Method") -> dict[str, Any]:
        """The fewest options that turn the other method into this one."""
        options = self.differences(other)
        fewer = {key: value for key, value in options.items() if key not in implied(other, self)}
        return fewer | self.differences(other.replace(fewer))

    def differences(self, other: "Method") -> dict[str, Any]:
        """The options in which this method departs from the other."""
        theirs = other.as_dict()
        return {key: value for key, value in self.as_dict().items() if value != theirs[key]}

    def summary(self, with_starts: bool = True) -> str:
        """The method in a line, such as `first visit · sweep · γ 0.9`."""
        step = self.step_size
        is_on_policy = self.has_fixed_policy and self.epsilon == 0
        parts = [
            self.bootstraps and self.algorithm_name,
            self.traces == "replacing" and "replacing traces",
            self.has_fixed_policy and f"{'following' if self.is_control else 'predicting'} {self.policy}",
            self.off_policy
            and f"off-policy {self.off_policy}{' (on-policy, as it never explores)' * is_on_policy}",
            self.by_rounds and "rounds",
            not self.bootstraps and ("starts only" if self.visits == "start" else f"{self.visits} visit"),
            self.order == "forward" and "forward",
            with_starts and ("sweep" if self.starts == "sweep" else f"{self.starts} starts"),
            step != "mean" and ("adaptive step" if isinstance(step, str) else f"step {brief(step)}"),
            self.epsilon > 0 and f"ε {brief(self.epsilon)}",
            self.temperature is not None and f"softmax {brief(self.temperature)}",
            self.decay is not None and f"decay {brief(self.decay)}",
            self.epsilon_decay is not None and f"ε × {brief(self.epsilon_decay, 8)}",
            self.min_epsilon > 0 and f"ε ≥ {brief(self.min_epsilon)}",
            self.initial_q is not None and f"initial Q {brief(self.initial_q)}",
            f"γ {brief(self.gamma, 8)}",
        ]
        return " · ".join(part for part in parts if part)


class Option(NamedTuple):
    name: str
    default: object
    allowed: str
    meaning: str
    examples: tuple[str, ...]  # values worth trying, the default first

    @property
    def flag(self) -> str:
        return "--" + self.name.replace("_", "-")


def options() -> list[Option]:
    described = []
    for name, (_, field) in schema.fields(Method).items():
        assert isinstance(field.type, inspect.Metadata)
        texts = field.type.extra_json_schema or {}
        allowed = texts.get("title") or "{} or {}".format(
            ", ".join(texts["examples"][:-1]), texts["examples"][-1]
        )
        described.append(Option(name, field.default, allowed, texts["description"], tuple(texts["examples"])))
    return described


def spelled(value: object) -> str:
    """An option's value as users type it."""
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return "none" if value is None else str(value)
