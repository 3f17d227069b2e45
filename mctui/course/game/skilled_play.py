"""How each bundled level is meant to be played, by someone who sees no more than the screen shows."""

import math
from collections import deque
from collections.abc import Callable
from itertools import pairwise

import numpy as np

from mctui.course.files import CourseFile
from mctui.course.game import wilds
from mctui.course.game.seat import Seat
from mctui.worlds.grid import ACTIONS, STEPS

Strategy = Callable[[Seat], None]


def from_the_end(seat: Seat) -> None:
    for start in reversed(seat.starts):
        seat.start(*start)


def second_chances(seat: Seat) -> None:
    """A 0 rules a place out, and a good night is worth repeating."""
    home, *others = seat.starts
    hopes = deque(others)
    while seat.left and seat.tables.policy[home[0]] == [home[1]]:
        reward = seat.start(*hopes[0])[0].reward
        if reward > 0:
            hopes = deque([hopes[0]])
        elif reward == 0:
            hopes.popleft()
        else:
            hopes.rotate(-1)


def closest_rivals(seat: Seat) -> None:
    """Try everything once, then whichever of the leader and its closest rival has had fewer returns."""
    for start in seat.starts:
        seat.start(*start)
    while seat.left and not seat.is_proven:
        q, n = seat.tables.q_array, seat.tables.n_array
        best = int(q.argmax())
        gaps = (q[best] - q) / np.sqrt(1 / n[best] + 1 / n)
        gaps[best] = math.inf
        seat.start(*seat.starts[min(best, int(gaps.argmin()), key=n.__getitem__)])


def forget_then_average(seat: Seat) -> None:
    seat.turn(1)
    while seat.left:
        seat.turn(0.2)


def explore_then_stop(seat: Seat) -> None:
    has_crossed = False
    while seat.left and seat.tables.policy["bank"] != ["bridge"]:
        has_crossed |= seat.turn(0 if has_crossed else 0.6)[-1].reward > 0


def pages_with_weight(seat: Seat) -> None:
    """From the last room back, open a page with a new door there and the agent's own doors after it."""
    opened = [seat.pages[0]]
    seat.open(opened[0])
    for room in reversed(range(len(opened[0]))):
        policy, n = seat.tables.policy, seat.tables.n
        for page in seat.pages:
            (state, action), later = page[room], page[room + 1 :]
            if page not in opened and not n[state][action] and all(a in policy[s] for s, a in later):
                seat.open(page)
                opened.append(page)
                break


def back_from_the_goal(seat: Seat) -> None:
    """Work back along the way that looks cheapest on the map, and think again whenever the map changes."""
    taught: dict[wilds.Cell, int] = {}
    while seat.left:
        seen = wilds.Moor.drawn_as(seat.marks.tolist())
        way, costs = seen.cheapest(seen.bogs)
        stale = [(cell, onward) for cell, onward in pairwise(way) if taught.get(cell) != costs[cell]]
        if not stale:
            return
        (row, column), (to_row, to_column) = stale[-1]
        seat.start(f"{row},{column}", ACTIONS[STEPS.index((to_row - row, to_column - column))])
        if wilds.Moor.drawn_as(seat.marks.tolist()) == seen:
            taught[row, column] = costs[row, column]


_BY_LEVEL: dict[str, Strategy] = {
    "first-course": from_the_end,
    "bad-first-date": second_chances,
    "breadcrumbs": from_the_end,
    "call-it": closest_rivals,
    "old-grudges": forget_then_average,
    "shaky-bridge": explore_then_stop,
    "borrowed-diary": pages_with_weight,
    "the-maze": back_from_the_goal,
}


def skilled_strategy(file: CourseFile) -> Strategy | None:
    """None for a level from a user's file."""
    return back_from_the_goal if wilds.is_code(file.name) else _BY_LEVEL.get(file.key)
