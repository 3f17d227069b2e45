"""Finds the state or action that a user's key stands for, however it is typed or printed."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from mctui import schema
from mctui.engine.model import END, Ints, Model
from mctui.engine.views import array_places
from mctui.errors import InputError, unknown_name
from mctui.notation import counted
from mctui.worlds.cards import CardsLayout
from mctui.worlds.grid import ACTIONS, ARROWS, EXIT, GridLayout
from mctui.worlds.table import USUAL_ENDS

_BETWEEN_WORDS = re.compile(r"""(?:np\.\w+\(|array\(|[\s,;()\[\]"'])+""")
_WHOLE = re.compile(r"(-?\d{1,18})(?:\.0*)?|\d\.\d+e\+\d\d")
_NUMPY_FLAGS = {"np.True_": "True", "np.False_": "False"}
_DIRECTION_WORDS = (
    *("^ u n north", "> r e east", "v d s south", "< l w west", ""),
    *("ne northeast", "se southeast", "sw southwest", "nw northwest"),
)
_MOST_LISTED = 8


def words_of(key: object) -> list[str]:
    """The parts of a key. `(2, 0)`, `"2,0"`, `"[2. 0.]"` and `"(np.int64(2), np.int64(0))"` have the same."""
    words = [word for word in _BETWEEN_WORDS.split(schema.name_of(key)[:3000]) if word]
    return [_NUMPY_FLAGS.get(word) or _whole(word) for word in words]


def _whole(word: str) -> str:
    if not (found := _WHOLE.fullmatch(word)):
        return word
    return found[1] or (f"{float(word):.0f}" if float(word).is_integer() else word)


def number_of(key: object) -> int | None:
    """The key as a whole number from 0 up, if it is one."""
    words = words_of(key)
    return int(words[0]) if len(words) == 1 and words[0].isdecimal() and len(words[0]) < 10 else None


class WorldNames:
    """A state is found as its index, or as END where the key names an end, a wall or a bust hand."""

    def __init__(self, model: Model, layout: object, document: Mapping[str, Any]) -> None:
        self.model, self.layout, self._document = model, layout, document

    def state(self, key: object) -> int | None:
        index = self.model.state_index
        if (name := schema.name_of(key)) in index:
            return index[name]
        words = words_of(name)
        found = self._states_by_words.get(",".join(words))
        return END if found is None and self._is_no_state(name, words) else found

    def action(self, key: object) -> int | None:
        name = schema.name_of(key)
        if name in self._actions:
            return self._actions[name]
        return self._actions_loosely.get(",".join(words_of(name)).casefold())

    def unknown_state(self, key: object) -> InputError:
        return unknown_name("state", schema.name_of(key), self.model.states)

    def listed(self, actions: Sequence[int]) -> str:
        names = [self.model.actions[action] for action in actions[:_MOST_LISTED] if action >= 0]
        return ("; " if "," in "".join(names) else ", ").join(names) + ", …" * (len(actions) > _MOST_LISTED)

    # Numbers in place of names

    @cached_property
    def state_places(self) -> Ints:
        """The row of each state in an array."""
        return array_places(self.model.states)

    @cached_property
    def has_numbered_states(self) -> bool:
        return self.model.states == list(map(str, self.state_places.tolist()))

    @cached_property
    def has_numbered_actions(self) -> bool:
        return self.model.actions == list(map(str, array_places(self.model.actions).tolist()))

    def columns(self, by_name: bool = False) -> list[int]:
        """The action in each column of an array, or -1.

        Where states are given `by_name`, the bundled blackjack's actions have Gymnasium's numbers.
        """
        if by_name and "0" in self.model.aliases:
            return [self._actions[str(number)] for number in range(len(self.model.actions))]
        return self._columns_by_place

    @cached_property
    def _columns_by_place(self) -> list[int]:
        places = array_places(self.model.actions)
        columns = np.full(places.max() + 1, -1)
        columns[places] = np.arange(len(places))
        return list(columns.tolist())

    def rows(self, count: int, is_unused: Callable[[int], bool]) -> tuple[Ints, str] | None:
        """The state of each row, or END, in a table of so many rows. Also what that assumes, in words."""
        places, grid = self.state_places, self.layout if isinstance(self.layout, GridLayout) else None
        needed = int(places.max()) + 1
        if grid and not self.has_numbered_states and needed < count <= grid.marks.size:
            by_cell = grid.state_at.ravel()[:count]
            # With one more row than states, the spare row is `make_env`'s end or that of the one end tile.
            if count > needed + 1 or (is_unused(int(by_cell.argmin())) and not is_unused(count - 1)):
                return by_cell, "States were taken as the cells of the map, numbered row by row from 0."
        if count > max(needed, self._numbered_size) + 1:
            return None
        states = np.full(max(count, needed), END)
        states[places] = np.arange(len(places))
        order = f"States were taken by number, in the scenario's order: 0 is {self.model.states[0]}."
        return states, order * (not self.has_numbered_states)

    def shape_wanted(self) -> str:
        rows, columns = int(self.state_places.max()) + 1, len(self.columns())
        return f"{counted(rows, 'row')}, one for each state, and {counted(columns, 'column')} for the actions"

    @cached_property
    def parts(self) -> Ints | None:
        """By state, the whole numbers that make it up, such as its row and column. None if there are none."""
        if isinstance(self.layout, GridLayout):
            return np.argwhere(self.layout.state_at >= 0)
        names = self.model.states
        if isinstance(self.layout, CardsLayout) and "0" in self.model.aliases:
            names = [f"{it.total},{it.dealer.replace('A', '1')},{it.soft:d}" for it in self.layout.hands]
        try:
            parts = np.array([name.strip("()[]").split(",") for name in names], np.int64)
        except (ValueError, OverflowError):
            return None
        return parts if parts.shape[1] > 1 else None

    @cached_property
    def _numbered_size(self) -> int:
        """How many numbers the world uses for its states and its ends."""
        if not self.has_numbered_states:
            return 0
        if isinstance(self.layout, GridLayout):
            return self.layout.marks.size
        return 1 + max([int(self.state_places.max()), *(number_of(end) or 0 for end in self._ends)])

    # Other spellings

    @cached_property
    def _states_by_words(self) -> dict[str, int | None]:
        model, found = self.model, dict[str, int | None]()
        aliases = {alias: name for alias, name in model.aliases.items() if name in model.state_index}
        for spelling, name in [*zip(model.states, model.states, strict=True), *aliases.items()]:
            words, state = ",".join(words_of(spelling)), model.state_index[name]
            found[words] = state if found.get(words, state) == state else None
        return found

    @cached_property
    def _ends(self) -> set[str]:
        terminal, states = self._document.get("terminal", []), self._document.get("states") or {}
        listed = [*(terminal if isinstance(terminal, list) else [terminal]), *states]
        packed = (self._document.get("packed") or {}).get("ends", [])
        return {*self.model.labels[1:], *USUAL_ENDS, *map(str, listed), *packed[1:]}

    def _is_no_state(self, name: str, words: list[str]) -> bool:
        if name in self._ends or name.lower() in USUAL_ENDS:
            return True
        numbers = [int(word) for word in words if word.isdecimal() and len(word) < 10]
        if self.has_numbered_states:
            return len(words) == len(numbers) == 1 and numbers[0] <= self._numbered_size
        if isinstance(self.layout, GridLayout):
            return len(words) == len(numbers) == 2 and bool(np.less(numbers, self.layout.marks.shape).all())
        if isinstance(self.layout, CardsLayout):
            is_hand = len(words) == self.model.states[0].count(",") + 1
            return is_hand and number_of(words[0]) in range(32) and words[1] in _DEALER_CARDS
        return False

    @cached_property
    def _actions(self) -> dict[str, int]:
        own = {name: action for action, name in enumerate(self.model.actions)}
        return {alias: own[name] for alias, name in self.model.aliases.items() if name in own} | own

    @cached_property
    def _actions_loosely(self) -> dict[str, int | None]:
        found: dict[str, int | None] = {}
        if isinstance(self.layout, GridLayout):
            for action, direction in enumerate(self.layout.directions[: len(self.model.actions)]):
                spellings = [ACTIONS[direction], ARROWS[direction], *_DIRECTION_WORDS[direction].split()]
                found |= dict.fromkeys(spellings[: 1 if direction == EXIT else None], action)
        if isinstance(self.layout, CardsLayout):
            hit = self._actions[self.layout.hit]
            found |= {"h": hit, "twist": hit} | dict.fromkeys(["s", "stand", "stay"], 1 - hit)
        own: dict[str, int | None] = {}
        for name, action in self._actions.items():
            words = ",".join(words_of(name)).casefold()
            own[words] = action if own.get(words, action) == action else None
        return found | own


_DEALER_CARDS = {"A", *map(str, range(11))}
