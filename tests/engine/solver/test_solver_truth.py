"""What stands beside an estimate, and how an agent is judged by it."""

import math

import numpy as np
import pytest

import mctui
from mctui.engine.solver.assessment import Truth

FORK = """
states.A.go = { to = "B" }
states.B = { good = { reward = 10 }, bad = { reward = 0 } }
policies.bad.B = "bad"
"""


def judged(scenario, episodes, **options):
    agent = mctui.Agent(scenario, seed=1, **options)
    for steps in episodes:
        agent.learn(steps)
    return Truth(scenario, agent.method), agent.estimates


@pytest.mark.parametrize(
    ("options", "name", "q"),
    [
        ({}, "optimal", 10),
        ({"epsilon": 0.4, "decay": 10}, "optimal", 10),
        ({"epsilon": 0.4, "off_policy": "weighted"}, "optimal", 10),
        ({"epsilon": 0.4}, "best ε-soft", 8),
        ({"temperature": 10}, "current softmax policy", 10 * math.e / (math.e + 1)),
        ({"policy": "random"}, "random policy", 5),
        ({"policy": "bad", "epsilon": 0.4}, "ε-soft bad policy", 2),
        ({"policy": "bad", "epsilon": 0.4, "off_policy": "ordinary"}, "bad policy", 0),
    ],
)
def test_each_method_has_its_own_exact_values(world, options, name, q):
    truth, estimates = judged(world(FORK), [[("B", "good", 10, 1)], [("B", "bad", 0, 1)]], **options)
    assert (truth.name, truth.values(estimates).q["A"]["go"]) == (name, pytest.approx(q))
    assert truth.optimal.start_value == 10


def test_nothing_is_right_before_the_first_return(world):
    truth, estimates = judged(world(FORK), [])
    assessment = truth.assess(estimates)
    assert (assessment.policy_value, assessment.optimal_value) == (5, 10)
    assert math.isnan(assessment.rms_error)
    assert not assessment.right.any()
    assert not truth.is_optimal(estimates)


def test_the_error_is_over_tried_pairs(world):
    truth, estimates = judged(world(FORK), [[("A", "go", 0), ("B", "bad", 0)]])
    assessment = truth.assess(estimates)
    assert assessment.rms_error == pytest.approx(math.sqrt((10**2 + 0**2) / 2))
    assert (assessment.policy_value, assessment.right.tolist()) == (0, [True, False])


def test_infinite_values_stay_out_of_the_error(world):
    scenario = world('states.A = { spin = { to = "A", reward = 1 }, leave = { reward = 3 } }')
    truth, estimates = judged(scenario, [[("A", "spin", 1), ("A", "leave", 1)]])
    assessment = truth.assess(estimates)
    assert (assessment.rms_error, assessment.policy_value) == (2, np.inf)


def test_best_actions_that_circle_for_ever_are_not_optimal(world):
    scenario = world('states.A = { wait = { to = "A" }, leave = { reward = 1 } }')
    truth, circling = judged(scenario, [[("A", "wait", 1)]])
    assert not truth.assess(circling).right.any()
    assert not truth.is_optimal(circling)
    assert truth.is_optimal(judged(scenario, [[("A", "wait", 0), ("A", "leave", 1)]])[1])
