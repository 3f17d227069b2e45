import csv
import io
import json

import pytest

MOSTLY = """
policies.mostly = { a = { stay = 0.75, go = 0.25 }, b = "go" }
[states]
a = { stay = { reward = 4 }, go = { to = "b" } }
b = { stay = { reward = 1 }, go = { reward = 8 } }
"""


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_solve_gives_v_and_a_mixed_policys_chances(cli, write):
    table = rows(cli("solve", write(MOSTLY), "--policy", "mostly", "--csv")[1])
    assert [[row["action"], *(float(row[key]) for key in ("chance", "q", "v"))] for row in table] == [
        ["stay", 0.75, 4, 5],
        ["go", 0.25, 8, 5],
        ["stay", 0, 1, 8],
        ["go", 1, 8, 8],
    ]
    lines = [line.split() for line in cli("solve", "a.toml", "--policy", "mostly")[1].splitlines()]
    assert lines[2:4] == [
        ["state", "action", "chance", "Q", "V"],
        ["a", "★", "stay", "0.7500", "4.0000", "5.0000"],
    ]
    assert list(rows(cli("solve", "a.toml", "--csv")[1])[0]) == ["state", "action", "q", "policy", "v"]


def test_run_gives_v(cli, write):
    command = ["run", write(MOSTLY), "--policy", "mostly", "--episodes", 500, "--seed", 1]
    assert [float(row["v"]) for row in rows(cli(*command, "--csv")[1])] == [5, 5, 8, 8]
    heading, first = (line.split() for line in cli(*command)[1].splitlines()[3:5])
    assert (heading[-1], first[-1]) == ("V", "5.0000")


@pytest.mark.parametrize("command", ["solve", "run --episodes 500"])
def test_the_csv_reads_back_as_a_q_table_and_as_its_policy(cli, write, command):
    write(cli(*command.split(), write(MOSTLY), "--policy", "mostly", "--csv")[1], "t.csv")
    assert json.loads(cli("score", "a.toml", "t.csv", "--json")[1])["policy_value"] == 8
    assert json.loads(cli("solve", "a.toml", "--policy", "t.csv", "--json")[1])["start_value"] == 5


def test_maps_and_charts_give_chances_and_only_ties_say_either(cli, write):
    write('kind = "blackjack"\npolicies.shy = { "*" = { hit = 0.3, stick = 0.7 } }')
    output = cli("solve", "a.toml", "--policy", "shy")[1]
    assert ("either" in output, "21  30  30" in output) == (False, True)
    write('gamma = 0.5\nmap = "S."\npolicies.p = { "0,0" = { right = 0.9, up = 0.1 }, "0,1" = "left" }')
    assert "↑10→90  ←" in cli("run", "a.toml", "--policy", "p", "--episodes", 5)[1]
    assert "equal chances" in cli("solve", "a.toml", "--policy", "random")[1]
    assert "chance" not in cli("solve", "a.toml")[1]
