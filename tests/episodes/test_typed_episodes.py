"""Episodes as people type, paste and print them."""

import json
import pprint
from typing import NamedTuple

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mctui
from mctui import InputError
from mctui.episodes.reading import parse_episodes


def read(text, layout=None):
    return list(parse_episodes(text, layout).episodes())


TWO = [[("A", "x", 1.5), ("B", "y", -4)], [("B", "y", 2)]]
NO_ACTIONS = [[("A", None, 3), ("B", None, -4)], [("B", None, 1)]]


@pytest.mark.parametrize(
    "text",
    [
        "(A, x, 1.5) -> (B, y, -4) -> Terminal\n(B, y, 2) -> Terminal",
        "(A,x,3/2)(B,y,−4);(B,y,+2)",
        "(A, x, 1.5), (B, y, –4).\r\r(B, y, 2).\r",
        "A, x, 1.5, B, y, -4, T\nB, y, 2, T",
        "A x 1.5 B y -4\nB y 2",
        "A x 1.5, B y -4, end\nB y 2, end",
        "A\tx\t1.5\tB\ty\t-4\nB\ty\t2\t\t\t",
        "A,x,1.5,B,y,-4\nB,y,2,,,",
        "A, x, 1.5 -> B, y, -4 -> end\nB, y, 2 -> end",
        "A --x, +1.5--> B --y, -4--> end\nB --y, 2--> end",
        "A -x,1.5-> B -y,-4-> end\nB -y, 2-> end",
        "A --(x, 1.5)--> B --(y, -4)--> T\nB --(y, 2)--> T",
        "E1 = {A, x, 1.5, B, y, -4}\nE2 = {(B, y, 2)}",
        "{0: [('A', 'x', 1.5), ('B', 'y', -4)], 1: [('B', 'y', 2)]}",
        ">>> print(memory)\ndeque([('A', 'x', 1.5), ('B', 'y', -4)], maxlen=9)\ndeque([('B', 'y', 2)])",
        "Episode 1:\n  t=0: (A, x, 1.5)\n  t=1: (B, y, -4)\nEpisode 2:\n  Step 1: (B, y, 2)",
        "[A; x, 1.5, B; y, -4, gone]\n[B; y, 2, gone]",
        "[A, x, 1.5; B, y, -4]\n[B, y, 2]",
        "(A; x; 1,5) (B; y; -4)\n(B; y; 2)",
        "A(x, 1.5) → B(y, -4)\nB(y, 2)",
        "<A, x, 1.5> <B, y, -4>\n⟨B, y, 2⟩",
        "(A, x, 1,5) (B, y, - 4)\n(B, y, 2)",
        "Homework 3\nEpisode 1: (A, x, 1.5) (B, y, -4)\n\nEpisode 2 - (B, y, 2) → terminal state",
        "Observed episodes:\n1. (A, x, 1.5) (B, y, -4)\n2) (B, y, 2)",
        "```\n- **Episode 1:** `(A, x, 1.5) (B, y, -4)`\n- **Episode 2:** `(B, y, 2)`\n```",
        "# state, action, reward\n(A, x, 1.5) (B, y, -4)  # the long one\n(B, y, 2)",
        "Episode 1\n  A, x, 1.5\n  B, y, -4\n\nEpisode 2\n  B, y, 2",
        "## Episode 1\n1. (A, x, 1.5)\n2. (B, y, -4)\n## Episode 2\n1. (B, y, 2)",
        "E1: (A, x, 1.5) ->\n    (B, y, -4)\nE2: (B, y, 2)",
        "(A, x, 1.5)\n  -> (B, y, -4)\n(B, y, 2)",
        "Episode 1\nA, x, B, +1.5\nB, y, out, -4\nEpisode 2\nB, y, out, +2",
        "(A, x, 1.5, B) (B, y, -4, end)\n(B, y, 2, end)",
        "[('A', 'x', 1.5, 'B', False), ('B', 'y', -4, 'C', True), ('B', 'y', 2, 'C', True)]",
        "('A', 'x', 1.5, False)\n('B', 'y', -4, True)\n('B', 'y', 2, True)",
        "s=A a=x r=1.5 s=B a=y r=-4\ns: B, a: y, r: 2",
        "(reward=1.5, state=A, action=x) (state=B, action=y, reward=-4)\n(state=B, reward=2, action=y)",
        "episodes = [\n  [('A', 'x', 1.5), ('B', 'y', -4)],\n  [(“B”, “y”, 2)],\n]",
        r"$A \xrightarrow{x, \frac{3}{2}} B \xrightarrow{\text{y}, -4} s_T$"
        "\n"
        r"\(B \xrightarrow{y, 2} s_T\)",
        r"\tau_1 &= \left(A, x, 1.5\right) \rightarrow (B, y, -4) \\" "\n" r"\tau_2 &= (B,\, y,\, 2)",
    ],
)
def test_notations_with_actions(text):
    assert read(text) == TWO


@pytest.mark.parametrize(
    "text",
    [
        "A+3 → B−4 → end\nB+1 → end",
        "A + 3 -> B - 4 -> terminate\nB + 1 -> terminate",
        "A+3->B-4;B+1",
        "A+3 B-4\nB+1",
        "A, 3, B, -4; B, 1",
        "A 3, B -4\nB 1",
        "(A, 3) (B, -4)\n(B, 1)",
        "[A; 3, B; -4, end]\n[B; 1, end]",
        "A(+3) -> B(-4)\nB(+1)",
        "A -> 3 -> B -> -4 -> end\nB -> 1 -> end",
        "[[('A', 3), ('B', -4)], [('B', 1)]]",
    ],
)
def test_notations_without_actions(text):
    assert read(text) == NO_ACTIONS


@pytest.mark.parametrize(
    ("text", "state", "action"),
    [
        ("(Home town, go left, 2)", "Home town", "go left"),
        ("Room 1, door 2, 2", "Room 1", "door 2"),
        ("(s-1, a+1, 2)", "s-1", "a+1"),
        ("(s', a, 2)", "s'", "a"),
        ("(0,1, up, 2)", "0,1", "up"),
        ("(0, 1), up, 2, (0, 2)", "0,1", "up"),
        ("[(array([0, 1]), tensor(3), np.float32(2.0))]", "0,1", "3"),
        ("[((np.int64(13), 2, np.True_), <Move.UP: 0>, 2)]", "13,2,True", "Move.UP"),
        ("[[[13, 2, true], 0, 2]]", "13,2,True", "0"),
        ("[('a; b -> c', \"it's\", 2)]", "a; b -> c", "it's"),
        (r"$(S_0 = s_0, A_0 = a_{\text{go}}, R_1 = 2.0, S_1 = s_T)$", "s_0", "a_go"),
        ("((0, 1), →, 2)", "0,1", "→"),
        ("(A, <, 2)", "A", "<"),
        ("array([[4., 1., 2.]])", "4", "1"),
        ("(家, 走, 2)", "家", "走"),
    ],
)
def test_names(text, state, action):
    assert read(text) == [[(state, action, 2)]]


def test_rewards_as_subscripts():
    assert read(r"(1,1)_{-.04} \leadsto (1,2)_{+1}") == [[("1,1", None, -0.04), ("1,2", None, 1)]]


def test_states_named_like_columns_are_no_header():
    assert read("S, 1, R, 2, A, 3") == [[("S", None, 1), ("R", None, 2), ("A", None, 3)]]


def test_a_layout_settles_six_numbers():
    assert read("0, 1, 0, 2, 1, 5", "sar") == [[("0", "1", 0), ("2", "1", 5)]]
    assert read("0, 1, 0, 2, 1, 5", "sr") == [[("0", None, 1), ("0", None, 2), ("1", None, 5)]]
    assert read("0,1,0 -> 2,1,5") == read("(0, 1, 0) (2, 1, 5)") == read("0, 1, 0, 2, 1, 5", "sar")


def test_semicolons_settle_which_number_is_the_reward():
    assert read("[0; 1, 5, 2; 0, 7, 3]\n[2; 1, 2, 3]") == [[("0", "1", 5), ("2", "0", 7)], [("2", "1", 2)]]
    recorded = parse_episodes("[s; a, 1, s′; a, 2, s″; …]")
    assert (recorded.states, recorded.last_states(), recorded.cuts.tolist()) == (["s", "s′"], ["s″"], [True])


@pytest.mark.parametrize(
    "text",
    [
        "gamma = 0.5\n(A, x, 1) (B, x, 4)",
        "Take γ = 1/2.\n(A, x, 1) (B, x, 4)",
        "# Use a discount factor of 0,5 here.\n(A, x, 1) (B, x, 4)",
        "$\\gamma = \\frac{1}{2}$\n(A, x, 1) (B, x, 4)",
        "Episode 1 (γ=.5): (A, x, 1) (B, x, 4)",
        "(A, x, 1) (B, x, 4), gamma: 0.5",
        "Week 3, gamma = 0.5\nepisode,state,action,reward\n1,A,x,1\n1,B,x,4",
        "gamma;0,5;;\nepisode;state;action;reward\n1;A;x;1\n1;B;x;4",
        "episode,state,action,reward,gamma\n1,A,x,1,0.5\n1,B,x,4,0.5",
        "gamma=0.5 eps=0.1\nt=0 s=A a=x r=1 done=False\nt=1 s=B a=x r=4 done=True",
        "γ = 0.5\nstate,A,B\naction,x,x\nreward,1,4",
        '# gamma 0.5\n[[{"s": "A", "a": "x", "r": 1}, {"s": "B", "a": "x", "r": 4}]]',
        '{"gamma": 0.5, "episodes": [[["A", "x", 1], ["B", "x", 4]]]}',
        '{"config": {"discount": 0.5}, "episodes": [{"s": ["A", "B"], "a": ["x", "x"], "r": [1, 4]}]}',
    ],
)
def test_a_stated_discount_is_used_unless_another_is_given(text):
    stated, given = mctui.estimate(text), mctui.estimate(text, gamma=0.25)
    assert (stated.q["A"]["x"], given.q["A"]["x"]) == (1 + 4 / 2, 1 + 4 / 4)
    assert "γ = 0.5 is stated" in repr(stated)
    assert "state γ = 0.5, but 0.25 was asked for" in repr(given)


def test_a_state_named_gamma_states_no_discount():
    assert mctui.estimate("(gamma, 0.5) (delta, 4)").v["gamma"] == 4.5
    assert mctui.estimate("A discount 0.5 B discount 1").q["A"]["discount"] == 1.5
    assert mctui.estimate("# gamma = 0.5 + 0.5\nA+1 B+2").v["A"] == 3


def test_episodes_that_stop_short_are_cut():
    text = "(A, x, 1) -> ...\n(A, x, 1) -> end\n(B, x, 1) -> A"
    assert parse_episodes(text).cuts.tolist() == [True, False, True]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("0, 1, 0, 2, 1, 5", ["--layout sar", "--layout sr"]),
        ("[(0, 1, 2, 2), (2, 1, 3, 3)]", ["--layout sars", "--layout sasr"]),
        ("(0,1, 5) (2,1, 3)", ["--layout sr"]),
        ("(A, x, 1) (B, y, 2)\n(A, x, 1) (B, y) (C, x, 3)", ["line 2", "reward"]),
        ("(A, x, 1) (B, y)", ["B, y", "reward"]),
        ("((0, 0), up, 1) ((0, 1), up)", ["reward"]),
        ("A, x, 1, B, y", ["reward"]),
        ("A+1 -> B+2\nA+1 -> B", ["line 2", "no reward"]),
        ("(A, x, 1)\n(A, 2)", ["line 2"]),
        ("(A, x, one)", ["'one'", "number"]),
        ("(A, x, nan)", ["number"]),
        ("(A, x, 1e999)", ["finite"]),
        ("(A, x, 1/0)", ["finite"]),
        ("(A, x, 1,000)", ["1,000"]),
        ("A+1,5 -> B+2,5", ["point"]),
        ("A -> 1,5 -> B -> 2,5", ["point"]),
        ("A 1,5", ["point"]),
        ("A, , 1", ["missing"]),
        ("A -1-> B -2-> end", ["minus"]),
        ("A - 1 -> B - 2", ["stands alone"]),
        ("(A, x, 1) (B, y, 2", ["never closed"]),
        ("[A, x, 1, B, y, 2; B, y, 2]", ["semicolons"]),
        ("[(A, 1), (B, 2); (A, 1), (B, 2)]", ["semicolons"]),
        ("(S_0 = A, R_1 = 2, A_0 = 3) (B, x, 1, 2)", ["line 1"]),
        ("A x 1\nB y 2\n\nA x 3\nB y 4", ["Episode 1:"]),
        ("A, x, 1, B\nB, y, 2, C", ["Episode 1:"]),
        ("Episode 1: (A, x, 1)\n(B, y, 2)", ["line 2", "label"]),
        ("(A, x, 1),\n(B, y, 2)", ["line 2", "label"]),
        ("(A, x, 1, B) (C, y, 2, D)", ["line 1"]),
        ("1,A,x,1\n1,B,y,2", ["header", "--layout"]),
        ("0 1 0.0 4\n4 2 1.0 5", ["header", "--layout"]),
        ("states = [0, 4]\nrewards = [0, 1]", ["line 2", "zip"]),
        ("state 0 action 1 reward 0", ["state=A"]),
        ("A, 0, B, 0\n6 x B, 1", ["line 2", "each time"]),
        ("B, 1 (6 times)", ["each time"]),
        ("alpha = 0.1\nA+1", ["--step-size"]),
        ("discount of 5%\nA+1", ["gamma = 0.9"]),
        ("γ = 0.9\n# or γ = 1/2\nA+1", ["0.9 and 0.5", "--gamma"]),
        ("γ = 9\nA+1", ["stated discount", "from 0 to 1"]),
        ("Episode 1:\nEpisode 2: (A, x, 1)", ["no steps"]),
        ("(A\x1b, x, 1)", ["control character"]),
        ("(" * 5000, ["nested"]),
        ("", ["no episodes"]),
    ],
)
def test_what_is_unclear_is_refused(text, words):
    with pytest.raises(InputError) as refusal:
        mctui.estimate(text)
    assert [word for word in words if word not in str(refusal.value)] == []


class Step(NamedTuple):
    state: object
    action: object
    reward: object


names = st.sampled_from(["A", "s0", "s_1", "left", "B2", "Küche", "x", "r", "NA"])
rewards = st.integers(-9, 99) | st.floats(-1e6, 1e6)
episodes = st.lists(
    st.lists(st.tuples(names, names, rewards), min_size=1, max_size=5), min_size=1, max_size=4
)


def each(step, between, end=""):
    return lambda steps: between.join(step.format(*parts, t=t) for t, parts in enumerate(steps)) + end


WITH_ACTIONS = [
    each("({}, {}, {})", " -> ", " -> Terminal"),
    each("({}, {}, R_{t} = {:+})", " → ", " → end"),
    each("{}, {}, {}", ", "),
    each("{} {} {}", " "),
    each("({},{},{})", ""),
    lambda steps: (
        "$(" + each(r"S_{t} = {}, A_{t} = \text{{{}}}, R_{{{t}}} = {}", ", ")(steps) + ", S_9 = s_T)$"
    ),
    repr,
    json.dumps,
    lambda steps: repr([Step(np.str_(s), a, np.float64(r)) for s, a, r in steps]),
]
WITHOUT_ACTIONS = [each("{0}{2:+}", " → ", " → end"), each("{0}, {2}", ", "), each("({0}, {2})", " ")]
joiners = st.sampled_from(["\n", "; ", "\r\n\r\n"])


@pytest.mark.parametrize("write", WITH_ACTIONS + WITHOUT_ACTIONS)
@given(episodes, joiners, st.booleans())
def test_printed_episodes_are_read_back(write, episodes, joiner, labelled):
    labelled = labelled and joiner != "; "
    text = joiner.join(f"Episode {n}: " * labelled + write(steps) for n, steps in enumerate(episodes, 1))
    acts = write in WITH_ACTIONS
    assert read(text) == [[(s, a if acts else None, r) for s, a, r in steps] for steps in episodes]


hands = st.tuples(st.integers(-3, 21), st.integers(1, 10), st.booleans())


@given(st.lists(st.lists(st.tuples(hands, st.integers(0, 3), rewards), min_size=1), min_size=1, max_size=4))
def test_python_lists_with_tuple_states_are_read_back(episodes):
    expected = [[("{},{},{}".format(*s), str(a), r) for s, a, r in steps] for steps in episodes]
    assert read(pprint.pformat(episodes, width=30)) == expected
    assert read("\n".join(map(repr, episodes))) == expected
    assert read(json.dumps(episodes, indent=2)) == expected


@pytest.mark.parametrize("write", [json.dumps, repr, lambda episodes: "\n".join(map(repr, episodes))])
def test_a_long_dump_is_read_as_a_short_one_is(write, monkeypatch):
    episodes = [[((13, 2, True), 1, 0.0), ((20, 2, False), 0, 1.5)], [((13, 2, True), 0, -1)]]
    short = read(write(episodes))
    monkeypatch.delattr("mctui.episodes.reading.read_typed")
    assert read(write(episodes * 500)) == short * 500


@given(st.text("AB x1,;()[]{}->=+.\n\t'\"$\\:#", max_size=40))
def test_any_text_is_read_or_refused(text):
    try:
        recorded = parse_episodes(text)
    except InputError as error:
        assert str(error)  # noqa: PT017
    else:
        assert np.isfinite(recorded.reward).all()
        assert all(recorded.episodes())
