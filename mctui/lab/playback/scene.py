"""What there is to see at one moment of a run."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from mctui.engine.estimates import Estimates
from mctui.engine.model import Floats, Mask


class Phase(StrEnum):
    """The kind of event on show, in the words of the title bar."""

    READY = "ready"
    DRIVING = "driving"
    ACTING = "acting"
    LOOKING_BACK = "looking back"
    UPDATING = "updating"
    IMPROVING = "improving"


class Row(NamedTuple):
    """One step of the episode, or a stretch of steps folded into one row."""

    t: int
    steps: int
    pair: int
    reward: float  # summed over a fold
    why: str
    outcome: int  # of the last step; -1 if it is none of the model's
    next_state: int
    fold: str = ""  # what a folded stretch was
    working: str = ""  # the arithmetic of its return or target, once it has had its turn
    target: float | None = None  # that return or target
    counted: bool = False


@dataclass(frozen=True, eq=False)
class Scene:
    tables: Estimates
    met: Mask  # by outcome: has it happened yet?
    number: int  # of the episode on show
    finished: int  # episodes that have been learned from
    phase: Phase = Phase.READY
    rows: tuple[Row, ...] = ()
    current: int = 0  # the row whose action or update is on show
    lines: tuple[str, ...] = ()
    flipped: bool = False  # the current row's update changed its state's actions
    flips: frozenset[int] = frozenset()  # the states whose arrows the end of a round has just changed
    headline: str = ""  # either kind of flip, in a few words
    round: str = ""  # how far the round has come
    cut: bool = False
    agent_state: int | None = None  # where the agent stands; None once its episode is over
    traces: Mapping[int, float] = field(default_factory=dict)  # each traced pair's eligibility
    standard_errors: Floats | None = None  # of Q, between episodes and where the method has any
    # Of a live environment
    drawing: str = ""  # its own, of this very moment
    drawings: Mapping[int, str] = field(default_factory=dict)  # its own, of each state as it was first met
    only_start: int | None = None  # where its reset has put the agent, if the user cannot pick the start

    @property
    def ended(self) -> bool:
        """Whether the agent has just reached the end."""
        return self.phase == Phase.ACTING and self.rows[self.current].next_state < 0

    @property
    def moved(self) -> Row | None:
        """The step that the agent has just taken, if that is the event on show."""
        return self.row if self.phase in (Phase.ACTING, Phase.DRIVING) else None

    @property
    def updated(self) -> Row | None:
        """The step whose update is the event on show."""
        return self.row if self.phase in (Phase.LOOKING_BACK, Phase.UPDATING) else None

    @property
    def trail(self) -> tuple[Row, ...]:
        """The steps that have been taken. Under Monte Carlo, only those that still wait for their return."""
        return tuple(row for row in self.rows if self.tables.method.bootstraps or not row.working)

    @property
    def row(self) -> Row | None:
        return self.rows[self.current] if self.rows and self.phase != Phase.IMPROVING else None

    @property
    def pair(self) -> int | None:
        """The pair that the eye should be on."""
        row = self.row
        return row.pair if row and row.steps == 1 else None

    @property
    def state(self) -> int | None:
        """The state that is learning, or else where the agent stands."""
        row = self.row
        if row is None:
            return None
        if self.updated or row.next_state < 0:
            return int(self.tables.model.pair_state[row.pair])
        return row.next_state
