"""What the lab's pictures, bars and charts must show, whatever their exact look."""

import re
from unittest.mock import Mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

import mctui
from mctui.course.files import open_course_file
from mctui.engine.runtime import compiled
from mctui.lab.lab import Lab
from mctui.notation import fitted
from mctui.ui.app import MctuiApp
from mctui.ui.course.lessons.screen import LessonScreen
from mctui.ui.pictures import picture_for
from mctui.ui.pictures.state_chart import action_signs
from mctui.ui.view import LabView, Shading
from mctui.ui.widgets.canvas import Page, signed_bar
from mctui.ui.widgets.palette import palette
from tests.support.piloting import lab_app, using
from tests.support.worlds import CANCELLING

TOUCHING_NUMBERS = re.compile(r"\d[−+]\d|\.\d+\.|[−+]…")


@pytest.mark.parametrize("size", [(80, 24), (100, 30), (200, 50)])
async def test_card_games_name_their_charts_and_axes(size):
    def read_downward(user):
        return " ".join("".join(column) for column in zip(*user.lines(), strict=True))

    async with using(lab_app("blackjack"), size) as user:
        assert all(name in user.text for name in ("hard hands", "soft hands", "dealer"))
        assert "your sum" in read_downward(user)
    async with using(lab_app("easy21"), size) as user:
        assert all(axis in user.text + read_downward(user) for axis in ("your sum", "dealer"))


async def test_low_hands_stand_under_the_hard_ones_and_the_cursor_reaches_them():
    async with using(lab_app("gym:Blackjack-v1", manual=True)) as user:
        await user.press(*["down"] * 17)
        assert "Start in hard 4 vs A?" in user.text
        assert re.search(r"│ +4 ", user.text)


@pytest.mark.parametrize("size", [(80, 24), (100, 30), (140, 45)])
async def test_numbers_on_the_cliff_never_touch(size):
    async with using(lab_app("cliff"), size) as user:
        await user.go_to(40)
        assert not TOUCHING_NUMBERS.search(user.text)


async def test_a_mixed_policy_is_shown_by_its_chances(write):
    text = "policies.mine.A = { x = 0.75, y = 0.25 }\nstates.A = { x = { reward = 1 }, y = { reward = 2 } }"
    async with using(lab_app(write(text), policy="mine", starts="scenario")) as user:
        await user.press("n")
        assert all(chance in user.text for chance in ("x 75%", "y 25%", "(chance "))


@pytest.mark.parametrize(("size", "row"), [((80, 24), "5 5 5 5 5"), ((200, 50), "50%")])
async def test_a_card_chart_shows_the_chance_of_a_hit(size, row):
    async with using(lab_app("blackjack", policy="random"), size) as user:
        assert sum(row in line for line in user.lines()) >= 10


async def test_rounding_noise_is_shown_as_0(write):
    async with using(lab_app(write(CANCELLING), starts="scenario"), (140, 45)) as user:
        await user.press("e", "e", "t")
        await user.see("RMS error of Q 0 ")
        assert user.view.tables.q["A"]["go"] != 0
        assert "G = 0.1 + (−0.1) = 0 " in user.text
        assert "e-1" not in user.text
        await user.press("i")
        await user.see("Q 0  mean 0  spread 0 ")
        assert "e-1" not in user.text


async def test_a_legend_names_only_lines_that_are_drawn():
    async with using(lab_app("safe-risky"), (120, 36)) as user:
        await user.see("The curve needs more episodes.")
        assert "━ policy" not in user.text
        await user.press("e", "e")
        await user.see("━ policy 8  ⋯ best 8")
        assert "━ RMS" not in user.text  # every Q is exact at once


async def test_full_speed_says_when_it_waits_for_the_compiler():
    mctui.Agent(mctui.load("safe-risky")).learner.load_kernel()  # a real build would end the pretended one
    async with using(lab_app("safe-risky")) as user:
        await user.press("f")
        with compiled._while_building():
            await user.see("Compiling, once on this machine")
        await user.see("▶▶ full speed")


@pytest.mark.parametrize("name", ["restaurant", "gridworld", "racetrack", "random-walk"])
def test_a_picture_that_keeps_earlier_frames_draws_what_a_new_one_does(name):
    lab = Lab(mctui.Agent(mctui.load(name), 1, max_steps=6).learner)
    kept = picture_for(lab.learner.scenario)
    for beat in range(60):
        lab.step()
        view = LabView(lab.frame(), shows_route=True, shading=(Shading.VALUE, Shading.VISITS)[beat // 10 % 2])
        pages = [Page(90 + beat // 25, 30, palette(dark=beat < 45)) for _ in range(2)]
        for picture, page in zip((kept, picture_for(lab.learner.scenario)), pages, strict=True):
            picture.paint(page, view, Mock())
        assert pages[0].lines == pages[1].lines


@given(st.lists(st.floats(-1e6, 1e6), min_size=2, max_size=6).filter(any), st.integers(5, 40))
def test_bars_share_a_zero_line_and_a_better_action_reaches_farther_right(values, width):
    bars = [signed_bar(value, min(values), max(values), width) for value in sorted(values)]
    [zero] = {zero for zero, _, _ in bars}
    tips = [len(right) - len(left) for _, left, right in bars]
    assert tips == sorted(tips)
    assert 0 <= zero + tips[0] <= zero + tips[-1] < width


@pytest.mark.parametrize(
    ("actions", "width", "signs"),
    [
        (["stop", "climb", "left"], 2, ["st", "cl", "←"]),
        (["order none", "order 2", "order 4"], 4, ["none", "2", "4"]),
        (["buy small", "buy large", "sell small"], 3, ["bs", "bl", "ss"]),
        (["price10", "price20"], 1, ["1", "2"]),
    ],
)
def test_a_chart_of_states_tells_its_actions_apart(actions, width, signs):
    assert action_signs(actions, width) == signs


@pytest.mark.parametrize(
    ("value", "width", "text"),
    [(1250, 3, "1k"), (-12_000, 5, "−12k"), (3.4e6, 3, "3M"), (123_456, 3, "1e5")],
)
def test_a_large_number_in_little_room(value, width, text):
    assert fitted(value, width) == text


async def test_a_lesson_shows_its_whole_tree_beside_the_table():
    lesson = open_course_file("lesson", "averages")
    async with using(MctuiApp(lambda app: app.push_screen(LessonScreen.of(lesson))), (80, 24)) as user:
        await user.see("lesson 2 of 10")
        world = "\n".join(line[:48] for line in user.lines()[:10])
        assert all(action in world for action in ("pinot", "chablis", "port", "coffee", "moscato", "tea"))


@pytest.mark.parametrize("action", ["go", "take the long way", "take the long way home past the old mill"])
async def test_the_narration_never_stops_in_the_middle_of_a_sentence(action, write):
    world = "[states.s]\n" + "".join(f'"{action} {it}" = {{ reward = 1 }}\n' for it in "abcd")
    async with using(lab_app(write(world)), (80, 24)) as user:
        await user.press("e")
        assert user.lines()[-4].strip("│ ").endswith(("tried.", "…", "= 1"))


async def test_a_tile_s_mark_is_not_read_as_part_of_its_reward(write):
    world = 'map = "S~G"\ntiles."~".reward = -6\ntiles.G = { reward = 1, then = "end" }'
    async with using(lab_app(write(world)), (120, 36)) as user:
        assert "~: −6" in user.text
