"""The fast reader of long typed texts must agree with the general one wherever it answers."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mctui.episodes.typed.parser import read_typed
from mctui.episodes.typed.regular import read_regular

FORMS = [
    *("({s}, {a}, {r})", "({s},{a},{r})", "({s}, {r})", "({s}, {a}, {r}, {n})", "({s}, {a}, {n}, {r})"),
    *("{s}, {a}, {r}", "{s},{a},{r}", "{s}, {r}", "{s},{r}", "{s}{r:+}"),
    *("(S={s}, A={a}, R={r})", "(state_0 = {s}, action_0 = {a}, reward_1 = {r:+})", "({s}, {a}, R_1 = {r})"),
    *("<{s}, {a}, {r}>", "⟨{s}, {a}, {r}⟩", "({s}, {a}, {r}/4)", "{s}, {r}e-3", "{s}{r:+}/3"),
]
words = st.sampled_from(["A", "s1", "é_x", "end", "e", "T", "x2e", "np"])
odd_names = words | st.sampled_from(["0", "12", "(1, 2)", "(3,True)", "gamma", "cut", "True", "e1"])


def same(text, layout=None):
    fast = read_regular(text, layout)
    if fast is not None:
        np.testing.assert_equal(described(fast), described(read_typed(text, layout)))
    return fast is not None


def described(recorded):
    return vars(recorded) | {"flagged_ends": np.any(recorded.flagged_ends), "gammas": list(recorded.gammas)}


@settings(max_examples=500)
@given(st.data(), st.sampled_from(FORMS), st.sampled_from([" ", ", ", ",", " -> ", "→"]), st.booleans())
def test_both_readers_agree(data, form, between, labelled):
    names = data.draw(st.sampled_from([words, odd_names]))
    step = st.builds(form.format, s=names, a=names, n=names, r=st.sampled_from([0, 1, -3, 2.5]))
    ending = st.lists(words | st.just("..."), max_size=1)
    lines = data.draw(
        st.lists(st.tuples(st.lists(step, min_size=1, max_size=3), ending), min_size=1, max_size=3)
    )
    same(
        "\n".join(
            f"Episode {at}: " * labelled + between.join(its + last) for at, (its, last) in enumerate(lines)
        )
    )


@settings(max_examples=300)
@given(st.data(), st.sampled_from(["({}, {}, {})", "<{}, {}, {}>", "⟨{}, {}, {}⟩"]))
def test_both_readers_agree_on_names_with_spaces(data, form):
    word = words | st.sampled_from(["room", "3", "state", "terminal", "reward", "of", "steps", "gamma", "is"])
    name = st.lists(word, min_size=1, max_size=3).map(" ".join)
    step = st.builds(form.format, name, name, st.sampled_from([0, -3, 2.5]))
    line = st.lists(step, min_size=1, max_size=3).map(" ".join)
    same("\n".join(data.draw(st.lists(line, min_size=1, max_size=2))))


def test_names_with_spaces_take_the_fast_path():
    recorded = read_regular("(room 1, go left, 1/4) (dark hall, wait, -2e-1)", None)
    assert list(recorded.reward) == [0.25, -0.2]
    assert same("(room 1, go left, 1/4) (dark hall, wait, -2e-1)")


@pytest.mark.parametrize("form", FORMS)
def test_the_usual_notations_take_the_fast_path(form):
    steps = [form.format(s=state, a="go", r=-1.5, n="B") for state in "AB"]
    assert same(f"# Week 3\n$\\gamma = 0.9$\n\n{', '.join(steps)}, end\r\n{steps[0]}")


@settings(max_examples=300)
@given(st.data(), st.sampled_from(["{s} --{a}, {r}--> ", "{s} -{a},{r}-> ", "{s} --{a},{r:+}-> "]))
def test_both_readers_agree_on_labelled_arrows(data, form):
    step = st.builds(form.format, s=words, a=words, r=st.sampled_from([0, 1, -3, 2.5]))
    line = st.builds(str.__add__, st.lists(step, min_size=1, max_size=3).map("".join), words | st.just("..."))
    same("\n".join(data.draw(st.lists(line, min_size=1, max_size=3))))


@settings(max_examples=500)
@given(st.data(), st.sampled_from([*FORMS, "{s}, {a}, {n}, {r}", "{s}, {a}, {r}, {n}"]), st.booleans())
def test_both_readers_agree_on_a_step_to_each_line(data, form, has_colon):
    names = data.draw(st.sampled_from([words, odd_names]))
    step = st.builds(form.format, s=names, a=names, n=names, r=st.sampled_from([0, 1, -3, 2.5]))
    blocks = data.draw(st.lists(st.lists(step, max_size=3), min_size=1, max_size=3))
    same("\n".join("\n".join([f"Episode {at}" + ":" * has_colon, *its]) for at, its in enumerate(blocks)))


@pytest.mark.parametrize(
    "text",
    [
        "A --go, 1--> B --go, -2--> end",
        "Episode 1\nB, east, C, -1\nC, exit, x, +10\n\nEpisode 2\nB, up, x, 3",
    ],
)
def test_arrows_and_blocks_take_the_fast_path(text):
    assert same(text)
