"""The agent of the Python API: a learner that speaks in names."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from mctui import limits, schema
from mctui.engine.episode import Episode
from mctui.engine.history.replay import Replay
from mctui.engine.history.snapshot import Event, Origin
from mctui.engine.learner import Learner
from mctui.engine.run import Run, refuse_endless
from mctui.engine.scenario import Scenario
from mctui.engine.scripts import read_script
from mctui.engine.views import PairView, PolicyView, StateView
from mctui.errors import InputError, quoted


def fresh_seed() -> int:
    return int.from_bytes(os.urandom(4)) % 1_000_000


def read_seed(seed: object) -> int:
    return fresh_seed() if seed is None else schema.whole_number(seed, "the seed", 0, limits.SEED)


def read_episodes(episodes: object) -> int:
    return schema.whole_number(episodes, "episodes", 0, limits.EPISODES)


def origin_of(scenario: Scenario, seed: object, options: Mapping[str, object]) -> Origin:
    """An opening shows off the scenario's own method, so a run with other options goes without it."""
    return Origin(scenario.method.replace(options), read_seed(seed), opening=not options.keys() - {"gamma"})


class Agent(Learner):
    """Learns a scenario by Monte Carlo. Keyword options override the scenario's method.

    Given a saved run, it goes on where that stopped.
    """

    def __init__(self, scenario: Scenario, seed: int | str | None = None, **options: object) -> None:
        if not isinstance(scenario, Scenario):
            raise InputError(f"expected a scenario, not {quoted(scenario)}. Get one from mctui.load().")
        saved = scenario.saved
        self._course = [*saved.events, *saved.ahead] if saved and seed is None and not options else []
        self._last_run: Run | None = None
        self._has_options = saved is not None or bool(options.keys() - {"gamma"})
        if saved is None:
            super().__init__(scenario, origin_of(scenario, seed, options))
            return
        super().__init__(scenario, Origin(saved.snapshot.method, saved.snapshot.seed, opening=False))
        self.restore(saved.snapshot, saved.events)
        self.origin = saved.origin
        self.change(seed, **options)

    def __repr__(self) -> str:
        return f"<Agent on {self.scenario.name}: {self.episodes:,} episodes, {self.method.summary()}>"

    def journal(self) -> Sequence[Event]:
        """A run that was saved after going back repeats its later events, until it is taken another way."""
        done = len(self.events)
        on_course = done < len(self._course) and self.events == self._course[:done]
        return self._course if on_course and self._course[done].episodes >= self.episodes else self.events

    def onward(self) -> Replay:
        return Replay(self, self.journal())

    def play(self, start: str | Sequence[str] | None = None) -> Episode:
        """Play one episode and learn from it. `start` is a state, or a state and its first action."""
        model = self.model
        if start is None:
            return self.onward().play()
        if (
            not isinstance(start, list | tuple)
            or model.own_name(start, model.state_index) in model.state_index
        ):
            return self.play_from(model.find_state(start), ())
        if len(start) != 2:
            raise InputError(f"start must be a state or (state, action), not {quoted(start)}.")
        return self.play_from(model.find_state(start[0]), [model.find_pair(*start)])

    def learn(self, steps: Iterable[Sequence[Any]], cut: bool = False) -> Episode:
        """Learn from one episode of `(state, action, reward)`. Off-policy, add each action's chance."""
        episode = self.learn_script(read_script(self.model, steps, cut))
        self.origin, self._course = None, []
        return episode

    def run(self, episodes: float | str | None = None) -> "Agent":
        """Play and learn so many more episodes.

        Without a count it takes the scenario's. If neither you nor the scenario has asked for a count or a
        method, it learns by rounds until little is left to gain, and `stop_reason` says why it stopped.
        """
        run = self.plan_run(episodes)
        while not run.is_done:
            run.advance()
        return self

    def plan_run(self, episodes: float | str | None = None) -> Run:
        """What `run` would do, for a caller that has other things to do between batches."""
        scenario = self.scenario
        if episodes is not None:
            self._last_run = Run(self.onward(), read_episodes(episodes))
            return self._last_run
        is_default = not (self._has_options or self.episodes or scenario.asks_for_experiment)
        has_count = scenario.names_episodes and scenario.method.by_rounds
        if is_default or (self.method.by_rounds and not has_count):
            refuse_endless(scenario, self.method.gamma)
        if is_default:
            method = self.method.replace({"improve": "round"})
            self.origin, self.events = Origin(method, self.seed, opening=False), []
            self._adopt(method, self.estimates.chosen)
        self._last_run = Run(self.onward(), None if self.rounds and not has_count else scenario.episodes)
        return self._last_run

    @property
    def stop_reason(self) -> str | None:
        """Why the last `run` stopped: `"settled"`, `"budget"`, or `"episodes"` for a count."""
        return self._last_run.stop_reason if self._last_run else None

    def change(self, seed: int | str | None = None, **options: object) -> None:
        """Use other options, or another seed, from the next episode on. The tables are kept."""
        method = self.method.replace(options)
        self._has_options |= bool(options.keys() - {"gamma"})
        new_seed = self.seed if seed is None else read_seed(seed)
        if method != self.method or new_seed != self.seed:
            self.change_method(method, None if new_seed == self.seed else new_seed)

    @property
    def q(self) -> PairView:
        return self.estimates.q

    @property
    def n(self) -> PairView:
        return self.estimates.n

    @property
    def v(self) -> StateView:
        return self.estimates.v

    @property
    def policy(self) -> PolicyView:
        return self.estimates.policy

    @property
    def standard_error(self) -> PairView | None:
        """Of each Q under first-visit prediction by a plain mean. Other methods have none to trust."""
        errors = self.standard_errors()
        return None if errors is None else PairView(self.model, errors)
