"""Turns a table with a row for each step into episodes."""

import re

import numpy as np

from mctui import limits, schema
from mctui.engine.model import Ints, Mask
from mctui.engine.recorded import Recorded, coded
from mctui.errors import InputError, quoted, within
from mctui.files.cells import cell_text
from mctui.files.columns import Column
from mctui.files.items import printed_name
from mctui.files.sheets import Sheet
from mctui.kinds.transitions import read_flag

COLUMNS = {
    "episode": ["ep", "episode_id", "episode_number", "episode_no", "episode_num", "episode_index",
                "episode_idx", "ep_id", "eps_id", "episodes", "trajectory", "trajectory_id", "trial"],
    "step": ["t", "timestep", "step_id", "step_number", "step_index", "step_idx"],
    "state": ["s", "obs", "observation", "s_t", "states", "observations", "current_state"],
    "action": ["a", "act", "a_t", "actions", "move"],
    "reward": ["r", "rew", "r_t", "r_t+1", "rewards"],
    "next_state": ["sp", "s'", "s2", "s_t+1", "s_next", "s_prime", "next_s", "next_obs", "next_observation",
                   "new_state", "new_obs", "obs_next", "state_next", "next_states", "next_observations"],
    "done": ["dones", "is_done"],
    "terminated": ["terminal", "terminals", "terminations", "is_terminal", "term"],
    "truncated": ["truncations", "timeout", "timeouts", "trunc"],
}  # fmt: skip
REQUIRED = ("state", "reward")

_POINT_ZERO = re.compile(r"(?<=\d)\.0*(?![^,])")


def read_log(sheet: Sheet) -> Recorded:
    limits.at_most(len(sheet), limits.EPISODE_STEPS, "steps")
    sheet = _without_terminal_rows(sheet)
    rewards = sheet.numbers("reward")
    states = _names(sheet, "state")
    actions = _names(sheet, "action") if sheet.has("action") else Column([], np.zeros(len(sheet), np.int32))
    done, truncated = _flags(sheet, "done") | _flags(sheet, "terminated"), _flags(sheet, "truncated")
    has_flags = sheet.has("done") or sheet.has("terminated")
    rows, is_last = _episodes(sheet, states, done | truncated, has_flags)
    lasts = rows[is_last]
    cuts = truncated[lasts] | (~done[lasts] & has_flags)
    ends = np.flatnonzero(is_last) + 1
    state, action = states.codes[rows], actions.codes[rows]
    return Recorded(list(states.cells), list(actions.cells), state, action, rewards[rows], ends, cuts)


def _without_terminal_rows(sheet: Sheet) -> Sheet:
    """Some logs close each episode with a row that holds only the state where it ended."""
    if not (sheet.has("episode") and sheet.has("action") and (blank := sheet.blanks("action")).any()):
        return sheet
    bare = blank & sheet.blanks("reward")
    states, changes = _texts(sheet, "state").codes, np.diff(_episode_numbers(sheet)) != 0
    closes = np.append(changes, True) & ~np.append(True, changes)
    return sheet.only(np.flatnonzero(~(bare & closes & ~np.isin(states, states[~bare]))))


def _episodes(sheet: Sheet, states: Column, over: Mask, has_flags: bool) -> tuple[Ints, Mask]:
    """The rows in the order of play, and which of them are the last of an episode."""
    steps = sheet.numbers("step") if sheet.has("step") else None
    rows: Ints = np.arange(len(sheet))

    def refuse(faulty: Mask, problem: str) -> None:
        """`faulty` is about each row and the one after it."""
        if faulty.any():
            at = int(faulty.argmax())
            raise InputError(f"{sheet.place(rows[at + 1])}: " + problem.format(sheet.place(rows[at])))

    if sheet.has("episode"):
        episode = _episode_numbers(sheet)
        change = np.diff(episode)
        if (change < 0).any() or (steps is not None and ((change == 0) & (np.diff(steps) < 0)).any()):
            rows = np.lexsort([episode] if steps is None else [steps, episode])
            change, steps = np.diff(episode[rows]), None if steps is None else steps[rows]
        breaks = change != 0
        refuse(
            over[rows[:-1]] & ~breaks, "its episode already ended in {}. Give each episode its own number."
        )
    elif has_flags or steps is not None or sheet.has("next_state"):
        breaks = over[:-1] if steps is None else over[:-1] | (steps[1:] == steps.min())
    else:
        raise InputError("nothing says where an episode ends. Add an episode, done or next_state column.")

    if sheet.has("next_state"):
        leaves, is_blank = _leaves_the_trail(sheet, states, rows)
        if sheet.has("episode") or has_flags:
            _refuse_gaps(sheet, rows, leaves & ~is_blank & ~breaks)
        else:
            breaks = breaks | leaves
    if steps is not None:
        strides = np.diff(steps)
        if (
            not (sheet.has("episode") or has_flags or sheet.has("next_state") or breaks.any())
            and len(rows) > 1
        ):
            raise InputError(
                "the steps never start again, so nothing says where an episode ends. Add an episode column."
            )
        refuse(
            (strides <= 0) & ~breaks,
            "the step is not later than that of {}. Number the episodes and their steps.",
        )
        if (strides[~breaks] == 1).any() or steps.max() < len(rows) + 2:
            refuse(
                (strides > 1) & ~breaks, "a step is missing after {}. Restore it, or remove the step column."
            )
    return rows, np.append(breaks, True)


def _refuse_gaps(sheet: Sheet, rows: Ints, gaps: Mask) -> None:
    if gaps.any():
        before, row = rows[gaps.argmax() :][:2].tolist()
        state, led_to = sheet.texts("state")[row], sheet.texts("next_state")[before]
        raise InputError(
            f"{sheet.place(row)}: the state {quoted(state)} is not the next state of {sheet.place(before)}, "
            f"{quoted(led_to)}. Spell them alike, restore the rows between them, or remove that column."
        )


def _texts(sheet: Sheet, column: str) -> Column:
    cells, codes = sheet.columns[column].distinct()
    names = [printed_name(cell_text(cell)) for cell in cells]
    # pandas and NumPy write whole numbers as 2.0 once they have stood beside a blank or a reward.
    whole = [_POINT_ZERO.sub("", name) if "." in name else name for name in names]
    return Column(names if any("." in name for name in whole) else whole, codes).distinct()


def _names(sheet: Sheet, column: str) -> Column:
    names = _texts(sheet, column)
    for at, name in enumerate(names.cells):
        if not (name and name.isprintable() and len(name) <= limits.NAME_LENGTH):
            try:
                schema.name(name, f"the {column}")
            except InputError as error:
                with within(sheet.place(names.first_row(at))):
                    raise error if name else InputError(f"the {column} is empty. Fill it in.") from None
    return names


def _flags(sheet: Sheet, column: str) -> Mask:
    if not sheet.has(column):
        return np.zeros(len(sheet), bool)
    flags = sheet.read_cells(column, lambda cell: read_flag(printed_name(cell), column))
    return np.array(flags, bool)[sheet.columns[column].codes]


def _episode_numbers(sheet: Sheet) -> Ints:
    """Numbered episodes go by their numbers, and named ones in order of appearance."""
    cells, codes = sheet.columns["episode"]
    labels = [cell.strip() for cell in cells]
    if "" in labels:
        # Merged cells name each episode in its first row alone.
        given = np.array([bool(label) for label in labels])[codes]
        named = [labels[code] for code in codes[given].tolist()]
        if not given[0] or len(set(named)) < len(named):
            raise InputError(f"{sheet.place(int(given.argmin()))}: the episode is empty. Fill it in.")
        return np.cumsum(given)
    try:
        numbers = np.array(labels, float)
        if (abs(numbers) < 2**53).all() and (numbers % 1 == 0).all():
            return numbers.astype(np.int64)[codes]
    except ValueError:
        pass
    return coded([label.casefold() for label in labels])[1][codes]


def _leaves_the_trail(sheet: Sheet, states: Column, rows: Ints) -> tuple[Mask, Mask]:
    """For each row but the last: is its next state other than the next row's state, and is it blank?"""
    following = _texts(sheet, "next_state")
    names = [_POINT_ZERO.sub("", name) if "." in name else name for name in (*states.cells, *following.cells)]
    places = coded([*names, ""])[1]
    led_to = places[len(states.cells) :][following.codes[rows[:-1]]]
    return led_to != places[states.codes[rows[1:]]], led_to == places[-1]
