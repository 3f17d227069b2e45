"""A puzzle: point at a start, see its path, play it, and take it back."""

from dataclasses import replace

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.timer import Timer

from mctui.course.progress import CourseProgress, record
from mctui.course.puzzles import campaign, generator, narration
from mctui.course.puzzles.attempt import Attempt
from mctui.course.puzzles.puzzle import Puzzle
from mctui.notation import counted, stars
from mctui.ui.course.coach import Button, Coach, CoachText
from mctui.ui.course.puzzles import pointer
from mctui.ui.course.puzzles.board_picture import BoardView, least_size
from mctui.ui.course.puzzles.panels import BoardPanel, NotesPanel
from mctui.ui.screen import BaseScreen
from mctui.ui.widgets.bars import HELP_AND_QUIT, KeyBar, Keys, TitleBar

_SECONDS_A_BEAT = 0.13
_NARROWEST_NOTES, _WIDEST_NOTES = 22, 50


class PuzzleScreen(BaseScreen):
    DEFAULT_CSS = "PuzzleScreen > Horizontal { height: 1fr; }"
    BINDINGS = [
        *(
            Binding(key, f"arrow({direction})", "Aim; again to move on")
            for direction, key in enumerate(("up", "right", "down", "left"))
        ),
        Binding("tab", "cycle(1)", "Next start"),
        Binding("shift+tab", "cycle(-1)"),
        Binding("enter,space", "go", "Play, or go on"),
        Binding("u,backspace", "undo", "Undo"),
        Binding("r", "restart", "Begin again"),
        Binding("h,t", "hint", "Hint"),
        Binding("c", "share", "Copy a line to share"),
    ]
    LEGEND = (
        "\nMake the thick arrows take the best route from S, in as few moves as you can. Par is the fewest "
        "that is possible.\n"
        "A move is a start: a room and a first step. The agent then follows its arrows to an end. "
        "Each step's return, the sum of the rewards from there on, goes into that step's record. "
        "4×2 is a record with Q = 4 from N = 2 returns. "
        "In each room the arrow then turns to the highest Q. A tie keeps the arrow."
    )

    def __init__(self, puzzle: Puzzle) -> None:
        super().__init__()
        self.puzzle, self.attempt, board = puzzle, Attempt(puzzle), puzzle.board
        self.pointed = puzzle.position.arrows[board.start]
        self._shows_result = False  # of the last move, in place of the path that is pointed at
        self._beat: int | None = None  # of the last move's playback
        self._timer: Timer | None = None
        self._hint = ""
        self._title_bar, self._coach, self._key_bar = TitleBar(), Coach(4), KeyBar()
        self._board = BoardPanel(self._board_view(), self._point, self._click)
        self._notes = NotesPanel(self.attempt)

    def compose(self) -> ComposeResult:
        yield from (self._title_bar, Horizontal(self._board, self._notes), self._coach, self._key_bar)

    def on_resize(self) -> None:
        spare = self.size.width - least_size(self.puzzle.board).width
        self._notes.display = spare >= _NARROWEST_NOTES
        self._notes.styles.width = max(_NARROWEST_NOTES, min(spare, self.size.width * 3 // 10, _WIDEST_NOTES))
        self._draw()

    @property
    def _is_over(self) -> bool:
        return self.attempt.is_solved and self._beat is None

    # What is shown

    def _draw(self) -> None:
        puzzle, turns = self.puzzle, self.attempt.turns
        place = campaign.place_of(puzzle)
        self._title_bar.show(puzzle.title, place, " · ".join(narration.rules(puzzle.board)))
        self._board.view = self._board_view()
        self._notes.updates_shown = None if self._beat is None else max(0, self._beat - len(turns[-1].path))
        self._board.redraw()
        self._notes.redraw()
        self._coach.show(self._coach_text())
        self._key_bar.show([*self._footer_keys(), *HELP_AND_QUIT])

    def _board_view(self) -> BoardView:
        board, position = self.puzzle.board, self.attempt.position
        if not self._shows_result:
            return BoardView(board, position, board.path(self.pointed, position.arrows), self.pointed)
        turn, beat = self.attempt.turns[-1], self._beat
        if beat is not None and beat <= len(turn.path):
            places = [board.places[board.actions[turn.path[0]].room]]
            places += [board.actions[action].place for action in turn.path]
            return BoardView(board, turn.before, turn.path[:beat], agent=places[beat])
        updates = turn.updates[: None if beat is None else beat - len(turn.path)]
        records = list(turn.before.records)
        for update in updates:
            records[update.action] = update.after
        shown = turn.before._replace(records=tuple(records))
        view = BoardView(board, shown, turn.path, updated=frozenset(update.action for update in updates))
        if beat is not None:
            return view
        return replace(view, position=turn.after, path=(), turned=frozenset(turn.turned_rooms))

    def _coach_text(self) -> CoachText:
        attempt, puzzle, board = self.attempt, self.puzzle, self.puzzle.board
        moves = len(attempt.turns)
        title = f"Moves {moves} · par {puzzle.par}"
        if self._is_over:
            return self._closing_text()
        if self._beat is not None:
            return CoachText(title, "", [(narration.path_text(board, attempt.turns[-1].path), "accent")])
        if self._hint:
            text = f"Hint: {self._hint}", "good"
        elif attempt.turns:
            text = narration.turn_text(board, attempt.turns[-1]), "plain"
        else:
            text = puzzle.about or narration.rules_in_full(board), "strong"
        path = narration.path_text(board, board.path(self.pointed, attempt.position.arrows))
        buttons = [Button("enter", f"play  {path}", self.action_go)]
        return CoachText(title, narration.route_text(board, attempt.position), [text], buttons)

    def _closing_text(self) -> CoachText:
        attempt, puzzle, won = self.attempt, self.puzzle, self.attempt.score.stars
        title = f"Solved in {counted(len(attempt.turns), 'move')} · par {puzzle.par}"
        if len(attempt.turns) > puzzle.par:
            text = (
                f"That is the best route. It can be done in {counted(puzzle.par, 'move')}: can you see how?"
            )
        elif attempt.saw_a_move:
            text = "You made par with a move that was shown. Come back later for the third star."
        else:
            text = "You made par. Nobody can do it in fewer moves."
        moral = puzzle.moral if len(attempt.turns) == puzzle.par else ""
        buttons = [
            Button("enter", self._onward(), self.action_go),
            Button("r", "try again", self.action_restart),
            Button("c", "copy a line to share", self.action_share),
        ]
        return CoachText(title, "", [(f"{stars(won)}  {text}", "accent"), (moral, "good")], buttons)

    def _onward(self) -> str:
        if campaign.puzzle_after(self.puzzle):
            return "next puzzle"
        return "another puzzle" if generator.is_code(self.puzzle.name) else "back to the map"

    def _footer_keys(self) -> Keys:
        if self._is_over:
            return [("enter", "go on"), ("u", "undo"), ("escape", "map")]
        keys = [("←↑↓→", "aim, move"), ("enter", "play"), ("u", "undo"), ("h", "hint")]
        return [*keys, ("r", "restart"), ("escape", "map")]

    # Playing back a move

    def _next_beat(self) -> None:
        turn = self.attempt.turns[-1]
        if self._beat is not None and self._beat < len(turn.path) + len(turn.updates):
            self._beat += 1
        else:
            self._end_playback()
        self._draw()

    def _end_playback(self) -> None:
        self._beat = None
        if self._timer:
            self._timer.stop()

    # Keys and clicks

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return self.attempt.is_solved if action == "share" else True

    def _point(self, action: int) -> None:
        """The mouse often rests on the start that it has just played, which must not hide the result."""
        if action != self.pointed and self._beat is None:
            self._aim(action)

    def _click(self, action: int) -> None:
        if action == self.pointed and not self.attempt.is_solved:
            self.action_go()
        else:
            self._aim(action)

    def _aim(self, action: int) -> None:
        self._end_playback()
        if not self.attempt.is_solved:
            self.pointed, self._shows_result = action, False
        self._draw()

    def action_arrow(self, direction: int) -> None:
        self._aim(pointer.pressed(self.puzzle.board, self.pointed, direction))

    def action_cycle(self, by: int) -> None:
        self._aim((self.pointed + by) % len(self.puzzle.board.actions))

    def action_go(self) -> None:
        if self._is_over:
            self._go_on()
            return
        self._end_playback()
        if not self.attempt.is_solved:
            self.attempt.play(self.pointed)
            self._hint, self._shows_result, self._beat = "", True, 0
            self._timer = self.set_interval(_SECONDS_A_BEAT, self._next_beat)
            if self.attempt.is_solved:
                self._keep_score()
        self._draw()

    def _keep_score(self) -> None:
        if warning := record(CourseProgress(levels={self.puzzle.key: self.attempt.score})):
            self.app.warn(warning)

    def _go_on(self) -> None:
        puzzle = self.puzzle
        if following := campaign.puzzle_after(puzzle):
            self.replace_with(lambda: PuzzleScreen(following))
        elif generator.is_code(puzzle.name):
            self.replace_with(
                lambda: PuzzleScreen(generator.puzzle_of_code(generator.fresh_code(puzzle.par)))
            )
        elif self.is_active:
            self.app.go_back()

    def action_undo(self) -> None:
        self._end_playback()
        undone, self._hint = self.attempt.undo(), ""
        self._aim(undone.path[0] if undone else self.pointed)

    def action_restart(self) -> None:
        self._end_playback()
        self.attempt.restart()
        self._hint = ""
        self._aim(self.pointed)

    def action_hint(self) -> None:
        if self.attempt.is_solved:
            self.action_restart()
        self._hint, move = self.attempt.next_hint()
        self._aim(self.pointed if move is None else move)

    def action_share(self) -> None:
        """Some terminals refuse the clipboard without a word, so the line is also printed on leaving."""
        line = self.attempt.share_line()
        self.app.copy_to_clipboard(line)
        if line not in self.app.exit_messages:
            self.app.exit_messages.append(line)
        self.app.tell(f"{line}\nSent to the clipboard. It is also printed when you quit.")
