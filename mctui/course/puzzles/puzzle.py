"""A puzzle, and its TOML form. Needs no NumPy, so that the map paints at once."""

import re
from dataclasses import dataclass
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from mctui import schema
from mctui.course.puzzles.board import (
    ARROWS,
    DIRECTIONS,
    END,
    NO_RECORD,
    START,
    TIE,
    Cell,
    Position,
    PuzzleBoard,
    Record,
    first_arrows,
)
from mctui.course.puzzles.search import MOST_MOVES, Search, TooDeepError
from mctui.errors import InputError, quoted, unknown_name, within
from mctui.notation import counted

MOST_ROWS, MOST_COLUMNS = 4, 5  # what fits 80x24
MOST_STEPS = 12
LARGEST_VALUE, LARGEST_N = 99, 99
TWO_STARS_OVER_PAR = 2


@dataclass(frozen=True, kw_only=True)
class Puzzle:
    name: str  # what `mctui play` opens it by
    key: str  # what its score is kept under
    title: str
    board: PuzzleBoard
    position: Position
    par: int
    about: str = ""
    hint: str = ""
    moral: str = ""

    def stars_for(self, moves: int) -> int:
        return 3 if moves <= self.par else 2 if moves <= self.par + TWO_STARS_OVER_PAR else 1


class _Table(msgspec.Struct, kw_only=True, forbid_unknown_fields=True):
    map: Any
    records: dict[str, Any]
    step_reward: Annotated[float, Meta(ge=-LARGEST_VALUE, le=0, title="a number from -99 to 0")] = -1
    gamma: Annotated[float, Meta(ge=0.25, le=1, title="a number from 0.25 to 1")] = 1
    visits: Literal["first", "every"] = "first"
    step_size: Annotated[
        Literal["mean"] | Annotated[float, Meta(ge=0.01, le=1)], Meta(title="mean or a number from 0.01 to 1")
    ] = "mean"
    max_steps: Annotated[int, Meta(ge=1, le=MOST_STEPS, title=f"a whole number from 1 to {MOST_STEPS}")] = 8
    par: Annotated[int, Meta(ge=1, le=MOST_MOVES, title=f"a whole number from 1 to {MOST_MOVES}")] | None = (
        None
    )
    hint: str = ""
    moral: str = ""


class _Document(msgspec.Struct, kw_only=True, forbid_unknown_fields=True):
    puzzle: dict[str, Any]
    title: str = ""
    about: str = ""


def is_puzzle(document: dict[str, Any]) -> bool:
    return "puzzle" in schema.keyed(document)


def read_puzzle(document: dict[str, Any], name: str, key: str, trusts_par: bool = False) -> Puzzle:
    """Par is found by search, unless the document is one of ours, whose par the tests prove."""
    file = schema.read(_Document, document)
    with within("[puzzle]"):
        table = schema.read(_Table, file.puzzle)
        with within("map"):
            step_size = None if isinstance(table.step_size, str) else table.step_size
            rules = table.step_reward, table.gamma, table.visits, step_size, table.max_steps
            board = PuzzleBoard(_read_map(table.map), *rules)
            _check_board(board)
        with within("records"):
            position = _read_records(board, table.records)
        par = table.par if trusts_par and table.par else _find_par(board, position)
        if table.par not in (None, par):
            raise InputError(f"par is {par}, not {table.par}. Correct it, or leave it out.")
    return Puzzle(
        name=name,
        key=key,
        title=schema.prose(file.title, "the title"),
        board=board,
        position=position,
        par=par,
        about=schema.prose(file.about, "about"),
        hint=schema.prose(table.hint, "hint"),
        moral=schema.prose(table.moral, "moral"),
    )


def _read_map(given: object) -> tuple[tuple[Cell, ...], ...]:
    lines = given.splitlines() if isinstance(given, str) else given
    if not isinstance(lines, list) or not all(isinstance(line, str) for line in lines):
        raise InputError(f'expected rows such as S A +10 between """ and """, not {quoted(given)}.')
    rows = [words for line in lines if (words := line.split())]
    if len(rows) > MOST_ROWS or max(map(len, rows), default=0) > MOST_COLUMNS:
        raise InputError(f"at most {MOST_ROWS} rows of {MOST_COLUMNS} cells fit the screen. Make it smaller.")
    cells = []
    for number, row in enumerate(rows, 1):
        with within(f"row {number}"):
            cells.append(tuple(map(_read_cell, row)))
            if len(row) != len(rows[0]):
                raise InputError(
                    f"it has {counted(len(row), 'cell')}, but the first has {len(rows[0])}. Fill gaps with #."
                )
    return tuple(cells)


def _read_cell(word: str) -> Cell:
    if word == "#":
        return None
    if re.fullmatch("[A-Za-z]", word):
        return word.upper()
    if schema.parse_number(word) is None:
        raise InputError(
            f"{quoted(word)} is not a cell. Write one letter for a room, a reward such as +10 for an end, "
            "or # for a wall, with spaces between them."
        )
    return schema.number(word, "an end's reward", -LARGEST_VALUE, LARGEST_VALUE)


def _check_board(board: PuzzleBoard) -> None:
    if START not in board.names:
        raise InputError(f"there is no start. Name one room {START}.")
    for name, actions in zip(board.names, board.actions_in, strict=True):
        if board.names.count(name) > 1:
            raise InputError(f"two rooms are named {name}. Give each its own letter.")
        if not actions:
            raise InputError(f"there is no way out of {name}. Remove the room, or a wall beside it.")
    if not board.best_routes:
        raise InputError(
            f"no end can be reached from {START} in {counted(board.max_steps, 'step')}. "
            "Add a reward such as +10, open a way to it, or raise max_steps."
        )
    can_circle = any(board.actions[action].to != END for action in board.actions_in[board.start])
    if can_circle and board.step_reward == 0 == max(board.best_return, 0) != board.best_return:
        raise InputError("walking in a circle for ever is better than any end. Add a positive reward.")
    if can_circle and board.gamma < 1 and board.step_reward / (1 - board.gamma) > board.best_return + TIE:
        raise InputError("walking in a circle for ever is better than any end. Raise a reward.")


def _read_records(board: PuzzleBoard, tables: dict[str, Any]) -> Position:
    records = [NO_RECORD] * len(board.actions)
    for name, table in schema.keyed(tables).items():
        if name in schema.fields(_Table):
            raise InputError(f"{name} stands under [puzzle.records]. Move it above that heading.")
        if name.upper() not in board.names:
            raise unknown_name("room", name.upper(), board.names)
        with within(f"room {name.upper()}"):
            for word, given in schema.keyed(table).items():
                action = _find_action(board, board.names.index(name.upper()), word)
                records[action] = _read_record(given, word, needs_n=board.step_size is None)
    for name, actions in zip(board.names, board.actions_in, strict=True):
        values = sorted(records[action].q for action in actions if records[action].n)
        if not values:
            example = DIRECTIONS[board.actions[actions[0]].direction]
            raise InputError(f"{name} has no record, and so no arrow. Add {name} = {{ {example} = [0, 1] }}.")
        if len(values) > 1 and values[-1] - values[-2] < TIE:
            raise InputError(f"two records tie for the arrow of {name}. Make one Q higher.")
    return Position(tuple(records), first_arrows(board, records))


def _find_action(board: PuzzleBoard, room: int, word: str) -> int:
    direction = DIRECTIONS[ARROWS.index(word)] if word in tuple(ARROWS) else word
    if direction not in DIRECTIONS:
        raise unknown_name("direction", word, DIRECTIONS)
    action = board.action_at(room, DIRECTIONS.index(direction))
    if action is None:
        raise InputError(f"{direction} leads into a wall or off the map. Remove that record.")
    return action


def _read_record(given: object, direction: str, needs_n: bool) -> Record:
    if isinstance(given, dict) and (named := schema.keyed(given)).keys() == {"q", "n"}:
        given = [named["q"], named["n"]]
    elif not needs_n and not isinstance(given, list | dict):
        given = [given, 1]
    if not isinstance(given, list) or len(given) != 2:
        raise InputError(f"expected Q and N, as in {direction} = [4, 2], not {quoted(given)}.")
    q = schema.number(given[0], "Q", -LARGEST_VALUE, LARGEST_VALUE)
    return Record(q, schema.whole_number(given[1], "N", 1, LARGEST_N))


def _find_par(board: PuzzleBoard, position: Position) -> int:
    if board.is_solved(position.arrows):
        raise InputError("the arrows already follow a best route. Change a record, so that one is wrong.")
    search, advice = Search(board), "Use fewer rooms, fewer wrong arrows or a smaller N."
    for moves in range(1, MOST_MOVES + 1):
        try:
            if search.count(position, moves):
                return moves
        except TooDeepError:
            raise InputError(f"par is at least {moves}, too much to prove on this map. {advice}") from None
    raise InputError(f"it cannot be solved in {MOST_MOVES} moves. {advice}")
