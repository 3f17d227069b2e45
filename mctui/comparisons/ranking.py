"""Which variant leads on each measure, and which of its leads are more than chance."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

import numpy as np

from mctui.comparisons.plan import convergence_target
from mctui.comparisons.results import VariantResult
from mctui.comparisons.statistics import CONFIDENCE, chance_of_lead, fewest_seeds, leads, seeds_to_show
from mctui.comparisons.summary import without_rounding
from mctui.engine.method import Method
from mctui.engine.model import Floats


class Criterion(NamedTuple):
    key: str
    title: str
    does_better: str  # completes "the agent … with A than with B"
    score: Callable[[VariantResult], Floats]  # by seed; higher is better
    group: Callable[[Method], Hashable]  # variants are ranked within a group; None means unranked
    needs_exact_answer: bool = False


# The most important first.
_CRITERIA = (
    Criterion(
        "policy_value",
        "Policy value",
        "learns a better policy",
        lambda result: without_rounding(result.final_policy_values, result),
        lambda method: method.gamma if method.is_control else None,
    ),
    Criterion(
        "episodes_to_optimum",
        "Speed to the optimum",
        "reaches the optimum sooner",
        lambda result: -np.log(result.episodes_to_optimum),
        lambda method: convergence_target(method) if method.is_control else None,
        needs_exact_answer=True,
    ),
    Criterion(
        "rms_error",
        "Error of Q",
        "estimates Q more accurately",
        lambda result: -without_rounding(result.final_rms_errors, result),
        convergence_target,
        needs_exact_answer=True,
    ),
    Criterion(
        "reward",
        "Return while learning",
        "earns more while learning",
        lambda result: result.mean_rewards,
        lambda method: (method.gamma, method.starts),
    ),
)


class Ranking(NamedTuple):
    """How the best variant of a group stands to its rivals. Variants are given by their index."""

    criterion: Criterion
    leader: int
    leads: dict[int, Floats]  # by rival, then by seed
    ahead_of: list[int]
    level_with: list[int]  # the lead over these may be chance
    seeds: int  # that all of the group have finished
    fewest_seeds: int  # below this, no lead can be significant
    seeds_needed: int | None  # to confirm the leads over `level_with`; None if one is too small to say

    @property
    def has_too_few_seeds(self) -> bool:
        return self.seeds < self.fewest_seeds

    @property
    def is_tie(self) -> bool:
        return self.seeds > 0 and not any(lead.any() for lead in self.leads.values())


def rankings(results: Sequence[VariantResult]) -> list[Ranking]:
    """A ranking for each measure and group. Together they have at most a 5% chance of a false lead."""
    groups: dict[tuple[Criterion, Hashable], list[int]] = defaultdict(list)
    for criterion in _CRITERIA:
        for index, result in enumerate(results):
            is_measured = result.trials and not (result.is_live and criterion.needs_exact_answer)
            if is_measured and (group := criterion.group(result.method)) is not None:
                groups[criterion, group].append(index)
    ranked = [(criterion, members) for (criterion, _), members in groups.items() if len(members) > 1]

    # Bonferroni's rule divides the 5% among all possible claims: any variant ahead of any in its group.
    claims = Counter[Criterion]()
    for criterion, members in ranked:
        claims[criterion] += len(members) * (len(members) - 1)
    # The first criterion gets as much of the 5% as all the others together.
    weights = [max(1, len(claims) - 1) if place == 0 else 1 for place in range(len(claims))]
    levels = {
        criterion: (1 - CONFIDENCE) * weight / sum(weights) / claims[criterion]
        for criterion, weight in zip(claims, weights, strict=True)
    }
    return [_ranking(results, criterion, members, levels[criterion]) for criterion, members in ranked]


def _ranking(
    results: Sequence[VariantResult], criterion: Criterion, members: list[int], level: float
) -> Ranking:
    seeds = sorted(set.intersection(*(set(results[index].seeds) for index in members)))
    scores = {at: criterion.score(results[at])[np.isin(results[at].seeds, seeds)] for at in members}
    leader = max(members, key=lambda index: _rank_key(scores[index]))
    best = scores.pop(leader)
    chances = {rival: chance_of_lead(best, theirs) for rival, theirs in scores.items()}
    fewest = fewest_seeds(level)
    ahead_of = [rival for rival in scores if chances[rival] <= level and len(seeds) >= fewest]
    level_with = [rival for rival in scores if rival not in ahead_of]
    if len(seeds) < fewest:
        needed: int | None = fewest
    else:
        needed = seeds_to_show(max(chances.values()), len(seeds), level) if level_with else None
    by_rival = {rival: leads(best, theirs) for rival, theirs in scores.items()}
    return Ranking(criterion, leader, by_rival, ahead_of, level_with, len(seeds), fewest, needed)


def _rank_key(scores: Floats) -> tuple[int, float]:
    """The better variant has fewer seeds without a finite score, and then the higher mean."""
    finite = scores[np.isfinite(scores)]
    mean = float(finite.mean()) if len(finite) else 0.0
    return len(finite) + 2 * int(np.count_nonzero(scores == np.inf)), mean
