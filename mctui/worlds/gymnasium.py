"""A Gymnasium environment. Its table is copied on loading, so a saved run opens without Gymnasium."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import msgspec
import numpy as np

from mctui import schema
from mctui.engine.model import Model
from mctui.engine.space import Wording
from mctui.errors import InputError, within
from mctui.worlds import blackjack, table
from mctui.worlds.base import CompiledWorld, ScenarioSpec
from mctui.worlds.grid import ACTIONS, WALL, GridLayout, cell_label_text, read_drawing
from mctui.worlds.importers.gymnasium_tables import CapturedMap, CapturedTable, capture, capture_instance
from mctui.worlds.maps import read_map

_TAXI, _TAXI_ACTIONS = re.compile(r"Taxi(-v\d+)?"), ("south", "north", "east", "west", "pick up", "drop off")


class GymnasiumSpec(ScenarioSpec, kw_only=True):
    id: str
    options: dict[str, Any] = {}
    bins: Any = None  # with these it runs live
    captured: dict[str, Any] | None = None  # added on loading, and kept by a saved run


def with_capture(document: Mapping[str, Any]) -> dict[str, Any]:
    """The document with the environment's table in it, so that it compiles to the same model anywhere."""
    spec = schema.read(GymnasiumSpec, document)
    return _with(capture(spec.id, spec.options), document)


def with_table_of(instance: Any, document: Mapping[str, Any]) -> dict[str, Any]:
    return _with(capture_instance(instance), document)


def _with(found: CapturedTable, document: Mapping[str, Any]) -> dict[str, Any]:
    captured = msgspec.to_builtins(found)
    if captured["blackjack"] is None:  # so that the document equals that of an earlier saved run
        del captured["blackjack"]
    return {**document, "captured": captured}


def compile_world(spec: GymnasiumSpec) -> CompiledWorld:
    if spec.captured is None:
        found = capture(spec.id, spec.options)
    else:
        found = schema.read(CapturedTable, spec.captured, "captured")
    if found.blackjack is not None:
        return blackjack.compile_gymnasium(found.blackjack)
    model = table.compile_world(table.TableSpec(states=found.states, start=found.start)).model
    if found.picture is None:
        return CompiledWorld(_with_action_words(model, _TAXI_ACTIONS) if _TAXI.fullmatch(spec.id) else model)
    with within("captured"):
        layout = _lay_out(found.picture, model)
    model = _with_action_words(model, [ACTIONS[direction] for direction in found.picture.directions])
    return CompiledWorld(model, layout, read_drawing=partial(read_drawing, layout, model))


def _with_action_words(model: Model, words: Sequence[str]) -> Model:
    """The actions keep their numbers as names, and the screen says what each one does."""
    by_name = {str(number): word for number, word in enumerate(words)}
    fits = by_name.keys() == set(model.actions)
    return replace(model, wording=Wording(action=by_name.__getitem__)) if fits else model


def _lay_out(picture: CapturedMap, model: Model) -> GridLayout:
    """States are numbered by cell, row after row."""
    marks = read_map(picture.map)
    cells = np.arange(marks.size).reshape(marks.shape)
    is_state = ~np.isin(marks, [WALL, *(mark for mark, tile in picture.tiles.items() if tile.then)])
    by_label = {cell_label_text(marks, cell): cell for cell in cells[~is_state].tolist()} | {"": 0}
    if (
        model.states != [str(cell) for cell in cells[is_state]]
        or not by_label.keys() >= set(model.labels)
        or sorted(picture.directions) != list(range(len(model.actions)))
    ):
        raise InputError("the picture does not fit the table. Import the environment again.")
    state_at = np.where(is_state, np.cumsum(is_state).reshape(marks.shape) - 1, -1).astype(np.int32)
    label_cells = np.array([by_label[label] for label in model.labels])
    return GridLayout(marks, picture.tiles, state_at, label_cells, [], picture.directions)
