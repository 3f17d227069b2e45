"""Which steps of an episode count: first visits, and the cap on a long episode (see engine/cap.py)."""

from typing import Any

from mctui.engine.kernel.layout import Index, Memory, Rules, Tape, U
from mctui.engine.kernel.random_numbers import either


def note_visit(memory: Memory, index: Index, t: int) -> None:
    """Make step `t` the pair's first visit, unless it has had one in this episode."""
    pair, offset = memory.pairs[index], memory.clock[0]["offset"]
    pair["first_visit"] = either(offset - pair["first_visit"], pair["first_visit"], offset + t + 1)


def is_first_visit(memory: Memory, tape: Tape, t: int) -> Any:
    return memory.pairs[tape.path[U(t)]["pair"]]["first_visit"] == memory.clock[0]["offset"] + t + 1


def first_review(rules: Rules) -> int:
    """The shortest length at which an episode could stop counting."""
    return min(rules.max_steps, rules.patience + 1)


def goes_on(rules: Rules, memory: Memory, tape: Tape) -> bool:
    """Review a long episode. Only its past decides when counting stops, so no return is favoured."""
    clock = memory.clock[0]
    if clock["counted"] > 0:
        return False
    length, t = clock["end"] - clock["begin"], clock["end"] - 1
    if length < rules.max_steps:
        while not is_first_visit(memory, tape, t):
            t -= 1
        clock["review"] = min(rules.max_steps, t - clock["begin"] + 1 + rules.patience)
        if length < clock["review"]:
            return True
    clock["counted"], clock["review"] = length, length + rules.play_on
    return rules.play_on > 0
