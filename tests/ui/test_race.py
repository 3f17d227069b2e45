import asyncio
import random
import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st
from textual.widgets import Input

import mctui
from mctui.comparisons.runner import ComparisonRunner
from mctui.engine.solver.assessment import Truth
from mctui.lab.race import RaceRequest, suggestions
from mctui.ui.app import MctuiApp
from mctui.ui.compare.screen import RaceScreen
from mctui.ui.dialogs.basic import MessageDialog, PromptDialog
from mctui.ui.lab.screen import LabScreen

# `risky` is worth 2 and `safe` 1, but a few episodes often mislead.
GAMBLE = """
title = "[/] gamble"
episodes = 6
states.s = { safe = { reward = 1 }, risky = [{ p = 0.5, reward = 4 }, { p = 0.5 }] }
policies."[b]".s = "safe"
"""


def lab_on(scenario, **options):
    return MctuiApp(lambda app: app.open_agent(mctui.Agent(scenario, 1, **options), paused=True))


def text_of(app):
    return "\n".join(strip.text for strip in app.screen._compositor.render_strips())


async def until(condition):
    async with asyncio.timeout(30):
        while not condition():
            await asyncio.sleep(0.02)


async def finish(pilot):
    race = pilot.app.screen
    await until(lambda: race.standings and race.standings.comparison.complete)
    await pilot.pause()
    return race.standings.comparison


async def answer(pilot, text):
    pilot.app.screen.query_one(Input).value = text
    await pilot.press("enter")


async def test_it_races_at_once_and_opens_the_worst_and_the_best_seed(world):
    scenario = world(GAMBLE)
    app = lab_on(scenario, visits="every")
    async with app.run_test(size=(80, 24)) as pilot:
        await pilot.press("x")
        assert [one.name for one in (await finish(pilot)).variants] == ["visits=first", "visits=every"]
        await pilot.press("v", "3")
        comparison = await finish(pilot)
        vary = {"step_size": ["mean", "adaptive", 0.1]}
        alone = mctui.compare(scenario, vary=vary, seed=1, visits="every", jobs=1)
        assert [one.scores.tobytes() for one in comparison.variants] == [
            one.scores.tobytes() for one in alone.variants
        ]
        assert all(part in text_of(app) for part in ("[/] gamble", "✓ 60 runs", comparison.verdict[:70]))

        await pilot.click("RaceTable", offset=(10, 3))
        for key, worth in (("w", 1), ("b", 2)):
            await pilot.press(key)
            await until(lambda: app.screen.view.scene.finished == 6 and not app.screen.view.frame.work)
            view = app.screen.view
            assert (view.frame.method.step_size, view.frame.method.visits) == ("adaptive", "every")
            assert Truth(scenario, view.frame.method).policy_value(view.tables) == pytest.approx(worth)
            await pilot.press("escape")
            assert isinstance(app.screen, RaceScreen)


async def test_choosing_what_to_vary(world):
    app = lab_on(world(GAMBLE))
    async with app.run_test(size=(140, 45)) as pilot:
        await pilot.press("x", "v", "4")
        assert [one.name for one in (await finish(pilot)).variants] == [
            "visits=first",
            "visits=every",
            "visits=start",
        ]

        await pilot.press("v", "end", "enter")
        await answer(pilot, "epsilom=0")
        assert isinstance(app.screen, PromptDialog)
        assert "Did you mean 'epsilon'" in text_of(app)
        await answer(pilot, "policy = random, [b]  gamma=0.5")
        await pilot.press("s")
        await answer(pilot, "3")
        comparison = await finish(pilot)
        assert [list(one.final_policy_values) for one in comparison.variants] == [[1.5] * 3, [1] * 3]
        assert "policy=[b] gamma=0.5" in text_of(app)
        await pilot.press("i")
        assert isinstance(app.screen, MessageDialog)
        assert "No winner: the numbers that can be ranked are equal" in text_of(app)


async def test_keys_work_during_an_endless_race_and_escape_stops_it(world):
    app = lab_on(world(GAMBLE.replace("episodes = 6", "episodes = 1e15")))
    async with app.run_test(size=(80, 24)):
        # The pilot would wait for the processor to fall idle after each key.
        app.simulate_key("x")
        await until(lambda: getattr(app.screen, "standings", None))
        race = app.screen
        for key in ("down", "w", "c"):
            app.simulate_key(key)
        await until(lambda: "Error of Q" in text_of(app))
        assert (race.picked, race.runner.thread.is_alive()) == (1, True)
        assert "The verdict comes when all runs have finished." in text_of(app)
        app.simulate_key("escape")
        await until(lambda: not race.runner.thread.is_alive())
        assert isinstance(app.screen, LabScreen)


async def test_any_keys_at_any_size(world):
    app, chance = lab_on(world(GAMBLE)), random.Random(0)
    async with app.run_test() as pilot:
        await pilot.press("x")
        race = app.screen
        for size in [(20, 5), (200, 60), (40, 14), (110, 9)]:
            await pilot.resize_terminal(*size)
            await pilot.press(*chance.choices(["up", "down", "c"], k=2), "v", chance.choice("1234"))
            assert (await finish(pilot)).finished == race.runner.plan.runs


@pytest.mark.parametrize(
    ("name", "vary"),
    [
        ("safe-risky", "starts=sweep,scenario"),
        ("maze", "step_size=mean,adaptive,0.1"),
        ("random-walk", "algorithm=monte-carlo,td"),
        ("blackjack", "starts=random,focused"),
        ("one-state-loop", "off_policy=ordinary,weighted"),
    ],
)
def test_the_race_opens_on_what_the_world_is_about(name, vary):
    scenario = mctui.load(name)
    assert suggestions(scenario, scenario.method)[0][1] == vary


def test_a_live_environments_defaults_are_no_change_of_the_users(write):
    code = """
class Coin:
    actions = ["heads", "tails"]
    def reset(self): return 0
    def step(self, action): return 0, float(action == "heads"), True
"""
    agent = mctui.Agent(mctui.load(write(code, "coin.py")))
    assert suggestions(agent.scenario, agent.method)[0][0] == "How often should it act at random?"


@given(
    st.sampled_from([{}, {"policy": "random"}, {"temperature": 1}, {"starts": "focused"}, {"gamma": 0.5}]),
    st.sampled_from([{}, {"off_policy": "weighted", "epsilon": 1}, {"step_size": 0.3}]),
    st.integers(0, 7),
)
def test_every_suggestion_can_be_raced_and_then_repeated_in_the_lab(first, second, choice):
    scenario = mctui.load("restaurant")
    method = scenario.method.replace(first).replace(second)
    offered = [vary for _, vary in suggestions(scenario, method)]
    entry = RaceRequest(scenario, method, 3, offered[choice % len(offered)], "1", "4")
    results = ComparisonRunner(entry.plan()).run(threading.Event(), jobs=1).variants
    assert method in [result.method for result in results]
    for result in results:
        agent = mctui.Agent(scenario, 3, **entry.options_of(result.variant)).run(4)
        assert (agent.method, agent.learner.earned / 4) == (
            result.method,
            pytest.approx(result.mean_rewards[0]),
        )
