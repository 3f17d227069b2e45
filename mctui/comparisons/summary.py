"""A comparison in words: a row for each variant, and what to keep in mind while reading it."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from mctui.comparisons.plan import convergence_target
from mctui.comparisons.results import VariantResult
from mctui.comparisons.statistics import mean_band, median_interval
from mctui.engine.method import spelled
from mctui.engine.model import Floats
from mctui.engine.scenario import POLICY_OPTIONS
from mctui.notation import NO_ESTIMATE, brief, compact, counted


def without_rounding(values: Floats, result: VariantResult) -> Floats:
    """Sets rounding noise to 0, so that no method beats another by 1e-16."""
    size = np.abs(result.scores["reward"]).max(initial=0)
    return np.where(np.abs(values) < 1e-12 * size, 0.0, values)


def labels(results: Sequence[VariantResult]) -> list[str]:
    """The variants in words, such as `adaptive step`, if only one option is varied."""
    if any(len(result.variant.varied) != 1 for result in results):
        return [result.name for result in results]
    if len(results) == 2 and any(result.variant.varied.get("starts") == "scenario" for result in results):
        return [f"{'no ' * (result.method.starts == 'scenario')}exploring starts" for result in results]
    names = [_label(result) for result in results]
    return names if len(set(names)) == len(names) else [result.name for result in results]


def _label(result: VariantResult) -> str:
    ((option, value),) = result.variant.varied.items()
    if option == "algorithm":
        return result.method.algorithm_name
    if option in POLICY_OPTIONS:
        return str(value)
    is_named = isinstance(value, str) or option == "step_size"
    return setting_words(option, spelled(value)) if is_named else result.name


def setting_words(option: str, value: str) -> str:
    if option == "step_size":
        return {"mean": "plain mean", "adaptive": "adaptive step"}.get(value, f"step {value}")
    phrases = {
        "starts": f"{value} starts",
        "visits": f"{value} visit",
        "epsilon": f"ε {value}",
        "off_policy": "no importance sampling" if value == "none" else f"{value} sampling",
        "improve": "rounds" if value == "round" else "no rounds",
    }
    return phrases.get(option, f"{option.replace('_', ' ')} {value}")


def shared_method(results: Sequence[VariantResult]) -> str:
    """What the variants have in common, in a line."""
    parts = [result.method.summary().split(" · ") for result in results]
    return " · ".join(part for part in parts[0] if all(part in other for other in parts))


def caveats(results: Sequence[VariantResult]) -> Iterator[str]:
    """What a reader could get wrong from the numbers alone."""
    methods = [result.method for result in results]
    if len({method.gamma for method in methods}) > 1:
        yield "Values with different gammas mean different things, so they are not compared."
    is_exact = not results[0].is_live
    if (
        is_exact
        and len({(goal.policy, goal.epsilon, goal.temperature) for goal in map(convergence_target, methods)})
        > 1
    ):
        yield "Variants that converge to different values are not compared on error or speed."
    if len({method.starts for method in methods}) > 1:
        yield "The episodes begin in different states, so their returns are not compared."
    if is_exact and any(method.learns_exploration for method in methods):
        yield "An agent that never stops exploring is measured against the best exploring policy."
    if any(method.off_policy == "ordinary" for method in methods):
        yield "Ordinary sampling can have infinite variance, so the intervals may be too narrow."
    for name, result in zip(labels(results), results, strict=True):
        if endless := np.count_nonzero(~np.isfinite(result.final_policy_values)):
            share = f"{endless:,} of {counted(len(result.trials), 'seed')}"
            yield f"{name}: in {share} the policy may never end, so it has no finite value."


def table(results: Sequence[VariantResult]) -> list[list[str]]:
    """A header and a row for each variant, at the last checkpoint. ± is half the 95% interval."""
    if results[0].is_live:
        return _live_table(results)
    control = any(result.method.is_control for result in results)
    rows = [["variant", "policy value", "error of Q", "mean return", *["optimal", "after"] * control]]
    for name, result in zip(labels(results), results, strict=True):
        by_seed = result.final_policy_values, result.final_rms_errors, result.mean_rewards
        rows.append(
            [
                name,
                *(_with_margin(without_rounding(one, result)) for one in by_seed),
                *_optimum_cells(result) * control,
            ]
        )
    return rows


def _live_table(results: Sequence[VariantResult]) -> list[list[str]]:
    rows = [["variant", "estimated value", "mean return"]]
    for name, result in zip(labels(results), results, strict=True):
        rows.append([name, _with_margin(result.final_policy_values), _with_margin(result.mean_rewards)])
    return rows


def table_key(results: Sequence[VariantResult]) -> list[str]:
    if results[0].is_live:
        return [
            "± is a 95% interval.",
            "estimated value: the mean return of fresh episodes, without exploring.",
        ]
    arrival = [
        "optimal: how many seeds end with a best action in every state.",
        "after: the episodes that half of the seeds need to become optimal and stay so.",
    ]
    error = "error of Q: over the actions that were tried, so an untried one adds nothing."
    return ["± is a 95% interval.", error, *arrival * any(result.method.is_control for result in results)]


def _with_margin(values: Floats) -> str:
    """The mean ± its margin, rounded to the digits that the margin makes meaningful."""
    mean, _, high = (float(part[0]) for part in mean_band(values[:, None]))
    margin = high - mean
    if not math.isfinite(margin) or margin <= 1e-9 * abs(mean):
        return brief(mean)
    places = 1 - math.floor(math.log10(margin))
    if places > 6 or abs(mean) + margin >= 1e7:
        digits = math.floor(math.log10(max(abs(mean), margin))) + places
        return f"{brief(mean, min(max(digits, 1), 6))} ± {brief(margin, 1)}"
    return f"{mean:.{max(places, 0)}f} ± {margin:.{max(places, 0)}f}".replace("-", "−")


def _optimum_cells(result: VariantResult) -> list[str]:
    """How many seeds end at the optimum, and the median number of episodes needed to get there."""
    if not result.method.is_control or not result.trials:
        return [NO_ESTIMATE] * 2
    needed = result.episodes_to_optimum
    median = median_interval(needed)[0]
    after = compact(median) if math.isfinite(median) else f"> {compact(result.episodes[-1])}"
    return [f"{np.count_nonzero(np.isfinite(needed))}/{len(needed)}", after]
