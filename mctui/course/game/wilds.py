"""The endless worlds after the levels: moors with hidden bogs, each named by a code such as W3-K7QF.

A code must give the same world for ever, so change nothing here that draws from the dice. Codes without the W
were shared before every shortest way had to be a poor one, and keep their moors.
"""

import heapq
import math
import re
from dataclasses import dataclass
from itertools import pairwise

from mctui.course.dice import CODE_LETTERS, Dice, fresh_letters
from mctui.course.files import CourseFile, Game
from mctui.errors import InputError, quoted

Cell = tuple[int, int]

DEEPEST = 999
ABOUT = "Wide open land, with hidden bogs. The shortest way is not the best one."
BOG, BOG_COST = "~", 6
TIE_BREAKS = ((1, 0), (-1, 0), (0, 1), (0, -1))
_LARGEST_DEPTH = 20


@dataclass(frozen=True)
class Moor:
    rows: int
    columns: int
    start: Cell
    goal: Cell
    walls: frozenset[Cell]
    bogs: frozenset[Cell]

    @classmethod
    def drawn_as(cls, rows: list[list[str]]) -> "Moor":
        cells = {(y, x): mark for y, row in enumerate(rows) for x, mark in enumerate(row)}
        (start,), (goal,), walls, bogs = (
            frozenset(cell for cell in cells if cells[cell] == mark) for mark in f"SG#{BOG}"
        )
        return cls(len(rows), len(rows[0]), start, goal, walls, bogs)

    def drawing(self) -> str:
        marks = dict.fromkeys(self.walls, "#") | dict.fromkeys(self.bogs, BOG)
        marks |= {self.start: "S", self.goal: "G"}
        lines = (
            [marks.get((row, column), ".") for column in range(self.columns)] for row in range(self.rows)
        )
        return "\n".join(map("".join, lines))

    def cheapest(self, bogs: frozenset[Cell], tie_break: Cell = (1, 0)) -> tuple[list[Cell], dict[Cell, int]]:
        """The best way from the start if these were all the bogs, and each cell's cost to the goal.

        `tie_break` is a direction that decides between ways of equal cost.
        """
        costs, onward, waiting = {self.goal: 0}, dict[Cell, Cell](), [(0, 0, self.goal)]
        while waiting:
            cost, _, cell = heapq.heappop(waiting)
            cost += BOG_COST if cell in bogs else 1
            row, column = cell
            for near in ((row - 1, column), (row, column + 1), (row + 1, column), (row, column - 1)):
                is_open = 0 <= near[0] < self.rows and 0 <= near[1] < self.columns and near not in self.walls
                if is_open and cost < costs.get(near, math.inf):
                    costs[near], onward[near] = cost, cell
                    heapq.heappush(waiting, (cost, tie_break[0] * near[0] + tie_break[1] * near[1], near))
        way = [self.start]
        while way[-1] in onward:
            way.append(onward[way[-1]])
        return way, costs

    def cost_of_shortest(self) -> int:
        """Of the ways with the fewest steps, the cost of the cheapest."""
        steps_left, reached = self.cheapest(frozenset())[1], {self.start: 0}
        for left in reversed(range(steps_left[self.start])):
            before, reached = reached, {}
            for cell in (cell for cell, steps in steps_left.items() if steps == left):
                if costs := [cost for near, cost in before.items() if math.dist(near, cell) == 1]:
                    reached[cell] = min(costs) + (BOG_COST if cell in self.bogs else 1)
        return reached[self.goal]

    def winning_starts(self, tie_break: Cell) -> list[tuple[Cell, Cell]]:
        """Starts that win without knowing the bogs: work back along the way that looks best so far."""
        found, taught, steps = frozenset[Cell](), dict[Cell, int](), []
        while True:
            way, costs = self.cheapest(found, tie_break)
            for cell, onward in reversed(list(pairwise(way))):
                if taught.get(cell) != costs[cell]:
                    steps.append((cell, onward))
                    if onward in self.bogs - found:
                        found |= {onward}
                        break
                    taught[cell] = costs[cell]
            else:
                return steps


def is_code(text: str) -> bool:
    return bool(re.fullmatch(r"[Ww]?[0-9]+-[0-9A-Za-z]+", text.strip()))


def fresh_code(depth: int) -> str:
    return f"W{min(depth, DEEPEST)}-{fresh_letters()}"


def read_code(text: str) -> str:
    code = text.strip().upper()
    if not re.fullmatch(f"W?[1-9][0-9]{{0,2}}-[{CODE_LETTERS}]{{4}}", code):
        raise InputError(
            f"{quoted(text)} is not a world's code. Type W, a depth from 1 to {DEEPEST}, a dash and four "
            "characters (never 0, 1, I, L or O), as in W3-K7QF."
        )
    return code


def depth_of(code: str) -> int:
    return int(code.partition("-")[0].removeprefix("W"))


def wild_key(depth: int) -> str:
    """Scores are kept by depth, as each try is another world."""
    return f"wilds-{depth}"


def moor(code: str) -> Moor:
    """Draws moors from the code until the bogs make the shortest ways of one worse than a longer way."""
    dice, size = Dice(f"moor {code}"), min(depth_of(code), _LARGEST_DEPTH)
    rows, columns = 3 + (size + 1) // 2, 4 + size
    while True:
        start, goal = (dice.below(rows), 0), (dice.below(rows), columns - 1)
        cells = [(row, column) for row in range(rows) for column in range(columns)]
        cells, share = dice.shuffled([cell for cell in cells if cell not in (start, goal)]), len(cells) // 5
        made = Moor(rows, columns, start, goal, frozenset(cells[:share]), frozenset(cells[share : 2 * share]))
        (plain_way, _), (_, costs) = made.cheapest(frozenset()), made.cheapest(made.bogs)
        plain_cost = sum(BOG_COST if cell in made.bogs else 1 for cell in plain_way[1:])
        if start not in costs or costs[start] >= plain_cost:
            continue
        if not code.startswith("W") or costs[start] < made.cost_of_shortest():
            return made


def wild_world(text: str) -> CourseFile:
    code = read_code(text)
    land = moor(code)
    cost = land.cheapest(land.bogs)[1][land.start]
    # The budget must suffice whichever of several equally good ways the player picks.
    needed = max(len(land.winning_starts(tie_break)) for tie_break in TIE_BREAKS)
    # The last step pays the prize in place of its cost. Every way worth taking then has a positive return.
    prize = 10 * (cost // 10 + 2)
    par = prize - cost + 1
    world = {
        "map": land.drawing(),
        "step_reward": -1,
        "tiles": {"G": {"reward": prize, "then": "end"}, BOG: {"reward": -BOG_COST}},
        "method": {"step_size": 1, "max_steps": 2 * (land.rows + land.columns) + cost},
    }
    game = Game(
        budget=needed + needed // 4 + 2,
        stars=[par - 2 * BOG_COST, par - BOG_COST + 1],
        goal=f"Teach the cheapest way from S to G. A step costs 1, and a bog {BOG_COST}. "
        "Bogs look like dry ground until the agent steps in one.",
        tip="Work back from G along the way that looks cheapest. When you find a bog, go around it.",
        triumph="You found the cheapest way.",
        moral=f"Anyone can play this same world: mctui play {code}",
        hidden=[BOG],
    )
    return CourseFile(code, wild_key(depth_of(code)), f"The wilds {code}", ABOUT, world, game=game)
