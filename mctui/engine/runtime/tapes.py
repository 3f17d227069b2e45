"""The buffers in which the kernel writes down steps and updates."""

import numpy as np

from mctui.engine.kernel.layout import NOTE, STEP, UPDATE, Records, Rules, Tape

_SHORT, _LONG = 1024, 2**18
# Room for the updates that eligibility traces pass on. Beyond it they are made, but not written down.
_TRACED_UPDATES = 2**20


def tape_for(path: Records, rules: Rules, keep: bool, with_traces: bool = True) -> Tape:
    """A tape around these steps. Its other parts cost no memory until they are written to."""
    length = len(path)
    spare = min(_TRACED_UPDATES, length**2) if rules.lambda_ and with_traces else 0
    return Tape(
        path,
        returns=np.zeros(length if rules.forward or rules.n_steps > 1 else 0),
        notes=np.zeros(length if keep or rules.off_policy else 0, NOTE),
        updates=np.zeros(length + spare if keep else 0, UPDATE),
        has_notes=keep or rules.off_policy,
        keep=keep,
    )


class Tapes:
    """A learner's tape. It is reused from call to call, and grows when an episode needs that."""

    def __init__(self) -> None:
        self.release()

    def release(self) -> None:
        self._tape: Tape | None = None
        self._made_for: tuple[object, ...] = ()

    def get(self, rules: Rules, keep: bool, with_traces: bool = False, length: int = 0) -> Tape:
        """For a new episode."""
        needs = (rules.forward, rules.n_steps > 1, rules.off_policy, rules.lambda_ > 0 and with_traces, keep)
        old = self._tape
        if old is None or needs != self._made_for or length > len(old.path):
            path = (
                old.path
                if old is not None and length <= len(old.path)
                else np.zeros(max(length, _SHORT), STEP)
            )
            self._tape, self._made_for = tape_for(path, rules, keep, with_traces), needs
        assert self._tape is not None
        return self._tape

    def grown(self, rules: Rules, updates: int) -> Tape:
        """A longer tape with the same contents, of which so many updates are in use."""
        old = self._tape
        assert old is not None
        length = 2 * len(old.path)
        if length >= _LONG:  # a long episode gets all that it may need, to be copied only once
            length += rules.max_steps + rules.play_on
        with_traces = len(old.updates) > len(old.path)
        self._tape = new = tape_for(np.zeros(length, STEP), rules, old.keep, with_traces)
        new.path[: len(old.path)], new.notes[: len(old.notes)] = old.path, old.notes
        new.updates[:updates] = old.updates[:updates]
        return new

    def take(self, steps: int, updates: int) -> tuple[Records, Records, Records]:
        """The path, notes and updates that were kept. A long tape is given away rather than copied."""
        tape = self._tape
        assert tape is not None
        path, notes, log = tape.path[:steps], tape.notes[:steps], tape.updates[:updates]
        if steps + updates < _LONG:
            return path.copy(), notes.copy(), log.copy()
        self.release()
        return path, notes, log
