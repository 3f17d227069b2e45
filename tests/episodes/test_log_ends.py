"""Where a log's episodes end, and the report of how it was read."""

import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import mctui
from mctui.episodes.reading import parse_episodes

# Two episodes from the dock, whose returns are 3 and 30. The second begins where the first one ended.
STEPS = [("dock", 1, "bay"), ("bay", 2, "dock"), ("dock", 10, "bay"), ("bay", 20, "dock")]
TRUE = {"dock": 16.5, "bay": 11}


def rows(**columns):
    return [
        {"state": state, "reward": reward, "next_state": after} | {key: it[t] for key, it in columns.items()}
        for t, (state, reward, after) in enumerate(STEPS)
    ]


def as_csv(rows):
    file = io.StringIO()
    csv.writer(file).writerows([rows[0], *(row.values() for row in rows)])
    return file.getvalue()


def as_lines(rows):
    return "\n".join(map(json.dumps, rows))


def as_batches(rows, size=3):
    batches = [rows[at : at + size] for at in range(0, len(rows), size)]
    return as_lines({key: [row[key] for row in batch] for key in rows[0]} for batch in batches)


def as_printed(rows):
    return "\n".join(" ".join(f"{key}={value}" for key, value in row.items()) for row in rows)


FORMS = [as_csv, as_lines, json.dumps, as_printed, as_batches]
ENDS = [False, True, False, True]


@pytest.mark.parametrize("write", FORMS)
@pytest.mark.parametrize(
    "columns",
    [
        {"episode": [1, 1, 2, 2]},
        {"game_over": ENDS},
        {"isFinished": [0, 1, 0, 1]},
        {"done": [0, 0, 0, 1], "time_limit": [0, 1, 0, 0]},
        {"t": [0, 1, 0, 1]},
        {"seed": [7, 7, 8, 8], "episode": [1, 1, 1, 1]},
        {"run_id": "aabb", "done": [0, 0, 0, 1]},
    ],
    ids=" ".join,
)
def test_each_sign_of_an_end_in_each_form(write, columns):
    result = mctui.estimate(write(rows(**columns)))
    assert result.v.as_dict() == TRUE
    assert columns.keys() <= set(result.reading.columns.values())


@pytest.mark.parametrize("write", FORMS[:4])
@pytest.mark.parametrize("marks", [ENDS, [0, 1, 0, 1], ["", "goal", "", "goal"], [4, 4, 5, 5]])
def test_inferred_ends_are_not_trusted_beside_a_column_that_may_mark_them(write, marks):
    with pytest.raises(mctui.InputError, match=r"[23]: an episode may end here"):
        mctui.estimate(write(rows(fin_status=marks)))


def test_an_ignored_column_that_looks_like_an_end_is_pointed_out_everywhere(cli, write):
    path = write("s,r,done,schluss\nA,1,0,0\nB,2,0,1\nA,3,1,0", "log.csv")
    _, output, message = cli("estimate", path, "--json")
    assert "'schluss' looks like an end flag" in message
    assert "'schluss' looks like an end flag" in json.loads(output)["reading"]["doubts"][0]
    with pytest.warns(UserWarning, match="'schluss' looks like an end flag"):
        mctui.check(path, {"A": 6, "B": 5})


def test_a_flag_that_is_never_true_is_pointed_out():
    with pytest.warns(UserWarning, match="never true"):
        assert mctui.estimate("s,r,done\nA,1,\nB,2,").cut == 1


def test_other_columns_raise_no_doubt():
    text = as_csv(
        rows(episode=[1, 1, 2, 2], explored=[1, 0, 0, 1], end=[0.5, 0.7, 0.9, 1.2], level=[1, 1, 2, 2])
    )
    reading = mctui.estimate(text).reading
    assert (reading.ignored, reading.doubts) == (["explored", "end", "level"], [])


def test_a_log_without_ends_names_the_column_that_may_hold_them():
    with pytest.raises(mctui.InputError, match="'hand' looks like a run or episode number"):
        mctui.estimate("hand,s,r\n1,A,1\n1,B,1\n2,A,1")


def test_the_report_reaches_text_json_the_worked_solution_and_python(cli, write):
    path = write("s,a,r,sp,tide\npier,go,1,reef,3\nreef,go,2,pier,3\ncove,go,0,pier,4", "log.csv")
    ends = "where a row's state is not the next state of the row before"
    report = (
        "Columns used: s (state), a (action), r (reward), sp (next state). Ignored: tide.\n"
        f"Episode ends were inferred: {ends}."
    )
    texts = [cli("estimate", path, *more)[1] for more in ([], ["--explain"], ["--check", "pier go=3"])]
    for text in [*texts, repr(mctui.estimate(path)), repr(mctui.check(path, "pier go=3"))]:
        assert text.count(report) == 1
    assert json.loads(cli("estimate", path, "--json")[1])["reading"] == {
        "columns": {"state": "s", "action": "a", "reward": "r", "next_state": "sp"},
        "ignored": ["tide"],
        "ends": ends,
        "inferred": True,
        "doubts": [],
    }


def test_a_heading_cannot_steer_the_terminal():
    assert "\x1b" not in repr(mctui.estimate("episode,s,r,\x1bcnote\n1,A,1,x"))


@pytest.mark.parametrize(
    ("columns", "numbers"),
    [
        ({"seed": [1, 1, 2, 2]}, ["1 (seed 1)", "2 (seed 1)", "1 (seed 2)", "2 (seed 2)"]),
        ({"seed": [1, "", 2, ""]}, ["1 (seed 1)", "2 (seed 1)", "1 (seed 2)", "2 (seed 2)"]),
        ({"done": [1, 1, 1, 1]}, ["1 (run 1)", "2 (run 1)", "1 (run 2)", "2 (run 2)"]),
        ({"t": [0, 0, 0, 0]}, ["1 (run 1)", "2 (run 1)", "1 (run 2)", "2 (run 2)"]),
    ],
)
def test_numbers_that_start_again(columns, numbers):
    recorded = parse_episodes(as_csv(rows(episode=[1, 2, 1, 2], **columns)))
    assert [recorded.number(at) for at in range(len(recorded.ends))] == numbers


def test_numbers_that_come_again_with_no_other_sign_are_refused():
    with pytest.raises(mctui.InputError, match="line 4: this episode number was used before, in line 2"):
        mctui.estimate("episode,s,r\n1,A,1\n2,A,2\n1,A,3\n2,A,4")


def test_workers_that_take_turns():
    text = "env,s,r,done\n0,A,1,0\n1,A,10,0\n0,B,2,1\n1,B,20,1"
    assert mctui.estimate(text).v.as_dict() == {"A": 16.5, "B": 11}


def test_a_seed_for_each_step_and_a_vague_name_split_nothing():
    assert mctui.estimate("episode,t,s,r,seed,d\n1,0,A,1,5,1\n1,1,B,2,6,0").v["A"] == 3


def test_a_setting_that_changes_within_an_episode_number_is_pointed_out():
    with pytest.warns(UserWarning, match="'alpha' looks like a run"):
        mctui.estimate("alpha,episode,s,r\n0.1,1,A,1\n0.1,1,B,1\n0.2,1,A,1\n0.2,1,B,1")


def test_a_seed_for_each_episode_changes_nothing():
    text = "episode,seed,s,r\n1,9,A,4\n2,3,A,8\n3,9,A,0"
    assert mctui.estimate(text, step_size=0.5).v["A"] == 2.5  # 2, then 5, then 2.5


@pytest.mark.parametrize(
    "text",
    [
        "episode,s,a,r\n0,B,x,1\n41,A,x,1\n41,A,x,2",
        "Episode 0: (B, x, 1)\nEpisode 41: (A, x, 1) (A, x, 2)",
        "Episode 0\nt=0 s=B a=x r=1\nEpisode 41\nt=0 s=A a=x r=1\nt=1 s=A a=x r=2",
        '{"episode": 0, "s": ["B"], "a": ["x"], "r": [1]}\n{"episode": 41, "s": ["A", "A"], "a": ["x", "x"], '
        '"r": [1, 2]}',
        '{"ep_0": [{"s": "B", "a": "x", "r": 1}], "ep_41": {"s": ["A", "A"], "a": ["x", "x"], "r": [1, 2]}}',
    ],
)
def test_episode_numbers_are_the_texts_own(cli, write, text):
    solution = cli("estimate", write(text, "log"), "--explain", "--step-size=0.5")[1]
    assert [line for line in solution.splitlines() if line[:8] == "Episode " and line[8].isdigit()] == [
        "Episode 0",
        "Episode 41",
    ]
    assert ["Q(A,", "x)", "1", "41", "0"] in [line.split()[:5] for line in solution.splitlines()]
    assert "It first shows in episode 41 at t = 1" in repr(mctui.check(text, "A x=2"))
    assert "3 (episode 41, t = 0)" in repr(mctui.check(text, "A x=99"))


episodes = st.lists(st.lists(st.integers(-9, 9), min_size=1, max_size=4), min_size=2, max_size=4)


@given(st.lists(episodes, min_size=1, max_size=3), st.sampled_from(FORMS), st.sets(st.sampled_from("ertg")))
def test_a_log_is_split_rightly_or_refused_whichever_columns_it_has(runs, write, kept):
    log = []
    for run, its in enumerate(runs):
        for episode, rewards in enumerate(its):
            for t, reward in enumerate(rewards):
                marks = {"episode": episode, "run": run, "t": t, "game_over": t == len(rewards) - 1}
                log.append({"s": "A", "r": reward} | {key: marks[key] for key in marks if key[0] in kept})
    if write is as_batches and not kept & set("etg"):
        return  # nothing tells these lines from episodes
    try:
        found = [[step[2] for step in steps] for steps in parse_episodes(write(log)).episodes()]
    except mctui.InputError:
        assert "g" not in kept
        assert not {"e", "r"} <= kept or write is as_batches
    else:
        assert found == [rewards for its in runs for rewards in its]
