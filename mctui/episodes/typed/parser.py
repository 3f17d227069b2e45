"""Reads episodes as people type, paste and print them, in the only layout that fits."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from mctui import schema
from mctui.episodes.recorded import NamedStep, Recorded, with_run_numbers
from mctui.episodes.typed.items import Item, items_of
from mctui.episodes.typed.layouts import LAYOUTS, LayoutMismatch, ParsedEpisode, StepParts, read_steps
from mctui.episodes.typed.splitting import ENDS, EpisodeText, split_into_episodes
from mctui.errors import InputError, quoted, unknown, within
from mctui.formats.cells import is_no_value
from mctui.formats.columns import Column

_DECIMAL_COMMA = re.compile(r"[+-]?(?:0,\d+|\d+,(?:\d{1,2}|\d{4,}))")
_CLOSES = ENDS | {"true", "false"}


class _EpisodeItems(NamedTuple):
    items: Sequence[Item]
    source: EpisodeText


def read_typed(text: str, layout: str | None = None, loose: bool = False) -> Recorded:
    if layout is not None and layout not in LAYOUTS:
        raise unknown("layout", layout, LAYOUTS)
    texts, gammas, sentences = split_into_episodes(text)
    episodes = [
        _EpisodeItems(items, source)
        for source in texts
        for items in _episodes_in(items_of(source.tokens), source.line)
    ]
    if not episodes:
        return Recorded.of([], [])
    if layout is None and _are_bare_rows(episodes):
        raise InputError(
            f"line {episodes[0].source.line}: each line could be an episode or a row of a log. Put a header "
            "above a log, such as episode,state,action,reward. For episodes, give their --layout: "
            f"{', '.join(LAYOUTS)}."
        )
    readings = _parse_in_one_layout([episode.items for episode in episodes], layout, loose)
    if all(len(reading.steps) == 1 for reading in readings):
        readings = _one_step_lines(readings, [episode.source for episode in episodes], loose)
    readings = [part for reading in readings for part in _split_where_done(reading)]
    non_terminal = {step["s"].text for reading in readings for step in reading.steps}
    named = [[_named(step, layout) for step in reading.steps] for reading in readings]
    led_to = [item.text if item else None for reading in readings for item in _next_states(reading)]
    cuts = [_is_cut(reading, non_terminal) for reading in readings]
    recorded = Recorded.of(named, cuts, led_to)
    flagged = [_flag(reading.steps[-1], "d") and not cut for reading, cut in zip(readings, cuts, strict=True)]
    recorded = replace(recorded, flagged_ends=np.array(flagged), next_actions=_next_actions(readings))
    numbers = [episode.source.number for episode in episodes]
    numbers = (
        with_run_numbers(numbers) if all(numbers) and len(numbers) == len(readings) == len(texts) else []
    )
    lines = [step["s"].line for reading in readings for step in reading.steps]
    return replace(recorded, numbers=numbers, gammas=gammas, sentences=sentences).with_chain_checked(
        lambda step: f"line {lines[step]}"
    )


def _next_states(reading: ParsedEpisode) -> list[Item | None]:
    *earlier, last = (step.get("n") for step in reading.steps)
    return [*earlier, last or reading.last]


def _next_actions(readings: list[ParsedEpisode]) -> Column | None:
    if "b" not in readings[0].steps[0]:
        return None
    items = [step["b"] for reading in readings for step in reading.steps]
    return Column.of(
        ["" if is_no_value(it.text) else schema.name(it.text, "the next action") for it in items]
    )


def _episodes_in(items: Sequence[Item], line: int) -> Iterator[Sequence[Item]]:
    """Unwraps the brackets around an episode, or around a list of episodes."""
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


def _parse_in_one_layout(
    episodes: list[Sequence[Item]], layout: str | None, loose: bool
) -> list[ParsedEpisode]:
    """Tries `sar` and `sr`, then layouts with next states, then those with steps that do not chain."""
    furthest: tuple[tuple[int, int], str] = ((-1, 0), "")
    families = [[layout]] if layout else [["sar", "sr"], ["sar", "sars", "sasr"]]
    rounds = [*((it, True) for it in families), (families[-1], False)]
    rounds += [(["srs", "sarsa"], False)] * (loose and layout is None)
    for family, chained in rounds:
        fits: dict[str, list[ParsedEpisode]] = {}
        for name in family:
            is_first_round = family == ["sar", "sr"]
            for roles in LAYOUTS[name].roles[: 1 if is_first_round else None]:
                readings: list[ParsedEpisode] = []
                try:
                    for items in episodes:
                        readings.append(read_steps(items, roles, chained))
                except LayoutMismatch as mismatch:
                    if chained and (progress := (len(readings), mismatch.progress)) > furthest[0]:
                        furthest = progress, str(mismatch)
                    continue
                fits[name] = readings
                break
        if len(fits) > 1:
            ways = " or as ".join(f"{LAYOUTS[name].words} (--layout {name})" for name in fits)
            raise InputError(f"line {episodes[0][0].line}: the steps could be read as {ways}. Say which.")
        if fits:
            return fits.popitem()[1]
    raise InputError(furthest[1])


def _are_bare_rows(episodes: list[_EpisodeItems]) -> bool:
    """Whether it looks like a log without its header: rows of four or more cells, a number first."""
    widths = {len(episode.items) for episode in episodes}
    if len(episodes) == 1 or len(widths) > 1 or widths.pop() < 4:
        return False
    tokens = {token.kind for episode in episodes for token in episode.source.tokens}
    lines = {episode.source.line for episode in episodes if not episode.source.labelled}
    return (
        tokens <= {"word", "comma", "tab"}
        and len(lines) == len(episodes)
        and all(it.items[0].is_number and it.items[-1].text.lower() not in _CLOSES for it in episodes)
    )


def _one_step_lines(
    readings: list[ParsedEpisode], texts: list[EpisodeText], loose: bool
) -> list[ParsedEpisode]:
    """With one step on each line, decides whether they are many episodes or steps of a few."""
    if any(source.labelled for source in texts):
        return readings
    if "d" in readings[0].steps[0]:
        return [ParsedEpisode([reading.steps[0] for reading in readings], None)]
    afters = [reading.last or reading.steps[0].get("n") for reading in readings]
    if loose and any(afters):
        return list(_joined_transitions(readings, afters))
    chained = any(
        it and it.text == then.steps[0]["s"].text for it, then in zip(afters, readings[1:], strict=False)
    )
    breaks = {b.after_blank for a, b in pairwise(texts) if a.line != b.line}
    if chained or (len(breaks) == 2 and not any(afters)):
        raise InputError(
            f"line {texts[0].line}: each line could be an episode or one step of a longer one. "
            "Write an episode on one line, or put a label such as 'Episode 1:' on a line above its steps."
        )
    return readings


def _joined_transitions(readings: list[ParsedEpisode], afters: list[Item | None]) -> Iterator[ParsedEpisode]:
    """Lines go together as long as each begins in the next state of the line before."""
    steps = []
    for reading, after, then in zip(readings, afters, [*readings[1:], None], strict=True):
        steps.append(reading.steps[0] | {"n": after} if after else reading.steps[0])
        if reading.cut or not (after and then and after.text == then.steps[0]["s"].text):
            yield ParsedEpisode(steps, None, reading.cut)
            steps = []


def _split_where_done(reading: ParsedEpisode) -> Iterator[ParsedEpisode]:
    steps = reading.steps
    ends = [at for at, step in enumerate(steps[:-1], 1) if _flag(step, "d") or _flag(step, "t")]
    for begin, end in pairwise([0, *ends, len(steps)]):
        yield ParsedEpisode(
            steps[begin:end], reading.last if end == len(steps) else None, reading.cut and end == len(steps)
        )


def _flag(step: StepParts, role: str) -> bool:
    return role in step and step[role].text.lower() == "true"


def _is_cut(reading: ParsedEpisode, non_terminal: set[str]) -> bool:
    step, last = reading.steps[-1], reading.last
    if reading.cut or "d" in step:
        return reading.cut or _flag(step, "t") or not _flag(step, "d")
    if last is None or last.text not in non_terminal:
        return False
    if "a" not in step:
        raise InputError(
            f"line {last.line}: {quoted(last.text)} has no reward, though it is not terminal elsewhere. "
            "Add its reward, or end with ... if the episode was cut short."
        )
    return True


def _named(step: StepParts, layout: str | None) -> NamedStep:
    state, action, reward = step["s"], step.get("a"), step["r"]
    try:
        if state.comma_joined and action is None and layout is None:
            raise InputError(
                f"{quoted(state.text)} could be one state (--layout sr) or a state and an action. "
                "Put it in brackets, or a space after its comma."
            )
        if reward.comma_joined and not _DECIMAL_COMMA.fullmatch(reward.text):
            raise InputError(
                f"the comma in the reward {quoted(reward.text)} is unclear. Decimals take a point."
            )
        value = schema.number(reward.text.replace(",", "."), "the reward")
        taken = None if action is None else schema.name(action.text, "the action")
        return schema.name(state.text, "the state"), taken, value
    except InputError:
        with within(f"line {state.line}"):
            raise
