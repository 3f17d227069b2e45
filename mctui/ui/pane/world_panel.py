"""The picture of the world."""

from mctui.engine.model import END
from mctui.notation import percent, signed
from mctui.ui.pane.panel import Panel
from mctui.ui.pictures import picture_in
from mctui.ui.pictures.base import Clicks, WorldPicture
from mctui.ui.view import LabView
from mctui.ui.widgets.canvas import Page, Title, joined, spans_width

FLIP_CSS = "&.-flipped, &.-flipped.-active { border: heavy #d63bb4; }"
_CORNERS = 4  # columns of a border that its title cannot use


class WorldPanel(Panel):
    DEFAULT_CSS = f"WorldPanel {{ {FLIP_CSS} }}"

    def __init__(self, view: LabView, clicks: Clicks) -> None:
        self.picture, self._clicks = picture_in(view), clicks
        super().__init__(view)

    def show(self, view: LabView) -> None:
        self.picture = picture_in(view, self.picture)
        self.set_class(bool(view.flipped_states), "-flipped")
        super().show(view)

    def titles(self) -> tuple[Title, Title]:
        view, colours = self.view, self.colours
        key = joined(self.picture.key(view, colours), self.size.width - _CORNERS)
        if view.flipped_states:
            return [(f" {view.scene.headline} ", colours.flipped)], key
        pair = view.focus_pair if view.reveal and self.picture.has_shading else None
        outcomes = "" if pair is None else f" · {_outcomes(view, pair)}"
        return [(self.picture.name, colours.strong), (outcomes, colours.exact)], key

    def paint(self, page: Page) -> None:
        if self.styles.border:
            self.picture.paint(page, self.view, self._clicks)
        else:
            paint_with_key(page, self.picture, self.view, self._clicks)


def paint_with_key(page: Page, picture: WorldPicture, view: LabView, clicks: Clicks) -> None:
    """With no border to write on, the key or a flip's headline gets the last line, if it can be spared."""
    part = page.top_part(page.height - picture.can_spare_a_line(page.width, page.height))
    picture.paint(part, view, clicks)
    headline = [(f" {view.scene.headline} ", page.colours.flipped)]
    spans = headline if view.flipped_states else joined(picture.key(view, page.colours), page.width)
    page.write(max(0, (page.width - spans_width(spans)) // 2), part.height, spans)


def _outcomes(view: LabView, pair: int) -> str:
    """What the model says that a pair does."""
    model, span = view.model, view.model.outcomes_of(pair)
    parts = []
    for outcome in sorted(range(span.start, span.stop)[:30], key=lambda it: -model.chance[it])[:6]:
        state = model.next_state[outcome]
        place = model.labels[model.label[outcome]] or ("end" if state == END else model.state_words(state))
        chance, reward = float(model.chance[outcome]), float(model.reward[outcome])
        facts = ", ".join([percent(chance)] * (chance < 1) + [signed(reward)] * bool(reward))
        parts.append(f"{place} ({facts})" if facts else place)
    parts += ["…"] * (span.stop - span.start > len(parts))
    return f"“{model.action_words(pair)}” leads to {' or '.join(parts)}"
