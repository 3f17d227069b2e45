"""Logs with a row for each step, and the reader of spreadsheets under them."""

import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import mctui
from mctui import InputError
from mctui.episodes.reading import parse_episodes
from mctui.formats import sheets
from mctui.formats.exports import as_cell
from mctui.formats.sheets import read_sheet

TWO = [[("A", "x", 1.5), ("B", "y", -4)], [("B", "y", 2)]]
ROWS = [
    {"state": "A", "action": "x", "reward": 1.5, "done": False},
    {"state": "B", "action": "y", "reward": -4, "done": True},
    {"state": "B", "action": "y", "reward": 2, "done": True},
]
BARE = [{key: row[key] for key in ("state", "action", "reward")} for row in ROWS]
LISTS = [
    {"states": ["A", "B", "end"], "actions": ["x", "y"], "rewards": [1.5, -4]},
    {"states": ["B"], "actions": ["y"], "rewards": [2]},
]


def read(text):
    return list(parse_episodes(text).episodes())


@pytest.mark.parametrize(
    "text",
    [
        "episode,state,action,reward\n1,A,x,1.5\n1,B,y,-4\n2,B,y,2\n\n\n",
        "Episode\tState\tAction\tReward (points)\r1\tA\tx\t1.5\r1\tB\ty\t−4\r2\tB\ty\t2",
        "sep=;\r\nWeek 3;;;\r\nEpisode;State;Action;Reward\r\n1;A;x;1,5\r\n1;B;y;-4\r\n;;;\r\n2;B;y;2\r\n",
        "Log of state and reward\n\nep, s, a, r,,\n1, A, x, 3/2,,\n# a note\n1, B, y, -4,,seen\n2, B, y, 2",
        "| episode | state | action | reward |\n|-|-|-|-:|\n| 1 | A | x | 1.5 |\n|1|B|y|-4|\n|2|B|y|2|",
        "episode state action reward\n 1  A  x  1.5\n 1  B  y  -4\n 2  B  y  2",
        "episode,t,state,action,reward\n2,0,B,y,2\n1,1,B,y,-4\n1,0,A,x,1.5",
        "episode,t,state,action,reward\none,0,A,x,1.5\ntwo,0,B,y,2\none,1,B,y,-4",
        "episode,s,a,r,done\n1,A,x,1.5,0\n2,B,y,2,1\n1,B,y,-4,1",
        "episode,s,a,r,sp\n1,A,x,1.5,B\n2,B,y,2,C\n1,B,y,-4,C",
        "t,s,a,r\n0,A,x,1.5\n1,B,y,-4\n2,T,-,-\n0,B,y,2\n1,T,-,-",
        "episode,s,a,r,done\n1,A,x,1.5,0\n1,B,y,-4,0\n1,T,,,1\n2,B,y,2,1\n2,T,,,",
        pytest.param(
            f'episode,s,a,r,frame\n1,A,x,1.5,"{"0, " * 100_000}"\n1,B,y,-4,\n\n2,B,y,2,', id="a long cell"
        ),
        "state,A,B,end\naction,x,y\nreward,1.5,-4\n\nstate,B,end\naction,y\nreward,2,-",
        "episode;1;1;2\r\nState;A;B;B\r\nAction;x;y;y\r\nReward;1,5;-4;2\r\n",
        "States: A B\nActions: x y\nRewards: 1.5 −4\nStates: B\nActions: y\nRewards: 2",
        "t\t0\t1\t0\ns\tA\tB\tB\na\tx\ty\ty\nr\t1.5\t-4\t2",
        "Episode 1\n|t|0|1|2|\n|-|-|-|-|\n|$S_t$|A|B|T|\n|$A_t$|x|y||\n|$R_t$||1.5|-4|\n\n"
        "Episode 2\n|t|0|1|\n|-|-|-|\n|$S_t$|B|T|\n|$A_t$|y||\n|$R_t$||2|",
        "episode,state,action,reward\n1,A,x,1.5\n,B,y,-4\n2,B,y,2",
        "Unnamed: 0,obs,act,rew,done\n0,A,x,1.5,0.0\n1,B,y,-4,1.0\n2,B,y,2,TRUE",
        "s,a,r,s'\nA,x,1.5,B\nB,y,-4,\nB,y,2,C",
        "step,state,action,reward\n1,A,x,1.5\n2,B,y,-4\n1,B,y,2",
        'episode,state,action,reward,note\n1,A,x,1.5,"two\nlines"\n1,B,y,-4,5" nail\n2,B,y,2,',
        "```csv\nepisode,state,action,reward\n1,A,x,１．５\n1,B,y,(4)\n2,B,y,2\n```\n",
        "episode,state,action,reward\n1,A,x,1.5\n1,B,y,-4\n1,T,,\n2,B,y,2\n2,T,,",
        "   episode state action  reward\n0        1     A      x     1.5\n1  1 B y -4.0\n2  2 B y 2.0",
        "t=0 s=A a=x r=1.5 eps=0.1\nt=1 s=B a=y r=-4 eps=0.1\ntotal reward: -2.5\nt=0 s=B a=y r=2 eps=0.1",
        "state: 'A' | action: x | reward: 1.5 | done: False\nstate: B | action: y | reward: -4 | done: True\n"
        "state: B | action: y | reward: 2 | done: True",
        "--- Episode 1 ---\nStep 1: state=A, action=x, reward=1.5\nStep 2: state=B, action=y, reward=-4\n"
        "Episode 1 finished, reward: -2.5\n--- Episode 2 ---\nStep 1: state=B, action=y, reward=2",
        "Episode 1: s=A, a=x, r=1.5\nEpisode 1: s=B, a=y, r=-4\nEpisode 2: s=B, a=y, r=2",
        "\n".join(map(json.dumps, ROWS)),
        "\n".join(json.dumps(row | {'odd "key"': 1}) for row in ROWS),
        "\n".join(json.dumps(row if row["done"] else bare) for row, bare in zip(ROWS, BARE, strict=True)),
        json.dumps(ROWS),
        f"```json\n// exported\n{json.dumps(ROWS, indent=1)}\n```",
        json.dumps({"env": "toy", "steps": ROWS}, indent=2),
        json.dumps([BARE[:2], BARE[2:]]),
        json.dumps({"episodes": [{"id": 1, "steps": BARE[:2]}, {"id": 2, "steps": BARE[2:]}]}),
        json.dumps({"episodes": TWO}),
        json.dumps({key: [row[key] for row in ROWS] for key in ROWS[0]}),
        json.dumps({key: dict(enumerate(row[key] for row in ROWS)) for key in ROWS[0]}),
        json.dumps(LISTS),
        "\n".join(map(json.dumps, LISTS)),
        "\r\n\r\n".join(json.dumps(row | {"loss": float("nan")}) for row in ROWS),
        "\n".join(map(repr, ROWS)).replace("1.5", "np.float64(1.5)"),
    ],
)
def test_logs_as_they_are_saved(text):
    assert read(text) == TWO


def test_tuple_states_have_one_name_however_printed():
    states = ["(0, 1)", "[0 1]", "array([0, 1])", "[0. 1.]", "0,1", "(np.int64(0), np.int64(1))"]
    text = "episode;state;reward\n" + "".join(f"{n};{state};1\n" for n, state in enumerate(states))
    assert parse_episodes(text).states == ["0,1"]


@pytest.mark.parametrize(
    "text",
    [
        "episode,state,action,reward\n1,(0, 1),x,2",
        "episode state action reward\n1 (0, 1) x 2",
        "episode=1 state=(0, 1) action=x reward=2 info={'state': 7}",
    ],
)
def test_a_tuple_needs_no_quotes(text):
    assert read(text) == [[("0,1", "x", 2)]]


def test_names_like_missing_values_stay_names():
    assert read("episode,state,action,reward\n1,NA,None,1\n1,null,nan,2") == [
        [("NA", "None", 1), ("null", "nan", 2)]
    ]


def test_a_next_state_that_pandas_made_a_float_still_links_its_rows():
    assert read("s,r,sp\n1,0,2.0\n2,5,\n1,0,3.0") == [[("1", None, 0), ("2", None, 5)], [("1", None, 0)]]


def test_a_table_on_its_side_may_go_on_below():
    text = "t,0,1\nstate,A,B\nreward,1,2\n\nt,2,3\nstate,A,end\nreward,4,-"
    assert read(text) == [[("A", None, 1), ("B", None, 2), ("A", None, 4)]]


def test_a_table_that_stops_in_a_live_state_is_cut():
    recorded = parse_episodes("state,A,B,A\nreward,1,2,-\nstate,A,B,C\nreward,1,2")
    assert (recorded.last_states(), recorded.cuts.tolist()) == (["A", "C"], [True, False])


def test_a_state_named_r_turns_no_log_on_its_side():
    assert read("s,a,r,done\nR,1,2,1") == [[("R", "1", 2)]]
    assert read("S, 1, A, 2\nR, 3, A, 1")[1] == [("R", None, 3), ("A", None, 1)]


def test_truncated_and_unfinished_episodes_are_cut():
    text = "state,reward,terminated,truncated\nA,1,true,false\nA,1,false,true\nA,1,true,true\nA,1,0,0"
    assert parse_episodes(text).cuts.tolist() == [False, True, False, True]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("state,action,reward\nA,x,1\nB,x,2", ["episode"]),
        ("step,state,reward\n0,A,1\n1,B,2", ["episode"]),
        ("episode,state,action\n1,A,x", ["no reward column"]),
        ("episode,state,action,reward\n1,A,x,1\n1,B,,\n2,B,x,1", ["line 3", "reward is empty"]),
        ("t=0 s=A r=1 done=False\nt=1 s=B done=True", ["line 2", "reward is empty"]),
        ("episode,s,r,sp\n1,A,1,b\n1,B,1,C", ["line 3", "'B'", "'b'"]),
        (
            '{"s": 1, "r": 1, "done": true}\n\n{"s": 1, "r": null, "done": true}',
            ["line 3", "reward is empty"],
        ),
        ("episode,state,reward\n", ["no rows"]),
        ("episode,state,reward\n1,A,1\n1,B,\n1,C,3", ["line 3", "reward"]),
        ("episode,state,reward\n1,A,1\n\n1,,2", ["line 4", "state is empty"]),
        ("episode,state,reward\n1,A,1\n1,B,nan", ["line 3", "finite"]),
        ("episode,state,reward\n1,A,1\n1,A,1\n,B,2", ["line 4", "episode is empty"]),
        ("episode,state,reward\n1,A,1,5", ["line 2", "4 cells"]),
        ('episode,state,reward,note\n1,A,1,"open\n1,B,2,', ["line 2", "quotes"]),
        ('episode,state,reward\n1,A,"1,250"', ["1250", "1.2500"]),
        ("episode;state;reward\n1;A;1.250", ["1250", "1.2500"]),
        ("episode,s,obs,reward\n1,A,B,1", ["'s'", "'obs'"]),
        ("episode,state,reward\n1,A\x07,1", ["line 2", "control character"]),
        ("state,reward,done\nA,1,maybe", ["line 2", "true or false"]),
        ("episode,state,reward,done\n1,A,1,true\n1,B,1,true", ["line 3", "already ended"]),
        ("episode,step,state,reward\n1,0,A,1\n1,0,B,1", ["line 3", "step"]),
        ("episode,step,state,reward\n1,0,A,1\n1,2,B,1", ["line 3", "missing"]),
        ("state,reward,next_state,done\nA,1,B,0\nC,1,D,0\nB,1,E,1", ["line 3", "next state"]),
        ('{"state": 1, "reward": 1, "done": false}\n{"state": 1, "done": true}', ["line 2", "reward"]),
        ('{"state": 1, "reward": 1, "done": false}\n{"state": 1, "rew', ["line 2", "JSON"]),
        ('{"states": [1, 2, 3], "rewards": [1]}', ["3 of state"]),
        pytest.param('{"a":' * 500_000, ["nested"], id="nested"),
    ],
)
def test_what_is_unclear_is_refused(text, words):
    with pytest.raises(InputError) as refusal:
        mctui.estimate(text)
    assert [word for word in words if word not in str(refusal.value)] == []


@pytest.mark.parametrize(
    ("separator", "cells", "numbers"),
    [
        (";", ["1,250"], [1.25]),
        (";", ["1.250", "0,5", "1.234.567,5"], [1250, 0.5, 1234567.5]),
        (";", ["1.250", "0.5"], [1.25, 0.5]),
        ("\t", ["1,250", "0.5"], [1250, 0.5]),
        ("\t", ["1,250", "0,5"], [1.25, 0.5]),
        ("\t", ["1 250,5", "1'000", "−2", "25%", "1/8", "1E+03"], [1250.5, 1000, -2, 0.25, 0.125, 1000]),
    ],
)
def test_numbers_take_the_decimal_mark_that_their_column_shows(separator, cells, numbers):
    text = "\n".join(f"{name}{separator}{cell}" for name, cell in [("n", "x"), *(("A", it) for it in cells)])
    assert read_sheet(text, {"n": [], "x": []}, ["x"]).numbers("x").tolist() == numbers


cells = st.text("ab1,;\"='-é家 \n", max_size=12).map(lambda text: f"{text}z".strip())


@given(
    st.lists(st.tuples(cells, cells, cells), min_size=1, max_size=30),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.booleans(),
)
def test_what_the_csv_module_writes_is_read_back(rows, separator, quoting, on_one_line):
    rows = [[cell.replace("\n", "n") if on_one_line else cell for cell in row] for row in rows]
    file = io.StringIO()
    guarded = [map(as_cell, row) for row in rows]
    csv.writer(file, delimiter=separator, quoting=quoting).writerows([["x", "y", "z"], *guarded])
    with pytest.MonkeyPatch.context() as patch:  # small, so that pieces are joined
        patch.setattr(sheets, "_CHARACTERS_AT_ONCE", 100)
        patch.setattr(sheets, "_LONG_TEXT", 0)
        sheet = read_sheet(file.getvalue(), {"x": [], "y": [], "z": []}, "xyz")
    assert [list(row) for row in zip(*map(sheet.texts, "xyz"), strict=True)] == rows


steps = st.tuples(st.sampled_from(["A", "0,1", "NA", "7"]), st.sampled_from("xy0"), st.floats(-1e9, 1e9))


@given(st.lists(st.lists(steps, min_size=1, max_size=5), min_size=1, max_size=5), st.randoms())
def test_logged_episodes_are_read_back(episodes, chance):
    rows = [
        {"episode": number, "t": t, "s": s, "a": a, "r": r, "done": t == len(steps) - 1}
        for number, steps in enumerate(episodes)
        for t, (s, a, r) in enumerate(steps)
    ]
    shuffled = chance.sample(rows, len(rows))
    for keys, logged in [(["s", "a", "r", "done"], rows), (["r", "t", "a", "s", "episode"], shuffled)]:
        file = io.StringIO()
        csv.writer(file).writerows([keys, *([row[key] for key in keys] for row in logged)])
        records = [{key: row[key] for key in keys} for row in logged]
        assert read(file.getvalue()) == episodes
        assert read(json.dumps(records)) == episodes
        assert read("\n".join(map(json.dumps, records))) == episodes
