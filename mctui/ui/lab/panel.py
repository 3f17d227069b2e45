"""A framed part of the lab that draws a view."""

from mctui.ui.view import View
from mctui.ui.widgets.canvas import FRAME_CSS, Canvas


class Panel(Canvas):
    DEFAULT_CSS = f"Panel {{ {FRAME_CSS} }}"

    def __init__(self, view: View) -> None:
        super().__init__()
        self.view = view
        self.entitle(*self.titles())

    def titles(self) -> tuple[str, str]:
        raise NotImplementedError

    def show(self, view: View) -> None:
        self.view = view
        self.entitle(*self.titles())
        self.redraw()
