"""Finds where each episode of a typed text begins and ends."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from mctui import schema
from mctui.episodes.discount import split_off_discounts
from mctui.episodes.typed.latex_text import plain_text
from mctui.episodes.typed.sentences import is_sentence
from mctui.episodes.typed.tokens import QUOTED, Token, tokens_of
from mctui.errors import InputError

CUTS = frozenset({"...", "…", "cut", "truncated"})
ENDS = frozenset({"end", "terminal", "terminate", "terminated", "done", "s_t", "■"})
_CLOSINGS = CUTS | ENDS | {"]"}
_PROSE = "# prose"  # stands for a sentence that states the discount

_EPISODE = r"episode|[ée]pisodio|épisode|trajectory|rollout"
_SHORT = r"ep|e|traj|trial|run|game|sequence|seq|sample|path|tau|τ"
_COUNT = r"\.?\s?[_#^]?\(?[\d₀-₉]{1,9}\)?"
_LABEL = re.compile(
    rf"""(?:[-*•]\s+|\#+\s*)?(?:(?:{_EPISODE}){_COUNT}(?!\d)\s*+(?:[:=.)]|[-–—]\s)?
    |(?:{_EPISODE}|{_SHORT})(?:{_COUNT})?\s*+[:=]|(?:{_EPISODE})\s\w\s*+:)""",
    re.IGNORECASE | re.VERBOSE,
)
_BULLET = re.compile(r"[-*•]\s+|(?:\(?\d{1,9}\)|\(?[a-z]\)|\d{1,9}[.:])\s+(?=\S)")
_ASSIGNMENT = re.compile(r"(?!(?:state|obs|observation)\b)[a-zA-Z]{3}\w{0,99}\s*+=\s*+(?=[\[(])")
_STEP_NUMBER = re.compile(r"(?:t\s?=\s?|step\s)\d{1,9}\s?[:)]\s*+", re.IGNORECASE)
_REMARK = re.compile(r"#|%|//|```|>>> |In \[\d*\]:|[-=_*]{3,}$")
_SETTING = re.compile(r"(?:gamma|γ|discount|alpha|α)\D{0,20}[=:\s]\s*+[\d.]", re.IGNORECASE)
_REFUSED_FORMS = {
    re.compile(r"^rewards?\s*+[=:]\s*+[\[(]", re.IGNORECASE): (
        "lists rewards apart from their states. Give list(zip(states, actions, rewards)) instead."
    ),
    re.compile(r"\bstate [^=:]{1,200}\breward [+\-−]?\d", re.IGNORECASE): (
        "sets the words state and reward among its values. Write them as state=A action=x reward=1."
    ),
    re.compile(r"^\d+\s?(?:×|x\s(?=[(A-Z]))|(?:\s×\s?\d+|\d times)\)?$"): (
        "says how often an episode occurred. Write it out each time instead."
    ),
}
_NOT_PROSE = re.compile(r"[(\[→]|->|,\s*+[+\-−]?\d|[+−]\d")
_HAS_QUOTED = re.compile(rf"(?<![^\s(\[,=])(?:{QUOTED})")
_TIDYING = [
    (re.compile("[\u200b\ufeff\u00ad`]|\\*\\*"), ""),
    (re.compile(r"<(\w{1,99}\.\w{1,99}): [^<>]{1,99}>"), r"\1"),  # a Python enum
    (re.compile(r"(?i)\b(terminal|end) (?:state|of (?:the )?episode)\b"), r"\1"),
    (re.compile(r"(?i)(?<=\w) ?\((?:terminal|end)\)"), ""),
    (re.compile(r"(?<=[)\]a-zA-Z])\.$"), ""),
    (re.compile(r"(?<=\))_(?=[+\-−.\d])"), " "),  # a reward as a subscript
    (re.compile(r"--\(([^()]{1,999})\)(?=--?>)"), r"-- \1 "),
    (re.compile(r"(?<=,)\s?([→⇒<>])\s?(?=,)"), r" '\1'"),  # an action
    (re.compile(r"([+−]|(?<=[,=(])\s?-)\s(?=[\d.])"), r"\1"),
]
_SPACED_MINUS = re.compile(r"(?<=\s)([-–])\s(?=[\d.])")


@dataclass
class EpisodeText:
    """The tokens of one episode, or of a bracketed list of episodes."""

    line: int
    labelled: bool = False
    number: str = ""  # in its label
    is_block: bool = False  # its label stands alone, and all lines up to the next are its own
    after_blank: bool = False
    tokens: list[Token] = field(default_factory=list)

    @property
    def is_wrapped_row(self) -> bool:
        """Whether it is a flat row that ends in a comma, so that the line break may be inside a step."""
        ends_in_comma = bool(self.tokens) and self.tokens[-1].kind == "comma"
        is_plain = all(token.kind not in ("arrow", "open") for token in self.tokens[:200])
        return ends_in_comma and is_plain and not self.is_block

    @property
    def is_unfinished(self) -> bool:
        return bool(self.tokens) and self.tokens[-1].kind in ("comma", "arrow")

    @property
    def is_over(self) -> bool:
        last = [token.text.lower() for token in self.tokens[-4:] if token.text not in ",)"]
        return bool(last) and last[-1] in _CLOSINGS


class SplitText(NamedTuple):
    episodes: list[EpisodeText]
    gammas: list[float]  # the discounts that it states
    sentences: dict[int, str]  # by line: those that were not read as episodes


def split_into_episodes(text: str) -> SplitText:
    raw = re.split(r"\r\n?|[\n\u2028\u2029\x0b\x0c\x85]", schema.composed(text))
    lines, gammas = _tidy_lines(raw, has_signs="+" in text)
    kept = dict(_without_titles(lines))
    sentences = {
        at + 1: raw[at].strip() for at, line in enumerate(lines) if line == _PROSE or at + 1 not in kept
    }
    texts: list[EpisodeText] = []
    current: EpisodeText | None = None
    depth, after_blank = 0, False
    for number, line in kept.items():
        label = None if depth else _LABEL.match(line)
        if not label and (not line.strip(",\t") or _REMARK.match(line)):
            after_blank = after_blank or not _REMARK.match(line)
            continue
        if not (label or depth or (current and current.is_unfinished)) and _is_prose(line, raw[number - 1]):
            _refuse_setting(_SETTING.search(line), number)
            sentences[number] = line
            continue
        if not depth:
            start = label or _BULLET.match(line) or _ASSIGNMENT.match(line)
            start = start or (_STEP_NUMBER.match(line) if current and current.is_block else None)
            line = line[start.end() :] if start else line
        tokens = tokens_of(line, number)
        if not (label or tokens):
            continue
        if label:
            own = "".join(str(unicodedata.digit(mark)) for mark in label[0] if mark.isdigit())
            texts.append(current := EpisodeText(number, labelled=True, number=own, is_block=not tokens))
        elif current and not depth:
            if not _goes_on(current, tokens[0]):
                current = None
            elif not current.is_wrapped_row:
                current.tokens.append(Token("arrow", "\n", number))
        for token in tokens:
            depth = max(0, depth + (token.kind == "open") - (token.kind == "close"))
            if token.kind == "semicolon" and not depth:
                current = None
                continue
            if current is None:
                texts.append(current := EpisodeText(number, after_blank=after_blank))
            current.tokens.append(token)
        after_blank = False
    written = {at: line for at, line in sorted(sentences.items()) if line and not _REMARK.match(line)}
    return SplitText(texts, gammas, written)


def _is_prose(line: str, raw: str) -> bool:
    bullet = _BULLET.match(line)
    return is_sentence(line[bullet.end() :] if bullet else line, has_stop=raw.rstrip().endswith((".", "?")))


def _goes_on(source: EpisodeText, first: Token) -> bool:
    """Whether a line without a label belongs to the episode above it."""
    if not source.tokens or "arrow" in (source.tokens[-1].kind, first.kind):
        return True
    if source.is_block or source.is_over:
        return not source.is_over or (source.is_block and source.tokens[-1].text in "],")
    kinds = [token.kind for token in source.tokens[-2:]]
    ends_in_comma = kinds[-1] == "comma" and kinds[0] != "comma"
    if ends_in_comma != source.labelled:
        raise InputError(
            f"line {first.line} could begin an episode or go on with the one above. "
            "Begin it with a label such as 'Episode 2:', with -> if it goes on, or with # if it is neither."
        )
    return ends_in_comma


def _tidy_lines(raw: list[str], has_signs: bool) -> tuple[list[str], list[float]]:
    """Each line in plain text, and the discounts that were taken out of them."""
    lines, gammas = [], []
    for line in raw:
        stated, rest = split_off_discounts(_tidied(line, has_signs))
        is_prose = stated and not re.search(r"\d", _BULLET.sub("", rest, 1))
        lines.append(rest if not is_prose else _PROSE if rest else "#")
        gammas += stated
    return lines, gammas


def _without_titles(lines: list[str]) -> Iterator[tuple[int, str]]:
    labels = ((at, found[0]) for at, line in enumerate(lines) if (found := _LABEL.match(line)))
    first_label, label = next(labels, (0, ""))
    has_preamble = re.sub(r"\D", "", label) in ("0", "1")
    for at, line in enumerate(lines):
        is_title = line.endswith(":") or (has_preamble and at < first_label)
        if not _REMARK.match(line):
            _refuse_setting(_SETTING.search(line) if is_title else _SETTING.match(line), at + 1)
        for pattern, problem in _REFUSED_FORMS.items():
            if pattern.search(line) and not _REMARK.match(line):
                raise InputError(f"line {at + 1} {problem}")
        if not is_title or _NOT_PROSE.search(line) or _LABEL.match(line):
            yield at + 1, line


def _refuse_setting(setting: re.Match[str] | None, line: int) -> None:
    if setting:
        raise InputError(
            f"line {line} states a setting that is not read. A discount is read as gamma = 0.9. For "
            "others, put # before the line, and give the setting as an option, such as --step-size."
        )


def _tidied(line: str, has_signs: bool) -> str:
    if _HAS_QUOTED.search(line):  # printed by a program, and names in quotes must stay as they are
        return _TIDYING[1][0].sub(r"\1", line).strip()
    line = plain_text(line.replace("\xa0", " ")).strip()
    for pattern, replacement in _TIDYING:
        line = pattern.sub(replacement, line)
    # Only beside plus signs is the dash of `B - 4` sure to be a minus.
    return _SPACED_MINUS.sub(r"\1", line) if has_signs else line
