"""Names mean the same wherever they are read, and a suggestion never means something else."""

import json

import pytest

import mctui
from mctui.errors import misspelled, nearest

ONE, TWO = "caf\u00e9", "cafe\u0301"  # the accent as part of its letter, and after it


@pytest.mark.parametrize(
    "episodes",
    [
        f"episode,state,action,reward\n1,{ONE},{TWO},2\n2,{TWO},{ONE},4",
        f"({ONE}, {TWO}, 2)\n({TWO}, {ONE}, 4)",
        json.dumps([[[ONE, TWO, 2]], [[TWO, ONE, 4]]]),
        "\n".join(json.dumps({"s": s, "a": s, "r": r, "done": True}) for s, r in [(ONE, 2), (TWO, 4)]),
        f"s={ONE} a={TWO} r=2 done=True\ns={TWO} a={ONE} r=4 done=True",
        [[(ONE, TWO, 2)], [(TWO, ONE, 4)]],
    ],
)
def test_an_accent_typed_in_two_ways_is_one_name_in_episodes(episodes):
    result = mctui.estimate(episodes)
    assert result.q.as_dict() == {ONE: {ONE: 3}}
    assert result.q[TWO][TWO] == 3
    assert mctui.check(episodes, {TWO: {TWO: 3}})
    assert mctui.check(episodes, f"state,{TWO}\n{TWO},3")


@pytest.mark.parametrize("spelled", [TWO, r"cafe\u0301"])
def test_an_accent_typed_in_two_ways_is_one_name_in_a_scenario(world, spelled):
    scenario = world(
        f'start = {{ "{spelled}" = 1 }}\nstates.door."{spelled}" = {{ to = "{ONE}" }}\n'
        f'[states."{spelled}"]\nsip = {{ reward = 2 }}\nback = {{ to = "door" }}\n'
        f'[policies."{spelled}"]\n"{ONE}" = "sip"\ndoor = "{ONE}"'
    )
    assert scenario.model.states == ["door", ONE]
    agent = mctui.Agent(scenario, seed=0, policy=TWO)
    agent.play(start=("door", TWO))
    assert agent.q["door"][ONE] == 2


def test_a_state_listed_under_both_spellings_is_refused(write):
    path = write(json.dumps({"states": {ONE: {"a": {}}, TWO: {"b": {}}}}), "world.json")
    with pytest.raises(mctui.InputError, match="given twice"):
        mctui.load(path)


def test_gymnasiums_names_are_the_bundled_blackjacks_hands(world):
    agent = mctui.Agent(mctui.load("blackjack"))
    agent.learn([((17, 10, False), 1, -1)])
    agent.learn([("(13, 1, True)", 0, 1)])
    assert agent.q["17,10,hard"]["hit"] == agent.q[17, 10, 0][1] == -1
    assert agent.q["13,A,soft"]["stick"] == agent.v[13, 1, True] == 1
    scenario = world('kind = "blackjack"\n[policies.mine]\n"20,1,False" = 0')
    assert scenario.policies["mine"][scenario.model.find_pair("20,A,hard", "stick")] == 1


@pytest.mark.parametrize("hand", ["12,1,hard", "11,10,hard", "17,10,maybe", "8,10,False"])
def test_no_other_hand_is_suggested(hand):
    with pytest.raises(mctui.InputError, match="Choose from 12,A,hard; 12,A,soft;"):
        mctui.load("blackjack").model.find_state(hand)


@pytest.mark.parametrize(
    ("typed", "known", "meant"),
    [
        ("17,10,hrad", ["17,10,soft", "17,9,hard", "17,10,hard"], "17,10,hard"),
        ("Home Town", ["home_town"], "home_town"),
        ("kitchn", ["kitchen", "hall"], "kitchen"),
        ("north", ["south"], None),
        ("west", ["east"], None),
        ("unsafe", ["safe"], None),
        ("left", ["up-left"], None),
        ("s3", ["s1", "s13"], None),
        ("1,0", ["-1,0", "10"], None),
        ("room A", ["room B"], None),
        ("cat", ["car", "cab"], None),
    ],
)
def test_only_a_slip_of_the_keys_is_suggested(typed, known, meant):
    assert misspelled(typed, known) == meant


def test_no_suggestion_differs_in_a_number():
    assert nearest("stick-on-17", ["stick-on-20"]) is None


@pytest.mark.parametrize("spelling", ["1/N", "1/n", "1 / N(s, a)"])
def test_one_over_n_is_the_mean(world, cli, spelling):
    assert mctui.estimate("A+1\nA+2\nA+6", step_size=spelling).v["A"] == 3
    assert world(f'states.A.go = {{}}\n[method]\nstep_size = "{spelling}"').method.step_size == "mean"
    output = cli("run", "maze", "--episodes=1", "--json", "--step-size", spelling)[1]
    assert json.loads(output)["method"]["step_size"] == "mean"
