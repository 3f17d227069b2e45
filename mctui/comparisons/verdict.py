"""Rankings in words: one sentence for the whole comparison, and a line for each measure."""

from collections.abc import Sequence

import numpy as np

from mctui.comparisons.plan import convergence_target
from mctui.comparisons.ranking import Ranking
from mctui.comparisons.results import VariantResult
from mctui.comparisons.summary import labels
from mctui.notation import counted

_LONGEST_LISTING = 40


def verdict(results: Sequence[VariantResult], rankings: Sequence[Ranking]) -> str:
    """One sentence, on the most important measure that shows a difference. Empty for a single variant."""
    if len(results) == 1:
        return ""
    if not all(result.trials for result in results) and not rankings:
        return "Too few runs have finished to name a winner."
    if not rankings:
        return "These variants cannot be ranked, because their numbers mean different things."
    names, main = labels(results), rankings[0]
    if clear := [ranking for ranking in rankings if ranking.ahead_of]:
        first = clear[0]
        leader, beaten = names[first.leader], _beaten(first, names)
        rival = "without" if beaten == f"no {leader}" else f"with {beaten}"
        claim = f"agent {first.criterion.does_better} with {leader} than {rival}"
        if first.criterion != main.criterion:
            return f"No variant clearly {main.criterion.does_better}, but the {claim}."
        if sum(ranking.criterion == first.criterion for ranking in rankings) > 1:
            return f"Among the variants that can be compared, the {claim}."
        if first.level_with:
            return f"The {claim}, but the difference from {_listing(first.level_with, names)} may be chance."
        return f"The {claim}."
    if all(ranking.is_tie for ranking in rankings):
        if len({convergence_target(result.method) for result in results}) > 1:
            return (
                "No winner: the numbers that can be ranked are equal, and the others mean different things."
            )
        return "The variants did equally well in every seed."
    if main.has_too_few_seeds:
        return f"{_too_few(main)} to name a winner: it takes at least {main.fewest_seeds}."
    for ranking in rankings:
        if ranking.seeds_needed and not ranking.has_too_few_seeds:
            return (
                f"No clear winner yet: it takes about {ranking.seeds_needed:,} seeds to see "
                f"whether the agent {ranking.criterion.does_better} with {names[ranking.leader]}."
            )
    return f"No clear winner: the differences in these {main.seeds:,} seeds may be chance."


def detail(results: Sequence[VariantResult], ranking: Ranking) -> str:
    return f"{ranking.criterion.title}: {_finding(results, ranking)}."


def _finding(results: Sequence[VariantResult], ranking: Ranking) -> str:
    names = labels(results)
    leader, members = names[ranking.leader], sorted([ranking.leader, *ranking.leads])
    among = f" ({_listing(members, names, 'variants')})" * (len(members) < len(results))
    if ranking.is_tie:
        is_speed = ranking.criterion.key == "episodes_to_optimum"
        never = is_speed and np.isinf(results[ranking.leader].episodes_to_optimum).all()
        return ("no seed reached it" if never else "equal in every seed") + among
    if ranking.has_too_few_seeds:
        return f"best with {leader} so far, but it takes at least {ranking.fewest_seeds} seeds to tell"
    if not ranking.ahead_of and ranking.seeds_needed:
        return f"best with {leader} so far, but it takes about {ranking.seeds_needed:,} seeds to tell"
    if not ranking.ahead_of:
        return f"no clear winner{among}"
    text = f"better with {leader} than with {_beaten(ranking, names)}"
    if len(ranking.ahead_of) == len(names) - 1:
        text = f"best with {leader}"
    if len(ranking.ahead_of) == 1:
        lead = ranking.leads[ranking.ahead_of[0]]
        text += f" (in {(lead > 0).sum():,} of {counted(len(lead), 'seed')})"
    if ranking.level_with:
        text += f", but the difference from {_listing(ranking.level_with, names)} may be chance"
    return text + (f" (about {ranking.seeds_needed:,} seeds would tell)" if ranking.seeds_needed else "")


def _too_few(ranking: Ranking) -> str:
    return f"{counted(ranking.seeds, 'seed')} {'is' if ranking.seeds == 1 else 'are'} too few"


def _beaten(ranking: Ranking, names: Sequence[str]) -> str:
    if 1 < len(ranking.ahead_of) == len(names) - 1:
        return "any other"
    return _listing(ranking.ahead_of, names)


def _listing(variants: Sequence[int], names: Sequence[str], many: str = "others") -> str:
    *first, last = (names[variant] for variant in variants)
    if not first:
        return last
    listed = f"{', '.join(first)} and {last}"
    return listed if len(first) == 1 or len(listed) <= _LONGEST_LISTING else f"{len(variants)} {many}"
