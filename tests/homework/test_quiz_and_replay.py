"""Worksheets, and recorded episodes as a scenario for the lab."""

import re

import pytest

import mctui
from mctui.engine.scripts import placed_in_world, read_script
from mctui.episodes.reading import parse_episodes
from mctui.homework.worksheet import make_quiz
from mctui.lab.recorded_scenario import replay_scenario


def by_rule(episodes, gamma):
    """First, every and last visit's averages for each pair, straight from their definitions."""
    returns = {}
    for steps in episodes:
        seen = {}
        for t, (state, action, _) in enumerate(steps):
            seen.setdefault((state, action), []).append(
                sum(gamma**k * it[2] for k, it in enumerate(steps[t:]))
            )
        for pair, gs in seen.items():
            for kept, some in zip(returns.setdefault(pair, ([], [], [])), (gs[:1], gs, gs[-1:]), strict=True):
                kept += some
    return [[round(sum(gs) / len(gs), 6) for gs in rules] for rules in returns.values()]


@pytest.mark.parametrize("name", ["gridworld", "maze", "cliff", "frozen-lake", "racetrack"])
@pytest.mark.parametrize("seed", range(2))
def test_a_worksheet_is_possible_and_tells_the_rules_apart(cli, name, seed):
    world = mctui.load(name)
    episodes = list(parse_episodes(cli("quiz", name, "--seed", seed)[1]).episodes())
    assert len(episodes) == 3
    for steps in episodes:
        assert len(placed_in_world(world.model, read_script(world.model, steps)).outcomes) <= 20
    assert any(len(set(answers)) == 3 for answers in by_rule(episodes, world.gamma))


def test_the_seed_fixes_the_worksheet_and_the_key_follows_it(cli):
    sheet, other = (cli("quiz", "gridworld", "--seed", seed)[1] for seed in (1, 2))
    with_key = cli("quiz", "gridworld", "--seed=1", "--key")[1]
    assert sheet.partition("Episode 1")[2] != other.partition("Episode 1")[2]
    assert with_key.startswith(sheet)
    assert with_key.count("Worked solution") == 2


@pytest.mark.parametrize("name", ["restaurant", "gridworld", "blackjack", "frozen-lake"])
def test_a_worksheet_passes_with_the_values_of_its_key(cli, write, name):
    sheet = cli("quiz", name, "--seed=3", "--gamma=0.8")[1]
    key = cli("quiz", name, "--seed=3", "--gamma=0.8", "--key")[1].partition("(a mistake)\n")[2]
    rows = [re.split(r"\s{2,}", line.strip()) for line in key.partition("\n\n")[0].splitlines()]
    answers = "\n".join(f"{row[0]} = {row[1]}" for row in rows)
    assert cli("estimate", write(sheet, "sheet.txt"), "--check", answers)[0] == 0
    assert mctui.estimate(sheet).method.gamma == 0.8


def test_the_key_says_where_the_rules_cannot_differ(cli):
    assert "No short episodes" in cli("quiz", "safe-risky", "--seed=1", "--key", "--format=latex")[1]


def test_a_world_without_an_end_gives_cut_episodes_with_odd_names(world):
    quiz = make_quiz(world('[states."a; b"]\n"x -> y" = { to = "a; b", reward = 1, noise = 1 }'), seed=1)
    recorded = parse_episodes(quiz.episodes())
    assert list(recorded.episodes()) == [walk.steps for walk in quiz.walks]
    assert recorded.cuts.all()


def replayed(text, world=None, **options):
    scenario = replay_scenario(parse_episodes(text), "e.txt", options, world)
    return scenario, mctui.Agent(scenario, seed=0).run()


def test_a_replay_learns_its_episodes_on_the_transitions_seen():
    scenario, agent = replayed("(A, x, 2) (B, x, 4)\n(A, x, 4) (B, x, 0)\n(A, x, 1) ...", gamma="0.5")
    assert scenario.recorded
    assert (agent.episodes, agent.cut) == (3, 1)
    assert agent.q.as_dict() == {"A": {"x": pytest.approx(3)}, "B": {"x": 2}}
    assert scenario.model.chance[scenario.model.outcomes_of(0)].tolist() == pytest.approx([2 / 3, 1 / 3])


def test_a_replay_takes_a_stated_discount_before_the_worlds():
    agent = replayed("γ = 0.5\n(s0, safe, 1) (s1, proceed, 4)", mctui.load("safe-risky"))[1]
    assert agent.q["s0"]["safe"] == 3


def test_a_replay_in_blackjack_takes_gymnasiums_names():
    agent = replayed("[((13, 1, True), 1, 0), ((17, 1, False), 0, -1)]", mctui.load("blackjack"))[1]
    assert agent.q["13,A,soft"]["hit"] == agent.q["17,A,hard"]["stick"] == -1


def test_a_replay_without_actions():
    assert replayed("A+1 -> A+2", visits="every")[1].v["A"] == 2.5


def test_a_replay_in_a_world_keeps_episodes_that_it_could_not_produce():
    scenario, agent = replayed("(s0, safe, 1) (s1, proceed, 4)\n(s0, risky, 77)", mctui.load("safe-risky"))
    assert [script.outcomes is not None for script in scenario.opening] == [True, False]
    assert agent.q["s0"] == {"safe": pytest.approx(4.6), "risky": 77}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("(s0, saef, 1)", "Did you mean 'safe'?"),
        ("Episode 7: (s9, safe, 1)", "episode 7, t = 0: unknown state 's9'. Choose from"),
        ("(s0, safe, 1, s1) (s0, proceed, 4, end)", "state = next_state"),
        ("s0+1", "several actions"),
        ("(s0, safe, 1)", "needs a terminal"),
    ],
)
def test_the_replay_command_refuses(cli, write, text, words):
    status, _, message = cli("replay", write(text, "e.txt"), "--scenario", "safe-risky")
    assert status == 2
    assert words in message
