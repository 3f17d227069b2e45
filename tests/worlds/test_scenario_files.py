import pytest
from hypothesis import given
from hypothesis import strategies as st

import mctui
from mctui import limits
from mctui.worlds.scenarios import compile_scenario

CLEAN = """title = "Café"
gamma = 0.5
[states.A]
x = [{ p = 0.75, reward = -12, to = "B" }, { p = 0.25, reward = 4 }]
[states.B]
y = { reward = 1 }
[method]
step_size = "adaptive"
"""


def outcomes(scenario, state, action):
    """The chance of each (next state, reward)."""
    model, found = scenario.model, {}
    span = model.outcomes_of(model.find_pair(state, action))
    for chance, to, reward in zip(
        model.chance[span], model.next_state[span], model.reward[span], strict=True
    ):
        key = (model.states[to] if to >= 0 else None, reward)
        found[key] = found.get(key, 0) + chance
    return found


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.replace("gamma", "Gamma")
        .replace("step_size", "Step-Size")
        .replace("adaptive", "Adaptive")
        .encode(),
        CLEAN.replace("reward", "Reward").replace("[states", "[States").encode(),
        CLEAN.replace("0.75", '"3/4"').replace("0.25", '"25%"').replace("-12", '"−12"').encode(),
        CLEAN.replace("{ reward = 1 }", '{\n  reward = 1,\n  to = "Terminal",\n}').encode(),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(write, data):
    scenario = mctui.load(write(data))
    assert (scenario.title, scenario.gamma, scenario.method.step_size) == ("Café", 0.5, "adaptive")
    assert outcomes(scenario, "A", "x") == {("B", -12): 0.75, (None, 4): 0.25}
    assert outcomes(scenario, "B", "y") == {(None, 1): 1}


def test_rounded_chances_are_normalised_and_repeats_add_up(world):
    scenario = world("states.A.x = [{ p = 0.333, reward = 3 }, { p = 0.333, reward = 3 }, { p = 0.333 }]")
    assert outcomes(scenario, "A", "x") == pytest.approx({(None, 3): 2 / 3, (None, 0): 1 / 3})


def test_ends_have_names_unless_a_state_has_taken_them(world):
    scenario = world("""
terminal = ["home"]
states.A = { a = { to = "home" }, b = { to = "nowhere" }, c = { to = "end" } }
states.nowhere = {}
states.end.stop = {}
""")
    assert [outcomes(scenario, "A", action) for action in "abc"] == [
        {(None, 0): 1},
        {(None, 0): 1},
        {("end", 0): 1},
    ]


@pytest.mark.parametrize("start", ['["A", "B", "B", "B"]', "{ A = 0.25, B = 0.75 }"])
def test_several_starts(world, start):
    agent = mctui.Agent(world(f"start = {start}\nstates.A.x = {{}}\nstates.B.x = {{}}"), 1, starts="scenario")
    assert agent.run(40_000).n["A"]["x"] == pytest.approx(10_000, abs=400)


GRID = '''
kind = "grid"
map = """
S ~ # G
S C . E
"""
step_reward = -1
slip = "1/5"
[tiles]
G = { reward = 10, then = "end" }
C = { reward = -100, then = "restart" }
E = { reward = 5, then = "exit" }
"~" = { reward = -3 }
[policies]
drawn = """
> v # G
. C ^ E
"""
'''


@pytest.mark.parametrize(
    ("state", "action", "expected"),
    [
        ("0,0", "right", {("0,1", -3): 0.8, ("0,0", -1): 0.1, ("1,0", -1): 0.1}),
        ("0,1", "right", {("0,1", -3): 0.9, ("0,0", -100): 0.05, ("1,0", -100): 0.05}),
        ("1,2", "right", {("1,3", -1): 0.8, ("1,2", -1): 0.2}),
        ("1,3", "exit", {(None, 5): 1}),
    ],
)
def test_grid_moves(world, state, action, expected):
    assert outcomes(world(GRID), state, action) == pytest.approx(expected)


def test_a_drawn_policy(world):
    policy = mctui.Agent(world(GRID), policy="drawn").policy
    assert list(policy.values()) == [["right"], ["down"], ["up", "right", "down", "left"], ["up"], ["exit"]]


def test_wind_is_added_before_the_one_clipping(world):
    scenario = world('map = ["..", "..", ".."]\nwind = [1, 0]')
    assert outcomes(scenario, "2,0", "down") == {("2,0", 0): 1}
    assert outcomes(scenario, "2,0", "right") == {("1,1", 0): 1}
    assert outcomes(scenario, "2,1", "left") == {("2,0", 0): 1}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("states.lobby.gamble = [{ p = 0.5 }, { p = 0.4 }]", ["lobby", "gamble", "0.9"]),
        ("states.A.x = [{ p = 1.5 }, { p = -0.5 }]", ["chance", "1.5"]),
        ("states.A.x = [{ p = 1 }, { reward = 2 }]", ["no chance"]),
        ("states.A.x = []", ["sum to 0"]),
        ('states.hall.go = { to = "kitchn" }\nstates.kitchen.eat = {}', ["hall", "'kitchn'", "'kitchen'"]),
        ('states.A.go = { to = "end" }\nstates.End.eat = {}', ["Did you mean"]),
        ("gama = 0.9\nstates.A.x = {}", ["'gama'", "'gamma'"]),
        ("gamma = 0.9\nGamma = 0.8\nstates.A.x = {}", ["twice"]),
        ("gamma = 0,9\nstates.A.x = {}", ["line 1", "0.5, not 0,5"]),
        ("states.A.x = { rewrd = 1 }", ["state A", "'reward'"]),
        ("states.A.x = { reward = nan }", ["reward", "finite"]),
        ("states.A.x = { reward = 1e308 }", ["reward", "1e+100"]),
        ("states.A.x = { reward = true }", ["reward"]),
        ("states.A.x = 3", ["state A", "table"]),
        ("[states.A]\nx = {}\ngamma = 0.9", ["gamma", "above the first"]),
        ('states."A\\u001b[2J".x = {}', ["control character"]),
        ('title = "\\u0007"\nstates.A.x = {}', ["control character"]),
        ("", ["'states' is missing"]),
        ("states.A = {}", ["no state with an action"]),
        ('start = "B"\nstates.A.x = {}\nstates.B = {}', ["start"]),
        ('states.A.x = {}\npolicies.p.A = "y"', ["policy p", "unknown action 'y'"]),
        ('states.A.x = {}\nmethod.policy = "p"', ["[method]", "unknown policy"]),
        ('opening = [[["A", "x", 2]]]\nstates.A.x = { reward = 1 }', ["opening", "never pays 2"]),
        ('opening = [[["A", "x", 0]]]\nstates.A.x = { to = "A" }', ["opening", "and ends"]),
        ('kind = "gird"', ["'grid'"]),
        ('map = "S..\\n..\\n..."', ["row 1", "equally long"]),
        ('map = "S.g"\ntiles.G = { then = "end" }', ["column 2", "'G'"]),
        ('map = "S.G"\ntiles.G = { then = "stop" }', ["tile G", "restart"]),
        ("gamma\xa0= 0.9", ["non-breaking"]),
        ("```toml\ngamma = 0.9\nkind = grid\n```", ["line 3", "text in"]),
        ("gamma = .9", ["0 before the point"]),
        ("states.A.x = { p = 1/2 }", ['"1/2"']),
        ("states.A.x = { reward = −10 }", ["plain hyphen"]),
        ("kind = grid", ["text in"]),
        ("gamma: 0.9", ["Write = "]),
        ("[states.sea bass]", ["name with spaces"]),
        ('map = "S."\n[tiles]\nslip = 0.2', ["slip", "above the first"]),
        ('states.A.x = { to = "overheated" }', ["`terminal`"]),
        ("states.A.x = {}\nmethod.alpha = 0.1", ["'step_size'"]),
        ("states.A.x = { next = 'A' }", ["'to'"]),
        ('map = "##"', ["no cell"]),
        ('map = "S."\nwind = [1]', ["wind", "2 columns"]),
        ('map = "S."\npolicies.p = ">"', ["policy p", "match"]),
        ("a = " + "[" * 5000, ["nested"]),
        ("a = " + "9" * 5000, ["too long a number"]),
    ],
)
def test_bad_files_are_refused_with_the_file_the_place_and_the_cure(write, text, words):
    with pytest.raises(mctui.InputError) as refusal:
        mctui.load(write(text))
    assert [word for word in ["a.toml", *words] if word not in str(refusal.value)] == []


def test_worlds_past_the_limits_are_refused_before_they_are_built(write):
    with pytest.raises(mctui.InputError, match="cells are too many"):
        mctui.load(write(f'map = "{"." * (limits.STATES + 1)}"'))
    with pytest.raises(mctui.InputError, match="outcomes are too many"):
        mctui.load(write(f'map = "{"SC" * 5000}"\ntiles.C.then = "restart"'))
    with pytest.raises(mctui.InputError, match=r"policies .* the limit is 600"):  # 24M over 40,000 pairs
        mctui.load(
            write(f'map = "{"." * 10_000}"\n' + "".join(f"policies.p{i} = {{}}\n" for i in range(601)))
        )
    with pytest.raises(mctui.InputError, match="nested too deeply"):
        mctui.load(write(f"a = {'[' * 402}{']' * 402}"))
    with pytest.raises(mctui.InputError, match="64 MiB"):
        mctui.load(write(b"#" * (limits.SCENARIO_BYTES + 1)))


_KEYS = st.sampled_from(
    [
        "states",
        "A",
        "x",
        "p",
        "to",
        "reward",
        "noise",
        "map",
        "tiles",
        "G",
        "then",
        "wind",
        "slip",
        "start",
        "terminal",
        "policies",
        "method",
        "opening",
        "gamma",
        "episodes",
        "title",
        "kind",
        "policy",
    ]
)
_JUNK = st.recursive(
    st.one_of(
        _KEYS, st.sampled_from(["S.G", "end", "1/0", ""]), st.integers(-2, 2), st.floats(), st.booleans()
    ),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_KEYS, inner, max_size=3),
    max_leaves=6,
)


@given(
    st.sampled_from([{"states": {"A": {"x": {}}}}, {"map": "S."}]), st.dictionaries(_KEYS, _JUNK, max_size=2)
)
def test_any_document_loads_and_runs_or_is_refused(sound, junk):
    try:
        scenario = compile_scenario(sound | junk, "junk")
    except mctui.InputError:
        return
    assert mctui.Agent(scenario, max_steps=5).run(3).episodes == 3
