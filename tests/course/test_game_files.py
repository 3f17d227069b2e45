"""A teacher's own lessons and levels."""

from pathlib import Path

import pytest

from mctui.course.files import LEVELS, open_course_file
from mctui.course.game.level import deal
from mctui.course.game.running_level import RunningLevel
from mctui.course.game.seat import Seat

WORLD = """
[world]
gamma = 0.5
[world.states]
hall = { red = { to = "den", reward = 1 }, blue = { reward = 2 } }
den = { rest = { reward = 4 } }
"""
GRID = '[world]\nmap = "S.G"\ntiles.G = { reward = 1, then = "end" }\n'
STEP, GAME = WORLD + '[[steps]]\nsay = "Hello."\n', WORLD + "[game]\nbudget = 3\n"


def test_a_teachers_lesson_is_played_with_its_numbers_filled_in(cli, write):
    episode = 'episode = [["hall", "red", 1], ["den", "rest", 4]]\n'
    path = write(STEP + episode + 'ask = "G(0)"\nthen = "[b]{best(hall)}[/] beats {exact Q(hall, blue)}."')
    assert cli("learn", path, "--check") == (0, "a\n\n1. Hello.\n   → It is 3. [b]red[/] beats 2.\n", "")


def test_a_teachers_level_is_described(cli, write):
    status, output, _ = cli("play", write(GAME + "stars = [2]"), "--check")
    assert status == 0
    assert output.splitlines() == [
        "a: 3 episodes to spend",
        "1 star from 2",
        "3 stars at par, 3",
        "before any episode the policy is worth 2.5",
        "a player who knows the world made par with 1 episode, at try 1",
    ]


@pytest.mark.parametrize("name", LEVELS)
def test_the_par_of_each_bundled_level_can_be_reached(cli, name):
    assert "made par" in cli("play", name, "--check")[1]


@pytest.mark.parametrize(
    ("history", "keys", "can_be_reached"),
    [
        ('[["hall", "blue", 2]]', 'starts = [["hall", "blue"], "den"]', False),  # red is never tried
        ('[["hall", "blue", 2]]', 'starts = [["hall", "red"]]', True),
        ('[["hall", "blue", 2]] }, { episode = [["hall", "red", -2]]', "", False),  # (−2 + 3×3) / 4 < 2
        ('[["hall", "blue", 2]] }, { episode = [["hall", "red", -0.5]]', "", True),
    ],
)
def test_check_notices_a_par_that_cannot_be_reached(cli, write, history, keys, can_be_reached):
    status, _, error = cli("play", write(f"history = [{{ episode = {history} }}]{GAME}{keys}"), "--check")
    assert (status, "par, 3, seems out of reach" in error) == ((0, False) if can_be_reached else (2, True))


def test_a_history_does_not_show_what_a_shuffled_action_does(write):
    path = write('history = [{ episode = [["hall", "blue", 2]] }]' + GAME + 'shuffle = ["hall"]')
    for seed in range(6):
        lab = RunningLevel(deal(open_course_file("level", str(path)), seed))
        assert Seat(lab).tables.q["hall"] == {"red": None, "blue": 2}
        assert not lab.frame().scene.met.any()


@pytest.mark.parametrize(
    ("command", "text", "message"),
    [
        ("learn", "[world", "line 1, column 7"),
        ("learn", "", "needs a world"),
        ("learn", WORLD, "give either [[steps]]"),
        ("learn", GAME, "Open it with `mctui play`"),
        (
            "learn",
            'world = "maez"\n[[steps]]\nsay = "Hi"',
            "world: unknown scenario 'maez'. Did you mean 'maze'",
        ),
        ("learn", STEP.replace("to =", "too ="), "unknown key 'too'. Did you mean 'to'"),
        ("learn", STEP + "[[steps]]\nrun = 5", "step 2: the key 'say' is missing"),
        ("learn", STEP + 'asks = "G(0)"', "step 1: unknown key 'asks'. Did you mean 'ask'"),
        ("learn", STEP + 'ask = "G(0)"', "step 1: G(0) needs a latest episode"),
        ("learn", STEP + 'ask = "Q(hall, red)"', "step 1: Q(hall, red) has no value yet"),
        ("learn", STEP + 'then = "{Q(hall, rde)}"', "Did you mean 'red'"),
        ("learn", STEP + 'then = "{x}"', "step 1: 'x' is no quantity. Use G(t)"),
        ("learn", STEP + 'episode = [["hall", "blue", 3]]', "blue in hall never pays 3"),
        ("learn", STEP + 'start = ["hall"]', 'step 1: start: expected ["state", "action"]'),
        ("learn", STEP + 'ask = "episodes"\nuntil = "optimal"', "Give each a step of its own"),
        ("learn", STEP + "method = { epsilon = 2 }", "step 1: method: epsilon must be"),
        ("learn", STEP + 'hint = "\\u001b[2J"', "control character"),
        ("play", STEP, "Open it with `mctui learn`"),
        ("play", '[world]\nkind = "gymnasium"\nid = "a:b"\n[game]\nbudget = 1', "runs code"),
        ("play", GAME.replace("3", "0"), "[game]: budget must be a whole number from 1"),
        ("play", GAME + "stars = [2, 1]", "then a higher one"),
        ("play", GAME + "stars = [nan]", "finite number"),
        ("play", GAME + 'shuffle = ["hal"]', "[game]: shuffle: unknown state 'hal'. Did you mean 'hall'"),
        ("play", GAME + "dial = { epsilon = [0] }", "[game]: dial: give one option with 2 to 9 values"),
        ("play", GAME + "dial = { gamma = [0, 1] }", "would change what is scored"),
        ("play", GAME + "pages = 2", 'Set off_policy = "weighted"'),
        ("play", GAME + "mirror = true", "For a table, use shuffle"),
        ("play", GAME + 'picture = "returns"', "every action to end"),
        ("play", GRID + '[game]\nbudget = 1\npicture = "corridor"', "at most two actions"),
        ("play", GRID + '[game]\nbudget = 1\nhidden = ["G"]', "Remove its `then`"),
    ],
)
def test_a_bad_file_gets_its_name_the_place_and_what_to_do(cli, write, command, text, message):
    write(text)
    status, output, error = cli(command, "a.toml", "--check")
    assert (status, output) == (2, "")
    assert "a.toml: " in error
    assert message in error


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["learn", "retruns"], "Did you mean 'returns'"),
        (["learn", "gone.toml"], "no such file"),
        (["learn", "returns"], "--check"),
        (["play", "3-OOPS"], "as in W3-K7QF"),
        (["play", "--seed", "1"], "needs a level"),
    ],
)
def test_bad_arguments_exit_with_2(cli, arguments, message):
    status, _, error = cli(*arguments)
    assert status == 2
    assert message in error


@pytest.mark.parametrize(("command", "name"), [("learn", "lesson-0.1.toml"), ("play", "level-0.1.toml")])
def test_a_file_written_for_the_first_release_still_opens(cli, command, name):
    status, _, error = cli(command, Path(__file__).parents[1] / "data" / name, "--check")
    assert (status, error) == (0, "")
