"""The picture of the world."""

from mctui.engine.model import END
from mctui.notation import brief, signed
from mctui.ui.pane.panel import Panel
from mctui.ui.pictures import picture_for
from mctui.ui.pictures.base import Clicks
from mctui.ui.view import LabView, Shading
from mctui.ui.widgets.canvas import Page

_SHADED_BY = {
    Shading.VALUE: "value",
    Shading.VISITS: "N of the least tried action",
    Shading.ERROR: "largest error of Q",
}


class WorldPanel(Panel):
    def __init__(self, view: LabView, clicks: Clicks) -> None:
        self.picture, self._clicks = picture_for(view.frame.scenario), clicks
        super().__init__(view)

    def show(self, view: LabView) -> None:
        if view.model is not self.picture.model:
            self.picture = picture_for(view.frame.scenario)
        super().show(view)

    def titles(self) -> tuple[str, str]:
        view = self.view
        if not self.picture.has_shading:
            return "World", ""
        pair = view.focus_pair if view.reveal else None
        return f"{self.picture.name} · {_SHADED_BY[view.shading]}", "" if pair is None else _outcomes(
            view, pair
        )

    def paint(self, page: Page) -> None:
        self.picture.paint(page, self.view, self._clicks)


def _outcomes(view: LabView, pair: int) -> str:
    """What the model says that a pair does."""
    model, span = view.model, view.model.outcomes_of(pair)
    parts = []
    for outcome in sorted(range(span.start, span.stop)[:30], key=lambda it: -model.chance[it])[:6]:
        state = model.next_state[outcome]
        place = model.labels[model.label[outcome]] or ("end" if state == END else model.states[state])
        reward = f" ({signed(model.reward[outcome])})" if model.reward[outcome] else ""
        parts.append(f"{brief(100 * model.chance[outcome], 2)}% {place}{reward}")
    return f"{model.action_name(pair)}: {', '.join(parts)}{', …' * (span.stop - span.start > len(parts))}"
