"""Checking a user's own answers. Every expected value here was worked out on paper."""

import json
from collections import defaultdict

import numpy as np
import pytest

import mctui
from mctui.engine.method import Method
from mctui.homework.checking.mistakes import MISTAKES, USUAL, likely_mistakes

# At gamma 1/2 the returns are 4, 6, 8 and 8 in the first episode, and 2 in the second.
EPISODES = "(A, x, 1) (A, y, 2) (A, x, 4) (B, x, 8)\n(A, x, 2)"
RIGHT = {"A": {"x": 3, "y": 6}, "B": {"x": 8}}
STEPPED = {"visits": "every", "step_size": 0.5}
SLIPS = [
    ("last-visit", {}, (5, 6, 8), (1, 2), "is counted for Q(A, x)"),
    ("every-visit", {}, ("14/3", 6, 8), (1, 2), "the first visit was at t = 0"),
    ("first-visit", {"visits": "every"}, (3, 6, 8), (1, 2), "is skipped"),
    ("visit-by-state", {}, (3, 0, 8), (1, 1), "should count for Q(A, y)"),
    ("start-only", {}, (3, 0, 0), (1, 3), "should count for Q(B, x)"),
    ("no-discount", {}, (8.5, 14, 8), (1, 1), "should be 6, not 14"),
    ("discount-from-start", {}, (3, 3, 1), (1, 3), "should be 8, not 1"),
    ("first-reward-discounted", {}, (1.5, 3, 4), (1, 3), "should be 8, not 4"),
    ("reward-shift", {}, (3, 8, 0), (1, 3), "should be 8, not 0"),
    ("forward-order", STEPPED, (3.5, 3, 4), (1, 2), "before that of t = 0"),
    ("sum-not-mean", {}, (6, 6, 8), (2, 0), "should become 3, not 6"),
    ("count-from-one", {}, (2, 3, 4), (1, 3), "should become 8, not 4"),
]


def check(answers, **options):
    return mctui.check(EPISODES, answers, gamma=0.5, **options)


@pytest.mark.parametrize(("name", "options", "values", "place", "words"), SLIPS)
def test_each_mistake_is_named_with_its_first_step(name, options, values, place, words):
    verdict = check("A x={}, A y={}, B x={}".format(*values), **options)
    assert not verdict
    assert verdict.mistakes == [name]
    assert (verdict.findings[0].episode, verdict.findings[0].t) == place
    assert words in repr(verdict)


def test_every_mistake_has_its_case():
    assert [slip[0] for slip in SLIPS] == [name for name, it in MISTAKES.items() if it.rank == USUAL]


def test_all_mistakes_that_fit_are_named():
    assert check("B x=4").mistakes == ["first-reward-discounted", "count-from-one"]


def test_an_unknown_mistake_is_owned_up_to():
    verdict = check("A x=99")
    assert (verdict.correct, verdict.mistakes) == (False, [])
    assert "None of the usual mistakes" in repr(verdict)
    assert "Q(A, x). It comes from 2 returns: 4 (episode 1, t = 0), 2 (episode 2, t = 0)" in repr(verdict)


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ((1.5, 2, 8), "reward-only"),
        ((3, 4, 4), "episode-return"),
        ((4.25, 7, 4), "discount-once"),  # half of 15, 14, 8 and 2
        ((4, 6, 8), "return-not-reset"),  # the second episode's return is 2 + 4 / 2
        ((2, 6, 8), "count-by-state"),  # 4 / 2, then 2 + (2 - 2) / 3
    ],
)
def test_rarer_mistakes_are_named_where_no_usual_one_fits(values, words):
    assert words in check("A x={}, A y={}, B x={}".format(*values)).mistakes


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ((6.936, 12.08, 8), "right for gamma 0.9"),  # 8, 11.2, 12.08, 11.872, and (11.872 + 2) / 2
        ((0.56, 0.6, 0.8), "right for step size 0.1"),
    ],
)
def test_other_options_are_leads(values, words):
    verdict = check("A x={}, A y={}, B x={}".format(*values))
    assert verdict.mistakes == []
    [lead] = verdict.leads
    assert words in lead


@pytest.mark.parametrize(
    "answers",
    [
        "A x=3, A y=6, B x=8",
        "Q(A, x) = 3; Q(A,y) ≈ 6.0\nq['B']['x']: 16/2.",
        r"$Q^\pi(A, x) = \frac{6}{2}$, $Q(A, y) = 6$, $Q(B, x) = 8$",
        "Q(A, x) = (4 + 2)/2 = 3 and Q(A, y) = 2 + 0.5 × 8 = 6, and Q(B, x) = 8",
        "A x = 6/2 = 3, A y = 6, B x = 8",
        "Answers:\n1) Q(A, x)=3 2) A y=6\n3. B x=8",
        "(a) U(A)=3\n- U(B) = 8\nQ3: Q(A, y)=6",
        "A x=3, A y=6, B x=8, B y=0, V(end)=0",
        "state,Q(s;x),q_y\nA,3,6\nB,8,nan".replace("Q(s;x)", '"Q(s,x)"'),
        "| s \\ a | action x | action y |\n|---|---|---|\n| A | 3 | 6 |\n| B | 8 | - |",
        "     x    y\nA  3.0  6.0\nB  8.0  NaN",
        "{'A': {'x': 3.0, 'y': 6.0}, 'B': {'x': 8.0, 'y': nan}}",
        "V(A)=3 B=8 (A, y)=6",
        "state,action,q\nA,x,3\nA,y,6\nB,x,8\nB,y,\nC,x,0",
        "State;Action;Value\nA;x;3,0\nA;y;6\nB;x;8",
        ",x,y\nA,3,6\nB,8,",
        "state,x,y\nA,3,6\nB,8,0\nTotal,11,6",
        "State\tx\ty\nA\t3\t6\nB\t8\t0",
        f"```json\n// mine\n{json.dumps(RIGHT)}\n```",
        pytest.param(repr(defaultdict(lambda: 0, RIGHT)), id="a printed defaultdict"),
        json.dumps(RIGHT),
        json.dumps({"episodes": 2, "q": RIGHT}),
        repr(RIGHT),
        RIGHT,
        {("A", "x"): 3.0, ("A", "y"): np.float32(6), ("B", "x"): 8, ("B", "y"): 0.0, ("C", "x"): None},
    ],
)
def test_answers_in_each_form(answers):
    verdict = check(answers)
    assert verdict
    assert len(verdict.marks) == 3


@pytest.mark.parametrize(
    "table",
    [
        "state,action_0,action_1\n0,3,0\n1,0,2",
        "a0;a1\n3;0\n0;2",
        "0,1\n3.0,0.0\n0.0,2.0",
        ",0,1\n0,3.0,0.0\n1,0.0,2.0",
        "     0    1\n0  3.0  0.0\n1  0.0  2.0",
        "State,Left,Right\n0,3,0\n1,0,2",
        "[[ 3. nan]\n [nan  2.]]",
    ],
)
def test_q_tables_with_numbered_actions(table):
    assert len(mctui.check("(0, 0, 1) (1, 1, 2)", table).marks) == 2
    assert mctui.check("(0, 0, 1) (1, 1, 2)", table)
    assert not mctui.check("(0, 0, 2) (1, 1, 2)", table)


def test_what_was_assumed_of_a_table_is_said():
    assert "Left, Right were taken as actions 0 to 1" in repr(mctui.check("(0, 0, 1)", "s,Left,Right\n0,1,0"))
    assert "not checked: 'visits'" in repr(mctui.check("(A, x, 1)", "state,x,visits\nA,1,1"))


def test_gymnasiums_names_in_answers_about_the_bundled_blackjack():
    episodes = [[("13,A,soft", "hit", 0), ("17,A,hard", "stick", -1)]]
    table = np.zeros((32, 11, 2, 2))
    table[13, 1, 1, 1] = table[17, 1, 0, 0] = -1
    assert mctui.check(episodes, table)
    assert mctui.check(episodes, {(13, 1, True): [0, -1], (17, 1, False): [-1, 0]})
    assert not mctui.check(episodes, {(13, 1, True): [-1, 0], (17, 1, False): [0, -1]})


def test_arrays_and_tuple_states():
    table = defaultdict(lambda: np.zeros(2), {(13, True): np.array([0, 2.0])})
    assert mctui.check([[((13, True), 1, 2)]], table)
    assert mctui.check([[((13, True), 1, 2)]], "13,True 1=2, V((13, True))=2")
    assert mctui.check([[(1, 0, 2)]], np.array([[0, 0], [2, 0]]))
    assert mctui.check([[((13, True), 1, 2)]], repr(table))
    assert mctui.check([[((13, True), 1, 2)]], "[13, True] 1=2")
    assert mctui.check([np.array([[1, 0, 2.5]])], str(np.array([[0, 0], [2.5, 0]])))
    assert mctui.check("caf\u00e9+2", "cafe\u0301=2")
    assert not mctui.check([[(1, 0, 2)]], np.array([[0, 0], [3, 0]]))


@pytest.mark.parametrize(
    ("answer", "correct"),
    [("4.67", True), ("4.7", True), ("14/3", True), ("4.66", False), ("4.670", False), ("5", False)],
)
def test_rounding_to_the_digits_given(answer, correct):
    assert check(f"A x={answer}", visits="every").correct == correct


@pytest.mark.filterwarnings("ignore:each episode is one step")
def test_a_programs_short_number_is_not_taken_for_rounded():
    assert mctui.check("A+0.54\nB+1/3", {"A": 0.5, "B": 0.33})
    assert not mctui.check("A+0.54\nB+1/3", {"A": 0.5, "B": 1 / 3})
    assert not mctui.check("A+47.4", {"A": 47.0})


@pytest.mark.parametrize(
    ("answers", "words"),
    [
        ("A z=1", "unknown state or pair"),
        ("C=0", "unknown state or pair"),
        ({"C": {"x": 1}}, "unknown state or pair"),
        ("Q(A)=3", "unknown state or pair"),
        ("A x=3, A x=4", "twice"),
        ("A x=3,5", "'5' is not an answer"),
        ("A x=", "not an answer"),
        ("", "no answer"),
        (3, "expected answers"),
    ],
)
def test_unclear_answers_are_refused(answers, words):
    with pytest.raises(mctui.InputError, match=words):
        check(answers)


def test_long_episodes_are_checked_in_floats():
    episode = [("A", 1)] * 600
    assert mctui.check([episode], {"A": 600})
    assert "last-visit" in mctui.check([episode], {"A": 1}).mistakes


def test_the_command_exits_with_1_for_wrong_answers(cli, write):
    path = write("P, 2, P, 1, Q, -3, P, 5; Q, -1, P, 2, Q, -4", "e.txt")
    assert cli("estimate", path, "--visits=every", "--check", "P=11/4, Q=-1.67")[0] == 0
    status, output, _ = cli(
        "estimate", path, "--json", "--check", write('{"P": 1.5, "Q": -1.00}', "mine.json")
    )
    found = json.loads(output)["check"]
    assert (status, found["correct"], found["mistakes"]) == (1, False, ["last-visit"])
    assert found["wrong"] == [{"state": "Q", "action": None, "given": -1, "right": -0.5}]


def test_the_likely_mistake_behind_one_number():
    episodes, method = [[("s0", "safe", 1), ("s1", "proceed", 4)]], Method(gamma=0.9)
    assert likely_mistakes(episodes, method, "5", t=0, of_return=True) == ["no-discount"]
    assert likely_mistakes(episodes, method, "2.3", t=0, of_return=False) == ["count-from-one"]
    assert likely_mistakes(episodes, method, "4.6", t=0, of_return=True) == []


@pytest.mark.parametrize("save", [np.save, np.savetxt], ids=["npy", "txt"])
def test_arrays_as_numpy_saves_them(tmp_path, save):
    episodes, path = (
        [[(1, 1, 0), (0, 0, 5)], [(0, 1, 7)]],
        tmp_path / f"q.{'npy' if save is np.save else 'txt'}",
    )
    save(path, np.array([[5, 7], [0, 5.0]]))
    assert mctui.check(episodes, path)
    save(path, np.array([[7, 5], [0, 5.0]]))
    assert not mctui.check(episodes, path)
    path.write_bytes(path.read_bytes()[:9] + b"?")
    with pytest.raises(mctui.InputError):
        mctui.check(episodes, path)


def test_no_mistake_about_pairs_is_named_for_values_of_states():
    assert mctui.check("A, 1, A, 2, A, 4", "A=7", visits="every").mistakes == ["first-visit", "start-only"]


def test_the_departure_named_is_one_that_changes_a_value():
    verdict = mctui.check([[("A", "x", 0), ("A", "x", 0)], [("A", "x", 2), ("A", "x", 4)]], "A x=2")
    assert [it.episode for it in verdict.findings if it.names == ("last-visit",)] == [2]
