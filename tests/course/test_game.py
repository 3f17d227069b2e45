import hashlib
import random

import pytest

import mctui
from mctui.course.dice import CODE_LETTERS
from mctui.course.files import LEVELS, open_course_file
from mctui.course.game import wilds
from mctui.course.game.level import deal
from mctui.course.game.luck import Luck, luck_of
from mctui.course.game.running_level import RunningLevel
from mctui.course.game.seat import Seat
from mctui.course.game.skilled_play import (
    back_from_the_goal,
    explore_then_stop,
    from_the_end,
    skilled_strategy,
)
from mctui.errors import InputError
from mctui.worlds.scenarios import compile_scenario
from tests.support.naive_play import NAIVE, at_random, evenly, held_at, play, seated, share_won

GAMES = dict.fromkeys(LEVELS, 40) | {"the-maze": 10, "call-it": 20, "old-grudges": 20}
MOVES = {(-1, 0): "up", (0, 1): "right", (1, 0): "down", (0, -1): "left"}


@pytest.mark.parametrize("name", LEVELS)
def test_skill_wins_eight_games_in_ten_and_naivety_three_at_most(name):
    assert share_won(name, None, GAMES[name]) >= 0.8
    assert max(share_won(name, strategy, GAMES[name]) for strategy in NAIVE[name].values()) <= 0.3


@pytest.mark.parametrize(
    ("name", "par"),
    [
        ("first-course", 1 + 0.9 * 8),
        ("bad-first-date", 0.9 * 12 - 0.1 * 4),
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
    *_, middling, best = sorted(truth, key=truth.get)
    seat.start("table", middling)
    debrief = lab.hand_in()
    assert debrief.value == pytest.approx(3 + 0.9 * 3)
    assert (debrief.score.stars, debrief.score.against_par, debrief.score.unspent) == (2, -2.5, 3)
    assert debrief.faults == (
        f"In table the agent prefers {middling} (Q 5.7) to {best} (never tried). "
        "Their true values are 5.7 and 8.2.",
    )
    assert debrief.budget == f"Your 1 episode: {middling} ×1."


def test_the_lap_after_the_hand_in_follows_the_policy_and_teaches_nothing():
    lab, seat = seated("breadcrumbs")
    from_the_end(seat)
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
    assert lab.frame().lead == pytest.approx((first - second) / (variance * 2 / 6) ** 0.5)


def test_the_rules_are_kept():
    lab, seat = seated("first-course")
    with pytest.raises(InputError, match="no episode starts with eat"):
        seat.start("jelly", "eat")
    with pytest.raises(InputError, match="does not allow"):
        lab.play_turn()
    evenly(seat)
    with pytest.raises(InputError, match="No episodes are left"):
        seat.start("table", "cider")
    lab.hand_in()
    with pytest.raises(InputError, match="handed in"):
        seat.start("table", "cider")

    lab, seat = seated("borrowed-diary")
    seat.open(seat.pages[3])
    with pytest.raises(InputError, match="Page 4 is already open"):
        seat.open(seat.pages[3])
    assert (seat.left, len(seat.pages)) == (4, 2**4)


def play_on(lab, pair=0):
    lab.play_on(pair)
    while lab.frame().is_playing_on:
        lab.tick()


@pytest.mark.parametrize("name", ["bad-first-date", "call-it", "old-grudges", "shaky-bridge"])
def test_playing_on_spends_the_budget_in_a_few_presses(name):
    lab, presses = seated(name)[0], 0
    while lab.left:
        play_on(lab, lab.level.starts[0])
        presses += not lab.frame().stop_reason
    assert presses <= 4


def test_playing_on_stops_when_there_is_news():
    lab, seat = seated("shaky-bridge")
    seat.turn(0.6)
    while not lab.frame().stop_reason:
        play_on(lab)
    assert lab.frame().stop_reason == "the agent found a new reward"
    assert [it.g > 0 for it in lab.spent] == [False] * (len(lab.spent) - 1) + [True]
    seat.turn(0)
    while seat.tables.policy["bank"] != ["bridge"]:
        play_on(lab)
    assert lab.frame().stop_reason == "the ★ has moved"
    assert seat.left


@pytest.mark.parametrize(
    ("luck", "has_won", "verdict"),
    [
        (Luck(18, 20, True), True, "Well played"),
        (Luck(3, 20, True), True, "You were lucky"),
        (Luck(20, 20, True, was_a_guess=True), True, "You were lucky"),
        (Luck(18, 20, False), False, "You were unlucky"),
        (Luck(3, 20, False), False, "A hard game"),
        (Luck(3, 20, True), False, "The plan was wrong"),
    ],
)
def test_the_verdict_tells_wrong_from_unlucky(luck, has_won, verdict):
    assert luck.verdict(has_won).startswith(verdict)


def test_a_plan_that_waits_for_news_waits_for_it_in_the_replays_too():
    for strategy, is_sound in ((explore_then_stop, True), (held_at(0.6), False)):
        lab, seat = seated("shaky-bridge")
        strategy(seat)
        luck = luck_of(lab.level, lab.spent)
        assert (luck.replays, luck.skill_wins) == (20, True)
        assert luck.wins >= 15 if is_sound else luck.wins == 0


def test_the_right_idea_that_loses_is_called_unlucky():
    strategy, verdicts = skilled_strategy(open_course_file("level", "bad-first-date")), []
    for seed in range(60):
        lab, seat = seated("bad-first-date", seed)
        strategy(seat)
        if lab.hand_in().score.stars < 3:
            verdicts.append(luck_of(lab.level, lab.spent).verdict(has_won=False))
    assert verdicts
    assert all(it.startswith(("You were unlucky", "A hard game")) for it in verdicts)


def codes(depths):
    chance = random.Random(1)
    return [f"{depth}-{''.join(chance.choices(CODE_LETTERS, k=4))}" for depth in depths]


def test_the_plan_behind_a_generated_worlds_budget_wins_it():
    for code in codes([*range(1, 13), 20, wilds.DEEPEST]):
        lab = RunningLevel(deal(wilds.wild_world(code), 1))
        for (row, column), onward in wilds.moor(code).winning_starts(wilds.TIE_BREAKS[0]):
            Seat(lab).start(f"{row},{column}", MOVES[onward[0] - row, onward[1] - column])
        assert lab.hand_in().score.stars == 3, code


def test_a_player_who_sees_only_the_map_wins_generated_worlds_and_a_random_one_does_not():
    worlds = [wilds.wild_world(code) for code in codes([1, 2, 3, 4, 6] * 6)]
    assert [play(world, back_from_the_goal, 1) for world in worlds] == [3] * 30
    assert sum(play(world, at_random, 1) == 3 for world in worlds[:10]) <= 2


def test_in_the_wilds_no_shortest_way_is_the_best():
    for code in codes([1, 2, 3, 4] * 10):
        world = wilds.wild_world(f"W{code}").world
        # Steps so dear that the agent walks a shortest way, and the driest of those.
        dear = {"G": {"reward": -1000, "then": "end"}, "~": {"reward": -1005}}
        hurried = mctui.solve(compile_scenario(world | {"step_reward": -1000, "tiles": dear}, "a"))
        best, start = mctui.solve(compile_scenario(world, "a")), "{},{}".format(*wilds.moor(f"W{code}").start)
        steps, bogs_cost = divmod(round(-hurried.v[start]), 1000)
        assert world["tiles"]["G"]["reward"] - (steps - 1) - bogs_cost < best.v[start] - 0.5


def test_a_code_gives_the_same_world_in_every_release():
    world = wilds.wild_world(" 3-k7qf ")
    assert world.world["map"].split() == ["...~...", "###..##", "~.~...G", "~#.#.~.", "S...~~."]
    # Eight steps to G, one of them into a bog, and the last pays the prize.
    assert RunningLevel(deal(world, 7)).hand_in().par == 30 - 6 - 6
    worlds = [wilds.wild_world(code) for code in codes(range(1, 11))]
    digest = hashlib.sha256(repr([(it.world, it.game.budget) for it in worlds]).encode()).hexdigest()
    assert digest[:16] == "3cdac0b4c31b2e82"


def test_a_bog_shows_only_once_it_has_been_stepped_in():
    seat = Seat(RunningLevel(deal(wilds.wild_world("3-K7QF"), 1)))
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
