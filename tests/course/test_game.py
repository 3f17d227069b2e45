import hashlib
import random

import pytest

import mctui
from mctui.course.dice import CODE_LETTERS
from mctui.course.files import LEVELS, open_course_file
from mctui.course.game import wilds
from mctui.course.game.level import deal
from mctui.course.game.running_level import RunningLevel
from mctui.errors import InputError
from tests.support.game_strategies import (
    STRATEGIES,
    Seat,
    at_random,
    back_from_the_goal,
    evenly,
    play,
    seated,
    share_won,
)

# The levels with chance in them need more games to be told from their limits.
GAMES = dict.fromkeys(LEVELS, 100) | {"the-maze": 20, "borrowed-diary": 50, "breadcrumbs": 50, "call-it": 60}
MOVES = {(-1, 0): "up", (0, 1): "right", (1, 0): "down", (0, -1): "left"}


@pytest.mark.parametrize("name", LEVELS[1:])
def test_skill_wins_eight_games_in_ten_and_naivety_two_at_most(name):
    skilled, naive = STRATEGIES[name]
    assert share_won(name, skilled, GAMES[name]) >= 0.8
    assert max(share_won(name, strategy, GAMES[name]) for strategy in naive.values()) <= 0.2


def test_trying_everything_wins_the_first_level():
    assert share_won("first-course", evenly, 10) == 1


@pytest.mark.parametrize(
    ("name", "par"),
    [
        ("first-course", 1 + 0.9 * 8),
        ("bad-first-date", 0.8 * 12 - 0.2 * 4),
        ("breadcrumbs", 0.9**5 * 10),
        ("call-it", 6),
        ("old-grudges", (10 + 6) / 2),
        ("shaky-bridge", 0.9**4 * 20),
        ("borrowed-diary", 9 + 5 + 3 + 2),
        ("the-maze", 0.9**12 * 10),
    ],
)
def test_every_try_is_shuffled_anew_with_the_same_par_and_a_guess_earns_nothing(name, par):
    labs = [seated(name, seed)[0] for seed in range(6)]
    models = [lab.level.scenario.model for lab in labs]
    assert len({(it.reward.tobytes(), it.next_state.tobytes()) for it in models}) > 1
    assert [(lab.hand_in().par, lab.hand_in().score.stars) for lab in labs] == [(pytest.approx(par), 0)] * 6


def test_the_score_is_the_exact_value_of_the_learned_policy_and_the_debrief_names_the_fault():
    lab, seat = seated("first-course")
    truth = mctui.solve(lab.level.scenario).q["table"]
    _, middling, best = sorted(truth, key=truth.get)
    seat.start("table", middling)
    debrief = lab.hand_in()
    assert debrief.value == pytest.approx(3 + 0.9 * 3)
    assert (debrief.score.stars, debrief.score.against_par, debrief.score.unspent) == (2, -2.5, 3)
    assert debrief.faults == (
        f"table: the agent takes {middling} (Q 5.7) over {best} (no return), "
        "but at best they are worth 5.7 and 8.2.",
    )
    assert debrief.budget == f"Your 1 episode: {middling} ×1."


def test_the_lap_after_the_hand_in_follows_the_policy_and_teaches_nothing():
    lab, seat = seated("breadcrumbs")
    STRATEGIES["breadcrumbs"][0](seat)
    scored = seat.tables
    lab.hand_in()
    while lab.delay is not None:
        lab.tick()
    scene = lab.frame().scene
    assert [row.reward for row in scene.rows] == [0, 0, 0, 0, 0, 10]
    assert (scene.tables.q, scene.tables.n) == (scored.q, scored.n)


def test_the_lead_is_the_gap_over_its_pooled_standard_error():
    lab, seat = seated("call-it")
    for start in seat.starts:
        seat.start(*start)
    returns = [[it.g for it in lab.frame().spent if it.pair == pair] for pair in range(10)]
    means = [sum(its) / 6 for its in returns]
    variance = sum((g - mean) ** 2 for its, mean in zip(returns, means, strict=True) for g in its) / (60 - 10)
    second, first = sorted(means)[-2:]
    assert seat.lead == pytest.approx((first - second) / (variance * 2 / 6) ** 0.5)


def test_the_rules_are_kept():
    lab, seat = seated("first-course")
    with pytest.raises(InputError, match="no episode starts with eat"):
        seat.start("jelly", "eat")
    with pytest.raises(InputError, match="does not allow"):
        lab.play_turn()
    evenly(seat)
    with pytest.raises(InputError, match="budget is spent"):
        seat.start("table", "cider")
    lab.hand_in()
    with pytest.raises(InputError, match="handed in"):
        seat.start("table", "cider")

    lab, seat = seated("borrowed-diary")
    seat.open(seat.pages[3])
    with pytest.raises(InputError, match="Page 4 is already open"):
        seat.open(seat.pages[3])
    assert (seat.left, len(seat.pages)) == (4, 2**4)


def codes(depths):
    chance = random.Random(1)
    return [f"{depth}-{''.join(chance.choices(CODE_LETTERS, k=4))}" for depth in depths]


def test_the_plan_behind_a_generated_worlds_budget_wins_it():
    for code in codes([*range(1, 13), 20, wilds.DEEPEST]):
        lab = RunningLevel(deal(wilds.wild_world(code), 1))
        for (row, column), onward in wilds.moor(code).winning_starts(wilds.TIE_BREAKS[0]):
            Seat(lab, 1).start(f"{row},{column}", MOVES[onward[0] - row, onward[1] - column])
        assert lab.hand_in().score.stars == 3, code


def test_a_player_who_sees_only_the_map_wins_generated_worlds_and_a_random_one_does_not():
    worlds = [wilds.wild_world(code) for code in codes([1, 2, 3, 4, 6] * 6)]
    assert [play(world, back_from_the_goal, 1) for world in worlds] == [3] * 30
    assert sum(play(world, at_random, 1) == 3 for world in worlds[:10]) <= 2


def test_a_code_gives_the_same_world_in_every_release():
    world = wilds.wild_world(" 3-k7qf ")
    assert world.world["map"].split() == ["...~...", "###..##", "~.~...G", "~#.#.~.", "S...~~."]
    # Eight steps to G, one of them into a bog, and the last pays the prize.
    assert RunningLevel(deal(world, 7)).hand_in().par == 30 - 6 - 6
    worlds = [wilds.wild_world(code) for code in codes(range(1, 11))]
    digest = hashlib.sha256(repr([(it.world, it.game.budget) for it in worlds]).encode()).hexdigest()
    assert digest[:16] == "3cdac0b4c31b2e82"


def test_a_bog_shows_only_once_it_has_been_stepped_in():
    seat = Seat(RunningLevel(deal(wilds.wild_world("3-K7QF"), 1)), 1)
    seat.start("3,6", "up")
    assert "~" not in seat.marks
    steps = seat.start("4,6", "left")
    visited = {step.state for step in steps[1:]}
    shown = {f"{row},{column}" for row, column in zip(*(seat.marks == "~").nonzero(), strict=True)}
    assert "4,5" in shown
    assert len(shown - visited) <= 1  # a cut episode's last step leads to a state that it does not list


def test_a_level_opens_by_name_or_number():
    assert (
        open_course_file("level", "3").title
        == open_course_file("level", "Breadcrumbs").title
        == "Breadcrumbs"
    )
