import pytest
from hypothesis import given
from hypothesis import strategies as st

import mctui
from mctui.errors import InputError
from mctui.lab.lab import Lab
from mctui.lab.pace import SPEEDS, Pace, read_speed
from mctui.lab.presenting import click_back, click_forward, open_at
from mctui.lab.versus.matchup import matchup
from mctui.lab.versus.versus_lab import VersusLab


def lab_on(name, **options):
    return Lab(mctui.Agent(mctui.load(name), 1, **options).learner)


def versus_on(name):
    scenario = mctui.load(name)
    return VersusLab(matchup(scenario, scenario.method, {"algorithm": "sarsa"}), 1)


def play_out(lab):
    """The seconds that the lab asks to wait until it stops."""
    seconds = 0
    while lab.delay is not None:
        seconds += lab.delay
        lab.tick()
    return seconds


@given(st.integers(200, 10**8), st.floats(0, 0.3))
def test_a_time_lapse_takes_about_twenty_seconds_and_never_slows_down(needed, share):
    pace, episodes, seconds, rates = Pace(needed), int(needed * share), 0, []
    pace.begin_time_lapse(episodes, needed)
    while episodes < needed:
        seconds += pace.delay(0)
        episodes = pace.tick_end(episodes)
        assert pace.time_lapse_ends(episodes, episodes) == (episodes == needed)
        rates.append(pace.speed.rate)
    assert 18 < seconds < 23
    assert rates == sorted(rates)


def test_a_time_lapse_learns_what_a_plain_run_does_and_passes_the_pause_at_a_flip():
    lab, plain = lab_on("safe-risky"), mctui.Agent(mctui.load("safe-risky"), 1).run(300)
    lab.play_time_lapse()
    assert 18 < play_out(lab) < 23
    assert (lab.learner.episodes, lab.frame().message) == (300, "The time-lapse ended at episode 300.")
    assert list(lab.learner.estimates.n_array) == list(plain.learner.estimates.n_array)
    lab.toggle_play()
    play_out(lab)
    assert lab.learner.episodes == 3000


@pytest.mark.parametrize("make", [lab_on, versus_on])
def test_long_episodes_do_not_stretch_a_time_lapse(make, monkeypatch):
    for module in ("mctui.lab.lab", "mctui.lab.versus.versus_lab"):
        monkeypatch.setattr(f"{module}.SLICE_STEPS", 4)
    lab = make("restaurant")
    lab.pace.begin_time_lapse(0, 3000)
    lab.playing = True
    assert 18 < play_out(lab) < 23


def test_a_speed_key_ends_the_time_lapse_near_its_rate_and_a_restart_keeps_it():
    lab = lab_on("safe-risky")
    open_at(lab, "time-lapse")
    lab.restart()
    assert str(lab.frame().speed) == "time-lapse · 3 episodes/s"
    lab.shift_speed(1)
    assert str(lab.frame().speed) == "10 episodes/s"


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("4", "4 steps/s"), ("1 Step/s", "1 step/s"), ("3episodes", "3 episodes/s"), ("120", "100 episodes/s")],
)
def test_reading_a_rate(typed, meant):
    assert str(SPEEDS[read_speed(typed)]) == meant


def test_reading_other_speeds():
    assert [read_speed(it) for it in ("Time lapse", "timelapse", "FULL")] == [*["time-lapse"] * 2, "full"]
    for typed in ("", "0", "-4", "1 0", "quick", "9" * 400):
        with pytest.raises(InputError, match="Give time-lapse"):
            read_speed(typed)


@pytest.mark.parametrize("make", [lab_on, versus_on])
def test_a_clicker_steps_then_starts_the_time_lapse_then_leaves_and_comes_back_the_same_way(make):
    lab, clicks = make("safe-risky"), 0
    assert click_back(lab)
    while not lab.playing:
        assert not click_forward(lab)
        clicks += 1
    assert 4 < clicks < 12
    play_out(lab)
    assert click_forward(lab)
    assert not click_back(lab)
    lab.wait()
    assert lab.pace.time_lapse is None
    assert click_back(lab)


def test_a_clicker_does_not_get_stuck_in_a_long_episode():
    lab = lab_on("frozen-lake-8x8", starts="scenario", improve="episode", epsilon=1)
    for _ in range(26):
        if not lab.playing:
            click_forward(lab)
    assert lab.playing
    assert len(lab.frame().scene.rows) > 12
