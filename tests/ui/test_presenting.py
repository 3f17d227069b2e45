import importlib
import pkgutil

import pytest
from textual._xterm_parser import XTermParser
from textual.binding import Binding
from textual.dom import DOMNode

import mctui.ui
from mctui.storage.data_folder import read_preferences
from tests.support.piloting import app_of, lab_app, using

# What VS Code's terminal does not pass on, with its default settings.
KEPT_BY_VS_CODE = {*(f"ctrl+{it}" for it in "efgjkpq"), *(f"f{it}" for it in (1, 3, 5, 10, 11))}


@pytest.mark.parametrize("more", [[], ["--versus", "sarsa"]])
async def test_a_clicker_gets_through_a_list_and_back(more):
    async with using(app_of("safe-risky", "--paused", "maze", *more)) as user:
        assert "1 of 2 · Safe" in user.text
        for _ in range(12):
            if "pgdn step" in user.text:
                await user.press("pagedown")
        await user.see("pgdn time-lapse")
        await user.press("pagedown")
        await user.see("pgdn next: Maze")
        await user.press("pagedown")
        await user.see("2 of 2 · Maze")
        await user.press("N")
        await user.see("This is the last scenario")
        await user.press("pageup")
        await user.see("1 of 2 · Safe")
        assert (user.view.scene.number, len(user.app.screen_stack)) == (0, 2)


async def test_a_theme_and_a_speed_hold_for_one_start():
    async with using(app_of("safe-risky", "--paused", "--theme", "Light", "--speed", "8")) as user:
        assert (user.app.theme, "8 steps/s" in user.text) == ("textual-light", True)
        await user.press("l")
        await user.see("time-lapse ·")
        await user.press("l")
        await user.see("paused · 8 steps/s")
    assert (read_preferences().theme, read_preferences().speed) == (None, None)


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["maze", "clif"], "Did you mean 'cliff'"),
        (["--theme", "ligt"], "Did you mean 'light'"),
        (["maze", "--speed", "quick"], "--speed: 'quick' is no speed"),
        (["maze", "--speed", "full", "--paused"], "Leave out --paused"),
        (["safe-risky", "maze", "--policy", "safe"], "maze: "),
    ],
)
def test_mistakes_are_found_before_the_talk_begins(arguments, advice):
    with pytest.raises(mctui.InputError, match=advice):
        app_of(*arguments)


async def test_the_keypad_works_in_the_lab_and_in_a_dialog():
    async def keypad(*codes):
        for code in codes:
            for key in XTermParser().feed(f"\x1b[{code}u"):
                user.app.post_message(key)
            await user.settle()

    async with using(lab_app("maze")) as user:
        await keypad(57413, 57413, 57412)  # + + -
        await user.see("4 steps/s")
        await user.press("g")
        await keypad(57400, 57409, 57404)  # 1.5
        await user.press("e")
        await keypad(57400, 57414)  # 1 enter
        await user.see("episode 15")


async def test_a_colon_opens_all_commands():
    async with using(lab_app("maze")) as user:
        await user.press("colon", *"export")
        await user.see("Key: E")


def test_every_command_has_a_key_that_vs_code_passes_on():
    for module in pkgutil.walk_packages(mctui.ui.__path__, "mctui.ui."):
        for value in vars(importlib.import_module(module.name)).values():
            if isinstance(value, type) and issubclass(value, DOMNode) and value.__module__ == module.name:
                bindings = list(Binding.make_bindings(value.BINDINGS))
                passed = {it.action for it in bindings if it.key not in KEPT_BY_VS_CODE}
                assert "BINDINGS" not in vars(value) or passed == {it.action for it in bindings}, value


async def test_the_list_goes_on_from_two_learners_side_by_side():
    async with using(app_of("safe-risky", "maze", "--paused")) as user:
        await user.press("V")
        await user.see("Exploring starts or none")
        await user.press("enter")
        await user.see("B: no exploring starts")
        assert "1 of 2 · Safe" in user.text
        await user.press("N")
        await user.see("2 of 2 · Maze")
        assert len(user.app.screen_stack) == 2
