"""Worlds as assignments vary them: a king's moves, gusts, other decks, and tracks that turn."""

import json
import zipfile

import gymnasium
import numpy as np
import pytest

import mctui
from tests.worlds.test_worlds import outcomes

WINDY = {
    "step_reward": -1,
    "wind": [0, 0, 0, 1, 1, 1, 2, 2, 1, 0],
    "tiles": {"G": {"then": "end"}},
    "map": ["." * 10] * 3 + ["S......G.."] + ["." * 10] * 3,
}
RING = "#######\n#.....#\n#.###.#\n#S###F#\n#######\n"


def landings(scenario, state, action):
    return {to: chance for (_, to, _), chance in outcomes(scenario, state, action).items()}


def test_a_king_crosses_the_windy_grid_in_seven_moves():
    assert mctui.solve(mctui.load(WINDY | {"moves": "King"})).start_value == pytest.approx(-7)


def test_a_king_slips_to_the_neighbouring_directions():
    field = mctui.load({"map": ["..."] * 3, "moves": "king", "slip": 0.2})
    assert landings(field, "1,1", "up-right") == pytest.approx({"0,2": 0.8, "0,1": 0.1, "1,2": 0.1})
    assert landings(field, "1,1", "left") == pytest.approx({"1,0": 0.8, "0,0": 0.1, "2,0": 0.1})


def test_a_kings_arrows_are_printed_and_drawn(cli, write):
    text = 'moves = "king"\ngamma = 0.5\nmap = ["S.", ".G"]\ntiles.G = { reward = 8, then = "exit" }\n'
    path = write(text + 'policies.drawn = "↘ ↙\\n↗ G"')
    # At the edge, a diagonal step slides along it.
    assert "Policy\n ↘  ↓↘\n→↘   ■\n" in cli("solve", path)[1]
    drawn = mctui.solve(mctui.load(path), policy="drawn")
    assert drawn.v.as_dict() == pytest.approx({"0,0": 4, "0,1": 0, "1,0": 0, "1,1": 8})
    with pytest.raises(mctui.InputError, match="'↘' is no arrow"):
        mctui.load({"map": ["S."], "policies": {"drawn": "↘."}})


def test_gusts_blow_only_where_there_is_wind():
    field = mctui.load({"map": ["..."] * 5, "wind": [0, 1, -1], "gusts": True})
    assert landings(field, "2,0", "right") == {"2,1": 1}
    assert landings(field, "2,1", "right") == pytest.approx(dict.fromkeys(["2,2", "1,2", "0,2"], 1 / 3))
    assert landings(field, "3,2", "left") == pytest.approx({"3,1": 1 / 3, "4,1": 2 / 3})


def test_gusts_and_slips_are_independent():
    field = mctui.load({"map": ["..."] * 7, "wind": [0, 1, 0], "gusts": True, "slip": 0.4})
    expected = {f"{4 - push},{column}": 0.2 / 3 for push in (0, 1, 2) for column in (0, 2)}
    assert landings(field, "4,1", "up") == pytest.approx(expected | dict.fromkeys(["3,1", "2,1", "1,1"], 0.2))


def test_a_deck_of_sevens_and_aces():
    game = mctui.load({"kind": "blackjack", "deck": {"7": 3, "ace": 1}})
    assert landings(game, "13,7,hard", "hit") == {"14,7,hard": 0.25, "20,7,hard": 0.75}
    assert game.layout.charts[0].columns == ["A", "7"]


def test_picture_cards_are_tens():
    deck = dict.fromkeys(["A", *"23456789", "10", "J", "Q", "K"], 4)
    spelled_out = mctui.load({"kind": "blackjack", "deck": deck})
    assert mctui.solve(spelled_out).start_value == pytest.approx(-0.043113, abs=1e-6)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"map": "S.", "gusts": True}, "there is no wind"),
        ({"map": "S.", "moves": "queen"}, "moves must be four or king"),
        ({"kind": "blackjack", "deck": {"12": 1}}, "deck: unknown card '12'"),
        ({"kind": "blackjack", "deck": {"2": -1}}, "the weight of 2 must be from 0"),
        ({"kind": "blackjack", "deck": {"2": 0}}, "it has no card"),
    ],
)
def test_refusals(keys, message):
    with pytest.raises(mctui.InputError, match=message):
        mctui.load(keys)


@pytest.mark.parametrize("options", [{}, {"sab": False}, {"sab": False, "natural": True}])
def test_gymnasiums_blackjack_plays_as_its_model_says(options):
    game = mctui.load({"kind": "gymnasium", "id": "Blackjack-v1", "options": options})
    model, env = game.model, gymnasium.make("Blackjack-v1", **options).unwrapped
    exact = mctui.solve(game, policy="stick-on-20")
    env.reset(seed=1)
    naturals, errors, returns = [], [], []
    for _ in range(20_000):
        hand, done = env.reset()[0], False
        first, is_natural = hand, hand[0] == 21
        while not done:
            action = int(hand[0] < 20)
            after, reward, done, _, _ = env.step(action)
            if not is_natural:
                listed = model.next_state[model.outcomes_of(model.find_pair(hand, action))]
                assert (-1 if done else model.find_state(after)) in listed
            hand = after
        returns.append(reward)
        (naturals if is_natural else errors).append(reward - (0 if is_natural else exact.v[first]))

    def agrees(samples, mean):
        return abs(np.mean(samples) - mean) < 3.5 * np.std(samples) / len(samples) ** 0.5

    # What naturals add to the start: paid at the deal, or through their state.
    start = model.start_outcomes
    firsts = zip(model.next_state[start], model.chance[start], model.reward[start], strict=True)
    paid = sum(
        p * (r if to < 0 else exact.v_array[to])
        for to, p, r in firsts
        if to < 0 or model.states[to][:2] == "21"
    )
    assert agrees(returns, exact.start_value)
    assert agrees(errors, 0)
    assert agrees(naturals, paid / (8 / 169))
    assert model.state_count == (18 + 10) * 10


def test_gymnasiums_blackjack_is_charted_copied_and_saved(cli):
    printed = cli("solve", "gym:Blackjack-v1")[1]
    assert "\n13  H  s  s  s  s  s  H  H  H   H\n" in printed
    assert "\n 4  H  H  H  H  H  H  H  H  H   H\n" in printed
    cli("new", "copy.toml", "--from", "gym:Blackjack-v1")
    cli("run", "copy.toml", "--episodes", 5, "--save", "a.mctui")
    assert mctui.solve(mctui.load("a.mctui")).start_value == pytest.approx(-0.043113, abs=1e-6)


@pytest.mark.parametrize(("down", "across"), [(-1, 1), (1, -1), (-1, -1)])
def test_a_mirrored_track_is_worth_the_same(down, across):
    rows = ["##...F", "#....F", "#..###", "#SS###"]
    track = {"kind": "racetrack", "map": [row[::across] for row in rows[::down]]}
    upright = mctui.solve(mctui.load({"kind": "racetrack", "map": rows, "reverse": True})).start_value
    assert mctui.solve(mctui.load(track)).start_value == pytest.approx(upright)


def test_a_ring_is_driven_and_the_output_says_how(cli, write):
    write(RING, "ring.txt")
    assert cli("solve", "ring.txt")[1].startswith("ring (speeds −4 to 4): optimal values")
    ring = mctui.load({"kind": "racetrack", "map": RING, "noise": 0})
    assert landings(ring, "1,4,0,1", "-1,0") == {"2,5,-1,1": 1}


def test_a_run_saved_before_cars_could_reverse_still_opens(tmp_path):
    ring = mctui.load({"kind": "racetrack", "map": RING, "reverse": False})
    mctui.save(mctui.Agent(ring, seed=1, max_steps=5).run(3), tmp_path / "new.mctui")
    with zipfile.ZipFile(tmp_path / "new.mctui") as new, zipfile.ZipFile(tmp_path / "old.mctui", "w") as old:
        for name in new.namelist():
            data = new.read(name)
            if name == "run.json":
                head = json.loads(data)
                del head["scenario"]["reverse"]
                data = json.dumps(head)
            old.writestr(name, data)
    assert mctui.load(tmp_path / "old.mctui").model.states == ring.model.states
