"""The bundled worlds: one contract for all of them, their known values, and each kind's own rules."""

import tomllib
from functools import cache
from pathlib import Path

import numpy as np
import pytest

import mctui
from mctui.engine.model import END
from mctui.engine.solver.solution import solve
from mctui.formats.toml_files import BUNDLED, bundled_folder, catalogue
from mctui.worlds.scenarios import KINDS, compile_scenario

SOLUTIONS = tomllib.loads((Path(__file__).parents[1] / "data" / "solutions.toml").read_text("utf-8"))[
    "solution"
]
ARROWS = {"^": "up", ">": "right", "v": "down", "<": "left", "x": "exit"}
UNBUNDLED = {"gymnasium": {"kind": "gymnasium", "id": "FrozenLake-v1"}}


@cache
def opened(name):
    return compile_scenario(UNBUNDLED[name], name) if name in UNBUNDLED else mctui.load(name)


def track(rows, **keys):
    return compile_scenario({"kind": "racetrack", "map": rows, **keys}, "track")


def outcomes(scenario, state, action):
    """Each outcome's chance, by its label, next state and reward."""
    model = scenario.model
    span = model.outcomes_of(model.find_pair(state, action))
    names = [*model.states, None]
    return {
        (model.labels[model.label[one]], names[model.next_state[one]], model.reward[one]): model.chance[one]
        for one in range(span.start, span.stop)
    }


def by_cell(drawing):
    rows = enumerate(map(str.split, drawing.splitlines()))
    return {f"{row},{column}": cell for row, line in rows for column, cell in enumerate(line) if cell != "_"}


def test_the_contract_covers_every_kind_and_every_bundled_file():
    assert {opened(name).kind for name in [*BUNDLED, *UNBUNDLED]} == set(KINDS)
    assert {path.stem for path in bundled_folder().glob("*.toml")} == set(BUNDLED)


@pytest.mark.parametrize("name", [*BUNDLED, *UNBUNDLED])
def test_contract(name):
    scenario = opened(name)
    model, count = scenario.model, len(scenario.model.chance)
    for names in (model.states, model.actions, model.labels):
        assert len(set(names)) == len(names)
    assert model.labels[0] == ""
    for bounds, last in ((model.first_pair, model.pair_count), (model.first_outcome, count)):
        assert (bounds[0], bounds[-1]) == (0, last)
        assert (np.diff(bounds) > 0).all()
    assert len(set(map(model.pair_names, range(model.pair_count)))) == model.pair_count
    assert {len(column) for column in (model.next_state, model.reward, model.noise, model.label)} == {count}
    assert (model.chance > 0).all()
    assert np.add.reduceat(model.chance, model.first_outcome[:-1]) == pytest.approx(1, abs=1e-12)
    assert set(model.next_state) <= {END, *range(model.state_count)}
    assert set(model.label) <= set(range(len(model.labels)))
    assert np.isfinite(model.reward).all()
    for policy in scenario.policies.values():
        assert model.by_state(np.add, policy) == pytest.approx(1)
    assert np.isfinite(solve(scenario).q_array).all()

    # Its document builds it again, and a run does not depend on its batches.
    whole = mctui.Agent(scenario, seed=1).run(200)
    in_parts = mctui.Agent(compile_scenario(scenario.document, name), seed=1).run(70).run(130)
    assert whole.q.as_dict() == in_parts.q.as_dict()
    assert whole.steps == in_parts.steps >= 200


def test_each_bundled_scenario_has_a_title_and_two_lines_about_it():
    entries = catalogue()
    assert len({entry.title for entry in entries}) == len(entries)
    assert all(80 <= len(entry.about) <= 150 for entry in entries)


@pytest.mark.parametrize("known", SOLUTIONS, ids=lambda one: f"{one['scenario']} {one.get('options', '')}")
def test_known_values(known):
    solution = solve(opened(known["scenario"]), **known.get("options", {}))
    assert solution.start_value == pytest.approx(known["start"], abs=1e-6)
    for state, value in (by_cell(known.get("values", "")) | known.get("v", {})).items():
        assert solution.v[state] == pytest.approx(float(value), abs=1e-6)
    for state, q in known.get("q", {}).items():
        assert solution.q[state] == pytest.approx(q, abs=1e-6)
    drawn = {state: [*map(ARROWS.get, cell)] for state, cell in by_cell(known.get("arrows", "")).items()}
    model = solution.model
    for state, actions in (drawn | known.get("best", {})).items():
        pairs = model.pairs_of(model.find_state(state))
        assert [model.action_name(pair) for pair in pairs if solution.best[pair]] == actions
        if solution.gamma < 1:
            assert solution.policy[state] == actions


def test_the_gridworlds_coin_is_best_in_four_cells():
    v = solve(opened("gridworld")).v
    assert [v[cell] for cell in ("3,0", "3,2", "3,3", "2,3")] == pytest.approx([4, 4, 4 * 0.8, 4 * 0.8**2])
    assert [v["2,1"], v["2,0"]] == pytest.approx([10 * 0.8**3, 10 * 0.8**4])


def sticking_chart(scenario, chart):
    """For each of the dealer's cards, the totals to stick on."""
    policy, states = solve(scenario).policy, scenario.model.states
    return [
        sorted(
            int(total)
            for total, at in zip(chart.rows, column, strict=True)
            if policy[states[at]] == ["stick"]
        )
        for column in chart.state_at.T
    ]


def test_blackjacks_charts_show_the_textbooks_strategy():
    scenario = opened("blackjack")
    hard, soft = scenario.layout.charts
    assert hard.columns == ["A", *map(str, range(2, 11))]
    for chart, firsts in ((hard, [17, 13, 13, 12, 12, 12, 17, 17, 17, 17]), (soft, [19, *[18] * 7, 19, 19])):
        assert sticking_chart(scenario, chart) == [list(range(first, 22)) for first in firsts]
    assert scenario.layout.hands[scenario.model.find_state("18,A,soft")] == (18, "A", True)


def test_easy21_sticks_low_and_high():
    scenario = opened("easy21")
    hits = [(10, 12)] * 3 + [(9, 13)] * 3 + [(9, 14), (8, 15), (8, 16), (7, 16)]
    expected = [[total for total in range(1, 22) if not low <= total <= high] for low, high in hits]
    assert sticking_chart(scenario, *scenario.layout.charts) == expected


@pytest.mark.parametrize(
    ("name", "state", "action", "outcome", "chance"),
    [
        ("blackjack", "20,6,hard", "hit", ("draws A", "21,6,hard", 0), 1 / 13),
        ("blackjack", "20,6,hard", "hit", ("draws 10, bust", None, -1), 4 / 13),
        ("blackjack", "20,6,soft", "hit", ("draws 7", "17,6,hard", 0), 1 / 13),
        ("blackjack", "12,6,hard", "stick", ("dealer busts", None, 1), 0.42315),
        ("easy21", "4,1", "hit", ("draws red 4, bust", None, -1), 1 / 30),
        ("easy21", "4,1", "hit", ("draws black 10", "14,1", 0), 2 / 30),
        ("easy21", "4,1", "stick", ("dealer busts", None, 1), 0.658378),
    ],
)
def test_outcomes_name_the_cards(name, state, action, outcome, chance):
    assert outcomes(opened(name), state, action)[outcome] == pytest.approx(chance, abs=1e-6)


def test_the_racetrack_holds_the_cars_that_can_be_reached():
    scenario = opened("racetrack")
    model, layout = scenario.model, scenario.layout
    assert (model.state_count, model.pair_count) == (216, 1479)
    assert [",".join(map(str, car)) for car in layout.cars] == model.states
    assert [",".join(map(str, push)) for push in layout.pushes] == model.actions
    assert solve(track(scenario.document["map"], noise=0)).start_value == pytest.approx(-16 / 3)


def test_a_car_skids_crashes_and_finishes():
    scenario = track(["S..F", "S###"], noise="1/4")
    assert outcomes(scenario, "0,0,0,0", "0,1") == {("", "0,1,0,1", -1): 0.75, ("skid", "0,0,0,0", -1): 0.25}
    assert outcomes(scenario, "0,1,0,1", "0,0") == {("", "0,2,0,1", -1): 1}
    assert outcomes(scenario, "0,1,0,1", "0,1") == {("finish", None, -1): 0.75, ("skid", "0,2,0,1", -1): 0.25}
    assert outcomes(scenario, "0,2,0,1", "1,0") == {
        ("crash", "0,0,0,0", -1): 0.375,
        ("crash", "1,0,0,0", -1): 0.375,
        ("finish", None, -1): 0.25,
    }


def test_a_finish_that_cannot_be_reached_costs_without_bound(caplog):
    assert solve(track(["F.S"], reverse=False)).start_value == -np.inf
    assert solve(track(["F#S"])).start_value == -np.inf
    assert "No car can reach the finish" in caplog.text


@pytest.mark.parametrize(
    ("rows", "keys", "words"),
    [
        (["S.x.F"], {}, "map: row 0, column 2 .*unknown cell 'x'"),
        (["S..."], {}, "no finish"),
        (["...F"], {}, "no start"),
        (["S..F"], {"noise": 2}, "noise must be from 0 to 1"),
        (["S" + "." * 100_000 + "F"], {}, "road cells are too many"),
        (["S" * 5000 + "F"], {}, "outcomes are too many"),
    ],
)
def test_bad_tracks_are_refused(rows, keys, words):
    with pytest.raises(mctui.InputError, match=words):
        track(rows, **keys)
