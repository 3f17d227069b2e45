"""Runs the kernel on one scenario, and keeps the journal of what the user did meanwhile."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from mctui.engine import given_episodes
from mctui.engine.episode import Episode, Recording
from mctui.engine.estimates import Estimates
from mctui.engine.history import snapshot as snapshots
from mctui.engine.history.snapshot import Change, Choice, Event, Origin, SavedRun, Snapshot
from mctui.engine.kernel import acting, entries, layout, live, loop
from mctui.engine.kernel.layout import Limits, Memory, Rules, World
from mctui.engine.kernel.temporal_difference import learn_from_step, state_value
from mctui.engine.kernel.visits import first_review
from mctui.engine.method import Method
from mctui.engine.method.cap import Cap, cap_for
from mctui.engine.method.focused_starts import FocusedStarts
from mctui.engine.model import Floats, Mask, Model
from mctui.engine.rounding import NOISE, without_noise
from mctui.engine.rounds.schedule import Budget, Rounds, table_budget
from mctui.engine.runtime import setup
from mctui.engine.runtime.compiled import PLAIN_STEPS, Caller, Entry, compiled, plain
from mctui.engine.runtime.tapes import Tapes
from mctui.engine.scenario import Scenario, Script
from mctui.engine.scripts import script_tape

NO_LIMIT = 2**62


def entry_for(method: Method, is_live: bool = False) -> Entry:
    if is_live:
        return live.live_temporal_difference if method.bootstraps else live.live_monte_carlo
    return entries.run_temporal_difference if method.bootstraps else entries.run_monte_carlo


def _with_world_first(call: Callable[..., None], arguments: tuple[object, ...], world: World) -> None:
    call(world, *arguments)


class Learner:
    """An agent that speaks in indices. Between calls it always stands between two episodes."""

    def __init__(self, scenario: Scenario, origin: Origin) -> None:
        self.scenario = scenario
        self.origin: Origin | None = origin
        self.events: list[Event] = []
        self.seed = origin.seed
        self.opening_left = len(scenario.opening) if origin.opening else 0
        self._set_up_memory()
        self.caller = Caller()
        self.focus = FocusedStarts(self.model, self.memory)
        self.rounds: Rounds | None = None
        self._saved_events: list[Event] = []  # of the saved run that this goes on from, past and future
        self._clock, self._tapes = self.memory.clock[0], Tapes()
        setup.reseed(self.memory, origin.seed)
        self.adopt(origin.method, self._base_policy(origin.method) > 0)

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

    @property
    def seconds(self) -> float:
        """CPU time spent learning."""
        return self.caller.seconds

    @cached_property
    def rules(self) -> Rules:
        cap, kind = (self.rounds.cap, self.rounds.kind) if self.rounds else (self._cap(), layout.NO_ROUNDS)
        rules = setup.make_rules(self.model, self.method, self.base, cap, kind)
        # A live environment may yet show a state with very many actions.
        return rules._replace(has_tournaments=True) if self.scenario.is_live else rules

    @property
    def budget(self) -> Budget:
        """For a run that has no count of episodes."""
        return table_budget()

    def is_in_users_code(self) -> bool:
        """Whether a call is under way that may never return, and that is safe to interrupt."""
        return False

    @property
    def entry(self) -> Entry:
        return entry_for(self.method, self.scenario.is_live)

    @cached_property
    def estimates(self) -> Estimates:
        """The tables as they stand. Later learning leaves the copy that this returns alone."""
        held = self.rounds.held if self.rounds else None
        return setup.estimates_in(self.memory, self.model, self.method, self.base, held)

    def standard_errors(self) -> Floats | None:
        """Of each Q, where its returns are independent draws from one distribution and Q is their mean."""
        method, pairs = self.method, self.memory.pairs
        changed = any(isinstance(event, Change) and event.episodes > 0 for event in self.events)
        drifting = method.lasting_epsilon != method.epsilon
        # Importance weights can have a huge or endless variance that the returns so far do not show.
        plain_mean = method.visits != "every" and method.step_size == "mean" and not method.off_policy
        if method.is_control or method.bootstraps or changed or drifting or not plain_mean:
            return None
        n = np.where(pairs["n"] > 1, pairs["n"], np.nan)
        floors = np.maximum(self.model.noise_floor, NOISE * np.abs(pairs["q"]))
        errors: Floats = np.sqrt(pairs["m2"] / (n * (n - 1)))
        return without_noise(errors, floors)

    # Learning

    def advance(self, last_episode: int, steps: int = NO_LIMIT, until_change: bool = False) -> None:
        """Learn up to an episode count, or for so many steps, or until rounds come to a stop.

        With `until_change` it also stops once a pair has had its first update or the policy has changed.
        """
        last_step, stops = self.steps + steps, self._stops
        last_change = int(self._clock["changes"]) + 1 if until_change else NO_LIMIT
        while self.episodes < last_episode and self.steps < last_step:
            self._learn_some(last_episode, last_step, last_change, keep=False)
            if self._clock["changes"] >= last_change or self._stops != stops:
                return

    def record(self, last_episode: int, steps: int = NO_LIMIT) -> Recording:
        """Learn at least one episode, as far as `advance` at most, and keep every step."""
        return self._learn_some(last_episode, self.steps + steps, NO_LIMIT, keep=True)

    def play_next(self) -> Episode:
        """One episode that the agent starts itself."""
        cut = self.cut
        return Episode.of(self.record(self.episodes + 1), self.cut > cut, self.method)

    def play_from(self, state: int, pairs: Sequence[int]) -> Episode:
        """One episode from a state, with its first actions given. The policy takes the rest."""
        cut, choice = self.cut, Choice(self.episodes, state, tuple(pairs))
        recording = self._run_given(state, pairs)
        self.events.append(choice)
        self._end_round_if_over()
        return Episode.of(recording, self.cut > cut, self.method)

    def preview(self, state: int, pairs: Sequence[int]) -> Episode:
        """The steps that `play_from` would begin with, and what they would teach so far. Nothing is kept."""
        with self._undone():
            tape = self._take_given_actions(state, pairs)
            steps, state = int(self._clock["end"]), int(self._clock["state"])
            if self.method.bootstraps and self.method.algorithm != "sarsa" and state >= 0:
                value = plain(state_value, self.rules, self._kernel_memory, state)
                plain(learn_from_step, self.rules, self._kernel_memory, tape, steps, value)
            return Episode.of(self._recording(self.episodes + 1), state < layout.END, self.method)

    def learn_script(self, script: Script) -> Episode:
        tape, given = script_tape(script, self.rules)
        entry = given_episodes.entry_for(self.method)
        self._forget("estimates")
        self.caller.call(entry, len(tape.path), self._clock, self.rules, self.memory, tape, given)
        recording = Recording(
            self.model, self.episodes, tape.path, tape.notes, tape.updates[: self._clock["updates"]]
        )
        self._rewind_tape()
        self._end_round_if_over()
        return Episode.of(recording, script.cut, self.method)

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
        self.adopt(method, policy)

    def adopt(self, method: Method, policy: Mask) -> None:
        """Use a method without noting it in the journal. `policy` is what rounds begin with."""
        self.method, self.base = method, self._base_policy(method)
        setup.fit(self.memory, self.model, method, self.base)
        self.rounds = (
            Rounds(self.model, method, self.memory, policy, self.budget) if method.by_rounds else None
        )
        self._forget("rules", "estimates")

    def warm_up(self) -> threading.Thread:
        """Have the kernel compiled in the background, so that a long run need not wait for it later."""
        compiler = threading.Thread(target=self.load_kernel, name="compiler", daemon=True)
        compiler.start()
        return compiler

    def load_kernel(self) -> None:
        tape = Tapes().get(self.rules, keep=False)
        compiled(self.entry, (self._sample_world(), self.rules, self.memory, tape, Limits(0, 0, 0)))

    def free_memory(self) -> None:
        """Give back the memory that only learning needs. It is built again if learning goes on."""
        self._tapes.release()
        vars(self.scenario).pop("dynamics", None)

    # Stopping and going on

    def journal(self) -> Sequence[Event]:
        """Its events. A run saved after going back repeats its later ones, until it goes another way."""
        done, saved = len(self.events), self._saved_events
        is_on_course = done < len(saved) and self.events == saved[:done] and self.origin is not None
        return saved if is_on_course and saved[done].episodes >= self.episodes else self.events

    def snapshot(self) -> Snapshot:
        return snapshots.take(self)

    def restore(self, snapshot: Snapshot, events: Sequence[Event]) -> None:
        """Return to a snapshot. `events` begins with those that led to it."""
        snapshots.restore(self, snapshot)
        self.events = list(events[: snapshot.counters.events])

    def resume(self, saved: SavedRun, repeats_later_events: bool) -> None:
        self.restore(saved.snapshot, saved.events)
        self.origin = saved.origin
        self._saved_events = [*saved.events, *saved.ahead] if repeats_later_events else []

    def saved_run(self) -> SavedRun:
        ahead, earlier = tuple(self.journal()[len(self.events) :]), self.scenario.saved
        run = SavedRun(self.snapshot(), self.origin, tuple(self.events), ahead)
        return replace(run, curve=earlier.curve) if earlier and run.goes_on_from(earlier) else run

    # What a live environment does otherwise

    def _set_up_memory(self) -> None:
        self.model: Model = self.scenario.model
        self.memory: Memory = setup.blank_memory(self.model)

    @property
    def _kernel_memory(self) -> Memory:
        return self.memory

    def _base_policy(self, method: Method) -> Floats:
        return self.scenario.base_policy(method)

    def _cap(self) -> Cap:
        return cap_for(self.model, self.method, self.base)

    def _sample_world(self) -> World:
        """One of the type that the kernel will be given."""
        return self.scenario.dynamics

    def _in_world[T](self, job: Callable[[World], T]) -> T:
        """The job must hold its own arrays: it may go on in another thread after the learner's change."""
        return job(self.scenario.dynamics)

    def _stand_in(self, world: World, memory: Memory, state: int) -> int:
        """Put the agent in a state. Gives the one that it is then in."""
        return state

    def _run_batch(self, last_episode: int, last_step: int, last_change: int, keep: bool) -> Recording:
        return self._run(last_episode, last_step, last_change, keep)

    def _run_given(self, state: int, pairs: Sequence[int]) -> Recording:
        self._take_given_actions(state, pairs)
        return self._run(self.episodes + 1, NO_LIMIT, NO_LIMIT, keep=True)

    def _met_so_far(self) -> Model:
        return self.model

    # Inside

    @property
    def _stops(self) -> int:
        return self.rounds.progress.stops if self.rounds else 0

    def _learn_some(self, last_episode: int, last_step: int, last_change: int, keep: bool) -> Recording:
        """As far as the opening, the round or the focus of the starts allows in one go."""
        if self.opening_left:
            self.opening_left -= 1
            return self.learn_script(self.scenario.opening[-self.opening_left - 1])
        if self.rounds:
            last_episode = min(last_episode, self.rounds.last_episode)
            last_step = min(last_step, self.rounds.progress.step_limit)
        elif self.method.starts == "focused":
            with self.caller.timing():
                last_episode = min(last_episode, self.focus.refresh(self.episodes))
        recording = self._run_batch(last_episode, last_step, last_change, keep)
        self._end_round_if_over()
        return recording

    def _run(self, last_episode: int, last_step: int, last_change: int, keep: bool) -> Recording:
        """Call the kernel until it rests between two episodes, making room whenever the tape fills up."""
        clock, first, is_single = self._clock, self.episodes + 1, keep and last_episode == self.episodes + 1
        tape = self._tapes.get(self.rules, keep, with_traces=is_single)
        while True:
            least_steps = max(min(last_episode - self.episodes, NO_LIMIT), int(clock["end"] - clock["begin"]))
            # A plain call ends after so many steps, to let a job that proves long change to the compiled one.
            if self.caller.is_plain(self.entry, least_steps):
                last_step = min(last_step, self.steps + PLAIN_STEPS // 8)
            call = partial(self.caller.call, self.entry, least_steps, clock)
            arguments = self.rules, self._kernel_memory, tape, Limits(last_episode, last_step, last_change)
            self._forget("estimates")
            self._in_world(partial(_with_world_first, call, arguments))
            if clock["begin"] == clock["end"]:
                break
            tape, last_step = self._tapes.grown(self.rules, clock["updates"]), 0  # finish this episode only
        recording = self._recording(first)
        self._rewind_tape()
        return recording

    def _take_given_actions(self, state: int, pairs: Sequence[int]) -> layout.Tape:
        """Begin an episode with these actions or, if there are none, with the policy's."""
        rules, memory, clock = self.rules, self._kernel_memory, self._clock
        tape = self._tapes.get(rules, keep=True, with_traces=True, length=len(pairs))

        def take(world: World, t: int, pair: int, why: int, chance: float) -> None:
            if t and rules.algorithm != layout.MONTE_CARLO:
                bootstrap = plain(loop.bootstrap_from, rules, memory, pair)
                plain(learn_from_step, rules, memory, tape, t, bootstrap)
            clock["state"] = plain(acting.take, world, memory, tape, t, pair, why, chance)
            clock["end"], clock["review"] = t + 1, first_review(rules)

        def take_all(world: World) -> None:
            clock["state"] = self._stand_in(world, memory, state)
            for t, pair in enumerate(pairs):
                # An environment that does not repeat itself may have gone another way than it did before.
                here = memory.states[max(0, clock["state"])]
                if clock["state"] < 0 or not 0 <= pair - int(here["first_pair"]) < here["pairs"]:
                    break
                take(world, t, pair, layout.YOURS, 1.0)
            if not clock["end"]:
                take(world, 0, *plain(acting.choose, rules, memory, clock["state"]))

        self._in_world(take_all)
        return tape

    @contextmanager
    def _undone(self) -> Iterator[None]:
        """Put back all that the steps inside change."""
        memory = self.memory
        tables = (
            memory.pairs,
            memory.states,
            memory.choices,
            memory.term_sizes,
            memory.met,
        ) * self.method.bootstraps
        copies = [(array, array.copy()) for array in (memory.rng, memory.clock, *tables)]
        try:
            yield
        finally:
            steps = int(self._clock["end"])
            for array, copy in copies:
                array[:] = copy
            if tables:
                setup.forget_rivals(memory)
            self._clock["offset"] += steps  # so that these steps are no pair's first visit

    def _recording(self, first_episode: int) -> Recording:
        parts = self._tapes.take(int(self._clock["end"]), int(self._clock["updates"]))
        return Recording(self._met_so_far(), first_episode, *parts)

    def _rewind_tape(self) -> None:
        for name in ("begin", "end", "turns", "updates"):
            self._clock[name] = 0

    def _end_round_if_over(self) -> None:
        if self.rounds and self.rounds.is_over:
            with self.caller.timing():
                self.rounds.end_round()
            self._forget("rules", "estimates")

    def _forget(self, *cached: str) -> None:
        for name in cached:
            vars(self).pop(name, None)
