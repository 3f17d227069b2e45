import math
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from mctui.comparisons.plan import Variant
from mctui.comparisons.ranking import rankings
from mctui.comparisons.results import VariantResult
from mctui.comparisons.scores import SCORE
from mctui.comparisons.statistics import (
    chance_of_lead,
    leads,
    mean_band,
    median_interval,
    share_band,
)
from mctui.comparisons.summary import table
from mctui.comparisons.trials import Trial
from mctui.comparisons.verdict import detail, verdict
from mctui.engine.method import Method


def result(name, values, errors=0.0):
    scores = np.zeros((len(values), 1), SCORE)
    scores["policy_value"][:, 0], scores["rms_error"][:, 0] = values, errors
    trials = [Trial(0, seed, row, 0, 1.0) for seed, row in enumerate(scores)]
    return VariantResult(Variant({"initial_policy": name}, {}, Method()), (100,), trials, 1.0, 1000)


def test_students_interval_by_hand():
    mean, low, high = mean_band(np.array([[1.0, 0.1, 1], [2, 0.1, -math.inf], [6, 0.1, 1]]))
    margin = 4.302653 * math.sqrt(7 / 3)  # from a table of t, with two degrees of freedom
    assert (mean[0], low[0], high[0]) == pytest.approx((3, 3 - margin, 3 + margin))
    assert (mean[1], low[1], high[1]) == (0.1, 0.1, 0.1)
    assert mean[2] == -math.inf
    assert np.isnan([low[2], high[2], *mean_band(np.ones((1, 1))).low]).all()


@pytest.mark.parametrize("flagged", [0, 7, 20])
def test_wilsons_interval_ends_where_the_score_test_does(flagged):
    share, *ends = (part[0] for part in share_band((np.arange(20) < flagged)[:, None]))
    assert ends[0] < ends[1]
    for end in ends:
        assert abs(share - end) == pytest.approx(1.959964 * math.sqrt(end * (1 - end) / 20), abs=1e-6)


def test_the_median_counts_seeds_that_never_arrive():
    # Published tables give the 6th and 15th of 20 values.
    assert median_interval(np.arange(1.0, 21)) == (10, 6, 15)
    assert median_interval(np.append(np.arange(1.0, 10), [math.inf] * 11)) == (math.inf, 6, math.inf)
    assert np.isnan(median_interval(np.arange(5.0))[1:]).all()


def test_a_wide_gap_and_a_steady_lead_by_counting():
    scores = np.arange(10.0)
    # One of the C(20, 10) ways to split the scores, or of the 2¹⁰ ways to swap them seed by seed.
    assert chance_of_lead(scores + 100, scores) == pytest.approx(2 / 184_756)
    assert chance_of_lead(scores, np.full(10, -math.inf)) == pytest.approx(2 / 184_756)
    assert chance_of_lead(scores + (scores + 1) / 100, scores) == pytest.approx(2 / 1024)
    assert chance_of_lead(scores, scores + 100) == chance_of_lead(scores, scores) == 1
    assert chance_of_lead(np.full(10, 0.1 + 0.2), np.full(10, 0.3)) == 1


@settings(max_examples=6)
@given(st.lists(st.sampled_from([0, 1, 2, 3.5, 7]), min_size=7, max_size=7), st.floats(0.01, 0.5))
def test_the_p_value_holds_over_all_swaps_of_a_paired_lead(gaps, level):
    shared = 100.0 * np.arange(7)
    swaps = [shared + np.multiply(gaps, signs) for signs in product((1, -1), repeat=7)]
    assert np.mean([chance_of_lead(ours, shared) <= level for ours in swaps]) <= level


def test_rounding_and_equal_infinities_are_no_lead():
    ours, theirs = np.array([[0.1 + 0.2, 0.3], [-math.inf] * 2, [math.nan] * 2, [0, -math.inf]]).T
    assert list(leads(ours, theirs)) == [0, 0, 0, math.inf]


SHAPES = {
    "skewed": lambda normal: -np.exp(-2 * normal),
    "tied": lambda normal: (normal > 0) * 1.0,
    "infinite": lambda normal: np.where(normal < -0.5, -math.inf, normal),
}


def judged(scores):
    results = [result(name, values) for name, values in zip("abcdefgh", scores, strict=False)]
    found = rankings(results)
    return found, verdict(results, found), [detail(results, ranking) for ranking in found]


@pytest.mark.parametrize("shape", SHAPES)
def test_equal_methods_seldom_have_a_winner_and_a_plain_case_has(shape):
    draws = np.random.default_rng(1).normal(size=(120, 3, 10))
    assert np.mean([bool(judged(SHAPES[shape](draw))[0][0].ahead_of) for draw in draws]) <= 0.05
    plain = [judged(SHAPES[shape](draw + np.c_[[3, -3, -3]])) for draw in draws[:20]]
    assert {sentence for _, sentence, _ in plain} == {
        "The agent learns a better policy with a than with any other."
    }


def test_the_seeds_that_it_asks_for_show_a_real_lead():
    chance, shown = np.random.default_rng(3), []
    for _ in range(60):
        first = judged(chance.normal([[0.7], [0]], size=(2, 12)))[0][0]
        if first.seeds_needed:
            assert first.seeds_needed > 12
            again = judged(chance.normal([[0.7], [0]], size=(2, first.seeds_needed)))[0][0]
            shown.append(again.ahead_of == [1])
    assert len(shown) >= 15
    assert np.mean(shown) > 0.5


def test_verdicts_in_words():
    noise = np.random.default_rng(2).normal(0, 0.01, (3, 20))
    _, sentence, (value, speed, error, _) = judged([noise[0], noise[1] + 1.0001, noise[1, ::-1] + 1])
    assert (
        sentence
        == "The agent learns a better policy with b than with a, but the difference from c may be chance."
    )
    assert (
        value == "Policy value: better with b than with a (in 20 of 20 seeds), "
        "but the difference from c may be chance."
    )
    assert (speed, error) == ("Speed to the optimum: no seed reached it.", "Error of Q: equal in every seed.")
    assert judged([noise[1], noise[1, ::-1]])[1] == (
        "No clear winner: the differences in these 20 seeds may be chance."
    )
    assert judged([[0], [9]])[1] == "1 seed is too few to name a winner: it takes at least 5."
    assert (
        judged([noise[0, :5], noise[1, :5] + 9])[1] == "The agent learns a better policy with b than with a."
    )
    assert judged([noise[0]])[1] == ""
    assert judged([noise[0], []])[1] == "Too few runs have finished to name a winner."
    results = [result("a", noise[0], 1), result("b", noise[0], 2)]
    assert verdict(results, rankings(results)) == (
        "No variant clearly learns a better policy, "
        "but the agent estimates Q more accurately with a than with b."
    )


def test_the_table_keeps_the_digits_that_the_margin_allows():
    rows = table([result("a", [-1.0, -2, -6]), result("b", [1e50, 2e50, 6e50]), result("c", [])])
    assert [row[1] for row in rows[1:]] == ["−3.0 ± 6.6", "3e+50 ± 7e+50", "–"]
    assert rows[1][-2:] == ["0/3", "> 100"]


@given(st.sampled_from([1, 2, 7, 20, 50, 51, 200]), st.integers(0, 999), st.sampled_from([0, 1, 9]))
def test_the_rank_tests_and_wilsons_interval_are_scipys(seeds, seed, digits):
    ours, theirs = np.random.default_rng(seed).normal([[0.5], [0]], size=(2, seeds)).round(digits)
    gaps, few = (ours - theirs)[ours != theirs], seeds <= 50
    if len(gaps):
        paired = stats.wilcoxon(gaps, alternative="greater", method="exact" if len(gaps) <= 50 else "approx")
        method = "exact" if few and not np.isin(ours, theirs).any() else "asymptotic"
        unpaired = stats.mannwhitneyu(ours, theirs, alternative="greater", method=method)
        expected = min(1, 2 * paired.pvalue, 2 * unpaired.pvalue)
        assert chance_of_lead(ours, theirs) == pytest.approx(expected, rel=1e-9)
    wilson = stats.binomtest(int((ours > 0).sum()), seeds).proportion_ci(method="wilson")
    assert np.ravel(share_band(ours[:, None] > 0)[1:]) == pytest.approx(wilson)
