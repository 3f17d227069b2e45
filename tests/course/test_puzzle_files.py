"""A teacher's own puzzles."""

import tomllib
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mctui.course.games import open_game
from mctui.course.puzzles import search
from mctui.course.puzzles.puzzle import read_puzzle
from mctui.course.puzzles.report import report
from mctui.errors import InputError

PUZZLE = """
[puzzle]
map = '''
S  A +10
# +2  #
'''
[puzzle.records]
S = { right = [1, 1] }
A = { down = [5, 1], right = [-4, 1] }
"""


def with_keys(keys):
    return PUZZLE.replace("[puzzle]", f"[puzzle]\n{keys}")


def test_check_finds_par_and_shows_a_solution(cli, write):
    status, output, _ = cli("play", write(PUZZLE), "--check")
    lines = output.splitlines()
    assert (status, lines[0]) == (0, "a: par 2")
    assert "The route from S returns 1. The best route returns 9." in lines
    # One return raises A→ to 3, and one pulls A↓ to 3.5. So only A→ twice will do.
    assert "Par is made by 1 of the 16 sequences of that length." in lines
    assert lines[-1].strip() == "A→ got the return 10, so its Q is (3×2 + 10) / 3 = 5.33. New arrow: A→."


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("S  A +10", "s\ta 10.0"),
        ("right = [-4, 1]", '"→" = { Q = "−4", N = 1 }'),
        ("A = { down", "a = { Down"),
        ("[puzzle", "[Puzzle"),
        ("\n", "\r\n"),
        ("[puzzle]", 'title = ""\n[puzzle]'),
    ],
)
def test_other_ways_of_typing_give_the_same_puzzle(write, old, new):
    clean, other = (open_game(str(write(text))) for text in (PUZZLE, PUZZLE.replace(old, new)))
    assert other == clean


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PUZZLE.replace("S  A +10", "SA +10"), "map: row 1: 'SA' is not a cell"),
        (PUZZLE.replace("# +2  #", "# +2"), "row 2: it has 2 cells, but the first has 3"),
        (PUZZLE.replace("+10", "+10 # # #"), "at most 4 rows of 5 cells"),
        (PUZZLE.replace("S  A", "B  A"), "there is no start"),
        (PUZZLE.replace("# +2", "A +2"), "two rooms are named A"),
        (PUZZLE.replace("+10", "+1000"), "from -99 to 99"),
        (with_keys("max_steps = 1"), "no end can be reached from S in 1 step"),
        (with_keys("step_reward = 0").replace("+", "-"), "circle for ever is better"),
        (with_keys("step_reward = 1"), "step_reward must be a number from -99 to 0"),
        (with_keys("par = 3"), "par is 2, not 3"),
        (with_keys("gama = 0.5"), "Did you mean 'gamma'"),
        (PUZZLE + "hint = 'Look.'", "Move it above that heading"),
        (PUZZLE + "Z = { up = [1, 1] }", "records: unknown room 'Z'"),
        (PUZZLE.replace("down", "up"), "room A: up leads into a wall or off the map"),
        (PUZZLE.replace("down", "south"), "unknown direction 'south'"),
        (PUZZLE.replace("[5, 1]", "5"), "expected Q and N, as in down = [4, 2]"),
        (PUZZLE.replace("[5, 1]", "[5, 0]"), "N must be a whole number from 1"),
        (PUZZLE.replace("S = { right = [1, 1] }", ""), "S has no record"),
        (PUZZLE.replace("-4", "5"), "two records tie"),
        (PUZZLE.replace("-4", "6"), "already follow a best route"),
        (PUZZLE.replace("[-4, 1]", "[-4, 99]"), "cannot be solved in 8 moves"),
    ],
)
def test_a_bad_file_gets_its_name_the_place_and_what_to_do(cli, write, text, message):
    write(text)
    status, output, error = cli("play", "a.toml", "--check")
    assert (status, output) == (2, "")
    assert "a.toml: [puzzle]: " in error
    assert message in error


def test_a_search_that_grows_too_large_says_what_it_has_proven(cli, write, monkeypatch):
    monkeypatch.setattr(search, "MOST_POSITIONS", 5)
    assert "too much to prove" in cli("play", write(PUZZLE.replace("-4", "-40")), "--check")[2]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["play", "daily", "--seed", "1"], "Leave out --seed"),
        (["play", "sabotge"], "Did you mean 'sabotage'"),
        (["play", "7.1"], "unknown puzzle '7.1'"),
        (["learn", "a.toml"], "Open it with `mctui play`"),
    ],
)
def test_bad_arguments_exit_with_2(cli, write, arguments, message):
    write(PUZZLE)
    status, _, error = cli(*arguments)
    assert status == 2
    assert message in error


_WORDS = st.sampled_from(["S", "A", "up", "right", "down", "→", "q", "n", "every", "mean", "1/0", "", "[/]"])
_JUNK = st.recursive(
    st.one_of(_WORDS, st.integers(-2, 3), st.floats(), st.booleans()),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_WORDS, inner, max_size=3),
    max_leaves=6,
)
_CELLS = st.sampled_from(["S", "A", "#", "+10", "2", "-3", "0", "1/3", "1e999", "nan", "é", "\n"])
_KEYS = ["map", "records", "step_reward", "gamma", "visits", "step_size", "max_steps", "par", "hint"]


@given(
    st.dictionaries(st.sampled_from(_KEYS), _JUNK, max_size=1)
    | st.fixed_dictionaries({"map": st.lists(_CELLS, max_size=4).map(lambda it: f"S A +10\n{' '.join(it)}")}),
    st.dictionaries(_WORDS, _JUNK, max_size=1),
)
def test_any_puzzle_is_solved_or_refused(keys, records):
    table = tomllib.loads(PUZZLE)["puzzle"]
    table["records"]["A"] |= records
    try:
        puzzle = read_puzzle({"puzzle": table | keys}, "a", "a")
    except InputError:
        return
    assert list(report(puzzle))[-1].startswith(f"{puzzle.par}. ")


@given(
    st.text(max_size=12)
    | st.from_regex(r"[PpWw]?\d{1,4}-\w{3,5}", fullmatch=True)
    | st.from_regex(r"[PW][1-4]-[2-9A-H]{4}", fullmatch=True)
    | st.from_regex(r"\d{4}-\d{1,2}-\d{1,2}|\d{1,2}\.?\d?", fullmatch=True)
)
def test_any_name_day_or_code_opens_or_is_refused(text):
    with suppress(InputError):
        assert open_game(text).title
