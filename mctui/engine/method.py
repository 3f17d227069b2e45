"""The one description of a method. TOML, the command line, Python, the settings form and the docs read it."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Annotated, Any, Literal, NamedTuple, Self

import msgspec
from msgspec import Meta, inspect

from mctui import limits, schema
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
            description="What a reward is worth one step earlier.",
            examples=["1", "0.99", "0.9"],
        ),
    ] = 1.0
    improve: Annotated[
        Literal["episode", "round"],
        Meta(
            description="Improve the policy after each episode, or hold it still for a round of returns.",
            examples=["episode", "round"],
        ),
    ] = "episode"
    starts: Annotated[
        Literal["random", "sweep", "scenario", "focused"],
        Meta(
            description="Start at any pair, at each in turn, at the scenario's start, or where in doubt.",
            examples=["random", "sweep", "scenario", "focused"],
        ),
    ] = "random"
    visits: Annotated[
        Literal["first", "every", "start"],
        Meta(
            description="Learn from a pair's first visit in an episode, from all, or from step 0 only.",
            examples=["first", "every", "start"],
        ),
    ] = "first"
    step_size: Annotated[
        StepSize,
        Meta(
            title="mean, adaptive or a number in (0, 1]",
            description="How far Q moves to a return: 1/N, less each time errors change sign, or a constant.",
            examples=["mean", "adaptive", "0.1", "0.01"],
        ),
    ] = "mean"
    epsilon: Annotated[
        Share,
        Meta(
            title="a number from 0 to 1",
            description="The chance of a random action, greedy ones included.",
            examples=["0", "0.05", "0.1", "0.3"],
        ),
    ] = 0.0
    temperature: Annotated[
        Positive | None,
        Meta(
            title="none or a number above 0",
            description="Act by softmax over Q; higher is more random.",
            examples=["none", "0.1", "1"],
        ),
    ] = None
    decay: Annotated[
        Positive | None,
        Meta(
            title="none or a number from 1 up",
            description="With k here, epsilon or the temperature is multiplied by k / (k + t).",
            examples=["none", "100", "10000"],
        ),
    ] = None
    decay_by: Annotated[
        Literal["episodes", "visits"],
        Meta(
            description="The t of the decay: episodes finished, or the state's summed N.",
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
            description="No decay takes epsilon below this.",
            examples=["0", "0.01", "0.05"],
        ),
    ] = 0.0
    policy: Annotated[
        str,
        Meta(
            title="greedy, random or a policy's name",
            description="Follow Q (control), or hold a policy fixed and learn its values (prediction).",
            examples=["greedy", "random"],
        ),
    ] = "greedy"
    off_policy: Annotated[
        Literal["weighted", "ordinary"] | None,
        Meta(
            title="none, weighted or ordinary",
            description="Explore, but learn the values of the policy without it, by importance sampling.",
            examples=["none", "weighted", "ordinary"],
        ),
    ] = None
    initial_q: Annotated[
        Value | None,
        Meta(
            title="none or a finite number",
            description="Untried actions compete at this value; a high one gets everything tried.",
            examples=["none", "0", "10"],
        ),
    ] = None
    initial_policy: Annotated[
        str,
        Meta(
            title="random or a policy's name",
            description="What a state does until its first return.",
            examples=["random"],
        ),
    ] = "random"
    max_steps: Annotated[
        Steps | None,
        Meta(
            title=f"none or a whole number, 1 to {limits.EPISODE_STEPS:,}",
            description="Episodes are cut after this many steps; none picks a cap to suit the world.",
            examples=["none", "100"],
        ),
    ] = None

    @property
    def is_control(self) -> bool:
        return self.policy == "greedy"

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
        return explores and self.off_policy is None

    def as_dict(self) -> dict[str, Any]:
        return msgspec.structs.asdict(self)

    def replace(self, options: Mapping[str, object]) -> Self:
        """This method with the given options, typed or as text. They displace any that they conflict with."""
        given = schema.keyed(options)
        typed, default = schema.read(Method, given), Method()
        if "decay" in given and typed.decay is not None and typed.decay < 1:
            raise InputError(
                f"decay is a count, such as 1000: exploration is halved after so many episodes. To multiply "
                f"epsilon by {spelled(typed.decay)} after each episode, use epsilon_decay (--epsilon-decay)."
            )
        method = msgspec.structs.replace(self, **{key: getattr(typed, key) for key in given})
        for keys, clashes, _ in _CONFLICTS:
            if clashes(method):
                inherited = {key: getattr(default, key) for key in keys if key not in given}
                method = msgspec.structs.replace(method, **inherited)
        for _, clashes, reason in _CONFLICTS:
            if clashes(method):
                raise InputError(reason)
        if method.improve == self.improve:
            return method
        usual = _USUAL_WITH[method.improve]
        return msgspec.structs.replace(method, **{key: usual[key] for key in usual.keys() - given.keys()})

    def options_from(self, other: "Method") -> dict[str, Any]:
        """The fewest options that turn the other method into this one."""
        options = self.differences(other)
        if "improve" in options:
            for key, usual in _USUAL_WITH[self.improve].items():
                options.pop(key, None)
                options |= {key: getattr(self, key)} if getattr(self, key) != usual else {}
        return options

    def differences(self, other: "Method") -> dict[str, Any]:
        """The options in which this method departs from the other."""
        return {key: value for key, value in self.as_dict().items() if value != getattr(other, key)}

    def summary(self, with_starts: bool = True) -> str:
        """The method in a line, such as `first visit · sweep · γ 0.9`."""
        step = self.step_size
        parts = [
            not self.is_control and f"predicting {self.policy}",
            self.off_policy and f"off-policy {self.off_policy}",
            self.by_rounds and "rounds",
            "starts only" if self.visits == "start" else f"{self.visits} visit",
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


def _is_set_in_rounds(name: str, method: Method) -> bool:
    return method.by_rounds and getattr(method, name) is not None


# Choosing how to improve also sets these, unless they are given too.
_USUAL_WITH = {
    "episode": {"starts": "random", "visits": "first"},
    "round": {"starts": "focused", "visits": "every"},
}

_CONFLICTS: list[tuple[tuple[str, ...], Callable[[Method], bool], str]] = [
    (
        ("temperature", "epsilon"),
        lambda method: method.temperature is not None and method.epsilon > 0,
        "temperature and epsilon are two ways to explore. Give only one of them.",
    ),
    (
        ("temperature", "policy"),
        lambda method: method.temperature is not None and not method.is_control,
        "temperature acts on Q, which a fixed policy ignores. Soften the policy with epsilon instead.",
    ),
    (
        ("off_policy", "step_size"),
        lambda method: method.off_policy is not None and method.step_size != "mean",
        "off_policy takes its step size from the importance weights. Leave step_size at mean.",
    ),
    (
        ("off_policy", "policy"),
        lambda method: method.off_policy == "ordinary" and method.is_control,
        "off_policy ordinary needs a fixed policy, as on costs it never finds the optimum. "
        "Give a policy, or use weighted.",
    ),
    (
        ("decay", "epsilon_decay"),
        lambda method: method.decay is not None and method.epsilon_decay is not None,
        "decay and epsilon_decay are two ways to shrink epsilon. Give only one of them.",
    ),
    (
        ("epsilon_decay",),
        lambda method: method.epsilon_decay is not None and method.epsilon == 0,
        "epsilon_decay shrinks epsilon, which is 0. Give the epsilon to begin with, such as 1.",
    ),
    (
        ("min_epsilon",),
        lambda method: method.min_epsilon > method.epsilon,
        "min_epsilon is above epsilon. Give a larger epsilon to begin with, such as 1.",
    ),
    (
        ("improve", "policy"),
        lambda method: method.by_rounds and not method.is_control,
        "rounds improve the policy, so it cannot be fixed. Leave out policy, or improve.",
    ),
    (
        ("improve", "step_size"),
        lambda method: method.by_rounds and method.step_size != "mean",
        "rounds compare plain means, and forget old returns by themselves. Leave step_size at mean.",
    ),
    *(
        (
            ("improve", name),
            partial(_is_set_in_rounds, name),
            f"rounds choose what to try from the evidence, so {name} has no use there. Leave it out.",
        )
        for name in ("temperature", "off_policy", "initial_q")
    ),
]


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
