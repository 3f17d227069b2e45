"""The one schema of lessons and levels, and where their files are. Needs no NumPy, so menus paint at once."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from mctui import limits, schema
from mctui.errors import InputError, unknown, within
from mctui.formats.toml_files import BUNDLED, bundled_folder, bundled_path, read_toml

LESSONS = (
    "returns",
    "averages",
    "q-not-v",
    "visits",
    "greedy-trap",
    "three-ways-out",
    "improve",
    "off-policy",
    "bootstrapping",
    "bias-and-variance",
)
LEVELS = (
    "first-course",
    "bad-first-date",
    "breadcrumbs",
    "call-it",
    "old-grudges",
    "shaky-bridge",
    "borrowed-diary",
    "the-maze",
)
MOST_STEPS = 200
MOST_CHOICES = 9

Kind = Literal["lesson", "level"]


def _count(low: int, high: int) -> Meta:
    return Meta(ge=low, le=high, title=f"a whole number from {low:,} to {high:,}")


class PastEpisode(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """An episode that the agent has learned from before the user arrives."""

    episode: list[Any]
    times: Annotated[int, _count(1, 1000)] = 1


class AnswerChoice(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    text: str
    reply: str = ""
    right: bool = False


class LessonStep(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    say: str
    then: str = ""
    hint: str = ""
    # What the lab does first, in this order.
    restart: bool = False
    method: dict[str, Any] = {}
    episode: list[Any] = []
    run: Annotated[int, _count(0, 1_000_000)] = 0
    reveal: bool = False
    # What the user does: one at most.
    ask: str = ""
    choices: list[Any] = []
    start: list[Any] = []
    until: Literal["optimal", "all tried"] | None = None


class Game(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    budget: Annotated[int, _count(1, 10_000)]
    stars: list[Any] = []
    idea: str = ""
    goal: str = ""
    tip: str = ""
    triumph: str = ""
    moral: str = ""
    picture: Literal["corridor", "returns"] | None = None
    scenery: str = ""
    starts: list[Any] = []
    batch: Annotated[int, _count(1, 100)] = 1
    dial: dict[str, Any] = {}
    pages: Annotated[int, _count(0, 100)] = 0
    shuffle: list[Any] = []
    mirror: bool = False
    hidden: list[str] = []
    lead: Annotated[float, Meta(ge=0, le=100, title="a number from 0 to 100")] = 0.0
    rounds: Annotated[int, _count(1, 9)] = 1


class _Document(msgspec.Struct, kw_only=True, forbid_unknown_fields=True):
    world: Any
    title: str = ""
    about: str = ""
    seed: Annotated[int, _count(0, limits.SEED)] = 1
    history: list[Any] = []
    steps: list[Any] = []
    game: dict[str, Any] | None = None


@dataclass(frozen=True, eq=False)
class CourseFile:
    """A lesson has steps, and a level a game."""

    name: str  # what the user typed to open it
    key: str  # what its progress is kept under
    title: str
    about: str
    world: dict[str, Any]  # a scenario document
    seed: int = 1
    history: tuple[PastEpisode, ...] = ()
    steps: tuple[LessonStep, ...] = ()
    game: Game | None = None


def bundled_names(kind: Kind) -> tuple[str, ...]:
    return LESSONS if kind == "lesson" else LEVELS


def open_course_file(kind: Kind, name: str) -> CourseFile:
    """A bundled lesson or level by its name or number, or anyone's from a file."""
    names = bundled_names(kind)
    name = {str(number): it for number, it in enumerate(names, 1)}.get(name, name)
    if name.lower() in names:
        name = key = name.lower()
        path = bundled_folder() / f"{kind}s" / f"{name}.toml"
    elif found := find_file(name):
        path, key = found, str(found)
    else:
        raise unknown(kind, name, names)
    with within(name):
        return read_course_file(kind, read_toml(path), name, key)


def find_file(name: str) -> Path | None:
    """The full path, if the name looks like a file's. These functions of `os.path` never raise."""
    path = Path(os.path.expanduser(name))  # noqa: PTH111
    is_file = path.suffix or len(path.parts) > 1 or os.path.isfile(path)  # noqa: PTH113
    return Path(os.path.abspath(path)) if is_file else None  # noqa: PTH100


def read_course_file(kind: Kind, document: dict[str, Any], name: str, key: str) -> CourseFile:
    if "puzzle" in schema.keyed(document):
        raise InputError("this is a puzzle. Open it with `mctui play`.")
    if "world" not in schema.keyed(document):
        otherwise = " A puzzle needs a [puzzle] table instead." * (kind == "level")
        raise InputError(f"a {kind} needs a world. Put the scenario's keys under [world].{otherwise}")
    file = schema.read(_Document, document)
    if bool(file.steps) == (file.game is not None):
        raise InputError("give either [[steps]], for a lesson, or [game], for a level.")
    if bool(file.steps) != (kind == "lesson"):
        other, command = ("lesson", "learn") if file.steps else ("level", "play")
        raise InputError(f"this is a {other}. Open it with `mctui {command}`.")
    limits.at_most(len(file.steps), MOST_STEPS, "steps")
    return CourseFile(
        name=name,
        key=key,
        title=schema.prose(file.title, "the title") or schema.name(Path(name).stem, "the file's name"),
        about=schema.prose(file.about, "about"),
        world=_read_world(file.world),
        seed=file.seed,
        history=tuple(schema.read(PastEpisode, it, f"history {n}") for n, it in enumerate(file.history, 1)),
        steps=tuple(_read_step(step, f"step {number}") for number, step in enumerate(file.steps, 1)),
        game=None if file.game is None else _read_game(file.game),
    )


def _read_world(world: object) -> dict[str, Any]:
    with within("world"):
        if isinstance(world, str) and world not in BUNDLED:
            raise unknown("scenario", world, BUNDLED)
        document = schema.keyed(read_toml(bundled_path(world)) if isinstance(world, str) else world)
        if str(document.get("kind")).strip().lower() == "gymnasium":
            raise InputError("a Gymnasium environment runs code. Write the world out as a table.")
        return document


def _with_prose[S: msgspec.Struct](table: S, *keys: str) -> S:
    return msgspec.structs.replace(table, **{key: schema.prose(getattr(table, key), key) for key in keys})


def _read_step(table: object, place: str) -> LessonStep:
    with within(place):
        step = _with_prose(schema.read(LessonStep, table), "say", "then", "hint", "ask")
        tasks = [key for key in ("ask", "choices", "start", "until") if getattr(step, key)]
        if len(tasks) > 1:
            raise InputError(f"{tasks[0]} and {tasks[1]} are two tasks. Give each a step of its own.")
        if step.episode and step.run:
            raise InputError("episode and run both play. Give each a step of its own.")
        limits.at_most(len(step.choices), MOST_CHOICES, "choices")
        choices = [
            _with_prose(schema.read(AnswerChoice, it, "choices"), "text", "reply") for it in step.choices
        ]
        return msgspec.structs.replace(step, choices=choices)


def _read_game(table: object) -> Game:
    with within("[game]"):
        game = _with_prose(schema.read(Game, table), "idea", "goal", "tip", "triumph", "moral", "scenery")
        stars = [schema.number(least, "each of stars") for least in game.stars]
        if len(stars) > 2 or stars != sorted(stars):
            raise InputError("stars takes the score for one star, then a higher one for two: [4, 6].")
        if game.pages and (game.dial or game.starts or game.batch > 1):
            raise InputError("pages are opened one by one. Leave out dial, starts and batch.")
        return msgspec.structs.replace(game, stars=stars)
