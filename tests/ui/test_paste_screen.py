"""The paste screen, driven as a user would."""

import threading
from contextlib import asynccontextmanager

from textual import events
from textual.widgets import TextArea

from mctui.homework import paste_report
from mctui.ui.app import MctuiApp
from mctui.ui.lab.screen import LabScreen
from tests.support.piloting import using


@asynccontextmanager
async def pasting(size=(80, 24)):
    async with using(MctuiApp(MctuiApp.open_home), size) as user:
        await user.press("p")
        await user.see("3 episodes, 6 steps")
        yield user


async def paste(user, text):
    user.app.post_message(events.Paste(text))
    await user.settle()


def rows(user):
    return [" ".join(line.replace("│", " ").split()) for line in user.lines()]


async def test_the_example_is_worked_and_checked_in_plain_sight():
    async with pasting() as user:
        for text in ("gamma 0.9 visits first step size mean", "my answers", "G = 2 + 0.9 × 4 = 5.6"):
            assert any(text in row for row in rows(user))
        # -1 + 0.9 × (-1 + 0.9 × 8) is 4.58, and the later visit's return is 6.2.
        assert "✗ Q(A, wait) = 4.58, not 6.2" in user.text
        assert "last-visit" in user.text
        assert "layout" not in user.text


async def test_a_paste_replaces_the_example_and_all_follows_each_key():
    async with pasting((140, 45)) as user:
        await paste(user, "('[/]', x, 1) ('[/]', x, 2)\r\n")
        await user.see("Q([/], x)  1  3")
        await user.click("visits")
        await user.see("(2 + 3) / 2 = 2.5")
        await user.click("my answers")
        await paste(user, "[/] x=2.5\nV([/])=2.")
        await user.see("✗ V([/]) = 2.5, not 2")
        await user.press("5")
        await user.see("Both your answers are right")
        await user.press("ctrl+u")
        await paste(user, '{\n  "[/]": {\n    "x": 2.5\n  }\n}\n')
        await user.see("Your answer is right")


async def test_the_examples_discount_goes_with_it_and_a_typed_one_stays():
    async with pasting() as user:
        await user.press("ctrl+n", *"A+1,", "space", *"B+2")
        await user.see("G = 1 + 2 = 3")
        assert any("gamma 1 visits" in row for row in rows(user))
        await user.click("gamma")
        await user.press(*"0.5", "ctrl+n", *"A+1,", "space", *"B+4")
        await user.see("G = 1 + 0.5 × 4 = 3")


async def test_a_pasted_log_is_reported_and_a_pass_says_what_it_cannot_tell():
    async with pasting() as user:
        await paste(user, "s,a,r,sp,tide\npier,go,1,reef,3\nreef,go,2,pier,3\ncove,go,0,pier,4")
        await user.see("Episode ends were inferred")
        assert "tide." in user.text
        await user.click("my answers")
        await paste(user, "pier go=3")
        await user.see("cannot tell a right solution")


async def test_the_layout_is_offered_where_it_is_needed():
    async with pasting() as user:
        await paste(user, "0, 1, 0, 2, 1, 5")
        await user.see("(layout sar)")
        assert "out of date" in user.text
        await user.click("layout")
        await user.see("1 episode, 2 steps")
        await user.press("space")
        await user.see("1 episode, 3 steps")


async def test_keys_are_answered_while_a_large_paste_is_read(monkeypatch):
    release, parse = threading.Event(), paste_report.parse_episodes
    async with pasting() as user:
        monkeypatch.setattr(paste_report, "parse_episodes", lambda *given: release.wait(30) and parse(*given))
        await paste(user, "episode,state,reward\n" + "".join(f"{n},A,{n % 2}\n" for n in range(11_000)))
        await user.see("working it out")
        assert len(user.app.screen.query_one(TextArea).text) < 5000
        await user.click("visits")
        assert "every" in user.text
        release.set()
        await user.see("every visit")
        assert "11,000 episodes" in user.text
        assert any(row.endswith("A 0.500 11k") for row in rows(user))
        await user.press("ctrl+n")
        await user.see("in any of these ways")
        await user.press(*"B+1")
        await user.see("1 episode, 1 step")


async def test_control_characters_never_reach_the_terminal():
    async with pasting() as user:
        await paste(user, "(A\x1bc, x, 1)")
        await user.see("control character")
        assert "\x1b" not in user.text


async def test_the_working_enlarges_the_lab_replays_and_the_text_is_kept():
    async with pasting() as user:
        await user.press("f2", "end")
        await user.see("Greedy policy")
        await user.press("escape", *";C", "space", *"x", "space", "7", "ctrl+r")
        await user.until(lambda: isinstance(user.app.screen, LabScreen))
        await user.settle()
        assert len(user.view.frame.scenario.opening) == 4
        await user.press("escape", "escape")
        await user.see("Lessons")
        await user.press("p")
        await user.see("4 episodes, 7 steps")


async def test_the_algorithm_brings_its_own_fields_working_and_replay():
    async with pasting((140, 45)) as user:
        await paste(user, "(A, go, -1) (B, go, -2)\n(A, go, -1) (B, go, -2)")
        await user.click("algorithm")
        await user.see("−1 + (−1) = −2")
        assert "visits" not in user.text
        assert "lambda" in user.text
        await user.press("space", "space", "space")
        await user.see("Give actions as the list")
        await user.click("actions")
        await user.see("−0.5 + 0.5 × (−2 − (−0.5)) = −1.25")
        await user.click("initial")
        await paste(user, "B go=4")
        await user.see("−1 + 4 = 3")
        await user.press("ctrl+u", "ctrl+r")
        await user.until(lambda: isinstance(user.app.screen, LabScreen))
        await user.settle()
        assert user.view.frame.scenario.method.algorithm == "q-learning"
