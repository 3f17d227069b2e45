"""The part of a saved run that a live environment adds: the states that were met, and the latest answers."""

import zipfile

import msgspec
import numpy as np

from mctui import limits, schema
from mctui.engine.history.snapshot import LivePlace
from mctui.engine.kernel import live
from mctui.engine.kernel.layout import ANSWER, END, TRUNCATED, Records
from mctui.engine.live.experience import LOG_LENGTH, StoredExperience
from mctui.engine.live.states import KnownStates, StoredStates
from mctui.engine.model import Model
from mctui.formats.disk import read_member
from mctui.storage.data_folder import HEAD_BYTES

_STATES, _ANSWERS = "states.json", "answers"
_ANSWER = ANSWER.newbyteorder("<")


def write_experience(archive: zipfile.ZipFile, stored: StoredExperience) -> None:
    archive.writestr(_STATES, msgspec.json.encode(stored.states))
    archive.writestr(_ANSWERS, stored.answers.astype(_ANSWER).tobytes())


def read_experience(archive: zipfile.ZipFile, place: LivePlace | None) -> tuple[StoredExperience, Model]:
    """Raises ValueError if it is damaged. The kernel checks no index, so all are checked here."""
    states = msgspec.json.decode(read_member(archive, _STATES, HEAD_BYTES), type=StoredStates)
    answers = np.frombuffer(read_member(archive, _ANSWERS, LOG_LENGTH * _ANSWER.itemsize), _ANSWER)
    if place is None or not _are_sound_states(states, place):
        raise ValueError
    for name in (*states.names, *states.action_names):
        schema.name(name, "the name")
    model = KnownStates.restored(states).model(place.states)
    if not _are_sound_answers(answers, states, place, model.pair_count):
        raise ValueError
    return StoredExperience(states, answers), model


def _are_sound_states(states: StoredStates, place: LivePlace) -> bool:
    return (
        0 < place.states == len(set(states.names)) == len(states.names) <= limits.LIVE_STATES
        and -live.SEEDING_GAP <= place.seeded_at <= place.answers < 2**62
        and len(set(states.action_names)) == len(states.action_names)
        and sum(map(len, states.actions)) <= limits.LIVE_PAIRS
        and all(row and 0 <= min(row) <= max(row) < len(states.action_names) for row in states.actions)
        and states.met_at[:1] == [-1]
        and states.met_at == sorted(set(states.met_at))
        and states.met_at[-1] < place.answers
    )


def _are_sound_answers(answers: Records, states: StoredStates, place: LivePlace, pairs: int) -> bool:
    """Each state must come first at the very place where it is said to have been met."""
    requests, rewards, begin = answers["request"].astype(int), answers["reward"], place.answers - len(answers)
    met = np.where(answers["state"] < END, TRUNCATED - answers["state"].astype(int), answers["state"])
    places, met_at = np.arange(begin, place.answers), np.array(states.met_at)
    is_reset, is_recent = requests < 0, met_at >= max(begin, 0)
    return bool(
        begin >= 0
        and ((live.reset_request(place.states - 1, seeds=True) <= requests) & (requests < pairs)).all()
        and (met < np.searchsorted(met_at, places, "right")).all()
        and np.array_equal(met[met_at[is_recent] - begin], np.flatnonzero(is_recent))
        and (np.abs(rewards) <= limits.REWARD).all()
        and ((answers["state"] >= 0) & (rewards >= 0) & (rewards < 2**32))[is_reset].all()
    )
