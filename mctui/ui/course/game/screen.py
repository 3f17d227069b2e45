"""A round of a level, from its story to its debrief."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from textual.app import ComposeResult
from textual.binding import Binding

from mctui.course.files import LEVELS, CourseFile, open_course_file
from mctui.course.game import wilds
from mctui.course.game.debrief import Debrief
from mctui.course.game.level import Control, Level, deal
from mctui.course.game.luck import Luck, luck_of
from mctui.course.game.running_level import LevelFrame, RunningLevel
from mctui.course.progress import CourseProgress, LevelScore, read_progress
from mctui.engine.agent import fresh_seed
from mctui.engine.method import spelled
from mctui.notation import brief, stars
from mctui.ui.background import in_background
from mctui.ui.course.coach import Button, Coach, CoachText
from mctui.ui.course.game.debrief_panel import DebriefPanel, RoundResult, star_targets
from mctui.ui.course.game.diary import DiaryPicture
from mctui.ui.course.game.log_panel import LogPanel
from mctui.ui.course.game.pictures import own_picture
from mctui.ui.course.panels import CoursePanels
from mctui.ui.course.shared import COURSE_KEYS, COURSE_LEGEND, import_solver_ahead, save_progress
from mctui.ui.course.starts import StartPicker
from mctui.ui.pane.pane import Pane, PaneHooks
from mctui.ui.pane.screen import PaneScreen
from mctui.ui.pictures import picture_for
from mctui.ui.pictures.base import DOWN, LEFT, RIGHT, UP
from mctui.ui.view import Cursor
from mctui.ui.widgets.bars import HELP_AND_QUIT, Keys
from mctui.ui.widgets.canvas import bar

_MOST_PIPS, _METER = 40, 12
_WAYS = [("w", "up", UP), ("a", "left", LEFT), ("s", "down", DOWN), ("d", "right", RIGHT)]


class LevelScreen(PaneScreen[RunningLevel, LevelFrame]):
    BINDINGS = [
        *COURSE_KEYS,
        Binding("enter", "go", "Play, or go on"),
        *(Binding(key, f"set_off({way})", "Start here, going that way") for key, _, way in _WAYS),
        Binding("p", "play_on", "Play on with this setting"),
        Binding("space", "hurry", "Skip the playback"),
        Binding("0", "number(10)"),
        Binding("h", "hand_in", "Hand the policy in"),
        Binding("t", "tip", "Tip on or off"),
        Binding("r", "retry", "Retry"),
    ]
    LEGEND = COURSE_LEGEND
    pane: Pane[CoursePanels]

    def __init__(self, level: Level, earlier: Sequence[LevelScore] = (), is_practice: bool = False) -> None:
        """`earlier` holds the scores of this game's rounds so far. Practice leaves the best score alone."""
        super().__init__(RunningLevel(level))
        self.level, self._rounds, self._round = level, list(earlier), len(earlier) + 1
        self._shows_tip, self._is_practice = False, is_practice
        self.pane = Pane(self.frame, partial(CoursePanels, log=LogPanel), PaneHooks(self.redraw, self._start))
        self._picker = StartPicker(self.pane, level.starts)
        self.coach, self.debrief_panel = Coach(3), DebriefPanel()
        self._diary = DiaryPicture(level, self._open_page) if level.pages else None
        self._choose_picture(self._diary)

    @classmethod
    def of(
        cls, file: CourseFile, earlier: Sequence[LevelScore] = (), is_practice: bool = False
    ) -> "LevelScreen":
        return cls(deal(file, fresh_seed()), earlier, is_practice)

    def compose(self) -> ComposeResult:
        yield from (self.title_bar, self.pane.panels, self.coach, self.debrief_panel, self.key_bar)

    def on_mount(self) -> None:
        self.call_after_refresh(import_solver_ahead)

    def on_resize(self) -> None:
        self.redraw()

    def _start(self, pair: int) -> None:
        self.send(lambda level: level.take(pair))

    @property
    def _depth(self) -> int:
        """The depth of a world of the wilds, or 0 for a level."""
        file = self.level.file
        return wilds.depth_of(file.name) if wilds.is_code(file.name) else 0

    @property
    def _has_won(self) -> bool:
        return bool(self._rounds[-1].stars) and not self._is_practice

    # What is shown

    def _choose_picture(self, diary: DiaryPicture | None = None) -> None:
        seen, panels = self.frame.scenario, self.pane.panels
        own = own_picture(self.level, seen)
        panels.world.picture = diary or own or picture_for(seen)
        panels.needs_table = bool(diary) or own is None

    def frame_changed(self) -> None:
        self.pane.set_frame(self.frame)
        if debrief := self.frame.debrief:
            if len(self._rounds) < self._round:
                self._open_debrief(debrief)
            self.pane.view = replace(self.view, exact_answer=debrief.exact_answer, reveal=True)

    def complete_views(self) -> None:
        self._picker.keep_cursor_in_list()

    def draw(self) -> None:
        self.title_bar.show(*self._headings())
        self.key_bar.show([*self._footer_keys(), *HELP_AND_QUIT])
        self.pane.draw()
        self.coach.show(self._coach_text())

    def _open_debrief(self, debrief: Debrief) -> None:
        game, key = self.level.game, self.level.file.key
        self._rounds.append(debrief.score)
        self.app.clear_notifications()
        is_record = False
        if self._round == game.rounds and not self._is_practice:
            score, best = min(self._rounds), read_progress().levels.get(key)
            is_record = best is not None and score > best
            save_progress(self, CourseProgress(levels={key: score}))
        self.debrief_panel.show(RoundResult(debrief, game, tuple(self._rounds), is_record))
        self.coach.display = False
        self._choose_picture()
        self.pane.panels.hide_episode()
        in_background(
            self, "luck", partial(luck_of, self.level, self.frame.spent), self._tell_luck, self.app.warn
        )

    def _tell_luck(self, luck: Luck | None) -> None:
        if luck:
            self.debrief_panel.add_verdict(luck.verdict(has_won=self._rounds[-1].stars == 3))

    def _headings(self) -> tuple[str, str, str]:
        file, game, method = self.level.file, self.level.game, self.frame.method
        parts = [f"level {LEVELS.index(file.key) + 1} of {len(LEVELS)}"] if file.key in LEVELS else []
        if game.rounds > 1:
            parts.append(f"round {self._round} of {game.rounds}, the worst counts")
        parts += ["practice"] * self._is_practice
        step = method.step_size
        rules = [f"step size {spelled(step)}"] * (step != "mean") + [f"γ {brief(method.gamma)}"]
        return file.title, " · ".join(parts), " · ".join(rules)

    def _footer_keys(self) -> Keys:
        last = [("r", "retry"), ("escape", "map")]
        if self.frame.debrief:
            return [("enter", self._onward()), last[0], ("tab", "panels"), *last[1:]]
        keys = {
            Control.STARTS: self._start_keys(),
            Control.DIAL: [("←→", "set"), ("enter", "play")],
            Control.PAGES: [("←↑↓→", "page"), ("enter", "open")],
        }[self.level.control]
        keys = [*keys, *[("p", "play on")] * self.level.repeats_moves] * bool(self.frame.left)
        return [*keys, ("h", "hand in"), ("t", "tip"), *(it for it in last if it[0] not in dict(keys))]

    def _start_keys(self) -> Keys:
        if self._picker.is_on_a_map and not self.view.cursor.on_actions:
            return [("←↑↓→", "move"), ("wasd", "start")]
        if self.level.game.picture == "corridor":
            return [("←↑↓→", "select"), ("enter", "start")]
        return self._picker.footer_keys()

    def _onward(self) -> str:
        if self._round < self.level.game.rounds:
            return "next round"
        if self._depth:
            return "a larger world" if self._has_won else "another world"
        return "next level" if self.level.file.key in LEVELS else "map"

    def _coach_text(self) -> CoachText:
        frame, game = self.frame, self.level.game
        budget = frame.left + frame.used
        lit = math.ceil(frame.left * min(1, _MOST_PIPS / budget))
        pips = "●" * lit + "○" * (min(budget, _MOST_PIPS) - lit)
        count = f"{'Pages' if game.pages else 'Episodes'} left: {frame.left:,}"
        title = f"{count}  {pips}"
        title += "".join(f"  round {n} {stars(it.stars)}" for n, it in enumerate(self._rounds, 1))
        if frame.lead is not None:
            shown = brief(math.floor(frame.lead * 10) / 10 if math.isfinite(frame.lead) else frame.lead)
            proof = "✓ proven" if frame.lead >= game.lead else f"{brief(game.lead)} needed"
            meter = bar(min(1, frame.lead / game.lead), _METER).ljust(_METER, "┄")
            title = f"{count}  Lead {meter} {shown} standard errors, {proof}"
        text = (f"Tip: {game.tip}", "good") if self._shows_tip and game.tip else (game.goal, "strong")
        if frame.stop_reason and frame.left and not self._shows_tip:
            text = f"Stopped, because {frame.stop_reason}. Play on, change your move, or hand in.", "good"
        return CoachText(title, f"Policy's value: {star_targets(game)}", [text], self._buttons())

    def _buttons(self) -> list[Button]:
        frame, dial = self.frame, self.level.dial
        if not frame.left:
            return [
                Button("", f"No {'pages' if self._diary else 'episodes'} are left.", tone="accent"),
                Button("h", "hand in", self.action_hand_in),
            ]
        if frame.is_playing_on:
            return [Button("", "Playing on.", tone="accent"), Button("space", "stop", self.action_hurry)]
        if dial:
            values = [
                Button(
                    "",
                    f"[{spelled(value)}]" if number == frame.setting + 1 else f" {spelled(value)} ",
                    partial(self.action_number, number),
                    "cursor" if number == frame.setting + 1 else "plain",
                )
                for number, value in enumerate(dial.values, 1)
            ]
            return [
                Button("", f"{dial.name}:", tone="accent"),
                *values,
                Button("  enter", "play", self.action_go),
                Button(" p", "play on", self.action_play_on),
            ]
        if self._diary and any(it.page == self._diary.picked for it in frame.spent):
            return [Button("", f"Page {self._diary.picked + 1} is open. Move to another.", tone="accent")]
        if self._diary:
            return [Button("", f"Open page {self._diary.picked + 1}?", self.action_go, "accent")]
        if prompt := self._picker.way_to():
            return prompt
        if self._picker.is_on_a_map and not self.view.cursor.on_actions:
            state, _ = self.view.model.pair_names(self.pane.cursor_pair)
            return [
                Button("", f"Arrows move. Start in {state}:", tone="accent"),
                *(Button(key, name, partial(self.action_set_off, way)) for key, name, way in _WAYS),
            ]
        return self._picker.buttons()

    # Keys and clicks

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "set_off":
            return self._picker.is_on_a_map and self.view.is_manual
        if action == "play_on":
            return self.level.repeats_moves and self.frame.debrief is None
        if action in ("hand_in", "tip", "hurry"):
            return self.frame.debrief is None
        return True

    def action_arrow(self, direction: int) -> None:
        if self.level.game.picture == "corridor" and self.view.is_manual:
            self._move_in_corridor(direction)
        elif self.frame.debrief or self.level.control == Control.STARTS:
            self._picker.press_arrow(direction)
        elif self._diary:
            self._diary.move(direction)
            self.redraw()
        else:
            self.send(lambda level: level.turn_dial(1 if direction in (RIGHT, DOWN) else -1))

    def _move_in_corridor(self, direction: int) -> None:
        """Up and down pick the door on that side. Left and right go to the next room."""
        rooms, pair = self.view.model.pair_state, self.view.cursor.pair
        order = self.level.starts if direction in (RIGHT, UP) else self.level.starts[::-1]
        if direction in (UP, DOWN):
            pair = next(it for it in order if rooms[it] == rooms[pair])
        else:
            beyond = [it for it in order[order.index(pair) :] if rooms[it] != rooms[pair]] or order
            pair = next(it for it in self.level.starts if rooms[it] == rooms[beyond[0]])
        self.pane.change(cursor=Cursor(pair))

    def action_back(self) -> None:
        if not self._picker.press_escape():
            super().action_back()

    def action_set_off(self, direction: int) -> None:
        self.pane.act_toward(direction)

    def action_number(self, number: int) -> None:
        if self.level.dial:
            self.send(lambda level: level.set_dial(number - 1))
        else:
            super().action_number(number)

    def action_go(self) -> None:
        if self.frame.debrief:
            self._go_on()
        elif not self.frame.left:  # a held enter must not hand in, or pile up warnings
            self.action_hurry()
        elif self._diary:
            self._open_page(self._diary.picked)
        elif self.level.dial:
            self.send(lambda level: level.play_turn())
        else:
            self.pane.press_enter()

    def action_play_on(self) -> None:
        pair = self.pane.cursor_pair
        if self.frame.left:
            self.send(lambda level: level.play_on(pair))

    def _open_page(self, page: int) -> None:
        if not self.frame.debrief:
            self.send(lambda level: level.open_page(page))

    def action_hurry(self) -> None:
        self.send(lambda level: level.hurry())

    def action_hand_in(self) -> None:
        self.send(lambda level: level.hand_in())

    def action_tip(self) -> None:
        self._shows_tip = not self._shows_tip
        self.redraw()

    def action_retry(self) -> None:
        # The player has seen this wild world now, so another try is only practice.
        self._open(self.level.file, is_practice=bool(self._depth))

    def _go_on(self) -> None:
        file = self.level.file
        if self._round < self.level.game.rounds:
            self._open(file, self._rounds, self._is_practice)
        elif self._depth or file.key == LEVELS[-1]:
            depth = self._depth + self._has_won
            self._open(wilds.wild_world(wilds.fresh_code(max(1, depth))))
        elif file.key in LEVELS:
            self._open(open_course_file("level", LEVELS[LEVELS.index(file.key) + 1]))
        elif self.is_active:
            self.app.go_back()

    def _open(self, file: CourseFile, earlier: Sequence[LevelScore] = (), is_practice: bool = False) -> None:
        self.replace_with(lambda: LevelScreen.of(file, earlier, is_practice))
