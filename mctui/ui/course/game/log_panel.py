"""Where the budget has gone so far, the latest episode last."""

from mctui.course.game.running_level import LevelFrame
from mctui.notation import brief
from mctui.ui.pane.panel import Panel
from mctui.ui.widgets.canvas import Page, pad

_NUMBER, _RETURN = 5, 9


class LogPanel(Panel):
    def titles(self) -> tuple[str, str]:
        return "Log", ""

    def paint(self, page: Page) -> None:
        frame, colours, width = self.view.frame, page.colours, page.width - _NUMBER - _RETURN - 3
        assert isinstance(frame, LevelFrame)
        page.put(0, 0, f"{'#':>{_NUMBER}}  {pad('start', width)}{'return':>{_RETURN}}", colours.muted)
        first = max(0, len(frame.spent) - page.height + 1)
        for y, spending in enumerate(frame.spent[first:], 1):
            start = ", ".join(self.view.model.pair_names(spending.pair))
            start += f" · {frame.dial.label(spending.setting)}" if frame.dial else ""
            x = page.put(0, y, f"{first + y:>{_NUMBER}}  ", colours.muted)
            x = page.put(x, y, pad(start if spending.page is None else f"page {spending.page + 1}", width))
            tone = colours.good if spending.g > 0 else colours.bad if spending.g < 0 else colours.muted
            page.put(x, y, f"{brief(spending.g):>{_RETURN}}", tone)
