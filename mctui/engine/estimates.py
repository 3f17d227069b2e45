"""What an agent believes at one moment: Q and N, and all that follows from them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from mctui.engine.greedy import TIE, greedy_pairs
from mctui.engine.method import Method
from mctui.engine.rounding import without_noise
from mctui.engine.space import Floats, Ints, Mask, Space
from mctui.engine.views import PairView, PolicyView, StateView


@dataclass(frozen=True, eq=False, repr=False)
class Estimates:
    model: Space
    method: Method
    base: Floats  # the fixed or initial policy
    q_array: Floats  # NaN is no estimate
    n_array: Ints
    term_sizes: Floats | float = 0.0  # for judging ties
    held: Mask | None = None  # in a round, the pairs that the policy holds to

    @cached_property
    def visits(self) -> Ints:
        """Each state's summed N."""
        return self.model.by_state(np.add, self.n_array)

    @cached_property
    def competing_q(self) -> Floats:
        """Under temporal differences an untried pair has no estimate to show, yet competes at 0."""
        return np.nan_to_num(self.q_array) if self.method.bootstraps else self.q_array

    @cached_property
    def follows_q(self) -> Mask:
        """By state: does Q pick its actions, rather than the base policy?"""
        if self.held is not None:
            all_held = self.model.by_state(np.logical_and, self.held)
            has_arrow: Mask = ~all_held | (self.model.by_state(np.add, self.held) == 1) & (self.visits > 0)
            return has_arrow
        return (self.visits > 0) & self.method.is_control

    @cached_property
    def chosen(self) -> Mask:
        """The pairs that the policy takes when it does not explore."""
        if self.held is not None:
            return self.held
        greedy = greedy_pairs(self.model, self.competing_q, self.term_sizes)
        return np.where(self.model.by_pair(self.follows_q), greedy, self.base > 0)

    @cached_property
    def target(self) -> Floats:
        """Each pair's chance under the policy without its exploration."""
        return np.where(self.model.by_pair(self.follows_q), self.model.even_mix(self.chosen), self.base)

    @cached_property
    def reported_policy(self) -> Floats:
        """The policy whose exact value a run reports: an even mix of the chosen pairs, or the fixed one."""
        return self.model.even_mix(self.chosen) if self.method.is_control else self.base

    @property
    def mixed_policy(self) -> Floats | None:
        """The chances of a fixed policy that is mixed. Several greedy actions are no mixture: they tie."""
        return None if self.method.is_control else self.model.if_mixed(self.base)

    @cached_property
    def valued_policy(self) -> Floats:
        """The policy whose values are being learned."""
        model, method = self.model, self.method
        if not method.learns_exploration:
            return self.target
        if method.temperature is None:
            return model.softened(self.target, method.lasting_epsilon)
        gaps = np.nan_to_num(self.competing_q - model.by_pair(model.by_state(np.fmax, self.competing_q)))
        odds = np.exp(gaps / method.temperature)
        softmax = odds / model.by_pair(model.by_state(np.add, odds))
        return np.where(model.by_pair(self.follows_q), softmax, self.base)

    @cached_property
    def v_array(self) -> Floats:
        model, method, q = self.model, self.method, self.competing_q
        if method.is_control and not method.learns_exploration:
            v = model.by_state(np.fmax, q if self.held is None else np.where(self.held, q, np.nan))
        else:
            v = model.by_state(np.add, np.where(self.valued_policy > 0, self.valued_policy * q, 0))
        return np.where(model.by_state(np.logical_and, np.isnan(self.q_array)), np.nan, v)

    @cached_property
    def shown_q(self) -> Floats:
        """Q for people to read, with 0 for rounding noise."""
        return self.q_array if self._noise_floors is None else without_noise(self.q_array, self._noise_floors)

    @cached_property
    def shown_v(self) -> Floats:
        if self._noise_floors is None:
            return self.v_array
        return without_noise(self.v_array, self.model.by_state(np.maximum, self._noise_floors))

    @cached_property
    def _noise_floors(self) -> Floats | None:
        """By pair. None where nothing can have cancelled, which saves much time in a large world."""
        if not (self.model.noise_floor or np.any(self.term_sizes)):
            return None
        floors: Floats = np.maximum(np.full(len(self.q_array), self.model.noise_floor), TIE * self.term_sizes)
        return floors

    def resized(self, model: Space) -> "Estimates":
        """For more or fewer of a live environment's states. The added ones are untried."""

        def fitted(of_pairs: Any, untried: object) -> Any:
            if not isinstance(of_pairs, np.ndarray):
                return of_pairs
            added = np.full(max(0, model.pair_count - len(of_pairs)), untried, of_pairs.dtype)
            return np.append(of_pairs[: model.pair_count], added)

        q = fitted(self.q_array, np.nan if self.method.initial_q is None else self.method.initial_q)
        n, sizes, held = fitted(self.n_array, 0), fitted(self.term_sizes, 0), fitted(self.held, True)
        return Estimates(model, self.method, model.uniform_policy, q, n, sizes, held)

    def flips_since(self, before: "Estimates") -> Mask:
        """The pairs that have joined or left the policy, in states where Q already had a say."""
        if before.model.state_count != self.model.state_count:
            before = before.resized(self.model)
        flips: Mask = self.model.by_pair(before.follows_q) & (before.chosen != self.chosen)
        return flips

    @property
    def q(self) -> PairView:
        return PairView(self.model, self.q_array)

    @property
    def n(self) -> PairView:
        return PairView(self.model, self.n_array)

    @property
    def v(self) -> StateView:
        return StateView(self.model, self.v_array)

    @property
    def policy(self) -> PolicyView:
        return PolicyView(self.model, self.chosen)
