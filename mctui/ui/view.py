"""A frame together with how the user is looking at it."""

from dataclasses import dataclass, fields
from enum import StrEnum
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from mctui.engine.estimates import Estimates
from mctui.engine.model import Floats, Ints, Model
from mctui.lab.exact_solver import ExactAnswer
from mctui.lab.frame import Frame, Mode
from mctui.lab.playback.scene import Phase, Row, Scene
from mctui.notation import compact, fitted
from mctui.ui.widgets.palette import SHADES

if TYPE_CHECKING:
    from mctui.engine.solver.solution import Solution
    from mctui.lab.live.estimator import LiveAnswer


class Shading(StrEnum):
    VALUE = "value"
    VISITS = "visits"
    ERROR = "error"


class Scale(NamedTuple):
    """The numbers at the two ends of the shades."""

    low: float
    high: float
    is_cut: bool  # some numbers are lower still


@dataclass(frozen=True)
class Cursor:
    pair: int = 0
    visible: bool = False
    on_actions: bool = False  # the state is settled, and an action is being picked


@dataclass(frozen=True, eq=False)
class LabView:
    frame: Frame
    exact_answer: ExactAnswer | None = None
    reveal: bool = False
    shading: Shading = Shading.VALUE
    cursor: Cursor = Cursor()
    note: str = ""
    shows_route: bool = False
    busy: str = ""  # what to say while the lab takes long over the next frame
    live_answer: "LiveAnswer | None" = None

    @property
    def scene(self) -> Scene:
        return self.frame.scene

    @property
    def tables(self) -> Estimates:
        return self.frame.scene.tables

    @property
    def model(self) -> Model:
        return self.frame.model

    @property
    def exact(self) -> "Solution | None":
        """The exact values, where they are solved and the user has asked to see them."""
        return self.exact_answer.assessment.values if self.reveal and self.exact_answer else None

    def shows_the_same_as(self, other: "LabView") -> bool:
        """In the world and in the table, which draw the exact answer only when the user asks for it."""
        uses_exact = self.reveal or self.shading == Shading.ERROR
        ignored = ("busy", "note", "" if uses_exact else "exact_answer")
        parts = (part.name for part in fields(self) if part.name not in ignored)
        return all(getattr(self, part) is getattr(other, part) for part in parts)

    @property
    def has_model(self) -> bool:
        """A recording has none, unless it is replayed in a scenario, and nor has a live environment."""
        scenario = self.frame.scenario
        return not scenario.is_live and (not scenario.recorded or bool(scenario.document))

    @property
    def is_manual(self) -> bool:
        return self.frame.mode != Mode.WATCH

    @property
    def is_driving(self) -> bool:
        return self.scene.phase == Phase.DRIVING

    @cached_property
    def picked_state(self) -> int | None:
        """The state under the cursor."""
        return int(self.model.pair_state[self.cursor.pair]) if self.cursor.visible else None

    @cached_property
    def live_state(self) -> int | None:
        """Where the episode is, unless it is over and the user is picking the next."""
        return None if self.frame.asks and not self.is_driving else self.scene.state

    @property
    def is_skimming(self) -> bool:
        """Whether whole episodes go by, too fast for any one step to be read."""
        return self.frame.playing and self.frame.at_rest and self.frame.speed.unit == "episode"

    @cached_property
    def flipped_states(self) -> frozenset[int]:
        scene = self.scene
        if scene.updated and scene.flipped and not self.is_skimming:
            return frozenset([int(self.model.pair_state[scene.updated.pair])])
        return scene.flips

    @property
    def focus_state(self) -> int | None:
        """What a picture that scrolls should keep in sight."""
        watching = self.frame.playing or self.picked_state is None
        return self.live_state if watching and self.live_state is not None else self.picked_state

    @property
    def focus_pair(self) -> int | None:
        return self.cursor.pair if self.cursor.visible and not self.frame.playing else self.scene.pair

    @cached_property
    def trail(self) -> tuple[Row, ...]:
        """The steps that the episode has taken. Under Monte Carlo, those that still wait for their return."""
        return () if self.frame.at_rest else self.scene.trail

    @cached_property
    def returned(self) -> tuple[Row, ...]:
        """The steps that the return has come back along. A TD target comes back one step at a time."""
        scene = self.scene
        if self.is_skimming or scene.phase == Phase.IMPROVING:
            return ()
        rows = [scene.updated] if self.frame.method.bootstraps else scene.rows
        return tuple(row for row in rows if row and row.target is not None)

    @cached_property
    def state_traces(self) -> dict[int, float]:
        """For each state that has one, the strongest eligibility trace of its pairs."""
        weakest_first = sorted(self.scene.traces.items(), key=lambda item: item[1])
        return {int(self.model.pair_state[pair]): trace for pair, trace in weakest_first}

    def number_keys(self, state: int) -> dict[int, int]:
        """By pair, the key that takes it. In a live environment `0` takes the action 0."""
        model, pairs = self.model, self.model.pairs_of(state)
        names = [model.action_name(pair) for pair in pairs[:11]]
        if self.frame.scenario.is_live and all(len(name) == 1 and name in "0123456789" for name in names):
            return dict(zip(pairs, map(int, names), strict=True))
        return dict(zip(pairs, range(1, 10), strict=False))

    def is_wrong(self, state: int) -> bool:
        """Whether the user has asked for the truth, and the state takes an action that is not best."""
        exact, tables = self.exact, self.tables
        if exact is None or not tables.follows_q[state]:
            return False
        return any(tables.chosen[pair] and not exact.best[pair] for pair in self.model.pairs_of(state))

    @cached_property
    def pair_numbers(self) -> Floats:
        """For each pair, the number that the shading shows."""
        if self.shading == Shading.VALUE:
            return self.tables.shown_q
        if self.shading == Shading.VISITS:
            return self.tables.n_array.astype(float)
        exact = self.exact_answer.assessment.values.q_array if self.exact_answer else np.nan
        return np.abs(self.tables.shown_q - exact)

    @cached_property
    def state_numbers(self) -> Floats:
        """A state's value, the N of its least tried action, or its largest error."""
        if self.shading == Shading.VALUE:
            return self.tables.shown_v
        return self.model.by_state(
            np.minimum if self.shading == Shading.VISITS else np.fmax, self.pair_numbers
        )

    @cached_property
    def scale(self) -> Scale | None:
        numbers = self.state_numbers
        sample = numbers[:: max(1, len(numbers) // 2000)]
        sample = np.sort(sample[np.isfinite(sample)])
        if not len(sample):
            return None
        # A few disastrous values must not flatten all the others.
        least, low, high = sample[[0, len(sample) // 20, -1]].tolist()
        if 0 < high - low < (high - least) / 2:
            return Scale(low, high, True)
        return Scale(0 if 0 < least < high / 2 else least, high, False)

    def written(self, number: float, width: int) -> str:
        """One of the shading's numbers, with about three digits for the largest of them."""
        if self.shading == Shading.VISITS:
            return text if len(text := compact(number)) <= width else fitted(number, width, decimals=0)
        largest = max(abs(self.scale.low), abs(self.scale.high)) if self.scale else 0
        text = fitted(number, width, decimals=2 if largest < 10 or 0 < abs(number) < 0.1 else 1)
        return "" if text.endswith("…") else text

    def shade_levels(self, numbers: Floats) -> Ints:
        """For each of the shading's numbers, its level among the palette's shades."""
        low, high, _ = self.scale or (0, 0, False)
        if self.shading == Shading.VISITS:
            low, high, numbers = np.log1p(low), np.log1p(high), np.log1p(numbers)
        shares = np.clip((numbers - low) / (high - low), 0, 1) if high > low else np.full(numbers.shape, 0.5)
        return np.where(np.isnan(numbers), SHADES, shares * (SHADES - 1) + 0.5).astype(int)
