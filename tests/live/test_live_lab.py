"""The lab on a live environment, without a screen."""

import threading
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mctui
from mctui.errors import InputError
from mctui.lab.frame import Mode
from mctui.lab.live.lab import lab_for
from mctui.lab.live.versus import versus_for
from mctui.lab.versus.matchup import matchup, suggested_matchups
from mctui.storage.saved_runs import write_saved
from tests.support.environments import Drawn, Field, Ladder, Wild, failing, gated

EXPLORING = {"epsilon": 0.3, "max_steps": 50}


def agent_in(env, **options):
    return mctui.Agent(mctui.load(env), 1, **EXPLORING | options)


def lab_in(env, **options):
    return lab_for(agent_in(env, **options).learner)


def versus_in(env):
    agent = agent_in(env)
    return versus_for(matchup(agent.scenario, agent.method, {"algorithm": "q-learning"}), 1, False, None)


def do(lab, command, *arguments):
    getattr(lab, command)(*arguments)
    while lab.delay == 0:
        lab.tick()


def pair(lab, state, action):
    model = lab.frame().model
    return next(it for it in model.pairs_of(model.state_index[state]) if model.action_name(it) == action)


MOVES = st.lists(
    st.sampled_from([("step",), ("end_episode",), ("back",), ("back_episode",), ("go_to", 2), ("go_to", 9)]),
    max_size=12,
)


@settings(max_examples=15)
@given(MOVES, st.sampled_from([Field, Ladder]), st.sampled_from(["monte-carlo", "sarsa"]))
def test_any_way_to_an_episode_gives_the_run_that_an_agent_makes(moves, env, algorithm):
    lab = lab_in(env, algorithm=algorithm)
    for move in [*moves, ("go_to", 15)]:
        do(lab, *move)
        lab.frame()
    assert lab.frame().scene.tables.q == agent_in(env, algorithm=algorithm).run(15).q


def test_going_back_shows_what_happened_even_where_no_seed_reaches():
    lab, seen = lab_in(Wild), []
    for _ in range(6):
        do(lab, "end_episode")
        seen.append((lab.frame().scene.tables.q, lab.frame().scene.rows))
    for episode in (2, 5, 1, 6):
        do(lab, "go_to", episode)
        assert (lab.frame().scene.tables.q, lab.frame().scene.rows) == seen[episode - 1]


def test_states_and_drawings_appear_as_they_are_met():
    lab, met = lab_in(Drawn, starts="scenario"), {"0,0"}
    assert list(lab.frame().model.states) == ["0,0"]
    for _ in range(5):
        do(lab, "step")
        scene, states = lab.frame().scene, lab.frame().model.states
        met.add(states[scene.agent_state])
        assert set(states) == met
        row, column = map(int, states[scene.agent_state].split(","))
        assert scene.drawing.splitlines()[row].index("\x1b") == column


def test_a_drive_with_a_step_taken_back_is_learned():
    lab = lab_in(Drawn, starts="scenario")
    do(lab, "set_mode", Mode.DRIVE)
    do(lab, "take", pair(lab, "0,0", "down"))
    do(lab, "take", pair(lab, "1,0", "left"))
    do(lab, "back")
    for state, action in [
        ("1,0", "down"),
        ("2,0", "down"),
        ("3,0", "right"),
        ("3,1", "right"),
        ("3,2", "right"),
    ]:
        do(lab, "take", pair(lab, state, action))
    q = lab.learner.estimates.q
    assert (q["0,0"]["down"], q["3,2"]["right"], lab.learner.steps) == (-6, -1, 6)


def test_a_manual_start_needs_a_reset_that_takes_a_state():
    field, ladder = lab_in(Field), lab_in(Ladder)
    for lab in (field, ladder):
        do(lab, "go_to", 30)
        do(lab, "set_mode", Mode.START)
    do(field, "take", start := pair(field, "2,3", "left"))
    assert field.frame().scene.rows[0].pair == start
    with pytest.raises(InputError, match="reset takes a state"):
        ladder.take(pair(ladder, "1", "0"))
    do(ladder, "take", pair(ladder, "0", "0"))
    assert (ladder.learner.episodes, ladder.frame().scene.rows[0].reward) == (31, 1)


def test_a_save_with_manual_episodes_goes_back_without_its_environment(tmp_path):
    lab = lab_in(Field)
    do(lab, "go_to", 5)
    early = lab.learner.estimates.q
    do(lab, "set_mode", Mode.START)
    do(lab, "take", 1)
    do(lab, "go_to", 9)
    write_saved(tmp_path / "a.mctui", lab.learner.scenario, lab.saved_run())
    again = lab_for(mctui.Agent(mctui.load(tmp_path / "a.mctui")).learner)
    for episode, q in [(5, early), (9, lab.learner.estimates.q)]:
        do(again, "go_to", episode)
        assert again.learner.estimates.q == q
    do(again, "end_episode")
    assert "--env" in again.frame().fault


@pytest.mark.parametrize("make", [lab_in, versus_in])
def test_a_fault_stops_the_lab_and_keeps_what_was_learned(make):
    lab = make(failing(300, KeyError("lost")))
    do(lab, "toggle_full_speed")
    frame = lab.frame() if make is lab_in else lab.frame().sides[0].frame
    assert "KeyError: 'lost'" in frame.fault
    assert "environments.py, line" in frame.fault
    assert frame.scene.tables.q == agent_in(Field).run(frame.scene.finished).q
    assert frame.scene.finished > 0


@pytest.mark.parametrize("make", [lab_in, versus_in])
def test_commands_return_while_a_step_is_stuck_and_the_run_is_the_same_afterwards(make):
    gate = threading.Event()
    lab = make(gated(gate, after=300))
    first = lab if make is lab_in else lab.labs[0]
    lab.toggle_full_speed()
    while not (lab.frame() if lab is first else lab.frame().sides[0].frame).is_waiting:
        lab.tick()
    for command in (lab.pause, lab.end_episode, lab.step, lab.back, lab.toggle_play, lab.tick, lab.pause):
        command()
    gate.set()
    do(lab, "go_to", 60)
    assert first.learner.estimates.q == agent_in(Field).run(60).q


@settings(max_examples=15)
@given(MOVES)
def test_each_of_two_learners_makes_its_own_run(moves):
    versus = versus_in(Field)
    for move in [*moves, ("go_to", 15)]:
        do(versus, *move)
    expected = [agent_in(Field, algorithm=it).run(15).q for it in ("monte-carlo", "q-learning")]
    assert [side.frame.scene.tables.q for side in versus.frame().sides] == expected


def test_a_start_for_both_is_the_same_by_name():
    versus = versus_in(Field)
    do(versus, "go_to", 30)
    one, other = (lab.learner.model.states for lab in versus.labs)
    state = next(name for name, rival in zip(one, other, strict=False) if name != rival and name in other)
    do(versus, "set_mode", Mode.START)
    do(versus, "take", pair(versus.labs[1], state, "down"), 1)
    for side in versus.frame().sides:
        assert side.frame.model.pair_names(side.frame.scene.rows[0].pair) == (state, "down")


def test_rivals_that_need_exploring_starts_are_offered_only_where_reset_allows():
    for env, expected in [(Field, True), (Ladder, False)]:
        agent = agent_in(env)
        questions = [question for question, _ in suggested_matchups(agent.scenario, agent.method)]
        assert any("Exploring starts" in it for it in questions) == expected
        assert any("Q-learning" in it for it in questions)


def test_a_stored_run_of_format_3_opens_replays_and_goes_on():
    """Six episodes in the Field, a manual one from `3,2`, and five more. It pins the seeding too."""
    path = Path(__file__).parents[1] / "data" / "format-3-live.mctui"
    stored = lab_for(mctui.Agent(mctui.load(path)).learner)
    q = stored.learner.estimates.q
    assert stored.learner.episodes == 12
    do(stored, "go_to", 7)
    assert stored.frame().model.pair_names(stored.frame().scene.rows[0].pair) == ("3,2", "left")
    do(stored, "go_to", 12)
    assert stored.learner.estimates.q == q

    fresh = lab_in(Field)
    do(fresh, "go_to", 6)
    do(fresh, "set_mode", Mode.START)
    do(fresh, "take", pair(fresh, "3,2", "left"))
    do(fresh, "go_to", 30)
    assert mctui.Agent(mctui.load(path, env=Field)).run(18).q == fresh.learner.estimates.q
