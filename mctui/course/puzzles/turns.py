"""A move, played by the real engine: an exploring start, its episode, and what the agent learns from it."""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from mctui.course.puzzles.board import (
    DIRECTIONS,
    END,
    START,
    Path,
    Position,
    PuzzleBoard,
    Record,
    arrows_after,
)
from mctui.engine.history.snapshot import Origin
from mctui.engine.learner import Learner
from mctui.engine.scenario import Scenario
from mctui.worlds.scenarios import compile_scenario


class RecordUpdate(NamedTuple):
    t: int  # the step whose return this is
    action: int
    g: float
    before: Record
    after: Record


@dataclass(frozen=True)
class Turn:
    path: Path
    updates: tuple[RecordUpdate, ...]  # from the last step to the first
    before: Position
    after: Position

    @property
    def turned_rooms(self) -> list[int]:
        return [room for room, arrow in enumerate(self.after.arrows) if arrow != self.before.arrows[room]]


@lru_cache(maxsize=4)
def scenario_of(board: PuzzleBoard) -> Scenario:
    """The board as a world of the lab. Its pairs have the numbers of the board's actions."""
    states: dict[str, dict[str, object]] = {name: {} for name in board.names}
    for room, direction, _, to, reward in board.actions:
        outcome = {"reward": reward} if to == END else {"reward": reward, "to": board.names[to]}
        states[board.names[room]][DIRECTIONS[direction]] = outcome
    method = {"visits": board.visits, "step_size": board.step_size or "mean", "max_steps": board.max_steps}
    document = {"states": states, "start": START, "gamma": board.gamma, "method": method}
    return compile_scenario(document, "puzzle")


def play(board: PuzzleBoard, position: Position, move: int) -> Turn:
    """The engine breaks ties by chance. Here a tie keeps the arrow, so it is told each action to take."""
    scenario = scenario_of(board)
    learner = Learner(scenario, Origin(scenario.method, 0, opening=False))
    pairs = learner.memory.pairs
    pairs["q"], pairs["n"] = zip(*position.records, strict=True)
    learner.change_method(scenario.method)  # works out all that follows from Q and N

    path = board.path(move, position.arrows)
    episode = learner.play_from(board.actions[move].room, path)
    updates = tuple(
        RecordUpdate(it.t, path[it.t], it.g, Record(it.q_before, it.n - 1), Record(it.q, it.n))
        for it in episode.updates
    )
    records = tuple(map(Record, pairs["q"].tolist(), pairs["n"].tolist()))
    return Turn(path, updates, position, Position(records, arrows_after(board, records, position.arrows)))
