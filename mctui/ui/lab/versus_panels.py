"""One of two learners side by side: a frame around its world and its last update."""

import math

from rich.cells import cell_len
from rich.text import Text
from textual.geometry import Size

from mctui.notation import brief, counted
from mctui.ui.pane.episode_panel import EpisodePanel, broken_before_arithmetic
from mctui.ui.pane.group import BORDERS, PanelGroup, Places
from mctui.ui.pane.panel import Panel
from mctui.ui.pane.table_panel import TablePanel
from mctui.ui.pane.world_panel import FLIP_CSS, WorldPanel
from mctui.ui.pictures.base import Clicks
from mctui.ui.view import LabView
from mctui.ui.widgets.canvas import Page, wrapped

_WIDTH_FOR_TWO_LINES = 60


class LastUpdatePanel(Panel):
    text = ""

    def titles(self) -> tuple[str, str]:
        return "", ""

    def paint(self, page: Page) -> None:
        view, colours = self.view, page.colours
        style = colours.accent if view.scene.updated and not view.frame.at_rest else colours.plain
        parts = broken_before_arithmetic(self.text or self._before_any_update(), page.width - 2)
        if len(parts) > 1 and cell_len(parts[0]) > page.width - 2:
            parts[0] = parts[0].partition("  N = ")[0]  # the arithmetic needs the other lines
        if cell_len(parts[-1]) > page.width - 2:  # keep what is in brackets on one line
            parts[-1:] = parts[-1].replace(" × (", " ×\n(", 1).split("\n")
        lines = [line for part in parts for line in wrapped(part, page.width - 2)]
        if len(parts) > 1 and len(lines) > page.height:
            del lines[0]  # the arithmetic matters most
        for y, line in enumerate(lines, max(0, page.height - len(lines))):
            page.put(1, y, line, style if self.text else colours.muted)

    def _before_any_update(self) -> str:
        frame, scene, method = self.view.frame, self.view.scene, self.view.frame.method
        if frame.work:
            return f"{counted(frame.steps, 'step')} so far"
        if not scene.rows:
            return "No episode has been played yet."
        if not method.bootstraps:
            return (
                "Waiting for the episode to end…" if scene.agent_state is not None else "The episode is over."
            )
        return (
            f"Waiting for {method.n_steps:,} rewards…"
            if method.n_steps > 1
            else "It updates after each step."
        )


class VersusPanels(PanelGroup):
    """The active panel fills the frame."""

    DEFAULT_CSS = f"""
    VersusPanels {{
        width: 1fr; height: 100%;
        border: round $foreground 25%; border-title-style: bold; border-subtitle-color: $foreground;
        &.-active {{ border: round $primary; }}
        Panel, Panel.-active, WorldPanel.-flipped, WorldPanel.-flipped.-active {{ border: none; }}
        {FLIP_CSS}
    }}
    """
    ROOM_FOR_SEVERAL = Size(10, 6)
    DRAWS_ONLY_THE_VIEW = True

    def __init__(self, view: LabView, clicks: Clicks) -> None:
        self.last_update = LastUpdatePanel(view)
        super().__init__(
            WorldPanel(view, clicks), TablePanel(view, clicks), EpisodePanel(view), self.last_update
        )
        self._titles: object = None

    def wanted_height(self, width: int) -> int:
        picture = self.world.picture
        rows = picture.used_height(width - BORDERS, picture.wanted_size()[1]) + 1  # and its key
        return rows + self._update_lines(width - BORDERS) + BORDERS

    def tab_order(self) -> list[Panel]:
        """A click does not change what is shown."""
        return [self.active]

    def show_next(self) -> None:
        order: list[Panel] = [self.world, self.table, self.episode]
        self.activate(order[(order.index(self.active) + 1) % len(order)])

    def arrange_panels(self, size: Size) -> Places:
        if self.active is self.episode:
            return {self.episode: size.region}
        lines = self._update_lines(size.width)
        if self.active is self.world and self.wanted_height(size.width + BORDERS) > size.height + BORDERS + 1:
            lines = 2
        top, bottom = size.region.split_horizontal(size.height - lines)
        return {self.active: top, self.last_update: bottom}

    def entitle(self, name: str, colour: str) -> None:
        self.set_class(bool(self.view.flipped_states), "-flipped")
        titles = name, self._worth(), colour
        if titles != self._titles:
            self._titles = titles
            self.border_title, self.border_subtitle = Text(name, colour), Text(titles[1])

    @staticmethod
    def _update_lines(width: int) -> int:
        return 2 if width >= _WIDTH_FOR_TWO_LINES else 3

    def _worth(self) -> str:
        """As much as fits."""
        if (live := self.view.live_answer) and live.estimate:
            return f"policy worth ≈ {live.estimate.briefly()}"
        if (answer := self.view.exact_answer) is None:
            return ""
        exact = answer.assessment
        parts = [f"policy worth {brief(exact.policy_value, 3)}"]
        errors = [f"Q error {brief(exact.rms_error, 2)}"] * math.isfinite(exact.rms_error)
        if not self.view.frame.method.is_control:
            parts = errors + parts
        elif exact.policy_value == -math.inf:
            parts += ["may never end", f"best {brief(exact.optimal_value, 3)}"]
        else:
            parts += [f"best {brief(exact.optimal_value, 3)}", *errors]
        while len(parts) > 1 and cell_len(" · ".join(parts)) > self.size.width - 4:
            parts.pop()
        return " · ".join(parts)
