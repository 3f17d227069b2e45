import math
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from mctui.engine.compare.plan import Variant
from mctui.engine.compare.results import VariantResult
from mctui.engine.compare.statistics import (
    chance_of_lead,
    leads,
    mean_band,
    median_interval,
    share_band,
)
from mctui.engine.compare.summary import table, verdicts
from mctui.engine.compare.trials import SCORE, Trial
from mctui.engine.method import Method
from mctui.lab.chart import chart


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
def test_wilsons_interval(flagged):
    _, low, high = share_band((np.arange(20) < flagged)[:, None])
    expected = stats.binomtest(flagged, 20).proportion_ci(method="wilson")
    assert (low[0], high[0]) == pytest.approx(tuple(expected))


def test_the_median_counts_seeds_that_never_arrive():
    # Published tables give the 6th and 15th of 20 values.
    assert median_interval(np.arange(1.0, 21)) == (10, 6, 15)
    assert median_interval(np.append(np.arange(1.0, 10), [math.inf] * 11)) == (math.inf, 6, math.inf)
    assert np.isnan(median_interval(np.arange(5.0))[1:]).all()


@given(st.lists(st.sampled_from([0, 1, -1, 2, -2, 3.5, -7, math.inf, -math.inf]), max_size=8))
def test_the_signed_rank_test_against_all_tosses(differences):
    signed = np.array([one for one in differences if one], float)
    ranks = stats.rankdata(np.abs(signed))
    sums = [ranks[np.array(toss, bool)].sum() for toss in product((0, 1), repeat=len(signed))]
    expected = np.mean(np.array(sums) >= ranks[signed > 0].sum())
    assert chance_of_lead(np.array(differences, float)) == pytest.approx(expected)


def test_the_signed_rank_test_with_many_seeds():
    differences = np.random.default_rng(0).normal(0.1, 1, 400)
    expected = stats.wilcoxon(differences, alternative="greater").pvalue
    assert chance_of_lead(differences) == pytest.approx(expected, rel=0.01)


def test_rounding_and_equal_infinities_are_no_lead():
    ours, theirs = np.array([[0.1 + 0.2, 0.3], [-math.inf] * 2, [math.nan] * 2, [0, -math.inf]]).T
    assert list(leads(ours, theirs)) == [0, 0, 0, math.inf]


def test_equal_methods_are_seldom_told_apart():
    draws = np.random.default_rng(1).standard_cauchy((300, 3, 2, 20))
    judged = [verdicts([result(str(at), *one) for at, one in enumerate(draw)]) for draw in draws]
    assert np.mean([any(verdict.ahead_of for verdict in found) for found in judged]) <= 0.05


def test_verdicts_in_words():
    noise = np.random.default_rng(2).normal(0, 0.01, (3, 20))
    results = [result("a", noise[0]), result("b", noise[1] + 1.001), result("c", noise[1, ::-1] + 1)]
    value, speed, *_ = verdicts(results)
    assert value.text == "Policy value: b beats a (20 seeds to 0), but cannot be told apart from c."
    assert speed.text == "Speed to the optimum: a cannot be told apart from b and c (no seed got there)."
    crowd = [result(letter * 30, noise[0]) for letter in "abc"]
    assert verdicts([*crowd, results[1]])[0].text == "Policy value: b beats all the others."
    # Five seeds all fall one way once in sixteen tries.
    assert verdicts([result("a", noise[0, :5]), result("b", noise[1, :5] + 9)])[0].ahead_of == []


def test_the_table_keeps_the_digits_that_the_margin_allows():
    rows = table([result("a", [-1.0, -2, -6]), result("b", [1e50, 2e50, 6e50]), result("c", [])])
    assert [row[1] for row in rows[1:]] == ["−3.0 ± 6.6", "3e+50 ± 7e+50", "–"]
    assert rows[1][-2:] == ["0/3", "> 100"]


@given(
    st.lists(st.floats(-1e100, 1e100) | st.sampled_from([math.inf, math.nan]), min_size=3, max_size=3),
    st.floats(-1e100, 1e100),
)
def test_the_chart_takes_any_curve(values, goal):
    mean = np.array(values)
    lines = plain(chart((1, 10, 100), [mean], 60, 9, goal, [mean - 1e90, mean + 1]))
    assert len(lines) == 9 * np.isfinite(mean).any()
    assert all(len(line) <= 60 for line in lines)


def plain(picture):
    return ["".join(text for text, _ in line) for line in picture]


def test_the_chart_puts_each_letter_at_its_curves_end():
    lines = plain(chart((1, 10, 100), [np.array([0.0, 2, 8]), np.full(3, 4.0)], 30, 7))
    assert [(line[0], line[-1]) for line in lines[0:3:2]] == [("8", "A"), ("4", "B")]
    assert lines[-1].split() == ["1", "10", "100"]


def test_curves_that_run_together_take_turns():
    top, *_ = chart((1, 10), [np.ones(2), np.ones(2)], 40, 7)
    assert [owner for _, owner in top[1:5]] == [0, 1, 0, 1]
