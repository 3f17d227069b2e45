"""One round of a level: the player spends the budget, then hands the policy in."""

from dataclasses import dataclass, replace

from mctui.course.game.debrief import Debrief, Spending, debrief
from mctui.course.game.lead import lead, pooled_errors
from mctui.course.game.level import Control, Level
from mctui.course.guided_lab import GuidedLab
from mctui.course.world import learner_after
from mctui.engine.episode import Episode
from mctui.engine.method import spelled
from mctui.errors import InputError
from mctui.lab.frame import Frame, Mode
from mctui.lab.playback.beats import Playback

_PACE_LEVEL, _GRID_PACE_LEVEL = 2, 3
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
    setting: int  # of the dial
    lead: float | None  # of the best action, in standard errors, where the level asks for one
    debrief: Debrief | None


class RunningLevel:
    def __init__(self, level: Level) -> None:
        method, dial = level.scenario.method, level.dial
        self.level = level
        self.last_debrief: Debrief | None = None
        self._setting = dial.methods.index(method) if dial and method in dial.methods else 0
        method = dial.methods[self._setting] if dial else method
        self.learner = learner_after(level.history, level.scenario, method, level.seed)
        self.lab = GuidedLab(self.learner, self._last_beat)
        self.lab.mode = Mode.START if level.control == Control.STARTS else Mode.WATCH
        self.lab.pace.level = _GRID_PACE_LEVEL if level.scenario.kind == "grid" else _PACE_LEVEL
        self._budget = min(level.game.budget, len(level.pages) or level.game.budget)
        self._spent: list[Spending] = []

    @property
    def left(self) -> int:
        return self._budget - len(self._spent)

    @property
    def delay(self) -> float | None:
        return self.lab.delay

    def tick(self) -> None:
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
            used=len(self._spent),
            spent=tuple(self._spent if frame.at_rest or self.last_debrief else self._spent[:-1]),
            setting=self._setting,
            lead=None if errors is None else lead(self.learner.model, self.learner.estimates, errors),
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
            self.lab.hurry()
            self._setting = setting
            self.lab.player.timeline.change(dial.methods[setting], None)

    def turn_dial(self, by: int) -> None:
        self.set_dial(self._setting + by)

    def play_turn(self) -> None:
        """Play the next batch of the level's starts, which come in turn."""
        self._require(Control.DIAL)
        starts, done = self.level.starts, len(self._spent)
        self._spend([starts[(done + it) % len(starts)] for it in range(self.level.game.batch)])

    def open_page(self, page: int) -> None:
        self._require(Control.PAGES)
        if any(spending.page == page for spending in self._spent):
            raise InputError(f"Page {page + 1} is already open. Pick another.")
        self._note(self.lab.play_script(self.level.pages[page]), page)

    def hand_in(self) -> Debrief:
        """Score the policy, and show one episode of it in the revealed world."""
        if self.last_debrief is None:
            self.last_debrief = debrief(self.level, self.learner, self._spent, self.left)
            self.lab.player.timeline.change(self.learner.method.replace(_WITHOUT_EXPLORING), None)
            self.lab.player.begin()
            self.lab.mode, self.lab.playing = Mode.WATCH, True
        return self.last_debrief

    def _require(self, control: Control) -> None:
        if self.last_debrief:
            raise InputError("The policy is handed in. Press r to try again.")
        if self.level.control != control:
            raise InputError("This level does not allow that.")
        if not self.left:
            raise InputError("The budget is spent. Press h to hand the policy in.")

    def _spend(self, pairs: list[int]) -> None:
        for pair in pairs[: self.left]:
            self._note(self.lab.play_from(pair))
        if len(pairs) > 1:
            self.lab.hurry()

    def _note(self, episode: Episode, page: int | None = None) -> None:
        dial = self.level.dial
        setting = f"{dial.name} {spelled(dial.values[self._setting])}" if dial else ""
        taught = len(episode.updates)
        self._spent.append(Spending(int(episode.path[0]["pair"]), episode.returns[0], taught, setting, page))
