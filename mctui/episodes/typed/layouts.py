"""Reads one episode's items as steps of a given layout."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from mctui.episodes.typed.items import Item
from mctui.episodes.typed.splitting import CUTS
from mctui.errors import InputError, quoted

StepParts = dict[str, Item]  # by role: state, action, reward, next state, next action, done, truncated


class Layout(NamedTuple):
    words: str
    roles: Sequence[str]  # without flags, then with them


LAYOUTS = {
    "sar": Layout("state, action, reward", ["sar", "sard"]),
    "sr": Layout("state, reward", ["sr"]),
    "sars": Layout("state, action, reward, next state", ["sarn", "sarnd", "sarndt"]),
    "sasr": Layout("state, action, next state, reward", ["sanr", "sanrd"]),
    "srs": Layout("state, reward, next state", ["srn", "srnd"]),
    "sarsa": Layout("state, action, reward, next state, next action", ["sarnb", "sarnbd"]),
}
_WORDS = {
    "s": "state",
    "a": "action",
    "r": "reward",
    "n": "next state",
    "d": "done",
    "t": "truncated",
    "b": "next action",
}
_KEY = re.compile(
    r"(?:(?P<n>s['’′]|sp|next_?(?:s|state|obs))|(?P<b>a['’′]|next_?(?:a|action))|(?P<s>s|state|obs|observation)|(?P<a>a|act|action)"
    r"|(?P<r>r|rew|reward)|(?P<d>done|terminated|terminal)|(?P<t>truncated))_?(?:[\d₀-₉]*|t|t\+1)",
    re.IGNORECASE,
)
_FLAGS = ("true", "false")


class ParsedEpisode(NamedTuple):
    steps: list[StepParts]
    last: Item | None  # the state that the episode is said to stop in
    cut: bool = False


class LayoutMismatch(Exception):
    """The items do not fit a layout. If none fits, the one with the most `progress` is reported."""

    def __init__(self, item: Item, problem: str, progress: int) -> None:
        super().__init__(f"line {item.line}: {problem}")
        self.progress = progress


def read_steps(items: Sequence[Item], roles: str, chained: bool = True) -> ParsedEpisode:
    """Reads one episode. Either each item is a whole step, or the steps' parts stand in one flat row.

    `roles` has a letter for each part of a step, as in `_WORDS`. With `chained`, each step must begin in the
    next state of the step before it.
    """
    cut = len(items) > 1 and items[-1].text.lower() in CUTS
    items = items[:-1] if cut else items
    if not chained:
        if len(items) == len(roles) > 2 and "n" in roles:
            with suppress(LayoutMismatch):  # a step alone on its line
                return ParsedEpisode([_step(items, roles, [])], None, cut)
        return _grouped(items, roles, chained=False)._replace(cut=cut)
    readings, mismatches = [], []
    for form in (_grouped, _in_a_row) if items[0].parts else (_in_a_row,):
        try:
            readings.append(form(items, roles))
        except LayoutMismatch as mismatch:
            mismatches.append(mismatch)
    if not readings:
        raise max(mismatches, key=lambda mismatch: mismatch.progress)
    if len(readings) > 1:
        raise InputError(
            f"line {items[0].line}: {quoted(items[-1].text)} could be a reward or the last state. "
            "Put each whole step in brackets, and call the last state end."
        )
    return readings[0]._replace(cut=cut)


def _grouped(items: Sequence[Item], roles: str, chained: bool = True) -> ParsedEpisode:
    steps: list[StepParts] = []
    for item in items:
        try:
            steps.append(_step(item.parts or [item], roles, steps if chained else []))
        except LayoutMismatch:
            if item is items[-1] and steps and _may_be_next_state(steps[-1], item):
                return ParsedEpisode(steps, item)
            raise
    return ParsedEpisode(steps, None)


def _in_a_row(items: Sequence[Item], roles: str) -> ParsedEpisode:
    steps: list[StepParts] = []
    for begin in range(0, len(items), len(roles)):
        if 0 < begin == len(items) - 1 and len(roles) <= 3 and _may_be_next_state(steps[-1], items[-1]):
            return ParsedEpisode(steps, items[-1])
        steps.append(_step(items[begin : begin + len(roles)], roles, steps))
    return ParsedEpisode(steps, None)


def _step(parts: Sequence[Item], roles: str, earlier: list[StepParts]) -> StepParts:
    step = dict(zip(roles, _in_order(parts, roles), strict=False))
    if len(parts) != len(roles):
        problem = "lacks its reward or another part" if len(parts) < len(roles) else "has too many parts"
    elif not _is_reward(step):
        problem = (
            f"has {quoted(step['r'].text)} for its reward, which must be a number (decimals take a point)"
        )
    elif stray := next((it for role, it in step.items() if it.key and not _has_role(it, role)), None):
        problem = f"has {quoted(stray.key)} out of place"
    elif any(step[role].text.lower() not in _FLAGS for role in roles if role in "dt"):
        problem = "must end with True or False"
    elif "b" in step and step["b"].text.lower() in _FLAGS:
        problem = "must end with the next action"
    elif "n" in step and not _may_be_next_state(step, step["n"]):
        problem = f"has {quoted(step['n'].text)} for its next state"
    elif earlier and not _leads_to(earlier[-1], step["s"]):
        problem = f"does not begin in {quoted(earlier[-1]['n'].text)}, where the one before it led"
    else:
        return step
    shown = quoted(", ".join(part.text for part in parts[:20]))
    advice = f"Write each step as ({', '.join(_WORDS[role] for role in roles)})."
    raise LayoutMismatch(
        parts[0],
        f"the step {shown} {problem}. {advice}",
        2 * len(earlier) + (len(parts) == len(roles) and len(roles) < 4),
    )


def _is_reward(step: StepParts) -> bool:
    """Whether the reward is a number. `1,5` counts as one only if it cannot be two parts of a step."""
    reward = step["r"]
    return reward.is_number or (reward.comma_joined and len(step) == 3 and not step["s"].is_number)


def _role(item: Item) -> str | None:
    found = _KEY.fullmatch(item.key)
    return found and found.lastgroup


def _has_role(item: Item, role: str) -> bool:
    return _role(item) in (role, role.replace("n", "s").replace("b", "a"))


def _in_order(parts: Sequence[Item], roles: str) -> Sequence[Item]:
    """Sorts parts that are all named, as in `r=1, s=A`, into the order of `roles`."""
    if not parts[0].key or roles.startswith("san"):
        return parts
    named = {_role(part): part for part in parts}
    return (
        [named[role] for role in roles] if len(parts) == len(roles) and named.keys() == set(roles) else parts
    )


def _leads_to(step: StepParts, state: Item) -> bool:
    over = any(step[role].text.lower() == "true" for role in "dt" if role in step)
    return "n" not in step or over or step["n"].text == state.text


def _may_be_next_state(step: StepParts, item: Item) -> bool:
    """Whether an item looks like a state, and not like the remains of an incomplete step."""
    if item.key:
        return _has_role(item, "n")
    if item.is_number or item.parts:
        return _shape(item) == _shape(step["s"]) or (
            not item.bracketed and _are_several_words(item, step["s"])
        )
    return item.text.lower() not in _FLAGS


def _are_several_words(item: Item, state: Item) -> bool:
    """Whether the item and the state are both names of several words."""
    return bool(item.parts and state.parts and not state.bracketed)


def _shape(item: Item) -> object:
    return [_shape(part) for part in item.parts] if item.parts else item.is_number
