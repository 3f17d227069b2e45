import math
import re
from dataclasses import replace

import pytest

from mctui.course.files import LESSONS, open_course_file
from mctui.course.lessons.lesson import prepare
from mctui.course.lessons.running_lesson import RunningLesson, Task

# What a student answers, step by step: a number, a choice by its text, starts, or nothing.
ANSWERS = {
    "returns": [None, 4, 1 + 0.9 * 4, "Never", [("s0", "risky")], None],
    "averages": [2 + 0.9 * 4, -1 + 0.9 * 8, 3 + 0.9 * 1, (5.6 + 3.9) / 2, "Wider", None],
    "q-not-v": ["Red", "Still no", [("hall", "red"), ("hall", "blue")], "Red", 1 + 0.9 * 5],
    "visits": [2 + 4, 1 + 2 + 4, (7 + 6 + 4) / 3, "Both", None, None],
    "greedy-trap": [None, "Never", None, 0.75 * 12 - 0.25 * 4, [("noon", "noodles")] * 50, "Not for sure"],
    "three-ways-out": [None, None, f"{0.7 + 0.3 / 3:.0%}", None, "Noodles, at −4", None, "Exploring starts"],
    "improve": [
        0.9 * -10,
        [("0,2", "right")],
        [("0,1", "right")],
        (-9 + 0.9**2 * 10) / 2,
        -0.45 + 0.5 * (8.1 + 0.45),
        None,
    ],
    "off-policy": [f"About {(10 + 2) // 2}", 1 / 0.5, 2 * 10, (2 * 10 + 0 * 2) / 2, None, 2 * 10 / 2, None],
    "bootstrapping": [8 / 2, 0, 4 / 2, "The third", 8 / 2, None],
    "bias-and-variance": [20, 10, 0, f"{0.9 * 20:.0f}", None],
}


def respond(lesson, answer):
    lesson.finish_run()
    if isinstance(answer, str):
        lesson.choose(lesson.frame().choices.index(answer))
    elif isinstance(answer, list):
        for start in answer:
            lesson.take(lesson.learner.model.find_pair(*start))
    elif answer is not None:
        lesson.answer(f"{answer:.3f}")


def lesson_at(name, step, seed=1):
    """The lab as a step, counted from 1, is posed."""
    lesson = RunningLesson(prepare(replace(open_course_file("lesson", name), seed=seed)))
    for answer in ANSWERS[name][: step - 1]:
        respond(lesson, answer)
        lesson.go_on()
    lesson.finish_run()
    lesson.lab.hurry()
    return lesson


def played(name, seed=1):
    """For each step, all that was said and the tables at its end."""
    lesson, steps = lesson_at(name, 1, seed), []
    for answer in ANSWERS[name]:
        lesson.finish_run()
        posed = lesson.frame().text
        assert (lesson.task == Task.NOTHING) == (answer is None)
        respond(lesson, answer)
        done = lesson.frame()
        assert (done.task, done.is_right is False) == (Task.NOTHING, False), done.reply
        steps.append((f"{posed} {done.reply} {done.text}", lesson.learner.estimates))
        lesson.go_on()
    assert done.is_finished
    assert done.right_at_once == done.asked
    return steps


@pytest.mark.parametrize("name", LESSONS)
def test_answers_worked_out_by_hand_finish_the_lesson_a_few_lines_at_a_time(name):
    assert not any("{" in text for text, _ in played(name))
    for step in open_course_file("lesson", name).steps:
        assert all(len(re.sub("{.*?}", "0.000", it)) <= 3 * 76 for it in (step.say, step.then))


def test_the_first_two_lessons_are_the_worked_examples():
    safe_risky, dinners = played("returns"), played("averages")[3][1]
    assert safe_risky[2][1].q == {"s0": {"safe": pytest.approx(4.6), "risky": None}, "s1": {"proceed": 4}}
    assert [safe_risky[step][1].policy["s0"] for step in (2, 4)] == [["safe"], ["risky"]]
    assert "its Q is 8. That beats 4.6" in safe_risky[4][0]
    assert dinners.q["fish"] == pytest.approx({"pinot": 4.75, "chablis": 6.2})
    assert (dinners.n["fish"], dinners.policy["fish"]) == ({"pinot": 2, "chablis": 1}, ["chablis"])


@pytest.mark.parametrize(
    ("name", "step", "words", "value"),
    [
        ("averages", 4, r"here (\S+) and", 2 + 0.9 * 4),
        ("averages", 6, r"the truth is (\S+) against", 2.5 + 0.9 * 4),
        ("averages", 6, r"pinot (\S+) too low", 2.5 + 0.9 * 4 - 4.75),
        ("q-not-v", 3, r"0.9 × 10 = (\S+),", -8 + 0.9 * 10),
        ("visits", 4, r"and the other (\S+)\. ", 17 / 3),
        ("visits", 5, r"the truth is (\S+)\. ", 2 * 1.5 + 4),  # two small fish, on average, then the big one
        ("greedy-trap", 3, r"canteen's N is (\d+)", 1 + 200),
        ("three-ways-out", 3, r"keeps a chance of (\S+),", 0.3 / 3),
        ("three-ways-out", 5, r"about (\d+) times", round(math.exp(16 / 4))),
        ("improve", 3, r" (\S+) beats", 0.9 * 10),
        ("improve", 5, r"Q is now (\S+),", (-9 + 8.1) / 2),
        ("improve", 5, r"average would be at (\S+)\. ", (-9 + 8.1 + 8.1) / 3),
        ("improve", 6, r"the truth is (\S+)\. ", 0.9**2 * 10),
        ("off-policy", 4, r"pull it down to (\S+)\.$", 20 / 3),
    ],
)
def test_a_number_in_the_text_is_right(name, step, words, value):
    lesson = lesson_at(name, step)
    posed = lesson.frame().text
    respond(lesson, ANSWERS[name][step - 1])
    quoted = re.search(words, f"{posed} {lesson.frame().text}")[1]
    assert float(quoted.replace("−", "-")) == pytest.approx(value, abs=5e-4)


@pytest.mark.parametrize("seed", range(4))
def test_what_is_said_of_a_long_run_holds_whatever_the_seed(seed):
    def tables(name):
        return [None, *(tables for _, tables in played(name, seed))]

    assert tables("averages")[6].q["fish"]["pinot"] == pytest.approx(6.1, abs=0.2)
    assert [it.q["pier"]["cast"] for it in tables("visits")[5:]] == pytest.approx([7, 7], abs=0.8)
    assert tables("greedy-trap")[3].n["noon"] == {"canteen": 201, "noodles": 1}
    starts, epsilon, softmax = tables("three-ways-out")[2::2]
    assert [it.policy["noon"] for it in (starts, epsilon, softmax)] == [["noodles"]] * 3
    assert starts.n["noon"]["vending"] > epsilon.n["noon"]["vending"] > 10 > softmax.n["noon"]["vending"]
    assert tables("off-policy")[7].q["gate"]["enter"] == pytest.approx(10)


@pytest.mark.parametrize(
    ("name", "step", "typed", "reply"),
    [
        ("returns", 3, "5", "left gamma out"),
        ("returns", 3, "4.5", "discounted the step's own reward"),
        ("returns", 3, "4.9", "the other way round"),
        ("returns", 3, "1", "reward alone"),
        ("returns", 3, "77", "add 0.9 × 4"),
        ("returns", 3, "1/0", "not a number"),
        ("averages", 4, "9.5", "did not divide by N"),
        ("averages", 4, "3.9", "newest return alone"),
        ("visits", 2, "4", "used the last visit"),
        ("visits", 2, "17/3", "counted every visit"),
        ("visits", 3, "7", "counted only first visits"),
        ("off-policy", 3, "10", "without its weight"),
        ("bootstrapping", 2, "4", "Monte Carlo's answer"),
    ],
)
def test_a_wrong_answer_gets_its_likely_mistake_and_another_try(name, step, typed, reply):
    lesson = lesson_at(name, step)
    lesson.answer(typed)
    assert reply in lesson.frame().reply
    assert (lesson.task, lesson.frame().is_right) == (Task.NUMBER, False)


@pytest.mark.parametrize(("typed", "is_right"), [("17/3", True), ("5.7", True), ("5.6", False), ("6", False)])
def test_a_rounded_answer_counts_if_it_still_says_something(typed, is_right):
    lesson = lesson_at("visits", 3)
    lesson.answer(typed)
    assert lesson.frame().is_right is is_right


def test_the_backward_pass_waits_short_of_what_is_asked():
    lesson = lesson_at("returns", 3)
    assert [row.working for row in lesson.frame().scene.rows] == ["", "G = 4"]
    lesson.answer("4.6")
    lesson.lab.hurry()
    assert lesson.frame().scene.rows[0].working == "G = 1 + 0.9 × 4 = 4.6"

    lesson = lesson_at("averages", 3)
    lesson.answer("3.9")
    lesson.lab.hurry()
    assert lesson.frame().scene.tables.q["fish"]["pinot"] == pytest.approx(5.6)  # 4.75 is the next question


def test_going_back_repeats_a_step_but_not_its_mark():
    lesson = lesson_at("averages", 2)
    lesson.answer("7")
    lesson.answer("6.2")
    lesson.go_on()
    lesson.back()
    assert (lesson.index, lesson.task, lesson.learner.episodes) == (1, Task.NUMBER, 2)
    lesson.answer("6.2")
    assert (lesson.frame().right_at_once, lesson.frame().asked) == (1, 2)


@pytest.mark.parametrize(
    ("name", "step", "reply", "shown"),
    [
        ("returns", 2, "It is 4.", 1),
        ("three-ways-out", 3, "The answer is: 80%.", 1),
        ("averages", 5, "", 0),  # a prediction, which has no answer yet
    ],
)
def test_show_me_does_not_claim_that_you_answered(name, step, reply, shown):
    lesson = lesson_at(name, step)
    before = lesson.frame()
    lesson.show_me()
    after = lesson.frame()
    assert (after.task, after.reply, after.is_right) == (Task.NOTHING, reply, None)
    assert (after.asked, after.right_at_once, after.shown) == (before.asked, before.right_at_once, shown)


@pytest.mark.parametrize("name", LESSONS)
def test_a_clicker_needs_two_clicks_a_step_at_most(name):
    lesson = lesson_at(name, 1)
    for _ in range(2 * len(ANSWERS[name])):
        lesson.click()
        lesson.finish_run()
    assert (lesson.is_finished, lesson.frame().asked) == (True, 0)


@pytest.mark.parametrize("name", LESSONS)
def test_show_me_alone_gets_through_every_lesson(cli, name):
    status, output, _ = cli("learn", name, "--check")
    assert status == 0
    assert f"\n{len(ANSWERS[name])}. " in output
