"""Copies the table `P` of a Gymnasium environment, if the environment really follows that table."""

import inspect
import re
from collections.abc import Callable, Mapping
from typing import Annotated, Any, Literal, NamedTuple

import msgspec
import numpy as np
from msgspec import Meta

from mctui import limits, schema
from mctui.errors import InputError, quoted, unknown, within
from mctui.worlds.blackjack import GymnasiumRules
from mctui.worlds.grid import FLOOR, START, WALL, Tile, cell_label_text
from mctui.worlds.importers.transitions import States, as_python, read_transitions
from mctui.worlds.maps import read_map

# Gymnasium builds its table cell by cell in Python. A larger lake is a job for kind = "grid".
LAKE_CELLS = 100_000
_TRIAL_STEPS = 3000

Chance = Annotated[float, Meta(ge=0, le=1, title="a number from 0 to 1")]


class CapturedMap(msgspec.Struct, forbid_unknown_fields=True):
    map: list[str]
    tiles: dict[str, Tile]
    directions: tuple[int, int, int, int]


class CapturedTable(msgspec.Struct, forbid_unknown_fields=True):
    """A table scenario's `states` and `start`, and the map if the states are its cells."""

    states: dict[str, Any]
    start: dict[str, Any]
    picture: CapturedMap | None = None
    blackjack: GymnasiumRules | None = None  # it has no `P`, so its table is worked out from these


class _Options(msgspec.Struct, forbid_unknown_fields=True):
    """The options of `gymnasium.make` whose whole effect shows in `P`. Only given ones are passed on."""

    render_mode: str | None = None

    def checked(self) -> dict[str, Any]:
        return msgspec.structs.asdict(self) | {"render_mode": None}


class _LakeOptions(_Options):
    desc: Any = None
    map_name: Literal["4x4", "8x8"] | None = "4x4"
    is_slippery: bool = True
    success_rate: Chance = 1 / 3
    reward_schedule: Annotated[tuple[Any, Any, Any], Meta(title="three rewards: [goal, hole, ice]")] = (
        1,
        0,
        0,
    )

    def checked(self) -> dict[str, Any]:
        if self.map_name is None and self.desc is None:  # Gymnasium would draw a new lake each time
            raise InputError("map_name must be 4x4 or 8x8, unless desc gives the lake.")
        rewards = [schema.number(reward, "reward_schedule") for reward in self.reward_schedule]
        with within("desc"):
            desc = None if self.desc is None else _read_lake(self.desc)
        return super().checked() | {"desc": desc, "reward_schedule": rewards}


class _CliffOptions(_Options):
    is_slippery: bool = False


class _BlackjackOptions(_Options):
    sab: bool = False
    natural: bool = False


class _TaxiOptions(_Options):
    is_rainy: bool = False
    rainy_probability: Chance = 0.8
    fickle_passenger: bool = False
    fickle_probability: Chance = 0.3

    def checked(self) -> dict[str, Any]:
        if self.fickle_passenger:
            raise InputError(
                "fickle_passenger changes what `step` does but not the table `P`, "
                "so every value would be that of another world. Remove it."
            )
        return super().checked()


def _read_lake(desc: object) -> list[list[str]]:
    if isinstance(desc, list):  # Gymnasium also takes a row as a list of its cells
        desc = ["".join(map(str, row)) if isinstance(row, list) else row for row in desc]
    marks = read_map(desc)
    limits.at_most(marks.size, LAKE_CELLS, "cells")
    if strange := sorted(set(marks.flat) - set("SFHG")):  # Gymnasium would take them for ice
        raise unknown("cell", str(strange[0]), list("SFHG"))
    if START not in marks:
        raise InputError("there is no start. Add an S.")
    rows: list[list[str]] = marks.tolist()
    return rows


def _draw_lake(env: Any, states: States, options: Mapping[str, Any]) -> CapturedMap:
    goal, hole, _ = options.get("reward_schedule", _LakeOptions().reward_schedule)
    marks = np.where(env.desc == b"F", FLOOR, env.desc.astype(str))
    tiles = {"G": Tile(float(goal), "end"), "H": Tile(float(hole), "end")}
    return _draw(marks, tiles, (3, 2, 1, 0), states)


def _draw_cliff(env: Any, states: States, _: Mapping[str, Any]) -> CapturedMap:
    marks, fall = np.where(env._cliff, "C", FLOOR), -100.0
    marks.flat[env.start_state_index], marks[-1, -1] = START, "G"
    # `P` does not say where a fall happened, but no cell has more than one piece of cliff beside it.
    for state, outcome in _outcomes(states):
        if outcome["reward"] == fall:
            edge = int(state) + (1 if int(state) == env.start_state_index else marks.shape[1])
            outcome["label"] = str(edge)
    return _draw(marks, {"G": Tile(-1.0, "end"), "C": Tile(fall, "restart")}, (0, 1, 2, 3), states)


def _draw(
    marks: Any, tiles: dict[str, Tile], directions: tuple[int, int, int, int], states: States
) -> CapturedMap:
    """Also names the outcomes after the tiles that they land on. Floor out of reach is drawn as wall."""
    for _, outcome in _outcomes(states):
        if "label" in outcome:
            outcome["label"] = cell_label_text(marks, int(outcome["label"]))
    reached = np.isin(np.arange(marks.size), [int(state) for state in states]).reshape(marks.shape)
    rows = np.where(~reached & (marks == FLOOR), WALL, marks)
    return CapturedMap(["".join(row) for row in rows], tiles, directions)


def _outcomes(states: States) -> list[tuple[str, dict[str, Any]]]:
    return [(state, one) for state, actions in states.items() for row in actions.values() for one in row]


class _KnownEnv(NamedTuple):
    options: type[_Options]
    draw: Callable[[Any, States, Mapping[str, Any]], CapturedMap] | None = None


_TOY_TEXT = "gymnasium.envs.toy_text"
_KNOWN = {
    "FrozenLakeEnv": _KnownEnv(_LakeOptions, _draw_lake),
    "CliffWalkingEnv": _KnownEnv(_CliffOptions, _draw_cliff),
    "BlackjackEnv": _KnownEnv(_BlackjackOptions),
    "TaxiEnv": _KnownEnv(_TaxiOptions),
}
_OLDEST_GYMNASIUM = (0, 28)
_UPGRADE = "Upgrade it with `pip install --upgrade gymnasium`."


def capture(name: str, options: Mapping[str, Any]) -> CapturedTable:
    try:
        import gymnasium
    except ImportError:
        raise InputError(
            'this needs Gymnasium. Install it with `pip install gymnasium`, or `pip install ".[gym]"` '
            "in mctui's folder."
        ) from None
    if tuple(map(int, re.findall(r"\d+", gymnasium.__version__)[:2])) < _OLDEST_GYMNASIUM:
        raise InputError(f"Gymnasium {gymnasium.__version__} is too old. {_UPGRADE}")
    registered = _find(name, gymnasium.registry)
    known = _known(registered)
    with within("options"):
        keywords = _read_options(known, registered.kwargs, options)
        if known:
            _check_version_has(keywords, registered)
    with _make(registered, keywords) as env:
        inner: Any = env.unwrapped
        if known and known.options is _BlackjackOptions and not registered.additional_wrappers:
            return CapturedTable({}, {}, blackjack=GymnasiumRules(inner.sab, inner.natural))
        if not hasattr(inner, "P") or not hasattr(inner, "initial_state_distrib"):
            raise InputError(f"{registered.id} needs a table `P` and an `initial_state_distrib`. Add them.")
        start = {str(state): float(p) for state, p in enumerate(inner.initial_state_distrib) if p > 0}
        states = _reachable(read_transitions(as_python(inner.P)), start)
        if known is None or registered.additional_wrappers:
            _check_by_playing(env, states, start)
    return CapturedTable(states, start, known.draw(inner, states, keywords) if known and known.draw else None)


def _find(name: str, registry: Mapping[str, Any]) -> Any:
    """Look the name up here: `gymnasium.make` would import the module in `module:Name`."""
    own = [key for key, entry in registry.items() if not _ships_with_gymnasium(entry)]
    usable = [key for key, entry in registry.items() if _known(entry) or key in own]
    if ":" in name:
        raise InputError(
            f"the id {quoted(name)} would import a module, which a scenario may not. Give a plain id."
        )
    spelled = {key.lower(): key for key in registry}.get(name.strip().lower(), name)
    if spelled in usable:
        return registry[spelled]
    if spelled not in registry:
        raise unknown("environment", name, usable)
    raise InputError(f"{spelled} has no table `P` of its outcomes. Choose from {', '.join(usable)}.")


def _entry_point(entry: Any) -> tuple[str, str]:
    """The module and name of an environment's class, whether it was registered as text or as a class."""
    maker = entry.entry_point
    if isinstance(maker, str):
        module, _, name = maker.partition(":")
        return module, name
    return str(getattr(maker, "__module__", "")), str(getattr(maker, "__qualname__", ""))


def _known(entry: Any) -> _KnownEnv | None:
    module, name = _entry_point(entry)
    return _KNOWN.get(name) if _TOY_TEXT in (module, module.rpartition(".")[0]) else None


def _ships_with_gymnasium(entry: Any) -> bool:
    return _entry_point(entry)[0].startswith("gymnasium.")


def _check_version_has(keywords: Mapping[str, Any], entry: Any) -> None:
    import gymnasium
    from gymnasium.envs import toy_text

    accepted = inspect.signature(getattr(toy_text, _entry_point(entry)[1])).parameters
    if newer := sorted(keywords.keys() - accepted.keys()):
        raise InputError(f"Gymnasium {gymnasium.__version__} does not have {newer[0]} yet. {_UPGRADE}")


def _make(entry: Any, keywords: Mapping[str, Any]) -> Any:
    import gymnasium

    try:
        return gymnasium.make(entry, disable_env_checker=True, **keywords)
    except Exception as error:  # it runs the user's code, which may raise anything
        raise InputError(
            f"Gymnasium {gymnasium.__version__} could not make {entry.id}: {error}. "
            "Check its entry_point and kwargs."
        ) from error


def _read_options(
    known: _KnownEnv | None, preset: Mapping[str, Any], options: Mapping[str, Any]
) -> dict[str, Any]:
    given = schema.keyed(options)
    if "max_episode_steps" in given:
        raise InputError(
            "max_episode_steps is no part of the table `P`. Set max_steps under [method] instead."
        )
    if known is None:
        if given:
            raise InputError(
                "they could change `step` but not `P`. Register the environment with them instead."
            )
        return {}
    given = {**as_python(preset), **given}
    values = schema.read(known.options, given).checked()
    return {key: values[key] for key in given}


def _reachable(states: States, start: Mapping[str, float]) -> States:
    seen, waiting = set(start), list(start)
    while waiting:
        for outcomes in states.get(waiting.pop(), {}).values():
            outcomes[:] = [one for one in outcomes if one["p"] > 0]
            waiting += (fresh := {one["to"] for one in outcomes if "to" in one} - seen)
            seen |= fresh
    return {state: actions for state, actions in states.items() if state in seen}


def _check_by_playing(env: Any, states: States, start: Mapping[str, float]) -> None:
    """Play a user's environment at random, and refuse it if a step is impossible under its table."""
    env.action_space.seed(0)
    state = None
    for step in range(_TRIAL_STEPS):
        if state is None and (state := str(env.reset(seed=step)[0])) not in start:
            raise InputError(
                f"`reset` gave state {state}, which `initial_state_distrib` rules out. Mend one."
            )
        action = env.action_space.sample()
        after, reward, terminated, truncated, _ = env.step(action)
        to = None if terminated else str(after)
        listed = states.get(str(state), {}).get(str(action), [])
        if not any(one.get("to") == to and np.isclose(one["reward"], reward) for one in listed):
            raise InputError(
                f"in state {state}, action {action} led to {to or 'the end'} for a reward of {reward}, "
                "which the table `P` rules out. Make `step` and `P` agree."
            )
        state = None if truncated else to
