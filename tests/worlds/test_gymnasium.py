import json
import shlex
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium.envs.toy_text import frozen_lake

import mctui
from mctui.worlds.grid import ACTIONS

IMPORTABLE = [
    ("FrozenLake-v1", {}),
    ("FrozenLake-v1", {"desc": ["SFS", "FHF", "FFG"], "success_rate": 0.8, "reward_schedule": [5, -3, -0.1]}),
    ("FrozenLake8x8-v1", {}),
    ("CliffWalking-v1", {}),
    ("CliffWalkingSlippery-v1", {}),
    ("Taxi-v4", {}),
    ("Taxi-v4", {"is_rainy": True, "rainy_probability": 0.6}),
]


@pytest.fixture
def imported(write):
    def load(name, options=None, **keys):
        document = {"kind": "gymnasium", "id": name, "options": options or {}, **keys}
        return mctui.load(write(json.dumps(document), "gym.json"))

    return load


@pytest.fixture
def register():
    def register(maker, **keywords):
        gymnasium.register("Own-v0", maker, **keywords)
        return "gym:Own-v0"

    yield register
    del gymnasium.registry["Own-v0"]


def test_every_environment_with_a_table_is_played_below():
    plain = [name for name, spec in gymnasium.registry.items() if ".toy_text." in str(spec.entry_point)]
    with_table = {name for name in plain if hasattr(gymnasium.make(name).unwrapped, "P")}
    assert with_table == {name for name, _ in IMPORTABLE}


@pytest.mark.parametrize(("name", "options"), IMPORTABLE)
def test_the_solved_policy_earns_its_value_in_gymnasium(imported, name, options):
    gamma = 0.99
    solution = mctui.solve(imported(name, options, gamma=gamma))
    policy = {int(state): int(actions[0]) for state, actions in solution.policy.items()}
    env = gymnasium.make(name, **options).unwrapped
    env.reset(seed=1)
    returns = []
    for _ in range(300):
        state, total, discount, done = env.reset()[0], 0.0, 1.0, False
        while not done:
            state, reward, done, _, _ = env.step(policy[state])
            total, discount = total + discount * reward, discount * gamma
        returns.append(total)
    error = np.std(returns) / len(returns) ** 0.5
    assert np.mean(returns) == pytest.approx(solution.start_value, abs=3.5 * error + 1e-9)


def test_only_states_that_an_episode_can_stand_in():
    assert mctui.load("gym:FrozenLake-v1").model.states == [
        str(s) for s in (0, 1, 2, 3, 4, 6, 8, 9, 10, 13, 14)
    ]
    assert mctui.load("gym:taxi-v4").model.state_count == 25 * (4 * 3 + 4)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("FrozenLake8x8-v1", {"is_slippery": False}),
        ("CliffWalking-v1", {}),
        ("FrozenLake-v1", {"desc": "SHF\nGHF", "success_rate": 1}),
    ],
)
def test_every_move_in_the_picture_goes_the_way_of_its_arrow(imported, name, options):
    scenario = imported(name, options)
    model, layout = scenario.model, scenario.layout
    steps = {"up": (-1, 0), "right": (0, 1), "down": (1, 0), "left": (0, -1)}
    for pair in range(model.pair_count):
        outcome, state = model.first_outcome[pair], model.pair_state[pair]
        assert layout.place_of(state) == divmod(int(model.states[state]), layout.marks.shape[1])
        step = steps[ACTIONS[layout.directions[model.pair_action[pair]]]]
        aimed = tuple(np.clip(np.add(layout.place_of(state), step), 0, np.array(layout.marks.shape) - 1))
        if label := model.label[outcome]:
            assert layout.place_of_label(label) == aimed
            assert layout.tiles[layout.marks[aimed]].reward == model.reward[outcome]
        else:
            assert layout.place_of(model.next_state[outcome]) == aimed


def test_a_policy_is_drawn_with_arrows(imported):
    lake = imported("FrozenLake-v1", {"desc": ["SF", "HG"]}, policies={"mine": ">v\nHG"})
    taken = [lake.model.pair_names(pair) for pair in np.flatnonzero(lake.policies["mine"])]
    assert taken == [("0", str(frozen_lake.RIGHT)), ("1", str(frozen_lake.DOWN))]


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("CartPole-v1", {}, "--bins"),
        ("Blackjack-v1", {"naturals": True}, "Did you mean 'natural'"),
        ("Taxi-v3", {}, "Did you mean 'Taxi-v4'"),
        ("this:FrozenLake-v1", {}, "would import a module"),
        ("Taxi-v4", {"max_episode_steps": 5}, r"max_steps under \[method\]"),
        ("FrozenLake-v1", {"slippery": False}, "Did you mean 'is_slippery'"),
        ("FrozenLake-v1", {"success_rate": 2}, "success_rate must be a number from 0 to 1"),
        ("FrozenLake-v1", {"map_name": None}, "map_name must be 4x4 or 8x8"),
        ("FrozenLake-v1", {"reward_schedule": [1, 0]}, "three rewards"),
        ("FrozenLake-v1", {"desc": ["Sh", "FG"]}, "unknown cell 'h'"),
        ("FrozenLake-v1", {"desc": ["FG"]}, "there is no start"),
        ("FrozenLake-v1", {"desc": ["S" * 1000] * 101}, "101,000 cells are too many"),
    ],
)
def test_refusals(imported, name, options, message):
    with pytest.raises(mctui.InputError, match=message):
        imported(name, options)
    assert "this" not in sys.modules


def test_false_in_quotes_is_false(imported):
    lake = imported("FrozenLake-v1", {"is_slippery": "False"}, gamma=0.5)
    assert mctui.solve(lake).start_value == pytest.approx(0.5**5)


def test_an_environment_that_the_user_registered(register):
    class Short(frozen_lake.FrozenLakeEnv):
        def __init__(self):
            super().__init__(desc=["SFG"], is_slippery=False, reward_schedule=(10, 0, -1))

    assert mctui.solve(mctui.load(register(Short))).start_value == pytest.approx(9)


@pytest.mark.parametrize("desc", [["SF", "FG"], [["S", "F"], ["F", "G"]], np.asarray(["SF", "FG"], "c")])
@pytest.mark.parametrize(
    "maker",
    [
        "gymnasium.envs.toy_text:FrozenLakeEnv",
        "gymnasium.envs.toy_text.frozen_lake:FrozenLakeEnv",
        frozen_lake.FrozenLakeEnv,
    ],
)
def test_a_lake_is_a_lake_however_it_is_registered(register, maker, desc):
    lake = mctui.load(register(maker, kwargs={"desc": desc, "map_name": None, "is_slippery": False}))
    assert mctui.solve(lake, gamma=0.9).start_value == pytest.approx(0.9)
    assert lake.layout.marks.shape == (2, 2)


def test_an_environment_that_cannot_be_made(register):
    with pytest.raises(mctui.InputError, match="could not make Own-v0: No module named 'no_such_module'"):
        mctui.load(register("no_such_module:FrozenLakeEnv"))


def test_an_older_gymnasium_is_named_with_what_it_lacks(imported, monkeypatch):
    build = frozen_lake.FrozenLakeEnv.__init__

    def as_in_1_0(self, render_mode=None, desc=None, map_name="4x4", is_slippery=True):
        build(self, render_mode, desc, map_name, is_slippery)

    monkeypatch.setattr(frozen_lake.FrozenLakeEnv, "__init__", as_in_1_0)
    monkeypatch.setattr(gymnasium, "__version__", "1.0.0")
    assert imported("FrozenLake-v1", {"is_slippery": False}).model.state_count == 11
    with pytest.raises(mctui.InputError, match=r"1\.0\.0 does not have success_rate yet\. Upgrade"):
        imported("FrozenLake-v1", {"success_rate": 0.8})
    monkeypatch.setattr(gymnasium, "__version__", "0.26.3")
    with pytest.raises(mctui.InputError, match=r"0\.26\.3 is too old\. Upgrade"):
        imported("FrozenLake-v1")


def test_a_step_that_departs_from_its_table_runs_live(register):
    class Taxed(frozen_lake.FrozenLakeEnv):
        def step(self, action):
            state, reward, *rest = super().step(action)
            return state, reward - 0.01, *rest

    with pytest.raises(mctui.InputError, match="It runs live, as the `step` of Taxed"):
        mctui.solve(mctui.load(register(Taxed)))


@pytest.mark.parametrize(("p", "is_live"), [(0.5, False), (0.9, True), (1, True)])
def test_a_table_of_the_users_own_is_checked_by_playing(register, p, is_live):
    class Toss(gymnasium.Env):
        observation_space = action_space = gymnasium.spaces.Discrete(1)
        P = {0: {0: [(0.5, 0, 1, False), (0.5, 0, 1, True)]}}
        initial_state_distrib = [1]

        def reset(self, seed=None, options=None):
            super().reset(seed=seed)
            return 0, {}

        def step(self, action):
            return 0, 1, self.np_random.random() < p, False, {}

    assert mctui.load(register(Toss)).is_live == is_live


def test_registered_options_are_checked_too(register):
    name = register(gymnasium.spec("Taxi-v4").entry_point, kwargs={"fickle_passenger": True})
    with pytest.raises(mctui.InputError, match="fickle_passenger"):
        mctui.solve(mctui.load(name))


def test_a_saved_run_goes_on_without_gymnasium(cli, monkeypatch):
    whole = mctui.Agent(mctui.load("gym:CliffWalkingSlippery-v1"), seed=3, max_steps=20).run(40)
    cli(
        "run",
        "gym:CliffWalkingSlippery-v1",
        *shlex.split("--seed 3 --max-steps 20 --episodes 15 --save a.mctui"),
    )
    monkeypatch.setitem(sys.modules, "gymnasium", None)

    resumed = mctui.Agent(mctui.load("a.mctui")).run(25)
    assert resumed.learner.memory.pairs["q"].tobytes() == whole.learner.memory.pairs["q"].tobytes()
    assert "".join(resumed.scenario.layout.marks[3]) == "SCCCCCCCCCCG"
    status, _, message = cli("run", "gym:Taxi-v4")
    assert status == 2
    assert "pip install gymnasium" in message


@pytest.mark.parametrize(
    ("name", "words"),
    [  # as Gymnasium's documentation lists them
        ("FrozenLake-v1", ["left", "down", "right", "up"]),
        ("CliffWalking-v1", ["up", "right", "down", "left"]),
        ("Taxi-v4", ["south", "north", "east", "west", "pick up", "drop off"]),
    ],
)
def test_numbered_actions_keep_their_names_and_get_words(name, words):
    model = mctui.load(f"gym:{name}").model
    assert {model.action_name(pair): model.action_words(pair) for pair in model.pairs_of(0)} == {
        str(number): word for number, word in enumerate(words)
    }
