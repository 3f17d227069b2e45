"""The words on a tree. Rewards and next states stay hidden until the agent has met them."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from rich.cells import cell_len

from mctui.engine.model import END
from mctui.notation import brief, percent, signed
from mctui.ui.view import LabView
from mctui.ui.widgets.canvas import clip

SMALL_PAIRS = 60  # a world with more is drawn only around the state of interest
_MOST_BRANCHES, _MOST_OUTCOMES, _MOST_ACTIONS = 4, 50, 9


class Branch(NamedTuple):
    """The outcomes of an action that lead to one place."""

    outcomes: tuple[int, ...]
    state: int  # or END
    width: int  # of its reward, once all of its outcomes are known
    more: bool = False  # it stands for all those that have no branch of their own


class Labels:
    def __init__(self, view: LabView, width: int) -> None:
        self._view, self.model, self._name_width = view, view.model, max(6, width // 4)
        self._taken = {row.outcome for row in view.scene.rows}
        self._mixed = view.tables.mixed_policy
        self.branches = cache(self._branches)

    def basis(self) -> object:
        """All that the layout of a small world depends on. It seldom changes from frame to frame."""
        pairs = range(self.model.pair_count)
        return self._view.reveal, [(self.action(pair), self.branches(pair)) for pair in pairs]

    def state(self, state: int) -> str:
        return clip(self.model.state_words(state), self._name_width)

    def action(self, pair: int) -> str:
        chance = "" if self._mixed is None else f" {percent(self._mixed[pair])}"
        return clip(self.model.action_words(pair), self._name_width) + chance

    def note_width(self, in_large_digits: bool) -> int:
        """The room that is kept for Q and N, and for the exact value."""
        return 23 if in_large_digits else 14 + 8 * self._view.reveal

    def pairs(self, state: int) -> range:
        """In a large world, of many actions only those near the one of interest."""
        view, pairs = self._view, self.model.pairs_of(state)
        if len(pairs) <= _MOST_ACTIONS or self.model.pair_count <= SMALL_PAIRS:
            return pairs
        chosen = pairs[int(view.tables.chosen[pairs.start : pairs.stop].argmax())]
        wanted = view.focus_pair if view.focus_pair is not None and view.focus_pair in pairs else chosen
        first = max(0, min(wanted - pairs.start - _MOST_ACTIONS // 2, len(pairs) - _MOST_ACTIONS))
        return pairs[first : first + _MOST_ACTIONS]

    def known(self, branch: Branch) -> list[int]:
        return [it for it in branch.outcomes if self._view.reveal or self._view.scene.met[it]]

    def is_followed(self, branch: Branch) -> bool:
        """Whether the state that it leads to should be drawn next."""
        return self.model.pair_count <= SMALL_PAIRS or bool(self.known(branch))

    def reward(self, outcomes: list[int]) -> str:
        model, reveal = self.model, self._view.reveal
        if reveal:
            chance, noise = model.chance[outcomes[0]], model.noise[outcomes[0]]
            reward = signed(model.reward[outcomes[0]]) + f"±{brief(noise)}" * bool(noise)
            return f"{percent(chance)} " * bool(chance < 1) + reward
        if model.noise[outcomes].any():  # the agent sees only samples, so the mean stays hidden
            return "varies"
        low, *others = map(signed, sorted(set(model.reward[outcomes].tolist())))
        return f"{low} {'or' if len(others) == 1 else 'to'} {others[-1]}" if others else low

    def tip(self, branch: Branch, origin: int) -> str:
        if branch.more or not branch.outcomes:
            return "others" if branch.more else "?"
        if branch.state == END:
            label = self.model.labels[self.model.label[branch.outcomes[0]]]
            return f"■ {clip(label, self._name_width)}".rstrip()
        return "↺ " * (branch.state == origin) + self.state(branch.state)

    def _branches(self, pair: int) -> list[Branch]:
        """With the exact answer on, each outcome has a branch of its own, with its chance."""
        model, view, span = self.model, self._view, self.model.outcomes_of(pair)
        groups: dict[tuple[int, int], list[int]] = {}
        outcomes: Sequence[int] = range(span.start, span.stop)[:_MOST_OUTCOMES]
        if view.frame.has_secrets and not view.reveal:
            outcomes = [outcome for outcome in outcomes if view.scene.met[outcome]]
        if not outcomes:
            return [Branch((), END, 2)]
        for outcome in outcomes:
            state = int(model.next_state[outcome])
            kind = outcome if view.reveal else int(model.label[outcome]) * (state == END)
            groups.setdefault((state, kind), []).append(outcome)
        places = list(groups)
        if has_more := len(places) > _MOST_BRANCHES:
            places.sort(
                key=lambda it: (self._taken.isdisjoint(groups[it]), not view.scene.met[groups[it]].any())
            )
        shown = places[: _MOST_BRANCHES - has_more]
        branches = [Branch(tuple(groups[it]), it[0], cell_len(self.reward(groups[it]))) for it in shown]
        others = tuple(outcome for place in places[len(shown) :] for outcome in groups[place])
        return branches + [Branch(others, END, 0, more=True)] * has_more
