"""Writes episodes as they are learned, a row for each step."""

from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from mctui.engine.episode import Recording
from mctui.engine.model import END, Model
from mctui.formats.exports import as_cell

HEADER = b"episode,step,state,action,reward,next_state,terminated,truncated"
_ROWS_AT_ONCE = 100_000


def _cells(names: list[str]) -> NDArray[Any]:
    return np.array([_quoted(as_cell(name)) for name in names], object)


def _quoted(cell: str) -> str:
    return '"' + cell.replace('"', '""') + '"' if "," in cell or '"' in cell or cell != cell.strip() else cell


class StepLog:
    def __init__(self, file: BinaryIO, model: Model, marks_late_steps: bool) -> None:
        self._file = file
        self._counts = np.array([",true", ",false"] if marks_late_steps else ["", ""], object)
        self._use(model)
        file.write(HEADER + b",learned_from" * marks_late_steps + b"\n")

    def _use(self, model: Model) -> None:
        self._model = model
        self._states = _cells([*model.states, ""])  # END indexes the empty one
        self._actions = _cells(model.actions)

    def add(self, recording: Recording) -> None:
        if recording.model is not self._model:  # a live environment has come to new states
            self._use(recording.model)
        model, pairs, episodes = self._model, recording.path["pair"], recording.numbers
        is_last = np.append(episodes[1:] != episodes[:-1], True)
        endings = np.array(["false,false", "false,true", "true,false"], object)
        columns = (
            episodes,
            np.arange(len(episodes)) - np.searchsorted(episodes, episodes),
            self._states[model.pair_state[pairs]],
            self._actions[model.pair_action[pairs]],
            recording.path["reward"],
            self._states[recording.next_states()],
            endings[is_last * (1 + (recording.next_states() == END))],
            self._counts[recording.notes["late"].astype(np.uint8)],
        )
        for begin in range(0, len(episodes), _ROWS_AT_ONCE):
            rows = zip(*(column[begin : begin + _ROWS_AT_ONCE].tolist() for column in columns), strict=True)
            self._file.write("".join(map("%d,%d,%s,%s,%r,%s,%s%s\n".__mod__, rows)).encode())
