"""The bundled puzzles in their chapters, and opening any puzzle by what the user typed."""

from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from mctui.course.puzzles import generator
from mctui.course.puzzles.puzzle import Puzzle, read_puzzle
from mctui.formats.toml_files import bundled_folder, read_toml


class Chapter(NamedTuple):
    title: str
    idea: str
    names: tuple[str, ...]


@cache
def chapters() -> list[Chapter]:
    document = read_toml(_folder() / "chapters.toml")
    return [Chapter(it["title"], it["idea"], tuple(it["puzzles"])) for it in document["chapters"]]


@cache
def numbers() -> dict[str, str]:
    """Each puzzle's chapter and place in it, such as 2.3, by its name and in order."""
    return {
        name: f"{number}.{place}"
        for number, chapter in enumerate(chapters(), 1)
        for place, name in enumerate(chapter.names, 1)
    }


@cache
def bundled_puzzle(name: str) -> Puzzle:
    path = _folder() / f"chapter-{numbers()[name].partition('.')[0]}" / f"{name}.toml"
    return read_puzzle(read_toml(path), name, puzzle_key(name), trusts_par=True)


def puzzle_key(name: str) -> str:
    return f"puzzle/{name}"


def place_of(puzzle: Puzzle) -> str:
    """Such as `3.2 Order`, or nothing for a puzzle from elsewhere."""
    holding = (it for it in chapters() if puzzle.key in map(puzzle_key, it.names))
    return next((f"{numbers()[puzzle.name]} {chapter.title}" for chapter in holding), "")


def puzzle_after(puzzle: Puzzle) -> Puzzle | None:
    following = (later for name, later in pairwise(numbers()) if puzzle_key(name) == puzzle.key)
    return next(map(bundled_puzzle, following), None)


def named_puzzle(text: str) -> Puzzle | None:
    """By its name, number, day or code. None if the text is none of these."""
    if generator.is_day(text):
        return generator.puzzle_of_day(generator.read_day(text))
    if generator.is_code(text):
        return generator.puzzle_of_code(text)
    names = (name for name, number in numbers().items() if text.strip().lower() in (name, number))
    return next(map(bundled_puzzle, names), None)


def _folder() -> Path:
    return bundled_folder() / "puzzles"
