"""Makes the kind of learner that a scenario needs."""

from mctui.engine.history.snapshot import Origin, SavedRun
from mctui.engine.learner import Learner
from mctui.engine.live.experience import Experience
from mctui.engine.live.learner import LiveLearner
from mctui.engine.live.scenario import LiveScenario
from mctui.engine.scenario import Scenario


def new_learner(scenario: Scenario, origin: Origin, experience: Experience | None = None) -> Learner:
    """Given the `experience` of a run in a live environment, it replays that run."""
    if isinstance(scenario, LiveScenario):
        return LiveLearner(scenario, origin, experience)
    return Learner(scenario, origin)


def resumed_learner(scenario: Scenario, saved: SavedRun, repeats_later_events: bool = True) -> Learner:
    now, experience = saved.snapshot, None
    if isinstance(scenario, LiveScenario) and saved.experience and now.counters.live:
        experience = Experience.restored(scenario, saved.experience, now.counters.live.answers)
    learner = new_learner(scenario, Origin(now.method, now.seed, opening=False), experience)
    learner.resume(saved, repeats_later_events)
    return learner
