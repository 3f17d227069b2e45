import json
import re
from pathlib import Path

import numpy as np
import pytest

import mctui
from mctui.engine.method import Method
from mctui.worlds.scenarios import KINDS

AWKWARD = {
    "title": 'A "quoted" \\ title',
    "episodes": None,
    "policies": {"p q": {"a.b": "x" * 120}},
    "method": {"gamma": 0.5, "decay": None, "epsilon": 0.25},
    "opening": [[["a.b", "[y]", 1]]],
    "states": {
        "a.b": {
            "x" * 120: [{"p": "1/3", "to": "猫 #"}, {"p": "2/3", "to": None}],
            "[y]": {"reward": 1},
            "z": {},
        },
        "猫 #": {"go": [{"to": "out", "noise": 2, "label": "it's\nover"}]},
        "out": {},
    },
}
SOURCES = {
    "m.csv": "s,a,sp,p,r\nb,go,a,0.3,1\nb,go,out,0.7,2\na,go,b,1,-1\n",
    "p.json": '{"0": {"0": [[0.5, 0, -1, false], [0.5, 1, 3, true]]}}',
    "s.json": json.dumps(AWKWARD),
    "t.txt": "2,3\n..F\nS.#\n",
}


def assert_same_world(copy, original):
    # A copy of a Gymnasium table keeps the actions' numbers, but not the words that the screen adds to them.
    for field in original.model.__dataclass_fields__.keys() - {"wording"}:
        assert np.array_equal(getattr(copy.model, field), getattr(original.model, field)), field
    assert (copy.method, copy.title, copy.opening) == (original.method, original.title, original.opening)
    assert {name: list(policy) for name, policy in copy.policies.items()} == {
        name: list(policy) for name, policy in original.policies.items()
    }


@pytest.mark.parametrize("kind", KINDS)
def test_each_template_loads_and_runs(cli, kind):
    assert cli("new", "mine", "--kind", kind)[0] == 0
    status, report, _ = cli("run", "mine.toml", "--episodes", 5, "--json", "--no-exact")
    assert (status, json.loads(report)["episodes"], mctui.load("mine.toml").kind) == (0, 5, kind)


@pytest.mark.parametrize("origin", [(), ("--kind", "grid"), ("--from", "gym:CliffWalking-v1")])
def test_the_options_in_comments_are_all_there_and_are_the_defaults(cli, origin):
    cli("new", "a.toml", *origin)
    head, mark, method = Path("a.toml").read_text("utf-8").partition("\n[method]")
    Path("b.toml").write_text(head + mark + re.sub(r"(?m)^# (?=\w+ = )", "", method), "utf-8")
    spelled_out = mctui.load("b.toml")
    assert spelled_out.method == mctui.load("a.toml").method
    assert {"gamma", *spelled_out.document["method"]} == set(Method().as_dict())


def test_the_table_template_by_hand(cli):
    cli("new", "a.toml")
    waiting = (2 / 3 * 10 - 1 / 3 * 2) / (1 - 0.9 / 3)
    assert mctui.solve(mctui.load("a.toml")).start_value == pytest.approx(-1 + 0.9 * waiting)


@pytest.mark.parametrize("source", [*SOURCES, "maze", "gym:FrozenLake-v1", "gym:Taxi-v4"])
def test_a_converted_scenario_is_the_same_world(cli, write, source):
    if source in SOURCES:
        write(SOURCES[source], source)
    assert cli("new", "copy.toml", "--from", source)[0] == 0
    assert_same_world(mctui.load("copy.toml"), mctui.load(source))


@pytest.mark.parametrize("kind", ["table", "grid", "gymnasium"])
def test_a_saved_run_gives_its_scenario_back(cli, write, kind):
    cli("new", "a.toml", "--kind", kind)
    if kind == "gymnasium":
        write(Path("a.toml").read_text("utf-8") + '[policies]\ndrawn = """v<<<\nvH.H\n>v.H\nH>>G"""')
    cli("run", "a.toml", "--episodes", 1, "--no-exact", "--save", "a.mctui")
    assert cli("new", "copy.toml", "--from", "a.mctui")[0] == 0
    assert_same_world(mctui.load("copy.toml"), mctui.load("a.toml"))


def test_toml_keeps_its_comments(cli, write):
    text = "# mine\nstates.s.go.reward = 1  # a prize\n"
    write(text.replace("\n", "\r\n").encode("utf-16"))
    cli("new", "copy.toml", "--from", "a.toml")
    assert Path("copy.toml").read_bytes() == text.encode()


def test_it_replaces_a_file_only_when_forced(cli, write):
    path = write("precious")
    status, _, message = cli("new", "a")
    assert (status, path.read_text()) == (2, "precious")
    assert "--force" in message
    assert cli("new", "a.toml", "--force")[0] == 0
    assert mctui.load(path).model.states == ["home", "stop"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["a.csv"], "End its name in .toml"),
        (["a.toml", "--kind", "gird"], "Did you mean 'grid'"),
        (["a.toml", "--from", "missing.csv"], "no such file"),
        (["nowhere/a.toml"], "no such file or folder"),
    ],
)
def test_refusals_write_nothing(cli, tmp_path, arguments, message):
    status, _, said = cli("new", *arguments)
    assert (status, list(tmp_path.iterdir())) == (2, [])
    assert message in said
