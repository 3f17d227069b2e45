import json
import shlex

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mctui
from mctui.engine.rounds import schedule
from mctui.engine.rounds.evidence import Returns, pooled
from mctui.engine.solver.assessment import Truth
from mctui.lab.lab import Lab
from mctui.lab.playback.scene import Phase
from tests.support.piloting import lab_app, using
from tests.support.worlds import fingerprint, round_methods, scenarios

ROOM = (
    'step_reward = -1\ntiles.G = { then = "end" }\nmap = """\nS.......\n' + "........\n" * 6 + '.......G\n"""'
)
SNAKE = (
    "S" + "." * 19 + "\n" + "".join(f"{'#' * 19}.\n{'.' * 20}\n.{'#' * 19}\n{'.' * 20}\n" for _ in range(4))
)
MACHINE = """[states]
new = { run = { to = "worn", reward = 5 } }
worn = { run = { to = "worn", reward = 1 }, fix = { to = "new", reward = -2 } }
"""


def worth(agent):
    return Truth(agent.scenario, agent.method).policy_value(agent.estimates)


def test_the_default_run_finds_the_shortest_way_and_says_how_to_repeat_it(cli, write):
    report = json.loads(cli("run", write(ROOM).name, "--json")[1])
    assert (report["policy_value"], report["stop_reason"], report["method"]["improve"]) == (
        -14,
        "settled",
        "round",
    )
    again = json.loads(cli(*shlex.split(report["repeat"])[1:], "--json")[1])
    assert (again["q"], again["n"], again["policy"]) == (report["q"], report["n"], report["policy"])
    assert mctui.Agent(mctui.load("a.toml"), report["seed"]).run().q.as_dict() == report["q"]
    assert "hardly improve any more.\nTo repeat this run: mctui run" in cli("run", "a.toml")[1]


def test_a_long_corridor_is_searched_first(world):
    maze = world(f'step_reward = -1\ntiles.G = {{ then = "end" }}\nmap = """\n{SNAKE[:-2]}G\n"""')
    assert worth(mctui.Agent(maze, seed=1).run()) == -(9 * 19 + 16)


def test_a_world_with_no_end_is_learned_under_a_discount_and_refused_without(world):
    agent = mctui.Agent(world(MACHINE), seed=1, gamma=0.9).run()
    assert agent.policy["worn"] == ["fix"]
    assert agent.v["new"] == pytest.approx((5 - 0.9 * 2) / (1 - 0.81))
    with pytest.raises(mctui.InputError, match="no end and gamma is 1"):
        mctui.Agent(world(MACHINE)).run()
    with pytest.raises(mctui.InputError, match="no way leads from the start"):
        mctui.Agent(world(MACHINE + "island = { leave = {} }")).run()


def test_a_rare_prize_is_not_missed(world):
    lottery = world(
        "states.s = { sure = { reward = 1 }, bet = [{ p = 1e-4, reward = 3e4 }, { p = 0.9999 }] }"
    )
    assert [mctui.Agent(lottery, seed).run().policy["s"] for seed in range(3)] == [["bet"]] * 3


@pytest.mark.parametrize("seed", range(4))
def test_free_waiting_is_not_taken_for_a_way_to_the_prize(world, seed, monkeypatch):
    monkeypatch.setattr(schedule, "STEP_BUDGET", 5_000_000)
    text = 'states.s = { wait = { to = "s" }, go = [{ p = 0.5, reward = 1 }, { p = 0.5 }], quit = {} }'
    assert worth(mctui.Agent(world(text), seed).run()) == pytest.approx(0.5)


def test_a_spent_budget_is_said(cli, write, monkeypatch):
    monkeypatch.setattr(schedule, "STEP_BUDGET", 1_000_000)
    path = write("states.s = { a = { reward = 0.001, noise = 1 }, b = { noise = 1 } }")
    assert "the limit on steps" in cli("run", path)[1]
    assert json.loads(cli("run", path, "--json")[1])["steps"] <= 1_000_000


@pytest.mark.parametrize(
    ("text", "arguments", "improve"),
    [
        ("", ["--gamma", 0.5, "--seed", 1], "round"),
        ("", ["--episodes", 5], "episode"),
        ("", ["--visits", "first"], "episode"),
        ("", ["--log", "l.csv"], "episode"),
        ("episodes = 7\n", [], "episode"),
        ("method.epsilon = 0.1\n", [], "episode"),
        ("method.gamma = 0.5\n", [], "round"),
        ('episodes = 7\nmethod.step_size = "adaptive"\n', ["--improve", "round"], "round"),
    ],
)
def test_only_a_run_that_asks_for_nothing_is_by_rounds(cli, write, text, arguments, improve):
    report = json.loads(cli("run", write(text + "states.s.a.reward = 1"), *arguments, "--json")[1])
    assert (report["method"]["improve"], report["stop_reason"] == "settled") == (improve, improve == "round")


def test_an_agent_that_has_learned_keeps_its_method(world):
    agent = mctui.Agent(world("states.s.a.reward = 1")).run(3).run()
    assert (agent.method.improve, agent.episodes, agent.stop_reason) == ("episode", 10_003, "episodes")


@pytest.mark.parametrize("kind", ["table", "grid"])
def test_the_templates_get_the_default_run(cli, kind):
    cli("new", "w.toml", "--kind", kind)
    report = json.loads(cli("run", "w.toml", "--seed", 1, "--json")[1])
    assert (report["stop_reason"], report["policy_value"]) == (
        "settled",
        pytest.approx(report["optimal_value"], 0.01),
    )


@pytest.mark.parametrize(
    "option", [{"step_size": 0.1}, {"policy": "random"}, {"temperature": 1}, {"initial_q": 0}]
)
def test_options_without_a_meaning_in_rounds_are_refused(option):
    with pytest.raises(mctui.InputError, match="rounds"):
        mctui.Agent(mctui.load("gridworld"), improve="round", **option)


@given(scenarios, round_methods)
def test_the_policy_holds_still_within_a_round(scenario, method):
    agent = mctui.Agent(scenario, 1, **method)
    for _ in range(80):
        number, policy = agent.learner.rounds.progress.number, agent.policy.as_dict()
        agent.play()
        assert agent.policy.as_dict() == policy or agent.learner.rounds.progress.number == number + 1
    assert agent.learner.rounds.progress.number > 2


@given(scenarios, round_methods, st.integers(0, 90))
def test_a_saved_round_goes_on_as_if_it_had_never_stopped(tmp_path, scenario, method, episodes):
    agent = mctui.Agent(scenario, 1, **method).run(episodes)
    mctui.save(agent, tmp_path / "r.mctui", force=True)
    assert fingerprint(mctui.Agent(mctui.load(tmp_path / "r.mctui")).run(100)) == fingerprint(agent.run(100))


def test_old_returns_follow_a_common_change_and_go_when_contradicted(world):
    model = world("states.s = { a = {}, b = {} }").model

    def returns(a, b):
        return Returns(np.array([100.0, 100]), np.array([a, b]), np.array([99.0, 99]))

    shifted = pooled(model, returns(1, 2), returns(11.1, 11.9), 1e-12)
    assert (list(shifted.n), list(shifted.mean)) == ([200, 200], pytest.approx([11.05, 11.95]))
    contradicted = pooled(model, returns(1, 2), returns(12, 11), 1e-12)
    assert (list(contradicted.n), list(contradicted.mean)) == ([100, 100], [12, 11])


def test_the_end_of_a_round_is_a_beat_of_its_own_and_can_be_gone_back_over():
    lab = Lab(mctui.Agent(mctui.load("gridworld"), 1, improve="round").learner)
    while not (scene := lab.frame().scene).flips:
        before = scene
        lab.step()
    changed = np.flatnonzero(scene.tables.chosen != before.tables.chosen)
    assert (scene.phase, scene.flips) == (Phase.IMPROVING, set(scene.tables.model.pair_state[changed]))
    assert f"in {len(scene.flips)} states" in scene.lines[0]
    lab.back()
    assert (lab.frame().scene.tables.chosen == before.tables.chosen).all()


async def test_the_note_on_stale_returns_offers_rounds():
    async with using(lab_app("cliff", step_size="mean", gamma=0.95), (140, 45)) as user:
        await user.press("g")
        await user.enter("3000")
        await user.see("Press a to try learning in rounds")
        await user.press("a", "e")
        await user.see("round 1: 1 of 8")
        assert user.view.frame.method.improve == "round"
