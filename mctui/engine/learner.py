"""Drives the kernel: owns its buffers, and keeps it to the opening and the focus schedule."""

import math
import threading
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from mctui.engine import focused_starts
from mctui.engine.cap import cap_for
from mctui.engine.episode import Episode, Recording
from mctui.engine.estimates import Estimates
from mctui.engine.history.snapshot import (
    LEARNED_FIELDS,
    Change,
    Choice,
    Counters,
    Event,
    Origin,
    SavedRun,
    Snapshot,
)
from mctui.engine.kernel import loop, setup
from mctui.engine.kernel.alias_tables import alias_slots
from mctui.engine.kernel.compiled import PLAIN_STEPS, Entry, compiled, is_loaded, plain
from mctui.engine.kernel.loop import Records, Rules, Tape
from mctui.engine.method import Method
from mctui.engine.model import END, Floats, Ints, Mask
from mctui.engine.rounds.schedule import Rounds
from mctui.engine.scenario import Scenario, Script
from mctui.engine.scripts import script_tape
from mctui.errors import InputError

NO_LIMIT = 2**62
_LONG_TAPE = 2**18
_CLOCK_COUNTERS = ("episodes", "steps", "cut", "earned", "sweep", "late")


class Learner:
    """An agent that speaks in indices. Between calls it always stands between two episodes."""

    def __init__(self, scenario: Scenario, origin: Origin) -> None:
        self.scenario, self.model = scenario, scenario.model
        self.origin: Origin | None = origin
        self.events: list[Event] = []
        self.seed = origin.seed
        self.seconds = 0.0  # CPU time spent learning
        self.opening_left = len(scenario.opening) if origin.opening else 0
        self.memory = setup.blank_memory(self.model)
        self._clock = self.memory.clock[0]
        self._path, self._trace = _short_tape()
        self._plain_steps = 0
        self._refocus_at = 0
        self._start_chances = np.zeros(0)
        self.rounds: Rounds | None = None
        setup.reseed(self.memory, origin.seed)
        self._adopt(origin.method, scenario.base_policy(origin.method) > 0)

    @property
    def episodes(self) -> int:
        return int(self._clock["episodes"])

    @property
    def steps(self) -> int:
        return int(self._clock["steps"])

    @property
    def cut(self) -> int:
        return int(self._clock["cut"])

    @property
    def earned(self) -> float:
        """The sum of all episodes' returns."""
        return float(self._clock["earned"])

    @cached_property
    def rules(self) -> Rules:
        if self.rounds:
            return setup.make_rules(self.model, self.method, self.base, self.rounds.cap, self.rounds.kind)
        cap = cap_for(self.model, self.method, self.base)
        return setup.make_rules(self.model, self.method, self.base, cap, loop.NO_ROUNDS)

    @cached_property
    def estimates(self) -> Estimates:
        """The tables as they stand. Later learning leaves the copy that this returns alone."""
        q, n = self.memory.pairs["q"].copy(), self.memory.pairs["n"].copy()
        if self.method.initial_q is None:
            q[n == 0] = np.nan
        held = self.rounds.held if self.rounds else None
        return Estimates(self.model, self.method, self.base, q, n, self._term_sizes(), held)

    def _term_sizes(self) -> Floats | float:
        """The size of what was summed for each Q: rewards that cancelled, or returns of both signs."""
        pairs, sizes = self.memory.pairs, self.memory.term_sizes
        if self.method.step_size != "mean":
            return sizes.copy() if sizes.any() else 0.0
        spreads: Floats = np.sqrt(np.abs(pairs["m2"]) / np.maximum(pairs["n"], 1))
        np.maximum(sizes, spreads, out=spreads)
        return spreads

    def standard_errors(self) -> Floats | None:
        """Of each Q, where its returns are independent draws from one distribution and Q is their mean."""
        method, pairs = self.method, self.memory.pairs
        changed = any(isinstance(event, Change) and event.episodes > 0 for event in self.events)
        drifting = method.lasting_epsilon != method.epsilon
        # Importance weights can have a huge or endless variance that the returns so far do not show.
        plain_mean = method.visits != "every" and method.step_size == "mean" and not method.off_policy
        if method.is_control or changed or drifting or not plain_mean:
            return None
        n = np.where(pairs["n"] > 1, pairs["n"], np.nan)
        errors: Floats = np.sqrt(pairs["m2"] / (n * (n - 1)))
        return errors

    # Learning

    def advance(self, last_episode: int, steps: int = NO_LIMIT, until_news: bool = False) -> None:
        """Learn up to an episode count, or to the end of the episode that spends the steps or brings news."""
        last_step, news = self.steps + steps, self._clock["news"]
        stops = self.rounds.progress.stops if self.rounds else 0
        while self.episodes < last_episode and self.steps < last_step:
            self._next_stretch(last_episode, last_step, until_news, record=False)
            if until_news and self._clock["news"] != news:
                return
            if self.rounds and self.rounds.progress.stops != stops:
                return

    def record(self, last_episode: int, steps: int = NO_LIMIT) -> Recording:
        """Learn at least one episode, as far as `advance` at most, and keep every step."""
        return self._next_stretch(last_episode, self.steps + steps, until_news=False, record=True)

    def play_next(self) -> Episode:
        """One episode that the agent starts itself."""
        cut = self.cut
        return self._as_episode(self.record(self.episodes + 1), self.cut > cut)

    def play_from(self, state: int, pairs: Sequence[int]) -> Episode:
        """One episode from a state, with its first actions given. The policy takes the rest."""
        cut = self.cut
        self.events.append(Choice(self.episodes, state, tuple(pairs)))
        self._clock["end"], self._clock["state"] = self._take_all(state, pairs)
        self._clock["review"] = min(self.rules.max_steps, self.rules.patience + 1)
        return self._as_episode(self._run(self.episodes + 1, NO_LIMIT, False, record=True), self.cut > cut)

    def preview(self, state: int, pairs: Sequence[int]) -> Recording:
        """The steps that `play_from` would begin with. Nothing is learned, and chance is put back."""
        rng = self.memory.rng.copy()
        length, _ = self._take_all(state, pairs)
        self.memory.rng[:] = rng
        self._clock["stamp"] += length
        return self._recorded(length)

    def learn_script(self, script: Script) -> Episode:
        if self.method.off_policy and script.chances is None:
            raise InputError(
                "off-policy learning needs the chance that each action had. "
                "Give steps as (state, action, reward, chance)."
            )
        tape = script_tape(script)
        self.learn_tape(tape, np.array([len(tape.path)]), np.array([script.cut]), np.array([script.counted]))
        return self._as_episode(Recording(self.model, tape.path, tape.trace), script.cut)

    def learn_tape(self, tape: Tape, ends: Ints, cuts: Mask, counted: Ints | None = None) -> None:
        """Learn from episodes that stand one after another on a tape, each up to its place in `ends`.

        `counted` is how many of each episode's steps count, or 0 for all.
        """
        counted = np.zeros_like(ends) if counted is None else counted
        self._call(loop.learn_given, len(tape.path), self.rules, self.memory, tape, ends, cuts, counted)
        self._clock["begin"] = self._clock["end"] = 0
        self._end_round_if_over()

    def change_method(self, method: Method, seed: int | None = None) -> None:
        """Go on from the same tables with another method. What is left of the opening is dropped."""
        self.scenario.base_policy(method)
        self.events.append(Change(self.episodes, method, seed))
        if method.differences(self.method).keys() - {"gamma"}:
            self.opening_left = 0
        if seed is not None:
            self.seed = seed
            setup.reseed(self.memory, seed)
        policy = self.estimates.chosen
        setup.carry_over(self.memory, self.method, method)
        self._adopt(method, policy)

    def expect_long_run(self) -> None:
        """Use the compiled kernel from the first step."""
        self._plain_steps = PLAIN_STEPS

    def warm_up(self) -> None:
        """Have the kernel compiled in the background, so that a long run need not wait for it later."""
        arguments = (self.scenario.world, self.rules, self.memory, self._tape(keep=False), 0, 0, False)
        threading.Thread(target=compiled, args=(loop.run, arguments), name="compiler", daemon=True).start()

    # Stopping and going on

    def free_memory(self) -> None:
        """Give back the memory that only learning needs. It is built again if learning goes on."""
        self._path, self._trace = _short_tape()
        vars(self.scenario).pop("world", None)

    def snapshot(self) -> Snapshot:
        counters = Counters(
            **{name: self._clock[name].item() for name in _CLOCK_COUNTERS},
            opening_left=self.opening_left,
            refocus_at=self._refocus_at,
            events=len(self.events),
            round=self.rounds.progress if self.rounds else None,
        )
        arrays = {name: self.memory.pairs[name].copy() for name in LEARNED_FIELDS}
        arrays |= {"rng": self.memory.rng.copy(), "met": self.memory.met.copy()}
        if self.memory.term_sizes.any():
            arrays["term_sizes"] = self.memory.term_sizes.copy()
        arrays |= self.rounds.arrays() if self.rounds else {}
        return Snapshot(self.method, self.seed, counters, arrays | {"start_chances": self._start_chances})

    def journal(self) -> Sequence[Event]:
        """Its events, and any that are known to be still to come."""
        return self.events

    def saved_run(self) -> SavedRun:
        ahead, earlier = tuple(self.journal()[len(self.events) :]), self.scenario.saved
        run = SavedRun(self.snapshot(), self.origin, tuple(self.events), ahead)
        return replace(run, curve=earlier.curve) if earlier and run.goes_on_from(earlier) else run

    def restore(self, snapshot: Snapshot, events: Sequence[Event]) -> None:
        """Return to a snapshot. `events` begins with those that led to it."""
        counters, arrays = snapshot.counters, snapshot.arrays
        for name in LEARNED_FIELDS:
            self.memory.pairs[name] = arrays[name]
        for name in _CLOCK_COUNTERS:
            self._clock[name] = getattr(counters, name)
        if "term_sizes" in arrays or self.memory.term_sizes.any():
            self.memory.term_sizes[:] = arrays.get("term_sizes", 0)
        self.memory.rng[:], self.memory.met[:] = arrays["rng"], arrays["met"]
        self.seed, self.events = snapshot.seed, list(events[: counters.events])
        self.opening_left, self._refocus_at = counters.opening_left, counters.refocus_at
        self._focus_on(arrays["start_chances"])
        self._adopt(snapshot.method, np.ones(self.model.pair_count, bool))
        if self.rounds and counters.round:
            self.rounds.restore(counters.round, arrays)
            self._clock["sweep"] = counters.sweep

    # Inside

    def _adopt(self, method: Method, policy: Mask) -> None:
        """`policy` is what rounds begin with."""
        self.method, self.base = method, self.scenario.base_policy(method)
        setup.fit(self.memory, self.model, method, self.base)
        self.rounds = Rounds(self.model, method, self.memory, policy) if method.by_rounds else None
        self._clock["epsilon"] = method.epsilon * math.pow(method.epsilon_decay or 1, self.episodes)
        vars(self).pop("rules", None)
        vars(self).pop("estimates", None)

    def _end_round_if_over(self) -> None:
        if self.rounds and self.rounds.is_over:
            began = time.thread_time()
            self.rounds.end_round()
            self.seconds += time.thread_time() - began
            vars(self).pop("rules", None)
            vars(self).pop("estimates", None)

    def _focus_on(self, chances: Floats) -> None:
        self._start_chances = chances
        if len(chances):
            self.memory.focus[:] = alias_slots(chances, np.array([0, len(chances)]))

    def _as_episode(self, recording: Recording, cut: bool) -> Episode:
        return Episode(self.model, recording.path, recording.trace, self.episodes, cut, self.method)

    def _next_stretch(self, last_episode: int, last_step: int, until_news: bool, record: bool) -> Recording:
        if self.opening_left:
            script = self.scenario.opening[-self.opening_left]
            self.opening_left -= 1
            return self.learn_script(script)
        if self.rounds:
            last_episode = min(last_episode, self.rounds.last_episode)
            last_step = min(last_step, self.rounds.progress.step_limit)
        elif self.method.starts == "focused":
            if self.episodes >= self._refocus_at:
                began = time.thread_time()
                self._focus_on(focused_starts.start_chances(self.model, self.memory.pairs))
                self._refocus_at = focused_starts.next_refocus(self.model, self.episodes)
                self.seconds += time.thread_time() - began
            last_episode = min(last_episode, self._refocus_at)
        return self._run(last_episode, last_step, until_news, record)

    def _take_all(self, state: int, pairs: Sequence[int]) -> tuple[int, int]:
        """Begin an episode with the given actions. Returns its length so far and the state reached."""
        tape = self._tape(keep=True, length=len(pairs))
        moves = [(pair, loop.YOURS, 1.0) for pair in pairs]
        for t, move in enumerate(moves or [plain(loop.choose, self.rules, self.memory, state)]):
            state = plain(loop.take, self.scenario.world, self.memory, tape, t, *move)
            if state == END:
                break
        return t + 1, int(state)

    def _tape(self, keep: bool, length: int = 0) -> Tape:
        if length > len(self._path):
            self._path = _grown(self._path, length)
        traced = keep or self.method.off_policy is not None
        if traced and len(self._trace) < len(self._path):
            self._trace = _grown(self._trace, len(self._path))
        return Tape(self._path, self._trace if traced else self._trace[:0], keep)

    def _recorded(self, length: int) -> Recording:
        path, trace = self._path[:length], self._trace[:length]
        if length < _LONG_TAPE:
            return Recording(self.model, path.copy(), trace.copy())
        self._path, self._trace = _short_tape()
        return Recording(self.model, path, trace)

    def _run(self, last_episode: int, last_step: int, until_news: bool, record: bool) -> Recording:
        """Call the kernel until it rests between two episodes, making room whenever the path fills up."""
        clock, world, tape = self._clock, self.scenario.world, self._tape(record)
        while True:
            # A plain call ends after so many steps, to let a job that proves long change to the compiled one.
            if not (is_loaded(loop.run) or (record and last_episode == self.episodes + 1)):
                last_step = min(last_step, self.steps + PLAIN_STEPS // 8)
            least_steps = max(min(last_episode - self.episodes, NO_LIMIT), int(clock["end"] - clock["begin"]))
            arguments = (world, self.rules, self.memory, tape, last_episode, last_step, until_news)
            self._call(loop.run, least_steps, *arguments)
            if clock["begin"] == clock["end"]:
                break
            # Memory that is never written to costs nothing, so a long episode gets all that it may need.
            length = 2 * len(tape.path)
            longest = self.rules.max_steps + self.rules.play_on
            tape = self._tape(record, length if length < _LONG_TAPE else length + longest)
            last_step = 0  # finish this episode only
        length = int(clock["end"])
        clock["begin"] = clock["end"] = 0
        self._end_round_if_over()
        return self._recorded(length)

    def _call(self, entry: Entry, least_steps: int, *arguments: Any) -> None:
        """Run the kernel as plain Python while that is quicker than loading Numba."""
        vars(self).pop("estimates", None)
        if is_loaded(entry) or self._plain_steps + least_steps > PLAIN_STEPS:
            function = compiled(entry, arguments)
            began = time.thread_time()
            function(*arguments)
        else:
            began, steps = time.thread_time(), self.steps
            plain(entry, *arguments)
            self._plain_steps += self.steps - steps
        self.seconds += time.thread_time() - began


def _short_tape() -> tuple[Records, Records]:
    return np.zeros(1024, loop.STEP), np.zeros(1024, loop.TRACE)


def _grown(records: Records, length: int) -> Records:
    longer = np.zeros(length, records.dtype)
    longer[: len(records)] = records
    return longer
