"""A card game: the hand being played, and the strategy chart filling in."""

from functools import partial

import numpy as np

from mctui.engine.model import Ints, Model
from mctui.notation import signed
from mctui.ui.pictures.base import Clicks, WorldPicture, emphasis, is_in_focus, trail_mark
from mctui.ui.pictures.board import next_filled
from mctui.ui.view import LabView
from mctui.ui.widgets.canvas import Page, Span, centre, spans_width
from mctui.ui.widgets.palette import Palette
from mctui.worlds.cards import CardsLayout

_LABEL = 3
_CARD_LINES = 4


class CardsPicture(WorldPicture):
    def __init__(self, model: Model, layout: CardsLayout) -> None:
        super().__init__(model)
        self.layout = layout
        self.name = " and ".join(chart.title for chart in layout.charts).capitalize() + " chart"
        self._upright = np.hstack([chart.state_at for chart in layout.charts])
        self._cells = self._upright  # as last drawn, for the arrow keys

    def wanted_size(self) -> tuple[int, int]:
        return 45, 12

    def neighbour(self, state: int, direction: int) -> int:
        if state not in self._cells:  # a low hand, which the charts leave out
            return int(self._cells[-1, 0])
        row, column = np.argwhere(self._cells == state)[0].tolist()
        found = next_filled(self._cells, row, column, direction)
        return state if found is None else found

    def paint(self, page: Page, view: LabView, clicks: Clicks) -> None:
        charts = self.layout.charts
        rows, columns = charts[0].state_at.shape
        # A chart too tall for the room lies on its side.
        sideways = len(charts) == 1 and rows + 2 > page.height and rows > columns
        if sideways:
            rows, columns = columns, rows
        cell = max(1, min(6, (page.width + 1 - _LABEL - len(charts)) // (len(charts) * columns)))
        roomy = page.height >= rows + 2 + _CARD_LINES + 1
        hand_lines = _CARD_LINES + 1 if roomy else int(page.height >= rows + 2)
        tall = 2 if page.height >= 2 * rows + 2 + hand_lines and cell >= 3 else 1
        top = max(0, (page.height - hand_lines - tall * rows - 1 - roomy) // 2)
        chart_width = columns * cell + 1
        left = max(0, (page.width + 1 - _LABEL - len(charts) * chart_width) // 2)

        if hand_lines:
            self._paint_hand(page, view, top, roomy)
        self._cells = self._upright[::-1].T if sideways else self._upright
        for index, chart in enumerate(charts):
            x, y = left + index * chart_width, top + hand_lines + roomy
            labels = (chart.columns, chart.rows[::-1]) if sideways else (chart.rows, chart.columns)
            states = chart.state_at[::-1].T if sideways else chart.state_at
            if roomy:
                heading = "dealer ↓  your sum →" if sideways else f"{chart.title} ↓  dealer →"
                page.put(x + _LABEL, y - 1, centre(heading, columns * cell), page.colours.muted)
            if index:  # the charts share the first one's row labels
                labels = ([""] * rows, labels[1])
            self._paint_chart(page, view, states, labels, (x, y), (cell, tall))
            react = partial(_click, clicks, states, cell, tall)
            page.on_click_at(x + _LABEL, y + 1, columns * cell, rows * tall, react)

    def _paint_chart(
        self,
        page: Page,
        view: LabView,
        states: Ints,
        labels: tuple[list[str], list[str]],
        corner: tuple[int, int],
        size: tuple[int, int],
    ) -> None:
        (x, y), (cell, tall), colours = corner, size, page.colours
        crowded = cell < 3 and sum(len(label) > 1 for label in labels[1]) > 1
        for column, label in enumerate(labels[1]):
            if not (crowded and column % (4 // cell)):
                text = "T" if label == "10" and cell < 2 and not crowded else label
                page.put(x + _LABEL + column * cell, y, centre(text, max(cell, len(text))), colours.muted)
        levels = view.shade_levels(states).tolist()
        for row, label in enumerate(labels[0]):
            if label:
                page.put(x, y + 1 + row * tall, f"{label:>2}", colours.muted)
            for column, state in enumerate(states[row].tolist()):
                sign, shade = self._sign(view, state), colours.shades[levels[row][column]][0]
                style = shade + (colours.accent if sign == "H" else colours.plain)
                if view.is_wrong(state):
                    sign, style = sign + "✗" * (cell > 1), colours.peril
                if special := emphasis(view, state, colours):
                    mark = "◂" if is_in_focus(view, state) else trail_mark(view, state)
                    sign, style = sign[0] + mark * (cell > 1), special
                number = view.state_numbers[state]
                texts = [sign, "" if cell < 5 or np.isnan(number) else view.written(number, cell - 1)]
                for line in range(tall):
                    page.put(
                        x + _LABEL + column * cell,
                        y + 1 + row * tall + line,
                        centre(texts[line], cell),
                        style,
                    )

    def _sign(self, view: LabView, state: int) -> str:
        tables = view.tables
        chosen = [pair for pair in self.model.pairs_of(state) if tables.chosen[pair]]
        if len(chosen) > 1:
            return "=" if tables.visits[state] else "·"
        return "H" if self.model.action_name(chosen[0]) == self.layout.hit else "s"

    def _paint_hand(self, page: Page, view: LabView, y: int, roomy: bool) -> None:
        colours, model = page.colours, self.model
        rows = view.scene.rows if view.live_state is not None else ()
        state = int(model.pair_state[rows[0].pair]) if rows else view.picked_state
        if state is None:
            page.put(0, y + roomy, centre("H hit   s stick   = either", page.width), colours.muted)
            return
        hand = self.layout.hands[state]
        labels = [model.labels[model.label[row.outcome]] for row in rows if row.outcome >= 0 and not row.fold]
        drawn = [_card(label) for label in labels if label.startswith("draws")]
        yours = [f"{'soft ' * hand.soft}{hand.total}", *(drawn if len(drawn) < 5 else ["…", *drawn[-3:]])]
        result = _result(labels[-1], rows[-1].reward, colours) if labels and rows[-1].next_state < 0 else []

        if not roomy:
            spans = [
                ("you ", colours.muted),
                (" + ".join(yours), colours.strong),
                ("  dealer ", colours.muted),
            ]
            spans += [(hand.dealer, colours.strong), *result]
            page.write(max(0, (page.width - spans_width(spans)) // 2), y, spans)
            return
        x = max(0, page.width // 2 - 16)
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


def _click(clicks: Clicks, states: Ints, cell: int, tall: int, x: int, y: int) -> None:
    clicks.clicked_state(int(states[y // tall, x // cell]))
