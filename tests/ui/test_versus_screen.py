"""Two learners side by side, and temporal differences in the ordinary lab."""

import mctui
from mctui.engine.method import options
from mctui.episodes.reading import load_episodes
from mctui.lab.recorded_scenario import replay_scenario
from mctui.lab.versus.matchup import matchup
from mctui.storage.data_folder import kept_runs
from mctui.ui.app import MctuiApp
from mctui.ui.pictures.grid.paths import route_of
from tests.support.piloting import lab_app, using

CORRIDOR = """
map = "S...G"
gamma = 0.5
tiles.G = { reward = 8, then = "end" }
policies.east = { "0,0" = "right", "0,1" = "right", "0,2" = "right", "0,3" = "right" }
method = { starts = "scenario", step_size = 1, policy = "east" }
"""


def versus_app(source, **differences):
    scenario = mctui.load(source)
    return MctuiApp(
        lambda app: app.open_versus(matchup(scenario, scenario.method, differences), 1, paused=True)
    )


async def test_one_waits_while_the_other_updates_and_both_go_back(write):
    async with using(versus_app(write(CORRIDOR), algorithm="td")) as user:
        await user.press("e", *"nnnnnn")
        for text in ("A: Monte Carlo", "B: TD(0)", "Waiting for the episode to end", "the same episodes"):
            assert text in user.text
        assert "Q = 0 + 1 × (0 + 0.5 × 8 − 0) = 4" in user.text
        await user.see("Q error 0 · policy worth 1 ")  # 8 after three steps
        await user.press("b")
        assert "Update (0,1, right)" in user.text


async def test_the_lab_offers_rivals_and_is_still_there_afterwards():
    async with using(lab_app("cliff")) as user:
        await user.press("e", "V")
        await user.see("Sarsa or Q-learning")
        await user.press("1")
        await user.go_to(3000)
        await user.see("policy worth −17")
        await user.see("policy worth −13")
        assert "Return of each episode" in user.text
        sarsa, q_learning = (
            {it.view.model.states[step.state] for step in route_of(it.view.model, it.view.tables)}
            for it in user.app.screen.panes
        )
        assert q_learning == {"3,0", *(f"2,{column}" for column in range(12))}
        assert sarsa >= {f"0,{column}" for column in range(3, 9)}
        await user.press("escape")
        assert user.view.scene.finished == 1
    assert sorted(run.episodes for run in kept_runs()) == [1, 3000, 3000]


async def test_a_typed_rival_is_checked_and_has_a_command():
    async with using(lab_app("restaurant")) as user:
        await user.press("V")
        await user.see("Type your own")
        await user.press("end", "enter")
        await user.enter("lambda=0.5")
        assert "belongs to sarsa" in user.text
        await user.enter(" algorithm=sarsa")
        await user.see("B: Sarsa(0.5)")
        await user.press("y")
        await user.see("mctui restaurant --seed 1 --versus algorithm=sarsa")


async def test_a_start_clicked_in_either_pane_is_for_both_and_each_has_its_inspector():
    async with using(versus_app("safe-risky", algorithm="q-learning")) as user:
        await user.press("m")
        await user.click(" safe ", shift=(41, 0))
        await user.press("e", "m", "t")
        await user.see("exact: optimal")
        assert [pane.view.tables.q["s0"]["safe"] for pane in user.app.screen.panes] == [4.6, 1]
        await user.click(" safe ", shift=(41, 0))
        await user.see("All 1 target")
        await user.press("enter")
        await user.see("Update (s0, safe)")
        await user.press("tab", "i")
        await user.see("Returns, latest first")


async def test_a_recording_is_learned_by_both(write):
    recorded = load_episodes(str(write("(A, go, 0) -> (B, go, 0) -> end\n(B, go, 6) -> end", "a.txt")))
    agent = mctui.Agent(replay_scenario(recorded, "a.txt", {"step_size": 0.5}), 0)
    async with using(MctuiApp(lambda app: app.open_agent(agent, paused=True))) as user:
        await user.press("V")
        await user.see("Monte Carlo or")
        await user.press("1", "f", "e", "e", "e")
        await user.see("That was the last episode.")
        assert [pane.view.tables.q["B"]["go"] for pane in user.app.screen.panes] == [3, 3]
        await user.press("m")
        await user.see("These episodes are a recording")


async def test_traces_fade_along_the_trail(write):
    async with using(lab_app(write(CORRIDOR.replace("0.5", "1")), algorithm="td", lambda_=0.4)) as user:
        await user.press(*"nnnnnn")
        [row] = [line for line in user.lines() if "@" in line]
        assert [mark for mark in row if mark in "·•●"] == ["·", "•", "●"]  # 0.16, 0.4 and 1
        assert "target" in user.text


async def test_every_setting_is_in_sight_on_a_small_screen():
    async with using(lab_app("cliff")) as user:
        await user.press("s")
        assert [it.name for it in options() if f" {it.name} " not in user.text] == []
        await user.press("down", "space", *["down"] * 8, "space", "right", "left", "enter")
        assert user.view.frame.method.algorithm_name == "Sarsa(0.5)"
