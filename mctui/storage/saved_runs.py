"""Saved runs: a zip of JSON and plain arrays that needs no other file. docs/saved-runs.md has the format."""

import dataclasses
import os
import re
import zipfile
import zlib
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from mctui import limits, schema
from mctui.engine.agent import Agent
from mctui.engine.history.snapshot import Change, Choice, Counters, Event, Origin, SavedRun, Snapshot
from mctui.engine.method import Method
from mctui.engine.method.cap import default_max_steps
from mctui.engine.model import Model
from mctui.engine.rounds.schedule import UNDECIDED
from mctui.engine.scenario import Scenario
from mctui.errors import InputError
from mctui.formats.disk import Replaceable, plain_errors, read_member, refuse_to_replace, replacing, shown
from mctui.schema import name as checked_name
from mctui.storage.data_folder import HEAD_BYTES
from mctui.storage.saved_experience import read_experience, write_experience
from mctui.version import __version__
from mctui.worlds.live import scenarios as live
from mctui.worlds.scenarios import compile_scenario

FORMAT = 3
SAVED_SUFFIX = ".mctui"
_HEAD = "run.json"
_TYPES = {
    "q": "<f8",
    "n": "<i8",
    "m2": "<f8",
    "sign": "<i4",
    "tally": "<f8",
    "rng": "<u8",
    "met": "?",
    "start_chances": "<f8",
}
_OPTIONAL_TYPES = {"term_sizes": "<f8"}
_ROUND_TYPES = {
    "arrow": "<i8",
    "held": "?",
    "behaviour": "<f8",
    "occupancy": "<f8",
    "kept_n": "<f8",
    "kept_q": "<f8",
    "kept_m2": "<f8",
    "start_ends": "<i8",
    "tally_starts": "<i8",
    "tally_occupancy": "<f8",
    "tally_cuts": "<i8",
    "tally_distance": "<i8",
    "tally_way_out": "<i8",
}
_MOST_CURVE_POINTS = 10_000
_FOLDERS = re.compile(r"^(?!gym(nasium)?:).*[/\\](?=\s*[^/\\\s])", re.IGNORECASE)


class _Version(msgspec.Struct):
    format: int


class _RunHeader(_Version):
    written_by: str
    name: str
    scenario: dict[str, Any]
    method: Method
    seed: int
    counters: Counters
    origin: Origin | None
    events: list[Event]
    ahead: list[Event] = []


def save(agent: Agent, path: str | os.PathLike[str], force: bool = False) -> None:
    """Save an agent's run with its scenario. `Agent(load(path))` goes on exactly where it stopped.

    Args:
        agent: The agent whose run to save.
        path: The file to write. Its name must end in `.mctui`.
        force: Whether to replace a file that exists.
    """
    over = check_saved_path(Path(path), force)
    write_saved(Path(path), agent.scenario, agent.learner.saved_run(), over)


def check_saved_path(path: Path, force: bool) -> Replaceable:
    if path.suffix.lower() != SAVED_SUFFIX:
        raise InputError(f"{path}: a saved run's name ends in {SAVED_SUFFIX}. Add that.")
    return refuse_to_replace(path, force)


def write_saved(
    path: Path, scenario: Scenario, run: SavedRun, over: Replaceable = "anything", source: Path | None = None
) -> None:
    """Write the file whole or not at all.

    A save may be shared, so it leaves out the folder of the scenario's file. Only the lab's own kept runs
    give that file as `source`, so that they can watch it for edits again.
    """
    if scenario.recorded or not scenario.document:
        raise InputError(
            "these episodes were read from a file, not learned here, so there is no run to save."
        )
    now = run.snapshot
    head = _RunHeader(
        format=FORMAT,
        written_by=f"mctui {__version__}",
        name=shown(str(source or _FOLDERS.sub("", scenario.name)))[-limits.NAME_LENGTH :],
        scenario={key: _encoded_in_pieces(value) for key, value in scenario.document.items()},
        method=now.method,
        seed=now.seed,
        counters=now.counters,
        origin=run.origin,
        events=list(run.events),
        ahead=list(run.ahead),
    )
    with (
        replacing(path, over) as file,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        archive.writestr(_HEAD, msgspec.json.encode(head))
        for name, array in now.arrays.items():
            dtype = (_TYPES | _OPTIONAL_TYPES | _ROUND_TYPES)[name]
            archive.writestr(name, np.ascontiguousarray(array, dtype).view(np.uint8).data)
        if run.experience:
            write_experience(archive, run.experience)
        archive.writestr("curve", np.array(run.curve, "<f8").tobytes())


def _encoded_in_pieces(value: object) -> object:
    """Encoding a large table in one call would hold the GIL for long, and freeze the screen."""
    if not isinstance(value, dict):
        return value
    return {key: msgspec.Raw(msgspec.json.encode(part)) for key, part in value.items()}


def read_saved(path: Path) -> Scenario:
    with plain_errors("read it"):
        file = path.open("rb")
    try:
        with file, zipfile.ZipFile(file) as archive:
            return _unpack(archive, path)
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, OSError, EOFError, KeyError, ValueError, RuntimeError):
        raise InputError("it is damaged, or not a saved run. Open another copy of it.") from None


def _unpack(archive: zipfile.ZipFile, path: Path) -> Scenario:
    text = read_member(archive, _HEAD, HEAD_BYTES)
    if (version := msgspec.json.decode(text, type=_Version).format) > FORMAT:
        raise InputError(f"it has format {version}, and this mctui reads up to {FORMAT}. Upgrade mctui.")
    head = msgspec.json.decode(text, type=_RunHeader)
    document = _without_small_decay(head.scenario) if version == 1 else head.scenario
    if str(document.get("kind")).strip().lower() == "racetrack":
        document = {"reverse": False} | document  # before this key existed, no car could reverse
    title, is_live = checked_name(head.name, "the scenario"), document.get("kind") == live.KIND
    scenario = (live.from_document if is_live else compile_scenario)(document, title, path)
    experience, model = read_experience(archive, head.counters.live) if is_live else (None, scenario.model)
    if version == 1:
        head = _with_fixed_caps(head, scenario)
    types = _TYPES | {name: dtype for name, dtype in _OPTIONAL_TYPES.items() if name in archive.namelist()}
    lengths = {"rng": 4, "met": len(model.chance), "start_ends": model.pair_count + 1}

    arrays: dict[str, NDArray[Any]] = {}
    for name, dtype in (types | _ROUND_TYPES if head.method.by_rounds else types).items():
        is_by_state = name in ("arrow", "occupancy") or name.startswith("tally_")
        length = lengths.get(name, model.state_count if is_by_state else model.pair_count)
        arrays[name] = np.frombuffer(read_member(archive, name, 8 * length), dtype)
        may_be_short = name == "start_chances" and (is_live or not len(arrays[name]))
        _require(len(arrays[name]) == length or (may_be_short and len(arrays[name]) < length))
        _require(np.isfinite(arrays[name]).all())
    curve = np.frombuffer(read_member(archive, "curve", 24 * _MOST_CURVE_POINTS), "<f8").reshape(-1, 3)
    _check_indices(head, arrays, scenario, model)
    snapshot = Snapshot(head.method, head.seed, head.counters, arrays)
    points = tuple(map(tuple, curve.tolist()))
    run = SavedRun(snapshot, head.origin, tuple(head.events), tuple(head.ahead), points, experience)
    return dataclasses.replace(scenario, saved=run)


def _with_fixed_caps(head: _RunHeader, scenario: Scenario) -> _RunHeader:
    """Format 1 cut every episode at the default cap, with nothing played on. Its runs keep that cap."""

    def fixed(method: Method) -> Method:
        if method.max_steps is not None or method.gamma == 1:
            return method
        return replace(
            method, max_steps=default_max_steps(scenario.model, method, scenario.base_policy(method))
        )

    def in_events(events: list[Event]) -> list[Event]:
        return [replace(it, method=fixed(it.method)) if isinstance(it, Change) else it for it in events]

    origin = head.origin and replace(head.origin, method=fixed(head.origin.method))
    events, ahead = in_events(head.events), in_events(head.ahead)
    return replace(head, method=fixed(head.method), origin=origin, events=events, ahead=ahead)


def _without_small_decay(document: dict[str, Any]) -> dict[str, Any]:
    """Format 1 allowed a decay below 1. The run keeps it in its own method, and its scenario gets 1."""
    options = schema.keyed(document.get("method", {}))
    if "decay" in options and (schema.read(Method, {"decay": options["decay"]}).decay or 1) < 1:
        return document | {"method": options | {"decay": 1}}
    return document


def _require(sound: object) -> None:
    if not sound:
        raise ValueError


def _check_indices(
    head: _RunHeader, arrays: dict[str, NDArray[Any]], scenario: Scenario, model: Model
) -> None:
    """The compiled kernel checks no index, so none may come from a file unchecked."""
    counters, chances = head.counters, arrays["start_chances"]
    counts = (counters.episodes, counters.steps, counters.cut, counters.late, counters.refocus_at)
    _require(all(0 <= count < 2**62 for count in counts) and (arrays["n"] >= 0).all())
    _require(0 <= counters.sweep < model.pair_count + head.method.by_rounds)
    _require(0 <= counters.opening_left <= len(scenario.opening))
    if head.method.by_rounds:
        _check_round(counters, arrays, model)
    _require(
        abs(chances.sum() - 1) < 1e-6 and chances.min() >= 0 if len(chances) else not counters.refocus_at
    )
    _require(counters.events == len(head.events))
    settings: list[_RunHeader | Origin | Change] = [head, head.origin or head]
    for setting in settings + [event for event in head.events + head.ahead if isinstance(event, Change)]:
        scenario.base_policy(setting.method.replace({}))
        _require(0 <= (setting.seed or 0) <= limits.SEED)
    _require(_after(head.events, 0, model) <= counters.episodes)
    _after(head.ahead, counters.episodes, model)


def _check_round(counters: Counters, arrays: dict[str, NDArray[Any]], model: Model) -> None:
    progress, ends, behaviour = counters.round, arrays["start_ends"], arrays["behaviour"]
    if progress is None:
        raise ValueError
    _require(0 <= progress.episodes <= counters.episodes < ends[-1] < 2**62 and (np.diff(ends) >= 0).all())
    _require(0 <= progress.steps <= counters.steps < progress.step_limit < 2**62 and progress.length >= 1)
    _require(1 <= progress.cap <= limits.EPISODE_STEPS and 1 <= progress.size <= limits.EPISODES)
    _require(progress.stage == "search" or ends[0] > progress.episodes)
    _require(
        progress.stage != "search" or (progress.size <= 4 * limits.STATES and (arrays["arrow"] < 0).any())
    )
    _require(behaviour.min() >= 0 and np.allclose(model.by_state(np.add, behaviour), 1, 0, 1e-9))
    _require(model.by_state(np.logical_or, arrays["held"]).all())
    _require(min(arrays[name].min() for name in ("occupancy", "tally_occupancy", "kept_n", "kept_m2")) >= 0)
    found = np.where(arrays["tally_distance"] > 0, arrays["tally_way_out"], UNDECIDED)
    for pairs in (arrays["arrow"], found):
        _require(
            ((pairs == UNDECIDED) | (model.first_pair[:-1] <= pairs) & (pairs < model.first_pair[1:])).all()
        )


def _after(events: list[Event], earliest: int, model: Model) -> int:
    """The episodes finished after the events, which must be in order and possible."""
    for event in events:
        _require(earliest <= event.episodes)
        earliest = event.episodes + isinstance(event, Choice)
        if isinstance(event, Choice) and not len(model.chance):  # a live episode checks its own steps
            _require(min(event.state, *event.pairs, 0) == 0)
        elif isinstance(event, Choice):
            _require(0 <= event.state < model.state_count)
            possible = [event.state]
            for pair in event.pairs:
                _require(0 <= pair < model.pair_count and model.pair_state[pair] in possible)
                possible = model.next_state[model.outcomes_of(pair)].tolist()
    return earliest
