"""Blackjack and Easy21: a chart of the policy beside a surface of the values, as in the textbook."""

import numpy as np

from mctui.engine.space import Floats, Ints
from mctui.figures import colours
from mctui.figures.colours import NO_VALUE, Scale, ink_on
from mctui.figures.drawing import Axis, Label, Mark, Subplot
from mctui.figures.pictures import parts
from mctui.figures.pictures.parts import Picture
from mctui.figures.pictures.surface import surface
from mctui.figures.subject import Subject
from mctui.notation import percent
from mctui.worlds.cards import CardsLayout, StrategyChart

_STICK, _BOTH, _HIT = "#9cc7e8", "#f7f3ea", "#f0a35e"
_CHANCES = Scale(0, 1, (_STICK, _BOTH, _HIT))
_HANDS = {"hard": ", no usable ace", "soft": ", usable ace"}
_DEALER, _PLAYER = "dealer showing", "player sum"


def draw(subject: Subject, layout: CardsLayout) -> Picture:
    model = subject.model
    hits = np.array(model.actions)[model.pair_action] == layout.hit
    hit_chance = np.where(subject.choice_counts > 0, model.by_state(np.add, subject.policy * hits), np.nan)
    scale = Scale.of(np.append(subject.v, [-1, 1]))
    first, *others = layout.whole_charts()
    rows = []
    for chart in [*others, first]:
        policy, values = _policy(subject, chart, hit_chance), _values(subject, chart, scale)
        rows.append([policy, values, *parts.value_bar(subject, scale, 170)])

    entries = [(_HIT, "H: hit"), (_STICK, "S: stick")]
    if (subject.choice_counts > 1).any():
        entries.append((_BOTH, "number: the chance of a hit, in %" if subject.is_mixed else "=: the two tie"))
    entries += [(NO_VALUE, "not played yet")] * bool(np.isnan(hit_chance).any())
    notes = [parts.missing_note(subject, "Gaps in the values"), parts.wrong_note(subject)]
    return Picture([*rows, [parts.key(entries)]], notes)


def _policy(subject: Subject, chart: StrategyChart, hit_chance: Floats) -> Subplot:
    def letter(chance: float) -> str:
        if 0 < chance < 1:
            return percent(chance)[:-1] if subject.is_mixed else "="
        return {0.0: "S", 1.0: "H"}.get(chance, "")

    chances = hit_chance[chart.state_at].round(12)
    texts = [*map(letter, chances.ravel().tolist())]
    panel = _table(chart, _CHANCES.pixels(chances), texts, "Policy", cell_width=17)
    wrong: Ints = np.argwhere(np.isin(chart.state_at, subject.wrong_states))
    panel.marks += parts.wrong_frames(wrong[:, ::-1], 1.2)
    return panel


def _values(subject: Subject, chart: StrategyChart, scale: Scale) -> Subplot:
    values = subject.v[chart.state_at]
    if len(chart.columns) < 3:  # a deck of so few cards makes no surface
        texts = [*map(parts.number_format(subject.v), values.ravel())]
        return _table(chart, scale.pixels(values), texts, "Values", cell_width=44)
    lowest, highest = int(chart.rows[-1]), int(chart.rows[0])
    across = Axis(0, len(chart.columns) - 1, dict(enumerate(chart.columns)), _DEALER)
    totals = range(highest, lowest - 1, -3 if highest - lowest < 12 else -4)
    away = Axis(lowest, highest, {total: str(total) for total in totals}, _PLAYER)
    return surface(values[::-1], across, away, scale, f"Values{_HANDS.get(chart.title, '')}")


def _table(
    chart: StrategyChart, pixels: colours.Pixels, texts: list[str], what: str, cell_width: float
) -> Subplot:
    rows, columns = chart.state_at.shape
    marks: list[Mark] = [parts.cells(pixels)]
    for (row, column), text, fill in zip(
        np.ndindex(rows, columns), texts, colours.names(pixels), strict=True
    ):
        marks.append(Label(column, row, text, 7, ink_on(fill)))
    x = Axis(-0.5, columns - 0.5, dict(enumerate(chart.columns)), _DEALER)
    y = Axis(rows - 0.5, -0.5, dict(enumerate(chart.rows)), _PLAYER)
    title = f"{what}{_HANDS.get(chart.title, '')}"
    return Subplot(cell_width * columns, max(170, 10.5 * rows), x, y, marks, title)
