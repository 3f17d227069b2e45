"""A bundled world as the home screen shows it: a little way into learning."""

from mctui.engine.agent import Agent
from mctui.lab.lab import Lab
from mctui.storage.loading import load
from mctui.ui.pictures import picture_for
from mctui.ui.view import LabView
from mctui.ui.widgets.canvas import Page

# Few enough steps for plain Python, so that Numba need not load.
_STEPS = 1500


class Preview:
    def __init__(self, name: str) -> None:
        scenario = load(name)
        agent = Agent(scenario, seed=0, max_steps=30).learner
        while agent.steps < _STEPS:
            agent.advance(agent.episodes + 50, _STEPS)
        self._view, self._picture = LabView(Lab(agent).frame()), picture_for(scenario)

    def paint(self, page: Page, height: int) -> None:
        if height > 0:
            part = Page(page.width, height, page.colours)
            self._picture.paint(part, self._view, self)
            page.lines[:height] = part.lines

    def clicked_state(self, state: int) -> None:
        """A preview takes no clicks."""

    def clicked_pair(self, pair: int) -> None:
        """A preview takes no clicks."""
