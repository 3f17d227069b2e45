"""Deals a level: its world with the hidden parts shuffled, and what the player may do in it."""

from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from typing import Any

import numpy as np

from mctui import limits, schema
from mctui.course.dice import Dice
from mctui.course.files import MOST_CHOICES, CourseFile, Game
from mctui.course.world import compile_world, learner_after, read_history, read_pair
from mctui.engine.method import Method, spelled
from mctui.engine.model import END, Mask, Model
from mctui.engine.scenario import Scenario, Script
from mctui.engine.solver.assessment import Truth
from mctui.errors import InputError, unknown, within
from mctui.worlds.grid import FLOOR, GridLayout
from mctui.worlds.maps import read_map

_MOST_DIARY_STEPS = 5000
_LONGEST_PAGE = 50


class Control(StrEnum):
    STARTS = "starts"
    DIAL = "dial"
    PAGES = "pages"


@dataclass(frozen=True)
class Dial:
    option: str
    methods: tuple[Method, ...]

    @property
    def name(self) -> str:
        return "ε" if self.option == "epsilon" else self.option.replace("_", " ")

    @property
    def values(self) -> list[object]:
        return [method.as_dict()[self.option] for method in self.methods]

    def label(self, setting: int) -> str:
        return f"{self.name} {spelled(self.values[setting])}"


@dataclass(frozen=True, eq=False)
class Level:
    file: CourseFile
    game: Game
    scenario: Scenario  # with its hidden parts, which only a debrief may show
    seed: int
    history: list[Script]
    starts: tuple[int, ...]  # the pairs that an episode may begin with
    dial: Dial | None
    pages: tuple[Script, ...]

    @property
    def control(self) -> Control:
        return Control.PAGES if self.pages else Control.DIAL if self.dial else Control.STARTS

    @cached_property
    def truth(self) -> Truth:
        return Truth(self.scenario, Method(gamma=self.scenario.gamma))

    @property
    def best_pairs(self) -> Mask:
        return self.truth.optimal.best

    @cached_property
    def repeats_moves(self) -> bool:
        """Whether the same move is often worth making many times."""
        model = self.scenario.model
        has_chance = len(model.outcome_pair) > model.pair_count or bool(model.noise.any())
        return self.control == Control.DIAL or (self.control == Control.STARTS and has_chance)

    def method_at(self, setting: int) -> Method:
        return self.dial.methods[setting] if self.dial else self.scenario.method

    def as_seen(self, met: Mask) -> Scenario:
        """The scenario with the hidden tiles that nobody has stepped on drawn as floor."""
        layout, model = self.scenario.layout, self.scenario.model
        if not self.game.hidden or not isinstance(layout, GridLayout):
            return self.scenario
        unseen = np.isin(layout.marks, self.game.hidden) & ~np.isin(layout.state_at, model.next_state[met])
        return replace(self.scenario, layout=replace(layout, marks=np.where(unseen, FLOOR, layout.marks)))


def deal(file: CourseFile, seed: int) -> Level:
    game, dice = file.game, Dice(f"deal {seed}")
    assert game is not None
    with within(file.name):
        scenario = compile_world(file, file.world)
        with within("[game]"):
            _check(file, game, scenario)
            with within("shuffle"):
                groups = [_pairs_named(scenario, it if isinstance(it, list) else [it]) for it in game.shuffle]
            if game.picture:
                _check_picture(game.picture, scenario.model, groups)
            if game.mirror or groups:
                document = _mirrored(scenario, dice) if game.mirror else _shuffled(scenario, groups, dice)
                scenario = compile_world(file, document)
            with within("starts"):
                starts = _pairs_named(scenario, game.starts) or range(scenario.model.pair_count)
            with within("dial"):
                dial = _read_dial(game.dial, scenario) if game.dial else None
        history = read_history(file, scenario.model, {pair for group in groups for pair in group})
    pages = _diary(scenario, game.pages, dice.below(limits.SEED))
    return Level(file, game, scenario, seed, history, tuple(starts), dial, pages)


def _check(file: CourseFile, game: Game, scenario: Scenario) -> None:
    method, layout = scenario.method, scenario.layout
    if not method.is_control:
        raise InputError("a level scores the learned policy. Leave the world's method.policy at greedy.")
    if game.shuffle and scenario.kind != "table":
        raise InputError("shuffle needs a world of kind table. For a grid, use mirror.")
    if (game.mirror or game.hidden) and not isinstance(layout, GridLayout):
        raise InputError("mirror and hidden need a world of kind grid. For a table, use shuffle.")
    if game.pages and not method.off_policy:
        raise InputError('pages are another\'s play. Set off_policy = "weighted" under [world.method].')
    if game.lead and (method.step_size != "mean" or method.off_policy or "step_size" in game.dial):
        raise InputError("a lead is measured between plain averages. Leave step_size at mean.")
    if isinstance(layout, GridLayout):
        if game.mirror and (layout.wind or game.starts or scenario.policies or file.history):
            raise InputError("a mirror would not turn the wind, starts, policies or history. Leave it out.")
        for mark in game.hidden:
            if mark not in layout.tiles:
                raise unknown("hidden tile", mark, layout.tiles)
            if layout.tiles[mark].then:
                raise InputError(f"the hidden tile {mark} must be one to walk on. Remove its `then`.")


def _check_picture(picture: str, model: Model, groups: list[list[int]]) -> None:
    """A picture must suit the world however it is shuffled."""
    onward = model.next_state[: model.start_outcomes.start]
    if picture == "returns":
        if (onward != END).any():
            raise InputError("picture returns needs every action to end the episode. Leave picture out.")
        return
    is_sure = len(onward) == model.pair_count and model.action_counts.max() <= 2
    is_in_line = is_sure and ((onward == END) | (onward == model.pair_state + 1)).all()
    if not is_in_line or any(len(set(model.pair_state[group])) > 1 for group in groups):
        raise InputError(
            "picture corridor needs at most two actions a state, each sure to end or to lead to the next "
            "state, and shuffled only within their state. Leave picture out."
        )


def _pairs_named(scenario: Scenario, names: list[Any]) -> list[int]:
    """Each name is a pair, or a state that stands for all its pairs."""
    model, pairs = scenario.model, list[int]()
    for name in names:
        pairs += (
            [read_pair(model, name)] if isinstance(name, list) else model.pairs_of(model.find_state(name))
        )
    return list(dict.fromkeys(pairs))


def _shuffled(scenario: Scenario, groups: list[list[int]], dice: Dice) -> dict[str, Any]:
    """The world's document, in which the actions of each group have swapped what they do."""
    states = {name: dict(actions) for name, actions in scenario.document["states"].items()}
    for group in groups:
        names = [scenario.model.pair_names(pair) for pair in group]
        outcomes = dice.shuffled([states[state][action] for state, action in names])
        for (state, action), outcome in zip(names, outcomes, strict=True):
            states[state][action] = outcome
    return {**scenario.document, "states": states}


def _mirrored(scenario: Scenario, dice: Dice) -> dict[str, Any]:
    marks = read_map(scenario.document["map"])[:: 1 - 2 * dice.below(2), :: 1 - 2 * dice.below(2)]
    return {**scenario.document, "map": "\n".join(map("".join, marks.tolist()))}


def _read_dial(table: dict[str, Any], scenario: Scenario) -> Dial:
    (option, values), *others = schema.keyed(table).items()
    if others or not isinstance(values, list) or not 2 <= len(values) <= MOST_CHOICES:
        raise InputError(f"give one option with 2 to {MOST_CHOICES} values, as in epsilon = [0, 0.1, 1].")
    if option in ("gamma", "policy"):
        raise InputError(f"{option} would change what is scored. Choose another option.")
    methods = tuple(scenario.method.replace({option: value}) for value in values)
    for method in methods:
        scenario.base_policy(method)
    return Dial(option, methods)


def _diary(scenario: Scenario, count: int, seed: int) -> tuple[Script, ...]:
    """Episodes of someone who acts at random, no two with the same actions."""
    if not count:
        return ()
    longest = min(scenario.method.max_steps or _LONGEST_PAGE, _LONGEST_PAGE)
    aimless = Method(starts="scenario", epsilon=1, off_policy="weighted", max_steps=longest)
    writer, pages = learner_after((), scenario, aimless, seed), dict[tuple[int, ...], Script]()
    while len(pages) < count and writer.steps < _MOST_DIARY_STEPS:
        episode = writer.play_next()
        pairs, rewards, outcomes = (episode.path[field].tolist() for field in ("pair", "reward", "outcome"))
        chances = episode.notes["chance"].tolist()
        pages.setdefault(tuple(pairs), Script(pairs, rewards, outcomes, chances, episode.cut))
    return tuple(pages[pairs] for pairs in sorted(pages))
