"""The agent of the Python API: a learner behind names and plain arguments."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Self

from mctui import limits, schema
from mctui.engine.episode import Episode
from mctui.engine.estimates import Estimates
from mctui.engine.history.replay import Replay
from mctui.engine.history.snapshot import Origin
from mctui.engine.learners import new_learner, resumed_learner
from mctui.engine.live.evaluation import USUAL_EFFORT, Effort, Evaluator, ValueEstimate, trial_seed
from mctui.engine.live.learner import LiveLearner
from mctui.engine.method import Method
from mctui.engine.model import Model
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
    return Origin(scenario.method_with(options), read_seed(seed), opening=not options.keys() - {"gamma"})


class Agent:
    """Learns a scenario, by Monte Carlo unless `algorithm` says otherwise.

    Args:
        scenario: From `mctui.load`. Given a saved run, the agent goes on where that stopped.
        seed: The same seed gives the same run. Without one a fresh seed is drawn.
        **options: Method options, such as `epsilon=0.1` or `lambda_=0.9`. They override the scenario's.

    Raises:
        InputError: If an option is unknown, or has no meaning beside another.
    """

    def __init__(self, scenario: Scenario, seed: int | str | None = None, **options: object) -> None:
        if not isinstance(scenario, Scenario):
            raise InputError(f"expected a scenario, not {quoted(scenario)}. Get one from mctui.load().")
        scenario, options = scenario.with_policies(options)
        self._last_run: Run | None = None
        self._has_options = scenario.saved is not None or bool(options.keys() - {"gamma"})
        if scenario.saved is None:
            self.learner = new_learner(scenario, origin_of(scenario, seed, options))
        else:
            self.learner = resumed_learner(scenario, scenario.saved, seed is None and not options)
            self.change(seed, **options)

    def __repr__(self) -> str:
        return f"<Agent on {self.scenario.name}: {self.episodes:,} episodes, {self.method.summary()}>"

    # Learning

    def run(self, episodes: float | str | None = None) -> Self:
        """Play and learn, and return the agent.

        Args:
            episodes: How many more. By default it is the scenario's count. If neither you nor the scenario
                has asked for a count or a method, it learns by rounds until little is left to gain.
        """
        run = self.plan_run(episodes)
        while not run.is_done:
            run.advance()
        return self

    def plan_run(self, episodes: float | str | None = None) -> Run:
        """What `run` would do, for a caller that has other things to do between batches."""
        learner, scenario = self.learner, self.scenario
        count = None if episodes is None else read_episodes(episodes)
        if count is None:
            is_default = not (self._has_options or self.episodes or scenario.asks_for_experiment)
            names_rounds_count = scenario.names_episodes and scenario.method.by_rounds
            if is_default or (self.method.by_rounds and not names_rounds_count):
                refuse_endless(scenario, self.method.gamma)
            else:
                count = scenario.episodes
            if is_default and scenario.default_is_rounds:
                method = self.method.replace({"improve": "round"})
                learner.origin, learner.events = Origin(method, self.seed, opening=False), []
                learner.adopt(method, learner.estimates.chosen)
        self._last_run = Run(Replay(learner, learner.journal()), count)
        return self._last_run

    def play(self, start: str | Sequence[str] | None = None) -> Episode:
        """Play one episode, learn from it, and return it.

        Args:
            start: A state, or a state and its first action. By default the method picks the start.
        """
        learner, model = self.learner, self.model
        if start is None:
            return Replay(learner, learner.journal()).play()
        if isinstance(learner, LiveLearner):
            learner.scenario.require_any_start("a start of your own needs")
        if (
            not isinstance(start, list | tuple)
            or model.own_name(start, model.state_index) in model.state_index
        ):
            return learner.play_from(model.find_state(start), ())
        if len(start) != 2:
            raise InputError(f"start must be a state or (state, action), not {quoted(start)}.")
        return learner.play_from(model.find_state(start[0]), [model.find_pair(*start)])

    def learn(self, steps: Iterable[Sequence[Any]], cut: bool = False) -> Episode:
        """Learn from one episode of your own, and return it.

        Args:
            steps: Each is `(state, action, reward)`. Off-policy, add the chance that the action had.
            cut: Whether it was stopped before its end. Temporal differences then leave out its last step.
        """
        episode = self.learner.learn_script(read_script(self.model, steps, cut))
        self.learner.origin = None  # no seed can repeat this run now
        return episode

    def change(self, seed: int | str | None = None, **options: object) -> None:
        """Go on from the same tables in another way, from the next episode on.

        Args:
            seed: A new seed, if any.
            **options: The method options to change.
        """
        self.learner.scenario, options = self.scenario.with_policies(options)
        method = self.scenario.method_with(options, self.method)
        self._has_options |= bool(options.keys() - {"gamma"})
        new_seed = self.seed if seed is None else read_seed(seed)
        if method != self.method or new_seed != self.seed:
            self.learner.change_method(method, None if new_seed == self.seed else new_seed)

    def evaluate(self, episodes: float | str | None = None) -> ValueEstimate:
        """Estimate the policy's value in a live environment, from fresh episodes that teach it nothing.

        Args:
            episodes: How many. By default it is up to 10,000, within about 100,000 steps and five seconds.
        """
        learner = self.learner
        if not isinstance(learner, LiveLearner):
            raise InputError(
                "this world has a table, so `mctui.score(scenario, agent.q)` gives the exact value."
            )
        count = None if episodes is None else schema.whole_number(episodes, "episodes", 1, limits.EPISODES)
        effort = USUAL_EFFORT if count is None else Effort(count)
        return Evaluator(learner.scenario, learner.experience.states).estimate(
            self.estimates, trial_seed(self.seed, self.episodes), effort
        )

    # What it has learned

    @property
    def estimates(self) -> Estimates:
        """All the tables together, as arrays too."""
        return self.learner.estimates

    @property
    def q(self) -> PairView:
        """Action values, as `q[state][action]`. `None` is no estimate."""
        return self.estimates.q

    @property
    def n(self) -> PairView:
        """How many updates each pair has had, as `n[state][action]`."""
        return self.estimates.n

    @property
    def v(self) -> StateView:
        """State values, as `v[state]`."""
        return self.estimates.v

    @property
    def policy(self) -> PolicyView:
        """The actions that the agent takes when it does not explore, as `policy[state]`, a list."""
        return self.estimates.policy

    @property
    def standard_error(self) -> PairView | None:
        """Of each Q under first-visit prediction by a plain mean. Other methods have none to trust."""
        errors = self.learner.standard_errors()
        return None if errors is None else PairView(self.model, errors)

    # Where the run stands

    @property
    def scenario(self) -> Scenario:
        """What is being learned."""
        return self.learner.scenario

    @property
    def model(self) -> Model:
        """The world's table. Its `states` and `actions` name the axes of `np.asarray(agent.q)`."""
        return self.learner.model

    @property
    def method(self) -> Method:
        """Every method option, as an attribute."""
        return self.learner.method

    @property
    def seed(self) -> int:
        """The seed in use, also if it was drawn."""
        return self.learner.seed

    @property
    def episodes(self) -> int:
        """How many have been learned from."""
        return self.learner.episodes

    @property
    def steps(self) -> int:
        """How many those episodes had in all."""
        return self.learner.steps

    @property
    def cut(self) -> int:
        """How many of those episodes were stopped before their end."""
        return self.learner.cut

    @property
    def seconds(self) -> float:
        """The CPU time that learning took, without compiling."""
        return self.learner.seconds

    @property
    def stop_reason(self) -> str | None:
        """Why the last `run` stopped: `"settled"`, `"budget"`, `"time"`, or `"episodes"` for a count."""
        return self._last_run.stop_reason if self._last_run else None
