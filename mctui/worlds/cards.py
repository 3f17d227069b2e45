"""What the card games share: hands, strategy charts, and the showdown with the dealer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mctui.engine.model import Ints
from mctui.worlds.builder import Outcome

HIT, STICK = "hit", "stick"
LIMIT, DEALER_STICKS = 21, 17
BUST = 0  # stands for any total that has gone bust


class Hand(NamedTuple):
    total: int
    dealer: str
    soft: bool = False


@dataclass(frozen=True, eq=False)
class StrategyChart:
    title: str
    rows: list[str]  # the player's totals, highest first
    columns: list[str]  # the dealer's cards
    state_at: Ints  # by row and column


@dataclass(frozen=True, eq=False)
class CardsLayout:
    charts: list[StrategyChart]
    hands: list[Hand]  # by state
    hit: str = HIT  # the name of that action
    low_charts: Sequence[StrategyChart] = ()  # any hands below those of `charts`, which all have one shape

    def whole_charts(self) -> list[StrategyChart]:
        """The charts, with the low hands under those of the first."""
        parts = [self.charts[0], *self.low_charts]
        rows, states = [total for it in parts for total in it.rows], np.vstack([it.state_at for it in parts])
        return [StrategyChart(parts[0].title, rows, parts[0].columns, states), *self.charts[1:]]


def chart_of(hands: list[Hand], title: str, totals: range, soft: bool = False) -> StrategyChart:
    """A chart of these totals of the player's against the dealer's cards."""
    state_of = {hand: state for state, hand in enumerate(hands)}
    dealers = list(dict.fromkeys(hand.dealer for hand in hands))
    states = [[state_of[Hand(total, dealer, soft)] for dealer in dealers] for total in reversed(totals)]
    return StrategyChart(title, [str(total) for total in reversed(totals)], dealers, np.array(states))


def draw(chance: float, card: str, state: str | None) -> Outcome:
    """The outcome of a hit. Without a state to go to, the player is bust."""
    if state is None:
        return Outcome(chance, reward=-1, label=f"draws {card}, bust")
    return Outcome(chance, state, label=f"draws {card}")


def showdown(total: int, dealer_totals: Mapping[int, float]) -> list[Outcome]:
    """The outcomes of a stick, from the chance of each total that the dealer may finish on."""
    return [
        Outcome(chance, reward=(total > final) - (total < final), label=f"dealer {final or 'busts'}")
        for final, chance in sorted(dealer_totals.items())
    ]
