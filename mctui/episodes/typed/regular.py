"""The fast path for long typed texts in which every line has the same simple notation.

It accepts only what `parser.py` would read in the same way, and leaves all else, and every error, to that.
"""

import re
from dataclasses import replace

import numpy as np

from mctui import schema
from mctui.episodes.recorded import Recorded, with_run_numbers
from mctui.episodes.typed.items import printed_name
from mctui.episodes.typed.splitting import CUTS, ENDS, split_into_episodes
from mctui.errors import InputError

_WORD = r"[^\W\d]\w{0,99}+"
_PHRASE = rf"{_WORD}(?: {_WORD}| \d{{1,30}}+){{0,5}}+"
_NUMBER = r"[+\-−]?\d{1,30}+(?:\.\d{1,30}+)?+(?:e-\d\d?+|/[1-9]\d{0,8}+)?+"
_NAME = rf"{_WORD}|\d{{1,30}}+"
_STATE = rf"{_NAME}|\(\d{{1,9}}+(?:, ?(?:\d{{1,9}}+|True|False)){{1,30}}+\)"
_ARROW = r" ?(?:->|→) ?"
_AFTER_BRACKET = rf"{_ARROW}|,? "
_LABEL_ALONE = re.compile(r"Episode (\d{1,9}):?")


def _key(names: str) -> str:
    """What stands before a named part, such as `R_1 = `."""
    return rf"(?i:{names})(?:_?\d{{1,9}})? ?= ?"


_REWARD = rf"{_key('r|reward')}({_NUMBER})"
# The layout, one step with a group for each part, and what stands between steps.
_NOTATIONS = [
    ("sar", rf"\(({_STATE}), ?({_NAME}), ({_NUMBER})\)", _AFTER_BRACKET),
    ("sar", rf"\(({_WORD}),({_WORD}),({_NUMBER})\)", _AFTER_BRACKET),
    ("sar", rf"\(({_PHRASE}), ({_PHRASE}), ({_NUMBER})\)", _AFTER_BRACKET),
    ("sar", rf"<({_PHRASE}), ({_PHRASE}), ({_NUMBER})>", _AFTER_BRACKET),
    ("sar", rf"⟨({_PHRASE}), ({_PHRASE}), ({_NUMBER})⟩", _AFTER_BRACKET),
    ("sr", rf"\(({_WORD}), ?({_NUMBER})\)", _AFTER_BRACKET),
    ("sars", rf"\(({_WORD}), ({_WORD}), ({_NUMBER}), ({_WORD})\)", _AFTER_BRACKET),
    ("sasr", rf"\(({_WORD}), ({_WORD}), ({_WORD}), ({_NUMBER})\)", _AFTER_BRACKET),
    ("sar", rf"\({_key('s|state')}({_WORD}), {_key('a|action')}({_WORD}), {_REWARD}\)", _AFTER_BRACKET),
    ("sar", rf"\(({_WORD}), ({_WORD}), {_REWARD}\)", _AFTER_BRACKET),
    ("sar", rf"({_WORD}) --?({_WORD}), ?({_NUMBER})(?=--?>)", "--?> "),
    ("sar", rf"({_WORD}), ?({_WORD}), ?({_NUMBER})", ", ?"),
    ("sr", rf"({_WORD}), ?({_NUMBER})", ", ?"),
    ("sr", rf"({_WORD})((?=[+\-−]){_NUMBER})", rf"{_ARROW}|,? "),
]
_SPECIAL_WORD = re.compile(
    r"\b(?:(?:true|false|cut|truncated|ep)$|gamma|γ|discount|alpha|α|episode|(?:end|terminal|reward) )",
    re.IGNORECASE,
)


def read_regular(text: str, layout: str | None) -> Recorded | None:
    lines, gammas, sentences = list[tuple[int, str]](), list[float](), dict[int, str]()
    for number, line in enumerate(re.split(r"\r\n?|\n", schema.composed(text)), 1):
        if (line := line.strip()) and not lines and len(line) < 1000:
            try:
                texts, stated, skipped = split_into_episodes(line)
            except InputError:
                return None
            if not texts:  # a comment, a title or the discount
                gammas += stated
                sentences |= dict.fromkeys([number] * bool(skipped), line)
                continue
        if line:
            lines.append((number, line))
    step_lines = None
    if lines and _LABEL_ALONE.fullmatch(lines[0][1]):
        step_lines = [number for number, line in lines if not _LABEL_ALONE.fullmatch(line)]
        lines = _one_line_each(lines)
    for name, step, between in _NOTATIONS:
        if lines and layout in (None, name) and (recorded := _read(lines, step_lines, name, step, between)):
            return replace(recorded, gammas=gammas, sentences=sentences)
    return None


def _one_line_each(lines: list[tuple[int, str]]) -> list[tuple[int, str]]:
    """Joins each label that stands alone with the steps below it."""
    episodes: list[tuple[int, str, list[str]]] = []
    for number, line in lines:
        if label := _LABEL_ALONE.fullmatch(line):
            episodes.append((number, label[1], []))
        else:
            episodes[-1][2].append(line if line.startswith("(") else f"({line})")
    return [(number, f"Episode {name}: {' '.join(steps)}") for number, name, steps in episodes]


def _read(
    lines: list[tuple[int, str]], step_lines: list[int] | None, layout: str, step: str, between: str
) -> Recorded | None:
    """`step_lines` is given where each step had a line of its own."""
    bare = re.sub(r"(?<!\\)\((?!\?)", "(?:", step)
    label = r"Episode (\d{1,9}): " if lines[0][1].startswith("Episode ") else "()"
    whole = re.compile(rf"{label}({bare}(?:(?:{between}){bare})*+)(?:(?:{between})({_WORD}|\.\.\.|…))?")
    find_steps = re.compile(step).findall
    parts: list[tuple[str, ...]] = []
    numbers, ends, endings = [], [], []
    for _, line in lines:
        if not (found := whole.fullmatch(line)):
            return None
        parts += find_steps(line, found.start(2))
        numbers.append(found[1])
        ends.append(len(parts))
        endings.append(found[3] or "")
    if len(parts) == len(lines):  # each line may be one step of a longer episode
        return None
    if step_lines is not None and (len(step_lines) != len(parts) or any(endings)):
        return None

    columns = list(zip(*parts, strict=True))
    written = columns.pop(2 if layout == "sars" else -1)
    values = {reward: schema.number(reward, "the reward") for reward in set(written)}
    rewards = list(map(values.__getitem__, written))
    plain = {state: printed_name(state) for state in set(columns[0])}
    states, live = list(map(plain.__getitem__, columns[0])), set(plain.values())
    led_to: list[str | None] = list(columns[2]) if len(columns) > 2 else [None] * len(states)
    lasts = set(ends)
    if step_lines and any(str(name).lower() in ENDS for at, name in enumerate(led_to, 1) if at not in lasts):
        return None  # an episode ends in the middle of a block
    finals = [None if ending in CUTS else ending or None for ending in endings]
    for end, final in zip(ends, finals, strict=True):
        led_to[end - 1] = led_to[end - 1] or final
    names = {*live, *(name for column in columns[1:] for name in set(column)), *filter(None, finals)}
    if any(map(_SPECIAL_WORD.search, names)) or (layout == "sr" and live.intersection(finals)):
        return None
    cuts = [ending in CUTS or ending in live for ending in endings]
    actions = columns[1] if len(columns) > 1 else ()
    recorded = Recorded.of_columns(states, actions, rewards, ends, cuts, led_to)
    return replace(recorded, numbers=with_run_numbers(numbers) if numbers[0] else []).with_chain_checked(
        lambda at: f"line {step_lines[at] if step_lines else lines[np.searchsorted(ends, at, 'right')][0]}"
    )
