"""Policies with `"*"` and ends in them, and policies from a file or a function."""

import json
import shlex
import zipfile

import pytest

import mctui

STAY_OR_GO = {
    "terminal": ["home"],
    "states": {
        "a": {"stay": {"reward": 4}, "go": {"to": "b"}},
        "b": {"stay": {"reward": 1}, "go": {"reward": 8, "to": "home"}, "fly": {}},
    },
}
SAFE = "state,action\ns0,safe\ns1,proceed\n"


def values(world, policy):
    return mctui.solve(mctui.load(world | {"policies": {"p": policy}}), policy="p").v.as_dict()


def test_a_star_stands_for_the_states_that_are_not_listed():
    assert values(STAY_OR_GO, {"*": {"stay": 0.75, "go": 0.25}, "b": "go", "home": "stay"}) == {
        "a": 5,
        "b": 8,
    }
    assert values(STAY_OR_GO, {"*": ["stay", "fly"]}) == {"a": 4, "b": 0.5}
    with pytest.raises(mctui.InputError, match="policy p: in state a: unknown action 'fly'"):
        values(STAY_OR_GO, {"*": "fly"})


def test_a_grids_ends_and_exits_need_no_action():
    tiles = {"X": {"then": "end"}, "G": {"reward": 8, "then": "exit"}}
    field = {"map": "X.G", "gamma": 0.5, "tiles": tiles}
    assert values(field, {"*": "right", "0,0": "up"}) == {"0,1": 4, "0,2": 8}
    with pytest.raises(mctui.InputError, match="unknown state '0,3'"):
        values(field, {"0,3": "up"})


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("mine.csv", SAFE),
        ("mine.json", '{"*": ["safe", "proceed"]}'),
        ("mine.toml", 's0 = "safe"'),
        ("mine.py", 'def act(state):\n    return "safe" if state == "s0" else "proceed"'),
    ],
)
def test_a_file_names_a_policy_in_every_command(cli, write, name, text):
    write(text, name)

    def report(command):
        return json.loads(cli(*shlex.split(command), "--json")[1])

    assert report(f"solve safe-risky --policy {name}")["start_value"] == pytest.approx(4.6)
    assert report(f"run safe-risky --policy {name} --episodes 9")["policy_value"] == pytest.approx(4.6)
    assert report(f"run safe-risky --initial-policy {name} --episodes 0")["policy"]["s0"] == ["safe"]
    variants = report(f"compare safe-risky --vary policy={name},random --seeds 1 --episodes 2")["variants"]
    assert [it["final_policy_values"] for it in variants] == [pytest.approx([4.6]), pytest.approx([6.3])]


def test_functions_and_tables_in_python():
    world = mctui.load(STAY_OR_GO)
    assert mctui.solve(world, policy=lambda state: "go").start_value == 8
    agent = mctui.Agent(world, seed=1, policy={"*": "stay"}, starts="scenario").run(3)
    agent.change(policy=lambda state: "go")
    assert agent.run(3).q["a"] == {"stay": 4, "go": 8}
    both = mctui.compare(world, vary={"policy": [lambda s: "go", lambda s: "stay"]}, seeds=1, episodes=1)
    assert [result.final_policy_values[0] for result in both.variants] == [8, 4]
    assert not world.policies


def test_a_saved_run_holds_the_policy_whole_and_no_folder(cli, write, tmp_path):
    path = write("state,action,p\ns0,safe,1/3\ns0,risky,2/3\n", "mine.csv")
    whole = mctui.Agent(mctui.load("safe-risky"), seed=1, policy=path, starts="scenario").run(40)
    cli(
        "run",
        "safe-risky",
        "--policy",
        path,
        *shlex.split("--starts scenario --seed 1 --episodes 15 --save a.mctui"),
    )
    path.write_text(SAFE)
    assert mctui.Agent(mctui.load("a.mctui")).run(25).n == whole.n
    assert tmp_path.name not in zipfile.ZipFile("a.mctui").read("run.json").decode()
    assert mctui.Agent(mctui.load("a.mctui"), policy=path).policy["s0"] == ["safe"]


def test_a_scenario_may_name_a_policy_file_but_no_code(write, tmp_path):
    world = 'states.s0 = { safe.reward = 1, risky.reward = 2 }\nmethod.policy = "{}"'
    policy = write("s0,safe\n", "mine.csv")
    mctui.save(mctui.Agent(mctui.load(write(world.replace("{}", "mine.csv")))), tmp_path / "a.mctui")
    policy.unlink()
    assert mctui.Agent(mctui.load(tmp_path / "a.mctui")).policy["s0"] == ["safe"]
    write(f"open({str(tmp_path / 'ran')!r}, 'w')", "mine.py")
    with pytest.raises(mctui.InputError, match="never runs code"):
        mctui.load(write(world.replace("{}", "mine.py")))
    assert not (tmp_path / "ran").exists()


def test_off_policy_without_exploration_says_that_it_is_on_policy(cli):
    run = shlex.split("run blackjack --policy stick-on-20 --off-policy weighted --episodes 5")
    assert "on-policy" in cli(*run)[1]
    assert "on-policy" not in cli(*run, "--epsilon", 0.1)[1]
