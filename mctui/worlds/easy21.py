"""Easy21, from David Silver's course: black cards add, red cards subtract, and below 1 is bust too."""

import numpy as np

from mctui.worlds import cards
from mctui.worlds.base import CompiledWorld, ScenarioSpec
from mctui.worlds.builder import Outcome, build_model
from mctui.worlds.cards import BUST, DEALER_STICKS, HIT, LIMIT, STICK, CardsLayout, Hand

FACES = range(1, 11)
DECK = dict.fromkeys(FACES, 2 / 30) | {-face: 1 / 30 for face in FACES}


class Easy21Spec(ScenarioSpec, kw_only=True):
    pass


def compile_world(spec: Easy21Spec) -> CompiledWorld:
    hands = [Hand(total, str(shown)) for total in range(1, LIMIT + 1) for shown in FACES]
    dealer_totals = _dealer_totals()
    states = {
        f"{total},{shown}": {HIT: _hits(total, shown), STICK: cards.showdown(total, dealer_totals[shown])}
        for total, shown, _ in hands
    }
    deals = [Outcome(1 / len(FACES) ** 2, f"{total},{shown}") for total in FACES for shown in FACES]
    layout = CardsLayout([cards.chart_of(hands, "sum", range(1, LIMIT + 1))], hands)
    return CompiledWorld(build_model(states, deals), layout)


def _add(total: int, card: int) -> int:
    return total + card if 1 <= total + card <= LIMIT else BUST


def _hits(total: int, shown: str) -> list[Outcome]:
    outcomes = []
    for card, chance in DECK.items():
        after, name = _add(total, card), f"{'black' if card > 0 else 'red'} {abs(card)}"
        outcomes.append(cards.draw(chance, name, None if after == BUST else f"{after},{shown}"))
    return outcomes


def _dealer_totals() -> dict[str, dict[int, float]]:
    """By first card, the chance of each final total."""
    # With red cards the dealer can draw for ever, so the matrix of one draw is raised to a high power.
    # Plain sums give the same bits on every machine, which a linear solve or `@` would not.
    draws = np.zeros((LIMIT + 1, LIMIT + 1))
    for total in range(LIMIT + 1):
        if BUST < total < DEALER_STICKS:
            for card, chance in DECK.items():
                draws[total, _add(total, card)] += chance
        else:
            draws[total, total] = 1
    for _ in range(8):  # squaring 8 times gives 256 draws
        draws = (draws[:, :, None] * draws).sum(axis=1)
    finals = [BUST, *range(DEALER_STICKS, LIMIT + 1)]
    return {str(shown): {final: float(draws[shown, final]) for final in finals} for shown in FACES}
