"""`mctui estimate` and `mctui.estimate`: values, and the worked solution."""

import io
import json
import subprocess
import sys
from collections import deque, namedtuple
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

import mctui
from mctui.homework.working.monte_carlo import values_of, working
from mctui.homework.working.numbers import as_fraction, equals

DINNERS = """\
Episode 1: (s0, a1, R_1 = +2.0) → (s1, a1, R_2 = +4.0) → Terminal

Episode 2: (s0, a2, R_1 = −1.0) → (s2, a2, R_2 = +8.0) → Terminal
Episode 3: (s0, a1, R_1 = +3.0) → (s1, a2, R_2 = +1.0) → Terminal
"""
LATEX = r"""
$\tau_1 = (S_0 = s_0, A_0 = a_{\text{go}}, R_1 = 3.0, S_1 = s_1, A_1 = a_{\text{go}}, R_2 = 2.0, S_2 = s_T)$
$(s_0, a_{\text{stop}}, R_1 = -1.0) \to \text{Terminal}$
"""
PANDAS = """\
,obs,action,reward,next_obs,terminated,truncated
0,"(0, 0)",1,-1.0,"(0, 1)",False,False
1,"(0, 1)",1,10.0,"(0, 2)",True,False
2,"(0, 0)",1,-1.0,"(0, 0)",False,True
3,"(0, 1)",1,8.0,"(0, 2)",True,False
"""
PRINTED = (
    "[((13, 2, True), 1, 0.0), ((20, 2, True), 0, 1.0)]\n[((13, 2, True), np.int64(1), np.float64(-1.0))]"
)
LINES = '{"state": [0, 0], "action": "up", "reward": 1, "done": false}\n'
LINES += '{"state": [1, 0], "action": "up", "reward": 2, "done": true}'
SHEET = "\ufeffWeek 3;;;\r\nEpisode;State;Action;Reward\r\n1;A;x;1,5\r\n1;B;y;2\r\n;;;\r\n2;A;x;0,5\r\n"
MIXED = "episode,step,state,action,reward\n1,0,A,x,1\n2,1,B,x,8\n1,1,B,x,2\n2,0,A,x,1"
P_AND_Q = "P, 2, P, 1, Q, -3, P, 5; Q, -1, P, 2, Q, -4"


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        (DINNERS, "--gamma 0.9", {"q/s0/a1": 4.75, "n/s0/a1": 2, "q/s0/a2": 6.2, "v/s0": 15.7 / 3}),
        (LATEX, "--gamma 0.5", {"q/s_0/a_go": 4, "q/s_0/a_stop": -1, "episodes": 2}),
        (P_AND_Q, "", {"v/P": 1.5, "v/Q": -0.5, "state_n/P": 2}),
        (P_AND_Q, "--visits every", {"v/P": 2.75, "v/Q": -5 / 3, "state_n/P": 4}),
        ("(A, x, 1) (A, y, 2) (A, x, 4)", "", {"q/A/x": 7, "q/A/y": 6, "v/A": 7, "state_n/A": 1}),
        ("A x 4\nA x 8\nA x 6\nA x 7\nA x 10", "--step-size adaptive", {"q/A/x": 23 / 3}),
        ("A x 4\nA x 8", "--step-size 1/2 --initial-q 10", {"q/A/x": 7.5}),
        (PRINTED, "", {"q/13,2,True/1": 0, "n/13,2,True/1": 2, "q/20,2,True/0": 1}),
        ("0, 1, 0, 2, 1, 5", "--layout sar", {"q/0/1": 5, "q/2/1": 5}),
        (PANDAS, "", {"episodes": 3, "cut": 1, "steps": 4, "q/0,0/1": 4, "q/0,1/1": 9}),
        (SHEET, "", {"episodes": 2, "q/A/x": 2}),
        (MIXED, "--gamma 0.5", {"episodes": 2, "q/A/x": 3.5}),
        ("s,a,r,sp\n1,1,0,2\n2,1,5,3\n1,1,0,2\n2,2,1,4", "", {"episodes": 2, "q/1/1": 3}),
        (LINES, "", {"q/0,0/up": 3, "cut": 0}),
    ],
)
def test_values(cli, write, text, options, expected):
    status, output, _ = cli("estimate", write(text, "episodes"), "--json", *options.split())
    assert status == 0
    for path, value in expected.items():
        found = json.loads(output)
        for key in path.split("/"):
            found = found[key]
        assert found == pytest.approx(value), path


def test_the_readable_tables_from_standard_input(cli, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(DINNERS.encode("utf-16"))))
    _, output, _ = cli("estimate", "-", "--gamma", "0.9")
    lines = [" ".join(line.split()) for line in output.splitlines()]
    assert {"3 episodes, 6 steps · first visit · γ 0.9", "★ a2 6.2000 1", "s0 5.2333 3"} <= set(lines)


def test_names_that_differ_in_case_alone_are_pointed_out(cli, write):
    assert "'s0' and 'S0' count as two states" in cli("estimate", write("s0+1 -> S0+2", "e.txt"))[2]


@pytest.mark.parametrize("twin", ["dock.", "ｄｏｃｋ", "DOCK"])
def test_names_that_look_alike_are_pointed_out_in_python(twin):
    with pytest.warns(UserWarning, match="count as two states"):
        mctui.estimate(f"episode,s,r\n1,dock,1\n1,{twin},2")


def test_steps_that_became_episodes_are_pointed_out(cli, write):
    assert "one step long" in cli("estimate", write("(A, x, 1)\n(B, y, 2)", "e.txt"))[2]
    assert cli("estimate", write("(A, x, 1)\n(A, y, 2)", "bandit.txt"))[2] == ""


def test_a_refusal_names_the_file_and_the_option(cli, write):
    status, output, message = cli("estimate", write("0, 1, 0, 2, 1, 5", "six.txt"))
    assert (status, output) == (2, "")
    assert "six.txt: line 1" in message
    assert "--layout" in message


@pytest.mark.parametrize("options", [{}, {"visits": "every", "step_size": 0.1, "initial_q": 3}])
def test_a_runs_log_gives_its_own_q(cli, write, options):
    world = write(
        'gamma = 0.9\n[states."=A"]\n"-go" = [{ p = 0.5, to = "0,1", reward = 1, noise = 1 }, { p = 0.5 }]\n'
        '[states."0,1"]\nback = { to = "=A", reward = -1 }\n\'say "hi"\' = { to = "0,1", reward = 0.1 }'
    )
    flags = [f"--{key.replace('_', '-')}={value}" for key, value in options.items()]
    run = cli("run", world, "--episodes=200", "--seed=1", "--max-steps=6", "--log=log.csv", "--json", *flags)
    learned = json.loads(run[1])
    found = json.loads(cli("estimate", "log.csv", "--gamma=0.9", "--json", *flags)[1])
    assert learned["cut"] > 0
    for key in ("q", "n", "policy", "episodes", "steps", "cut"):
        assert found[key] == learned[key]


def test_a_long_log_is_read_beside_the_loading_kernel(cli, write):
    rows = "".join(f"{n},start,go,{n % 2}\n{n},later,go,2\n" for n in range(70_000))
    _, output, _ = cli("estimate", write(f"episode,state,action,reward\n{rows}", "long.csv"), "--json")
    assert json.loads(output)["q"] == {"start": {"go": pytest.approx(2.5)}, "later": {"go": 2}}


def test_a_paste_loads_neither_numba_nor_textual(write):
    code = (
        "import sys; from mctui.cli.main import main; main(sys.argv[1:]);"
        "sys.exit(any(name in sys.modules for name in ('numba', 'textual', 'scipy')))"
    )
    arguments = ["estimate", write(DINNERS, "e.txt"), "--explain", "--check", "s0 a1=3"]
    assert subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True).returncode == 0


def test_python_takes_lists_text_and_paths(write):
    steps = [[("s0", "a1", 2), ("s1", "a1", 4)]]
    for episodes in (steps, "s0 a1 2 s1 a1 4", write(repr(steps), "e.txt")):
        result = mctui.estimate(episodes, gamma=0.5)
        assert result.q.as_dict() == {"s0": {"a1": 4}, "s1": {"a1": 4}}
    assert repr(result).splitlines() == [
        "Q from 1 episode, 2 steps · first visit · γ 0.5",
        "s0  a1 = 4",
        "s1  a1 = 4",
    ]


def test_python_states_may_be_tuples_and_arrays():
    result = mctui.estimate([[((0, 1), np.int64(2), np.float32(1))], [(np.array([0, 1]), 2, 3)]])
    assert result.q.as_dict() == {"0,1": {"2": 2}}


STEPS = [("a", "x", 1, "b", False), ("b", "x", 2, "c", True), ("a", "x", 5, "c", True)]
Transition = namedtuple("Transition", "state action next_state reward done")


@pytest.mark.parametrize(
    "steps",
    [
        STEPS,
        deque(STEPS),
        [STEPS[:2], STEPS[2:]],
        [STEPS[:1], STEPS[1:]],
        [(*step, False) for step in STEPS],
        [(s, a, np.float32(r), np.bool_(done)) for s, a, r, _, done in STEPS],
        [step[:4] for step in STEPS],
        [(s, a, after, r, int(done)) for s, a, r, after, done in STEPS],
        [Transition(s, a, None if done else after, r, done) for s, a, r, after, done in STEPS],
        [dict(zip(["s", "a", "r", "next_s", "done"], step, strict=True)) for step in STEPS],
    ],
)
def test_python_steps_with_next_states_and_flags(steps):
    result = mctui.estimate(steps)
    assert (result.episodes, result.cut, result.q.as_dict()) == (2, 0, {"a": {"x": 4}, "b": {"x": 2}})


def test_the_chain_of_numbered_states_shows_where_the_reward_is():
    steps = np.array([(0, 1, 7, 1, 0), (1, 1, 8, 2, 0), (2, 1, 9, 3, 1)])
    for order, words in [(steps, "reward, next_state"), (steps[:, [0, 1, 3, 2, 4]], "next_state, reward")]:
        assert mctui.estimate(order).q[0][1] == 24
        assert words in repr(mctui.estimate(order))
    assert mctui.estimate([[(0, 1, 7, 1)]], layout="sasr").q[0][1] == 1


def test_each_step_keeps_its_stated_next_state():
    recorded = mctui.estimate([*STEPS, ("b", "x", 0, "a", False)]).recorded
    assert [[*recorded.states, *recorded.final_states][it] for it in recorded.next_state] == list("bcca")
    assert recorded.cuts.tolist() == [False, False, True]


def test_played_episodes_can_be_estimated():
    agent = mctui.Agent(mctui.load("safe-risky"), seed=1)
    played = [agent.play(start=("s0", "safe")), agent.play(start=("s0", "risky"))]
    assert mctui.estimate(played, gamma=0.9).q["s0"]["safe"] == pytest.approx(4.6)


@pytest.mark.parametrize(
    ("episodes", "words"),
    [
        ([("s0", "a", 1)], "Each episode is a list"),
        ([[("s0", "a", 1), ("s1", 2)]], "episode 1: expected a step"),
        ([[("s0", "a", None)]], "finite number"),
        ([[("s0", 1)], []], "episode 2: it has no steps"),
        ([], "no episodes"),
        ([[(0, 1, 7, 1)]], "layout='sars'"),
        ([("s", 1.0, False, False, {})], "next state, done"),
        ([STEPS[0], STEPS[1][:3]], "index 1"),
        ([[("a", "x", None, "b", True)]], "episode 1, t = 0: the reward is empty"),
        (3, "a list of episodes"),
    ],
)
def test_python_refuses(episodes, words):
    with pytest.raises(mctui.InputError, match=words):
        mctui.estimate(episodes)


def test_without_actions_there_is_no_q():
    with pytest.raises(mctui.InputError, match="no actions"):
        _ = mctui.estimate([[("A", 1)]]).q


steps = st.tuples(st.sampled_from("ABC"), st.sampled_from("xy"), st.integers(-9, 9))


@given(
    st.lists(st.lists(steps, min_size=1, max_size=8), min_size=1, max_size=5),
    st.sampled_from([0, 0.5, 0.9, 1]),
    st.sampled_from(["first", "every"]),
    st.sampled_from(["mean", "adaptive", 0.1, 1]),
    st.sampled_from([None, -2.5]),
)
def test_fractions_agree_with_the_kernel(episodes, gamma, visits, step_size, initial_q):
    result = mctui.estimate(episodes, gamma=gamma, visits=visits, step_size=step_size, initial_q=initial_q)
    for by_state in (False, True):
        for (state, action), value in values_of(working(episodes, result.method, by_state)).items():
            assert isinstance(value, Fraction)
            assert (result.v[state] if by_state else result.q[state][action]) == pytest.approx(float(value))


@pytest.mark.parametrize(
    ("value", "text"),
    [(4.75, "= 4.75"), (-17 / 3, "= −17/3 ≈ −5.667"), (100.0, "= 100"), (0.0, "= 0"), (0.9**9, "≈ 0.38742")],
)
def test_numbers_are_exact_or_say_that_they_are_not(value, text):
    assert equals(as_fraction(value)) == text


def test_the_worked_solution(cli, write):
    path = write("(A, x, 1) (A, y, 2) (A, x, -4)\n(A, x, 1/3) ...", "e.txt")
    lines = {
        " ".join(line.split()) for line in cli("estimate", path, "--gamma=0.5", "--explain")[1].splitlines()
    }
    assert {
        "2 A x −4 G = −4 no: seen at t = 0",
        "1 A y 2 G = 2 + 0.5 × (−4) = 0 yes for Q, not V",
        "0 A x 1 G = 1 + 0.5 × 0 = 1 yes: first visit",
        "Episode 2, stopped early, and used as it is",
        "Q(A, x) 2 (1 + 1/3) / 2 = 2/3 ≈ 0.6667",
    } <= lines


def test_the_worked_solution_with_a_step_size(cli, write):
    output = cli("estimate", write("A+4\nA+8", "e.txt"), "--step-size=0.25", "--explain")[1]
    assert "1 + 0.25 × (8 − 1) = 2.75" in output


def test_names_stay_text_in_markdown_and_latex(cli, write):
    path = write(repr([("*a|b*", "<i>[x](y)", 1), ("\\input{z}", "$_%&#", 1 / 3)]), "e.txt")
    html = MarkdownIt().enable("table").render(cli("estimate", path, "--explain", "markdown")[1])
    assert "<td>*a|b*</td>\n<td>&lt;i&gt;[x](y)</td>" in html
    latex = cli("estimate", path, "--explain", "latex")[1]
    assert r"\textbackslash{}input\{z\} & \$\_\%\&\# & $\frac{1}{3}$" in latex


def test_too_long_a_solution_is_refused(cli, write):
    rows = "episode,state,reward\n" + "1,A,1\n" * 10_001
    status, _, message = cli("estimate", write(rows, "log.csv"), "--explain")
    assert status == 2
    assert "10,000" in message


def test_tables_answer_to_the_programs_own_states_and_actions():
    result = mctui.estimate([[(3, 1, 0), (0, 0, 5)], [(0, 1, 7)], [(3, 0, 2)]])
    np.testing.assert_equal(np.asarray(result.q), [[5, 7], [np.nan] * 2, [np.nan] * 2, [2, 5]])
    np.testing.assert_equal(np.asarray(result.v), [6, np.nan, np.nan, 3.5])
    assert result.q[3][np.int64(1)] == 5
    assert mctui.estimate([[((13, 2, True), 0, 1)]]).q[13, 2, True][0] == 1


def test_a_table_that_can_write_csv_is_a_log():
    class Table:
        def to_csv(self, index):
            return "episode,state,action,reward\n0,A,x,1\n0,B,x,2\n"

    assert mctui.estimate(Table()).q["A"]["x"] == 3


def test_a_row_may_wrap_after_a_comma():
    assert mctui.estimate("Episode 1: A, 1, B, 2,\nA, 3, end\nEpisode 2: B, 1, end").v == {"A": 6, "B": 3}
