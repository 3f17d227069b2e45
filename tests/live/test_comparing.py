"""Comparisons in a live environment, on this machine's cores and on a cluster."""

import json
import threading

import pytest

import mctui
from mctui.comparisons import local
from tests.comparisons.test_compare_cluster import local_cluster
from tests.support.environments import Field, Ladder

DOORS = """
import random

class Doors:
    actions = ["small", "large"]

    def reset(self):
        return "hall"

    def step(self, action):
        print("a step")
        return None, 1 if action == "small" else random.choice([0, 0, 9]), True
"""
ARGUMENTS = "compare", "doors.py", "--vary", "epsilon=0,0.5", "--seed", 1, "--episodes", 200


def test_the_verdict_rests_on_estimates_and_says_so(cli, write):
    write(DOORS, "doors.py")
    text = cli(*ARGUMENTS, "--jobs", 1, "--plot", "a.svg")[1]
    assert "learns a better policy with epsilon=0.5 than with epsilon=0" in text
    assert "Estimated value of the policy" in text
    assert not any(word in text for word in ("Exact", "error of Q", "optim", "a step"))
    explorer = json.loads(cli(*ARGUMENTS, "--jobs", 1, "--json")[1])["variants"][1]
    assert explorer["policy_value"]["low"][-1] < 3 < explorer["policy_value"]["high"][-1]
    assert cli(*ARGUMENTS, "--seeds", 2, "--csv")[1].startswith(
        "variant,epsilon,seed,episodes,policy_value,reward\n"
    )


def test_cores_and_a_cluster_give_the_same_report(cli, write, monkeypatch):
    write(DOORS, "doors.py")
    arguments = *ARGUMENTS, "--seeds", 4, "--json"
    alone = cli(*arguments, "--jobs", 1)[1]
    with monkeypatch.context() as patch:  # leave all the work to the other process
        patch.setattr(local._Pool, "work_here", lambda self: None)
        patch.setattr(local._Pool, "_run_here", None)
        assert cli(*arguments, "--jobs", 2)[1] == alone
    with local_cluster(1, processes=True) as cluster:
        assert cli(*arguments, "--scheduler", cluster.scheduler_address)[1] == alone
        write(DOORS.replace('print("a step")', "1 / 0"), "doors.py")
        status, _, message = cli(*arguments, "--scheduler", cluster.scheduler_address)
    assert (status, "doors.py, line 11: ZeroDivisionError" in message, "cluster" in message) == (
        2,
        True,
        False,
    )


@pytest.mark.parametrize("env", [Field, Ladder])
def test_a_seed_is_the_run_that_an_agent_makes(env):
    result = mctui.compare(mctui.load(env()), seeds=2, seed=7, episodes=150, jobs=1).variants[0]
    agent = mctui.Agent(mctui.load(env), 8).run(150)
    assert result.mean_rewards[1] == pytest.approx(agent.learner.earned / 150)


def test_an_object_that_cannot_be_copied_is_still_compared():
    env = Field()
    env.lock = threading.Lock()
    reports = [mctui.compare(mctui.load(it), seeds=3, seed=1, episodes=300, jobs=2) for it in (env, Field())]
    assert reports[0].as_dict() == reports[1].as_dict()
