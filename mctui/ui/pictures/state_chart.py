"""States of two parts as a shaded chart: a row for each first part, and a column for each second."""

import re
from collections.abc import Sequence
from functools import cache, partial
from itertools import takewhile
from string import ascii_letters, digits
from typing import NamedTuple

import numpy as np
from rich.cells import cell_len

from mctui.engine.live.bins import Bins
from mctui.engine.model import Ints, Model
from mctui.ui.pictures.base import DOWN, LEFT, RIGHT, UP, Clicks, emphasis, return_text, state_mark
from mctui.ui.pictures.board import next_filled
from mctui.ui.view import LabView
from mctui.ui.widgets.canvas import Page, centre, clip
from mctui.ui.widgets.palette import SHADES
from mctui.ui.widgets.scroll import Scroll

_DIRECTIONS = {
    **dict.fromkeys(["up", "u", "north", "↑", "^"], UP),
    **dict.fromkeys(["right", "r", "east", "→", ">"], RIGHT),
    **dict.fromkeys(["down", "d", "south", "↓"], DOWN),
    **dict.fromkeys(["left", "l", "west", "←", "<"], LEFT),
}
_LONGEST_SIDE = 1000
_WIDEST_CELL, _TALLEST_CELL, _LONGEST_LABEL = 12, 4, 8


def direction_of(action: str) -> int | None:
    return _DIRECTIONS.get(action.lower())


class _Parts(NamedTuple):
    """The two parts of each state, read from their names."""

    names: Sequence[str]
    labels: list[dict[str, int]]  # for each part, a code for each text that it takes
    codes: Ints  # by part and state


def _parts_of(names: Sequence[str], count: int, used: list[int], earlier: _Parts | None) -> _Parts | None:
    """Only the names that are new are read, as there may be very many. None unless all have `count` parts."""
    if earlier is None or names[: len(earlier.names)] != earlier.names:
        earlier = _Parts([], [{}, {}], np.zeros((2, 0), int))
    new = names[len(earlier.names) :]
    if any(name.count(",") != count - 1 for name in new):
        return None
    split, labels = [name.split(",") for name in new], [dict(it) for it in earlier.labels]
    codes = [
        [known.setdefault(name[at], len(known)) for name in split]
        for at, known in zip(used, labels, strict=True)
    ]
    return _Parts(names, labels, np.hstack([earlier.codes, np.array(codes, int)]))


class StateChart:
    _bins: Bins | None = None

    def __init__(self, model: Model, parts: _Parts, axes: list[list[str]], caption: str) -> None:
        self._model, self._parts, self._axes, self.caption = model, parts, axes, caption
        places = []
        for axis, labels, codes in zip(axes, parts.labels, parts.codes, strict=True):
            place_of = {label: at for at, label in enumerate(axis)}
            places.append(np.array([place_of[label] for label in labels])[codes])
        self._cells = np.array(places).T
        self._state_at = np.full([len(axis) for axis in axes], -1)
        self._state_at[tuple(places)] = np.arange(model.state_count)
        self._margin = 2 + min(_LONGEST_LABEL, max(map(cell_len, axes[0])))
        self._scrolls = Scroll(margin=2), Scroll(margin=2)
        self._signs = cache(partial(action_signs, model.actions))

    @classmethod
    def of(cls, model: Model, bins: Bins | None, earlier: "StateChart | None") -> "StateChart | None":
        """None unless every state has two parts. Numbers that have a single bin do not count."""
        used = [at for at, edges in enumerate(bins.edges) if edges] if bins else [0, 1]
        count = len(bins.edges) if bins else 2
        same = earlier._parts if earlier and earlier._bins is bins else None
        if len(used) != 2 or (parts := _parts_of(model.states, count, used, same)) is None:
            return None
        if bins:
            axes = [[*map(str, range(bins.counts[at]))] for at in used]
            caption = "bins of number {} ↓ and {} →".format(*(at + 1 for at in used))
        else:
            axes, caption = [_axis([*labels]) for labels in parts.labels], "first part ↓ second →"
        is_whole = all(labels.keys() <= set(axis) for labels, axis in zip(parts.labels, axes, strict=True))
        if not is_whole or max(map(len, axes)) > _LONGEST_SIDE:
            return None
        chart = cls(model, parts, axes, caption)
        chart._bins, chart._scrolls = bins, earlier._scrolls if earlier else chart._scrolls
        return chart

    def least_size(self) -> tuple[int, int]:
        return self._margin + 3 * len(self._axes[1]), len(self._axes[0]) + 1

    def fullest_size(self) -> tuple[int, int]:
        return self._margin + _WIDEST_CELL * len(self._axes[1]) + 2, _TALLEST_CELL * len(self._axes[0]) + 2

    def neighbour(self, state: int, direction: int) -> int:
        row, column = self._cells[state].tolist()
        found = next_filled(self._state_at, row, column, direction)
        return state if found is None else found

    def paint(self, page: Page, left: int, view: LabView, clicks: Clicks) -> None:
        (height, width), colours = self._state_at.shape, page.colours
        room = page.width - left - self._margin - 1
        lines = page.height - 1
        across = max(2, min(room // width, _WIDEST_CELL))
        down = max(1, min(lines // height, _TALLEST_CELL, (across + 2) // 3))
        focus = (None, None) if view.focus_state is None else self._cells[view.focus_state].tolist()
        rows = self._scrolls[0].visible(max(1, lines // down), height, focus[0])
        columns = self._scrolls[1].visible(max(1, room // across), width, focus[1])
        x = left + self._margin + max(0, room - across * len(columns)) // 2
        y = 1 + max(0, lines - down * len(rows)) // 2

        longest = min(_LONGEST_LABEL, max(map(cell_len, self._axes[1])))
        for at, column in list(enumerate(columns))[:: longest // across + 1]:
            label = clip(self._axes[1][column], longest)
            page.put(x + at * across, y - 1, centre(label, max(across, cell_len(label))), colours.muted)
        for at, row in enumerate(rows):
            label = clip(self._axes[0][row], _LONGEST_LABEL)
            page.put(x - 1 - cell_len(label), y + at * down + (down - 1) // 2, label, colours.muted)

        shown = self._state_at[rows.start : rows.stop, columns.start : columns.stop]
        levels = np.where(shown < 0, SHADES, view.shade_levels(view.state_numbers[shown]))
        trail = {int(self._model.pair_state[step.pair]) for step in view.trail}
        tag = return_text(view, step) if (step := view.scene.updated) and step in view.returned else ""
        for (row, column), state in np.ndenumerate(shown):
            corner, texts = (x + column * across, y + row * down), [""] * down
            paper = colours.shades[levels[row, column]][(row + column) % 2]
            inks = [paper + colours.number] * down
            if state >= 0:
                top = (down - 1) // 2
                texts[top : top + 2] = self._texts(view, int(state), across, down > 1)
                inks[top] = paper + (colours.accent if state in trail else colours.arrow)
                if style := emphasis(view, int(state), colours):
                    inks = [style] * down
                if tag and state == view.live_state and down > 1 and cell_len(tag) <= across:
                    texts[top + 1], inks[top + 1] = tag, colours.tag
                page.on_click(*corner, across, down, partial(clicks.clicked_state, int(state)))
            for line, (text, ink) in enumerate(zip(texts, inks, strict=True), corner[1]):
                page.put(corner[0], line, centre(text, across), ink)

    def _texts(self, view: LabView, state: int, width: int, has_two_lines: bool) -> list[str]:
        """The policy's action, and the shading's number where it fits."""
        model, tables = self._model, view.tables
        chosen = [pair for pair in model.pairs_of(state) if tables.chosen[pair]]
        action = self._signs(width - 2)[model.pair_action[chosen[0]]] if len(chosen) == 1 else "="
        mark = action * bool(tables.follows_q[state]) + state_mark(view, state) or "·"
        number = float(view.state_numbers[state])
        if has_two_lines:
            return [mark, "" if np.isnan(number) else view.written(number, width - 1)]
        fits = width - cell_len(mark) >= 8 and not np.isnan(number)
        return [f"{mark}: {view.written(number, width - 4 - cell_len(mark))}" if fits else mark]


def action_signs(actions: Sequence[str], width: int) -> list[str]:
    """An arrow or a few letters for each action: the first ones, unless those do not tell them apart."""
    width = max(1, width)
    columns = takewhile(lambda letters: len(set(letters)) == 1, zip(*actions, strict=False))
    shared = "".join(letters[0] for letters in columns)
    words_shared = len(shared.rstrip(ascii_letters + digits))
    ways = [
        [action[:width] for action in actions],
        [action[words_shared:][:width] for action in actions],
        ["".join(word[0] for word in re.findall(r"[^\W_]+", action))[:width] for action in actions],
        [action[len(shared) :][:width] for action in actions],
        [action[-width:] for action in actions],
    ]
    arrows = [None if (way := direction_of(action)) is None else "↑→↓←"[way] for action in actions]
    ways = [[arrow or sign.strip() for arrow, sign in zip(arrows, signs, strict=True)] for signs in ways]
    return max(ways, key=lambda signs: len(set(signs) - {""}))


def _axis(labels: list[str]) -> list[str]:
    """Whole numbers get their gaps too, so that the chart keeps its shape while it fills."""
    distinct = labels  # if they are no numbers
    try:
        distinct = sorted(labels, key=float)
        low, high = int(distinct[0]), int(distinct[-1])
    except ValueError:
        return distinct
    whole = [*map(str, range(low, high + 1))] if high - low < 2 * len(distinct) else []
    return whole if set(distinct) <= set(whole) else distinct
