"""The puzzles without a screen. Their rules are written out again here, in fractions, to check them by."""

import hashlib
from collections import Counter
from datetime import date, timedelta
from fractions import Fraction
from functools import reduce
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

import mctui
from mctui.course.progress import CourseProgress, LevelScore
from mctui.course.puzzles import campaign, generator, narration
from mctui.course.puzzles.attempt import Attempt
from mctui.course.puzzles.board import END
from mctui.course.puzzles.ideas import Idea, main_idea
from mctui.course.puzzles.puzzle import read_puzzle
from mctui.course.puzzles.search import Search
from mctui.course.puzzles.turns import play, scenario_of
from mctui.errors import InputError

NAMES = list(campaign.numbers())
PATTERNS = [pattern for group in generator.patterns().values() for pattern in group]
MONDAY = date(2026, 1, 5)


def move(puzzle, label):
    return next(it for it in range(len(puzzle.board.actions)) if puzzle.board.label(it) == label)


def attempt_after(name, labels=""):
    attempt = Attempt(campaign.bundled_puzzle(name))
    for label in labels.split():
        attempt.play(move(attempt.puzzle, label))
    return attempt


def exact_move(board, position, first):
    """One episode by the textbook. A position is its Q (None if untried), N and arrows."""
    q, n, arrows = map(list, position)
    path = [first]
    while board.actions[path[-1]].to != END and len(path) < board.max_steps:
        path.append(arrows[board.actions[path[-1]].to])
    g = 0
    for t in reversed(range(len(path))):
        action = path[t]
        g = Fraction(board.actions[action].reward) + Fraction(board.gamma) * g
        if board.visits == "every" or action not in path[:t]:
            old, n[action] = q[action] or 0, n[action] + 1
            q[action] = old + (g - old) * Fraction(board.step_size or Fraction(1, n[action]))
    for room in {board.actions[action].room for action in path}:
        tried = [action for action in board.actions_in[room] if q[action] is not None]
        arrows[room] = max([arrows[room], *tried], key=q.__getitem__)
    return tuple(q), tuple(n), tuple(arrows)


def exactly(position):
    q = tuple(Fraction(it.q) if it.n else None for it in position.records)
    return q, tuple(it.n for it in position.records), position.arrows


def is_optimal(board, arrows, best):
    value, room = 0, board.start
    for t in range(board.max_steps):
        action = board.actions[arrows[room]]
        value, room = value + board.gamma**t * action.reward, action.to
        if room == END:
            return value == pytest.approx(best)
    return False


@pytest.mark.parametrize("name", NAMES)
def test_par_is_the_fewest_moves_and_the_engine_makes_it(name):
    puzzle = campaign.bundled_puzzle(name)
    board, best = puzzle.board, mctui.solve(scenario_of(puzzle.board)).v["S"]
    assert board.best_return == pytest.approx(best)
    positions = {exactly(puzzle.position)}
    for _ in range(puzzle.par - 1):
        positions = {exact_move(board, it, first) for it in positions for first in range(len(board.actions))}
        assert not any(is_optimal(board, arrows, best) for _, _, arrows in positions)
    attempt = Attempt(puzzle)
    for first in next(Search(board).solutions(puzzle.position, puzzle.par)):
        attempt.play(first)
    assert is_optimal(board, attempt.position.arrows, best)
    assert attempt.score == LevelScore(3, 0, 0)


def assert_has_a_trick(puzzle):
    search, position, par = Search(puzzle.board), puzzle.position, puzzle.par
    assert search.fewest_moves(position) == par
    assert not search.works_backward(position, par)
    assert 50 * search.count(position, par) < len(puzzle.board.actions) ** par


def best_routes(board, best, route=()):
    """Every walk from S that ends with the best return and enters no room twice."""
    room = board.actions[route[-1]].to if route else board.start
    if room == END:
        value = sum(board.gamma**t * board.actions[action].reward for t, action in enumerate(route))
        return [route] * (value == pytest.approx(best))
    if any(board.actions[action].room == room for action in route):
        return []
    return [it for action in board.actions_in[room] for it in best_routes(board, best, (*route, action))]


def makes_par_working_back(puzzle, best):
    """By any start in the last wrong room of any best route."""
    board, positions = puzzle.board, {exactly(puzzle.position)}
    for _ in range(puzzle.par):
        positions = {
            exact_move(board, position, first)
            for position in positions
            for route in best_routes(board, best)
            for wrong in [action for action in route if action not in position[2]][-1:]
            for first in board.actions_in[board.actions[wrong].room]
        }
    return any(is_optimal(board, arrows, best) for _, _, arrows in positions)


@pytest.mark.parametrize("name", NAMES)
def test_after_the_first_chapter_working_back_misses_par_and_luck_makes_it_less_than_once_in_fifty(name):
    puzzle = campaign.bundled_puzzle(name)
    board, best = puzzle.board, mctui.solve(scenario_of(puzzle.board)).v["S"]
    if name in NAMES[:4]:
        assert makes_par_working_back(puzzle, best)
        return
    assert not makes_par_working_back(puzzle, best)
    ways, starts = Counter([exactly(puzzle.position)]), range(len(board.actions))
    for _ in range(puzzle.par):
        before, ways = ways, Counter()
        for position, first in product(before, starts):
            ways[exact_move(board, position, first)] += before[position]
    winners = sum(count for (_, _, arrows), count in ways.items() if is_optimal(board, arrows, best))
    assert 0 < Fraction(winners, ways.total()) < Fraction(1, 50)


@pytest.mark.parametrize("name", ["from-the-end", "too-good", "sabotage", "every-visit", "short-memory"])
def test_the_search_finds_what_trying_every_sequence_finds(name):
    puzzle = campaign.bundled_puzzle(name)
    board, start = puzzle.board, exactly(puzzle.position)

    def solves(moves):
        arrows = reduce(lambda position, first: exact_move(board, position, first), moves, start)[2]
        return is_optimal(board, arrows, board.best_return)

    winners = list(filter(solves, product(range(len(board.actions)), repeat=puzzle.par)))
    assert list(Search(board).solutions(puzzle.position, puzzle.par)) == winners
    assert Search(board).count(puzzle.position, puzzle.par) == len(winners)


def test_working_back_may_raise_or_pull_down_but_only_in_the_last_wrong_room():
    def moves_needed(name):
        puzzle = campaign.bundled_puzzle(name)
        return next(it for it in range(9) if Search(puzzle.board).works_backward(puzzle.position, it))

    assert moves_needed("from-the-end") == 3
    # The long way returns 7, so S↓ cannot fall. S→ needs (3×9 + 9k) / (9 + k) > 5, so k = 5.
    assert moves_needed("sabotage") == 5


@given(st.sampled_from(PATTERNS), st.lists(st.integers(0, 99), min_size=1, max_size=8))
def test_the_engine_the_search_and_the_textbook_agree_on_every_move(pattern, picks):
    puzzle = read_puzzle({"puzzle": pattern}, "a", "a", trusts_par=True)
    board, search = puzzle.board, Search(puzzle.board)
    engine, model, exact = puzzle.position, puzzle.position, exactly(puzzle.position)
    for first in (pick % len(board.actions) for pick in picks):
        engine, model = play(board, engine, first).after, search.after(model, first)
        q, n, arrows = exact = exact_move(board, exact, first)
        for position in (engine, model):
            assert [it.q for it in position.records] == pytest.approx([float(it or 0) for it in q], abs=1e-12)
            assert (tuple(it.n for it in position.records), position.arrows) == (n, arrows)


def test_a_tie_keeps_the_arrow_and_undo_is_free():
    attempt = attempt_after("a-tie", "S→")
    assert narration.turn_text(attempt.board, attempt.turns[-1]) == (
        "S→ got the return 9, so its Q is (1×1 + 9) / 2 = 5. S has a tie, so the arrow stays."
    )
    assert not attempt.is_solved
    attempt.play(move(attempt.puzzle, "S←"))
    attempt.undo()
    attempt.play(move(attempt.puzzle, "S→"))
    assert attempt.score == LevelScore(3, 0, 0)
    assert attempt.share_line() == "★★★ 2 moves, par 2, no hints. Try it: mctui play a-tie"


@pytest.mark.parametrize(("wasted", "stars"), [(1, 2), (2, 2), (3, 1)])
def test_moves_over_par_cost_stars(wasted, stars):
    assert attempt_after("first-return", "A↓ " * wasted + "A→").score == LevelScore(stars, -wasted, 0)


def test_hints_name_the_idea_then_say_what_to_undo_then_warn_and_only_then_show_a_move():
    attempt = attempt_after("from-the-end", "B→ S↓ S↓")
    assert attempt.next_hint() == (attempt.puzzle.hint, None)
    assert attempt.next_hint() == ("Par cannot be made from here. Undo 2 moves.", None)
    attempt.undo()
    attempt.undo()
    assert "One more hint shows a move" in attempt.next_hint().text
    assert not attempt.saw_a_move
    assert attempt.next_hint() == ("Start in A and go right.", move(attempt.puzzle, "A→"))
    attempt.play(move(attempt.puzzle, "A→"))
    attempt.play(attempt.next_hint().move)
    assert attempt.score == LevelScore(2, 0, 0)


@pytest.mark.parametrize(
    ("name", "idea"),
    [
        ("first-return", Idea.RAISE),
        ("a-tie", Idea.REPEAT),
        ("too-good", Idea.TWO_AT_ONCE),
        ("sabotage", Idea.DETOUR),
        ("step-back", Idea.SACRIFICE),
        ("going-round", Idea.CIRCLE),
        ("make-a-circle", Idea.NEW_CIRCLE),
    ],
)
def test_the_search_names_the_idea_that_a_puzzle_was_made_for(name, idea):
    puzzle = campaign.bundled_puzzle(name)
    assert main_idea(Search(puzzle.board), puzzle.position, puzzle.par) == idea


def test_every_pattern_has_its_par_and_a_trick():
    """A generated puzzle only ever changes to another that has, so this holds for every day and code."""
    for pattern in PATTERNS:
        assert_has_a_trick(read_puzzle({"puzzle": pattern}, "a", "a", trusts_par=True))


def test_days_and_codes_give_the_same_puzzles_in_every_release():
    puzzles = [generator.puzzle_of_day(MONDAY + timedelta(261 * turn)) for turn in range(14)]
    puzzles += map(generator.puzzle_of_code, ["P2-K7QF", " p3-k7qf ", "P4-K7QF"])
    for puzzle in puzzles:
        assert_has_a_trick(puzzle)
    drawn = [(it.board.cells, [(float(q), n) for q, n in it.position.records]) for it in puzzles]
    assert hashlib.sha256(repr(drawn).encode()).hexdigest()[:16] == "3fef0d88ad423fe5"


@pytest.mark.parametrize(
    ("name", "par", "cells", "records"),
    [
        ("2027-01-04", 2, "A B C D 10 -5 4 S", "A→8×1 A↓7×3 B→0×4 C→0×1 C↓9×1 D←2×3 S↑8×3 S←5×2"),
        (
            "2031-07-19",
            4,
            "10 A # B C 2 # D S",
            "A↓9×3 A←2×1 B↑4×4 B→8×2 C→9×1 C↓7×1 D↑8×2 D→6×1 S↑9×3 S←8×1",
        ),
        (
            "P2-K7QF",
            2,
            "10 0 A # B C D S",
            "A←9×1 B↑9×1 B→10×1 C↑10×1 C→9×3 C←7×1 D↑8×1 D→6×2 D←10×1 S←5×4",
        ),
    ],
)
def test_a_shared_day_or_code_stays_as_it_was_first_released(name, par, cells, records):
    puzzle = campaign.named_puzzle(name)
    board, tried = puzzle.board, [it for it in enumerate(puzzle.position.records) if it[1].n]
    drawn = ["#" if it is None else str(it).removesuffix(".0") for row in board.cells for it in row]
    assert (puzzle.par, " ".join(drawn)) == (par, cells)
    assert " ".join(f"{board.label(action)}{q:g}×{n}" for action, (q, n) in tried) == records


def test_a_pattern_that_comes_round_again_gives_another_puzzle():
    weeks = len(generator.patterns()["monday"])
    puzzles = [generator.puzzle_of_day(MONDAY + timedelta(weeks=weeks * turn)) for turn in range(16)]
    assert len({(it.board, it.position) for it in puzzles}) == 16


def test_a_streak_lasts_until_a_day_is_missed():
    progress = CourseProgress(levels={f"daily/2026-01-0{day}": LevelScore(1, -3, 0) for day in (1, 3, 4, 5)})
    assert [generator.streak(progress, date(2026, 1, day)) for day in (5, 6, 7)] == [3, 3, 0]


def test_a_puzzle_opens_by_name_number_day_or_code():
    assert campaign.named_puzzle("2.3") is campaign.named_puzzle("U-Turn")
    assert campaign.named_puzzle("daily").name == date.today().isoformat()
    assert campaign.named_puzzle("2026-3-14").title == "Saturday's puzzle, 2026-03-14"
    with pytest.raises(InputError, match="not a day"):
        campaign.named_puzzle("2026-14-03")
    with pytest.raises(InputError, match="as in P3-K7QF"):
        campaign.named_puzzle("P9-K7QF")
