"""Writes down what was learned, in order, for the screen to show. Only a kept tape needs this."""

from mctui.engine.kernel.layout import Index, Memory, Record, Tape, U


def record_turn(memory: Memory, tape: Tape, t: int, after: int, target: float, counts: bool) -> Record:
    """Step `t` has had its turn to be learned from, when `after` steps were on the tape. Gives its note."""
    clock, note = memory.clock[0], tape.notes[U(t)]
    note["after"], note["turn"], note["target"], note["counts"] = after, clock["turns"], target, counts
    note["first"], note["late"], note["weight"], note["bootstrap"] = False, False, 1.0, 0.0
    clock["turns"] += 1
    return note


def record_update(
    memory: Memory,
    tape: Tape,
    t: int,
    index: Index,
    target: float,
    weight: float,
    rate: float,
    q_before: float,
) -> None:
    clock, pair = memory.clock[0], memory.pairs[index]
    entry = tape.updates[U(clock["updates"])]
    entry["t"], entry["pair"], entry["target"], entry["weight"] = t, index, target, weight
    entry["step_size"], entry["q_before"], entry["q"], entry["n"] = rate, q_before, pair["q"], pair["n"]
    clock["updates"] += 1


def has_spare_updates(memory: Memory, tape: Tape, t: int) -> bool:
    """Whether the tape has room for an update beyond the one that each later step may need."""
    return bool(memory.clock[0]["updates"] + len(tape.path) - t < len(tape.updates))
