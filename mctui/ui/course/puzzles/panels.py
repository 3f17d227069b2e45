"""The board of a puzzle, and the notes beside it."""

from collections.abc import Callable, Iterator

from textual import events
from textual.geometry import Region, Size

from mctui.course.puzzles.attempt import Attempt
from mctui.course.puzzles.narration import number, path_text, rules_in_full, working
from mctui.course.puzzles.turns import Turn
from mctui.ui.course.puzzles.board_picture import BoardPicture, BoardView, least_size, scale_for
from mctui.ui.widgets.canvas import FRAME_CSS, Canvas, Page, Span, spans_width, wrapped
from mctui.ui.widgets.palette import Palette

_ROOMY = 36  # columns in which the notes show each sum
Line = list[Span]


class BoardPanel(Canvas):
    DEFAULT_CSS = "BoardPanel { width: 1fr; height: 100%; }"

    def __init__(self, view: BoardView, point: Callable[[int], None], click: Callable[[int], None]) -> None:
        super().__init__()
        self.view, self._point, self._click = view, point, click
        self._lanes: list[Region] = []

    def paint(self, page: Page) -> None:
        board, size = self.view.board, Size(page.width, page.height)
        # A large board keeps a little way from the edges.
        scale = scale_for(board, size - Size(page.width // 16, page.height // 12)) or scale_for(board, size)
        if scale is None:
            width, height = least_size(board) - size + self.app.size
            advice = f"This puzzle needs a window of at least {width} columns and {height} lines."
            for y, line in enumerate(wrapped(advice, page.width)):
                page.put(0, y, line)
            self._lanes = []
            return
        picture = BoardPicture(self.view, size.region, scale)
        picture.paint(page)
        self._lanes = [picture.lane_area(action) for action in range(len(board.actions))]

    def on_mouse_move(self, event: events.MouseMove) -> None:
        self._pass_on(event, self._point)

    def on_click(self, event: events.Click) -> None:
        self._pass_on(event, self._click)

    def _pass_on(self, event: events.MouseEvent, react: Callable[[int], None]) -> None:
        under = [action for action, lane in enumerate(self._lanes) if lane.contains_point(event.offset)]
        if under:
            react(under[0])


class NotesPanel(Canvas):
    """How to read the board, until there is an episode to show. With room, both, and the moves so far."""

    DEFAULT_CSS = f"NotesPanel {{ {FRAME_CSS} height: 100%; padding: 0 1; }}"

    def __init__(self, attempt: Attempt) -> None:
        super().__init__()
        self._attempt = attempt
        self.updates_shown: int | None = None  # of the last episode, while it is played back

    def paint(self, page: Page) -> None:
        turns, colours, y = self._attempt.turns, page.colours, 0
        episode = [list(self._episode(turns[-1], page))] if turns else []
        moves = [list(self._moves(colours))] if turns and page.width >= _ROOMY else []
        general = [list(self._key(colours)), self._prose("Rules", rules_in_full(self._attempt.board), page)]
        goal = self._prose("Goal", "Make the thick arrows take the best route from S.", page)
        sections = [*episode, *moves, goal, *general]
        if sum(len(lines) + 1 for lines in sections) <= page.height:
            sections = [goal, *general, *moves, *episode]
        for lines in sections:
            if y and y + len(lines) > page.height:
                continue
            for line in lines:
                page.write(0, y, line)
                y += 1
            y += 1

    @staticmethod
    def _prose(heading: str, text: str, page: Page) -> list[Line]:
        lines = [[(line, page.colours.plain)] for line in wrapped(text, page.width)]
        return [[(heading, page.colours.accent)], *lines]

    def _key(self, colours: Palette) -> Iterator[Line]:
        record = ("  4", "its Q") if self._attempt.board.step_size else ("4×2", "Q = 4, N = 2")
        yield [("Key", colours.accent)]
        for sign, style, meaning in (
            ("━━▶", colours.bar, "highest Q"),
            ("──▷", colours.muted, "lower Q"),
            ("┄┄▷", colours.faint, "never tried"),
            (record[0], colours.strong, record[1]),
        ):
            yield [(sign, style), (f" {meaning}", colours.plain)]
        yield [("Tie: arrow stays", colours.plain)]

    def _moves(self, colours: Palette) -> Iterator[Line]:
        yield [("Your moves", colours.accent)]
        for count, turn in list(enumerate(self._attempt.turns, 1))[-6:]:
            yield [(f"{count} ", colours.muted), (path_text(self._attempt.board, turn.path), colours.plain)]

    def _episode(self, turn: Turn, page: Page) -> Iterator[Line]:
        """A line for each step. Returns come in from the last step up, as the agent works them out."""
        board, colours = self._attempt.board, page.colours
        updates = {update.t: update for update in turn.updates[: self.updates_shown]}
        returns, known_from = board.returns(turn.path), min(updates, default=len(turn.path))
        width = max(len("return"), *(len(number(g)) for g in returns))
        yield [("Last episode", colours.accent)]
        yield [(f"   {'return':>{width}}  new Q", colours.muted)]
        for t, action in enumerate(turn.path):
            line = [(f"{board.label(action)} ", colours.strong)]
            line.append((f"{number(returns[t]) * (t >= known_from):>{width}}  ", colours.plain))
            if update := updates.get(t):
                before, after = update.before, update.after
                trend = "▲" if not before.n or after.q > before.q else "▼" if after.q < before.q else "="
                text = working(board, update)
                text = text if spans_width(line) + len(text) + 2 <= page.width else number(after.q)
                tone = {"▲": colours.good, "▼": colours.bad, "=": colours.muted}[trend]
                line += [(f"{trend} ", tone), (text, colours.plain)]
            elif t >= known_from:
                line.append(("repeat", colours.muted))
            yield line
