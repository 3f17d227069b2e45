"""Models as arrays P and R, and as lines of transitions."""

import io
import json

import gymnasium
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

import mctui

P, R = np.array([[[0.5, 0.5], [0, 1]], [[1, 0], [1, 0]]]), np.array([[3, 0], [0, 1]])
LINES = "numStates 3\nnumActions 1\nend 2\ntransition 0 0 1 3 1.0\ntransition 1 0 2 4 1.0\ndiscount  0.5\n"


def npz(**arrays):
    file = io.BytesIO()
    np.savez_compressed(file, **arrays)
    return file.getvalue()


def value_iteration(chances, rewards, gamma):
    values = np.zeros(chances.shape[1])
    for _ in range(60):
        values = (chances * (rewards + gamma * values)).sum(axis=2).max(axis=0)
    return values


def random_arrays(seed, actions, states):
    chance = np.random.default_rng(seed)
    weights = chance.integers(0, 3, (actions, states, states)) + np.eye(states)[chance.permutation(states)]
    return weights / weights.sum(axis=2, keepdims=True), chance.integers(-2, 3, weights.shape)


@given(
    st.integers(0, 999), st.integers(1, 4), st.integers(1, 5), st.sampled_from(["dense", "sparse", "lines"])
)
def test_values_are_those_of_value_iteration(tmp_path_factory, seed, actions, states, form):
    chances, rewards = random_arrays(seed, actions, states)
    source = {"P": chances, "R": rewards}
    if form == "sparse":
        source = {name: list(map(csr_array, array)) for name, array in source.items()}
    if form == "lines":
        source = tmp_path_factory.mktemp("model") / "m.mdp"
        cells = np.random.default_rng(seed).permutation(np.argwhere(chances >= 0))
        source.write_text(
            "".join(
                f"transition {s} {a} {to} {rewards[a, s, to]} {chances[a, s, to]}\n" for a, s, to in cells
            )
        )
    values = np.asarray(mctui.solve(mctui.load(source), gamma=0.5).v)
    assert values == pytest.approx(value_iteration(chances, rewards, 0.5), abs=1e-9)


def test_shapes_that_can_be_told_apart():
    chances, rewards = random_arrays(1, 2, 3)
    by_pair, by_state = rewards[:, :, :1], rewards[:1, :, :1]
    for source, expected in [
        ({"P": chances.swapaxes(0, 1), "R": rewards.swapaxes(0, 1)}, rewards),
        ({"P": chances, "R": by_pair[:, :, 0].T}, by_pair),
        ({"P": chances, "R": by_pair[:, :, 0]}, by_pair),
        ({"p": chances.tolist(), "r": by_state.ravel().tolist()}, by_state),
    ]:
        values = np.asarray(mctui.solve(mctui.load(source), gamma=0.5).v)
        assert values == pytest.approx(value_iteration(chances, expected, 0.5))


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("m.npz", npz(P=P, R=R, gamma=0.5, start=[0.25, 0.75])),
        ("m.json", json.dumps({"P": P.tolist(), "R": R.tolist(), "discount": 0.5, "start": [0.25, 0.75]})),
    ],
    ids=["npz", "json"],
)
def test_files_are_solved_copied_and_saved(cli, write, name, data):
    path = write(data, name)
    cli("new", "copy.toml", "--from", name)
    cli("run", name, "--episodes", 3, "--save", "a.mctui")
    assert mctui.load("a.mctui").document == mctui.load(name).document
    assert mctui.solve(mctui.load(name)).v.as_dict() == pytest.approx({"0": 5.2, "1": 3.6})
    path.unlink()
    for copy in ("copy.toml", "a.mctui"):
        assert mctui.solve(mctui.load(copy)).start_value == pytest.approx(0.25 * 5.2 + 0.75 * 3.6)


def test_an_absorbing_state_ends_episodes_and_keeps_its_row():
    walk = mctui.load({"P": [[[0, 1], [0, 1]], [[1, 0], [0, 0]]], "R": [[2, -np.inf], [0, 0]]})
    assert mctui.solve(walk).q.as_dict() == {"0": {"0": 2}, "1": {"0": 0}}
    assert not mctui.Agent(walk, seed=1).play("0").cut


def test_gymnasiums_table_as_a_dictionary():
    assert mctui.solve(mctui.load(gymnasium.make("CliffWalking-v1").unwrapped.P)).v[36] == pytest.approx(-13)


@pytest.mark.parametrize(
    "text",
    [
        LINES + "mdptype episodic\n",
        "# A walk\r\n\r\n" + LINES.upper().replace("\n", "\r\n").replace(" ", "\t").replace(".", ","),
        LINES + "transition 2 0 0 99 1\nepisodic\n",
        LINES.replace("end 2", "end -1"),
    ],
)
def test_lines_as_people_save_them(write, text):
    assert mctui.solve(mctui.load(write(text, "m.txt"))).v.as_dict() == {"0": 3 + 0.5 * 4, "1": 4}


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("m.npz", npz(arr_0=P, arr_1=R), "holds 'arr_0', 'arr_1', but needs P and R"),
        ("m.npz", npz(P=np.array([{}]), R=R), "could run code"),
        ("m.npz", npz(P=P, R=R)[:-30], "damaged"),
        ("m.npz", npz(P=P[0], R=R), r"P has the shape \(2, 2\)"),
        ("m.npz", npz(P=P, R=np.zeros(3)), r"R has the shape \(3,\)"),
        ("m.npz", npz(P=-P, R=R), r"P\[0, 0, 0\] is -0.5"),
        ("m.npz", npz(P=P / 2, R=R), "state 0, action 0: the chances sum to 0.5"),
        ("m.npz", npz(P=P, R=R * np.nan), "the reward for state 0 and action 0 must be a finite number"),
        ("m.json", '{"P": [[[1], [1, 0]]], "R": [[1]]}', "rows of equal length"),
        ("m.json", '{"P": [[[1]]], "R": [[1]], "gama": 1}', "Did you mean 'gamma'"),
        (
            "m.txt",
            LINES.replace("1 0 2 4", "1 0 3 4"),
            "line 5: the next state must be a whole number from 0 to 2",
        ),
        ("m.txt", LINES.replace(" 4 1.0", " 4"), "line 5: expected five numbers"),
        ("m.txt", LINES.replace(" 4 1.0", " four 1"), "line 5: the reward must be a finite number"),
        ("m.txt", LINES + "discount 1", "line 7: discount is given twice"),
        ("m.txt", LINES.replace("numStates 3", "numStates 1e9"), "line 1: numstates must be a whole number"),
        ("m.pomdp", "discount: 0.5\nvalues: reward\n", "(?s)no format that mctui knows.*csv"),
        ("m.json", '{"name": "walk"}', "(?s)for each state.*csv"),
        ("m.pkl", b"\x80\x04", "(?s)no world from a .pkl file.*csv"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 50 else "",
)
def test_refusals(write, name, data, message):
    with pytest.raises(mctui.InputError, match=message):
        mctui.load(write(data, name))


@pytest.mark.parametrize("change", [{"to": "CQAAAA=="}, {"state": ""}, {"states": ["\x1b"]}, {"ends": []}])
def test_a_damaged_packed_table_never_reaches_the_kernel(change):
    packed = mctui.load({"P": [[[1]]], "R": [[1]]}).document["packed"]
    with pytest.raises(mctui.InputError, match=r"damaged|control character"):
        mctui.load({"kind": "table", "packed": packed | change})


RING = {"P": [[[0, 1, 0], [0, 0, 1], [1, 0, 0]]], "R": [1, 2, 3], "gamma": 0.5}


@pytest.mark.parametrize("start", [1, 1.0, [1.0], [0, 1, 0], [False, True, False], [0.0, 1.0, 0.0]])
@pytest.mark.parametrize("terminal", [2, 2.0, [0, 0, 1], [False, False, True]])
def test_states_may_be_given_by_number_or_by_a_mask(start, terminal):
    model = mctui.load({**RING, "start": start, "terminal": terminal}).model
    assert model.states == ["0", "1"]
    assert model.next_state[model.start_outcomes].tolist() == [1]


def test_a_start_that_could_be_states_or_chances_is_refused():
    with pytest.raises(mctui.InputError, match="two states or their chances"):
        mctui.load({"P": [[[0, 1], [1, 0]]], "R": [1, 2], "gamma": 0.5, "start": [1, 0]})


def test_half_a_character_in_json_is_refused(tmp_path):
    (path := tmp_path / "model.json").write_text(r'{"P": [[[1]]], "R": [1], "title": "\ud83c\udfb2"}')
    assert mctui.load(path).title == "🎲"
    path.write_text(r'{"P": [[[1]]], "R": [1], "gamma": "\ud83c"}')
    with pytest.raises(mctui.InputError, match="half a character"):
        mctui.load(path)
