"""The forms in which users write environments, and what is said of those that cannot be learned."""

import dataclasses
import enum
import json
import random
from unittest.mock import Mock

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces, wrappers
from gymnasium.envs.toy_text import FrozenLakeEnv
from hypothesis import given
from hypothesis import strategies as st

import mctui
from mctui import limits, schema
from mctui.engine.live.environment import Environment
from mctui.engine.live.observations import as_literal, from_literal, key_of, name_for
from tests.support.environments import Field


def chain(state=lambda at: at, answer=lambda state, reward, done: (state, reward, done), **members):
    """Three steps to the end, of which each pays its action's number."""

    class Chain:
        actions = None if members.keys() - {"reset"} else [0, 1]

        def reset(self):
            self.at = 0
            return state(0)

        def step(self, action):
            self.at += 1
            return answer(state(self.at), int(np.sum(action)), self.at == 3)

    return type("Chain", (Chain,), members)


def learned(env, **keywords):
    return mctui.Agent(mctui.load(env, **keywords), 1, algorithm="q-learning", epsilon=1, step_size=1).run(
        150
    )


class Colour(enum.Enum):
    RED, GREEN, BLUE, BLACK = range(4)


@dataclasses.dataclass
class Place:
    x: int


class Walker:
    def __init__(self, x):
        self.x = x


def in_place(at, shared=np.zeros(2, int)):  # noqa: B008
    shared[:] = at
    return shared


@pytest.mark.parametrize(
    ("state", "name"),
    [
        (np.int64, "1"),
        (lambda at: [at, "x"], "1,x"),
        (lambda at: np.array([[at, 0], [0, 2]]), "1,0,0,2"),
        (in_place, "1,1"),
        (lambda at: {"b": np.array([at]), "a": True}, "a=True b=1"),
        (lambda at: {at, "key"}, "{1,key}"),
        (lambda at: at / 4, "0.25"),
        (lambda at: f"x\n{at}\x1b", "x/1?"),
        (Colour, "GREEN"),
        (Place, "x=1"),
        (Walker, "x=1"),
        (lambda at: [1, "1", (1,), 0][at], "1 #2"),
    ],
)
def test_states_are_anything_hashable_or_arrays(state, name, tmp_path):
    agent = learned(chain(state))
    assert (len(agent.q), agent.q[name]) == (3, {"0": 1, "1": 2})
    mctui.save(agent, tmp_path / "a.mctui")
    resumed = mctui.Agent(mctui.load(tmp_path / "a.mctui", env=chain(state))).run(20)
    assert resumed.q.as_dict() == agent.q.as_dict()


@given(st.recursive(st.integers() | st.booleans() | st.text("ab", min_size=1), lambda it: st.tuples(it, it)))
def test_plain_states_are_named_as_everywhere_else_and_survive_saving(state):
    assert name_for(key_of(state)) == schema.name_of(state)
    assert from_literal(as_literal(state)) == state


@pytest.mark.parametrize(
    "answer",
    [
        lambda state, reward, done: [state, np.float32(reward), np.bool_(done)],
        lambda state, reward, done: (None if done else state, np.array([reward]), int(done)),
        lambda state, reward, done: (state, reward, done, {"note": 1}),
        lambda state, reward, done: (state, reward, done, None),
        lambda state, reward, done: (state, reward, done, False),
        lambda state, reward, done: (state, reward, done, done, {}),
    ],
)
def test_the_forms_of_a_step(answer):
    agent = learned(chain(answer=answer))
    assert (agent.v.as_dict(), agent.cut) == ({"0": 3, "1": 2, "2": 1}, 0)


def test_an_old_gyms_time_limit_is_a_cut():
    assert learned(chain(answer=lambda *step: (*step, {"TimeLimit.truncated": step[2]}))).cut == 150


@pytest.mark.parametrize(
    ("members", "q"),
    [
        ({"actions": lambda self, state: [0, 5] if state == 2 else [0]}, {"0": 0, "5": 5}),
        ({"actions": lambda self: range(self.at + 1)}, {"0": 0, "1": 1, "2": 2}),
        ({"actions": property(lambda self: {self.at})}, {"2": 2}),
        ({"actions": {0: [0], 1: [0], 2: [7]}}, {"7": 7}),
        ({"actions": {4: "up", 5: "down"}}, {"4": 4, "5": 5}),
        ({"actions": {0: "up", 1: "down"}}, {"0": 0, "1": 1}),
        ({"actions": ["up", "down"], "action_space": spaces.Discrete(2)}, {"0": 0, "1": 1}),
        ({"actions": {0: (0, 1), 1: (1, 1)}, "action_space": spaces.Discrete(2)}, {"0": 0, "1": 1}),
        ({"actions": lambda self: [1], "action_space": spaces.Discrete(2)}, {"1": 1}),
        ({"n_actions": 2}, {"0": 0, "1": 1}),
        ({"action_space": [3]}, {"3": 3}),
        ({"action_space": spaces.Discrete(2, start=-1)}, {"-1": -1, "0": 0}),
        ({"action_space": spaces.MultiDiscrete([1, 2])}, {"0,0": 0, "0,1": 1}),
        ({"action_space": spaces.Tuple([spaces.Discrete(1, start=2), spaces.Discrete(1)])}, {"2,0": 2}),
    ],
)
def test_the_forms_of_actions(members, q):
    assert learned(chain(**members)).q[2] == q


def test_actions_may_be_given_from_outside():
    env = chain(action_space=spaces.Box(-1, 1))
    with pytest.raises(mctui.InputError, match="its actions are Box"):
        mctui.load(env)
    assert learned(env, actions=[[-1.0], [1.0]]).policy[2] == ["1.0"]


def _needs_a_state(self, state):
    self.at = state + 0
    return self.at


def _ignores_its_parameter(self, level=1):
    self.at = 0
    return 0


def test_a_reset_that_must_have_a_state_starts_in_a_listed_one():
    agent = learned(chain(reset=_needs_a_state, actions={0: [1], 1: [1], 2: [1], 3: []}))
    assert agent.v.as_dict() == {"0": 3, "1": 2, "2": 1}
    with pytest.raises(mctui.InputError, match="Let it pick its own"):
        mctui.load(chain(reset=_needs_a_state))


def test_a_parameter_that_is_no_state_gives_no_exploring_starts():
    world = mctui.load(chain(reset=_ignores_its_parameter))
    assert mctui.Agent(world).method.starts == "scenario"
    assert "reset(level=...) did not begin" in world.remarks[0]


@pytest.mark.parametrize(
    ("env", "message"),
    [
        (
            chain(answer=lambda state, reward, done: (state, np.nan, done)),
            "reward of nan.*\n.*in the state 0",
        ),
        (chain(answer=lambda state, reward, done: (state, -np.inf, done)), "must be a finite number"),
        (chain(answer=lambda state, reward, done: (state, None, done)), "None as the reward"),
        (chain(answer=lambda state, reward, done: (state, "1", done)), "'1' as the reward"),
        (chain(answer=lambda state, reward, done: (state, np.ones(2), done)), "as the reward"),
        (chain(answer=lambda state, reward, done: (state, reward)), r"must give \(state, reward, done\)"),
        (chain(answer=lambda state, reward, done: None), "`step` gave None"),
        (chain(answer=lambda state, reward, done: (state, done, -1)), "third part .* is -1"),
        (chain(answer=lambda state, reward, done: (state, 0, None)), "third part .* is None"),
        (chain(answer=lambda state, reward, done: (None, 0, False)), "None as the next state"),
        (chain(lambda at: random.random()), "--bins 6 "),
        (chain(lambda at: np.random.rand(2)), "--bins 6,6 "),
        (chain(lambda at: (at, np.nan)), "holds a NaN"),
        (chain(reset=lambda self: None), "`reset` gave nothing"),
        (chain(other=1), "does not say which actions"),
        (chain(actions=[0, 0]), "the same one twice"),
        (chain(actions={0: [0]}), "no entry for the state 1"),
        (chain(actions=lambda self, state: [0] * (state == 0)), "state 1 has no actions"),
        (chain(actions=lambda self: 1 / 0), r"test_environments.py, line \d+: ZeroDivisionError"),
        (chain(actions=range(10**12)), "too many actions"),
        (chain(answer=lambda *_: exit()), "SystemExit"),
    ],
)
def test_what_cannot_be_learned_is_named(env, message):
    with pytest.raises(mctui.InputError, match=message):
        learned(env)


def test_states_without_bound_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "LIVE_STATES", 50)
    with pytest.raises(mctui.InputError, match="there are too many states: the limit is 50"):
        learned(chain(lambda at: random.getrandbits(40)))


def test_bins_by_their_edges():
    world = mctui.load(chain(lambda at: np.array([at + random.random(), 7])), bins=[[1, 2], 1])
    assert mctui.Agent(world, epsilon=1).run(9).q.keys() == {"0,0", "1,0", "2,0"}
    assert world.state_of([-9.5, 0]) == "0,0"


def test_bins_by_their_counts_cover_what_play_shows_and_not_the_declared_range():
    world = mctui.load(chain(lambda at: (random.uniform(10, 20), random.uniform(-1, 1), at)), bins="2,4,3")
    expected = [[15], [-0.475, 0, 0.475], [0.5, 1.5]]
    assert [list(edges) for edges in world.bins.edges] == [pytest.approx(it, abs=0.2) for it in expected]
    assert world.bins.edges[1][1] == 0


@pytest.mark.parametrize(
    ("bins", "message"),
    [("3,3", "has 4 numbers"), ("3,x,3,0", "from 1 to"), ([[2, 1], 1, 1, 1], "must rise"), ("", "for 0")],
)
def test_wrong_bins(bins, message):
    with pytest.raises(mctui.InputError, match=message):
        mctui.load("gym:CartPole-v1", bins=bins)


def test_a_scenario_file_may_give_bins_and_options(write):
    keys = {
        "kind": "gymnasium",
        "id": "CartPole-v1",
        "bins": [1, 1, [0], 1],
        "options": {"max_episode_steps": 3},
    }
    agent = mctui.Agent(mctui.load(write(json.dumps(keys), "a.json")), 1).run(30)
    assert (agent.steps, agent.cut, set(agent.q)) == (90, 30, {"0,0,0,0", "0,0,1,0"})


class Taxed(FrozenLakeEnv):
    def step(self, action):
        return super().step(0 if random.random() < 0.001 else action)


class Short(FrozenLakeEnv):
    def __init__(self):
        super().__init__(desc=["SFG"], is_slippery=False)


def test_an_object_that_follows_its_table_is_solved():
    lake = mctui.load(gymnasium.make("FrozenLake-v1", is_slippery=False))
    assert mctui.solve(lake, gamma=0.5).start_value == 0.5**5
    assert lake.layout.marks.shape == (4, 4)
    assert mctui.solve(mctui.load(Short()), gamma=0.5).start_value == 0.5
    edited = gymnasium.make("FrozenLake-v1")
    edited.unwrapped.P[0][0] = [(1.0, 15, 7, True)]
    assert mctui.solve(mctui.load(edited)).start_value == pytest.approx(7)
    assert not mctui.load(gymnasium.make("Blackjack-v1")).is_live


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (Taxed, "the `step` of Taxed"),
        (lambda: wrappers.TransformReward(FrozenLakeEnv(), abs), "the wrapper TransformReward"),
        (lambda: wrappers.TimeLimit(FrozenLakeEnv(), 5), "its time limit"),
        (lambda: gymnasium.make("FrozenLake-v1", max_episode_steps=5), "its time limit"),
        (lambda: gymnasium.make("Taxi-v4", fickle_passenger=True), "fickle_passenger"),
    ],
)
def test_one_that_may_differ_from_its_table_runs_live(make, reason):
    world = mctui.load(make())
    assert mctui.Agent(world).run(3).episodes == 3
    with pytest.raises(mctui.InputError, match=f"needs a table.*{reason}"):
        mctui.solve(world)


def test_a_picture_is_asked_for_as_text_and_never_opens_a_window():
    class OldGym(Field):
        def render(self, mode="human"):
            return {"ansi": "a picture"}[mode]

    class Window(Field):
        pygame = Mock()

        def render(self):
            print("opened")
            self.pygame.display.flip()

    assert (Environment(OldGym()).render(), Environment(Window()).render()) == ("a picture", "")


def test_leaving_out_gymnasiums_checks_keeps_its_time_limit():
    agent = mctui.Agent(mctui.load(gymnasium.make("MountainCar-v0", max_episode_steps=7), bins=2), 1).run(5)
    assert (agent.steps, agent.cut) == (35, 5)


def test_ranges_reach_out_of_a_valley_that_random_pushes_never_leave():
    place, speed = mctui.load("gym:MountainCar-v0", bins=10).bins.edges
    assert (place[0] < -0.9, place[-1] > -0.2, speed[-1] > 0.025) == (True, True, True)
