"""Compiles a scenario document of any kind, with the keys that all kinds share."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from mctui import limits, schema
from mctui.engine.method import Method
from mctui.engine.model import Model
from mctui.engine.scenario import DEFAULT_EPISODES, POLICY_OPTIONS, Scenario, Script
from mctui.engine.scripts import placed_in_world, read_script
from mctui.errors import InputError, unknown, within
from mctui.worlds import blackjack, easy21, grid, gymnasium, racetrack, table
from mctui.worlds.base import CompiledWorld, ScenarioSpec
from mctui.worlds.policies import add_policy, read_policies

# For each kind of world: the keys of its file, and the function that turns them into a model.
KINDS: dict[str, tuple[type[ScenarioSpec], Callable[[Any], CompiledWorld]]] = {
    "table": (table.TableSpec, table.compile_world),
    "grid": (grid.GridSpec, grid.compile_world),
    "blackjack": (blackjack.BlackjackSpec, blackjack.compile_world),
    "easy21": (easy21.Easy21Spec, easy21.compile_world),
    "racetrack": (racetrack.RacetrackSpec, racetrack.compile_world),
    "gymnasium": (gymnasium.GymnasiumSpec, gymnasium.compile_world),
}


def compile_scenario(
    document: Mapping[str, Any], name: str, path: Path | None = None, folder: Path | None = None
) -> Scenario:
    """Build a scenario from its document: the keys of its file, as a dictionary.

    With a `folder`, its method may name a policy by a file there.
    """
    keys = schema.keyed(document)
    kind = str(keys.get("kind", "grid" if "map" in keys else "table")).strip().lower()
    if kind not in KINDS:
        raise unknown("kind", keys["kind"], KINDS)
    spec_class, compile_world = KINDS[kind]
    spec = schema.read(spec_class, keys)
    world = compile_world(spec)

    fields = common_fields(spec, name)
    fields["title"] += f" ({world.remark})" * bool(world.remark)
    scenario = Scenario(
        name=name,
        model=world.model,
        kind=kind,
        policies={**world.policies, **read_policies(spec.policies, world, keys)},
        opening=_read_opening(spec.opening, world.model, fields["method"]),
        layout=world.layout,
        document={**keys, **world.chosen_keys},
        path=path,
        add_policy=add_policy,
        **fields,
    )
    with within("[method]"):
        if folder is not None:
            scenario = _with_policy_files(scenario, folder)
        scenario.base_policy(scenario.method)
    return scenario


def common_fields(spec: ScenarioSpec, name: str) -> dict[str, Any]:
    """The fields of a Scenario that need no model."""
    episodes = DEFAULT_EPISODES if spec.episodes is None else spec.episodes
    return {
        "method": _read_method(spec),
        "title": schema.prose(spec.title, "the title") or Path(name).stem,
        "about": schema.prose(spec.about, "about"),
        "episodes": schema.whole_number(episodes, "episodes", 1, limits.EPISODES),
        "names_episodes": spec.episodes is not None,
        "names_method": bool(schema.keyed(spec.method).keys() - {"gamma"}),
        "pause_on_flip": spec.pause_on_flip,
    }


def _with_policy_files(scenario: Scenario, folder: Path) -> Scenario:
    """The document then holds each policy itself, and names no file."""
    for option in POLICY_OPTIONS:
        scenario, name = add_policy(scenario, given := getattr(scenario.method, option), folder)
        if name != given:
            options = schema.keyed(scenario.document["method"]) | {option: name}
            document = {**scenario.document, "method": options}
            scenario = replace(scenario, method=scenario.method.replace({option: name}), document=document)
    return scenario


def _read_method(spec: ScenarioSpec) -> Method:
    method = Method().replace({} if spec.gamma is None else {"gamma": spec.gamma})
    with within("[method]"):
        if spec.gamma is not None and "gamma" in schema.keyed(spec.method):
            raise InputError("gamma is also given at the top of the file. Keep one.")
        return method.replace(spec.method)


def _read_opening(episodes: list[Any], model: Model, method: Method) -> list[Script]:
    scripts = []
    for number, steps in enumerate(episodes, 1):
        with within(f"opening, episode {number}"):
            if not isinstance(steps, list):
                raise InputError("expected a list of steps, each [state, action, reward].")
            script = placed_in_world(model, read_script(model, steps))
            if method.off_policy and script.chances is None:
                raise InputError("off-policy steps need their chance: [state, action, reward, chance].")
            scripts.append(script)
    return scripts
