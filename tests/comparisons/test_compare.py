import csv
import io
import json
import math
import os
import pickle
import shlex
import signal
import subprocess
import sys
import threading
from xml.etree import ElementTree

import numpy as np
import pytest

import mctui
from mctui.comparisons import local
from mctui.comparisons.plan import checkpoints, make_plan
from mctui.comparisons.runner import ComparisonRunner
from mctui.engine.solver.assessment import Truth

# Half of all first episodes leave `stay` as the only tried action, which never ends.
TRAP = 'states.s = { stay = { to = "s", reward = -1 }, leave = { reward = 1 } }\nmethod.max_steps = 5'


def report(cli, *arguments):
    status, text, _ = cli("compare", *arguments, "--json")
    assert status == 0
    return json.loads(text)


def test_safe_or_risky_by_hand(cli):
    first, second = report(
        cli, *shlex.split("safe-risky --vary gamma=0.9,0.5 --seeds 3 --seed 7 --episodes 3")
    )["variants"]
    assert (first["seeds"], first["episodes"], second["method"]["gamma"]) == ([7, 8, 9], [1, 2, 3], 0.5)
    assert first["policy_value"] == dict.fromkeys(["mean", "low", "high"], pytest.approx([4.6, 8, 8]))
    assert second["reward"]["mean"] == [1 + 0.5 * 4, 8, 4]
    assert first["rms_error"]["mean"] == pytest.approx([0, 0, 0])
    assert first["final_policy_values"] == [8, 8, 8]
    assert first["episodes_to_optimum"] == {"median": 2, "low": None, "high": None, "by_seed": [2, 2, 2]}


def test_checkpoints_are_round_and_few():
    assert checkpoints(120, 5) == (1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 70, 100, 120)
    assert checkpoints(100, 90_000) == (1, 3, 10, 30, 100)
    assert checkpoints(1, 5) == (1,)
    assert len(checkpoints(10**15, 5)) < 100


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("restaurant", {}),
        ("restaurant", {"gamma": 0.5}),
        ("frozen-lake", {"step_size": "mean", "initial_q": 1}),
        ("frozen-lake", {"epsilon": 0.2, "starts": "scenario"}),
        ("frozen-lake", {"temperature": 0.1}),
        ("book-grid", {"policy": "random", "visits": "every"}),
        ("book-grid", {"starts": "focused"}),
        ("corner-grid", {"epsilon": 0.3, "off_policy": "weighted"}),
    ],
)
def test_every_point_is_that_of_a_single_run(name, options):
    scenario = mctui.load(name)
    [result] = mctui.compare(scenario, seeds=2, seed=4, episodes=700, jobs=1, **options).variants
    for seed, scores in zip((4, 5), result.scores, strict=True):
        agent = mctui.Agent(scenario, seed, **options)
        truth = Truth(scenario, agent.method)
        for count, score in zip(result.episodes, scores, strict=True):
            earned, more = agent.learner.earned, count - agent.episodes
            exact = truth.assess(agent.run(more).estimates)
            expected = exact.policy_value, exact.rms_error, (agent.learner.earned - earned) / more
            assert score[["policy_value", "rms_error", "reward"]].item() == pytest.approx(expected, abs=1e-11)
            assert score["optimal"] == (agent.method.is_control and truth.is_optimal(agent.estimates))


@pytest.mark.parametrize("saved", [False, True])
def test_run_repeats_a_seed_to_the_last_bit(cli, saved):
    scenario = "a.mctui" if saved else "frozen-lake"
    cli("run", "frozen-lake", "--episodes", 50, "--seed", 1, "--save", "a.mctui")
    shared = ("--episodes", 400, "--visits", "every")
    variant = report(cli, scenario, "--vary", "step-size=mean,0.1", "--seeds", 3, "--seed", 5, *shared)[
        "variants"
    ][1]
    alone = json.loads(cli("run", scenario, "--step-size", 0.1, "--seed", 7, "--json", *shared)[1])
    assert (variant["final_policy_values"][2], variant["method"]) == (alone["policy_value"], alone["method"])


def test_a_grid_of_combinations_is_the_same_from_python(cli):
    printed = report(
        cli,
        *shlex.split("maze --vary visits=first,every --vary epsilon=0,1/4 --seeds 2 --seed 1 --episodes 20"),
    )
    vary = {"visits": ("first", "every"), "epsilon": np.array([0, 0.25])}
    assert mctui.compare(mctui.load("maze"), vary=vary, seeds=2, seed=1, episodes=20).as_dict() == printed
    grid = [(one["method"]["visits"], one["method"]["epsilon"]) for one in printed["variants"]]
    assert grid == [("first", 0), ("first", 0.25), ("every", 0), ("every", 0.25)]


def test_a_policy_that_never_ends_is_counted_and_not_dropped(world):
    # A start in `stay` is followed by `stay` alone, so `leave` remains untried.
    scenario = world(TRAP + '\nmethod.initial_policy = "p"\npolicies.p.s = "stay"')
    comparison = mctui.compare(scenario, seeds=20, seed=0, episodes=1)
    stuck = [mctui.Agent(scenario, seed).play().cut for seed in range(20)]
    [variant] = comparison.as_dict()["variants"]
    assert 0 < sum(stuck) < 20
    assert variant["final_policy_values"] == [None if cut else 1 for cut in stuck]
    assert variant["episodes_to_optimum"]["by_seed"] == [None if cut else 1 for cut in stuck]
    assert variant["policy_value"] == {"mean": [None], "low": [None], "high": [None]}
    assert (variant["seeds_with_finite_value"], variant["cut"]) == ([20 - sum(stuck)], sum(stuck))
    assert f"in {sum(stuck)} of 20 seeds the policy may never end" in repr(comparison)
    assert [stuck[seed] for seed in comparison.variants[0].worst_and_best()] == [True, False]


def test_the_optimum_counts_as_reached_only_when_it_is_kept(world):
    noisy = world("states.s = { a = { reward = 0.3, noise = 1 }, b = { noise = 1 } }")
    [result] = mctui.compare(noisy, seeds=12, seed=0, episodes=30).variants
    relapses = 0
    for seed, needed in zip(result.seeds, result.episodes_to_optimum, strict=True):
        agent = mctui.Agent(noisy, seed)
        right = [list(agent.run(count - agent.episodes).policy["s"]) == ["a"] for count in result.episodes]
        assert needed == min((n for at, n in enumerate(result.episodes) if all(right[at:])), default=math.inf)
        relapses += right != sorted(right)
    assert relapses


def test_the_summary_tells_apart_only_what_differs(cli):
    _, alike, _ = cli("compare", *shlex.split("restaurant --vary visits=first,every --seed 1 --episodes 200"))
    assert "\nThe variants did equally well in every seed.\n  Policy value: equal in every seed." in alike
    assert "best with" not in alike
    _, unlike, _ = cli(
        "compare", *shlex.split("maze --vary step_size=mean,adaptive --seed 1 --episodes 3000")
    )
    assert "Error of Q: best with adaptive step (in 20 of 20 seeds)." in unlike
    assert "Exact value of the policy" in unlike
    assert max(map(len, unlike.split("± is")[0].splitlines())) <= 80


def test_a_plain_case_has_a_winner_or_says_how_many_seeds_it_takes(cli):
    race = [
        "frozen-lake",
        "--vary",
        "step-size=adaptive,0.0001,0.0002,0.0003,0.0004",
        "--episodes",
        "3000",
        "--seed",
        "1",
    ]
    assert (
        report(cli, *race, "--seeds", 10)["verdict"]
        == "The agent learns a better policy with adaptive step than with any other."
    )
    # Half of 5% among 20 claims is 1/800. Twice 1/C(12, 6) is 1/462, and twice 1/C(14, 7) is 1/1716.
    few = report(cli, *race, "--seeds", 3)
    assert few["verdict"] == few["summary"][0] == "3 seeds are too few to name a winner: it takes at least 7."
    assert few["verdicts"][0]["seeds_needed"] == 7
    assert report(cli, *race, "--seeds", 7)["verdicts"][0]["ahead_of"] == [1, 2, 3, 4]


def test_rounding_is_no_error(world):
    exact = world('gamma = 0.7\nstates = { a.go = { to = "b", reward = 0.1 }, b.go.reward = 0.3 }')
    comparison = mctui.compare(exact, vary={"step_size": ["mean", 0.3]}, seed=0, episodes=400)
    assert "Error of Q: equal in every seed." in comparison.summary


def test_only_like_is_ranked_against_like():
    comparison = mctui.compare(mctui.load("restaurant"), vary={"gamma": [0.1, 1]}, seed=1, episodes=50)
    assert comparison.rankings == []
    assert "cannot be ranked" in comparison.verdict
    assert "different gammas" in repr(comparison)
    comparison = mctui.compare(mctui.load("restaurant"), vary={"epsilon": [0, 0.5]}, seed=1, episodes=50)
    assert [one["measure"] for one in comparison.as_dict()["verdicts"]] == ["policy_value", "reward"]


def test_csv_is_tidy_and_names_stay_text(cli, write):
    write('states.s = { a = { reward = 2 }, b = {} }\npolicies."=$x$".s = "a"\ntitle = "[/] $\\\\oops$"')
    arguments = (
        "compare",
        "a.toml",
        "--vary",
        "policy==$x$,random",
        "--seeds",
        2,
        "--seed",
        3,
        "--episodes",
        2,
    )
    rows = list(csv.DictReader(io.StringIO(cli(*arguments, "--csv", "--plot", "a.svg")[1])))
    assert [(row["policy"], row["seed"], row["episodes"], row["policy_value"]) for row in rows] == [
        (policy, seed, episodes, value)
        for policy, value in (("'=$x$", "2.0"), ("random", "1.0"))
        for seed in "34"
        for episodes in "12"
    ]
    assert ElementTree.parse("a.svg").getroot().tag.endswith("svg")
    assert cli(*arguments)[1].startswith("[/] $\\oops$: 2 episodes")


def test_the_figure_draws_the_means_and_never_replaces_a_file(cli, tmp_path):
    comparison = mctui.compare(mctui.load("safe-risky"), seeds=1, seed=0, episodes=3)
    assert list(comparison.figure().axes[0].lines[0].get_ydata()) == pytest.approx([4.6, 8, 8])
    arguments = ("compare", "safe-risky", "--episodes", 1, "--plot", "a.PNG")
    assert [cli(*arguments)[0], cli(*arguments)[0]] == [0, 2]
    assert (tmp_path / "a.PNG").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--vary epsilom=0,1", "Did you mean 'epsilon'"),
        ("--vary epsilon", "has no values"),
        ("--vary epsilon=", "has no values"),
        ("--vary epsilon=0,2", "epsilon must be a number from 0 to 1"),
        ("--vary epsilon=0.1 --vary epsilon=0.10", "the value 0.1 twice"),
        ("--vary epsilon=0,1 --epsilon 0.5", "both varied and fixed"),
        ("--vary epsilon=0,1 --temperature 1", "epsilon=1: temperature and epsilon"),
        ("--vary policy=random,missing", "unknown policy 'missing'"),
        ("--vary decay=1,2,3,4,5,6,7,8,9 --vary initial-q=1,2,3,4,5,6,7,8", "72 variants are too many"),
        ("--seeds 1e12", "seeds must be a whole number"),
        ("--episodes 0", "episodes must be a whole number"),
        ("--jobs 0", "jobs must be a whole number"),
        ("--jobs 2 --scheduler=", "Give only one"),
        ("--scheduler=", "must be an address"),
        ("--plot a.gif", ".png, .svg or .pdf"),
    ],
)
def test_refusals(cli, arguments, message):
    status, printed, said = cli("compare", "safe-risky", *arguments.split())
    assert (status, printed) == (2, "")
    assert message in said


def test_a_missing_extra_is_named_before_any_work(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib.figure", None)
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert "pip install matplotlib" in cli("compare", "maze", "--episodes", "1e15", "--plot", "a.png")[2]
    assert "pip install distributed" in cli("compare", "maze", "--scheduler", "unused")[2]


def test_ctrl_c_keeps_the_seeds_that_finished(cli, monkeypatch):
    run = local.TrialRunner.run

    def run_until_seed_3(self, variant, seeds, stopped):
        if seeds[0] == 3:
            signal.raise_signal(signal.SIGINT)
            while not stopped():
                threading.Event().wait(0.01)
        return run(self, variant, seeds, stopped)

    monkeypatch.setattr(local.TrialRunner, "run", run_until_seed_3)
    status, printed, said = cli("compare", *shlex.split("maze --seed 0 --episodes 9 --jobs 1 --json"))
    partial = json.loads(printed)
    assert (status, partial["complete"], partial["variants"][0]["seeds"]) == (130, False, [0, 1, 2])
    assert "Stopped after 3 of 20 runs" in said
    assert mctui.compare(mctui.load("maze"), seed=0, episodes=9, jobs=1).as_dict() == partial


def test_a_process_gives_the_same_bits_and_losing_it_loses_nothing(monkeypatch):
    plan = make_plan(mctui.load("blackjack"), {"starts": ["random", "focused"]}, 10, 0, 300)
    expected = ComparisonRunner(plan).run(threading.Event(), jobs=1).as_dict()
    send, asked, processes = local._send, [], []

    def kill_at_the_fifth_task(message, pipe):
        asked.append(message)
        if len(asked) == 1 + 5:  # the first message is the plan
            os.kill(processes[0].pid, signal.SIGTERM)
            processes[0].wait()
        send(message, pipe)

    # The thread here stands by, so that the process is sure to get its share.
    monkeypatch.setattr(local._Pool, "work_here", lambda pool: None)
    start = local._Pool._start
    monkeypatch.setattr(local._Pool, "_start", lambda pool: processes.append(start(pool)) or processes[0])
    monkeypatch.setattr(local, "_send", kill_at_the_fifth_task)
    assert ComparisonRunner(plan).run(threading.Event(), jobs=2).as_dict() == expected
    assert abs(processes[0].returncode) == signal.SIGTERM


def test_a_policy_that_never_reaches_a_reward_is_worth_exactly_zero():
    [variant] = mctui.compare(mctui.load("maze"), seeds=20, seed=0, episodes=300, jobs=1).variants
    assert min(trial.scores["policy_value"].min() for trial in variant.trials) == 0  # no reward is negative


def test_a_process_ends_when_its_parent_has_gone():
    # Only its pipes tell it, as on Windows: its parent's id stays the same.
    pool = local._Pool(make_plan(mctui.load("safe-risky"), seeds=1, episodes=1e15))
    with pool._start() as process:
        try:
            process.load(pool._packed)
            local._send((0, range(1)), process.stdin)
            assert pickle.load(process.stdout) is None  # a heartbeat: it is at work
            process.stdout.close()
            assert process.wait(60) != 0
        finally:
            process.kill()


def test_a_small_comparison_does_not_import_scipy_stats():
    code = """
import sys, mctui
mctui.compare(mctui.load("safe-risky"), vary={"epsilon": [0, 1]}, episodes=5).as_dict()
print("scipy.stats" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).endswith("False\n")


def test_a_state_without_a_finite_value_does_not_hide_the_optimum(world):
    trap = world('states = { s = { a.reward = 1, b = {} }, pit.stay = { to = "pit", reward = -1 } }')
    [result] = mctui.compare(trap, seeds=1, seed=0, episodes=7, starts="sweep", max_steps=2).variants
    assert result.scores["optimal"].all()
