"""What the card games share: hands, strategy charts, and the showdown with the dealer."""

from collections.abc import Mapping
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


def lay_out(hands: list[Hand], titles: Mapping[bool, str]) -> CardsLayout:
    """Charts of the player's total against the dealer's card. `titles` is keyed by `Hand.soft`."""
    state_of = {hand: state for state, hand in enumerate(hands)}
    totals = sorted({hand.total for hand in hands}, reverse=True)
    dealers = list(dict.fromkeys(hand.dealer for hand in hands))
    charts = []
    for soft, title in titles.items():
        states = [[state_of[Hand(total, dealer, soft)] for dealer in dealers] for total in totals]
        charts.append(StrategyChart(title, [str(total) for total in totals], dealers, np.array(states)))
    return CardsLayout(charts, hands)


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
