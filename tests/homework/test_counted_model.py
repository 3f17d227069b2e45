"""batch-td, model, and `mctui new --from` with episodes."""

from collections import defaultdict

import pytest
from hypothesis import given
from hypothesis import strategies as st

import mctui
from mctui.formats.documents import typeset
from mctui.homework.worked_solution import worked_solution

TRIPS = """
(dock,go,-1) (mill,go,-1) (bank,exit,10)
(dock,go,-1) (mill,go,-1) (bank,exit,10)
(farm,go,-1) (mill,go,-1) (bank,exit,10)
(farm,go,-1) (mill,go,-1) (pit,exit,-10)
(mill,quit,1)
"""
steps = st.tuples(st.sampled_from("ABC"), st.sampled_from("xy"), st.integers(-9, 9))
episodes = st.lists(st.lists(steps, min_size=1, max_size=5), min_size=1, max_size=4)


def transitions(episodes):
    for its in episodes:
        yield from ((*step, to) for step, to in zip(its, [*(it[0] for it in its[1:]), None], strict=True))


@given(episodes, st.sampled_from([0.5, 1]))
def test_batch_td_is_where_the_summed_td_errors_vanish(episodes, gamma):
    result = mctui.estimate(episodes, algorithm="batch-td", gamma=gamma)
    v, errors = {**result.v, None: 0}, defaultdict(float)
    for state, _, reward, to in transitions(episodes):
        errors[state] += reward + gamma * v[to] - v[state]
    assert max(map(abs, errors.values())) < 1e-9
    assert all(form(worked_solution(result)) for form in typeset.FORMATS.values())


@given(episodes)
def test_model_gives_what_value_iteration_on_the_samples_does(episodes):
    samples, v = defaultdict(list), defaultdict(float)
    for state, action, reward, to in transitions(episodes):
        samples[state, action].append((reward, to))
    for _ in range(60):
        q = {pair: sum(r + 0.5 * v[to] for r, to in its) / len(its) for pair, its in samples.items()}
        v = defaultdict(float, {state: max(q[pair] for pair in q if pair[0] == state) for state, _ in q})
    result = mctui.estimate(episodes, algorithm="model", gamma=0.5)
    assert {pair: result.q[pair[0]][pair[1]] for pair in q} == pytest.approx(q, abs=1e-9)


def test_the_model_and_its_working(cli, write):
    assert mctui.estimate(TRIPS, algorithm="model").model["mill"] == {
        "go": {"bank": {"p": 0.75, "reward": -1, "n": 3}, "pit": {"p": 0.25, "reward": -1, "n": 1}},
        "quit": {"end": {"p": 1, "reward": 1, "n": 1}},
    }
    output = cli("estimate", write(TRIPS, "e.txt"), "--algorithm=model", "--explain")[1]
    assert "3/4 × (−1 + 10) + 1/4 × (−1 + (−10)) = 4" in output
    output = cli(
        "estimate", write("A+1 A+0 B+0\nA+0 B+1\nB+0", "e.txt"), "--algorithm=batch-td", "--explain"
    )[1]
    assert "1/3 × (1 + 5/6) + 2/3 × (0 + 1/3) = 5/6" in output


def test_an_end_is_kept_apart_from_a_state_of_the_same_name():
    log = [("end", "x", 1, "A", False), ("A", "x", 2, "A", False), ("A", "x", 4, "A", True)]
    result = mctui.estimate(log, algorithm="model")
    assert list(result.model["A"]["x"]) == ["A", "terminal"]
    assert result.v["end"] == 7


def test_a_state_that_no_step_leaves_keeps_its_starting_value():
    result = mctui.estimate("A+1 B+2 C ...", algorithm="batch-td", initial="C=4", gamma=0.5)
    assert result.v.as_dict() == {"A": 3, "B": 4}
    assert "V(C) = 4" in repr(result)


def test_a_circle_without_an_end_is_explained(cli, write):
    output = cli(
        "estimate", write("(A, x, 1, A) (A, x, 1, A)", "e.txt"), "--algorithm=model", "--explain=latex"
    )[1]
    assert "never reach an end" in output


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("e.txt", TRIPS),
        ("e.json", '[[["dock", "go", -1], ["mill", "go", 4]], [["farm", "go", 3]]]'),
        ("e.csv", "episode,s,a,r,next_state\n1,dock,go,-1,mill\n1,mill,go,4,sea\n2,farm,go,3,sea"),
    ],
)
def test_new_writes_the_estimated_model(cli, write, name, text):
    assert cli("new", "m.toml", "--from", write(text, name))[0] == 0
    solution = mctui.solve(mctui.load("m.toml"))
    assert (solution.v["dock"], solution.v["farm"]) == pytest.approx((3, 3))
    assert solution.start_value == pytest.approx(3.2 if name == "e.txt" else 3)


def test_a_broken_model_is_not_taken_for_a_log(cli, write):
    status, _, message = cli(
        "new", "m.toml", "--from", write("s,a,next_state,p,r\nA,x,B,0.5,1\nA,x,C,0.1,2", "m.csv")
    )
    assert status == 2
    assert "sum to" in message
