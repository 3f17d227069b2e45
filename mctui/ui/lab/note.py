"""The note under the episode, which names a trouble and its cure."""

from mctui.lab.advice import Advice, advice
from mctui.ui.lab.exact_values import SOLVED_UNASKED_PAIRS
from mctui.ui.view import LabView


class AdviceNote:
    """It changes only when the run has grown by a fifth, so that there is time to read it."""

    def __init__(self, view: LabView) -> None:
        self.advice: Advice | None = None
        self._view, self._advised_at = view, -1

    @property
    def text(self) -> str:
        found = self.advice
        return (
            f"{found.problem}. {'Press a to try' if found.options else 'Try'} {found.cure}." if found else ""
        )

    def update(self, view: LabView) -> None:
        before, self._view, answer = self._view, view, view.exact_answer
        episodes = answer.episodes if answer else view.scene.finished
        is_outdated = (before.exact_answer and not answer) or view.frame.method != before.frame.method
        if is_outdated or not self._advised_at <= episodes <= 1.2 * self._advised_at:
            awaits_answer = answer is None and view.model.pair_count <= SOLVED_UNASKED_PAIRS
            self._advised_at = -1 if awaits_answer else episodes
            self.advice = None if view.frame.scenario.recorded else _advice_for(view)


def _advice_for(view: LabView) -> Advice | None:
    """Judged by what has happened since the settings last changed."""
    frame, answer = view.frame, view.exact_answer
    tables, exact = (answer.tables, answer.assessment) if answer else (view.tables, None)
    episodes = frame.scene.finished - max(frame.changes, default=0)
    # A live environment's own time limit may be its goal, as it is for a pole that has to stay up.
    return advice(tables, episodes, 0 if frame.changes or frame.scenario.is_live else frame.cut, exact)
