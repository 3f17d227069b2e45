"""Naive ways to play each level, to set beside the skilled one. They too see only what the screen shows.

To measure the share of games that each wins: `python tests/support/naive_play.py GAMES`.
"""

import random
import sys

from mctui.course.files import open_course_file
from mctui.course.game.debrief import stars_for
from mctui.course.game.level import deal
from mctui.course.game.running_level import RunningLevel
from mctui.course.game.seat import Seat
from mctui.course.game.skilled_play import skilled_strategy

chance = random.Random()


def seated(name, seed=1):
    running = RunningLevel(deal(open_course_file("level", name), seed))
    return running, Seat(running)


def play(file, strategy, seed):
    """The stars of a whole game: those of its worst round."""
    stars = 3
    for number in range(file.game.rounds):
        running = RunningLevel(deal(file, 10 * seed + number))
        chance.seed(10 * seed + number)
        strategy(Seat(running))
        stars = min(stars, stars_for(running.level, running.learner))
    return stars


def evenly(seat):
    while seat.left:
        for start in seat.starts:
            if seat.left:
                seat.start(*start)


def evenly_out(seat):
    seat.starts.remove(("friday", "home"))
    evenly(seat)


def at_random(seat):
    while seat.left:
        seat.start(*chance.choice(seat.starts))


def first_guess(seat):
    seat.start(*chance.choice(seat.starts))


def one_place(seat):
    start = chance.choice(seat.starts)
    while seat.left:
        seat.start(*start)


def held_at(value):
    def strategy(seat):
        while seat.left:
            seat.turn(value)

    return strategy


def any_pages(seat):
    for page in chance.sample(seat.pages, seat.left):
        seat.open(page)


NAIVE = {
    "first-course": {"one guess": first_guess},
    "bad-first-date": {"even spending": evenly_out, "one place": one_place},
    "breadcrumbs": {"front to back": evenly, "random starts": at_random},
    "call-it": {"even spending": evenly},
    "old-grudges": {f"always {it}": held_at(it) for it in ("mean", 0.02, 0.1, 0.2, 1)},
    "shaky-bridge": {f"always {it}": held_at(it) for it in (0, 0.1, 0.2, 0.4, 0.6, 1)},
    "borrowed-diary": {"any pages": any_pages},
    "the-maze": {"random starts": at_random},
}


def share_won(name, strategy, games):
    """Without a strategy, by the skilled one."""
    file = open_course_file("level", name)
    return sum(play(file, strategy or skilled_strategy(file), seed) == 3 for seed in range(games)) / games


if __name__ == "__main__":
    for name, naive in NAIVE.items():
        for label, strategy in {"skilled": None, **naive}.items():
            print(f"{name}, {label}: {share_won(name, strategy, int(sys.argv[1])):.1%}", flush=True)
