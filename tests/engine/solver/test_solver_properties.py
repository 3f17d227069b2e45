"""The solver against brute force and Bellman's equations, on random models."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from mctui.engine.model import END
from mctui.engine.solver import chains, linear, policy_iteration
from mctui.engine.solver.elimination import eliminate
from mctui.engine.solver.process import process_of
from mctui.engine.solver.solution import evaluate, optimal
from tests.support.solver_models import best_values, models, policy_values, pure_policies

gammas = st.sampled_from([1, 1, 1, 0, 0.5, 0.9, 0.999999])
many = settings(max_examples=150)


def assert_same(found, expected):
    assert_allclose(found, expected, rtol=1e-9, atol=1e-9)


def check_optimum(model, gamma, epsilon=0):
    solution, expected = optimal(model, gamma, epsilon), np.array(best_values(model, gamma, epsilon))
    assert_same(solution.v_array, expected)
    assert model.by_state(np.logical_or, solution.chosen).all()
    assert not (solution.chosen & ~solution.best).any()
    valued = ~np.isnan(expected)
    for policy in [*pure_policies(model, solution.chosen), model.even_mix(solution.chosen)]:
        assert_same(np.array(policy_values(model, gamma, policy, epsilon))[valued], expected[valued])


@many
@given(models(), gammas)
def test_the_optimum_is_the_best_of_all_policies_and_every_listed_choice_attains_it(model, gamma):
    check_optimum(model, gamma)


@given(models(), gammas, st.sampled_from([0.25, 0.5, 1]))
def test_so_is_the_best_epsilon_soft_policy(model, gamma, epsilon):
    check_optimum(model, gamma, epsilon)


@given(models(), gammas)
def test_the_methods_for_large_models_agree_on_small_ones(model, gamma):
    with pytest.MonkeyPatch.context() as patch:
        for module in (chains, policy_iteration, linear):
            patch.setattr(module, "DENSE_STATES", 0)
        check_optimum(model, gamma)


@many
@given(models(most_states=6), gammas, st.data())
def test_a_fixed_policy_has_the_values_that_fractions_give(model, gamma, data):
    picks = np.array(data.draw(st.lists(st.booleans(), min_size=model.pair_count, max_size=model.pair_count)))
    policy = model.even_mix(picks | ~model.by_pair(model.by_state(np.logical_or, picks)))
    assert_same(evaluate(model, gamma, policy).v_array, policy_values(model, gamma, policy))


@given(models(most_states=6, ending=0.25))
def test_elimination_solves_the_same_equations(model):
    chain = process_of(model, 1).under(model.uniform_policy)
    assert_same(eliminate(chain), policy_values(model, 1, model.uniform_policy))


@given(models(most_states=20), st.sampled_from([0, 0.9, 0.999]), st.sampled_from([0, 0.1]))
def test_bellmans_equations_hold(model, gamma, epsilon):
    solution = optimal(model, gamma, epsilon)
    q = np.zeros(model.pair_count)
    for outcome, pair in enumerate(model.outcome_pair):
        to = model.next_state[outcome]
        q[pair] += model.chance[outcome] * (
            model.reward[outcome] + gamma * (to != END) * solution.v_array[to]
        )
    assert_same(solution.q_array, q)
    for state in range(model.state_count):
        own = q[model.pairs_of(state)]
        assert_same(solution.v_array[state], (1 - epsilon) * own.max() + epsilon * own.mean())
