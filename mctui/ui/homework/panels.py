"""The paste screen's scrolling panels: the values, and lines of text."""

from collections.abc import Sequence

from rich.cells import cell_len
from textual.binding import Binding

from mctui.homework.estimate import Estimate
from mctui.homework.paste_report import ReportLine
from mctui.notation import compact, fitted
from mctui.ui.widgets.canvas import FRAME_CSS, Canvas, Page, clip, pad, wrapped
from mctui.ui.widgets.scroll import Scroll

_NUMBER_WIDTH, _COUNT_WIDTH = 8, 4
_NAMES_MEASURED, _WIDTH_FOR_BOTH = 200, 56


class Scroller(Canvas, can_focus=True):
    DEFAULT_CSS = f"Scroller {{ {FRAME_CSS} &:focus {{ border: round $primary; }} }}"
    BINDINGS = [
        Binding("up", "by(-1)"),
        Binding("down", "by(1)"),
        Binding("pageup", "by_page(-1)"),
        Binding("pagedown", "by_page(1)"),
        Binding("home", "by_page(-1000000000)"),
        Binding("end", "by_page(1000000000)"),
    ]

    def __init__(self, title: str, id: str) -> None:
        super().__init__(id=id)
        self._title, self._scroll = title, Scroll()
        self.is_stale = False  # it shows what held before an edit that cannot be read
        self.entitle(title)

    def settle(self, last_top: int) -> int:
        """The first row to show. The frame says whether there is more."""
        top = self._scroll.visible(1, last_top + 1).start
        arrows = "↑" * (top > 0) + "↓" * (top < last_top)
        self.entitle(self._title, "out of date" if self.is_stale else arrows and f"{arrows} more")
        return top

    def action_by(self, rows: int) -> None:
        self._scroll.by(rows)
        self.redraw()

    def action_by_page(self, pages: int) -> None:
        self.action_by(pages * max(1, self.size.height - 1))

    def turn_wheel(self, notches: int) -> None:
        self.action_by(2 * notches)


class LinesPanel(Scroller):
    lines: Sequence[ReportLine] = ()

    def paint(self, page: Page) -> None:
        last_top, room = len(self.lines), page.height
        while last_top and (room := room - len(self.folded(self.lines[last_top - 1], page.width))) >= 0:
            last_top -= 1
        top, y = self.settle(min(last_top, len(self.lines) - 1)), 0
        for line in self.lines[top : top + page.height]:
            for text in self.folded(line, page.width):
                page.put(1, y, text, getattr(page.colours, "faint" if self.is_stale else line.tone))
                y += 1
        if top < last_top and not self._title:  # there is no frame to say so
            page.put(page.width - 1, page.height - 1, "↓", page.colours.accent)

    @staticmethod
    def folded(line: ReportLine, width: int) -> list[str]:
        text = line.text.lstrip()
        indent = " " * min(len(line.text) - len(text), width // 2)
        if cell_len(line.text) <= width - 2:
            return [line.text]
        return [indent + part for part in wrapped(clip(text, 20 * width), width - len(indent) - 2)]


class ValuesPanel(Scroller):
    """Q by pair, then V by state. Only the rows in view are made."""

    result: Estimate | None = None

    def paint(self, page: Page) -> None:
        if self.result is None:
            return
        colours, by_pair, by_state = page.colours, self.result.by_pair, self.result.by_state
        tables = [by_pair, by_state] if by_pair else [by_state]
        side_by_side = by_pair is not None and page.width >= _WIDTH_FOR_BOTH
        sizes = [table.model.pair_count + 1 for table in tables]
        top = self.settle((max(sizes) if side_by_side else sum(sizes)) - page.height)
        x, y = 1, -top
        for table, size in zip(tables, sizes, strict=True):
            model, has_actions = table.model, table is by_pair
            room = (page.width * (3 if has_actions else 2) // 5 if side_by_side else page.width) - 2
            state_width, action_width = self._name_widths(room, has_actions or not side_by_side)
            for row in range(max(0, -y), min(size, page.height - y)):
                if row == 0:
                    cells = "state", "  action" * has_actions, "Q" if has_actions else "V", "N"
                    style = colours.bar + colours.strong
                else:
                    pair = row - 1
                    state, action = model.pair_names(pair)
                    repeats = pair > model.first_pair[model.pair_state[pair]] and y + row > 0
                    best = has_actions and table.chosen[pair]
                    numbers = fitted(table.q_array[pair], _NUMBER_WIDTH - 1, 3), compact(table.n_array[pair])
                    cells = "" if repeats else state, f"{'★' if best else ' '} {action}", *numbers
                    style = colours.good + colours.strong if best else colours.plain
                names = pad(cells[0], state_width) + pad(f" {cells[1]}", action_width)
                text = f"{names}{cells[2]:>{_NUMBER_WIDTH}} {cells[3]:>{_COUNT_WIDTH - 1}}"
                page.write(x, y + row, [(text, colours.faint if self.is_stale else style)])
            x, y = (x + room + 2, y) if side_by_side else (x, y + size)

    @property
    def wanted_height(self) -> int:
        """With its frame, for every row to show."""
        tables = [self.result.by_pair, self.result.by_state] if self.result else []
        sizes = [table.model.pair_count + 1 for table in tables if table]
        return 2 + (max(sizes, default=0) if self.size.width >= _WIDTH_FOR_BOTH else sum(sizes))

    @property
    def wanted_width(self) -> int:
        """With its frame, for no name to be cut short."""
        return sum(self._name_widths(1000, True)) + _NUMBER_WIDTH + _COUNT_WIDTH + 4 if self.result else 0

    def _name_widths(self, room: int, with_actions: bool) -> tuple[int, int]:
        assert self.result is not None
        states = self.result.by_state.model.states
        actions = self.result.by_pair.model.actions if self.result.by_pair else []
        state = max(map(cell_len, ["state", *states[:_NAMES_MEASURED]]))
        action = max(map(cell_len, ["action", *actions[:_NAMES_MEASURED]])) + 3
        action *= with_actions and bool(actions)
        room -= _NUMBER_WIDTH + _COUNT_WIDTH
        state = min(state, max(room - action, room // 2))
        return state, min(action, room - state)
