"""Tables and policies as readable text."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mctui.engine.model import Floats, Mask, Model
from mctui.engine.scenario import Scenario
from mctui.engine.space import Space
from mctui.notation import fitted, percent
from mctui.text_tables import aligned
from mctui.worlds.arrows import arrows
from mctui.worlds.cards import CardsLayout, StrategyChart
from mctui.worlds.grid import ARROWS, GridLayout
from mctui.worlds.racetrack import TrackLayout

MOST_ROWS = 500
_SAMPLE_STATES = 10
_MOST_MAP_SIDE = 40


def pair_table(
    model: Space,
    chosen: Mask,
    columns: Mapping[str, NDArray[Any] | None],
    v: Floats | None = None,
    order: Sequence[int] | None = None,
) -> str:
    """A row for each pair, with a star on the policy's actions. Of a large world a few, starts first."""
    states = range(model.state_count) if order is None else order
    if model.pair_count > MOST_ROWS:
        starts = model.next_state[model.start_outcomes] if isinstance(model, Model) else np.zeros(0)
        is_start = np.isin(np.arange(model.state_count), starts)
        states = (order or np.argsort(~is_start, kind="stable").tolist())[:_SAMPLE_STATES]
    pairs = [pair for state in states for pair in model.pairs_of(state)[:MOST_ROWS]]
    given = {heading: column for heading, column in columns.items() if column is not None}
    rows = [["state", "  action", *given, *["V"] * (v is not None)]]
    for pair in pairs:
        state, action = model.pair_names(pair)
        is_first = pair == model.first_pair[model.pair_state[pair]]
        numbers = [_number(column[pair].item()) for column in given.values()]
        if v is not None:
            numbers.append(_number(v[model.pair_state[pair]].item()) * bool(is_first))
        rows.append([state * bool(is_first), f"{'★' if chosen[pair] else ' '} {action}", *numbers])
    text = aligned(rows, left=2)
    if len(pairs) < model.pair_count:
        text += f"\n… and {model.pair_count - len(pairs):,} more pairs, which --json lists."
    return text


def _number(value: float) -> str:
    return f"{value:,}" if isinstance(value, int) else fitted(value, 12, decimals=4)


def pictures(scenario: Scenario, chosen: Mask, v: Floats, mixed: Floats | None = None) -> list[str]:
    """The policy and the values laid out as the world is, where it has a shape and that fits."""
    drawn, layout = policy_pictures(scenario, chosen, mixed=mixed), scenario.layout
    if drawn and isinstance(layout, GridLayout):
        drawn.append("Value\n" + _grid(layout, lambda state: fitted(v[state].item(), 6)))
    return drawn


def policy_pictures(
    scenario: Scenario, chosen: Mask, wrong: Mask | None = None, mixed: Floats | None = None
) -> list[str]:
    """The policy as a map of arrows or as charts. The `wrong` states get a ✗ before their action.

    `mixed` holds the chances of a mixed policy. Without it, several actions in a state tie.
    """
    model, layout = scenario.model, scenario.layout

    def marked(sign: Callable[[int], str]) -> Callable[[int], str]:
        return lambda state: "✗" * bool(wrong is not None and wrong[state]) + sign(state)

    if isinstance(layout, GridLayout) and max(layout.marks.shape) <= _MOST_MAP_SIDE:
        if mixed is not None and not np.allclose(mixed, model.even_mix(chosen)):
            signs = marked(partial(_arrows_with_chances, layout, model, mixed))
            return ["Policy (with each arrow's chance in %)\n" + _grid(layout, signs)]
        heading = "Policy" + " (a cell's arrows have equal chances)" * (mixed is not None)
        return [f"{heading}\n{_grid(layout, marked(partial(arrows, layout, model, chosen)))}"]
    if isinstance(layout, CardsLayout):
        letter = marked(partial(_letter, layout, model, chosen, mixed))
        both = "= either" if mixed is None else "a number is the chance of a hit in %"
        return [_chart(chart, letter, both) for chart in (*layout.charts, *layout.low_charts)]
    if isinstance(layout, TrackLayout) and wrong is not None and max(layout.marks.shape) <= _MOST_MAP_SIDE:
        cells = layout.marks.copy()
        cells[tuple(layout.cars[wrong, :2].T)] = "✗"
        return ["Track (each cell combines all speeds)\n" + "\n".join(map(" ".join, cells.tolist()))]
    return []


def _arrows_with_chances(layout: GridLayout, model: Model, policy: Floats, state: int) -> str:
    return "".join(
        ARROWS[layout.directions[model.pair_action[pair]]]
        + percent(policy[pair])[:-1] * int(policy[pair] < 1)
        for pair in model.pairs_of(state)
        if policy[pair]
    )


def _letter(layout: CardsLayout, model: Model, chosen: Mask, mixed: Floats | None, state: int) -> str:
    pairs = {model.action_name(pair): pair for pair in model.pairs_of(state) if chosen[pair]}
    if len(pairs) > 1:
        return "=" if mixed is None else percent(mixed[pairs[layout.hit]])[:-1]
    return "H" if layout.hit in pairs else "s"


def _chart(chart: StrategyChart, letter: Callable[[int], str], both: str) -> str:
    rows = [[total, *map(letter, states)] for total, states in zip(chart.rows, chart.state_at, strict=True)]
    heading = f"{chart.title}: your sum by the dealer's card (H hit, s stick, {both})"
    return f"{heading}\n{aligned([['', *chart.columns], *rows], left=0)}"


def _grid(layout: GridLayout, describe: Callable[[int], str]) -> str:
    cells = layout.marks.astype(object)
    for place in map(tuple, np.argwhere(layout.state_at >= 0)):
        cells[place] = describe(int(layout.state_at[place]))
    return aligned(cells.tolist(), left=0)
