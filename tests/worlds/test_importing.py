import json

import gymnasium
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mctui

HEADER = "state,action,next_state,probability,reward\n"
ROWS = "0,0,1,0.5,2\n0,0,2,0.5,0\n0,1,2,1,2.5\n1,0,2,1,4\n"


def q_of(path):
    return {state: dict(row) for state, row in mctui.solve(mctui.load(path)).q.items()}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("m.csv", HEADER + ROWS),
        ("m.csv", "idstatefrom,idaction,idstateto,probability,reward\n" + ROWS),
        ("M.CSV", "\ufeffMy model\r\n\r\nFrom;Action;To;P;R\r\n" + ROWS.replace(",", ";").replace(".", ",")),
        ("m.txt", (HEADER + ROWS).replace(",", "\t").encode("utf-16")),
        ("m.csv", ",r,p,s',a,s\n0,2,50%,1.0,0,0\n1,0,1/2,,0,0\n2,2.5,1,,1,0\n3,4,1,,0,1\n"),
        ("m.csv", "s,a,sp,p,r,done\n0,0,1,.5,2,False\n0,0,0,.5,0,True\n0,1,1,1,2.5,TRUE\n1,0,1,1,4,1\n"),
        ("m.json", '{"0": {"0": [[0.5, 1, 2, false], [0.5, 1, 0, true]], "1": [[1, 7, 2.5, true]]},'
                   ' "1": {"0": [[1, 1, 4, true]]}}'),
        ("m.json", '[[[[0.5, 1.0, 2, 0], [0.5, "1", 0, "True"]], [[1, 0, 2.5, 1.0]]], [[[1, 1, 4, true]]]]'),
        ("m.json", '{"States": {"0": {"0": [{"p": 0.5, "to": 1, "reward": 2}, {"p": 0.5, "to": null}],'
                   ' "1": {"reward": 2.5}}, "1": {"0": {"reward": 4}}}}'),
        ("m.toml.txt", 'states.0 = { 0 = [{ p = 0.5, to = 1, reward = 2 }, { p = 0.5 }],'
                       ' 1 = { reward = 2.5 } }'
                       '\nstates.1.0.reward = 4'),
    ],
)  # fmt: skip
def test_one_model_in_every_form(write, name, text):
    assert q_of(write(text, name)) == {"0": {"0": 0.5 * (2 + 4), "1": 2.5}, "1": {"0": 4}}


def test_a_sheet_without_chances_is_deterministic(write):
    assert q_of(write("state,action,next state,reward\nb,go,a,1\na,go,out,2\n", "m.csv")) == {
        "b": {"go": 3},
        "a": {"go": 2},
    }


@given(st.lists(st.tuples(st.integers(1, 9), st.integers(-99, 99)), min_size=1, max_size=6), st.booleans())
def test_outcomes_average_by_their_chances(tmp_path_factory, outcomes, as_json):
    total = sum(weight for weight, _ in outcomes)
    path = tmp_path_factory.mktemp("model") / ("m.json" if as_json else "m.csv")
    dumped = json.dumps({0: {0: [(weight / total, 0, reward, True) for weight, reward in outcomes]}})
    path.write_text(dumped if as_json else HEADER + "".join(f"0,0,1,{w}/{total},{r}\n" for w, r in outcomes))
    assert q_of(path)["0"]["0"] == pytest.approx(sum(w * r for w, r in outcomes) / total, abs=1e-9)


def test_a_dump_starts_in_its_lowest_state(write):
    dump = {"10": {"0": [[1, 2, 5, True]]}, "2": {"0": [[1, 10, 1, False]]}}
    assert mctui.solve(mctui.load(write(json.dumps(dump), "m.json"))).start_value == 1 + 5


def test_names_that_only_look_alike(write):
    rows = "1_11,go,a,1,1\na,go,A,1,2\nA,go,caf\u00e9,1,4\ncafe\u0301,go,11_1,1,8\n"
    assert q_of(write(HEADER + rows, "m.csv"))["1_11"] == {"go": 15}


def test_gymnasiums_own_dump(write):
    path = write(json.dumps(gymnasium.make("CliffWalking-v1").unwrapped.P, default=int), "cliff.json")
    assert mctui.solve(mctui.load(path)).v["36"] == pytest.approx(-13)


@pytest.mark.parametrize(
    "text", ["2,3\r\nF##\r\nS##\r\n", "F##\nS##", "2\t3\t\nF##\nS##", "\ufeff2, 3\n\nF # #\nS # #\n\n"]
)
def test_a_track_one_move_long(write, text):
    assert mctui.solve(mctui.load(write(text, "t.txt"))).start_value == pytest.approx(-1 / 0.9)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("m.csv", "", "it is empty"),
        ("m.xlsx", "PK", "Save the sheet as CSV"),
        ("m.csv", "s,a,sp,p,cost\n" + ROWS, "no reward column"),
        ("m.csv", "s,a,sp,odds,r\n" + ROWS, "no probability column"),
        ("m.csv", HEADER + ROWS + "1,0,2,1,4\n", "state 1, action 0: the chances sum to 2"),
        ("m.csv", HEADER + "a,go,b,50,1\na,go,c,50,1\n", "line 2: the probability must be from 0 to"),
        ("m.csv", HEADER + "a,go,b,1,1\n,stay,a,1,0\n", "line 3: the state is empty"),
        (
            "m.csv",
            HEADER + "s0,go,S1,1,1\ns1,go,,1,5\n",
            "line 2: the state 'S1' has no rows, and looks like 's1'",
        ),
        ("m.csv", HEADER + "a,go,a,1,1\nA,stop,,1,5\n", "line 3: the state 'A' is never entered"),
        ("m.csv", HEADER + "a,g\x1bo,b,1,1\n" + ROWS * 3, "line 2: the action .* control character"),
        ("m.csv", "s,a,sp,r,done\na,go,a,1,maybe\n", "line 2: done must be true or false"),
        ("m.json", "{0: {0: [(1.0, 0, 0, True)]}}", "line 1, column 2: this is not JSON"),
        ("m.json", '{"0": {"0": [[1, 0, 1, true]], "0": []}}', "the key '0' is given twice"),
        ("m.json", '{"0": {"0": [[1, 5, 1, false]]}}', "state 0, action 0: unknown next state '5'"),
        ("m.json", '{"0": {"0": [[1, 0, 1]]}}', r"must be \[chance, next state, reward, done\]"),
        ("m.json", '{"0": {"0": [[1, 0, NaN, true]]}}', "the reward must be a finite number"),
        pytest.param("m.json", "[" * 100_000, "nested too deeply", id="deep"),
        ("m.json", "{}", "no state with an action"),
        ("m.json", "3", "expected a table or a list"),
        ("t.txt", "3,3\nF##\nS##\n", "says 3 rows of 3, but the map has 2 rows of 3"),
        ("t.txt", "(s0, a1, 2) -> end", "use `mctui estimate`"),
    ],
)
def test_refusals_name_the_file_and_the_cause(write, name, text, message):
    with pytest.raises(mctui.InputError, match=f"{name}: .*{message}"):
        mctui.load(write(text, name))


@pytest.mark.parametrize(("name", "text"), [("m.csv", HEADER + ROWS), ("t.txt", "..F\nS.#\n")])
def test_a_saved_run_outlives_the_imported_file(cli, write, name, text):
    path = write(text, name)
    whole = mctui.Agent(mctui.load(path), seed=1).run(30)
    cli("run", name, "--seed", 1, "--episodes", 10, "--save", "a.mctui")
    path.unlink()
    assert mctui.Agent(mctui.load("a.mctui")).run(20).q.as_dict() == whole.q.as_dict()
