"""Plans each round, and improves the policy when it ends. docs/methods.md describes the scheme.

It reads the agent's own returns and visits, and never the model's chances or rewards.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from mctui import limits
from mctui.engine.greedy import greedy_pairs
from mctui.engine.kernel import layout
from mctui.engine.kernel.layout import Memory
from mctui.engine.method import Method
from mctui.engine.method.cap import NEGLIGIBLE_DISCOUNT, SURE_TO_END_CAP, Cap, horizon
from mctui.engine.rounds.evidence import Evidence, Returns, pooled
from mctui.engine.rounds.progress import Progress, Reason
from mctui.engine.runtime.alias_tables import alias_slots
from mctui.engine.space import Floats, Ints, Mask, Space

STEP_BUDGET = 300_000_000
# Even a tiny world is played for this long, as a rare prize gives no sign before it comes up.
FEWEST_STEPS = 3_000_000
LITTLE_GAIN = 0.003

UNDECIDED = -1
_LONG_EPISODE = 100  # random episodes longer than this teach too slowly, so the end is searched for first
_LONGEST_SEARCH = 2**22
_SEARCH_STEPS_A_STATE = 2000
_GROWTH = 1.3
_KEPT = 0.5  # the share of its returns that a pair carries into the next round
_LEAD = 0.5  # an arrow moves when it is this many standard errors behind
_CLEAR_LEAD = 5
_FROM_START, _EVEN = 0.15, 0.5  # shares of a round's starts
_MOST_CHECKS = 4


class Budget(NamedTuple):
    """What a run without a count of episodes may spend."""

    steps: int
    fewest_steps: int
    longest_episode: int = limits.EPISODE_STEPS
    seconds: float = math.inf


def table_budget() -> Budget:
    return Budget(STEP_BUDGET, FEWEST_STEPS)


class Rounds:
    def __init__(self, space: Space, method: Method, memory: Memory, policy: Mask, budget: Budget) -> None:
        """Begin with a short round in which each state takes its pairs in `policy`."""
        self.space, self.method, self.memory, self.budget = space, method, memory, budget
        self.arrow: Ints = np.full(space.state_count, UNDECIDED)  # by state: its pair
        self.held = policy  # what the policy is reported to take
        self.behaviour = space.even_mix(policy)
        self.occupancy = np.zeros(space.state_count)
        self.kept = Returns.of(memory.pairs)  # the tables when the round began
        clock = self._counts()
        self.progress = Progress(**clock, budget_from=clock["steps"], found_at=clock["steps"])
        self._begin_search()

    # What the learner asks

    @property
    def last_episode(self) -> int:
        return int(self.memory.round.start_ends[-1])

    @property
    def is_over(self) -> bool:
        clock = self.memory.clock[0]
        return bool(clock["episodes"] >= self.last_episode or clock["steps"] >= self.progress.step_limit)

    @property
    def kind(self) -> int:
        return layout.SEARCH_ROUND if self.progress.stage == "search" else layout.EVALUATION_ROUND

    @property
    def cap(self) -> Cap:
        method, steps = self.method, self.method.max_steps or self.progress.cap
        steps = min(steps, self.budget.longest_episode)
        if method.gamma < 1 and method.max_steps is None:
            patience = limits.EPISODE_STEPS if self.progress.stage == "search" else horizon(method.gamma)
            return Cap(steps, patience, play_on=min(horizon(method.gamma), self.budget.longest_episode))
        # A late step's return lacks what came after the cut, so only the first half counts.
        return Cap(steps - steps // 2, play_on=steps // 2)

    def end_round(self) -> None:
        """Improve the policy, and plan the next round."""
        before, number = self.held, self.progress.number
        {"search": self._end_search, "evaluate": self._end_evaluation, "check": self._end_check}[
            self.progress.stage
        ]()
        changed = int(self.space.by_state(np.logical_or, before != self.held).sum())
        self._update(number=number + 1, changed=changed)
        self.memory.clock[0]["changes"] += changed > 0

    def install(self) -> None:
        """Make the kernel act by this round's policy."""
        space, plan = self.space, self.memory.round
        self.memory.states["visits"] = space.by_state(np.add, self.memory.pairs["n"])
        self.memory.choices[:] = space.only_pair(self.behaviour > 0)
        plan.policy[:] = alias_slots(self.behaviour, space.first_pair)
        decided = space.by_pair(self.arrow != UNDECIDED)
        plan.reasons[:] = np.select(
            [~self.held, decided], [layout.EXPLORING, layout.POLICY], layout.INITIAL_POLICY
        )

    def grow(self, space: Space, memory: Memory) -> None:
        """Take in a live environment's new states. They act at random, and have no starts yet."""
        old_pairs = self.space.pair_count
        states, pairs = space.state_count - self.space.state_count, space.pair_count - old_pairs
        self.space, self.memory = space, memory
        self.arrow = np.append(self.arrow, np.full(states, UNDECIDED))
        self.occupancy = np.append(self.occupancy, np.zeros(states))
        self.held = np.append(self.held, np.ones(pairs, bool))
        self.behaviour = np.append(self.behaviour, space.uniform_policy[old_pairs:])
        self.kept = Returns(*(np.append(it, np.zeros(pairs)) for it in vars(self.kept).values()))
        memory.round.start_ends[old_pairs:] = memory.round.start_ends[old_pairs]

    # Snapshots

    def arrays(self) -> dict[str, NDArray[Any]]:
        plan, kept = self.memory.round, self.kept
        return {
            "arrow": self.arrow,
            "held": self.held,
            "behaviour": self.behaviour,
            "occupancy": self.occupancy,
            "kept_n": kept.n,
            "kept_q": kept.mean,
            "kept_m2": kept.m2,
            "start_ends": plan.start_ends.copy(),
            **{f"tally_{name}": plan.tallies[name].copy() for name in layout.TALLY.names or ()},
        }

    def restore(self, progress: Progress, arrays: dict[str, NDArray[Any]]) -> None:
        self.progress, plan = progress, self.memory.round
        self.arrow, self.held = arrays["arrow"], arrays["held"]
        self.behaviour, self.occupancy = arrays["behaviour"], arrays["occupancy"]
        self.kept = Returns(arrays["kept_n"], arrays["kept_q"], arrays["kept_m2"])
        plan.start_ends[:] = arrays["start_ends"]
        for name in layout.TALLY.names or ():
            plan.tallies[name] = arrays[f"tally_{name}"]
        self.install()

    # Searching for the end

    def _begin_search(self) -> None:
        """Start in undecided states that are spread over the world."""
        open_pairs = np.flatnonzero(self.space.by_pair(self.arrow == UNDECIDED))
        size, golden_ratio = int(self.progress.size), 0.6180339887498949
        places = (np.arange(size) + self.progress.episodes) * golden_ratio % 1
        starts = np.bincount(open_pairs[(places * len(open_pairs)).astype(int)], minlength=len(self.held))
        self._begin(0, starts, step_limit=self.budget.steps // 10)

    def _end_search(self) -> None:
        """A state takes the action that began its shortest way to the end. That cannot close a circle."""
        space, progress, tallies = self.space, self.progress, self.memory.round.tallies
        episodes, steps = self._played("episodes"), self._played("steps")
        now, is_long = progress.steps + steps, steps > _LONG_EPISODE * episodes
        if progress.number == 1 and not is_long:
            self._begin_first_evaluation()
            return
        found = (self.arrow == UNDECIDED) & (tallies["distance"] > 0)
        self._point(np.where(found, tallies["way_out"], self.arrow))
        self.behaviour = space.even_mix(self.held)
        open_states = int((self.arrow == UNDECIDED).sum())
        if found.any():
            self._update(size=min(2 * progress.size, max(4, 2 * open_states)), found_at=now)
        else:
            self._update(cap=min(2 * progress.cap, _LONGEST_SEARCH))
        in_vain = now - self.progress.found_at > _SEARCH_STEPS_A_STATE * max(space.state_count, 5)
        if not open_states or in_vain or self._spent > self.budget.steps / 5:
            self._begin_first_evaluation()
        else:
            self._begin_search()

    # Evaluating and improving

    def _begin_first_evaluation(self) -> None:
        returns, space = Returns.of(self.memory.pairs), self.space
        returns.reduced_to(np.minimum(returns.n, 1)).write_to(self.memory.pairs)
        self._update(stage="evaluate", size=max(4, space.pair_count / 4), cap=self._usual_cap)
        self._begin_evaluation(np.ones(space.pair_count), self.progress.cap)

    def _begin_evaluation(self, need: Floats, length: float) -> None:
        """Each pair gets one start, and the others are shared out by need."""
        size, pairs = self.progress.size, self.space.pair_count
        shares = np.full(pairs, 1 / pairs)
        if self.method.starts == "focused" and need.any():
            shares = _EVEN * shares + (1 - _EVEN) * need / need.sum()
        starts = 1 + np.diff(np.floor(np.cumsum(shares) * size).astype(np.int64), prepend=0)
        # Circles can make a round far longer than planned.
        self._begin(
            math.ceil(_FROM_START * size), starts, max(self.budget.steps // 6, int(4 * pairs * length))
        )

    def _end_evaluation(self) -> None:
        space, progress, pairs = self.space, self.progress, self.memory.pairs
        episodes, late = self._played("episodes"), self._played("late")
        precision = self._precision
        returns = pooled(space, self.kept, Returns.of(pairs).since(self.kept), precision)
        returns.write_to(pairs)
        evidence = Evidence(space, returns, precision)

        undecided = self.arrow == UNDECIDED
        has_loser = space.by_state(np.logical_or, evidence.gap > 0)
        moves = np.where(undecided, has_loser, evidence.z[self.arrow] > _LEAD)
        # A clear improvement may open the way for others, which no return has shown yet.
        is_improving = (moves & ~undecided & (evidence.z[self.arrow] > _CLEAR_LEAD)).any()
        self._point(np.where(moves, evidence.leader, self.arrow))

        from_start = min(episodes, int(self.memory.round.start_ends[0]) - progress.episodes)
        visits = self.memory.round.tallies["occupancy"] / from_start
        self.occupancy = (self.occupancy + visits) / 2 if progress.occupancy_rounds else visits
        length, cap = self._played("steps") / episodes, self._next_cap(late / episodes)
        gain, gain_elsewhere = self._gains(evidence)
        is_calm = gain <= LITTLE_GAIN and gain_elsewhere <= 3 * LITTLE_GAIN and cap <= progress.cap
        is_calm &= not is_improving
        calm = progress.calm + 1 if is_calm and self._spent >= self.budget.fewest_steps else 0
        length *= max(1, cap / progress.cap)
        size = min(
            _GROWTH * progress.size, max(space.pair_count, self.budget.steps / 15 / length - space.pair_count)
        )
        self._update(size=max(4, size), cap=cap, length=length, gain=gain, calm=calm)
        self._update(occupancy_rounds=progress.occupancy_rounds + 1)

        next_steps = ((1 + _FROM_START) * size + space.pair_count) * length
        if calm >= 2 or self._spent + next_steps > self.budget.steps:
            self._conclude(evidence, "settled" if calm >= 2 else "budget")
        else:
            returns.reduced_to(np.ceil(_KEPT * returns.n)).write_to(pairs)
            self._evaluate_again(evidence)

    def _evaluate_again(self, evidence: Evidence) -> None:
        space = self.space
        undecided = space.by_pair(self.arrow == UNDECIDED)
        is_arrow = np.arange(space.pair_count) == space.by_pair(self.arrow)
        weights = np.where(is_arrow | undecided, 1.0, evidence.rival_weights())
        self.behaviour = weights / space.by_pair(space.by_state(np.add, weights))
        # States on the policy's way from the start matter most, but any other may hide a short cut.
        importance = self.occupancy + 0.3 * self.occupancy.mean()
        self._update(stage="evaluate")
        self._begin_evaluation(evidence.doubt() * space.by_pair(np.sqrt(importance)), self.progress.length)

    def _gains(self, evidence: Evidence) -> tuple[float, float]:
        """What may be left to gain from the start, and from the average state, as shares of their values."""
        space, q = self.space, evidence.returns.mean
        behind = np.where(self.arrow == UNDECIDED, 0, np.maximum(evidence.gap[self.arrow], 0))
        by_state = evidence.possible_gain + behind
        # Exploring lowers Q, which may hide a route that is good only when it is followed exactly.
        exploring = space.by_state(np.add, self.behaviour * np.maximum(evidence.gap, 0))
        met = space.by_state(np.logical_or, evidence.is_tried)
        v, starts = q[evidence.leader], self.memory.round.tallies["starts"]
        usual_value = float(np.abs(v[met]).mean())
        start_value = abs(float((v * starts).sum())) / max(1, int(starts.sum()))
        from_start = float((self.occupancy * (by_state + 0.3 * exploring)).sum())
        elsewhere = float(by_state[met].mean() * self.occupancy.sum())
        return _share(from_start, start_value), _share(elsewhere, max(start_value, usual_value))

    def _next_cap(self, late_share: float) -> int:
        """Without a discount, the cap follows the episodes' length."""
        cap = self.progress.cap
        if self.method.gamma < 1 or self.method.max_steps is not None:
            return cap
        if late_share > 0.05 and 2 * cap <= min(
            SURE_TO_END_CAP, self.budget.steps / 30 / self.space.pair_count
        ):
            return 2 * cap
        return cap if late_share else max(self._usual_cap, cap // 2)

    # Stopping

    def _conclude(self, evidence: Evidence, reason: Reason) -> None:
        self._update(reason=reason, calm=0, checks=0)
        if self.method.gamma < 1:
            self._stop(evidence)
        else:
            self._begin_check()

    def _begin_check(self) -> None:
        """Without a discount, an action that gets nowhere can tie with one that leads on."""
        space, progress = self.space, self.progress
        self.behaviour = space.even_mix(self.held)
        starts = np.zeros(space.pair_count, np.int64)
        starts[space.first_pair[:-1]] = max(1, 200 // space.state_count)
        self._update(stage="check", checks=progress.checks + 1)
        self._begin(1, starts, self.budget.steps // 30)

    def _end_check(self) -> None:
        """Where the arrows circle, the close rivals that led on before are kept beside them."""
        space = self.space
        self.kept.write_to(self.memory.pairs)
        evidence = Evidence(space, self.kept, self._precision)
        circling = space.by_pair(self.memory.round.tallies["cuts"] > 0)
        more = circling & ~self.held & (evidence.z < 3) & (evidence.rival_weights() > 0.02)
        self.held = self.held | more
        if more.any() and self.progress.checks < _MOST_CHECKS:
            self._begin_check()
        else:
            self._stop(evidence)

    def _stop(self, evidence: Evidence) -> None:
        """A default run ends here. Any other goes on, so the next round is planned all the same."""
        self._update(stops=self.progress.stops + 1, budget_from=self._counts()["steps"])
        self._evaluate_again(evidence)

    # Inside

    def _point(self, arrow: Ints) -> None:
        """Set the arrows. Actions that tie with an arrow are reported with it, unless all do."""
        space, pairs = self.space, self.memory.pairs
        is_arrow = np.arange(space.pair_count) == space.by_pair(arrow)
        tied = greedy_pairs(space, np.where(pairs["n"] > 0, pairs["q"], np.nan), self.memory.term_sizes)
        lists_ties = tied[arrow] & ~space.by_state(np.logical_and, tied) & (self.progress.stage != "search")
        self.arrow = arrow
        self.held = space.by_pair(arrow == UNDECIDED) | is_arrow | tied & space.by_pair(lists_ties)

    def _begin(self, from_start: int, starts: Ints, step_limit: int) -> None:
        """Begin a round with so many episodes from the scenario's start, and then from each pair."""
        counts, plan = self._counts(), self.memory.round
        if self.method.starts == "scenario":
            from_start, starts = from_start + int(starts.sum()), 0 * starts
        plan.start_ends[:] = counts["episodes"] + np.cumsum(np.append(from_start, starts))
        plan.tallies[:] = 0
        self.memory.clock[0]["sweep"] = 0
        self.kept = Returns.of(self.memory.pairs)
        self._update(**counts, step_limit=counts["steps"] + step_limit)
        self.install()

    def _counts(self) -> dict[str, Any]:
        return {name: int(self.memory.clock[0][name]) for name in ("episodes", "steps", "cut", "late")}

    def _played(self, count: str) -> int:
        """What this round has added to one of the learner's counts."""
        return int(self._counts()[count] - getattr(self.progress, count))

    def _update(self, **changes: Any) -> None:
        self.progress = replace(self.progress, **changes)

    @property
    def _spent(self) -> int:
        return int(self._counts()["steps"] - self.progress.budget_from)

    @property
    def _usual_cap(self) -> int:
        return max(1000, 10 * self.space.state_count)

    @property
    def _precision(self) -> float:
        """A cut episode's returns lack their last, negligible rewards."""
        return 10 * NEGLIGIBLE_DISCOUNT if self.method.gamma < 1 and self._played("cut") else 1e-12


def _share(part: float, whole: float) -> float:
    return 0.0 if part == 0 else min(1.0, part / whole) if whole else 1.0
