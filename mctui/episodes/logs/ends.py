"""Finds which rows of a log belong to which episode."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mctui.engine.model import Floats, Ints, Mask
from mctui.episodes.logs.extra_columns import possible_end_columns
from mctui.episodes.recorded import UNSTATED, with_run_numbers
from mctui.errors import InputError
from mctui.formats.columns import coded
from mctui.formats.sheets import Sheet

LIST = "list"  # a column that readers add: which list, line or table the row came from
FINAL_STATE = "final_state"  # another: the state of a closing row, moved up to the last step's row
FLAGS = ("done", "terminated", "truncated")
_AROUND_A_NUMBER = re.compile(r"^(?:episode|ep)[\W_]*(?=\d)|(?<=\d)\.0+$", re.IGNORECASE)


class LogRows(NamedTuple):
    """What is known of each row, in the order of the file."""

    sheet: Sheet
    state: Ints
    next_state: Ints
    over: Mask  # it is marked as the last of its episode
    steps: Floats | None

    @property
    def has_flags(self) -> bool:
        return self.sheet.has("done") or self.sheet.has("terminated")

    def leads_on(self, order: Ints) -> Mask:
        """For each row but the last: whether its next state is the state of the row after it."""
        chained: Mask = self.next_state[order[:-1]] == self.state[order[1:]]
        return chained


class EpisodeSplit(NamedTuple):
    order: Ints  # the rows in the order of play
    breaks: Mask  # for each of them but the last: whether an episode ends there
    numbers: Sequence[str]
    how: str  # finishes the sentence "Episodes end …"
    inferred: bool = False


def split_episodes(rows: LogRows) -> EpisodeSplit:
    split = _by_number(rows) if rows.sheet.has("episode") else _by_marks(rows)
    ended = rows.over[split.order[:-1]] & ~split.breaks
    _refuse(rows.sheet, split, ended, "its episode already ended in {}. Give each episode its own number.")
    if rows.steps is not None:
        strides, inside = np.diff(rows.steps[split.order]), ~split.breaks
        problem = "the step is not later than that of {}. Number the episodes and their steps."
        _refuse(rows.sheet, split, (strides <= 0) & inside, problem)
        if (strides[inside] == 1).any() or rows.steps.max() < len(rows.steps) + 2:
            _refuse(rows.sheet, split, (strides > 1) & inside, "a step is missing after {}. Restore it.")
    return split


def doubts_about(rows: LogRows, split: EpisodeSplit) -> list[str]:
    """Names each ignored column that would end episodes elsewhere, and refuses one that very likely does."""
    sheet, doubts = rows.sheet, []
    is_firm = sheet.has("episode") or bool(split.numbers) or (rows.has_flags and sheet.has("next_state"))
    for remark, marks in possible_end_columns(sheet, split.order):
        more, agrees = marks[:-1] & ~split.breaks, marks[:-1][split.breaks].all()
        if more.any() and agrees and split.inferred and rows.steps is None:
            place = sheet.place(split.order[more.argmax()])
            raise InputError(f"{place}: an episode may end here, as {remark} If not, add an episode column.")
        if more.any() and (not is_firm or (agrees and marks[-1])):
            doubts.append(f"{remark} It was ignored.")
    if split.inferred and len(rows.state) > 2 and split.breaks.any() and not rows.state.any():
        doubts.append("every step begins in the same state. Is `state = next_state` missing from the loop?")
    if rows.has_flags and not rows.over.any() and not split.breaks.any() and not sheet.has("episode"):
        doubts.append("the end flag is never true, so all rows are one unfinished episode.")
    return doubts


def _refuse(sheet: Sheet, split: EpisodeSplit, faulty: Mask, problem: str) -> None:
    """Raises for the first true `faulty[i]`, which is about rows i and i + 1 in playing order."""
    if faulty.any():
        before, row = split.order[faulty.argmax() :][:2].tolist()
        raise InputError(f"{sheet.place(row)}: " + problem.format(sheet.place(before)))


def _changes(values: Ints) -> Mask:
    changes: Mask = values[1:] != values[:-1]
    return changes


def _recurs(values: Ints) -> bool:
    """Whether a value comes again after another."""
    firsts = values[np.append(True, _changes(values))]
    return bool((np.diff(firsts) < 0).any()) and len(np.unique(firsts)) < len(firsts)


# With an episode column


def episode_keys(sheet: Sheet) -> Ints:
    """A sort key for each row: its episode's number, or its episode's order of appearance."""
    cells, codes = sheet.columns["episode"]
    labels = [cell.strip() for cell in cells]
    if "" in labels:
        # Merged cells name each episode in its first row alone.
        given = np.array([bool(label) for label in labels])[codes]
        named = [labels[code] for code in codes[given].tolist()]
        if not given[0] or any(map(str.__eq__, named, named[1:])):
            raise InputError(f"{sheet.place(int(given.argmin()))}: the episode is empty. Fill it in.")
        return np.cumsum(given)
    try:
        numbers = np.array(labels, float)
        if (abs(numbers) < 2**53).all() and (numbers % 1 == 0).all():
            return numbers.astype(np.int64)[codes]
    except ValueError:
        pass
    return coded([label.casefold() for label in labels])[1][codes]


def _by_number(rows: LogRows) -> EpisodeSplit:
    sheet, keys, steps = rows.sheet, episode_keys(rows.sheet), rows.steps
    how, by_run = f"where {sheet.headings['episode']} changes", False
    if sheet.has("run") and not _changes_with_each_step(rows, keys):
        distinct, ranks = np.unique(keys, return_inverse=True)
        joint = sheet.columns["run"].codes * len(distinct) + ranks
        if by_run := len(np.unique(joint)) > len(distinct):
            keys, how = joint, f"where {sheet.headings['episode']} or {sheet.headings['run']} changes"
    order: Ints = np.arange(len(keys))
    change = np.diff(keys)
    if (change < 0).any() or (steps is not None and ((change == 0) & (np.diff(steps) < 0)).any()):
        order = np.lexsort([keys] if steps is None else [steps, keys])
        if _recurs(keys) and not _are_interleaved(rows, keys, order):
            _require_whole_blocks(rows, keys)
            order, how = np.arange(len(keys)), f"{how}, and its numbers start again"
    breaks = _changes(keys[order])
    if sheet.has(LIST) and not rows.has_flags and steps is None:
        _require_lists_apart(sheet, keys)
    firsts = order[np.append(True, breaks)]
    cells, codes = sheet.columns["episode"]
    numbers = [cells[code] for code in codes[firsts].tolist()]
    numbers = [it if it.isdecimal() else _AROUND_A_NUMBER.sub("", it.strip()) for it in numbers]
    if by_run:
        cells, codes = sheet.columns["run"]
        numbers = [f"{it} ({cells[run]})" for it, run in zip(numbers, codes[firsts].tolist(), strict=True)]
    return EpisodeSplit(order, breaks, with_run_numbers(numbers), how)


def _changes_with_each_step(rows: LogRows, keys: Ints) -> bool:
    """Whether the run column changes at every step, as a per-step seed does. Then it marks no run."""
    if rows.steps is None:
        return False
    goes_on = ~_changes(keys) & (np.diff(rows.steps) == 1)
    return bool(goes_on.any() and _changes(rows.sheet.columns["run"].codes)[goes_on].all())


def _are_interleaved(rows: LogRows, keys: Ints, order: Ints) -> bool:
    """Whether the log shows that all rows with one number, wherever they stand, are one episode."""
    inside = ~_changes(keys[order])
    if rows.over[order[:-1]][inside].any():
        return False
    if rows.steps is not None:
        return bool(np.diff(rows.steps[order])[inside].all())
    if rows.over.any():
        return True
    return rows.sheet.has("next_state") and bool(rows.leads_on(order)[inside].all())


def _require_whole_blocks(rows: LogRows, keys: Ints) -> None:
    """Where episode numbers repeat, requires steps or flags to show that each block is one episode."""
    sheet, changes = rows.sheet, _changes(keys)
    firsts = np.flatnonzero(np.append(True, changes))
    if rows.steps is not None:
        is_whole = (rows.steps[firsts] == rows.steps.min()).all()
    else:  # the last episode of a run may be cut
        is_whole = rows.over.any() and (rows.over[:-1] | (np.diff(keys) < 0))[changes].all()
    if not is_whole:
        is_new = np.zeros(len(firsts), bool)
        is_new[np.unique(keys[firsts], return_index=True)[1]] = True
        row = int(firsts[is_new.argmin()])
        earlier = sheet.place(int(np.argmax(keys == keys[row])))
        raise InputError(
            f"{sheet.place(row)}: this episode number was used before, in {earlier}. "
            "If the numbers start again with each run, add a column named run. "
            "If the rows of episodes are mixed, number their steps in a column named step."
        )


def _require_lists_apart(sheet: Sheet, keys: Ints) -> None:
    """Refuses two lists with one episode number, which could be two episodes or two batches of one."""
    new_list, new_number = _changes(sheet.columns[LIST].codes), _changes(keys)
    if not (new_number & ~new_list).any() and (shared := new_list & ~new_number).any():
        raise InputError(
            f"{sheet.place(int(shared.argmax()) + 1)}: a new list begins, with the same episode number. "
            "Give each episode its own number, or add done flags."
        )


# Without one


def _by_marks(rows: LogRows) -> EpisodeSplit:
    sheet = rows.sheet
    order: Ints = np.arange(len(sheet))
    runs = sheet.columns["run"].codes if sheet.has("run") else None
    if runs is not None and _recurs(runs) and not rows.over[:-1][_changes(runs)].all():
        order = np.argsort(runs, kind="stable")  # workers that took turns
    breaks, signs, numbers = rows.over[order[:-1]], [], []
    if flags := [sheet.headings[role] for role in FLAGS if sheet.has(role)]:
        signs.append(f"where {' or '.join(flags)} is true")
    if sheet.has(FINAL_STATE):
        signs.append("at a row that holds only a state")
    by_list = sheet.has(LIST) and not _are_batches(rows)
    if by_list:
        cells, codes = sheet.columns[LIST]
        new_list = _changes(codes[order])
        numbers = with_run_numbers([_AROUND_A_NUMBER.sub("", it) for it in cells]) if all(cells) else []
        breaks = breaks | new_list
        signs.append(f"with each {sheet.group}")
    is_stated = rows.has_flags or by_list or sheet.has(FINAL_STATE)
    restarts = np.zeros(0, bool) if rows.steps is None else rows.steps[order[1:]] == rows.steps.min()
    if restarts.any() and (restarts & ~breaks).any():
        breaks = breaks | restarts
        signs.append(f"where {sheet.headings['step']} starts again")
    if not is_stated and sheet.has("next_state"):
        unstated = rows.next_state[order[:-1]] == UNSTATED
        breaks = breaks | (unstated if restarts.any() else ~rows.leads_on(order))
        signs += ["where a row's state is not the next state of the row before"] * (not restarts.any())
    elif not is_stated and not restarts.any() and (rows.steps is None or len(order) > 1):
        raise _no_ends(sheet)
    if runs is not None and (_changes(runs[order]) & ~breaks).any():
        breaks = breaks | _changes(runs[order])
        signs.append(f"where {sheet.headings['run']} changes")
    numbers = numbers if len(numbers) == breaks.sum() + 1 else []
    return EpisodeSplit(order, breaks, numbers, ", or ".join(signs) or "with the last row", not is_stated)


def _are_batches(rows: LogRows) -> bool:
    """Whether episodes run on from one list into the next, as when a buffer is written once it is full."""
    lists = rows.sheet.columns[LIST].codes
    new_list = _changes(lists)
    open_ended = new_list & ~rows.over[:-1]
    if not open_ended.any():
        return False
    if rows.steps is not None and (np.diff(rows.steps) <= 0).any():
        return bool((rows.steps[1:] > rows.steps.min())[open_ended].any())
    if not rows.has_flags:
        return False
    sizes = np.bincount(lists)
    run_on = (sizes[:-1] == sizes[0]).all() and rows.leads_on(np.arange(len(lists)))[open_ended].all()
    return bool(run_on or (rows.over[:-1] & ~new_list).any())


def _no_ends(sheet: Sheet) -> InputError:
    problem = "the steps never start again, so " * sheet.has("step") + "nothing says where an episode ends."
    remarks = [remark for remark, _ in possible_end_columns(sheet, np.arange(len(sheet)))]
    if sheet.has("run"):
        remarks.insert(0, f"if {sheet.headings['run']} numbers the episodes, name it episode.")
    hint = "".join(f" {remark[0].upper()}{remark[1:]}" for remark in remarks[:1])
    return InputError(f"{problem} Add an episode, done or next_state column.{hint}")
