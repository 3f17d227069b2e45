import json
import shlex
import threading
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mctui
from mctui.engine.method import Method
from mctui.engine.solver.assessment import Truth
from mctui.lab import goals
from mctui.lab.advice import advice
from mctui.lab.frame import Mode
from mctui.lab.history import checkpoints
from mctui.lab.history.tracing import RETURN, TracedReturns, Tracer
from mctui.lab.lab import Lab
from mctui.lab.pace import read_speed
from mctui.lab.repeat import command_for
from mctui.storage.saved_runs import write_saved
from tests.support.worlds import fingerprint, methods, scenarios

LOOP = 'states.A.x = { to = "B", reward = 1 }\nstates.B.x = { to = "A" }'
COIN = '[states.A]\nflip = [{ p = 0.5, to = "A", reward = 1 }, { p = 0.5, to = "A" }]\nstop = { reward = 3 }'


def open_lab(scenario, seed=1, **options):
    return Lab(
        mctui.Agent(mctui.load(scenario) if isinstance(scenario, str) else scenario, seed, **options).learner
    )


def seen(lab):
    """All that a frame shows of the run."""
    lab.wait()
    frame = lab.frame()
    scene, tables = frame.scene, frame.scene.tables
    arrays = [array.tobytes() for array in (tables.q_array, tables.n_array, scene.met)]
    return (
        arrays,
        tables.method,
        scene.number,
        scene.finished,
        scene.phase,
        scene.rows,
        scene.current,
        scene.lines,
    )


def play(lab, *commands):
    for command in commands:
        getattr(lab, command)()
        lab.wait()
    return lab.frame().scene


def go_to(lab, episode):
    lab.go_to(episode)
    return seen(lab)


def test_the_worked_example_beat_by_beat():
    lab = open_lab("safe-risky")
    acted = play(lab, "step", "step")
    assert (acted.phase, acted.tables.q["s1"]["proceed"]) == ("acting", None)
    last = play(lab, "step")
    assert (last.tables.q["s1"]["proceed"], last.tables.q["s0"]["safe"]) == (4, None)
    first = play(lab, "step")
    assert [row.working for row in first.rows] == ["G = 1 + 0.9 × 4 = 4.6", "G = 4"]
    assert first.lines == (
        "First visit to (s0, safe):  N = 1,  Q = 0 + 1/1 × (4.6 − 0) = 4.6",
        "“safe” is the best action so far, but “risky” has never been tried.",
    )
    flip = play(lab, "end_episode")
    assert (flip.flipped, flip.lines[1]) == (True, "The policy flips in s0, from “safe” to “risky”.")


def test_safe_or_risky_pauses_once_after_the_flip():
    lab = open_lab("safe-risky")
    lab.toggle_play()
    while lab.delay is not None:
        lab.tick()
    assert (lab.frame().paused_on_flip, lab.learner.episodes) == (True, 2)
    play(lab, "toggle_play", *["tick"] * 30)
    assert lab.playing


def test_a_circle_plays_two_laps_and_folds_the_rest(world):
    lab = open_lab(world(LOOP), starts="sweep")
    scene = play(lab, *["step"] * 5)
    assert [(row.t, row.steps) for row in scene.rows] == [(0, 1), (1, 1), (2, 1), (3, 1), (4, 996)]
    assert "circle" in scene.lines[0]
    assert "cut at its limit of 1,000 steps" in scene.lines[1]
    assert "do not update Q" in play(lab, "step").lines[1]
    assert play(lab, "step").lines[0] == "Skipped (B, x): only its first visit, at t = 1, counts."
    assert play(lab, "step", "step", "step").tables.q["A"]["x"] == 500
    assert lab.player.at_rest


def test_the_backward_pass_shows_importance_weights():
    lab = open_lab("one-state-loop", policy="left", epsilon=1, off_policy="ordinary", visits="every", seed=0)
    while len((scene := play(lab, "end_episode")).rows) != 3 or scene.rows[-1].reward != 1:
        pass
    assert [row.working.split("W = ")[1] for row in scene.rows] == ["4", "2", "1"]
    assert "(4 × 1 −" in scene.lines[0]


def test_gridworld_comes_right_within_a_minute_of_watching():
    right = 0
    for seed in range(10):
        lab, seconds = open_lab("gridworld", seed), 0
        lab.toggle_play()
        while (seconds := seconds + lab.delay) < 60:
            lab.tick()
        right += Truth(lab.learner.scenario, lab.learner.method).is_optimal(lab.learner.estimates)
    assert right >= 9


def test_a_manual_start_plays_to_its_end_and_asks_again():
    lab = open_lab("safe-risky")
    lab.set_mode(Mode.START)
    lab.take(1)
    assert not lab.frame().asks
    while lab.delay is not None:
        lab.tick()
    assert (lab.frame().asks, lab.learner.estimates.n["s0"]) == (True, {"safe": 0, "risky": 1})


def test_driving_takes_back_to_the_same_outcomes_and_learns_as_played(world):
    lab = open_lab(world(COIN))
    lab.set_mode(Mode.DRIVE)
    for _ in range(12):
        lab.take(0)
    rewards = [row.reward for row in lab.frame().scene.rows]
    assert (lab.learner.episodes, set(rewards)) == (0, {0, 1})
    play(lab, *["back"] * 6)
    for pair in [0] * 6 + [1]:
        lab.take(pair)
    scene = play(lab, "end_episode")
    assert [row.reward for row in scene.rows] == [*rewards, 3]
    assert scene.tables.q["A"] == {"flip": sum(rewards) + 3, "stop": 3}
    assert "your play" in scene.lines[2]


@pytest.mark.parametrize("options", [{"policy": "random"}, {"off_policy": "weighted"}])
def test_drive_is_off_where_it_would_spoil_the_estimate(options):
    with pytest.raises(mctui.InputError, match="cannot drive"):
        open_lab("safe-risky", **options).set_mode(Mode.DRIVE)


COMMANDS = st.one_of(
    st.sampled_from(["step", "step", "end_episode", "back", "back_episode"]).map(lambda name: (name, None)),
    st.tuples(st.sampled_from(["go_to", "start", "drive"]), st.integers(0, 60)),
    st.tuples(st.just("change"), methods()),
)


def obey(lab, name, argument):
    model = lab.learner.model
    with suppress(mctui.InputError):
        if name == "go_to":
            lab.go_to(argument)
        elif name == "change":
            lab.change(Method().replace(argument), lab.learner.seed + (argument["gamma"] == 0))
        elif name in ("start", "drive"):
            lab.set_mode(Mode(name))
            lab.take(argument % model.pair_count)
            if lab.player.driven:
                lab.take(model.pairs_of(lab.frame().scene.state)[-1])
            if lab.player.driven:
                lab.hand_over(0)
        else:
            getattr(lab, name)()
    lab.wait()


@settings(max_examples=60)
@given(scenarios, methods(), st.lists(COMMANDS, max_size=12), st.lists(COMMANDS, max_size=8))
def test_going_back_gives_the_earlier_frame(scenario, method, before, after):
    lab = open_lab(scenario, **method)
    for command in before:
        obey(lab, *command)
    earlier = seen(lab)
    play(lab, "step", "back")
    assert seen(lab) == earlier
    lab.restart(seed=5)
    play(lab, "end_episode", "back_episode", "back")
    assert seen(lab) == earlier

    play(lab, "end_episode")
    earlier, episode = seen(lab), lab.learner.episodes
    play(lab, "end_episode")
    for command in after:
        if lab.frame().scene.finished > episode:
            obey(lab, *command)
    assert go_to(lab, episode) == earlier


@given(scenarios, methods(), st.lists(COMMANDS, max_size=10))
def test_the_lab_repeats_its_run_from_the_start_and_from_a_save(tmp_path, scenario, method, commands):
    lab = open_lab(scenario, **method)
    for command in commands:
        obey(lab, *command)
    last = lab.learner.episodes + 3
    latest, end = go_to(lab, last), fingerprint(lab.learner)
    write_saved(tmp_path / "a.mctui", lab.learner.scenario, lab.learner.saved_run())
    for one in (lab, Lab(mctui.Agent(mctui.load(tmp_path / "a.mctui")).learner)):
        go_to(one, 0)
        assert (go_to(one, last), fingerprint(one.learner)) == (latest, end)


@given(scenarios, methods())
def test_watching_and_full_speed_give_the_headless_tables(scenario, method):
    lab = open_lab(scenario, **method)
    lab.toggle_play()
    for _ in range(8):
        play(lab, "tick", "tick", "tick")
        lab.shift_speed(1)
    lab.toggle_full_speed()
    for _ in range(5):
        lab.tick()
    lab.toggle_full_speed()
    assert fingerprint(lab.learner) == fingerprint(
        mctui.Agent(scenario, 1, **method).run(lab.learner.episodes)
    )


def test_a_new_choice_starts_a_new_future():
    lab = open_lab("safe-risky")
    go_to(lab, 5000)
    go_to(lab, 1)
    lab.take(2)
    go_to(lab, 5000)
    assert lab.learner.estimates.n["s0"] == {"safe": 1667, "risky": 1666}


def test_checkpoints_keep_to_their_memory_and_stay_spread(monkeypatch):
    monkeypatch.setattr(checkpoints, "BUDGET", 1_000_000)
    lab = open_lab("blackjack")
    go_to(lab, 20_000_000)
    kept = lab.timeline.checkpoints.snapshots
    assert sum(snapshot.size for snapshot in kept) <= 1_000_000
    assert np.diff([0, *(snapshot.episodes for snapshot in kept)]).max() < 3_000_000


def test_a_run_with_outside_episodes_goes_back_only_to_where_it_was_saved():
    agent = mctui.Agent(mctui.load("safe-risky"))
    agent.learn([("s0", "risky", 100)])
    lab = Lab(agent.learner)
    scene = play(lab, "end_episode", "end_episode", *["back_episode"] * 4)
    assert (scene.finished, scene.tables.q["s0"]["risky"]) == (1, 100)


@pytest.mark.parametrize(
    ("make", "holds"),
    [
        (goals.flip, lambda before, after: any(
            before.visits[index] and before.policy[state] != after.policy[state]
            for index, state in enumerate(before.policy))),
        (goals.all_tried, lambda _, after: after.n_array.min() > 0),
        (goals.optimal, lambda _, after: list(after.policy.values()) == [
            ["champagne"], ["sherry"], ["chardonnay"], ["port"], ["moscato"]] and after.visits.all()),
    ],
)  # fmt: skip
@pytest.mark.parametrize("seed", range(4))
def test_run_until_stops_at_the_first_episode_where_it_happens(make, holds, seed):
    lab = open_lab("restaurant", seed, starts="random")
    agent = mctui.Agent(lab.learner.scenario, seed, starts="random")
    while not holds(agent.estimates, agent.run(1).estimates):
        pass
    lab.run_until(make(lab.learner))
    assert play(lab, "wait").finished == agent.episodes


@given(scenarios, methods(), st.lists(COMMANDS, max_size=5))
def test_the_tracer_finds_every_return_and_its_episode(scenario, method, commands):
    lab = open_lab(scenario, **method)
    for command in commands:
        obey(lab, *command)
    go_to(lab, 0)
    expected = []
    for _ in range(40):
        play(lab, "end_episode")
        episode = lab.player.playback.episode
        updates = (update for update in episode.updates if (update.state, update.action) == ("s0", "x"))
        expected += [(episode.number, update.t, update.g) for update in updates]
    tracer = Tracer(lab.timeline.history(), 0, 40, len(expected))
    list(tracer.replay())
    assert tracer.result().rows[["episode", "t", "g"]].tolist() == expected


def test_a_long_run_gives_its_latest_returns_first():
    lab = open_lab("blackjack", starts="random")
    go_to(lab, 5_000_000)
    tables = lab.learner.estimates
    tracer = Tracer(lab.timeline.history(), 7, 5_000_000, tables.n_array[7])
    list(tracer.replay(500_000))
    latest = tracer.result()
    assert (latest.is_whole, latest.has_older, latest.rows[-1]["q"]) == (False, True, tables.q_array[7])
    list(tracer.replay())
    assert tracer.result().is_whole
    assert tracer.result().moments(ordinary=False)[0] == pytest.approx(tables.q_array[7])


@pytest.mark.parametrize(
    ("name", "options", "words"),
    [
        ("safe-risky", {"starts": "scenario"}, "never tried 1 action"),
        ("cliff", {"max_steps": 5}, "cut at 5 steps"),
        ("cliff", {"epsilon": 0.1}, "from −13 to −20.7"),
        ("cliff", {"step_size": "mean"}, "'improve': 'round'"),
        ("restaurant", {}, ""),
        ("blackjack", {}, ""),
    ],
)
def test_notes_name_the_trouble(name, options, words):
    lab = open_lab(name, **options)
    go_to(lab, 30_000)
    tables = lab.learner.estimates
    exact = Truth(lab.learner.scenario, tables.method).assess(tables)
    found = advice(tables, 30_000, lab.learner.cut, exact)
    assert words in str(found) if words else found is None


@pytest.mark.parametrize(
    "options", [{}, {"visits": "first"}, {"gamma": 0.5, "initial_q": -1e-7, "epsilon": 1 / 3}]
)
def test_the_command_repeats_the_run(cli, options):
    lab = open_lab("restaurant", **options)
    go_to(lab, 40)
    report = json.loads(cli(*shlex.split(command_for(lab.learner))[1:], "--json")[1])
    assert report["q"] == dict(lab.learner.estimates.q)
    lab.take(0)
    assert command_for(lab.learner) is None


def test_no_command_is_offered_once_the_file_has_changed(write):
    agent = mctui.Agent(mctui.load(write("states.A.x = { reward = 1 }")))
    assert command_for(agent.learner)
    for text in ("states.A.x = { reward = 2 }", "broken"):
        write(text)
        assert command_for(agent.learner) is None


def test_the_inspectors_mean_and_spread_are_of_what_q_averages():
    rows = np.zeros(3, RETURN)
    rows["g"], rows["weight"] = [1, 4, 4], [2, 1, 1]
    returns = TracedReturns(rows, 3, 0, False)
    assert returns.moments(ordinary=True) == pytest.approx((10 / 3, (4 / 3) ** 0.5))  # of 2, 4 and 4
    assert returns.moments(ordinary=False) == pytest.approx((2.5, (2.25 / (1 - 6 / 16)) ** 0.5))


@pytest.mark.parametrize("name", ["gridworld", "cliff"])
def test_play_by_whole_episodes_shows_the_end_of_every_round_and_rests_there(name):
    lab = Lab(mctui.Agent(mctui.load(name), 1, improve="round").learner, playing=True)
    lab.pace.set_level(read_speed("100 episodes"))
    shown = []
    while lab.learner.rounds.progress.number <= 5:
        lab.tick()
        if (scene := lab.frame().scene).phase == "improving":
            shown.append(scene.lines[0].partition(" is over")[0])
            assert lab.delay > 0.1 or len(shown) == 1  # the first round is shorter than a tick
    assert shown == [f"Round {number}" for number in range(1, 6)]


def test_full_speed_can_be_stopped_while_the_kernel_is_being_built(monkeypatch):
    lab, built = Lab(mctui.Agent(mctui.load("gridworld"), 1).learner), threading.Event()
    monkeypatch.setattr("mctui.lab.lab.is_loaded", lambda _: False)
    monkeypatch.setattr("mctui.lab.lab.is_building", lambda: not built.is_set())
    monkeypatch.setattr(type(lab.learner), "load_kernel", lambda _: built.wait(10))
    lab.toggle_full_speed()
    lab.tick()
    assert (lab.is_working, lab.learner.episodes) == (True, 0)
    lab.toggle_full_speed()
    built.set()
    assert (lab.is_working, lab.learner.episodes) == (False, 1)
