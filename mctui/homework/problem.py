"""A problem on given episodes: the episodes, the algorithm with its options, and all else that is given."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mctui import limits, schema
from mctui.engine.kernel.layout import END, UNKNOWN
from mctui.engine.method import Method
from mctui.engine.scenario import Scenario
from mctui.engine.space import Space
from mctui.episodes.recorded import Recorded
from mctui.episodes.transitions import Chains, chains_of
from mctui.episodes.typed.sentences import methods_named
from mctui.episodes.typed.splitting import ENDS
from mctui.errors import InputError, quoted, unknown, unknown_name, within
from mctui.homework.answers.matching import read_initial_table
from mctui.homework.keys import Key
from mctui.homework.options import ALGORITHMS, COUNTING, OPTIONS, USES_ALL_ACTIONS
from mctui.notation import brief, counted

SEEN = "seen"


class Approach(NamedTuple):
    """The checked options."""

    algorithm: str
    options: dict[str, object]  # for the Method

    @property
    def is_one_step(self) -> bool:
        """Whether it learns from single transitions, which need not form episodes."""
        return _is_one_step(self.algorithm, Method().replace(self.options))


@dataclass(frozen=True, eq=False)
class Problem:
    recorded: Recorded
    algorithm: str  # as the user named it. Of the method, batch-td and model use only gamma and initial_q.
    method: Method
    initial: Mapping[Key, float] = field(default_factory=dict)
    # By state, besides those seen. None if nobody said which actions there are.
    actions: Mapping[str, Sequence[str]] | None = None
    known_states: frozenset[str] = frozenset()  # a scenario's, which are no ends even if no step leaves them
    remarks: Sequence[str] = ()

    @property
    def is_one_step(self) -> bool:
        return _is_one_step(self.algorithm, self.method)

    @property
    def is_broken(self) -> bool:
        """Whether the algorithm needs whole episodes, and the steps do not follow on from one another."""
        return self.recorded.chain_break is not None and not self.is_one_step

    def require_chain(self) -> None:
        if self.is_broken:
            self.recorded.require_chain()

    @cached_property
    def chains(self) -> Chains:
        # A table that lists every state has zeros for the terminal ones, which stay ends.
        valued = {state for (state, _), value in self.initial.items() if value}
        return chains_of(self.recorded, self.known_states | valued)

    def start_value(self, key: Key) -> float:
        return self.initial.get(key, self.method.initial_q or 0.0)

    def by(self, algorithm: str, **options: object) -> "Problem":
        """The same episodes, discount and starting values, for another algorithm."""
        kept = {"gamma": self.method.gamma, "initial_q": self.method.initial_q}
        named = {} if algorithm in COUNTING else {"algorithm": algorithm}
        return replace(self, algorithm=algorithm, method=Method().replace(kept | named | options))

    def title(self) -> str:
        """Such as `first visit · γ 0.9`."""
        method = self.method
        if self.algorithm in COUNTING:
            name = "batch TD" if self.algorithm == "batch-td" else "estimated model"
            return f"{name} · γ {brief(method.gamma, 8)}"
        if method.algorithm == "sarsa" and (self.algorithm == "td" or not self.recorded.actions):
            return method.summary(with_starts=False).replace(
                method.algorithm_name, method.replace({"policy": "random"}).algorithm_name
            )
        return method.summary(with_starts=False)

    def notes(self) -> list[str]:
        """How the episodes were read, and what was assumed."""
        recorded, gamma = self.recorded, self.method.gamma
        notes = recorded.reading.lines()
        if lines := [*map(str, recorded.sentences)]:
            listed = ", ".join(lines[:8]) + ", …" * (len(lines) > 8)
            notes.append(f"Skipped as text, not episodes: line{'s' * (len(lines) > 1)} {listed}.")
        if gamma in recorded.gammas:
            notes.append(f"γ = {brief(gamma, 8)} is stated with the episodes.")
        elif recorded.gammas:
            stated, used = brief(recorded.gammas[0], 8), brief(gamma, 8)
            notes.append(f"The episodes state γ = {stated}, but {used} was asked for, and is used.")
        return notes + list(self.remarks) + (self._chain_notes() if self.algorithm != "monte-carlo" else [])

    def doubts(self, is_text: bool = True) -> list[str]:
        """Warnings about the episodes, and about an exercise that asks for another method than is used."""
        doubts = list(self.recorded.doubts(self.is_one_step, is_text))
        named = methods_named("\n".join(self.recorded.sentences.values()))
        used = {"algorithm": self.algorithm}
        if self.algorithm == "monte-carlo":
            used["visits"] = self.method.visits
        for option, value in used.items():
            asked = [it for name, it in named if name == option]
            # Sarsa, Q-learning and batch TD are all temporal differences.
            is_a_kind_of_td = "td" in asked and value != "monte-carlo"
            if asked and value not in asked and not is_a_kind_of_td:
                doubts.append(
                    f"the text asks for another method than these values use. Set --{option} to {asked[-1]}."
                )
        return doubts

    def _chain_notes(self) -> list[str]:
        chains, notes = self.chains, []
        if self.is_one_step and len(chains.ends) > len(self.recorded.ends):
            notes.append("Some steps do not follow on from the one before, so each is taken as a transition.")
        finals = self.recorded.next_state[chains.ends - 1][chains.last_state == END] - len(
            self.recorded.states
        )
        ends = [self.recorded.final_states[it] for it in np.unique(finals[finals >= 0]).tolist()]
        if (ends := [it for it in ends if it.lower() not in ENDS]) and not np.any(self.recorded.flagged_ends):
            listed = ", ".join(map(quoted, ends[:5])) + ", …" * (len(ends) > 5)
            notes.append(f"Taken as ends, as no step leaves them: {listed}.")
        if lost := int((chains.last_state == UNKNOWN).sum()):
            notes.append(f"Left out, as the next state is unknown: {counted(lost, 'step')}.")
        if self.method.algorithm == "sarsa" and self.recorded.actions:
            open_ended = zip((chains.last_state >= 0).tolist(), chains.last_action, strict=True)
            if lost := sum(goes_on and action is None for goes_on, action in open_ended):
                notes.append(f"Left out of Q, as the next action is unknown: {counted(lost, 'step')}.")
        return notes


def _is_one_step(algorithm: str, method: Method) -> bool:
    return algorithm != "monte-carlo" and method.n_steps == 1 and method.lambda_ == 0


def read_approach(given: Mapping[str, object]) -> Approach:
    """Refuses options that have no meaning together on given episodes. None is an option not given."""
    options = {key.rstrip("_"): value for key, value in given.items() if value is not None}
    if strange := options.keys() - set(OPTIONS):
        raise unknown("option", min(strange), [*OPTIONS, "layout", "initial", "actions", "scenario"])
    algorithm = re.sub("[ _]", "-", str(options.pop("algorithm", "monte-carlo")).strip().lower())
    if algorithm not in ALGORITHMS:
        raise unknown("algorithm", algorithm, ALGORITHMS)
    if algorithm in COUNTING:
        if useless := sorted(options.keys() - {"gamma", "initial_q"}):
            raise InputError(
                f"{algorithm} counts the transitions and solves for the values, so "
                f"--{useless[0].replace('_', '-')} has no effect on it. Leave it out."
            )
        Method().replace(options)
        return Approach(algorithm, options)
    options["algorithm"] = algorithm
    method = Method().replace(options)
    if method.bootstraps and "step_size" not in options:
        raise InputError(f"{algorithm} needs a step size. Give the α of your problem, as in --step-size 0.5.")
    if method.epsilon and algorithm != "expected-sarsa":
        raise InputError(
            f"the actions are given, so --epsilon has no effect on {algorithm}. Leave it out: only "
            "expected-sarsa uses it."
        )
    return Approach(algorithm, options)


def pose(
    recorded: Recorded,
    approach: Approach,
    initial: object = None,
    actions: str | Iterable[object] | None = None,
    scenario: Scenario | None = None,
) -> Problem:
    """`initial` is in any form that answers may have. `actions` is a list that every state has, or `seen`."""
    algorithm, remarks = approach.algorithm, []
    method = _with_discount(recorded, approach.options, scenario.gamma if scenario else 1.0)
    if algorithm in USES_ALL_ACTIONS and not recorded.actions:
        raise InputError(
            f"{algorithm} needs actions, and these steps have none. Use td for the values of states."
        )
    if scenario and "gamma" not in approach.options and not recorded.gammas:
        remarks.append(f"γ = {brief(method.gamma, 8)} is the scenario's.")
    if algorithm == "expected-sarsa" and "epsilon" not in approach.options:
        remarks.append("No ε was given, so it is 0, and Expected Sarsa is the same as Q-learning.")

    table: dict[Key, float] = {}
    if initial is not None:
        with within("--initial"):
            table, notes = read_initial_table(initial, recorded)
            remarks += notes + _initial_remarks(table, recorded, approach, method)
    states = [*recorded.states, *recorded.final_states, *(state for state, _ in table)]
    by_state, known = None, frozenset[str]()
    if scenario is not None:
        with within(f"in {scenario.name}"):
            by_state = _scenario_actions(scenario.model, recorded, states)
        known = frozenset(by_state)
    if actions is not None:
        with within("--actions"):
            by_state = _listed_actions(actions, recorded, table, states)
    return Problem(recorded, algorithm, method, table, by_state, known, remarks)


def _with_discount(recorded: Recorded, options: Mapping[str, object], gamma: float) -> Method:
    """The discount is that of the options, else the one stated with the episodes, else `gamma`."""
    method = Method(gamma=gamma).replace(options)
    if "gamma" in options or not recorded.gammas:
        return method
    first, *others = dict.fromkeys(recorded.gammas)
    if others:
        both = f"{brief(first, 8)} and {brief(others[0], 8)}"
        raise InputError(f"two discounts are stated, {both}. Choose one with --gamma.")
    with within("the stated discount"):
        return method.replace({"gamma": first})


def _initial_remarks(
    table: Mapping[Key, float], recorded: Recorded, approach: Approach, method: Method
) -> list[str]:
    has_v, has_q = (any((action is None) == of_states for _, action in table) for of_states in (True, False))
    if has_v and approach.algorithm in USES_ALL_ACTIONS:
        if has_q:
            return ["The starting values of V are not used, as V follows from Q."]
        raise InputError(f"{approach.algorithm} starts from Q, not from V. Give values such as Q(A, go)=1.")
    if approach.algorithm in COUNTING:
        return ["Starting values matter only for states that no step leaves."]
    remarks = ["A first step of size 1 overwrites a starting value."] * isinstance(method.step_size, str)
    if has_v != has_q and recorded.actions and approach.algorithm not in USES_ALL_ACTIONS:
        given, other = "VQ" if has_v else "QV"
        remarks.append(
            f"The starting table gives {given}. {other} starts from {brief(method.initial_q or 0)}."
        )
    return remarks


def _listed_actions(
    given: str | Iterable[object], recorded: Recorded, table: Mapping[Key, float], states: Sequence[str]
) -> dict[str, Sequence[str]]:
    if isinstance(given, str):
        if given.strip().lower() == SEEN:
            return {}
        text = given.strip().strip("[]{}")
        parts = re.findall(r"\([^()]*\)|[^,;()]+" if re.search("[,;]", text) else r"\S+", text)
        given = [
            it[1:-1].replace(" ", "") if it[0] == "(" else it.strip(" '\"") for it in parts if it.strip()
        ]
    if not isinstance(given, Iterable) or isinstance(given, Mapping):
        raise InputError(f"expected a list such as up,down or the word seen, not {quoted(given)}.")
    names = dict.fromkeys(schema.name(schema.name_of(it), "the action") for it in given)
    if not recorded.actions:
        raise InputError("these steps have no actions. Leave it out.")
    stated = recorded.next_actions.cells if recorded.next_actions else ()
    for action in [*recorded.actions, *stated, *(action for _, action in table)]:
        if action and action not in names:
            error = unknown_name("action", action, names)
            raise InputError(f"{error} List all the actions, with commas between them.")
    limits.at_most(len(names) * len(states), limits.OUTCOMES, "pairs")
    return dict.fromkeys(states, tuple(names))


def _scenario_actions(world: Space, recorded: Recorded, states: Sequence[str]) -> dict[str, Sequence[str]]:
    """Each state's actions in the world, spelled as the episodes spell them."""
    in_world = dict.fromkeys(world.actions)
    spelled = {world.own_name(action, in_world): action for action in recorded.actions}
    by_state: dict[str, Sequence[str]] = {}
    for state in states:
        if (own := world.own_name(state, world.state_index)) in world.state_index:
            names = map(world.action_name, world.pairs_of(world.state_index[own]))
            by_state[state] = [spelled.get(name, name) for name in names]
    allowed = {(state, action) for state, names in by_state.items() for action in names}
    if by_state.keys() >= set(recorded.states) and allowed.issuperset(recorded.pairs()):
        return by_state
    for episode, steps in enumerate(recorded.episodes()):
        for t, (state, action, _) in enumerate(steps):
            if state not in by_state or (action and (state, action) not in allowed):
                with within(f"episode {recorded.number(episode)}, t = {t}"):
                    world.find_pair(state, action)
    raise InputError("the episodes spell one action in two ways. Choose one of them.")
