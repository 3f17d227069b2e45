"""Builds the scenario of a live environment, and builds it again from a saved run's document."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import msgspec

from mctui import limits, schema
from mctui.engine.live.bins import Bins, needs_bins
from mctui.engine.live.environment import Environment
from mctui.engine.live.generators import Generators
from mctui.engine.live.scenario import LiveScenario, make_instance, no_model
from mctui.errors import InputError, within
from mctui.worlds.base import ScenarioSpec
from mctui.worlds.importers.gymnasium_tables import make_live
from mctui.worlds.live.probing import read_bins, why_no_exploring_starts
from mctui.worlds.live.python_file import is_environment
from mctui.worlds.scenarios import common_fields

KIND = "live"


class LiveSpec(ScenarioSpec, kw_only=True):
    """No scenario file has this kind. It is what a saved run keeps of an environment, and holds no code."""

    source: str = ""  # the file that the user named, without its folder
    id: str = ""  # or Gymnasium's name
    options: dict[str, Any] = {}
    bins: Bins | None = None
    starts_anywhere: bool = False
    time_limit: int | None = None
    remarks: list[str] = []


@dataclass(frozen=True)
class GymnasiumMaker:
    id: str
    options: Mapping[str, Any]

    def __call__(self) -> Any:
        return make_live(self.id, self.options)


def live_scenario(
    make: Callable[[], Any], keys: Mapping[str, Any], name: str, path: Path | None, actions: Any, bins: object
) -> LiveScenario:
    """Looks the environment over first. `keys` are those of LiveSpec that are known without that."""
    instance = make_instance(make)
    if not is_environment(instance):
        raise InputError(f"{type(instance).__name__} needs the methods `reset` and `step`. Add them.")
    environment = Environment(instance, actions)
    with Generators(0).in_use():
        first = environment.reset(seed=0)
        environment.actions_in(first)
        if bins is None and _is_known_to_be_continuous(instance):
            raise needs_bins(first)
        found_bins = None if bins is None else read_bins(bins, environment)
        hindrance = why_no_exploring_starts(Environment(instance, actions, found_bins))
    time_limit = getattr(getattr(instance, "spec", None), "max_episode_steps", None)
    found = {
        "kind": KIND,
        "bins": msgspec.json.decode(msgspec.json.encode(found_bins)),  # as a saved run gives it back
        "starts_anywhere": hindrance is None,
        "time_limit": time_limit if isinstance(time_limit, int) else None,
        "remarks": [remark for remark in (*keys.get("remarks", ()), hindrance, environment.remark) if remark],
    }
    return replace(from_document({**keys, **found}, name, path), make=make, actions=actions)


def from_document(document: Mapping[str, Any], name: str, path: Path | None) -> LiveScenario:
    """It runs no code of the user's: a Gymnasium id is only looked up, and a file has to be named again."""
    spec = schema.read(LiveSpec, document)
    if spec.policies or spec.opening:
        raise InputError("policies and an opening need a table of the world, which this one does not have.")
    remarks = tuple(schema.prose(remark[: limits.NAME_LENGTH], "a remark") for remark in spec.remarks)
    fields = common_fields(spec, name)
    # Where a bin stands for many situations, one of them makes a poor start for all.
    if (spec.bins or not spec.starts_anywhere) and "starts" not in schema.keyed(spec.method):
        fields["method"] = fields["method"].replace({"starts": "scenario"})
    scenario = LiveScenario(
        name=name,
        model=no_model(remarks),
        kind=KIND,
        document=document,
        path=path,
        make=GymnasiumMaker(spec.id, spec.options) if spec.id else None,
        bins=spec.bins,
        starts_anywhere=spec.starts_anywhere,
        time_limit=spec.time_limit,
        remarks=remarks,
        **fields,
    )
    with within("[method]"):
        scenario.base_policy(scenario.method)
    return scenario


def _is_known_to_be_continuous(instance: Any) -> bool:
    """Users often declare a Box of floats for a few whole numbers, so only Gymnasium's own word is taken."""
    space: Any = getattr(instance, "observation_space", None)
    if type(space).__name__ != "Box" or space.dtype.kind != "f":
        return False
    while type(instance).__module__.startswith("gymnasium.wrappers.common"):  # these leave observations alone
        instance = instance.env
    return type(instance).__module__.startswith("gymnasium.envs.")
