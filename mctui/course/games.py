"""Finds the puzzle or the level that the user has named."""

from dataclasses import replace
from pathlib import Path

from mctui import schema
from mctui.course.files import LEVELS, CourseFile, find_file, open_course_file, read_course_file
from mctui.course.game import wilds
from mctui.course.puzzles import campaign
from mctui.course.puzzles.puzzle import Puzzle, is_puzzle, read_puzzle
from mctui.errors import unknown, within
from mctui.formats.toml_files import read_toml


def open_game(name: str) -> Puzzle | CourseFile:
    if wilds.is_code(name):
        return wilds.wild_world(name)
    if puzzle := campaign.named_puzzle(name):
        return puzzle
    if name.lower() in LEVELS or name.isdecimal():
        return open_course_file("level", name)
    if name.replace(".", "").isdecimal():
        raise unknown("puzzle", name, campaign.numbers().values())
    if (path := find_file(name)) is None:
        raise unknown("level or puzzle", name, ["daily", *LEVELS, *campaign.numbers()])
    with within(name):
        document = read_toml(path)
        if not is_puzzle(document):
            return read_course_file("level", document, name, str(path))
        puzzle = read_puzzle(document, name, str(path))
        return replace(puzzle, title=puzzle.title or schema.name(Path(name).stem, "the file's name"))
