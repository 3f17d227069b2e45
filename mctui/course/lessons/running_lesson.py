"""A lesson under way: each step moves the lab, says a few lines, and may wait for the user."""

import math
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cache, partial

from mctui import schema
from mctui.course.guided_lab import GuidedLab
from mctui.course.lessons import answers
from mctui.course.lessons.lesson import Lesson, PreparedStep
from mctui.course.lessons.quantities import QuantityReader
from mctui.course.world import learner_after
from mctui.engine.episode import Episode
from mctui.engine.learner import Learner
from mctui.engine.method import Method
from mctui.episodes.recorded import NamedStep
from mctui.errors import InputError
from mctui.lab import goals
from mctui.lab.exact_solver import ExactAnswer, load_truth
from mctui.lab.frame import Frame, Mode
from mctui.lab.history.timeline import Timeline
from mctui.lab.jobs import SLICE_STEPS
from mctui.lab.playback.beats import Playback
from mctui.lab.playback.player import Player
from mctui.notation import brief, counted

_RUN_TICKS, _RUN_DELAY = 40, 0.05
_MOST_STARTS = 2000


class Task(StrEnum):
    """What the lesson waits for."""

    RUN = "run"
    NUMBER = "number"
    CHOICE = "choice"
    START = "start"
    NOTHING = "nothing"


@dataclass(frozen=True, eq=False, kw_only=True)
class LessonFrame(Frame):
    index: int
    task: Task
    text: str
    reply: str  # to the user's last try
    is_right: bool | None  # None where the try could be neither right nor wrong
    choices: tuple[str, ...]
    exact_answer: ExactAnswer | None  # where the step reveals the truth
    is_finished: bool
    asked: int  # questions that the user has answered
    right_at_once: int
    shown: int  # questions whose answer was shown instead


class RunningLesson:
    def __init__(self, lesson: Lesson) -> None:
        self.lesson = lesson
        self.lab = GuidedLab(self._new_learner(lesson.scenario.method), self._last_beat)
        self.task = Task.NOTHING
        self._is_right: bool | None = None
        self._record: list[list[NamedStep]] | None = None  # all episodes so far, if known
        self._first_tries: dict[int, bool | None] = {}  # by step: was the first answer right? None: shown
        self._truth = cache(partial(load_truth, lesson.scenario))
        self._enter(0)

    @property
    def learner(self) -> Learner:
        return self.lab.player.learner

    @property
    def part(self) -> PreparedStep:
        return self.lesson.parts[self.index]

    @property
    def is_finished(self) -> bool:
        return self.index == len(self.lesson.parts) - 1 and self.task == Task.NOTHING

    def frame(self) -> LessonFrame:
        frame, step, exact_answer = self.lab.frame(), self.part.step, None
        tries = list(self._first_tries.values())
        if step.reveal and self.task != Task.RUN:
            truth, tables = self._truth(self.learner.method), frame.scene.tables
            exact_answer = ExactAnswer(tables, frame.scene.finished, truth.name, truth.assess(tables))
        return LessonFrame(
            **vars(replace(frame, scene=replace(frame.scene, standard_errors=None))),
            index=self.index,
            task=self.task,
            text=self._text,
            reply=self._reply,
            is_right=self._is_right,
            choices=tuple(choice.text for choice in step.choices),
            exact_answer=exact_answer,
            is_finished=self.is_finished,
            asked=len(tries) - tries.count(None),
            right_at_once=tries.count(True),
            shown=tries.count(None),
        )

    # Time

    @property
    def delay(self) -> float | None:
        if self.task == Task.RUN:
            return 0.0 if self._is_hurried else _RUN_DELAY
        return self.lab.delay

    def shift_speed(self, by: int) -> None:
        self.lab.pace.shift(by)

    def tick(self) -> None:
        if self.task != Task.RUN:
            self.lab.tick()
            return
        last = min(self.learner.episodes + math.ceil(self.part.step.run / _RUN_TICKS), self._run_to)
        if self.learner.episodes < last - 1:
            self.lab.player.skip(last - 1, SLICE_STEPS)
        self.lab.player.begin()
        self.lab.player.finish()
        if self.learner.episodes == self._run_to:
            self._set_task()

    def _last_beat(self, playback: Playback) -> int:
        """Stop before any update that would give away the answer to a coming question."""
        if self.task == Task.START:
            return playback.beats
        last, parts = playback.beats, self.lesson.parts
        for index in range(self.index + (self.task == Task.NOTHING), len(parts)):
            part = parts[index]
            if index > self.index and part.moves_on:
                break
            if part.ask and (t := answers.step_of(part.ask, playback.episode)) is not None:
                last = min(last, playback.beat_of_update(t) - 1)
        return max(last, self.lab.player.beat)

    # The user's moves

    def go_on(self) -> None:
        """Skip the rest of the animation, and go to the next step if this one is done."""
        self._is_hurried = True
        self.lab.hurry()
        if self.task == Task.NOTHING and not self.is_finished:
            self._enter(self.index + 1)

    def back(self) -> None:
        self.go_to(self.index - 1)

    def go_to(self, index: int) -> None:
        """By doing the lesson again up to there."""
        wanted, marks = max(0, min(index, len(self.lesson.parts) - 1)), dict(self._first_tries)
        self._enter(0)
        while self.index < wanted:
            self.solve()
            self.go_on()
        self._first_tries = marks

    def click(self) -> None:
        """A clicker's one button: show the answer where one is wanted, and otherwise go on."""
        if self.task == Task.START:
            self.solve()
        elif self.task in (Task.NUMBER, Task.CHOICE):
            self.show_me()
        else:
            self.go_on()

    def answer(self, typed: str) -> None:
        asked, episode = self.part.ask, self._episode
        if self.task != Task.NUMBER or asked is None:
            return
        self.lab.hurry()
        number = schema.parse_number(typed)
        if number is None or not abs(number) < 1e50:
            self._reply, self._is_right = "That is not a number. Type one such as 2.5, -3 or 7/2.", False
        elif answers.fits(typed, value := self._quantities.value(asked)):
            self._finish_task(f"Yes, {brief(value)}.", is_right=True)
        else:
            named = answers.likely_mistake(typed, asked, episode, self._record) if episode else ""
            hint = self._quantities.filled(self.part.step.hint)
            self._miss(f"Not {brief(number, 6)}. {hint if self._missed and hint else named or hint}".strip())

    def choose(self, index: int) -> None:
        choices = self.part.step.choices
        if self.task != Task.CHOICE or not 0 <= index < len(choices):
            return
        reply, is_a_guess = self._quantities.filled(choices[index].reply), not any(it.right for it in choices)
        if is_a_guess:
            self._finish_task(reply, is_right=None)
        elif choices[index].right:
            self._finish_task(reply or "Yes.", is_right=True)
        else:
            self._miss(reply or "No. Try another.")

    def take(self, pair: int) -> None:
        if self.task != Task.START:
            return
        start, until = self.part.start, self.part.step.until
        if start is not None and pair != start:
            state, action = self.learner.model.pair_names(start)
            self._reply, self._is_right = f"Not that one: start with {action} in {state}.", False
            return
        self._note(self.lab.play_from(pair))
        self._reply = ""
        if until is None or self._has_reached(until):
            self._finish_task("", is_right=None)

    def show_me(self) -> None:
        """Do the task for a user who is stuck."""
        part = self.part
        if self.task == Task.NUMBER and part.ask:
            self.lab.hurry()
            self._first_tries.setdefault(self.index, None)
            self._finish_task(f"It is {brief(self._quantities.value(part.ask))}.", is_right=None)
        elif self.task == Task.CHOICE:
            # A choice's own reply speaks to someone who has picked it.
            if right := next((it.text for it in part.step.choices if it.right), ""):
                self._first_tries.setdefault(self.index, None)
            self._finish_task(right and f"The answer is: {right.rstrip('.')}.", is_right=None)
        elif self.task == Task.START:
            self.take(self._suggested_start() if part.start is None else part.start)

    def finish_run(self) -> None:
        while self.task == Task.RUN:
            self.tick()

    def solve(self) -> None:
        """Do all that the step waits for."""
        self.finish_run()
        place, asked = f"{self.lesson.file.name}: step {self.index + 1}", self.part.ask
        if asked and not math.isfinite(self._quantities.value(asked)):
            raise InputError(f"{place}: {asked.text} has no value yet. Play an episode that gives it one.")
        for _ in range(_MOST_STARTS):
            if self.task == Task.NOTHING:
                return
            self.show_me()
        raise InputError(f"{place}: {_MOST_STARTS:,} starts did not finish it. Use a smaller world.")

    # Inside

    @property
    def _episode(self) -> Episode | None:
        return self.lab.player.playback.episode if self.lab.player.playback else None

    @property
    def _quantities(self) -> QuantityReader:
        return QuantityReader(self.learner, self._episode, lambda: self._truth(self.learner.method))

    def _new_learner(self, method: Method) -> Learner:
        return learner_after(self.lesson.history, self.lesson.scenario, method, self.lesson.file.seed)

    def _enter(self, index: int) -> None:
        self.index = index
        part, step = self.part, self.part.step
        self._reply, self._is_right, self._missed, self._is_hurried = "", None, False, False
        if step.restart or not index:
            self.lab.player = Player(Timeline(self._new_learner(part.method)))
            self._record = None if self.lesson.history else []
        elif part.method != self.learner.method:
            self.lab.player.timeline.change(part.method, None)
            self._record = None if self.learner.episodes else self._record
        if part.script:
            self._note(self.lab.play_script(part.script))
        self._run_to = self.learner.episodes + step.run
        if step.run:
            self.task, self._record, self.lab.mode, self.lab.playing = Task.RUN, None, Mode.WATCH, True
            self._text = f"Playing {counted(step.run, 'episode')}: {part.method.summary()}"
        else:
            self._set_task()

    def _set_task(self) -> None:
        step = self.part.step
        self._text = self._quantities.filled(step.say)
        is_open = bool(step.start) or (step.until is not None and not self._has_reached(step.until))
        tasks = {Task.NUMBER: step.ask, Task.CHOICE: step.choices, Task.START: is_open}
        self.task = next((task for task, is_set in tasks.items() if is_set), Task.NOTHING)
        self.lab.mode = Mode.START if self.task == Task.START else Mode.WATCH
        self.lab.playing = self.lab.player.beat < self.lab.last_beat

    def _note(self, episode: Episode) -> None:
        if self._record is not None:
            self._record.append(list(episode.steps))

    def _miss(self, reply: str) -> None:
        self._reply, self._is_right, self._missed = reply, False, True
        self._first_tries.setdefault(self.index, False)

    def _finish_task(self, reply: str, is_right: bool | None) -> None:
        if is_right:
            self._first_tries.setdefault(self.index, True)
        self.task, self.lab.mode, self._is_right = Task.NOTHING, Mode.WATCH, is_right
        self._reply, self._text = reply, self._quantities.filled(self.part.step.then)
        self._text = self._text or ("" if reply else self._quantities.filled(self.part.step.say))
        self.lab.playing = self.lab.player.playback is not None

    def _has_reached(self, until: str) -> bool:
        tables = self.learner.estimates
        if until == "optimal":
            return self._truth(self.learner.method).is_optimal(tables)
        return goals.all_tried(self.learner).reached(tables, tables)

    def _suggested_start(self) -> int:
        """The start for "show me": the least tried of the pairs that the goal still needs."""
        tables, pairs = self.learner.estimates, range(self.learner.model.pair_count)[::-1]
        if self.part.step.until == "all tried":
            return int(tables.n_array.argmin())
        exact = self._truth(self.learner.method).assess(tables)
        unsettled = [pair for pair in pairs if not exact.right[tables.model.pair_state[pair]]] or pairs
        return min(unsettled, key=lambda pair: (not exact.values.best[pair], tables.n_array[pair]))
