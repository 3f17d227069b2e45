"""Which options go together, and which bring others with them."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mctui.engine.method import Method

# The options that may give way if they were only inherited, the test for the conflict, and its reason.
Conflict = tuple[tuple[str, ...], Callable[["Method"], bool], str]


def implied(old: "Method", new: "Method") -> dict[str, object]:
    """The options that change along with a new way to improve or a new algorithm, unless they are given."""
    options: dict[str, object] = {}
    if new.improve != old.improve:
        options = (
            {"starts": "focused", "visits": "every"}
            if new.by_rounds
            else {"starts": "random", "visits": "first"}
        )
    if new.bootstraps and not old.bootstraps and new.step_size == "mean":
        options["step_size"] = "adaptive"  # a plain mean would keep the first, poor targets for ever
    return options


def _is_set_in_rounds(name: str, method: "Method") -> bool:
    return method.by_rounds and getattr(method, name) is not None


def _is_set_in_td(name: str, default: object, method: "Method") -> bool:
    return method.bootstraps and getattr(method, name) != default


def _is_set_outside_sarsa(name: str, default: object, method: "Method") -> bool:
    return method.algorithm != "sarsa" and getattr(method, name) != default


CONFLICTS: list[Conflict] = [
    (
        ("temperature", "epsilon"),
        lambda method: method.temperature is not None and method.epsilon > 0,
        "temperature and epsilon are two ways to explore. Give only one of them.",
    ),
    (
        ("temperature", "policy"),
        lambda method: method.temperature is not None and method.has_fixed_policy,
        "temperature acts on Q, which a fixed policy ignores. Use epsilon to add random actions instead.",
    ),
    (
        ("off_policy", "step_size"),
        lambda method: method.off_policy is not None and method.step_size != "mean",
        "off_policy takes its step size from the importance weights. Leave step_size at mean.",
    ),
    (
        ("off_policy", "policy"),
        lambda method: method.off_policy == "ordinary" and method.is_control,
        "off_policy ordinary needs a fixed policy, as it never finds the best one if rewards are negative. "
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
        lambda method: method.by_rounds and method.has_fixed_policy,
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
            f"rounds decide by themselves what to try, so {name} has no use there. Leave it out.",
        )
        for name in ("temperature", "off_policy", "initial_q")
    ),
    *(
        (
            ("algorithm", name),
            partial(_is_set_in_td, name, default),
            f"{reason} Leave out {name}, or algorithm.",
        )
        for name, default, reason in (
            ("improve", "episode", "rounds compare whole returns, which only monte-carlo has."),
            ("visits", "first", "temporal differences learn from every step."),
            ("order", "backward", "temporal differences always update forward, as the steps happen."),
            (
                "off_policy",
                None,
                "importance sampling is for monte-carlo; q-learning is off-policy without it.",
            ),
        )
    ),
    *(
        (
            (field,),
            partial(_is_set_outside_sarsa, field, default),
            f"{field.rstrip('_')} belongs to sarsa (or td). Give that algorithm too.",
        )
        for field, default in (("n_steps", 1), ("lambda_", 0))
    ),
    (
        ("n_steps", "lambda_"),
        lambda method: method.n_steps > 1 and method.lambda_ > 0,
        "n_steps and lambda are two ways to look further ahead. Give only one of them.",
    ),
    (
        ("traces",),
        lambda method: method.traces != "accumulating" and method.lambda_ == 0,
        "traces have an effect only with a lambda above 0. Give one, such as 0.9.",
    ),
    (
        ("order", "off_policy"),
        lambda method: method.order == "forward" and method.off_policy is not None,
        "importance weights are worked out backward, so off_policy needs order backward.",
    ),
]
