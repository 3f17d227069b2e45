"""Matches a user's own values with the states and pairs of the episodes."""

import math
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal, InvalidOperation
from pathlib import Path
from typing import NamedTuple

from mctui import limits, schema
from mctui.episodes.recorded import Recorded
from mctui.errors import InputError, misspelled, printable, quoted, unknown_name, within
from mctui.formats.array_files import read_npy
from mctui.formats.cells import PLAIN_SIGNS
from mctui.formats.code_fences import unfenced
from mctui.formats.disk import decode, read_bytes
from mctui.homework.answers.forms import GivenValue, from_table, from_text
from mctui.homework.keys import Key, label, typed_name
from mctui.worlds.blackjack import gymnasium_names

Words = tuple[str, ...]

_BETWEEN_WORDS = re.compile(r"""[\s,;()\[\]"]+|(?<![^\s,(\[])'|'(?=[\])]|,.*')""")
_SUMMARY = re.compile(r"(?:grand )?(?:total|sum|mean|average)\b", re.IGNORECASE)
_NO_SUMMARY = "A row of totals or averages was not checked."
_MACHINE_DIGITS = 10
_SINGLE_PRECISION = 1e-6
_UNKNOWN_NAMES_COMPARED = 10
NOISE = 1e-9


class Answer(NamedTuple):
    key: Key
    value: float  # NaN where a table has no number
    slack: float  # what rounding to the digits given may have changed
    text: str  # empty where a table has no entry
    occurs: bool = True  # the episodes have this state or pair

    @property
    def is_number(self) -> bool:
        return math.isfinite(self.value)

    def fits(self, value: float) -> bool:
        return self.is_number and abs(self.value - value) <= self.slack + NOISE * max(1, abs(self.value))


class AnswerSet(NamedTuple):
    given: list[Answer]  # a table's missing entries are included, as NaN
    unanswered: int
    notes: list[str]
    typo: InputError | None  # for a name that the episodes lack, unless a mistake explains it


def read_values(source: object, actions: Sequence[str]) -> tuple[list[GivenValue], list[str]]:
    """The values in text, a file's Path, a dictionary or an array, and what was assumed in reading them."""
    if isinstance(source, os.PathLike):
        with within(str(path := Path(source))):
            data = read_bytes(path, limits.SCENARIO_BYTES)
            return read_values(read_npy(data) if path.suffix.lower() == ".npy" else decode(data), actions)
    if hasattr(source, "to_csv") and hasattr(source, "to_dict"):  # from pandas
        source = source.to_csv() if hasattr(source, "columns") else source.to_dict()
    if isinstance(source, str):
        return from_text(schema.composed(unfenced(source)), actions)
    return list(from_table(source, by_program=True)), []


def read_initial_table(source: object, recorded: Recorded) -> tuple[dict[Key, float], list[str]]:
    """A starting table, which may hold states and actions that the episodes lack."""
    given, notes = read_values(source, recorded.actions)
    keys = _KeyFinder(recorded, [*recorded.pairs(), *((state, None) for state in recorded.states)])
    table: dict[Key, float] = {}
    for one in given:
        if not one.text or math.isnan(one.value) or (not one.typed and _SUMMARY.match(one.name)):
            continue
        key = keys.find(one.name, one.table) or keys.unvisited_key(one.name, one.table)
        if key in table:
            raise InputError(f"{quoted(one.name)} is given twice. Keep one.")
        if key[1] == "" or (key[1] and not recorded.actions):
            needed = (
                "its action, as in Q(A, go)=1"
                if recorded.actions
                else "to be a V, as the steps have no actions"
            )
            raise InputError(f"the value for {quoted(one.name)} needs {needed}.")
        table[key] = schema.number(one.value, f"the value for {quoted(one.name)}")
    states = dict.fromkeys([*recorded.states, *recorded.final_states])
    strange = list(dict.fromkeys(state for state, _ in table if state not in states))
    if not table:
        raise InputError(f"it holds no values. Give some, such as {keys.names[0]}=1.5.")
    if not any(state in states for state, _ in table):
        raise unknown_name("state", strange[0], states)
    unlisted = dict.fromkeys(states.keys() - {state for state, _ in table})
    if slip := next((it for it in strange[:_UNKNOWN_NAMES_COMPARED] if misspelled(it, unlisted)), None):
        raise unknown_name("state", slip, unlisted)
    for at, what, known in ((0, "state", states), (1, "action", dict.fromkeys(recorded.actions))):
        alike = {schema.loosely(name): name for name in known}
        for name in (key[at] for key in table):
            if name and name not in known and (meant := alike.get(schema.loosely(name))):
                raise InputError(
                    f"the episodes spell the {what} {quoted(name)} as {quoted(meant)}. Do the same."
                )
    if blanks := sum(not one.text or math.isnan(one.value) for one in given):
        notes.append(f"Entries of the starting table without a number were left at the default: {blanks:,}.")
    if strange:
        listed = ", ".join(map(quoted, strange[:5])) + ", …" * (len(strange) > 5)
        notes.append(f"The starting table has states that the episodes lack: {listed}.")
    return table, [
        note.replace("your answers that were not checked", "the starting table that were not read")
        for note in notes
    ]


def read_answers(
    source: object, recorded: Recorded, visits: Mapping[Key, int], initial_q: float | None
) -> AnswerSet:
    """`visits` has the N of every state and pair that has a value. A table needs those that were updated."""
    actions = dict.fromkeys([*recorded.actions, *(action for _, action in visits if action)])
    given, notes = read_values(source, list(actions))
    # If one number has all its digits, a program printed them, and none was rounded.
    unrounded = any(len(re.sub(r"\D", "", one.text).strip("0")) > _MACHINE_DIGITS for one in given)
    is_typed = any(one.typed for one in given)
    keys, answers, unused = _KeyFinder(recorded, list(visits)), dict[Key, Answer](), list[GivenValue]()
    for one in given:
        key = keys.find(one.name, one.table)
        is_blank = not math.isfinite(one.value) and not (key and visits[key])
        if is_blank or (key is None and one.value in (0, initial_q)):
            unused.append(one)  # tables hold their initial value for what never occurred
            continue
        if key is None and not one.typed and _SUMMARY.match(one.name):
            notes += [_NO_SUMMARY] * (_NO_SUMMARY not in notes)
            continue
        occurs, key = key is not None, key or keys.unvisited_key(one.name, one.table)
        if key in answers:
            raise InputError(f"{quoted(one.name)} is answered twice. Keep one.")
        slack = _SINGLE_PRECISION * abs(one.value) if unrounded or one.exact else rounding_slack(one.text)
        answers[key] = Answer(key, one.value, slack, one.text, occurs)
    if not answers and is_typed:
        raise keys.unknown(unused[0].name)
    if not answers:
        raise InputError(f"there is no answer about these episodes. Give some, such as {keys.names[0]}=1.5.")
    if is_typed and unused:
        listed = ", ".join(quoted(" ".join(_words(one.name))) for one in unused[:_UNKNOWN_NAMES_COMPARED])
        notes.append(f"Not counted, as the episodes have no step from there: {listed}.")

    typo = keys.typo(list(answers.values()), is_typed)
    are_states = {key[1] is None for key, it in answers.items() if it.occurs} or {
        next(iter(answers))[1] is None
    }
    missing = [
        key for key, n in visits.items() if n and (key[1] is None) in are_states and key not in answers
    ]
    if not is_typed:
        answers |= {key: Answer(key, math.nan, 0, "") for key in missing}
    unanswered = len(missing) if is_typed else sum(not answer.text for answer in answers.values())
    return AnswerSet(list(answers.values()), unanswered, notes, typo)


def rounding_slack(text: str) -> float:
    """The tolerance for a typed number: half of its last digit, but 0 for a fraction or one digit."""
    try:
        _, digits, exponent = Decimal(text.translate(PLAIN_SIGNS).replace(",", ".")).as_tuple()
    except InvalidOperation:
        return 0.0
    if not isinstance(exponent, int) or (exponent >= 0 and len(digits) == 1):
        return 0.0
    return max(
        0.5 * 10.0 ** min(exponent, 100), _SINGLE_PRECISION * 10.0 ** min(exponent + len(digits) - 1, 100)
    )


class _KeyFinder:
    """Finds the state or pair that a name means, however it is bracketed and spaced."""

    def __init__(self, recorded: Recorded, keys: Sequence[Key]) -> None:
        self.names = [typed_name(key) for key in keys]
        self._by_words: dict[Words, list[Key]] = {}
        for key, name in zip(keys, self.names, strict=True):
            self._by_words.setdefault(_words(name), []).append(key)
        self._states = _by_words([*recorded.final_states, *recorded.states])
        self._actions = _by_words([*(action for _, action in keys if action), *recorded.actions])
        self._hands = gymnasium_names() if recorded.states[0].endswith((",hard", ",soft")) else {}

    def find(self, name: str, table: str) -> Key | None:
        found = self._by_words.get(self._own_words(name), [])
        found = [key for key in found if not table or (table == "v") == (key[1] is None)]
        found = [key for key in found if typed_name(key) == name] or found
        if len(found) > 1:
            raise InputError(f"{quoted(name)} could be {label(found[0])} or {label(found[1])}. Write it so.")
        return found[0] if found else None

    def unvisited_key(self, name: str, table: str) -> Key:
        """The key for a name that the episodes lack, spelled with their names where possible."""
        words = self._own_words(name)

        def state(part: Words) -> str:
            return self._states.get(part) or printable(",".join(part))

        if table == "v" or not self._actions or (words in self._states and table != "q"):
            return state(words), None
        splits = [(words[:at], words[at:]) for at in range(1, len(words))] or [(words, ())]
        first, rest = max(splits[::-1], key=lambda it: (it[0] in self._states) + (it[1] in self._actions))
        return state(first), self._actions.get(rest) or printable(" ".join(rest)) if rest or table else None

    def typo(self, answers: Sequence[Answer], is_typed: bool) -> InputError | None:
        """The error for a name that looks mistyped. In a program's table only a near miss counts."""
        is_ours = not is_typed and any(answer.occurs and answer.is_number for answer in answers)
        strange = [
            typed_name(key)
            for key in (answer.key for answer in answers if not answer.occurs)
            if _words(key[0]) not in self._states or not (key[1] is None or _words(key[1]) in self._actions)
        ]
        slips = (
            name for name in strange[:_UNKNOWN_NAMES_COMPARED] if not is_ours or misspelled(name, self.names)
        )
        return next(map(self.unknown, slips), None)

    def unknown(self, name: str) -> InputError:
        return unknown_name("state or pair", " ".join(_words(name)), self.names)

    def _own_words(self, name: str) -> Words:
        """The name's words, with Gymnasium's blackjack hands and actions translated to ours."""
        words = _words(name)
        if len(words) >= 3 and (hand := self._hands.get(",".join(words[:3]))):
            return (*_words(hand), *(self._hands.get(word, word) for word in words[3:]))
        return words


def _by_words(names: Iterable[str]) -> dict[Words, str]:
    return {_words(name): name for name in names}


def _words(name: str) -> Words:
    """A name split into words. `4.0` becomes `4`, as arrays of steps store states as floats."""
    words = _BETWEEN_WORDS.split(schema.composed(name[: 3 * limits.NAME_LENGTH]))
    return tuple(word.removesuffix(".0") for word in words if word)
