"""The numbers that a lesson may ask for or quote, such as Q(s0, safe). The engine supplies them all."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from mctui.engine.episode import Episode
from mctui.engine.learner import Learner
from mctui.engine.model import Model
from mctui.errors import InputError, quoted
from mctui.notation import brief

if TYPE_CHECKING:
    from mctui.engine.solver.assessment import Truth

OF_STEP = ("G", "W")
OF_PAIR = ("Q", "N", "exact Q")
OF_STATE = ("V", "exact V", "best")
OF_RUN = ("episodes", "earned")
_QUOTED = re.compile(r"\{([^{}]*)\}")


class Quantity(NamedTuple):
    text: str
    kind: str
    place: int  # a step, a pair or a state


def read_quantity(text: str, model: Model) -> Quantity:
    kind, bracket, inside = (part.strip() for part in text.strip().removesuffix(")").partition("("))
    state, _, action = (part.strip() for part in inside.rpartition(","))
    if kind in OF_RUN and not bracket:
        return Quantity(text, kind, 0)
    if kind in OF_STEP and re.fullmatch("[0-9]{1,9}", inside):
        return Quantity(text, kind, int(inside))
    if kind in OF_PAIR and state:
        return Quantity(text, kind, model.find_pair(state, action))
    if kind in OF_STATE and inside:
        return Quantity(text, kind, model.find_state(inside))
    raise InputError(
        f"{quoted(text)} is no quantity. Use G(t), W(t), Q(state, action), N(state, action), V(state), "
        "exact Q(state, action), exact V(state), best(state), episodes or earned."
    )


def quoted_in(text: str, model: Model) -> list[Quantity]:
    return [read_quantity(inside, model) for inside in _QUOTED.findall(text)]


class QuantityReader(NamedTuple):
    """Reads quantities off a learner and its latest episode."""

    learner: Learner
    episode: Episode | None
    truth: Callable[[], "Truth"]

    def value(self, quantity: Quantity) -> float:
        learner, (_, kind, place) = self.learner, quantity
        tables = learner.estimates
        if kind in OF_STEP:
            assert self.episode is not None
            return self.episode.returns[place] if kind == "G" else float(self.episode.notes[place]["weight"])
        if kind in OF_RUN:
            return learner.episodes if kind == "episodes" else learner.earned / max(1, learner.episodes)
        if kind == "N":
            return int(tables.n_array[place])
        values = self.truth().values(tables) if kind.startswith("exact") else tables
        return float((values.q_array if kind in OF_PAIR else values.v_array)[place])

    def filled(self, text: str) -> str:
        """The text with each quantity in braces replaced by its value."""
        return _QUOTED.sub(lambda found: self._written(read_quantity(found[1], self.learner.model)), text)

    def _written(self, quantity: Quantity) -> str:
        if quantity.kind == "best":
            model, chosen = self.learner.model, self.learner.estimates.chosen
            return " or ".join(model.action_name(it) for it in model.pairs_of(quantity.place) if chosen[it])
        value = self.value(quantity)
        return f"{value:,}" if isinstance(value, int) else brief(value)
