"""Exercises as they are pasted from a sheet, with sentences around their episodes."""

import pytest

import mctui
from mctui import InputError
from mctui.episodes.reading import parse_episodes

EPISODES = [[("A", None, 0), ("B", None, 1)], [("B", None, 2), ("A", None, -1), ("B", None, 3)]]
LAYOUTS = [
    "Episode 1: A, 0, B, 1\nEpisode 2: B, 2, A, -1, B, 3",
    "A, 0, B, 1\nB, 2, A, -1, B, 3",
    "Episode 1:\nA, 0\nB, 1\nEpisode 2:\nB, 2\nA, -1\nB, 3",
    "1. A+0 -> B+1 -> end\n2. B+2 -> A-1 -> B+3 -> end",
]
SENTENCES = [
    "Compute first-visit MC estimate of V(A) and V(B).",
    "What is V(A)?",
    "(a) Estimate V(s1), V(s2) and Q(s1, a2) after episode 2. [4 points]",
    "b) Give your answers to 2 decimal places",
    "Exercise 3. An agent moves between 2 states, A and B.",
    "the values of both states after the first and after the second",
    "Berechnen Sie die Werte von A und B.",
    "Use $\\gamma = 0.9$ and compute $V(A)$.",
    "Find V(A) after episode 2",
]


@pytest.mark.parametrize("episodes", LAYOUTS)
@pytest.mark.parametrize("sentence", SENTENCES)
def test_sentences_around_the_episodes_are_skipped_and_listed(episodes, sentence):
    recorded = parse_episodes(f"{sentence}\n{episodes}\n{sentence}")
    assert list(recorded.episodes()) == EPISODES
    assert list(recorded.sentences) == [1, episodes.count("\n") + 3]


@pytest.mark.parametrize(
    "line",
    [
        "at the bus stop, wait for the bus, at work, end",
        "A, go, B, go, end.",
        "at the shop -> at the bank -> end.",
        "The last step also pays 5 to the agent.",
        "Compute V(A) with alpha = 0.1.",
    ],
)
def test_a_line_that_may_hold_steps_or_a_setting_is_not_skipped(line):
    with pytest.raises(InputError, match="line 3"):
        parse_episodes(f"{LAYOUTS[0]}\n{line}")


def test_names_of_several_words_stay_names():
    (steps,) = parse_episodes(
        "Episode 1: find the key, open the door, 1,\nuse the stairs,\ngo up, 2"
    ).episodes()
    assert steps == [("find the key", "open the door", 1), ("use the stairs", "go up", 2)]


@pytest.mark.parametrize(
    ("question", "advice", "options"),
    [
        ("Compute the every-visit estimate.", "--visits to every", {"visits": "every"}),
        ("Use every-visit MC with γ = 1.", "--visits to every", {"visits": "every"}),
        ("Apply TD(0) to these episodes.", "--algorithm to td", {"algorithm": "batch-td"}),
    ],
)
@pytest.mark.filterwarnings("error")
def test_a_question_about_another_method_gets_a_warning(question, advice, options):
    text = f"{LAYOUTS[0]}\n{question}"
    with pytest.warns(UserWarning, match=advice):
        mctui.estimate(text)
    assert "Skipped as text, not episodes: line 3." in mctui.estimate(text, **options).notes()
