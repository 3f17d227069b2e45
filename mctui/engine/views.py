"""Arrays seen as read-only dictionaries by state name. `np.asarray(view)` gives the numbers back."""

import math
import re
from abc import abstractmethod
from collections.abc import Iterator, Mapping
from html import escape
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mctui.engine.space import Ints, Space
from mctui.notation import brief
from mctui.text_tables import aligned, in_notebook

_MOST_PRINTED = 40
_NUMBER = re.compile(r"0|[1-9][0-9]{0,6}")


def _or_none(value: Any) -> Any:
    return None if math.isnan(value) else value


def array_places(names: list[str]) -> Ints:
    """Each name's array index: its own number if all names are numbers, else its position."""
    is_numbered = all(map(_NUMBER.fullmatch, names))
    return np.array(names, int) if is_numbered else np.arange(len(names))


class _ActionValues(dict[str, Any]):
    """A dictionary by action that finds `"1"` by `1` too."""

    model: Space

    def __missing__(self, action: object) -> Any:
        if (own := self.model.own_name(action, self)) not in self:
            raise KeyError(action)
        return self[own]


class ArrayView[T](Mapping[str, T]):
    def __init__(self, model: Space, array: NDArray[Any]) -> None:
        self.model, self.array = model, array

    @abstractmethod
    def _at(self, state: int) -> T: ...

    def __getitem__(self, state: object) -> T:
        index = self.model.state_index
        return self._at(index[self.model.own_name(state, index)])

    def __iter__(self) -> Iterator[str]:
        return iter(self.model.states)

    def __len__(self) -> int:
        return self.model.state_count

    def as_dict(self) -> dict[str, T]:
        return {name: self._at(state) for state, name in enumerate(self.model.states)}

    def _spread(self, places: tuple[Ints, ...], dtype: Any) -> NDArray[Any]:
        """The values as a dense array, with NaN or 0 where there is no such state or action."""
        absent = np.nan if self.array.dtype.kind == "f" else 0
        table = np.full([axis.max() + 1 for axis in places], absent, dtype or self.array.dtype)
        table[places] = self.array
        return table

    def _printed_rows(self) -> list[tuple[str, str]]:
        rows = [(state, _describe(value)) for state, value in islice(self.items(), _MOST_PRINTED)]
        return rows + [("…", f"{len(self) - len(rows):,} more states")] * (len(self) > len(rows))

    def __repr__(self) -> str:
        return aligned(self._printed_rows(), left=2)

    def _repr_html_(self) -> str:
        cells = "<tr><th>{}</th><td style='text-align:left'>{}</td></tr>"
        rows = "".join(cells.format(*map(escape, row)) for row in self._printed_rows())
        return in_notebook(f"<table>{rows}</table>")


def _describe(value: Any) -> str:
    if isinstance(value, dict):
        return ",  ".join(f"{action} = {_describe(one)}" for action, one in value.items())
    if isinstance(value, list):
        return ", ".join(value)
    return str(value) if isinstance(value, int) else brief(value, 6)


class StateView(ArrayView[Any]):
    """`view[state]` is a number, or None where the array holds NaN."""

    def _at(self, state: int) -> Any:
        return _or_none(self.array[state].item())

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return self._spread((array_places(self.model.states),), dtype)


class _ByPair[T](ArrayView[T]):
    def _pairs(self, state: int) -> Iterator[tuple[str, Any]]:
        model = self.model
        span = slice(model.first_pair[state], model.first_pair[state + 1])
        names = map(model.actions.__getitem__, model.pair_action[span].tolist())
        return zip(names, self.array[span].tolist(), strict=True)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        model = self.model
        rows, columns = (
            array_places(model.states)[model.pair_state],
            array_places(model.actions)[model.pair_action],
        )
        return self._spread((rows, columns), dtype)


class PairView(_ByPair[dict[str, Any]]):
    """`view[state][action]` is a number, or None where the array holds NaN."""

    def _at(self, state: int) -> dict[str, Any]:
        return {action: _or_none(value) for action, value in self._pairs(state)}

    def __getitem__(self, state: object) -> dict[str, Any]:
        row = _ActionValues(super().__getitem__(state))
        row.model = self.model
        return row


class PolicyView(_ByPair[list[str]]):
    """`view[state]` lists the actions that a mask of pairs marks."""

    def _at(self, state: int) -> list[str]:
        return [action for action, chosen in self._pairs(state) if chosen]
