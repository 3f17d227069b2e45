"""A skilled and a naive player for each level. They see the tables, episodes and map, never the model.

To measure the share of games that each wins: `python tests/game_strategies.py GAMES`.
"""

import math
import random
import sys
from collections import deque

import numpy as np

from mctui.course.files import open_course_file
from mctui.course.game.level import deal
from mctui.course.game.running_level import RunningLevel

MOVES = {"up": (-1, 0), "right": (0, 1), "down": (1, 0), "left": (0, -1)}


class Seat:
    """A level as the screen offers it: by name, and only what has been seen."""

    def __init__(self, running, seed):
        self._running, self.random = running, random.Random(seed)
        model = running.learner.model
        self.starts = [model.pair_names(pair) for pair in running.level.starts]
        self.pages = [[model.pair_names(pair) for pair in page.pairs] for page in running.level.pages]

    @property
    def left(self):
        return self._running.left

    @property
    def tables(self):
        return self._running.learner.estimates

    @property
    def lead(self):
        return self._running.frame().lead

    @property
    def marks(self):
        return self._running.frame().scenario.layout.marks

    def start(self, state, action):
        self._running.take(self._running.learner.model.find_pair(state, action))
        return self._steps()

    def turn(self, value):
        self._running.set_dial(self._running.level.dial.values.index(value))
        self._running.play_turn()
        return self._steps()

    def open(self, page):
        self._running.open_page(self.pages.index(page))

    def _steps(self):
        self._running.lab.hurry()
        return self._running.lab.player.playback.episode.steps


def seated(name, seed=1):
    running = RunningLevel(deal(open_course_file("level", name), seed))
    return running, Seat(running, seed)


def play(file, strategy, seed):
    """The stars of a whole game: those of its worst round."""
    stars = 3
    for number in range(file.game.rounds):
        running = RunningLevel(deal(file, 10 * seed + number))
        strategy(Seat(running, 10 * seed + number))
        stars = min(stars, running.hand_in().score.stars)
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
        seat.start(*seat.random.choice(seat.starts))


def second_chances(seat):
    hopes = deque(["jazz club", "ice rink", "opera", "funfair"])
    while seat.left and seat.tables.policy["friday"] == ["home"]:
        reward = seat.start("friday", hopes[0])[0].reward
        if reward == 12:
            hopes = deque([hopes[0]])
        elif reward == 0:
            hopes.popleft()
        else:
            hopes.rotate(-1)


def from_the_end(seat):
    for start in reversed(seat.starts):
        seat.start(*start)


def close_pair(seat):
    for start in seat.starts:
        seat.start(*start)
    while seat.left and seat.lead < 4:
        q, n = seat.tables.q["field"], seat.tables.n["field"]
        best, *rivals = sorted(q, key=q.get, reverse=True)
        rival = min(rivals, key=lambda it: (q[best] - q[it]) / math.sqrt(1 / n[best] + 1 / n[it]))
        seat.start("field", min(best, rival, key=n.get))


def held_at(value):
    def strategy(seat):
        while seat.left:
            seat.turn(value)

    return strategy


def cooling(seat):
    for value in [1, 0.5, 0.5, 0.2, 0.2, 0.2, 0.2, *[0.1] * 8]:
        seat.turn(value)


def explore_then_stop(seat):
    has_crossed = False
    while seat.left:
        has_crossed |= seat.turn(0 if has_crossed else 0.6)[-1].reward == 20


def weighty_pages(seat):
    opened = [seat.pages[0]]
    seat.open(opened[0])
    for room in (3, 2, 1, 0):
        policy, n = seat.tables.policy, seat.tables.n
        for page in seat.pages:
            (state, action), later = page[room], page[room + 1 :]
            if page not in opened and not n[state][action] and all(a in policy[s] for s, a in later):
                seat.open(page)
                opened.append(page)
                break


def any_pages(seat):
    for page in seat.random.sample(seat.pages, seat.left):
        seat.open(page)


def back_from_the_goal(seat):
    """Work back along the way that looks cheapest on the map, and think again whenever the map changes."""
    taught = {}
    while seat.left:
        marks = seat.marks
        costs, way = _cheapest_way(marks)
        stale = [(cell, move) for cell, move in way if taught.get(cell) != costs[cell]]
        if not stale:
            return
        cell, move = stale[-1]
        seat.start("{},{}".format(*cell), move)
        if (seat.marks == marks).all():
            taught[cell] = costs[cell]


def _cheapest_way(marks):
    cells = {cell: mark for cell, mark in np.ndenumerate(marks) if mark != "#"}
    start, goal = (next(cell for cell in cells if cells[cell] == mark) for mark in "SG")
    costs, moves, waiting = {goal: 0}, {}, deque([goal])
    while waiting:
        cell = waiting.popleft()
        for move, (down, across) in MOVES.items():
            before, cost = (cell[0] - down, cell[1] - across), costs[cell] + (6 if cells[cell] == "~" else 1)
            if before in cells and cost < costs.get(before, math.inf):
                costs[before], moves[before] = cost, (move, cell)
                waiting.append(before)
    way, cell = [], start
    while cell != goal:
        way.append((cell, moves[cell][0]))
        cell = moves[cell][1]
    return costs, way


# By level: the skilled strategy, then the naive ones.
STRATEGIES = {
    "bad-first-date": (second_chances, {"even spending": evenly_out}),
    "breadcrumbs": (from_the_end, {"front to back": evenly, "random starts": at_random}),
    "call-it": (close_pair, {"even spending": evenly}),
    "old-grudges": (cooling, {"the mean": held_at("mean"), "step 1": held_at(1)}),
    "shaky-bridge": (explore_then_stop, {"no exploring": held_at(0), "constant ε 0.2": held_at(0.2)}),
    "borrowed-diary": (weighty_pages, {"any pages": any_pages}),
    "the-maze": (back_from_the_goal, {"random starts": at_random}),
}


def share_won(name, strategy, games):
    file = open_course_file("level", name)
    return sum(play(file, strategy, seed) == 3 for seed in range(games)) / games


if __name__ == "__main__":
    for name, (skilled, naive) in STRATEGIES.items():
        for label, strategy in {"skilled": skilled, **naive}.items():
            print(f"{name}, {label}: {share_won(name, strategy, int(sys.argv[1])):.1%}", flush=True)
