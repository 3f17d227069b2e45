"""Temporal differences on given episodes: the kernel, the working in fractions, and the checks."""

import json
from collections import defaultdict
from fractions import Fraction
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mctui
from mctui.episodes.reading import parse_episodes
from mctui.formats.documents import typeset
from mctui.homework.checking.mistakes import TD_MISTAKES
from mctui.homework.worked_solution import worked_solution
from mctui.homework.working.monte_carlo import MonteCarloWorking
from mctui.homework.working.temporal_difference import TdWorking
from mctui.lab.recorded_scenario import replay_scenario

pytestmark = pytest.mark.filterwarnings("ignore:each episode is one step", "ignore:the end flag is never")

CHOICE = "(A,x,0) (B,good,8)\n(A,x,0) (B,bad,-4)\n(A,x,0) (B,bad,-4)"
LOOP = "(A,x,1) (B,x,2) (A,x,4) (C,x,8)"
HALVES = {"step_size": 0.5, "gamma": 0.5}

steps = st.tuples(st.sampled_from("ABC"), st.sampled_from("xy"), st.integers(-9, 9))
endings = st.sampled_from(["", " -> end", " -> A", " -> D", " -> D -> ...", " -> ..."])
episodes = st.lists(st.tuples(st.lists(steps, min_size=1, max_size=6), endings), min_size=1, max_size=4).map(
    lambda drawn: "\n".join(
        f"Episode {number}: " + " ".join(f"({s}, {a}, {r})" for s, a, r in its) + ending
        for number, (its, ending) in enumerate(drawn, 1)
    )
)
one_step = st.sampled_from(
    [{"algorithm": "sarsa"}, {"algorithm": "q-learning"}, {"algorithm": "expected-sarsa", "epsilon": 0.3}]
)
algorithms = one_step | st.sampled_from(
    [{"n_steps": 2}, {"n_steps": 9}, {"lambda_": 0.5}, {"lambda_": 1, "traces": "replacing"}]
).map(lambda options: {"algorithm": "sarsa", **options})
tables = st.sampled_from([None, "Q(A,x)=3, Q(B,y)=-2, Q(C,x)=1, Q(D,y)=5"])


@given(
    episodes,
    algorithms,
    st.sampled_from([0.5, 0.1, 1, "mean"]),
    st.sampled_from([0, 0.9, 1]),
    st.sampled_from(["seen", "x,y,z"]),
    tables,
    st.sampled_from([None, -2.5]),
)
def test_fractions_agree_with_the_kernel(text, algorithm, step_size, gamma, actions, initial, initial_q):
    options = {"step_size": step_size, "gamma": gamma, "initial_q": initial_q}
    result = mctui.estimate(text, **algorithm, **options, actions=actions, initial=initial)
    working = TdWorking(result.problem, result.keys)
    values = working.values(by_state=False) | working.values(by_state=True)
    for key, value, n in result.entries():
        assert key in values or not n
        assert value == pytest.approx(float(values.get(key, result.problem.start_value(key))), abs=1e-9)
    assert all(form(worked_solution(result)) for form in typeset.FORMATS.values())
    assert mctui.check(text, result.as_dict(), **algorithm, **options, actions=actions, initial=initial)


@given(episodes, st.sampled_from(["first", "every"]), st.sampled_from(["forward", "backward"]), tables)
def test_monte_carlo_in_either_order_and_from_a_table_agrees_too(text, visits, order, initial):
    result = mctui.estimate(text, visits=visits, order=order, initial=initial, **HALVES)
    values = MonteCarloWorking(result.recorded, result.problem.initial).values(result.method, by_state=False)
    assert all(isinstance(value, Fraction) for value in values.values())
    assert {key: result.q[key[0]][key[1]] for key in values} == pytest.approx(values)


@given(episodes, algorithms, st.sampled_from(["seen", "x,y,z"]))
def test_a_replay_learns_what_estimate_does(text, algorithm, actions):
    result = mctui.estimate(text, **algorithm, **HALVES, actions=actions)
    scenario = replay_scenario(parse_episodes(text), "e.txt", algorithm | HALVES, actions=actions)
    agent = mctui.Agent(scenario, seed=0).run()
    for (state, action), value, n in result.by_pair.entries():
        assert not n or agent.q[state][action] == pytest.approx(value)


def by_the_book(transitions, algorithm, slip=None, alpha=0.5, gamma=0.5):
    """A student's loop over (s, a, r, s′, a′, done), with the actions x and y."""
    q = defaultdict(float)
    for s, a, r, s2, a2, done in transitions:
        s2 = s if slip == "own-state" else s2
        best, mean = max(q[s2, "x"], q[s2, "y"]), (q[s2, "x"] + q[s2, "y"]) / 2
        later = {"sarsa": q[s2, a2], "q-learning": best, "expected-sarsa": 0.7 * best + 0.3 * mean}[algorithm]
        later = q[s2, a] if slip == "same-action" else 0 if slip == "reward-only" else later
        later = 0 if done and slip != "end-bootstraps" else later
        target = {"no-discount": r + later, "first-reward-discounted": gamma * (r + later)}.get(
            slip, r + gamma * later
        )
        old = q[s, a]
        q[s, a] = {
            "old-value-not-subtracted": old + alpha * target,
            "step-size-swapped": alpha * old + (1 - alpha) * target,
            "latest-target": target,
        }.get(slip, old + alpha * (target - old))
    return q


states, moves = st.sampled_from("ABC"), st.sampled_from("xy")


@given(
    st.lists(st.tuples(states, moves, st.integers(-9, 9), states, moves, st.booleans()), min_size=1), one_step
)
@pytest.mark.filterwarnings("ignore:the step at")
def test_loose_transitions_give_what_a_plain_loop_does(transitions, algorithm):
    q = by_the_book(transitions, algorithm["algorithm"])
    result = mctui.estimate(transitions, layout="sarsa", actions=["x", "y"], **algorithm, **HALVES)
    assert all(result.q[s][a] == pytest.approx(q[s, a]) for s, a, *_ in transitions)


def agents_log():
    chance, transitions, state = np.random.default_rng(1), [], "A"
    for _ in range(60):
        after, done = str(chance.choice(list("ABC"))), bool(chance.random() < 0.2)
        transitions.append(
            [state, str(chance.choice(["x", "y"])), int(chance.integers(-5, 9)), after, "x", done]
        )
        state = "A" if done else after
    for step, following in pairwise(transitions):
        step[4] = following[1]
    return transitions


@pytest.mark.parametrize(
    "slip",
    [
        "no-discount",
        "end-bootstraps",
        "reward-only",
        "own-state",
        "same-action",
        "first-reward-discounted",
        "old-value-not-subtracted",
        "step-size-swapped",
        "latest-target",
    ],
)
def test_a_slip_in_an_agent_is_named(slip):
    log, options = agents_log(), {"algorithm": "q-learning", "step_size": 0.3, "gamma": 0.5, "actions": "x,y"}
    assert mctui.check(log, by_the_book(log, "q-learning", alpha=0.3), layout="sarsa", **options)
    result = mctui.check(log, by_the_book(log, "q-learning", slip, alpha=0.3), layout="sarsa", **options)
    assert result.mistakes == [slip]
    assert TD_MISTAKES[slip].words in repr(result)


@pytest.mark.parametrize(
    ("text", "options", "answers", "name"),
    [
        ("A+1 B+2", {}, "A=3/4, B=1", "backward-order"),
        ("A+8 A+8 A+0", {}, "A=3", "stale-values"),
        ("A+0 B+0 C+8\nA+0 B+0 C+8", {"n_steps": 2}, "A=1, C=6", "bootstrap-discounted-once"),
        ("A+0 B+8\nA+2 B+4", {"lambda_": 0.25}, "A=2.5, B=4", "traces-without-gamma"),
        ("A+0 A+4 B+8", {"lambda_": 0.5}, "A=3, B=4", "other-traces"),
        ("A+0 C+0\nB+8 D+0", {"lambda_": 0.5}, "A=1/4, C=1, B=4", "traces-not-reset"),
        ("A+4 B+2 A ...", {}, "A=2, B=1", "cut-as-end"),
    ],
)
def test_slips_worked_on_paper(text, options, answers, name):
    assert name in mctui.check(text, answers, algorithm="td", **HALVES, **options).mistakes


@pytest.mark.parametrize(
    ("asked", "a_x", "name"),
    [("monte-carlo", "3/2", "q-learning"), ("q-learning", "-1/2", "sarsa"), ("sarsa", "3/2", "q-learning")],
)
def test_answers_for_another_algorithm_are_recognised(asked, a_x, name):
    result = mctui.check(CHOICE, f"A x={a_x}, B good=4, B bad=-3", algorithm=asked, **HALVES)
    assert name in result.mistakes
    assert f"--algorithm {name} --step-size 0.5" in repr(result)


def test_monte_carlo_and_batch_td_are_told_apart_both_ways():
    text = "P, 0, Q, 0\nQ, 2\nQ, 2\nQ, 2\nQ, 0"
    assert mctui.check(text, "P=6/5, Q=6/5").mistakes == ["batch-td"]
    assert mctui.check(text, "P=0, Q=6/5", algorithm="batch-td").mistakes == ["monte-carlo"]


def test_a_forgotten_algorithm_and_step_size_are_guessed():
    result = mctui.check(CHOICE, "A x=3/2, B good=4, B bad=-3", gamma=0.5)
    assert "--algorithm q-learning --step-size 0.5" in result.leads[0]


def test_a_pass_says_which_algorithms_would_pass_too():
    assert "q-learning" in mctui.check(LOOP, "C x=4", algorithm="sarsa", **HALVES).cannot_tell


@pytest.mark.parametrize(
    "text",
    [
        "(A, x, 2, B) (B, y, 4, A) (A, x, 2, B)",
        "(A, x, B, 2)\n(B, y, A, 4)\n(A, x, B, 2)",
        "A, x, 2, B\nB, y, 4, A\nA, x, 2, B",
        "(A, x, 2, B, y)\n(B, y, 4, A, x)\n(A, x, 2, B, y)",
        "s,a,r,s'\nA,x,2,B\nB,y,4,A\nA,x,2,B",
        "(A, x, 2) (B, y, 4) (A, x, 2) -> B",
        "(A, 2, B) (B, 4, A) (A, 2, B)",
        "(A, 2, B)\n(B, 4, A)\n(A, 2, B)",
    ],
)
def test_the_last_transition_bootstraps_in_every_notation(text):
    # A = 1, B = (4 + 1/2) / 2, and A = 1 + (2 + 9/8 − 1) / 2.
    assert mctui.estimate(text, algorithm="td", **HALVES).v.as_dict() == {"A": 33 / 16, "B": 9 / 4}


def test_a_flag_ends_an_episode_in_a_state_that_has_steps():
    log = [("A", "x", 2, "A", True), ("A", "x", 2, "A", True)]
    assert mctui.estimate(log, algorithm="q-learning", **HALVES).q["A"]["x"] == 1.5


def test_a_final_state_is_an_end_unless_it_has_a_starting_value():
    def v(initial):
        return mctui.estimate(
            "(A, 0, B) (A, 0, B)", algorithm="td", step_size=1, initial_q=7, initial=initial
        ).v["A"]

    assert (v(None), v("A=1, B=0"), v("B=3")) == (0, 0, 3)


def test_what_is_left_out_is_said(cli, write):
    path = write("(A, x, 1) (B, x, 2) -> A\n(A, x, 1) ...", "e.txt")
    output = cli("estimate", path, "--algorithm=sarsa", "--step-size=0.5", "--explain")[1]
    for words in (
        "next state is unknown: 1 step",
        "next action is unknown: 1 step",
        "left out: no next action",
    ):
        assert words in output


def test_a_scenario_gives_the_actions_and_gamma(cli, write):
    path = write("((2,0), up, -1) ((1,0), up, -1)\n((2,0), up, -1) ((1,0), up, -1)", "e.txt")
    report = json.loads(
        cli("estimate", path, "--algorithm=q-learning", "--step-size=0.5", "--scenario=cliff", "--json")[1]
    )
    assert report["q"]["2,0"] == {"up": -0.75, "right": 0, "down": 0, "left": 0}


def test_a_starting_table_may_be_an_array():
    initial = np.array([[1.0, 0], [5, 3], [0, 0]])
    result = mctui.estimate([(0, 0, 2, 1, False)], algorithm="q-learning", initial=initial, **HALVES)
    np.testing.assert_equal(np.asarray(result.q), [[2.75, 0], [5, 3], [0, 0]])


def test_the_worked_solution(cli, write):
    def lines(text, *options):
        output = cli(
            "estimate", write(text, "e.txt"), "--step-size=0.5", "--gamma=0.5", "--explain", *options
        )[1]
        return {" ".join(line.split()) for line in output.splitlines()}

    assert "0 Q(A, x) B 0 + 0.5 × max(4, −2) = 2 1 + 0.5 × (2 − 1) = 1.5" in lines(
        CHOICE, "--algorithm=q-learning"
    )
    assert "0 V(A) C 1 + 0.5 × 2 + 0.25 × 0 = 2 0 + 0.5 × (2 − 0) = 1" in lines(
        "A+1 B+2 C+4", "--algorithm=td", "--n-steps=2"
    )
    assert "V(A) 0 + 0.5 × 0.25 × 8 = 1" in lines("A+0 B+8", "--algorithm=td", "--lambda=0.5")


@pytest.mark.parametrize(
    ("text", "options", "words"),
    [
        (CHOICE, "--algorithm td", "--step-size"),
        (CHOICE, "--algorithm qlearning", "Did you mean 'q-learning'"),
        (CHOICE, "--algorithm model --step-size 0.5", "no effect"),
        (CHOICE, "--algorithm sarsa --step-size 0.5 --epsilon 0.1", "only expected-sarsa"),
        (CHOICE, "--algorithm q-learning --step-size 0.5 --n-steps 2", "belongs to sarsa"),
        (CHOICE, "--algorithm q-learning --step-size 0.5 --actions x,good", "unknown action 'bad'"),
        (CHOICE, "--algorithm q-learning --step-size 0.5 --initial A=1", "starts from Q"),
        (CHOICE, "--algorithm sarsa --step-size 0.5 --initial Q(B,GOOD)=1", "'GOOD' as 'good'"),
        (CHOICE, "--algorithm td --step-size 0.5 --initial A=1,b=2", "Did you mean 'B'"),
        (CHOICE, "--algorithm expected-sarsa --step-size 0.5 --epsilon 0.1", "--actions"),
        ("A+1 B+2", "--algorithm q-learning --step-size 0.5", "needs actions"),
        ("(A, x, 1, B) (C, x, 1, A)", "--algorithm sarsa --step-size 0.5 --lambda 0.5", "the state is 'C'"),
    ],
)
def test_refusals(cli, write, text, options, words):
    status, _, message = cli("estimate", write(text, "e.txt"), *options.split())
    assert status == 2
    assert words in message


@pytest.mark.parametrize("world", ["gridworld", "blackjack", "windy"])
@pytest.mark.parametrize("algorithm", ["td", "sarsa", "expected-sarsa", "q-learning", "batch-td", "model"])
def test_a_worksheet_passes_with_the_values_of_its_key(cli, write, world, algorithm):
    sheet = cli("quiz", world, "--seed=3", "--algorithm", algorithm)[1]
    key = cli("quiz", world, "--seed=3", "--algorithm", algorithm, "--key")[1].partition("(to compare)\n")[2]
    rows = [line.strip().split("  ") for line in key.partition("\n\n")[0].splitlines()]
    answers = "\n".join(f"{row[0]} = {next(filter(None, row[1:])).strip()}" for row in rows)
    options = ["--step-size=0.5"] * (algorithm not in ("batch-td", "model")) + ["--epsilon=0.2"] * (
        "expected" in algorithm
    )
    options += ["--scenario", world] * (algorithm in ("expected-sarsa", "q-learning"))
    assert (
        cli("estimate", write(sheet, "sheet.txt"), "--algorithm", algorithm, *options, "--check", answers)[0]
        == 0
    )


def test_a_starting_table_may_have_full_width_brackets():
    found = mctui.estimate("A, x, 3", algorithm="sarsa", step_size=0.5, initial="Q（A，x） = 1")
    assert found.q == {"A": {"x": 2}}
