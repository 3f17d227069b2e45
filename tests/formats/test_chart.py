import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mctui.formats.charts.text_chart import GOAL, Series, chart

COUNTS = (1, 10, 100)
NUMBERS = st.floats(-1e100, 1e100)


def plain(picture):
    return ["".join(text for text, _ in line) for line in picture]


def ticks(lines):
    return {row: float(line.split("┤")[0].replace("−", "-")) for row, line in enumerate(lines) if "┤" in line}


@given(
    st.lists(NUMBERS | st.sampled_from([math.inf, math.nan]), min_size=3, max_size=3),
    NUMBERS,
    st.integers(4, 30),
)
def test_it_takes_any_curve(values, goal, height):
    edges = [Series(COUNTS, np.add(values, by)) for by in (-1e90, 1)]
    lines = plain(chart([Series(COUNTS, values)], 60, height, goal=goal, interval=edges))
    assert len(lines) == height * np.isfinite(values).any()
    assert all(len(line) <= 60 for line in lines)
    assert not lines or any("A" in line for line in lines)


@given(st.floats(-1000, 1000), st.floats(0.001, 1000), st.floats(0, 1), st.integers(4, 30))
def test_ticks_are_round_and_a_line_stands_where_they_say(low, span, share, height):
    value = low + share * span
    lines = plain(
        chart([Series(COUNTS, [value] * 3)], 60, height, including=[low, low + span], lettered=False)
    )
    (first, upper), (second, lower), *_ = ticks(lines).items()
    assert f"{upper - lower:.3e}"[:5] in ("1.000", "2.000", "5.000")
    [(row, cell)] = [(row, line[-1]) for row, line in enumerate(lines) if line[-1] in "⠉⠒⠤⣀"]
    depth = row + ("⠉⠒⠤⣀".index(cell) - 1.5) / 4
    a_row = (upper - lower) / (second - first)
    assert upper - (depth - first) * a_row == pytest.approx(value, abs=a_row * 0.126)


def test_each_letter_is_at_its_curves_end():
    lines = plain(chart([Series(COUNTS, [0, 2, 8]), Series(COUNTS, [4] * 3)], 30, 7))
    assert [(line[0], line[-1]) for line in lines[0:3:2]] == [("8", "A"), ("4", "B")]
    assert lines[-1].split() == ["1", "10", "100"]


def test_a_mark_stands_above_the_tick_of_its_count():
    *_, row, rule, _ = plain(chart([Series(COUNTS, [1, 1, 1])], 41, 7, including=[0], marks=[10, 1000]))
    assert (row.count("┊"), rule[row.index("┊")]) == (1, "┬")


def test_curves_that_run_together_take_turns_with_the_goal():
    top, *_ = chart([Series(COUNTS, [1] * 3)] * 2, 40, 7, goal=1, including=[0])
    assert [owner for _, owner in top[1:5]] == [GOAL, 0, 1, GOAL]


def test_a_point_between_gaps_is_drawn():
    lines = plain(chart([Series((1, 7, 100), [math.nan, 3, -math.inf])], 40, 7, lettered=False))
    assert sum("⠁" <= cell <= "⣿" for cell in "".join(lines)) == 1
