"""The folder of a class: `sheets/` to hand out and, for the lecturer alone, `keys/` and `class.json`."""

import random
from collections.abc import Iterable, Mapping
from pathlib import Path

import msgspec

from mctui import limits
from mctui.engine.method import Method
from mctui.engine.scenario import Scenario
from mctui.errors import InputError, within
from mctui.formats.disk import plain_errors, read_bytes, write_text
from mctui.homework.marking.drawer import ExerciseDrawer
from mctui.homework.marking.exercise import Blank, Exercise
from mctui.homework.marking.key import key_text
from mctui.homework.marking.roster import file_names
from mctui.homework.marking.sheet_text import sheet_text
from mctui.homework.options import COUNTING
from mctui.homework.problem import Problem
from mctui.homework.quiz_episodes import QuizEpisode, recorded_of
from mctui.homework.worksheet import quiz_approach

FORMAT = 1
RECORD, SHEETS, KEYS = "class.json", "sheets", "keys"
CODE_LETTERS = "BCDFGHJKLMNPQRSTVWXZ23456789"  # they spell no word, and none looks like another


class Student(msgspec.Struct):
    name: str
    file: str
    code: str  # says whose sheet a file is. Nothing can be worked out from it.
    episodes: list[QuizEpisode]
    actions: dict[str, list[str]] | None  # by state, where the algorithm looks at untried ones
    blanks: list[Blank]
    sheet: str  # as it was handed out


class ClassRecord(msgspec.Struct):
    format: int
    title: str
    seed: int
    algorithm: str
    method: dict[str, str]
    decimals: int
    students: list[Student]

    def exercise(self, student: Student) -> Exercise:
        problem = Problem(
            recorded_of(student.episodes),
            self.algorithm,
            Method().replace(self.method),
            actions=student.actions,
            known_states=frozenset(student.actions or ()),
        )
        return Exercise(problem, student.blanks)


def make_class(
    scenario: Scenario,
    names: list[str],
    seed: int,
    episodes: int,
    options: Mapping[str, object],
    vary_rewards: bool,
) -> ClassRecord:
    approach = quiz_approach(scenario, options)
    if approach.algorithm in COUNTING:
        raise InputError(
            f"{approach.algorithm} has no steps to mark one by one, so it makes no sheets for a class. "
            "Leave out --roster for one worksheet, or choose td."
        )
    drawer, chance = ExerciseDrawer(scenario, approach, seed, episodes, vary_rewards), random.Random()
    drawn, students = drawer.draw(len(names)), []
    for name, file, (quiz, exercise) in zip(names, file_names(names), drawn, strict=True):
        # Weeks that share a seed must not share their codes.
        chance.seed(f"{seed} {name} {approach} {quiz.episodes()}")
        code = "-".join("".join(chance.choices(CODE_LETTERS, k=4)) for _ in range(2))
        text = sheet_text(quiz, exercise, name, code, drawer.decimals, vary_rewards)
        actions = {state: list(its) for state, its in (quiz.problem.actions or {}).items()}
        students.append(Student(name, file, code, quiz.walks, actions or None, list(exercise.blanks), text))
    method = {option: str(value) for option, value in approach.options.items()}
    return ClassRecord(FORMAT, quiz.heading, seed, approach.algorithm, method, drawer.decimals, students)


def check_free(folder: Path, force: bool) -> None:
    with plain_errors(f"write {folder}"):
        if folder.exists() and not folder.is_dir():
            raise InputError(f"{folder} is a file. Name a folder.")
        if not force and (taken := [name for name in (RECORD, SHEETS, KEYS) if (folder / name).exists()]):
            raise InputError(
                f"{folder / taken[0]} exists. Choose another folder, or add --force to replace that class. "
                "Sheets that were handed out can then no longer be marked."
            )


def save_class(record: ClassRecord, folder: Path) -> None:
    keys = [f"Key for {it.name}\n\n{key_text(record.exercise(it))}" for it in record.students]
    with plain_errors(f"write {folder}"):
        folder.mkdir(parents=True, exist_ok=True)
        _remove_earlier_class(folder)
    write_text(folder / RECORD, msgspec.json.encode(record).decode())
    write_each(folder / SHEETS, record.students, (student.sheet for student in record.students))
    write_each(folder / KEYS, record.students, keys)


def _remove_earlier_class(folder: Path) -> None:
    """So that nobody is handed a sheet that has lost its key."""
    try:
        earlier = load_class(folder)
    except InputError:
        return
    for student in earlier.students:
        for part in (SHEETS, KEYS):
            (folder / part / student.file).unlink(missing_ok=True)


def write_each(folder: Path, students: Iterable[Student], texts: Iterable[str]) -> None:
    with plain_errors(f"write in {folder}"):
        folder.mkdir(parents=True, exist_ok=True)
        for student, text in zip(students, texts, strict=True):
            (folder / student.file).write_text(text, "utf-8")


def load_class(folder: Path) -> ClassRecord:
    path = folder / RECORD
    if not path.is_file():
        raise InputError(
            f"{folder} has no {RECORD}. First name the folder that `mctui quiz --roster --out` wrote."
        )
    with within(str(path)):
        data = read_bytes(path, limits.SCENARIO_BYTES)
        try:
            if msgspec.json.decode(data, type=_Version).format > FORMAT:
                raise InputError("it was written by a later mctui. Upgrade mctui to mark this class.")
            record = msgspec.json.decode(data, type=ClassRecord)
        except (msgspec.MsgspecError, UnicodeDecodeError) as error:
            raise InputError(f"it is damaged ({error}). Restore it from a copy.") from None
        files = [student.file for student in record.students]
        if not files or files != file_names([student.name for student in record.students]):
            raise InputError("its students were changed after it was written. Restore it from a copy.")
        if record.decimals not in range(1, 16) or not all(
            _can_be_marked(record, it) for it in record.students
        ):
            raise InputError("its exercises were changed after it was written. Restore it from a copy.")
    return record


def _can_be_marked(record: ClassRecord, student: Student) -> bool:
    """Whether the blanks are those of the student's episodes and of the class's method."""
    rewards = [reward for episode in student.episodes for _, _, reward in episode.steps]
    if not student.episodes or not all(episode.steps for episode in student.episodes):
        return False
    if max(map(abs, rewards)) > limits.REWARD:
        return False
    try:
        exercise = record.exercise(student)
        numbers = exercise.right.numbers
    except (LookupError, ValueError, TypeError, ArithmeticError):
        return False
    pairs = {step[:2] for episode in student.episodes for step in episode.steps}
    states = {state for state, _ in pairs}
    return 0 < len(student.blanks) == len(set(student.blanks)) and all(
        it.state in states
        if it.part == "greedy"
        else it in numbers and (it.part == "step" or it.key in pairs)
        for it in student.blanks
    )


class _Version(msgspec.Struct):
    format: int
