"""A card game: the hand being played, and the strategy chart filling in."""

import math
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from mctui.engine.model import Ints, Model
from mctui.notation import signed
from mctui.ui.pictures.base import Clicks, Key, WorldPicture, emphasis, return_text, state_mark
from mctui.ui.pictures.board import next_filled
from mctui.ui.view import LabView
from mctui.ui.widgets.canvas import Page, Span, centre, spans_width
from mctui.ui.widgets.palette import Palette
from mctui.ui.widgets.scroll import Scroll
from mctui.worlds.cards import CardsLayout, StrategyChart

_MARGIN, _NARROW_MARGIN, _HEADINGS, _CARD_LINES, _WIDTH_FOR_NUMBERS = 7, 5, 2, 4, 5
_YOURS, _DEALERS, _NO_HAND = "your sum", "dealer's card", -1
_SHORT_AXES = {_YOURS: "you", _DEALERS: "dealer"}
_TITLES = {"hard": ("hard hands: no usable ace", "hard"), "soft": ("soft hands: ace counts as 11", "soft")}


class _Place(NamedTuple):
    """Of a chart's first cell, and the size of each."""

    x: int
    y: int
    width: int
    height: int


class CardsPicture(WorldPicture):
    name, usual_steps = "Strategy", 2

    def __init__(self, model: Model, layout: CardsLayout) -> None:
        super().__init__(model)
        self.layout = layout
        self._charts = _with_low_hands(layout)
        # As last drawn, for the arrow keys.
        self._cells = np.hstack([chart.state_at for chart in self._charts])
        self._scroll = Scroll()

    def wanted_size(self) -> tuple[int, int]:
        return 48, 13

    def used_height(self, width: int, height: int) -> int:
        rows, columns = self._cells.shape
        return (
            height
            if (width - _MARGIN) // columns >= _WIDTH_FOR_NUMBERS or rows > 10
            else min(height, rows + 7)
        )

    def key(self, view: LabView, colours: Palette) -> Key:
        letters = [
            ("H", colours.accent),
            (" hit  ", colours.muted),
            ("s", colours.plain),
            (" stick", colours.muted),
        ]
        if view.tables.mixed_policy is not None:
            chance = [("5", colours.plain), (" or ", colours.muted), ("50%", colours.plain)]
            return [[*chance, (" chance of a hit", colours.muted)], *super().key(view, colours), letters]
        tie = [[("=", colours.plain), (" tie", colours.muted)]] * view.frame.method.is_control
        return [letters, *super().key(view, colours), *tie]

    def neighbour(self, state: int, direction: int) -> int:
        row, column = np.argwhere(self._cells == state)[0].tolist()
        found = next_filled(self._cells, row, column, direction)
        return state if found is None else found

    def paint(self, page: Page, view: LabView, clicks: Clicks) -> None:
        charts = self._charts
        is_turned = len(charts) == 1 and len(charts[0].rows) + _HEADINGS > page.height
        if is_turned:
            totals, cards, states = charts[0].rows, charts[0].columns, charts[0].state_at
            charts = [StrategyChart(_YOURS, cards, totals[::-1], states[::-1].T)]
        elif len(charts) == 1:
            charts = [replace(charts[0], title=_DEALERS)]
        self._cells = np.hstack([chart.state_at for chart in charts])
        rows, columns = charts[0].state_at.shape
        margin = _MARGIN if len(charts) > 1 else _NARROW_MARGIN
        width = max(1, min(7, (page.width + 1 - margin - len(charts)) // (len(charts) * columns)))
        spare = page.height - rows - _HEADINGS
        height = max(1, min(1 + (spare - 1) // rows, 3)) if width >= _WIDTH_FOR_NUMBERS else 1
        spare -= (height - 1) * rows
        hand_lines = _CARD_LINES + 1 if spare > _CARD_LINES else int(spare > 0)
        top, gap = max(0, (spare - hand_lines) // 2), 1 + (width > 2)
        left = max(margin, (page.width + margin + gap - len(charts) * (columns * width + gap)) // 2)
        if hand_lines:
            self._paint_hand(page, view, top, roomy=hand_lines > 1)

        places = np.argwhere(self._cells == view.focus_state)
        shown = self._scroll.visible(rows + min(0, spare), rows, int(places[0, 0]) if len(places) else None)
        y = top + hand_lines + _HEADINGS
        if len(charts) > 1:
            page.put(left - margin, y - 1, "dealer", page.colours.bar)
        totals = charts[0].rows[shown.start : shown.stop]
        _paint_row_names(page, _DEALERS if is_turned else _YOURS, totals, _Place(left, y, width, height))
        for index, chart in enumerate(charts):
            place = _Place(left + index * (columns * width + gap), y, width, height)
            _paint_headings(page, chart, place)
            states = chart.state_at[shown.start : shown.stop]
            self._paint_cells(page, view, states, place)
            page.on_click_at(
                place.x, y, columns * width, len(shown) * height, partial(_click, clicks, states, place)
            )

    def _paint_cells(self, page: Page, view: LabView, states: Ints, place: _Place) -> None:
        colours, (x, y, width, height) = page.colours, place
        numbers, signs = view.state_numbers[states], self._signs(view, width)
        levels = view.shade_levels(numbers).tolist()
        named = {view.live_state, view.picked_state, *view.flipped_states, *view.state_traces}
        for row, (line_states, line_numbers) in enumerate(
            zip(states.tolist(), numbers.tolist(), strict=True)
        ):
            for column, (state, number) in enumerate(zip(line_states, line_numbers, strict=True)):
                if state == _NO_HAND:
                    continue
                sign, shade = signs[state], colours.shades[levels[row][column]][0]
                style, number_style = (
                    shade + (colours.accent if sign == "H" else colours.number),
                    shade + colours.number,
                )
                if view.is_wrong(state):
                    sign, style = sign + "✗" * (width > 1), colours.peril
                    number_style = style
                if state in named and (paper := emphasis(view, state, colours)):
                    sign, style, number_style = (
                        (sign[0] + (state_mark(view, state) or "◂"))[:width],
                        paper,
                        paper,
                    )
                lines = [("", style)] * ((height - 1) // 2) + [(sign, style)]
                has_number = height > 1 and not math.isnan(number)
                lines += [(view.written(number, width - 1) if has_number else "", number_style)] * (
                    height > 1
                )
                for line, (text, ink) in enumerate(lines, y + row * height):
                    page.put(x + column * width, line, centre(text, width), ink)

    def _signs(self, view: LabView, width: int) -> list[str]:
        """By state. A hand that has not been played is blank."""
        tables, model = view.tables, self.model
        hits = np.array(model.actions)[model.pair_action] == self.layout.hit
        chances = model.by_state(np.add, tables.target * hits).tolist()
        if tables.method.is_control:
            between = ["=" if visits else " " for visits in tables.visits.tolist()]
        else:
            between = [_chance_in(width, chance) for chance in chances]
        return [{0: "s", 1: "H"}.get(chance, other) for chance, other in zip(chances, between, strict=True)]

    def _paint_hand(self, page: Page, view: LabView, y: int, roomy: bool) -> None:
        colours, model = page.colours, self.model
        rows = view.scene.rows if view.live_state is not None else ()
        state = int(model.pair_state[rows[0].pair]) if rows else view.picked_state
        if state is None:
            return
        hand = self.layout.hands[state]
        labels = [model.labels[model.label[row.outcome]] for row in rows if row.outcome >= 0 and not row.fold]
        drawn = [_card(label) for label in labels if label.startswith("draws")]
        yours = [f"{'soft ' * hand.soft}{hand.total}", *(drawn if len(drawn) < 5 else ["…", *drawn[-3:]])]
        result = _result(labels[-1], rows[-1].reward, colours) if labels and rows[-1].next_state < 0 else []

        if (step := view.scene.updated) and step in view.returned:
            result += [("  ", colours.plain), (f" {return_text(view, step)} ", colours.tag)]

        if not roomy:
            spans = [
                ("you ", colours.muted),
                (" + ".join(yours), colours.strong),
                ("  dealer ", colours.muted),
            ]
            spans += [(hand.dealer, colours.strong), *result]
            page.write(max(0, (page.width - spans_width(spans)) // 2), y, spans)
            return
        needed = sum(len(card) + 4 for card in (*yours, hand.dealer)) + 4 + spans_width(result)
        x = max(0, min(page.width // 2 - 16, page.width - needed))
        for owner, cards in (("you", yours), ("dealer", [hand.dealer])):
            page.put(x + 1, y, owner, colours.muted)
            for card in cards:
                page.put(x, y + 1, f"╭{'─' * (len(card) + 2)}╮", colours.muted)
                page.put(x, y + 3, f"╰{'─' * (len(card) + 2)}╯", colours.muted)
                x = page.write(
                    x, y + 2, [("│ ", colours.muted), (card, colours.strong), (" │", colours.muted)]
                )
            x += 4
        page.write(x - 4, y + 2, result)


def _with_low_hands(layout: CardsLayout) -> list[StrategyChart]:
    """The low hands go under the first chart. The other charts are empty there."""
    first, *others = layout.whole_charts()
    missing = ((0, len(first.rows) - len(layout.charts[0].rows)), (0, 0))
    return [
        first,
        *(replace(it, state_at=np.pad(it.state_at, missing, constant_values=_NO_HAND)) for it in others),
    ]


def _paint_row_names(page: Page, axis: str, names: list[str], place: _Place) -> None:
    """The axis is named in upright letters, as there is no room beside it."""
    lines = len(names) * place.height
    axis = axis if len(axis) <= lines else _SHORT_AXES[axis]
    for y, letter in enumerate(axis, place.y + max(0, (lines - len(axis)) // 2)):
        page.put(place.x - _NARROW_MARGIN, y, letter, page.colours.bar)
    for row, name in enumerate(names):
        y = place.y + row * place.height + (place.height - 1) // 2
        page.put(place.x - 3, y, f"{name:>2}", page.colours.muted)


def _chance_in(width: int, chance: float) -> str:
    """In per cent, or else in tenths. It is never rounded to never or always."""
    parts, sign = (100, "%") if width > 3 else (10, "")
    return f"{min(max(1, round(parts * chance)), parts - 1)}{sign}"


def _card(label: str) -> str:
    return label.removeprefix("draws ").removesuffix(", bust").replace("red ", "−").replace("black ", "")


def _result(label: str, reward: float, colours: Palette) -> list[Span]:
    word, style = (
        ("win", colours.good) if reward > 0 else ("lose", colours.bad) if reward else ("draw", colours.plain)
    )
    if label.startswith("dealer"):
        return [
            (f" → {label.removeprefix('dealer ')}", colours.strong),
            (f"  {word} {signed(reward)}", style),
        ]
    return [(f"  bust {signed(reward)}", style)]


def _paint_headings(page: Page, chart: StrategyChart, place: _Place) -> None:
    (x, y, width, _), colours = place, page.colours
    room = width * len(chart.columns)
    titles = _TITLES.get(chart.title, (chart.title, chart.title))
    title = next((it for it in (titles[0], titles[0].partition(":")[0]) if len(it) <= room), titles[1])
    page.put(x, y - 2, centre(title, room), colours.bar if title in _SHORT_AXES else colours.strong)
    is_crowded = width < 3 and sum(len(label) > 1 for label in chart.columns) > 1
    for column, label in enumerate(chart.columns):
        if not (is_crowded and column % (4 // width)):
            text = "T" if label == "10" and width < 2 and not is_crowded else label
            page.put(x + column * width, y - 1, centre(text, max(width, len(text))), colours.muted)


def _click(clicks: Clicks, states: Ints, place: _Place, x: int, y: int) -> None:
    if (state := int(states[y // place.height, x // place.width])) != _NO_HAND:
        clicks.clicked_state(state)
