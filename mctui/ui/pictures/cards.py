"""A card game: the hand being played, and the strategy chart filling in."""

from functools import partial

import numpy as np

from mctui.engine.model import Ints, Model
from mctui.kinds.cards import HIT, CardsLayout
from mctui.notation import signed
from mctui.ui.canvas import Page, Span, centre, spans_width
from mctui.ui.pictures.base import Clicks, Picture, emphasis
from mctui.ui.pictures.board import next_filled
from mctui.ui.view import View

_LABEL = 3
_CARD_LINES = 4


class WorldPicture(Picture):
    def __init__(self, model: Model, layout: CardsLayout) -> None:
        super().__init__(model)
        self.layout = layout
        self._upright = np.hstack([chart.state_at for chart in layout.charts])
        self._cells = self._upright  # as last drawn, for the arrow keys

    def wanted_size(self) -> tuple[int, int]:
        return 47, 12

    def neighbour(self, state: int, direction: int) -> int:
        row, column = np.argwhere(self._cells == state)[0].tolist()
        found = next_filled(self._cells, row, column, direction)
        return state if found is None else found

    def paint(self, page: Page, view: View, clicks: Clicks) -> None:
        charts = self.layout.charts
        rows, columns = charts[0].state_at.shape
        # A chart too tall for the room lies on its side.
        sideways = len(charts) == 1 and rows + 2 > page.height and rows > columns
        if sideways:
            rows, columns = columns, rows
        cell = max(1, min(5, (page.width + 1 - len(charts) * (_LABEL + 1)) // (len(charts) * columns)))
        roomy = page.height >= rows + 2 + _CARD_LINES + 1
        hand_lines = _CARD_LINES + 1 if roomy else int(page.height >= rows + 2)
        tall = 2 if page.height >= 2 * rows + 2 + hand_lines and cell >= 3 else 1
        top = max(0, (page.height - hand_lines - tall * rows - 1 - roomy) // 2)
        chart_width = _LABEL + columns * cell + 1
        left = max(0, (page.width + 1 - len(charts) * chart_width) // 2)

        if hand_lines:
            self._paint_hand(page, view, top, roomy)
        self._cells = self._upright[::-1].T if sideways else self._upright
        for index, chart in enumerate(charts):
            x, y = left + index * chart_width, top + hand_lines + roomy
            labels = (chart.columns, chart.rows[::-1]) if sideways else (chart.rows, chart.columns)
            states = chart.state_at[::-1].T if sideways else chart.state_at
            if roomy:
                across, down = ("your sum", "dealer") if sideways else ("dealer's card", "your sum")
                heading = f"{chart.title}: {down} ↓  {across} →"
                page.put(x + _LABEL, y - 1, centre(heading, columns * cell), page.colours.muted)
            else:
                page.put(x, y, chart.title[:_LABEL].lower() if len(charts) > 1 else "", page.colours.muted)
            self._paint_chart(page, view, states, labels, (x, y), (cell, tall))
            react = partial(_click, clicks, states, cell, tall)
            page.on_click(x + _LABEL, y + 1, columns * cell, rows * tall, react)

    def _paint_chart(
        self,
        page: Page,
        view: View,
        states: Ints,
        labels: tuple[list[str], list[str]],
        corner: tuple[int, int],
        size: tuple[int, int],
    ) -> None:
        (x, y), (cell, tall), colours = corner, size, page.colours
        crowded = cell < 3 and sum(len(label) > 1 for label in labels[1]) > 1
        for column, label in enumerate(labels[1]):
            if not (crowded and column % 2):
                text = "T" if label == "10" and cell < 3 and not crowded else label
                page.put(x + _LABEL + column * cell, y, text.center(cell), colours.muted)
        levels = view.shade_levels(states).tolist()
        for row, label in enumerate(labels[0]):
            page.put(x, y + 1 + row * tall, f"{label:>2}", colours.muted)
            for column, state in enumerate(states[row].tolist()):
                sign, shade = self._sign(view, state), colours.shades[levels[row][column]][0]
                style = shade + (colours.accent if sign == "H" else colours.plain)
                if view.is_wrong(state):
                    sign, style = sign + "✗" * (cell > 1), colours.peril
                if special := emphasis(view, state, colours):
                    sign, style = sign[0] + "◂" * (cell > 1), special
                number = view.state_numbers[state]
                texts = [sign, "" if cell < 5 or np.isnan(number) else view.written(number, cell - 1)]
                for line in range(tall):
                    page.put(
                        x + _LABEL + column * cell,
                        y + 1 + row * tall + line,
                        centre(texts[line], cell),
                        style,
                    )

    def _sign(self, view: View, state: int) -> str:
        tables = view.tables
        chosen = [pair for pair in self.model.pairs_of(state) if tables.chosen[pair]]
        if len(chosen) > 1:
            return "=" if tables.visits[state] else "·"
        return "H" if self.model.action_name(chosen[0]) == HIT else "s"

    def _paint_hand(self, page: Page, view: View, y: int, roomy: bool) -> None:
        colours, model = page.colours, self.model
        rows = view.scene.rows if view.live_state is not None else ()
        state = int(model.pair_state[rows[0].pair]) if rows else view.picked_state
        if state is None:
            legend = [
                ("H", colours.accent),
                (" hit   ", colours.muted),
                ("s", colours.plain),
                (" stick", colours.muted),
            ]
            page.write(max(0, (page.width - spans_width(legend)) // 2), y + roomy, legend)
            return
        hand = self.layout.hands[state]
        labels = [model.labels[model.label[row.outcome]] for row in rows if row.outcome >= 0 and not row.fold]
        drawn = [label.removeprefix("draws ").removesuffix(", bust") for label in labels if "draws" in label]
        yours = [
            f"{'soft ' * hand.soft}{hand.total}",
            *(card.replace("red ", "−").replace("black ", "") for card in drawn[-4:]),
        ]
        dealers = [hand.dealer, *(label.removeprefix("dealer ") for label in labels if "dealer" in label)]
        result: list[Span] = []
        if rows and rows[-1].next_state < 0:
            reward = rows[-1].reward
            word = (
                "bust"
                if labels and labels[-1].endswith(", bust")
                else "win"
                if reward > 0
                else "lose"
                if reward
                else "draw"
            )
            result = [
                (
                    f"  {word} {signed(reward)}",
                    colours.good if reward > 0 else colours.bad if reward else colours.plain,
                )
            ]

        if not roomy:
            spans = [
                ("you ", colours.muted),
                (" + ".join(yours), colours.strong),
                ("  dealer ", colours.muted),
            ]
            spans += [(" → ".join(dealers), colours.strong), *result]
            page.write(max(0, (page.width - spans_width(spans)) // 2), y, spans)
            return
        x = max(0, (page.width - sum(len(card) + 4 for card in yours + dealers) - 14) // 2)
        for owner, cards in (("you", yours), ("dealer", dealers)):
            page.put(x + 1, y, owner, colours.muted)
            start = x
            for card in cards:
                page.put(x, y + 1, f"╭{'─' * (len(card) + 2)}╮", colours.muted)
                page.put(x, y + 3, f"╰{'─' * (len(card) + 2)}╯", colours.muted)
                x = page.write(
                    x, y + 2, [("│ ", colours.muted), (card, colours.strong), (" │", colours.muted)]
                )
            x = max(x, start + 7) + 3
        page.write(x - 3, y + 2, result)


def _click(clicks: Clicks, states: Ints, cell: int, tall: int, x: int, y: int) -> None:
    clicks.clicked_state(int(states[y // tall, x // cell]))
