"""Copies the table `P` of a Gymnasium environment, if the environment really follows that table.

Any other runs live: see `worlds/live/`.
"""

import inspect
import re
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import suppress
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


class NoTable(InputError):
    """The environment has to run live. The message says why, unless it simply has no table."""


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
# A time limit is left out of every table, as the scenario's text says.
_HARMLESS_WRAPPERS = ("TimeLimit", "OrderEnforcing", "PassiveEnvChecker", "RecordEpisodeStatistics")
_OLDEST_GYMNASIUM = (0, 28)
_UPGRADE = "Upgrade it with `pip install --upgrade gymnasium`."


def capture(name: str, options: Mapping[str, Any]) -> CapturedTable:
    registered = _find(name)
    known = _known(registered)
    if known is None and (options or _ships_with_gymnasium(registered)):  # options may change `step` alone
        raise NoTable
    with within("options"):
        keywords = _read_options(known, registered.kwargs, options) if known else {}
        if known:
            _check_version_has(keywords, registered)
    with _make(registered, keywords) as env:
        return _table_of(env, known, keywords)


def capture_instance(env: Any) -> CapturedTable:
    """Of an object of the user's. Its table is trusted only where Gymnasium's own `step` draws from it."""
    if not _textbook_class(getattr(env, "unwrapped", None)):
        raise NoTable
    import gymnasium

    usual = gymnasium.registry.get(getattr(env.spec, "id", ""))
    time_limits = [vars(layer).get("_max_episode_steps") for layer in _layers(env)]
    if set(time_limits) - {None, usual and usual.max_episode_steps}:
        raise NoTable("It runs live, as its table `P` leaves out its time limit.")
    own = _table_of(env)
    if usual and _known(usual):
        with suppress(InputError):  # as a named one it has its picture too, unless its table was edited
            named = capture(usual.id, {**env.unwrapped.spec.kwargs, "render_mode": None})
            if named.picture and _without_labels(named) == _without_labels(own):
                return named
    return own


def make_live(name: str, options: Mapping[str, Any]) -> Any:
    """An instance that draws its pictures as text, if it can, and never opens a window."""
    import gymnasium

    registered, keywords = _find(name), dict(options) | {"render_mode": None}
    maker = registered.entry_point
    with suppress(Exception):  # `_make` says what is wrong
        maker = gymnasium.envs.registration.load_env_creator(maker) if isinstance(maker, str) else maker
    if "ansi" in getattr(maker, "metadata", {}).get("render_modes", ()):
        keywords["render_mode"] = "ansi"
    elif "render_mode" not in registered.kwargs:
        del keywords["render_mode"]
    return _make(registered, keywords)


def _table_of(env: Any, known: _KnownEnv | None = None, keywords: Mapping[str, Any] = {}) -> CapturedTable:
    inner: Any = env.unwrapped
    textbook = _textbook_class(inner)
    is_blackjack = textbook is not None and textbook.__name__ == "BlackjackEnv"
    if not is_blackjack and not (hasattr(inner, "P") and hasattr(inner, "initial_state_distrib")):
        raise NoTable
    if change := _what_changes_the_table(env, textbook):
        raise NoTable(f"It runs live, as {change} may make it differ from its table.")
    if is_blackjack:
        return CapturedTable({}, {}, blackjack=GymnasiumRules(inner.sab, inner.natural))
    start = {str(state): float(p) for state, p in enumerate(inner.initial_state_distrib) if p > 0}
    states = _reachable(read_transitions(as_python(inner.P)), start)
    if textbook is None:
        _check_by_playing(env, states, start)
    return CapturedTable(states, start, known.draw(inner, states, keywords) if known and known.draw else None)


def _textbook_class(inner: Any) -> type | None:
    """The class among Gymnasium's toy-text ones that this is an instance of."""
    return next((it for it in type(inner).__mro__ if it.__module__.startswith(_TOY_TEXT)), None)


def _layers(env: Any) -> list[Any]:
    """Its wrappers from the outermost on, and then the environment itself."""
    return [env] if env is env.unwrapped else [env, *_layers(env.env)]


def _what_changes_the_table(env: Any, textbook: type | None) -> str:
    *wrappers, inner = _layers(env)
    if any(vars(layer).keys() & {"step", "reset"} for layer in (*wrappers, inner)):
        return "a replaced `step` or `reset`"
    for wrapper in map(type, wrappers):
        if wrapper.__name__ not in _HARMLESS_WRAPPERS or not wrapper.__module__.startswith("gymnasium."):
            return f"the wrapper {wrapper.__name__}"
    for name in ("step", "reset") * (textbook is not None):
        if getattr(type(inner), name) is not getattr(textbook, name):
            return f"the `{name}` of {type(inner).__name__}"
    return "fickle_passenger" if getattr(inner, "fickle_passenger", False) else ""


def _without_labels(table: CapturedTable) -> object:
    return table.start, [(state, {**outcome, "label": ""}) for state, outcome in _outcomes(table.states)]


def _find(name: str) -> Any:
    """Look the name up here: `gymnasium.make` would import the module in `module:Name`."""
    try:
        import gymnasium
    except ImportError:
        raise InputError(
            'this needs Gymnasium. Install it with `pip install gymnasium`, or `pip install ".[gym]"` '
            "in mctui's folder."
        ) from None
    if tuple(map(int, re.findall(r"\d+", gymnasium.__version__)[:2])) < _OLDEST_GYMNASIUM:
        raise InputError(f"Gymnasium {gymnasium.__version__} is too old. {_UPGRADE}")
    if ":" in name:
        raise InputError(
            f"the id {quoted(name)} would import a module, which a scenario may not. Give a plain id."
        )
    # The GymV2… ids are bridges, which would import the module that their options name.
    ids = {key.lower(): key for key in gymnasium.registry if not key.startswith("GymV2")}
    if name.strip().lower() not in ids:
        raise unknown("environment", name, list(ids.values()))
    return gymnasium.registry[ids[name.strip().lower()]]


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


def _read_options(known: _KnownEnv, preset: Mapping[str, Any], options: Mapping[str, Any]) -> dict[str, Any]:
    given = schema.keyed(options)
    if "max_episode_steps" in given:
        raise InputError(
            "max_episode_steps is no part of the table `P`. Set max_steps under [method] instead."
        )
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
    """Play a user's environment at random, to see that its steps, and how often they come, fit its table."""
    env.action_space.seed(0)
    state, seen = None, Counter[tuple[str, str, str | None]]()
    for step in range(_TRIAL_STEPS):
        if state is None and (state := str(env.reset(seed=step)[0])) not in start:
            raise NoTable(f"It runs live, as `reset` gave state {state}, which its table rules out.")
        action = env.action_space.sample()
        after, reward, terminated, truncated, _ = env.step(action)
        to = None if terminated else str(after)
        listed = states.get(str(state), {}).get(str(action), [])
        if not any(one.get("to") == to and np.isclose(one["reward"], reward) for one in listed):
            raise NoTable(
                f"It runs live: in state {state}, action {action} led to {to or 'the end'} for a reward of "
                f"{reward}, which its table `P` rules out."
            )
        seen[str(state), str(action), to] += 1
        state = None if truncated else to
    tries = Counter(step[:2] for step in seen.elements())
    for (state, action, to), count in seen.items():
        n, p = tries[state, action], sum(one["p"] for one in states[state][action] if one.get("to") == to)
        if abs(count - n * p) > 5 * (n * p * max(0, 1 - p)) ** 0.5 + 3:
            raise NoTable(
                f"It runs live: in state {state}, action {action} does not follow the chances in `P`."
            )
