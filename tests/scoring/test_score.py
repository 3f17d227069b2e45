import io
import json
import pickle
from collections import defaultdict

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mctui

# In safe-risky the optimal Q is 4.6, 8 and 4. This table is off by 1, 3 and 0, and prefers the worse action.
ERROR = (10 / 3) ** 0.5
BY_NAME = {"s0": {"safe": 5.6, "risky": 5}, "s1": {"proceed": 4}}
ARRAY = np.array([[5.6, 5, np.nan], [np.nan, np.nan, 4]])
LAKE_POLICY = [0, 3, 3, 3, 0, 0, 0, 0, 3, 1, 0, 0, 0, 2, 1, 0]
LAKE_Q = np.eye(4)[LAKE_POLICY] / 2 + 0.25
LAKE_VALUE = 0.5420259


def saved(save, *arrays, **options):
    file = io.BytesIO()
    save(file, *arrays, **options)
    return file.getvalue()


def lines(rows, separator=","):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


@pytest.fixture(scope="module")
def lake():
    return mctui.load("gym:FrozenLake-v1")


@pytest.mark.parametrize(
    "table",
    [
        BY_NAME,
        BY_NAME | {"end": {"safe": 0}},
        {("s0", "safe"): 5.6, ("s0", "risky"): 5, ("s1", "proceed"): 4},
        ARRAY,
        ARRAY.T,
        np.vstack([np.nan_to_num(ARRAY), np.zeros(3)]).astype(np.float32),
        defaultdict(list, {np.int64(1): ARRAY[1], 0: ARRAY[0]}),
        {(0, 0): 5.6, (0, 1): 5.0, (1, 2): 4.0},
        BY_NAME.__getitem__,
        lambda observation: ARRAY[observation],
        ("q.csv", "state,action,q\ns0,safe,5.6\ns0,risky,5\ns1,proceed,4\n"),
        ("q.csv", "s0,safe,5.6\ns0,risky,5\ns1,proceed,4\n"),
        ("q.csv", "Lauf 3;;\r\n\r\nZustand;Zug;Wert\r\ns0;Safe;5,6\r\ns0;Risky;5\r\n;;\r\ns1;Proceed;4\r\n"),
        ("q.csv", ",visits,value,action,state\n0,9,5.6,safe,s0\n1,9,5,risky,s0\n2,1,4,proceed,s1\n"),
        ("q.csv", "where,q_risky,q_safe,q_proceed,best\ns0,5,5.6,,safe\ns1,,,4,proceed\n"),
        ("q.csv", 'proceed,safe,risky,place\n,5.6,5,s0\n"4,0",,,s1\n'),
        ("q.csv", "a,s,q\nsafe,s0,5.6\nrisky,s0,5\nproceed,s1,4\n"),
        ("q.csv", "risky,safe,proceed\n5,5.6,0\n0,0,4\n"),
        (
            "q.md",
            "| state | safe | risky | proceed |\n|---|---|---|---|\n|s0|5.6|5|-|\n|s1|-|-|4|\n",
        ),
        ("q.txt", "Q(s0, safe) = 5.6\nQ(s0, risky) = 5\nQ(s1, proceed) = 4\n"),
        ("q.txt", str(defaultdict(dict, BY_NAME))),
        ("q.txt", str(ARRAY)),
        ("q.json", json.dumps({"episodes": 9, "policy": {"s0": ["risky"]}, "q": BY_NAME})),
        ("q.json", "{\"('s0', 'safe')\": 5.6, \"('s0', 'risky')\": 5, \"('s1', 'proceed')\": 4}"),
        ("q.npy", saved(np.save, ARRAY)),
        ("q.npz", saved(np.savez, Q=ARRAY, N=np.ones(3))),
        ("q.py", f"print('trained')\nQ = {BY_NAME}"),
    ],
    ids=lambda table: table[0] if isinstance(table, tuple) else type(table).__name__,
)
def test_one_q_table_in_every_form(write, table):
    score = mctui.score(mctui.load("safe-risky"), write(*table[::-1]) if isinstance(table, tuple) else table)
    assert (score.policy_value, score.optimal_value, score.rms_error) == pytest.approx((4.6, 8, ERROR))
    assert score.wrong_choices == [("s0", ["safe"], ["risky"], pytest.approx(3.4), True)]


@pytest.mark.parametrize(
    "table",
    [
        LAKE_POLICY,
        np.array(LAKE_POLICY, float),
        np.reshape(LAKE_POLICY, (4, 4)),
        np.eye(4)[LAKE_POLICY],
        LAKE_Q,
        LAKE_Q.reshape(4, 4, 4),
        dict(enumerate(LAKE_POLICY)),
        {(state, action): q for (state, action), q in np.ndenumerate(LAKE_Q)},
        {state: ["LEFT", "down", "→", "U"][action] for state, action in enumerate(LAKE_POLICY)},
        lambda state: LAKE_Q[state].argmax(),
        lines([action] for action in LAKE_POLICY),
        lines([LAKE_POLICY], " "),
        lines(np.reshape(LAKE_POLICY, (4, 4))),
        lines(enumerate(LAKE_POLICY)),
        ",0\n" + lines(enumerate(LAKE_POLICY)),
        "action\n" + lines([action] for action in LAKE_POLICY),
        "<^^^\n<H<H\n^v<H\nH>vG\n",
        saved(np.savetxt, LAKE_Q).decode(),
        saved(np.savetxt, LAKE_Q, delimiter=",", header="my table").decode(),
        "0,1,2,3\n" + lines(LAKE_Q),
        ",0,1,2,3\n" + lines([state, *row] for state, row in enumerate(LAKE_Q)),
        "cell,w,x,y,z\n" + lines([state, *row] for state, row in enumerate(LAKE_Q)),
        "up,right,down,left\n" + lines(LAKE_Q[:, ::-1]),
        lines([*pair, q] for pair, q in np.ndenumerate(LAKE_Q)),
        ",x,y,z\n" + lines([row, *pair, q] for row, (pair, q) in enumerate(np.ndenumerate(LAKE_Q))),
        json.dumps(LAKE_Q.tolist()),
    ],
    ids=lambda table: type(table).__name__,
)
def test_the_lakes_best_policy_in_every_form(lake, write, table):
    score = mctui.score(lake, write(table, "table.csv") if isinstance(table, str) else table, gamma=0.99)
    assert (score.policy_value, score.wrong_states) == (pytest.approx(LAKE_VALUE), [])


@pytest.mark.parametrize("name", ["blackjack", "gym:Blackjack-v1"])
@pytest.mark.parametrize("form", ["function", "parts", "chances", "dictionary", "array", "sheet"])
def test_gymnasiums_hands_and_actions_in_both_blackjacks(write, name, form):
    hands = [(total, card, ace) for total in range(4, 22) for card in range(1, 11) for ace in (False, True)]
    q = np.zeros((32, 11, 2, 2))
    q[20:, ..., 0], q[:20, ..., 1] = 0.5, 0.5
    table = {
        "function": lambda hand: int(hand[0] < 20),
        "parts": lambda total, card, ace: "stick" if total >= 20 else "hit",
        "chances": lambda hand: np.array([1.0, 0.0]) if hand[0] >= 20 else np.array([0.0, 1.0]),
        "dictionary": {hand: q[hand[0], hand[1], int(hand[2])] for hand in hands},
        "array": q,
        "sheet": write(
            "sum,dealer,ace,move\n" + lines([*hand, int(hand[0] < 20)] for hand in hands), "p.csv"
        ),
    }[form]
    expected = mctui.solve(mctui.load("blackjack"), policy="stick-on-20").start_value
    assert mctui.score(mctui.load(name), table).policy_value == pytest.approx(expected)


@pytest.mark.parametrize(
    "name", ["cliff", "windy", "book-grid", "blackjack", "easy21", "racetrack", "restaurant"]
)
def test_the_exact_answer_scores_full_marks_in_every_export(cli, write, name):
    scenario = mctui.load(name)
    exact = mctui.solve(scenario)
    write(cli("solve", name, "--json")[1], "exact.json")
    for table in (exact.q, np.asarray(exact.q), exact.q.as_dict(), "exact.json", exact):
        score = mctui.score(scenario, table)
        assert (score.wrong_states, score.rms_error) == ([], 0)
    for table in (exact.policy, np.asarray(exact.policy), np.nanargmax(exact.q, axis=1), exact.policy.get):
        score = mctui.score(scenario, table)
        assert (score.policy_value, score.rms_error) == (pytest.approx(exact.start_value), None)


def test_a_runs_own_csv_is_worth_what_the_run_said(cli, write):
    run = ("run", "racetrack", "--episodes", 3000, "--seed", 1, "--gamma", 0.9)
    write(cli(*run, "--csv")[1], "q.csv")
    scored = json.loads(cli("score", "racetrack", "q.csv", "--gamma", 0.9, "--json")[1])
    assert scored["policy_value"] == pytest.approx(json.loads(cli(*run, "--json")[1])["policy_value"])


def test_a_grids_table_may_go_by_cell():
    corridor = mctui.load({"map": "G..", "gamma": 0.5, "tiles": {"G": {"reward": 4, "then": "end"}}})
    left, unused = [0, 0, 0, 2], [0] * 4
    for table in ([unused, left, left], [left, left, unused], [[unused, left, left]], {1: left, 2: left}):
        assert mctui.score(corridor, table).v.as_dict() == {"0,1": 4, "0,2": 2}


@given(st.lists(st.integers(0, 9), min_size=1, max_size=6))
def test_wrong_states_come_worst_first(prizes):
    states = {f"s{at}": {"take": {"reward": prize}, "leave": {}} for at, prize in enumerate(prizes)}
    score = mctui.score(mctui.load({"states": states}), {"*": {"take": 0.25, "leave": 0.75}})
    expected = sorted(
        ((f"s{at}", 0.75 * it, at == 0) for at, it in enumerate(prizes) if it), key=lambda it: -it[1]
    )
    assert [(it.state, it.cost, it.reached) for it in score.wrong_choices] == expected


def test_waiting_for_ever_is_wrong_though_it_ties():
    room = mctui.load({"states": {"s": {"wait": {"to": "s"}, "go": {"reward": 3}}}})
    score = mctui.score(room, {"s": "wait"})
    assert (score.policy_value, score.wrong_states, score.wrong_choices[0].cost) == (0, ["s"], 3)
    assert mctui.score(room, np.array([[3.0, 3.0]])).wrong_states == []


def test_what_is_assumed_is_said():
    scenario, halves = mctui.load("safe-risky"), {"s0": {"safe": 0.25, "risky": 0.75}}
    assert "Nothing is given for 1 state, such as s0" in repr(mctui.score(scenario, {"s1": {"proceed": 4}}))
    assert "columns were taken as safe, risky, proceed" in repr(mctui.score(scenario, ARRAY))
    assert "as argmax does, is worth 4.6." in repr(mctui.score(scenario, np.zeros((2, 3))))
    as_chances = mctui.score(scenario, halves)
    assert (as_chances.policy_value, "taken as chances" in as_chances.notes[0]) == (pytest.approx(7.15), True)
    assert mctui.score(scenario, halves, kind="q").policy_value == 8


def test_the_picture_marks_the_wrong_states(cli, write):
    write('map = "S.G"\nstep_reward = -1\ntiles.G.then = "end"')
    write(">^G", "mine.txt")
    printed = cli("score", "a.toml", "mine.txt", "--gamma", 0.5)[1]
    assert "Policy\n→  ✗↑  G\n" in printed
    assert "\n0,1          up     right   0.5\n" in printed


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("q.pkl", pickle.dumps(BY_NAME), "a pickle could run code"),
        ("q.npy", saved(np.save, BY_NAME), "could run code"),
        ("q.npy", saved(np.save, np.zeros((9, 2))), r"shape \(9, 2\). Give it 2 rows.* 3 columns"),
        ("q.npy", saved(np.save, np.array([4.6, 4])), "Values of states do not say what to do"),
        ("q.csv", "state,v\ns0,4.6\ns1,4\n", "columns cannot be matched"),
        ("q.csv", "state,action\n", "there are no rows under the header"),
        ("q.csv", 'state,action\ns0,"ris\nky"\ns1,proceed\n', "unknown action"),
        ("q.csv", "", "it is empty"),
        ("q.csv", "state,action,q\nS0,safe,1\ns1,proceed,4\n", "unknown state 'S0'. Did you mean 's0'"),
        ("q.csv", "S0,safe,1\ns1,proceed,4\n", "unknown state 'S0'"),
        ("q.csv", "state,action\ns0,saef\n", "unknown action 'saef'. Did you mean 'safe'"),
        ("q.csv", "state,action\ns0,proceed\n", "in state s0: unknown action 'proceed'"),
        ("q.csv", "state,action,q\ns0,safe,1\ns0,safe,2\n", "line 3: state s0, action safe is given twice"),
        ("q.csv", "state,action,q\ns0,safe,1\ns0,risky,x\n", "line 3: the value must be a finite number"),
        ("q.csv", "state,action,x,y\ns0,safe,1,2\n", "both 'x' and 'y' could hold the values"),
        ("q.csv", "state,action,p\ns0,safe,0.5\ns0,risky,0.2\n", "state s0: the chances sum to 0.7"),
        ("q.json", '{"s0": {"safe": Infinity}}', "Q of state s0, action safe must be a finite number"),
        ("q.json", '{"s0": "safe",}}', "this is not JSON"),
        ("q.json", '{"s0": [1.5, 2]}', "it has 2 numbers, for 3 actions"),
        ("q.py", "def policy(state):\n    return 1 / 0", "q.py, line 2: ZeroDivisionError"),
        ("q.py", "import random\npolicy = lambda s: random.randrange(2)", "return the chances"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals(write, name, data, message):
    with pytest.raises(mctui.InputError, match=f"{name}: .*{message}"):
        mctui.score(mctui.load("safe-risky"), write(data, name))


CELLS = st.sampled_from(
    ["s0", "s1", "safe", "risky", "0", "1", "2", "0.5", "", "state", "q", "*", "(", "nan", '"']
)
VALUES = st.recursive(
    CELLS | st.none() | st.floats() | st.integers(-1, 3) | st.booleans(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(CELLS, inner, max_size=3),
)


@given(st.lists(st.lists(CELLS, max_size=4), max_size=5).map(lines) | VALUES.map(json.dumps))
def test_any_file_is_scored_or_refused_in_words(tmp_path_factory, text):
    path = tmp_path_factory.mktemp("table") / "q.csv"
    path.write_text(text)
    try:
        value = mctui.score(mctui.load("safe-risky"), path).policy_value
    except mctui.InputError:
        return
    assert 4.59 < value < 8.01
