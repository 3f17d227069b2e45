"""Blackjack with an infinite deck, as in Sutton and Barto's example 5.1, and as Gymnasium has it."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any, NamedTuple

import msgspec
import numpy as np

from mctui import schema
from mctui.engine.space import Wording
from mctui.errors import InputError, unknown, within
from mctui.worlds import cards
from mctui.worlds.base import CompiledWorld, ScenarioSpec
from mctui.worlds.builder import Outcome, build_model
from mctui.worlds.cards import BUST, DEALER_STICKS, HIT, LIMIT, STICK, CardsLayout, Hand

ACE, FIRST_CHOICE = 1, 12
NAMES = {card: "A" if card == ACE else str(card) for card in range(1, 11)}
_USUAL_DECK = {card: (4 if card == 10 else 1) / 13 for card in NAMES}
_CARDS = {name: card for card, name in NAMES.items()} | {"1": ACE} | dict.fromkeys("JQK", 10)
_CARD_WORDS = {"ACE": "A", "JACK": "J", "QUEEN": "Q", "KING": "K", "T": "10"}

Holding = tuple[int, bool]  # a total, and whether an ace in it counts 11
_NO_CARDS, _NATURAL = (0, False), {ACE, 10}


class BlackjackSpec(ScenarioSpec, kw_only=True):
    deck: dict[str, Any] | None = None


class GymnasiumRules(msgspec.Struct, forbid_unknown_fields=True):
    """The options of Gymnasium's `BlackjackEnv`."""

    sab: bool = False  # a natural wins unless the dealer has one too
    natural: bool = False  # without `sab`, a natural that wins pays 1.5


class _Names(NamedTuple):
    state: Callable[[Hand], str]
    actions: Mapping[str, str]  # for HIT and STICK, in the order of the model's actions


_OUR_NAMES = _Names(
    lambda hand: f"{hand.total},{hand.dealer},{'soft' if hand.soft else 'hard'}", {HIT: HIT, STICK: STICK}
)
_GYMNASIUM_NAMES = _Names(
    lambda hand: f"{hand.total},{_CARDS[hand.dealer]},{int(hand.soft)}", {STICK: "0", HIT: "1"}
)


class _Deck:
    def __init__(self, chances: Mapping[int, float]) -> None:
        self.chances = chances
        self.natural = 2 * chances.get(ACE, 0) * chances.get(10, 0)  # the chance of being dealt one
        self._drawn: dict[tuple[int, Holding], dict[Holding, float]] = {}

    def drawn_up_to(self, least: int, holding: Holding) -> dict[Holding, float]:
        """The chance of each final holding, when cards are drawn until the total is at least `least`."""
        if holding[0] >= least:
            return {holding: 1.0}
        if (least, holding) not in self._drawn:
            finals = self._drawn[least, holding] = defaultdict(float)
            for card, share in self.chances.items():
                for final, chance in self.drawn_up_to(least, _add(holding, card)).items():
                    finals[final] += share * chance
        return self._drawn[least, holding]

    def dealer_totals(self, holding: Holding) -> dict[int, float]:
        totals: dict[int, float] = defaultdict(float)
        for (final, _), chance in self.drawn_up_to(DEALER_STICKS, holding).items():
            totals[final if final <= LIMIT else BUST] += chance
        return totals


def compile_world(spec: BlackjackSpec) -> CompiledWorld:
    with within("deck"):
        deck = _Deck(_USUAL_DECK if spec.deck is None else _read_deck(spec.deck))
    world = _build(deck, _OUR_NAMES, FIRST_CHOICE, _textbook_naturals(deck))
    return replace(world, model=replace(world.model, aliases=gymnasium_names()))


def compile_gymnasium(rules: GymnasiumRules) -> CompiledWorld:
    """Gymnasium's `Blackjack-v1`, where the player also chooses on totals from 4 to 11."""
    deck, naturals = _Deck(_USUAL_DECK), []
    # A natural looks like any other soft 21. If it earns more than those, it cannot share their state.
    if rules.sab:
        naturals = _textbook_naturals(deck)
    elif rules.natural:
        ties = deck.dealer_totals(_NO_CARDS)[LIMIT]
        naturals = [
            Outcome(deck.natural * (1 - ties), reward=1.5, label="natural"),
            Outcome(deck.natural * ties, label="natural, and the dealer has 21"),
        ]
    world = _build(deck, _GYMNASIUM_NAMES, 4, naturals)
    aliases = _spellings(_GYMNASIUM_NAMES, 4) | dict(_GYMNASIUM_NAMES.actions)
    return replace(world, model=replace(world.model, aliases=aliases))


def gymnasium_names() -> dict[str, str]:
    """Our name for each hand and action of Gymnasium's blackjack: `17,10,False` or `17,10,0`, 0 and 1."""
    actions = {number: action for action, number in _GYMNASIUM_NAMES.actions.items()}
    return actions | _spellings(_OUR_NAMES, FIRST_CHOICE)


def _spellings(names: _Names, lowest: int) -> dict[str, str]:
    """The name of each hand, by each way in which Gymnasium's observation of it gets printed."""
    return {
        f"{total},{shown},{flag}": names.state(Hand(total, NAMES[shown], soft))
        for total, shown, soft in product(range(lowest, LIMIT + 1), NAMES, (False, True))
        for flag in (soft, int(soft), str(soft).lower())
    }


def _read_deck(given: Mapping[str, Any]) -> dict[int, float]:
    weights = dict.fromkeys(NAMES, 0.0)
    for key, weight in given.items():
        name = _CARD_WORDS.get(key.strip().upper(), key.strip().upper())
        if name not in _CARDS:
            raise unknown("card", key, [*NAMES.values(), *"JQK"], lambda *_: None)
        weights[_CARDS[name]] += schema.number(weight, f"the weight of {name}", low=0)
    if not (total := sum(weights.values())):
        raise InputError("it has no card. Give each card a weight, as in { A = 1, 2 = 1, 10 = 4 }.")
    return {card: weight / total for card, weight in weights.items() if weight}


def _textbook_naturals(deck: _Deck) -> list[Outcome]:
    return [
        Outcome(deck.natural * (1 - deck.natural), reward=1, label="natural"),
        Outcome(deck.natural * deck.natural, label="both have naturals"),
    ]


def _build(deck: _Deck, names: _Names, lowest: int, naturals: list[Outcome]) -> CompiledWorld:
    """A hand below `lowest` draws by itself. If `naturals` has outcomes, a natural ends at the deal."""

    def state(holding: Holding, shown: int) -> str | None:
        return names.state(Hand(holding[0], NAMES[shown], holding[1])) if holding[0] <= LIMIT else None

    hands, states = [], {}
    for total, shown, soft in product(range(lowest, LIMIT + 1), deck.chances, (False, True)):
        if soft and total < FIRST_CHOICE:
            continue
        hits = [
            cards.draw(chance, NAMES[card], state(_add((total, soft), card), shown))
            for card, chance in deck.chances.items()
        ]
        outcomes = {HIT: hits, STICK: cards.showdown(total, deck.dealer_totals(_add(_NO_CARDS, shown)))}
        hands.append(Hand(total, NAMES[shown], soft))
        states[names.state(hands[-1])] = {name: outcomes[move] for move, name in names.actions.items()}
    deals = [
        Outcome(chance * share, state(holding, shown))
        for holding, chance in sorted(_first_hands(deck, lowest, with_naturals=not naturals).items())
        for shown, share in deck.chances.items()
    ]

    usual = range(FIRST_CHOICE, LIMIT + 1)
    charts = [cards.chart_of(hands, "hard", usual), cards.chart_of(hands, "soft", usual, soft=True)]
    low = [cards.chart_of(hands, "low", range(lowest, FIRST_CHOICE))] if lowest < FIRST_CHOICE else []
    stick_on_20 = [(hand.total >= 20) == (move == STICK) for hand in hands for move in names.actions]
    hand_of, move_of = dict(zip(states, hands, strict=True)), {name: it for it, name in names.actions.items()}
    wording = Wording(partial(_in_words, hand_of), move_of.__getitem__)
    return CompiledWorld(
        replace(build_model(states, naturals + deals), wording=wording),
        CardsLayout(charts, hands, names.actions[HIT], low),
        policies={"stick-on-20": np.array(stick_on_20, float)},
    )


def _in_words(hand_of: Mapping[str, Hand], name: str) -> str:
    total, dealer, soft = hand_of[name]
    return f"{'soft' if soft else 'hard'} {total} vs {dealer}"


def _first_hands(deck: _Deck, lowest: int, with_naturals: bool) -> dict[Holding, float]:
    """The chance of each holding on which the player makes a first choice."""
    hands: dict[Holding, float] = defaultdict(float)
    for first, second in product(deck.chances, repeat=2):
        if with_naturals or {first, second} != _NATURAL:
            for holding, chance in deck.drawn_up_to(lowest, _add(_add(_NO_CARDS, first), second)).items():
                hands[holding] += deck.chances[first] * deck.chances[second] * chance
    return hands


def _add(holding: Holding, card: int) -> Holding:
    total, soft = holding
    hard = total - 10 * soft + card
    return (hard + 10, True) if (soft or card == ACE) and hard + 10 <= LIMIT else (hard, False)
