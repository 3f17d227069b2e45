"""Worlds whose states are numbers, such as a gambler's capital."""

import re
from collections.abc import Sequence

import numpy as np

from mctui.engine.space import Floats
from mctui.figures.colours import BLUE, WRONG
from mctui.figures.drawing import SMALL_SIZE, Axis, Dots, Lines, Mark, Subplot
from mctui.figures.pictures import parts
from mctui.figures.pictures.parts import Picture
from mctui.figures.subject import Subject
from mctui.figures.text import shortened

_NUMBER = r"[-+]?\d{1,9}(?:\.\d+)?"
_ONE = re.compile(rf"([^\d+-]*)({_NUMBER})")  # 7, s7, stock 7
_MOST_DOTS = 20_000


def numbers_in(names: Sequence[str]) -> Floats | None:
    """Each name's number, if the names are the same but for it."""
    numbers, prefixes = [], set()
    for name in names:
        if not (match := _ONE.fullmatch(name)):
            return None
        prefixes.add(match[1])
        numbers.append(float(match[2]))
    return np.array(numbers) if len(prefixes) == 1 and len(set(numbers)) == len(numbers) else None


def draw(subject: Subject) -> Picture | None:
    """The value and the action by the state's number."""
    model = subject.model
    if (states := numbers_in(model.states)) is None:
        return None
    x = parts.number_axis(states, "state", 10, whole=bool((states % 1 == 0).all()))
    order = np.argsort(states)
    points = np.column_stack([states, subject.v])[order]
    points = thinned(points[np.isfinite(points[:, 1])])
    size = 4.5 if len(states) <= 30 else 2.8 if len(states) <= 600 else 1.5
    # A line through values that jump about would suggest an order that the numbers do not have.
    is_smooth = len(points) > 1 and np.abs(np.diff(points[:, 1])).sum() <= 6 * np.ptp(points[:, 1])
    marks: list[Mark] = [*([Lines([points], BLUE, 1.1)] if is_smooth else []), Dots(points, BLUE, size)]
    rows = [
        [parts.chart(440, 170, x, parts.number_axis(subject.v, f"{subject.value_name} V"), marks, "Values")]
    ]
    notes = [parts.missing_note(subject, "No dot")]
    if model.pair_count > model.state_count:
        rows.append([_action_dots(subject, states, x, size)])
        several = "A larger dot has a higher chance." if subject.is_mixed else "Dots above one another tie."
        notes += [several * bool((subject.choice_counts > 1).any()), parts.wrong_note(subject, "Red")]
    return Picture(rows, notes)


def thinned(points: Floats) -> Floats:
    return points[:: 1 + len(points) // _MOST_DOTS]


def _action_dots(subject: Subject, states: Floats, x: Axis, size: float) -> Subplot:
    model, height = subject.model, 170
    places = numbers_in(model.actions) if len(model.actions) > 6 else None
    if places is not None:
        y = parts.number_axis(places, "action", whole=bool((places % 1 == 0).all()))
    else:
        places, step = np.arange(len(model.actions), dtype=float), 1 + len(model.actions) // 25
        names = {
            float(place): shortened(model.actions[place], 90, SMALL_SIZE)
            for place in range(0, len(places), step)
        }
        y, height = Axis(-0.6, len(places) - 0.4, names, "action"), min(20 + 16 * len(places), 300)
    points = np.column_stack([states[model.pair_state], places[model.pair_action]])
    is_wrong = np.isin(model.pair_state, subject.wrong_states)
    # The area of a dot is its chance, to the nearest twentieth.
    areas = (
        np.maximum((subject.policy * 20).round(), 1) / 20 * 2.5 if subject.is_mixed else np.ones(len(points))
    )
    marks: list[Mark] = [
        Dots(
            thinned(points[subject.chosen & (areas == area) & (is_wrong == wrong)]), colour, size * area**0.5
        )
        for area in np.unique(areas[subject.chosen]).tolist()
        for wrong, colour in ((False, BLUE), (True, WRONG))
    ]
    return parts.chart(440, height, x, y, marks, "Policy")
