"""What all kinds of world share: the common keys of a file, and the result of compiling one."""

import re
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import msgspec

from mctui import schema
from mctui.engine.model import Floats, Model
from mctui.errors import InputError, quoted, within
from mctui.worlds.builder import total_chance

PYTHON_FILE = re.compile(r"(.*\.py)(?::(\w+))?", re.IGNORECASE | re.DOTALL)  # env.py, or env.py:Name


class ScenarioSpec(msgspec.Struct, kw_only=True, forbid_unknown_fields=True):
    """The keys that every scenario may have. A kind adds its own in a subclass."""

    kind: str = "table"
    title: str = ""
    about: str = ""
    group: str = ""
    gamma: Any = None
    episodes: Any = None
    method: dict[str, Any] = {}
    policies: dict[str, Any] = {}
    opening: list[Any] = []
    pause_on_flip: bool = False


@dataclass(frozen=True)
class CompiledWorld:
    model: Model
    layout: object = None  # where the states lie in the world's picture
    policies: Mapping[str, Floats] = field(default_factory=dict)  # those that come with the kind of world
    read_drawing: Callable[[str], Floats] | None = None  # reads a policy drawn as a map of arrows
    remark: str = ""  # on rules that users may not expect; it is shown after the title
    chosen_keys: Mapping[str, Any] = field(default_factory=dict)  # what was assumed, for a saved run to keep


def by_name(table: Mapping[Any, Any], what: str) -> dict[str, Any]:
    """The same table, with its keys checked as names."""
    named: dict[str, Any] = {}
    for key, value in table.items():
        if (name := schema.name(key, what)) in named:
            raise InputError(f"{what} {quoted(name)} is given twice, typed in two ways. Keep one.")
        named[name] = value
    return named


def read_chance(value: object, what: str = "a chance") -> float:
    return schema.number(value, what, 0, 1.002)


def read_shares(choice: object, place: str) -> dict[str, float]:
    """Chances by name, from one name, a list of equally likely ones, or a table of chances."""
    with within(place):
        if isinstance(choice, dict):
            shares = {name: read_chance(chance) for name, chance in by_name(choice, "the choice").items()}
            total = total_chance(shares.values())
            return {name: chance / total for name, chance in shares.items()}
        names = choice if isinstance(choice, list) else [choice]
        if not names:
            raise InputError("the list is empty. Name at least one.")
        counts = Counter(schema.name(name, "the choice") for name in names)
        return {name: count / len(names) for name, count in counts.items()}
