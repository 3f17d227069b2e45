"""A framed part of the lab that draws a view."""

from mctui.ui.view import LabView
from mctui.ui.widgets.canvas import FRAME_CSS, Canvas, Title


class Panel(Canvas):
    DEFAULT_CSS = f"Panel {{ {FRAME_CSS} }}"

    def __init__(self, view: LabView) -> None:
        super().__init__()
        self.view = view
        self.entitle(*self.titles())

    def titles(self) -> tuple[Title, Title]:
        raise NotImplementedError

    def on_mount(self) -> None:
        self.app.theme_changed_signal.subscribe(self, lambda _: self.entitle(*self.titles()))

    def on_resize(self) -> None:
        self.entitle(*self.titles())

    def show(self, view: LabView) -> None:
        self.view = view
        self.entitle(*self.titles())
        self.redraw()
