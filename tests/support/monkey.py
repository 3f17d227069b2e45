"""Random keys, clicks and resizes. For a long run: `python -m tests.support.monkey EVENTS [SEED]`."""

import asyncio
import os
import random
import sys
import tempfile
from collections import Counter
from contextlib import chdir
from functools import partial
from pathlib import Path

from textual import events
from textual.geometry import Size
from textual.keys import key_to_character

from mctui.course.files import LEVELS, open_course_file
from mctui.course.games import open_game
from mctui.formats.toml_files import BUNDLED
from mctui.lab.versus.matchup import matchup
from mctui.storage.loading import load
from mctui.ui.app import MctuiApp
from mctui.ui.course.game.screen import LevelScreen
from mctui.ui.course.lessons.screen import LessonScreen
from mctui.ui.course.puzzles.screen import PuzzleScreen
from tests.support.environments import Drawn, Field, Ladder, Wild, failing
from tests.support.piloting import app_of

KEYS = [
    *"nnneeefmmdbbBgtvicsrRuxyzwVNPElloph0123459",
    *["up", "down", "left", "right", "enter", "enter", "escape"] * 4,
    *[
        "space",
        "space",
        "tab",
        "shift+tab",
        "backspace",
        "plus",
        "minus",
        "question_mark",
        "slash",
        "add",
        "subtract",
        "comma",
        "full_stop",
    ],
    *[
        "left_square_bracket",
        "right_square_bracket",
        "pageup",
        *["pagedown"] * 3,
        "home",
        "end",
        "ctrl+s",
        "ctrl+e",
        "ctrl+r",
    ],
]
SIZES = [(20, 5), (21, 8), (40, 12), (60, 16), (80, 24), (80, 24), (120, 35), (140, 45), (200, 6), (25, 60)]
PASTES = ["A+3 -> B-4 -> end", "'awkward.toml'", "/no/such/file.toml", "[/]\x1b", "", "file://["]
AWKWARD = f'''
title = "{"長い名前 [/] " * 30}"
[states."{"状態" * 60}"]
"[b]{"é" * 90}" = [{{ p = 0.5, to = "🙂", reward = 1e100 }}, {{ p = 0.5, reward = -1e-30, noise = 1 }}]
stay = {{ to = "{"状態" * 60}", reward = 1 }}
[states."🙂"]
{chr(10).join(f'a{number} = {{ to = "🙂", reward = {-number} }}' for number in range(14))}
'''


def _open_versus(name, app):
    scenario = load(name)
    app.open_versus(matchup(scenario, scenario.method, {"algorithm": "sarsa", "lambda": 0.8}), seed=1)


def _open_puzzle(name, app):
    app.push_screen(PuzzleScreen(open_game(name)))


def _open_level(name, app):
    app.push_screen(LevelScreen.of(open_game(name)))


def _open_lesson(name, app):
    app.push_screen(LessonScreen.of(open_course_file("lesson", name)))


OPENINGS = [
    *(lambda app, name=name: app.open_source(name) for name in (*BUNDLED, "awkward.toml", "awkward.toml")),
    *[lambda app: None] * 5,
    *(lambda app, key=key: app.simulate_key(key) for key in "ppllllgggg"),
    *(
        partial(_open_versus, name)
        for name in ("cliff", "random-walk", "blackjack", "awkward.toml", "racetrack")
    ),
    ["safe-risky", "awkward.toml", "maze", "--paused"],
    ["random-walk", "cliff", "--versus", "sarsa", "--speed", "time-lapse"],
]
_ENVIRONMENTS = [Drawn, Ladder, Wild, Field, failing(400, KeyError("[/]"))]
LIVE_OPENINGS = [
    *(lambda app, env=env: app.open_lab(load(env), options={"max_steps": 200}) for env in _ENVIRONMENTS),
    *(partial(_open_versus, env) for env in _ENVIRONMENTS),
]
COURSE_OPENINGS = [
    *(partial(_open_puzzle, name) for name in ("1.1", "5.3", "6.4", "P3-K7QF")),
    *(partial(_open_level, name) for name in (*LEVELS, "W3-K7QF")),
    *(partial(_open_lesson, name) for name in ("improve", "q-not-v")),
]
OPENINGS += LIVE_OPENINGS + COURSE_OPENINGS


def _mouse(app, chance):
    x, y = (chance.randrange(side) for side in app.size)
    clicking = [events.MouseDown, events.MouseUp]
    for kind in chance.choice(
        [clicking, clicking, clicking, [events.MouseScrollDown], [events.MouseScrollUp]]
    ):
        app.post_message(kind(None, x, y, 0, 0, 1, False, False, False, x, y))


async def rampage(seed, count):
    """Returns how many events each kind of screen got. Raises whatever the app does."""
    chance, met = random.Random(seed), Counter()
    Path("awkward.toml").write_text(AWKWARD, "utf-8")
    opening = OPENINGS[seed % len(OPENINGS)]
    app = app_of(*opening) if isinstance(opening, list) else MctuiApp(MctuiApp.open_home)
    app.action_quit = lambda: None
    async with app.run_test(size=chance.choice(SIZES), notifications=True) as pilot:
        await pilot.pause()
        if callable(opening):
            opening(app)
        await pilot.pause(0.3)
        for _ in range(count):
            if not app.is_running or app._exception:
                break
            met[type(app.screen).__name__] += 1
            roll = chance.random()
            if roll < 0.03:
                app._driver._size = size = Size(*chance.choice(SIZES))
                app.post_message(events.Resize(size, size))
            elif roll < 0.04:
                app.post_message(events.Paste(chance.choice(PASTES)))
            elif roll < 0.25:
                _mouse(app, chance)
            else:
                key = chance.choice(KEYS)
                app.post_message(events.Key(key, key_to_character(key)))
            # Mostly quicker than the screen can answer, as a held key is.
            await (pilot.pause(0) if chance.random() < 0.1 else asyncio.sleep(0.001))
        await pilot.pause()
    return met


if __name__ == "__main__":
    total, first, per_app = Counter(), int(sys.argv[2]) if len(sys.argv) > 2 else 0, 400
    for seed in range(first, first + int(sys.argv[1]) // per_app):
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            os.environ["MCTUI_HOME"] = folder
            try:
                total += asyncio.run(rampage(seed, per_app))
            except Exception:
                print(f"seed {seed} crashed after {total.total():,} events")
                raise
    print(f"{total.total():,} events without a crash: {dict(total.most_common())}")
