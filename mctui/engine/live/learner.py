"""A learner whose world is a live environment. It uses the same kernel, with three differences.

Its tables grow as states are met. Its batches are sized by time, as nobody knows how long a step takes. And a
call may fail in the middle of an episode: then the tables go back to what they were, and the episodes that
were finished are learned again from the log.
"""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

from msgspec import structs

from mctui import limits
from mctui.engine.episode import Episode, Recording
from mctui.engine.history.snapshot import Event, LivePlace, Origin, SavedRun, Snapshot
from mctui.engine.kernel import live
from mctui.engine.kernel.layout import Live, Memory, World
from mctui.engine.learner import NO_LIMIT, Learner
from mctui.engine.live.experience import LOG_LENGTH, Callbacks, Experience
from mctui.engine.live.faults import Forgotten, StartOver, Waiting
from mctui.engine.live.reserving import reserved
from mctui.engine.live.scenario import LiveScenario
from mctui.engine.method import Method
from mctui.engine.method.cap import Cap, live_cap
from mctui.engine.model import Floats, Model
from mctui.engine.rounds.schedule import Budget
from mctui.engine.runtime import setup
from mctui.engine.runtime.compiled import is_compiling, plain

# A step in Python takes about a hundred times as long as one in a table.
ROUNDS_BUDGET = Budget(10_000_000, 300_000, limits.LIVE_EPISODE_STEPS, seconds=40)
BUDGET = ROUNDS_BUDGET._replace(steps=2_000_000)
_BATCH_SECONDS, _BATCH_SECONDS_ON_SCREEN = 0.1, 0.03
_LARGEST_BATCH = LOG_LENGTH // 8  # with its resets and the longest episode, it must fit in the log


class LiveLearner(Learner):
    scenario: LiveScenario

    def __init__(self, scenario: LiveScenario, origin: Origin, experience: Experience | None = None) -> None:
        self.experience = experience or Experience.begin(scenario, origin.seed)
        self.only_reads = False  # it never runs the environment, so any thread may use it
        self._batch_steps = 1
        self._fault: BaseException | None = None  # it is raised once the episodes before it are handed over
        super().__init__(scenario, origin)

    @property
    def budget(self) -> Budget:
        return ROUNDS_BUDGET if self.method.by_rounds else BUDGET

    @property
    def place(self) -> LivePlace:
        return LivePlace(*(int(self._clock[name]) for name in ("answers", "seeded_at", "known_states")))

    def is_in_users_code(self) -> bool:
        return self.experience.is_running and not is_compiling()

    def check_that_it_repeats(self) -> None:
        """A short trial of whether the seed decides all that the environment does. See `has_repeated`."""
        self.experience.try_again(self.place.seeded_at)

    def advance(self, last_episode: int, steps: int = NO_LIMIT, until_change: bool = False) -> None:
        steps = steps if steps == NO_LIMIT else min(steps, self._batch_steps)
        super().advance(last_episode, steps, until_change)

    def preview(self, state: int, pairs: Sequence[int]) -> Episode:
        return self._whole(partial(super().preview, state, pairs))

    def own_start(self) -> int:
        """The state that the next reset gives, which may be a new one. Only the log keeps it."""

        def reset() -> int:
            with self._undone():
                memory = self._room
                return int(self._in_world(lambda world: plain(live.reset, world, memory, live.OWN_START)))

        return self._whole(reset)

    def recorded_preview(self, state: int, pairs: Sequence[int]) -> Episode:
        """As `preview`, from the log alone."""
        with self._only_reading():
            return self.preview(state, pairs)

    def change_method(self, method: Method, seed: int | None = None) -> None:
        super().change_method(method, seed)
        if seed is not None:
            self._clock["seeded_at"] = -live.SEEDING_GAP

    def snapshot(self) -> Snapshot:
        taken = super().snapshot()
        return replace(taken, counters=structs.replace(taken.counters, live=self.place))

    def restore(self, snapshot: Snapshot, events: Sequence[Event]) -> None:
        place = snapshot.counters.live
        assert place is not None
        self._clock["answers"], self._clock["seeded_at"] = place.answers, place.seeded_at
        self.rounds, self._fault = None, None
        self._know(place.states)
        self._fit_to_room()
        super().restore(snapshot, events)

    def saved_run(self) -> SavedRun:
        place = self.place
        stored = self.experience.stored(place.states, place.seeded_at, place.answers)
        return replace(super().saved_run(), experience=stored)

    def free_memory(self) -> None:
        self._tapes.release()

    # What differs from a table

    def _set_up_memory(self) -> None:
        self._room = _empty_room()
        self._know(1)

    @property
    def _kernel_memory(self) -> Memory:
        return self._room

    def _base_policy(self, method: Method) -> Floats:
        self.scenario.base_policy(method)
        return self.model.uniform_policy

    def _cap(self) -> Cap:
        return live_cap(self.method, self.scenario.time_limit)

    def _sample_world(self) -> Live:
        experience, initial_q = self.experience, float(self.method.initial_q or 0)
        tables = experience.log, experience.head, experience.states.first_pair
        return Live(*tables, 0, 0, 0, self.seed % 2**32, initial_q, len(self.focus.chances))

    def _in_world[T](self, job: Callable[[World], T]) -> T:
        results: list[T] = []
        world = self._sample_world()

        def with_callbacks(callbacks: Callbacks) -> None:
            addresses: dict[str, Any] = {name: id(it) for name, it in callbacks._asdict().items()}
            results.append(job(world._replace(**addresses)))

        (self.experience.read if self.only_reads else self.experience.run)(with_callbacks)
        return results[0]

    def _stand_in(self, world: World, memory: Memory, state: int) -> int:
        anywhere = self.scenario.starts_anywhere and state < memory.clock[0]["known_states"]
        return int(plain(live.reset, world, memory, state if anywhere else live.OWN_START))

    def _run_batch(self, last_episode: int, last_step: int, last_change: int, keep: bool) -> Recording:
        if self._fault:
            fault, self._fault = self._fault, None
            raise fault
        began, steps, copying = time.monotonic(), self.steps, 1e-7 * self.model.pair_count
        last_step = min(last_step, steps + self._batch_steps)
        recording = self._whole(partial(self._run, last_episode, last_step, last_change, keep), keep)
        rate = (self.steps - steps) / (time.monotonic() - began + 1e-9)
        seconds = _BATCH_SECONDS if self.experience.patience is None else _BATCH_SECONDS_ON_SCREEN
        fitting = int(rate * max(seconds, 10 * copying))
        self._batch_steps = max(1, min(fitting, 8 * self._batch_steps, _LARGEST_BATCH))
        return recording

    def _run_given(self, state: int, pairs: Sequence[int]) -> Recording:
        return self._whole(partial(super()._run_given, state, pairs))

    def _met_so_far(self) -> Model:
        count = int(self._clock["known_states"])
        return self.model if count == self.model.state_count else self.experience.states.model(count)

    @contextmanager
    def _undone(self) -> Iterator[None]:
        copies = setup.copy_of(self.memory)
        yield
        setup.put_back(self.memory, copies)

    # Inside

    def _whole[T](self, job: Callable[[], T], keep: bool = False) -> T:
        """Do a job so that the learner stands between two episodes afterwards, whatever happens."""
        while True:
            copies = setup.copy_of(self.memory)
            try:
                result = job()
            except BaseException as error:
                self._batch_steps = max(1, self._batch_steps // 8)
                finished = self._go_back(copies, error, keep)
                if finished is None and isinstance(error, StartOver):
                    continue
                if finished is None or not (keep or isinstance(error, StartOver | Waiting)):
                    raise
                self._fault = None if isinstance(error, StartOver | Waiting) else error
                result = finished
            self._grow()
            return result

    def _go_back(self, copies: list[Any], error: BaseException, keep: bool) -> Any:
        """To the end of the last finished episode. Gives the recording of the finished ones, if any."""
        reached, recording = self.episodes, None
        if isinstance(error, Waiting):  # the call may still be at work on the old arrays
            self._room = _empty_room()
            self._tapes.release()
            self._view(self.model)
            self._fit_to_room()
        setup.put_back(self.memory, copies)
        self._forget("estimates")
        if reached > self.episodes:
            with self._only_reading():
                recording = self._run(reached, NO_LIMIT, NO_LIMIT, keep)
            self._grow()
        if not isinstance(error, Waiting | Forgotten) and not self.only_reads:
            self.experience.cut(self.place.answers, is_sound=False)
        return recording

    @contextmanager
    def _only_reading(self) -> Iterator[None]:
        before, self.only_reads = self.only_reads, True
        try:
            yield
        finally:
            self.only_reads = before

    def _grow(self) -> None:
        if (model := self._met_so_far()) is not self.model:
            self._view(model)
            self._fit_to_room()

    def _know(self, count: int) -> None:
        """Know the first so many states, with nothing set but where their pairs are."""
        self._view(self.experience.states.model(count))
        setup.lay_out(self.memory, self.model)
        self.memory.clock["known_states"], self.memory.clock["known_pairs"] = count, self.model.pair_count

    def _view(self, model: Model) -> None:
        self.model, self.memory = model, setup.known_part(self._room, model)
        self.base = model.uniform_policy

    def _fit_to_room(self) -> None:
        self._clock = self.memory.clock[0]
        self.focus.grow(self.model, self.memory)
        if self.rounds:
            self.rounds.grow(self.model, self.memory)
        self._forget("estimates")


def _empty_room() -> Memory:
    return setup.empty_memory(limits.LIVE_STATES, limits.LIVE_PAIRS, zeros=reserved)
