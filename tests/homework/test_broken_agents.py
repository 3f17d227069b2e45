"""Agents with the bugs that people report, written as they write them, and what a check makes of each."""

import json
import math
import random
from collections import defaultdict

import numpy as np
import pytest

import mctui
from mctui.homework.checking import monte_carlo_search

GAMMA = 0.9


def played(count=12, seed=1):
    """Walks over the states 0 to 3, which end in 4. A step is (state, action, reward, next state, done)."""
    chance, episodes = random.Random(seed), []
    for _ in range(count):
        state, steps = 0, []
        while state != 4:
            action = chance.randrange(2)
            after = max(0, state + chance.choice([-1, 0, 1, 1]))
            steps.append((state, action, chance.randint(-3, 5), after, after == 4))
            state = after
        episodes.append(steps)
    return episodes


def learn(episodes, *bugs):
    returns, g = defaultdict(list), 0.0
    for number, episode in enumerate(episodes):
        lengths = range(1, len(episode) + 1) if "update-in-loop" in bugs else [len(episode)]
        for steps in (episode[:length] for length in lengths):
            pairs = [(step[3 if "keyed-by-next-state" in bugs else 0], step[1]) for step in steps]
            g = g if "return-not-reset" in bugs else 0.0
            if "return-runs-on" in bugs:
                later = [step[2] for others in episodes[number + 1 :] for step in others]
                g = sum(GAMMA**k * reward for k, reward in enumerate(later))
            for t in range(len(steps))[:: 1 if "past-rewards" in bugs else -1]:
                g = steps[t][2] + (1 if "no-discount" in bugs else GAMMA) * g
                others = pairs[t + 1 :] if "last-visit" in bugs else pairs[:t]
                if "every-visit" in bugs or pairs[t] not in others:
                    returns[pairs[t]].append(g)
    if "latest-return" in bugs:
        return {pair: gs[-1] for pair, gs in returns.items()}
    return {pair: sum(gs) / (1 if "sum-not-mean" in bugs else len(gs)) for pair, gs in returns.items()}


EPISODES = played()
SHORT = [[step[:3] for step in steps] for steps in EPISODES]


@pytest.mark.parametrize("episodes", [EPISODES, SHORT], ids=["five parts", "three parts"])
@pytest.mark.parametrize(
    "bug",
    [
        "latest-return",
        "past-rewards",
        "return-runs-on",
        "update-in-loop",
        "keyed-by-next-state",
        "return-not-reset",
    ],
)
def test_one_bug_is_named(episodes, bug):
    verdict = mctui.check(episodes, learn(EPISODES, bug), gamma=GAMMA)
    assert (bool(verdict), verdict.mistakes, verdict.pairs) == (False, [bug], [])


@pytest.mark.parametrize(
    "bugs",
    [
        ["last-visit", "no-discount"],
        ["every-visit", "sum-not-mean"],
        ["last-visit", "return-not-reset"],
        ["every-visit", "past-rewards"],
        ["past-rewards", "return-not-reset"],
        ["no-discount", "keyed-by-next-state"],
        ["every-visit", "update-in-loop"],
        ["latest-return", "return-runs-on"],
    ],
    ids=" + ".join,
)
def test_two_bugs_are_named_together(bugs):
    verdict = mctui.check(EPISODES, learn(EPISODES, *bugs), gamma=GAMMA)
    assert (verdict.mistakes, verdict.pairs) == ([], [bugs])
    assert f"together give all your answers:\n{' + '.join(bugs)}: " in repr(verdict)


def test_past_rewards_with_powers_of_gamma():
    # 1, 1 + 2 / 2, and 1 + 2 / 2 + 8 / 4
    assert mctui.check("A+1 B+2 C+8", "A=1, B=2, C=4", gamma=0.5).mistakes == ["past-rewards"]


def test_only_the_first_rank_that_fits_is_reported():
    # reward-only and latest-return give 2 as well.
    assert mctui.check("A+1 A+2\nA+2", "A=2").mistakes == ["last-visit"]


def test_a_q_keyed_by_the_next_state_shows_the_step(cli, write):
    log = write("episode,s,a,r,next_state\n5,dock,sail,1,bay\n5,bay,moor,2,port", "log.csv")
    status, output, _ = cli("estimate", log, "--check", "bay sail=3, port moor=2")
    assert status == 1
    assert "episode 5 at t = 1: its return, 2, belongs to Q(bay, moor), not to Q(port, moor)" in output


def test_a_typo_is_still_a_typo():
    for answers in ({"prot": {"moor": 2}}, {"port": {"moor": 2}, "prot": {"moor": 2}}, "prot moor=2"):
        with pytest.raises(mctui.InputError, match="Did you mean 'port moor'"):
            mctui.check("(port, moor, 2)", answers)


def test_a_value_for_what_never_occurred_is_wrong():
    verdict = mctui.check([[(0, 0, 2)]], np.array([[2, 0], [0, 7.5]]))
    assert verdict.as_dict()["wrong"] == [{"state": "1", "action": "1", "given": 7.5, "right": None}]


STUCK = [[(steps[0][0], *step[1:]) for step in steps] for steps in EPISODES]
OVERWRITTEN = [[(step[3], *step[1:]) for step in steps] for steps in EPISODES]


@pytest.mark.parametrize("write", [list, repr, json.dumps])
@pytest.mark.parametrize(
    ("episodes", "cause"),
    [(STUCK, "Is `state = next_state` missing"), (OVERWRITTEN, "Store the step before")],
)
def test_states_that_do_not_chain_fail_even_the_q_that_follows_from_them(write, episodes, cause):
    verdict = mctui.check(write(episodes), learn(episodes), gamma=GAMMA, layout="sars")
    assert (bool(verdict), verdict.mistakes) == (False, ["states-do-not-chain"])
    assert cause in repr(verdict)
    with pytest.raises(mctui.InputError, match=cause):
        mctui.estimate(write(episodes), layout="sars")


@pytest.mark.parametrize("ends", ["episode,1,1,2", "t,0,1,0", "done,0,1,1"])
def test_the_command_reports_a_broken_chain_and_advises_no_removal(cli, write, ends):
    rows = zip(["s,r,sp", "A,1,B", "A,2,C", "A,1,C"], ends.split(","), strict=True)
    log = write("\n".join(map(",".join, rows)), "log.csv")
    checked, estimated = cli("estimate", log, "--check", "A=2"), cli("estimate", log)
    assert (checked[0], estimated[0]) == (1, 2)
    for text in (checked[1], estimated[2]):
        assert "line 3: the state is 'A', but the next state of the step before is 'B'" in text
        assert "remove" not in text.lower()


@pytest.mark.parametrize(
    "table",
    [
        {"A": {"x": 3}},
        {"A": {"x": 3}, "B": {"y": math.nan}},
        {"A": {"x": 3}, "B": {"y": math.inf}},
        {("A", "x"): 3, ("B", "y"): None},
        '{"A": {"x": 3}, "B": {"y": NaN}}',
        "state,action,q\nA,x,3",
        "state,x,y\nA,3,\nB,,#DIV/0!",
        "A x=3, B y=nan",
    ],
)
def test_a_visited_pair_needs_a_number(table):
    verdict = mctui.check("(A, x, 1) (B, y, 2)", table)
    assert not verdict
    assert verdict.as_dict()["wrong"] == [{"state": "B", "action": "y", "given": None, "right": 2}]


def test_a_few_typed_answers_are_checked_alone():
    verdict = mctui.check("(A, x, 1) (B, y, 2)", "A x=3")
    assert (bool(verdict), verdict.unanswered) == (True, 1)


def test_a_bug_is_found_beside_a_nan():
    q = learn(EPISODES, "last-visit") | {(2, 1): math.nan}
    assert "fit this one. last-visit" in repr(mctui.check(EPISODES, q, gamma=GAMMA))


def test_a_pass_says_what_it_cannot_tell():
    assert mctui.check(EPISODES, learn(EPISODES), gamma=GAMMA).cannot_tell == []
    assert "cannot tell" not in repr(mctui.check(EPISODES, learn(EPISODES), gamma=GAMMA))
    no_repeats = mctui.check("(A, x, 1) (B, x, 2)", "A x=2, B x=2", gamma=0.5)
    assert no_repeats.cannot_tell == ["last-visit", "every-visit", "visit-by-state", "sum-not-mean"]
    no_rewards = mctui.check("(A, x, 0) (B, x, 0)", "A x=0, B x=0", gamma=0.5)
    assert (bool(no_rewards), len(no_rewards.cannot_tell)) == (True, 10)
    assert "No step has a reward, so this check shows little." in repr(no_rewards)


def test_what_was_not_tried_is_said(monkeypatch):
    monkeypatch.setattr(monte_carlo_search, "PAIRED_STEPS", 10)
    monkeypatch.setattr(monte_carlo_search, "_LOOPED_STEPS", 10)
    text = repr(mctui.check(EPISODES, learn(EPISODES, "last-visit", "no-discount"), gamma=GAMMA))
    assert "only on at most 10 steps" in text
    assert "too long to try update-in-loop" in text
