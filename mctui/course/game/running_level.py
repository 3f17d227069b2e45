"""One round of a level: the player spends the budget, then hands the policy in."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from mctui.course.game.debrief import Debrief, Spending, debrief
from mctui.course.game.lead import lead_of, pooled_errors
from mctui.course.game.level import Control, Dial, Level
from mctui.course.guided_lab import GuidedLab
from mctui.course.world import learner_after
from mctui.engine.episode import Episode
from mctui.engine.estimates import Estimates
from mctui.engine.model import Mask
from mctui.errors import InputError
from mctui.lab.frame import Frame, Mode
from mctui.lab.playback.beats import Playback

_PACE_LEVEL, _GRID_PACE_LEVEL = 2, 3
_PRESSES_FOR_THE_BUDGET, _SECONDS_A_MOVE = 4, 0.2  # of playing on
_WITHOUT_EXPLORING = {
    "starts": "scenario",
    "epsilon": 0,
    "temperature": None,
    "decay": None,
    "max_steps": 100,
}


@dataclass(frozen=True, eq=False, kw_only=True)
class LevelFrame(Frame):
    has_secrets = True

    left: int
    used: int
    spent: tuple[Spending, ...]  # without an episode that is still being shown
    dial: Dial | None
    setting: int
    lead: float | None  # of the best action, in standard errors, where the level asks for one
    is_playing_on: bool
    stop_reason: str  # why playing on has stopped early
    debrief: Debrief | None


class RunningLevel:
    def __init__(self, level: Level, seed: int | None = None) -> None:
        """Another `seed` than the level's gives other luck in the same world."""
        method, dial = level.scenario.method, level.dial
        self.level = level
        self.last_debrief: Debrief | None = None
        self._setting = dial.methods.index(method) if dial and method in dial.methods else 0
        method = level.method_at(self._setting)
        self.learner = learner_after(
            level.history, level.scenario, method, level.seed if seed is None else seed
        )
        self.lab = GuidedLab(self.learner, self._last_beat)
        self.lab.mode = Mode.START if level.control == Control.STARTS else Mode.WATCH
        self.lab.pace.level = _GRID_PACE_LEVEL if level.scenario.kind == "grid" else _PACE_LEVEL
        self._budget = min(level.game.budget, len(level.pages) or level.game.budget)
        self.spent: list[Spending] = []
        self._moves_to_come: list[Callable[[], None]] = []
        self._stop_reason = ""

    @property
    def news(self) -> str:
        """What the last move has shown that could change a player's plan, if anything."""
        return self.spent[-1].news if self.spent else ""

    @property
    def left(self) -> int:
        return self._budget - len(self.spent)

    @property
    def is_proven(self) -> bool:
        return 0 < self.level.game.lead <= lead_of(self.learner)

    @property
    def delay(self) -> float | None:
        return _SECONDS_A_MOVE if self._moves_to_come else self.lab.delay

    def tick(self) -> None:
        if self._moves_to_come:
            self._play_next_move()
        else:
            self.lab.tick()

    def shift_speed(self, by: int) -> None:
        self.lab.pace.shift(by)

    def frame(self) -> LevelFrame:
        frame, level = self.lab.frame(), self.level
        errors = pooled_errors(self.learner) if level.game.lead and not self.last_debrief else None
        scenario = level.scenario if self.last_debrief else level.as_seen(frame.scene.met)
        return LevelFrame(
            **vars(replace(frame, scenario=scenario, scene=replace(frame.scene, standard_errors=errors))),
            left=self.left,
            used=len(self.spent),
            spent=tuple(self.spent if frame.at_rest or self.last_debrief else self.spent[:-1]),
            dial=level.dial,
            setting=self._setting,
            lead=None if errors is None else lead_of(self.learner),
            is_playing_on=bool(self._moves_to_come),
            stop_reason=self._stop_reason,
            debrief=self.last_debrief,
        )

    def _last_beat(self, playback: Playback) -> int:
        """The episode after the hand-in stops before its updates, so the tables stay as they were scored."""
        return playback.beat_of_action(-1) if self.last_debrief else playback.beats

    def take(self, pair: int) -> None:
        """Start an episode, or a batch of them, with this pair."""
        self._require(Control.STARTS)
        if pair not in self.level.starts:
            state, action = self.learner.model.pair_names(pair)
            raise InputError(f"In this level no episode starts with {action} in {state}.")
        self._spend([pair] * self.level.game.batch)

    def set_dial(self, setting: int) -> None:
        dial = self.level.dial
        if dial and not self.last_debrief and 0 <= setting < len(dial.methods) and setting != self._setting:
            self.hurry()
            self._setting = setting
            self.lab.player.timeline.change(dial.methods[setting], None)

    def turn_dial(self, by: int) -> None:
        self.set_dial(self._setting + by)

    def play_turn(self) -> None:
        """Play the next batch of the level's starts, which come in turn."""
        self._require(Control.DIAL)
        starts, done = self.level.starts, len(self.spent)
        self._spend([starts[(done + it) % len(starts)] for it in range(self.level.game.batch)])

    def open_page(self, page: int) -> None:
        self._require(Control.PAGES)
        if any(spending.page == page for spending in self.spent):
            raise InputError(f"Page {page + 1} is already open. Pick another.")
        self._note(self.lab.play_script(self.level.pages[page]), page)

    def play_on(self, pair: int) -> None:
        """Repeat a move for a quarter of the budget, or until there is news. A dial needs no pair."""
        moves = math.ceil(self._budget / _PRESSES_FOR_THE_BUDGET / self.level.game.batch)
        self._moves_to_come = [self.play_turn if self.level.dial else lambda: self.take(pair)] * moves
        self._play_next_move()

    def hurry(self) -> None:
        """Skip what is left of the playback, and stop playing on."""
        self._moves_to_come = []
        self.lab.hurry()

    def hand_in(self) -> Debrief:
        """Score the policy, and show one episode of it in the revealed world."""
        if self.last_debrief is None:
            self._moves_to_come = []
            self.last_debrief = debrief(self.level, self.learner, self.spent, self.left)
            self.lab.player.timeline.change(self.learner.method.replace(_WITHOUT_EXPLORING), None)
            self.lab.player.begin()
            self.lab.mode, self.lab.playing = Mode.WATCH, True
        return self.last_debrief

    def _play_next_move(self) -> None:
        move, *later = self._moves_to_come
        move()
        self.lab.hurry()
        self._stop_reason = self.news
        self._moves_to_come = later if self.left and not self.news else []

    def _require(self, control: Control) -> None:
        """Comes before each move. Any move ends the playing on that went before it."""
        self._moves_to_come, self._stop_reason = [], ""
        if self.last_debrief:
            raise InputError("You have already handed in. Press r to try again.")
        if self.level.control != control:
            raise InputError("This level does not allow that.")
        if not self.left:
            raise InputError("No episodes are left. Press h to hand in.")

    def _spend(self, pairs: list[int]) -> None:
        before, met, was_proven = self.learner.estimates, self.learner.memory.met.copy(), self.is_proven
        for pair in pairs[: self.left]:
            self._note(self.lab.play_from(pair))
        if len(pairs) > 1:
            self.lab.hurry()
        if self.level.repeats_moves:
            self.spent[-1] = self.spent[-1]._replace(news=self._news_since(before, met, was_proven))

    def _news_since(self, before: Estimates, met: Mask, was_proven: bool) -> str:
        learner, model, game = self.learner, self.learner.model, self.level.game
        if game.lead:
            return "the lead is proven" * (self.is_proven and not was_proven)
        first_states = model.next_state[model.start_outcomes].tolist()
        flipped = model.pair_state[learner.estimates.flips_since(before)].tolist()
        if len(first_states) == 1 and first_states[0] in flipped:
            return "the ★ has moved"
        is_new = game.batch == 1 and np.any(model.reward[learner.memory.met & ~met] > 0)
        return "the agent found a new reward" if is_new else ""

    def _note(self, episode: Episode, page: int | None = None) -> None:
        pair, g = int(episode.path[0]["pair"]), episode.returns[0]
        self.spent.append(Spending(pair, g, len(episode), len(episode.log), self._setting, page))
