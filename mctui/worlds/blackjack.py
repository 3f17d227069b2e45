"""Blackjack as in Sutton and Barto: an infinite deck, and no choice but to hit or stick on 12 to 21."""

from collections import defaultdict
from dataclasses import replace
from functools import cache
from itertools import product

import numpy as np

from mctui.worlds import cards
from mctui.worlds.base import CompiledWorld, ScenarioSpec
from mctui.worlds.builder import Outcome, build_model
from mctui.worlds.cards import BUST, DEALER_STICKS, HIT, LIMIT, STICK, Hand

ACE, FIRST_CHOICE = 1, 12
DECK = {card: (4 if card == 10 else 1) / 13 for card in range(1, 11)}
NAMES = {card: "A" if card == ACE else str(card) for card in DECK}

Holding = tuple[int, bool]  # a total, and whether an ace in it counts 11


class BlackjackSpec(ScenarioSpec, kw_only=True):
    pass


def compile_world(spec: BlackjackSpec) -> CompiledWorld:
    hands, states = [], {}
    for total in range(FIRST_CHOICE, LIMIT + 1):
        for shown in DECK:
            finals = _drawn_up_to(DEALER_STICKS, _add((0, False), shown))
            dealer_totals: dict[int, float] = defaultdict(float)
            for (final, _), chance in finals.items():
                dealer_totals[final if final <= LIMIT else BUST] += chance
            for soft in (False, True):
                hands.append(Hand(total, NAMES[shown], soft))
                hits = [
                    cards.draw(chance, NAMES[card], _state(_add((total, soft), card), shown))
                    for card, chance in DECK.items()
                ]
                states[_name(hands[-1])] = {HIT: hits, STICK: cards.showdown(total, dealer_totals)}
    sticks = np.array([hand.total >= 20 for hand in hands])
    return CompiledWorld(
        replace(build_model(states, _deals()), aliases=gymnasium_names()),
        cards.lay_out(hands, {False: "hard", True: "soft"}),
        policies={"stick-on-20": np.column_stack([~sticks, sticks]).ravel().astype(float)},
    )


def gymnasium_names() -> dict[str, str]:
    """Our name for each hand and action of Gymnasium's blackjack: `17,10,False` or `17,10,0`, 0 and 1."""
    names = {"0": STICK, "1": HIT}
    for total, shown, soft in product(range(FIRST_CHOICE, LIMIT + 1), DECK, (False, True)):
        for flag in (soft, int(soft), str(soft).lower()):
            names[f"{total},{shown},{flag}"] = _name(Hand(total, NAMES[shown], soft))
    return names


def _name(hand: Hand) -> str:
    return f"{hand.total},{hand.dealer},{'soft' if hand.soft else 'hard'}"


def _state(holding: Holding, shown: int) -> str | None:
    total, soft = holding
    return _name(Hand(total, NAMES[shown], soft)) if total <= LIMIT else None


def _add(holding: Holding, card: int) -> Holding:
    total, soft = holding
    hard = total - 10 * soft + card
    return (hard + 10, True) if (soft or card == ACE) and hard + 10 <= LIMIT else (hard, False)


@cache
def _drawn_up_to(least: int, holding: Holding) -> dict[Holding, float]:
    """The chance of each final holding, when cards are drawn until the total is at least `least`."""
    if holding[0] >= least:
        return {holding: 1.0}
    finals: dict[Holding, float] = defaultdict(float)
    for card, share in DECK.items():
        for final, chance in _drawn_up_to(least, _add(holding, card)).items():
            finals[final] += share * chance
    return finals


def _deals() -> list[Outcome]:
    """The outcomes of the deal. A natural (an ace and a ten) needs no decision, so it ends the game."""
    natural = 2 * DECK[ACE] * DECK[10]
    deals = [
        Outcome(natural * (1 - natural), reward=1, label="natural"),
        Outcome(natural * natural, label="both have naturals"),
    ]
    openings: dict[Holding, float] = defaultdict(float)
    for first in DECK:
        for second in DECK:
            if {first, second} != {ACE, 10}:
                dealt = _add(_add((0, False), first), second)
                for holding, chance in _drawn_up_to(FIRST_CHOICE, dealt).items():
                    openings[holding] += DECK[first] * DECK[second] * chance
    return deals + [
        Outcome(chance * share, _state(holding, shown))
        for holding, chance in sorted(openings.items())
        for shown, share in DECK.items()
    ]
