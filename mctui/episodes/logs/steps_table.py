"""Turns a table with a row for each step into episodes."""

import re
from dataclasses import replace
from functools import lru_cache

import numpy as np

from mctui import limits, schema
from mctui.engine.model import Ints, Mask
from mctui.episodes.discount import stated_discounts
from mctui.episodes.logs import extra_columns
from mctui.episodes.logs.ends import (
    FINAL_STATE,
    FLAGS,
    LIST,
    LogRows,
    doubts_about,
    episode_keys,
    split_episodes,
)
from mctui.episodes.recorded import UNSTATED, LogReport, Recorded, next_state_indices
from mctui.episodes.typed.items import printed_name
from mctui.episodes.typed.splitting import ENDS
from mctui.errors import InputError, printable, within
from mctui.formats.cells import cell_text, is_no_value
from mctui.formats.columns import Column
from mctui.formats.sheets import Sheet, find_columns
from mctui.worlds.importers.transitions import read_flag

COLUMNS = {
    "episode": ["ep", "episode_id", "episode_number", "episode_no", "episode_num", "episode_index",
                "episode_idx", "ep_id", "eps_id", "episodes", "trajectory", "trajectory_id", "trial",
                "episode_nr", "ep_num", "ep_idx", "traj", "traj_id", "rollout", "rollout_id", "game_id"],
    "step": ["t", "timestep", "step_id", "step_number", "step_index", "step_idx"],
    "state": ["s", "obs", "observation", "s_t", "states", "observations", "current_state"],
    "action": ["a", "act", "a_t", "actions", "move"],
    "reward": ["r", "rew", "r_t", "r_t+1", "rewards"],
    "next_state": ["sp", "s'", "s2", "s_t+1", "s_next", "s_prime", "next_s", "next_obs", "next_observation",
                   "new_state", "new_obs", "obs_next", "state_next", "next_states", "next_observations"],
    "next_action": ["a'", "ap", "a_t+1", "a_next", "a_prime", "next_a", "next_act", "next_actions"],
    "done": ["dones", "is_done"],
    "terminated": ["terminal", "terminals", "terminations", "is_terminal", "term"],
    "truncated": ["truncations", "timeout", "timeouts", "trunc"],
    "learned_from": [],
}  # fmt: skip
REQUIRED = ("state", "reward")

_POINT_ZERO = re.compile(r"(?<=\d)\.0*(?![^,])")


@lru_cache(256)
def role_of(heading: str) -> str | None:
    """Which of COLUMNS a heading names, if any."""
    return next(iter(find_columns([heading], COLUMNS)), None)


def read_log(sheet: Sheet) -> Recorded:
    limits.at_most(len(sheet), limits.EPISODE_STEPS, "steps")
    gammas, sheet = extra_columns.discounts(extra_columns.with_runs(extra_columns.with_named_flags(sheet)))
    sheet = _without_closing_rows(sheet)
    rewards = sheet.numbers("reward")
    states = _names(sheet, "state")
    actions = _names(sheet, "action") if sheet.has("action") else Column([], np.zeros(len(sheet), np.int32))
    next_state, finals = _next_states(sheet, states)
    done, terminated, truncated = (_flags(sheet, role) for role in FLAGS)
    if sheet.has(FINAL_STATE):
        is_live = sheet.where(FINAL_STATE, set(states.cells).__contains__)
        truncated = truncated | (is_live & ~done)
        done = done | sheet.where(FINAL_STATE, bool)
    steps = sheet.numbers("step") if sheet.has("step") else None
    rows = LogRows(sheet, states.codes, next_state, done | terminated | truncated, steps)
    split = split_episodes(rows)
    order, is_last = split.order, np.append(split.breaks, True)
    cuts = ~terminated & (truncated | (~done & rows.has_flags))
    recorded = Recorded(
        states=list(states.cells),
        actions=list(actions.cells),
        state=states.codes[order],
        action=actions.codes[order],
        reward=rewards[order],
        ends=np.flatnonzero(is_last) + 1,
        cuts=cuts[order[is_last]],
        flagged_ends=((done | terminated) & ~cuts)[order[is_last]],
        next_actions=_next_actions(sheet, order),
        next_state=next_state[order],
        final_states=finals,
        counted=_counted_steps(sheet, order, is_last),
        numbers=split.numbers,
        gammas=[*stated_discounts(sheet.title), *gammas],
        reading=LogReport(
            sheet.headings, sheet.ignored, split.how, split.inferred, doubts_about(rows, split)
        ),
    )
    return recorded.with_chain_checked(lambda step: sheet.place(int(order[step])))


def _counted_steps(sheet: Sheet, order: Ints, is_last: Mask) -> Ints | None:
    """By episode, how many steps are learned from, where `mctui run --log` marked some as not."""
    if not sheet.has("learned_from") or (counts := _flags(sheet, "learned_from")[order]).all():
        return None
    is_first = np.append(True, is_last[:-1])
    if (stray := np.where(is_first, ~counts, counts & ~np.roll(counts, 1))).any():
        place = sheet.place(int(order[stray.argmax()]))
        raise InputError(
            f"{place}: learned_from may be false only for an episode's last steps, and not for all."
        )
    return np.add.reduceat(counts, np.flatnonzero(is_first), dtype=np.int64)


def _without_closing_rows(sheet: Sheet) -> Sheet:
    """Removes rows that hold only an episode's final state, and keeps that state in FINAL_STATE."""
    if sheet.has("action") and not sheet.where("action", is_no_value).any():
        return sheet
    bare = sheet.where("reward", is_no_value)
    if not bare.any():
        return sheet
    names, states = _texts(sheet, "state")
    is_end = np.array([name.lower() in ENDS for name in names])[states]
    # Without actions, only a dash, the state's name or a list's end tells this from a lost reward.
    dashed = sheet.where("reward", lambda cell: not any(map(str.isalpha, cell)) and bool(cell.strip()))
    bare &= sheet.where("action", is_no_value) if sheet.has("action") else is_end | dashed | sheet.has(LIST)
    changes = _new_episodes(sheet)
    closes = bare & (np.append(changes, True) | is_end) & ~np.append(True, changes | bare[:-1])
    closes &= (dashed | ~np.isin(states, states[~bare])) & ~sheet.where(
        "state", lambda cell: not cell.strip()
    )
    if not closes.any():
        return sheet
    before, source = np.flatnonzero(closes) - 1, np.arange(len(sheet))
    source[before] += 1
    final = np.full(len(sheet), len(names))
    final[before] = states[closes]
    columns = {**sheet.columns, FINAL_STATE: Column([*names, ""], final)}
    for role in filter(sheet.has, FLAGS):  # a flag may stand in either row
        cells, codes = columns[role]
        columns[role] = Column(cells, np.where(_flags(sheet, role), codes, codes[source]))
    return replace(sheet, columns=columns).only(np.flatnonzero(~closes))


def _new_episodes(sheet: Sheet) -> Mask:
    """For each row but the last: whether the next one is plainly of another episode."""
    changes = np.zeros(len(sheet) - 1, bool)
    if sheet.has("episode"):
        changes |= np.diff(episode_keys(sheet)) != 0
    elif sheet.has(LIST):
        changes |= np.diff(sheet.columns[LIST].codes) != 0
    elif sheet.has("step"):
        changes |= np.diff(sheet.numbers("step")) <= 0
    return changes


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


def _next_actions(sheet: Sheet, order: Ints) -> Column | None:
    if not sheet.has("next_action") or not sheet.has("action"):
        return None
    cells, codes = _texts(sheet, "next_action")
    return Column(["" if is_no_value(cell) else printable(cell) for cell in cells], codes[order])


def _next_states(sheet: Sheet, states: Column) -> tuple[Ints, list[str]]:
    """Each row's next state, as an index into `states + final_states`, and those final states."""
    role = "next_state" if sheet.has("next_state") else FINAL_STATE
    if not sheet.has(role):
        return np.full(len(sheet), UNSTATED, np.int32), []
    # One of the two columns may hold 2.0 where the other holds 2.
    known = {_POINT_ZERO.sub("", name): name for name in states.cells if "." in name}
    known |= {name: name for name in states.cells}
    cells, codes = _texts(sheet, role)
    names = [
        known.get(it) or known.get(_POINT_ZERO.sub("", it), None if is_no_value(it) else it) for it in cells
    ]
    places, finals = next_state_indices(states.cells, names)
    return places[codes], finals
