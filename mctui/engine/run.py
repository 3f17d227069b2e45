"""One call of `mctui run` or `Agent.run`: so many episodes, or rounds until they come to a stop."""

import time

from mctui.engine.episode import Recording
from mctui.engine.history.replay import Replay
from mctui.engine.learner import NO_LIMIT
from mctui.engine.method.cap import reached_and_ending
from mctui.engine.model import END
from mctui.engine.scenario import Scenario
from mctui.errors import InputError

# Short enough for Ctrl+C to be noticed at once, long enough for the call to cost nothing.
BATCH_STEPS = 2_000_000


class Run:
    def __init__(self, replay: Replay, episodes: int | None) -> None:
        self._replay, self._learner = replay, replay.learner
        self._first_episode, self._first_step = self._learner.episodes, self._learner.steps
        self._last_episode = NO_LIMIT if episodes is None else self._first_episode + episodes
        self._stops = self._learner.rounds.progress.stops if self._learner.rounds else 0
        self._is_late = False
        self.has_count = episodes is not None
        if episodes is None:
            self._learner.caller.expect_long_run()
        self._budget, self._began = self._learner.budget, time.monotonic()
        self.size = self._budget.steps if episodes is None else episodes

    @property
    def done(self) -> int:
        """The episodes so far or, without a count, the steps."""
        learner = self._learner
        return learner.episodes - self._first_episode if self.has_count else learner.steps - self._first_step

    @property
    def stop_reason(self) -> str | None:
        rounds = self._learner.rounds
        if self.has_count:
            return "episodes" if self.done >= self.size else None
        if rounds and rounds.progress.stops > self._stops:
            return rounds.progress.reason
        # Rounds stop themselves within the budget, unless a single one is too long for that.
        if self._steps_left <= 0:
            return "budget"
        self._is_late = self._is_late or time.monotonic() > self._began + self._budget.seconds
        return "time" if self._is_late else None

    @property
    def is_done(self) -> bool:
        return self.stop_reason is not None

    def advance(self) -> None:
        self._replay.advance(self._last_episode, min(BATCH_STEPS, self._steps_left))

    def record(self, steps: int) -> Recording:
        """As `advance`, by about so many steps, which are kept."""
        return self._replay.record(self._last_episode, min(steps, self._steps_left))

    @property
    def _steps_left(self) -> int:
        if self.has_count:
            return NO_LIMIT
        return self.size * (11 if self._learner.rounds else 10) // 10 - self.done


def refuse_endless(scenario: Scenario, gamma: float) -> None:
    """Learning could never settle where no episode ends and nothing is discounted."""
    if gamma < 1 or scenario.is_live:
        return
    model = scenario.model
    if not (model.next_state[: model.start_outcomes.start] == END).any():
        problem = "this world has no end"
    else:
        reached, ending = reached_and_ending(model, model.uniform_policy, from_anywhere=False)
        if ending[reached].any():
            return
        problem = "no way leads from the start to an end"
    raise InputError(
        f"{scenario.name}: {problem} and gamma is 1, so its returns add up without end. "
        "Give a discount, such as gamma = 0.95 in the file or --gamma 0.95, or give it a way to end."
    )
