import shlex
from contextlib import suppress

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import mctui
from mctui.engine.solver.assessment import Truth
from mctui.formats.toml_files import BUNDLED
from mctui.lab.frame import Mode
from mctui.lab.repeat import versus_command
from mctui.lab.versus.matchup import matchup, read_differences, suggested_matchups
from mctui.lab.versus.versus_lab import VersusLab
from tests.support.worlds import fingerprint, methods, scenarios

CHAIN = """
gamma = 0.5
states.A.go = { to = "B" }
states.B.go = { to = "C" }
states.C.go = { reward = 8 }
method = { starts = "scenario", step_size = 1 }
"""
RIVALS = st.sampled_from(
    [
        {"algorithm": "sarsa"},
        {"algorithm": "sarsa", "n_steps": 3},
        {"algorithm": "sarsa", "lambda": 0.8},
        {"algorithm": "expected-sarsa"},
        {"algorithm": "q-learning"},
        {"algorithm": "monte-carlo", "visits": "every"},
        {"step_size": 0.3},
    ]
)
COMMANDS = st.one_of(
    st.sampled_from([VersusLab.step] * 3 + [VersusLab.end_episode, VersusLab.back, VersusLab.back_episode]),
    st.integers(0, 150).map(lambda episode: lambda versus: versus.go_to(episode)),
)


def open_versus(scenario, differences, seed=1, **options):
    scenario = mctui.load(scenario) if isinstance(scenario, str) else scenario
    return VersusLab(matchup(scenario, scenario.method.replace(options), differences), seed)


def any_versus(scenario, options, differences):
    with suppress(mctui.InputError):
        return open_versus(scenario, differences, **options)
    return assume(False)


def scenes(versus):
    versus.wait()
    return [side.frame.scene for side in versus.frame().sides]


def seen(versus):
    shown = [(it.number, it.rows, it.current, it.lines, it.tables.q_array.tobytes()) for it in scenes(versus)]
    return shown, [(side.last_update, side.mean_returns) for side in versus.frame().sides]


def test_monte_carlo_waits_for_the_end_while_td_creeps_back_from_the_goal(world):
    versus, film = open_versus(world(CHAIN), {"algorithm": "td"}), []
    for _ in range(8):
        versus.step()
        film.append([(len(it.rows), int(it.tables.n_array.sum())) for it in scenes(versus)])
    # Steps taken and updates made. The agents move together.
    assert film == [
        [(1, 0), (1, 0)],
        [(1, 0), (1, 1)],
        [(2, 0), (2, 1)],
        [(2, 0), (2, 2)],
        [(3, 0), (3, 2)],
        [(3, 1), (3, 3)],
        [(3, 2), (3, 3)],
        [(3, 3), (3, 3)],
    ]
    assert [it.tables.q_array.tolist() for it in scenes(versus)] == [[2, 4, 8], [0, 0, 8]]
    versus.end_episode()
    assert scenes(versus)[1].tables.q_array.tolist() == [0, 4, 8]
    for _ in range(3):
        versus.step()
    assert [side.last_update for side in versus.frame().sides] == [
        "",
        "Update (A, go):  N = 3,  Q = 0 + 1 × (0 + 0.5 × 4 − 0) = 2",
    ]


@given(scenarios, methods(), RIVALS, st.lists(COMMANDS, max_size=8))
def test_each_side_learns_as_it_would_alone_and_a_step_back_undoes_a_step(scenario, options, rival, commands):
    versus = any_versus(scenario, options, rival)
    for command in commands:
        command(versus)
        versus.wait()
    before = seen(versus)
    versus.step()
    versus.back()
    assert seen(versus) == before
    versus.restart(seed=5)
    versus.back_episode()
    assert seen(versus) == before

    versus.toggle_play()
    for _ in range(8):
        versus.tick()
        versus.shift_speed(1)
    versus.toggle_full_speed()
    for _ in range(5):
        versus.tick()
    versus.toggle_full_speed()
    [episodes] = {it.finished for it in scenes(versus)}
    for lab, method in zip(versus.labs, versus.matchup.methods, strict=True):
        alone = mctui.Agent(scenario, 1, **method.as_dict()).run(episodes)
        assert fingerprint(lab.learner) == fingerprint(alone.learner)


@given(scenarios, RIVALS, st.sampled_from(["random", "scenario", "focused"]), st.sampled_from([1, 0.5]))
def test_under_a_fixed_policy_both_see_the_same_steps_at_the_same_time(scenario, rival, starts, gamma):
    versus = any_versus(scenario, {"policy": "random", "starts": starts, "gamma": gamma}, rival)
    versus.go_to(700)
    versus.wait()
    for tick in range(40):
        versus.take(0) if tick == 20 else versus.step()
        ours, theirs = ([(row.t, row.pair, row.reward) for row in it.rows] for it in scenes(versus))
        assert ours == theirs
    assert versus.frame().has_same_episodes


def test_different_episodes_are_not_called_the_same():
    versus = open_versus("random-walk", {"starts": "random"})
    versus.go_to(50)
    versus.wait()
    assert not versus.frame().has_same_episodes


def test_a_manual_start_is_given_to_both_and_plays_to_its_end():
    versus = open_versus("safe-risky", {"algorithm": "q-learning"})
    versus.set_mode(Mode.START)
    versus.take(1)
    while versus.delay is not None:
        versus.tick()
    assert [it.tables.q["s0"] for it in scenes(versus)] == [{"safe": None, "risky": 8}] * 2
    assert all(side.frame.asks for side in versus.frame().sides)


def test_the_chart_has_each_episodes_return_and_later_their_means():
    versus = open_versus("gridworld", {"algorithm": "q-learning"})
    versus.go_to(60)
    versus.wait()
    versus.go_to(13)
    versus.wait()
    for side, method in zip(versus.frame().sides, versus.matchup.methods, strict=True):
        agent = mctui.Agent(versus.matchup.scenario, 1, **method.as_dict())
        episodes = [agent.play() for _ in range(13)]
        returns = [sum(method.gamma**t * step.reward for t, step in enumerate(it)) for it in episodes]
        counts, means = zip(*side.mean_returns, strict=True)
        assert counts == (*range(1, 12), 13)
        assert means == pytest.approx([*returns[:11], sum(returns[11:]) / 2])


def test_the_cliffs_first_rivals_take_the_safe_path_and_the_edge():
    cliff = mctui.load("cliff")
    versus = VersusLab(suggested_matchups(cliff, cliff.method)[0][1], seed=1)
    versus.go_to(3000)
    worths = [Truth(cliff, it.tables.method).policy_value(it.tables) for it in scenes(versus)]
    assert (versus.matchup.names, worths) == (("Sarsa", "Q-learning"), pytest.approx([-17, -13]))
    sarsa, q_learning = (side.mean_returns[-1][1] for side in versus.frame().sides)
    assert sarsa > q_learning


@pytest.mark.parametrize("name", BUNDLED)
@pytest.mark.parametrize("options", [{}, {"algorithm": "sarsa", "lambda": 0.5}, {"policy": "random"}])
def test_every_suggestion_has_two_names_and_a_command_that_opens_it(name, options):
    scenario = mctui.load(name)
    suggested = suggested_matchups(scenario, scenario.method.replace(options))
    assert len(suggested) >= 3
    for _, rivals in suggested:
        assert len(set(filter(None, rivals.names))) == 2
    rivals = suggested[0][1]
    words = shlex.split(versus_command(scenario, rivals.methods, 1))[4:]
    flags = list(zip(words[::2], words[1::2], strict=True))
    first = scenario.method.replace({flag[2:]: value for flag, value in flags if flag != "--versus"})
    differences = read_differences(value for flag, value in flags if flag == "--versus")
    assert matchup(scenario, first, differences).methods == rivals.methods


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("cliff --versus epsilon", "expected NAME=VALUE"),
        ("cliff --versus epsilom=0.1", "Did you mean 'epsilon'"),
        ("cliff --versus epsilon=2", "a number from 0 to 1"),
        ("cliff --versus epsilon=0", "the same settings"),
        ("cliff --versus lambda=0.5", "lambda belongs to sarsa"),
        ("cliff --versus policy=nobody", "nobody"),
        ("cliff --versus step-size=0.1 --versus step_size=0.2", "given twice"),
        ("--versus td", "need a scenario"),
        ("cliff --versus Q-Learning --versus Step-Size=0.1", "terminal"),
    ],
)
def test_the_command_line_says_what_is_wrong(cli, words, message):
    status, _, text = cli(*words.split())
    assert (status, message in text) == (2, True), text
