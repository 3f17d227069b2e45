"""A comparison in words: a row for each variant, and which of them the seeds can tell apart."""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from mctui.engine.compare.plan import goal_of
from mctui.engine.compare.results import VariantResult
from mctui.engine.compare.statistics import CONFIDENCE, chance_of_lead, leads, mean_band, median_interval
from mctui.engine.method import Method
from mctui.engine.model import Floats
from mctui.notation import NO_ESTIMATE, brief, compact, counted

_LONGEST_LISTING = 60


class Verdict(NamedTuple):
    """How the best variant on a measure stands to its rivals. Variants go by their place in the list."""

    measure: str
    leader: int
    ahead_of: list[int]
    level_with: list[int]  # these cannot be told apart from it
    text: str


class _Contest(NamedTuple):
    key: str
    title: str
    merit: Callable[[VariantResult], Floats]  # by seed; higher is better
    league: Callable[[Method], Hashable]  # only variants of one league can be ranked; None is in none


def _cleaned(values: Floats, result: VariantResult) -> Floats:
    """What is left of 0 after rounding is 0, or one method could beat another by 1e-16."""
    size = np.abs(result.scores["reward"]).max(initial=0)
    return np.where(np.abs(values) < 1e-12 * size, 0.0, values)


_CONTESTS = (
    _Contest(
        "policy_value",
        "Policy value",
        lambda result: _cleaned(result.final_policy_values, result),
        lambda method: method.gamma if method.is_control else None,
    ),
    _Contest(
        "episodes_to_optimum",
        "Speed to the optimum",
        lambda result: -np.log(result.episodes_to_optimum),
        lambda method: goal_of(method) if method.is_control else None,
    ),
    _Contest("rms_error", "Error of Q", lambda result: -_cleaned(result.final_rms_errors, result), goal_of),
    _Contest(
        "reward",
        "Return while learning",
        lambda result: result.mean_rewards,
        lambda method: (method.gamma, method.starts),
    ),
)


def labels(results: Sequence[VariantResult]) -> list[str]:
    """Short names: where only one option is varied, a word speaks for itself."""
    varied = [list(result.variant.varied.values()) for result in results]
    return [
        values[0] if len(values) == 1 and isinstance(values[0], str) else result.name
        for values, result in zip(varied, results, strict=True)
    ]


def shared_method(results: Sequence[VariantResult]) -> str:
    """What the variants have in common, in a line."""
    parts = [result.method.summary().split(" · ") for result in results]
    return " · ".join(part for part in parts[0] if all(part in other for other in parts))


def verdicts(results: Sequence[VariantResult]) -> list[Verdict]:
    leagues: dict[tuple[_Contest, Hashable], list[int]] = defaultdict(list)
    for contest in _CONTESTS:
        for index, result in enumerate(results):
            if result.trials and (league := contest.league(result.method)) is not None:
                leagues[contest, league].append(index)
    # Any variant might have come out ahead of any other, on any measure. All share one 5% chance of error.
    claims = sum(len(members) * (len(members) - 1) for members in leagues.values())
    return [
        _verdict(results, contest, members, (1 - CONFIDENCE) / claims)
        for (contest, _), members in leagues.items()
        if len(members) > 1
    ]


def _verdict(
    results: Sequence[VariantResult], contest: _Contest, members: list[int], doubt: float
) -> Verdict:
    seeds = sorted(set.intersection(*(set(results[index].seeds) for index in members)))
    merits = {index: contest.merit(results[index])[np.isin(results[index].seeds, seeds)] for index in members}
    leader = max(members, key=lambda index: _standing(merits[index]))
    rivals = {index: leads(merits[leader], merits[index]) for index in members if index != leader}
    behind = [index for index, lead in rivals.items() if chance_of_lead(lead) <= doubt]
    level = [index for index in rivals if index not in behind]

    names = labels(results)
    beaten, tied = ([names[index] for index in group] for group in (behind, level))
    everyone = "all the others" * (len(members) == len(results))
    if behind:
        lead = rivals[behind[0]]
        score = f" ({counted(int((lead > 0).sum()), 'seed')} to {(lead < 0).sum():,})" * (len(behind) == 1)
        text = (
            f"{names[leader]} beats {_listing(beaten, f'{len(beaten)} others' if tied else everyone)}{score}"
        )
        text += f", but cannot be told apart from {_listing(tied, '')}" if tied else ""
    elif len(members) == 2:
        text = f"{names[members[0]]} and {names[members[1]]} cannot be told apart"
    else:
        text = f"{names[leader]} cannot be told apart from {_listing(tied, everyone)}"
    if seeds and not any(lead.any() for lead in rivals.values()):
        never = contest.key == "episodes_to_optimum" and np.isinf(merits[leader]).all()
        text += " (no seed got there)" if never else " (equal in every seed)"
    return Verdict(contest.key, leader, behind, level, f"{contest.title}: {text}.")


def _standing(merit: Floats) -> tuple[int, float]:
    finite = merit[np.isfinite(merit)]
    mean = float(finite.mean()) if len(finite) else 0.0
    return len(finite) + 2 * int(np.count_nonzero(merit == np.inf)), mean


def _listing(names: list[str], instead: str) -> str:
    listed = " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
    return instead if instead and len(names) > 1 and len(listed) > _LONGEST_LISTING else listed


def caveats(results: Sequence[VariantResult]) -> Iterator[str]:
    """What a reader could get wrong from the numbers alone."""
    methods, seeds = [result.method for result in results], min(len(result.trials) for result in results)
    if seeds < 10 and len(results) > 1:
        yield f"{counted(seeds, 'seed')} can tell little apart. Use 10 or more."
    if len({method.gamma for method in methods}) > 1:
        yield "Values at different gammas are on different scales, so they are not ranked."
    if len({(goal.policy, goal.epsilon, goal.temperature) for goal in map(goal_of, methods)}) > 1:
        yield "Variants that converge to different values are not ranked on error or speed."
    if len({method.starts for method in methods}) > 1:
        yield "Returns from different starts are not ranked."
    if any(method.learns_exploration for method in methods):
        yield "With lasting exploration, error and optimum are those of the exploring policy."
    if any(method.off_policy == "ordinary" for method in methods):
        yield "Ordinary sampling can have infinite variance, which makes intervals too narrow."
    for name, result in zip(labels(results), results, strict=True):
        if endless := np.count_nonzero(~np.isfinite(result.final_policy_values)):
            share = f"{endless:,} of {counted(len(result.trials), 'seed')}"
            yield f"{name}: in {share} the policy may never end, so it has no finite value."


def table(results: Sequence[VariantResult]) -> list[list[str]]:
    """A header and a row for each variant, at the last checkpoint. ± is half the 95% interval."""
    control = any(result.method.is_control for result in results)
    rows = [["variant", "policy value", "error of Q", "mean return", *["optimal", "after"] * control]]
    for name, result in zip(labels(results), results, strict=True):
        by_seed = result.final_policy_values, result.final_rms_errors, result.mean_rewards
        rows.append(
            [name, *(_with_margin(_cleaned(one, result)) for one in by_seed), *_arrival(result) * control]
        )
    return rows


def table_key(results: Sequence[VariantResult]) -> list[str]:
    arrival = [
        "optimal: seeds that end with only best actions, in every state.",
        "after: episodes until half of all seeds are there to stay.",
    ]
    return ["± is a 95% interval.", *arrival * any(result.method.is_control for result in results)]


def _with_margin(values: Floats) -> str:
    """As many digits as the margin leaves standing."""
    mean, _, high = (float(part[0]) for part in mean_band(values[:, None]))
    margin = high - mean
    if not math.isfinite(margin) or margin <= 1e-9 * abs(mean):
        return brief(mean)
    places = 1 - math.floor(math.log10(margin))
    if places > 6 or abs(mean) + margin >= 1e7:
        digits = math.floor(math.log10(max(abs(mean), margin))) + places
        return f"{brief(mean, min(max(digits, 1), 6))} ± {brief(margin, 1)}"
    return f"{mean:.{max(places, 0)}f} ± {margin:.{max(places, 0)}f}".replace("-", "−")


def _arrival(result: VariantResult) -> list[str]:
    """How many seeds end at the optimum, and the median of the episodes that they all need."""
    if not result.method.is_control or not result.trials:
        return [NO_ESTIMATE] * 2
    needed = result.episodes_to_optimum
    median = median_interval(needed)[0]
    after = compact(median) if math.isfinite(median) else f"> {compact(result.episodes[-1])}"
    return [f"{np.count_nonzero(np.isfinite(needed))}/{len(needed)}", after]
