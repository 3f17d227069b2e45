"""Reads episodes as people type, paste and print them, in the only layout that fits."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from mctui import schema
from mctui.episodes.recorded import NamedStep, Recorded, told_apart
from mctui.episodes.typed.items import Item, items_of
from mctui.episodes.typed.layouts import LAYOUTS, Misfit, Reading, Step, read_steps
from mctui.episodes.typed.splitting import ENDS, Passage, passages_of
from mctui.errors import InputError, quoted, unknown, within

_DECIMAL_COMMA = re.compile(r"[+-]?(?:0,\d+|\d+,(?:\d{1,2}|\d{4,}))")
_CLOSES = ENDS | {"true", "false"}


class _Episode(NamedTuple):
    items: Sequence[Item]
    passage: Passage


def read_typed(text: str, layout: str | None = None) -> Recorded:
    if layout is not None and layout not in LAYOUTS:
        raise unknown("layout", layout, LAYOUTS)
    passages, gammas = passages_of(text)
    episodes = [
        _Episode(items, passage)
        for passage in passages
        for items in _episodes_in(items_of(passage.tokens), passage.line)
    ]
    if not episodes:
        return Recorded.of([], [])
    if layout is None and _are_bare_rows(episodes):
        raise InputError(
            f"line {episodes[0].passage.line}: each line could be an episode or a row of a log. Put a header "
            "above a log, such as episode,state,action,reward. For episodes, give their --layout: "
            f"{', '.join(LAYOUTS)}."
        )
    readings = _only_fit([episode.items for episode in episodes], layout)
    if all(len(reading.steps) == 1 for reading in readings):
        readings = _lone_steps(readings, [episode.passage for episode in episodes])
    readings = [part for reading in readings for part in _split_where_done(reading)]
    live = {step["s"].text for reading in readings for step in reading.steps}
    named = [[_named(step, layout) for step in reading.steps] for reading in readings]
    led_to = [item.text if item else None for reading in readings for item in _next_states(reading)]
    recorded = Recorded.of(named, [_is_cut(reading, live) for reading in readings], led_to)
    numbers = [episode.passage.number for episode in episodes]
    numbers = told_apart(numbers) if all(numbers) and len(numbers) == len(readings) == len(passages) else []
    lines = [step["s"].line for reading in readings for step in reading.steps]
    return replace(recorded, numbers=numbers, gammas=gammas).with_gap(lambda step: f"line {lines[step]}")


def _next_states(reading: Reading) -> list[Item | None]:
    *earlier, last = (step.get("n") for step in reading.steps)
    return [*earlier, last or reading.last]


def _episodes_in(items: Sequence[Item], line: int) -> Iterator[Sequence[Item]]:
    """Opens the brackets around an episode, and around a list of them."""
    if not items:
        raise InputError(f"line {line}: the episode has no steps. Add them, or remove it.")
    if all(_is_list(item) for item in items):
        for item in items:
            yield from _episodes_in(item.parts, item.line)
    elif len(items) == 1 and items[0].bracketed and not _is_short_step(items[0].parts):
        yield from _episodes_in(items[0].parts, items[0].line)
    else:
        yield items


def _is_list(item: Item) -> bool:
    parts = item.parts
    return item.bracketed and (not parts or (bool(parts[0].parts) and not any(it.is_number for it in parts)))


def _is_short_step(parts: Sequence[Item]) -> bool:
    return len(parts) <= 3 and parts[-1].is_number


def _only_fit(episodes: list[Sequence[Item]], layout: str | None) -> list[Reading]:
    """Next states are looked for only where the two usual layouts fail, and a broken chain of them last."""
    furthest: tuple[tuple[int, int], str] = ((-1, 0), "")
    families = [[layout]] if layout else [["sar", "sr"], ["sar", "sars", "sasr"]]
    for family, chained in [*((it, True) for it in families), (families[-1], False)]:
        fits: dict[str, list[Reading]] = {}
        for name in family:
            is_first_round = family == ["sar", "sr"]
            for roles in LAYOUTS[name].roles[: 1 if is_first_round else None]:
                readings: list[Reading] = []
                try:
                    for items in episodes:
                        readings.append(read_steps(items, roles, chained))
                except Misfit as misfit:
                    if chained and (progress := (len(readings), misfit.progress)) > furthest[0]:
                        furthest = progress, str(misfit)
                    continue
                fits[name] = readings
                break
        if len(fits) > 1:
            ways = " or as ".join(f"{LAYOUTS[name].words} (--layout {name})" for name in fits)
            raise InputError(f"line {episodes[0][0].line}: the steps could be read as {ways}. Say which.")
        if fits:
            return fits.popitem()[1]
    raise InputError(furthest[1])


def _are_bare_rows(episodes: list[_Episode]) -> bool:
    """Four or more cells on every line, which begin with a number, as in a log that lacks its header."""
    widths = {len(episode.items) for episode in episodes}
    if len(episodes) == 1 or len(widths) > 1 or widths.pop() < 4:
        return False
    tokens = {token.kind for episode in episodes for token in episode.passage.tokens}
    lines = {episode.passage.line for episode in episodes if not episode.passage.labelled}
    return (
        tokens <= {"word", "comma", "tab"}
        and len(lines) == len(episodes)
        and all(it.items[0].is_number and it.items[-1].text.lower() not in _CLOSES for it in episodes)
    )


def _lone_steps(readings: list[Reading], passages: list[Passage]) -> list[Reading]:
    """A step to a line may be many short episodes or few long ones."""
    if any(passage.labelled for passage in passages):
        return readings
    if "d" in readings[0].steps[0]:
        return [Reading([reading.steps[0] for reading in readings], None)]
    afters = [reading.last or reading.steps[0].get("n") for reading in readings]
    chained = any(
        it and it.text == then.steps[0]["s"].text for it, then in zip(afters, readings[1:], strict=False)
    )
    breaks = {b.after_blank for a, b in pairwise(passages) if a.line != b.line}
    if chained or (len(breaks) == 2 and not any(afters)):
        raise InputError(
            f"line {passages[0].line}: each line could be an episode or one step of a longer one. "
            "Write an episode on one line, or put a label such as 'Episode 1:' on a line above its steps."
        )
    return readings


def _split_where_done(reading: Reading) -> Iterator[Reading]:
    steps = reading.steps
    ends = [at for at, step in enumerate(steps[:-1], 1) if _flag(step, "d") or _flag(step, "t")]
    for begin, end in pairwise([0, *ends, len(steps)]):
        yield Reading(
            steps[begin:end], reading.last if end == len(steps) else None, reading.cut and end == len(steps)
        )


def _flag(step: Step, role: str) -> bool:
    return role in step and step[role].text.lower() == "true"


def _is_cut(reading: Reading, live: set[str]) -> bool:
    step, last = reading.steps[-1], reading.last
    if reading.cut or "d" in step:
        return reading.cut or _flag(step, "t") or not _flag(step, "d")
    if last is None or last.text not in live:
        return False
    if "a" not in step:
        raise InputError(
            f"line {last.line}: {quoted(last.text)} has no reward, though it is not terminal elsewhere. "
            "Add its reward, or end with ... if the episode was cut short."
        )
    return True


def _named(step: Step, layout: str | None) -> NamedStep:
    state, action, reward = step["s"], step.get("a"), step["r"]
    try:
        if state.glued and action is None and layout is None:
            raise InputError(
                f"{quoted(state.text)} could be one state (--layout sr) or a state and an action. "
                "Put it in brackets, or a space after its comma."
            )
        if reward.glued and not _DECIMAL_COMMA.fullmatch(reward.text):
            raise InputError(
                f"the comma in the reward {quoted(reward.text)} is unclear. Decimals take a point."
            )
        value = schema.number(reward.text.replace(",", "."), "the reward")
        taken = None if action is None else schema.name(action.text, "the action")
        return schema.name(state.text, "the state"), taken, value
    except InputError:
        with within(f"line {state.line}"):
            raise
