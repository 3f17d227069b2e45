"""Worlds whose states are two whole numbers, such as two stocks of cars, and perhaps a flag after them."""

import re

import numpy as np

from mctui.engine.space import Ints
from mctui.figures import colours
from mctui.figures.colours import NO_VALUE, PAPER, SERIES, WRONG, Pixels, Scale, ink_on, pixel
from mctui.figures.drawing import Dots, Label, Subplot
from mctui.figures.pictures import parts
from mctui.figures.pictures.numbered import numbers_in, thinned
from mctui.figures.pictures.parts import Picture
from mctui.figures.subject import Subject
from mctui.figures.text import text_width

_STATE = re.compile(r"[(\[]?(-?\d{1,6}), ?(-?\d{1,6})(?:, ?([^)\]]{1,20}))?[)\]]?")
_MOST_NAMED_ACTIONS, _MOST_CELLS, _MOST_SHEETS = 14, 2_000_000, 3
_ACTION_STOPS = ("#8c3b06", "#e8a05a", "#f1ead8", "#9a92c8", "#43307f")


def draw(subject: Subject) -> Picture | None:
    """A map of the policy and one of the values, for each flag. A state's first number is its row."""
    found = []
    for name in subject.model.states:
        if not (match := _STATE.fullmatch(name)):
            return None
        found.append((int(match[1]), int(match[2]), match[3] or ""))
    places, flags = np.array([it[:2] for it in found]), np.array([it[2] for it in found])
    first, (rows, columns) = places.min(axis=0), (np.ptp(places, axis=0) + 1).tolist()
    is_sparse = rows * columns > min(20 * len(places), _MOST_CELLS)
    if is_sparse or len(set(found)) < len(found) or len(set(flags)) > _MOST_SHEETS:
        return None
    width, height = min(230, 40 * columns), min(230, 40 * rows)
    side = min(width / columns, height / rows)

    def panel(flag: str, of_states: Pixels, texts: list[str], title: str) -> Subplot:
        states = np.flatnonzero(flags == flag)
        pixels = np.full((rows, columns, 3), 255, np.uint8)
        pixels[tuple((places[states] - first).T)] = of_states[states]
        marks = [parts.cells(pixels, (first[1], first[0]))]
        size = min(8, side * 0.6, 0.88 * width / columns / max(text_width(it, 1) for it in ["0", *texts]))
        if texts and size >= 5:
            for state, fill in zip(states.tolist(), colours.names(of_states[states]), strict=True):
                marks.append(Label(found[state][1], found[state][0], texts[state], size, ink_on(fill)))
        x = parts.cell_axis(columns, width, "second number of the state", first[1])
        y = parts.cell_axis(rows, height, "first number", first[0], downward=True)
        return Subplot(width, height, x, y, marks, f"{title} of (…, …, {flag})" if flag else title)

    scale, actions, has_room = Scale.of(subject.v), _only_actions(subject), side >= 8
    pixels, bar, key = _action_colours(subject, actions, height)
    numbers = [*map(parts.number_format(subject.v, 5), subject.v)] if has_room else []
    names = [subject.model.actions[it] if it >= 0 else "" for it in actions.tolist()] if has_room else []
    panels = []
    for flag in sorted(set(flags.tolist())):
        policy = panel(flag, pixels, names, "Most likely action" if subject.is_mixed else "Policy")
        wrong = places[subject.wrong_states[flags[subject.wrong_states] == flag], ::-1]
        policy.marks += parts.wrong_frames(wrong, 1) if side >= 6 else [Dots(thinned(wrong), WRONG, 2)]
        values = panel(flag, scale.pixels(subject.v), numbers, "Values")
        panels.append([policy, *bar, values, *parts.value_bar(subject, scale, height)])

    several = "equally likely actions" if subject.is_mixed else "tied actions"
    blanks = ["no such state"] * (len(places) < rows * columns * len(panels))
    blanks += [several] * bool(((actions < 0) & (subject.choice_counts > 0)).any())
    notes = [f"White: {', or '.join(blanks)}." * bool(blanks), parts.missing_note(subject)]
    return Picture([*panels, *([key] if key else [])], [*notes, parts.wrong_note(subject, "Red")])


def _only_actions(subject: Subject) -> Ints:
    """By state, its most likely action, or -1 if there are several or none."""
    model = subject.model
    likeliest = subject.chosen & (subject.policy >= model.by_pair(model.by_state(np.maximum, subject.policy)))
    pairs = model.only_pair(likeliest)
    return np.where(pairs >= 0, model.pair_action[pairs], -1)


def _action_colours(
    subject: Subject, actions: Ints, height: float
) -> tuple[Pixels, list[Subplot], list[Subplot]]:
    """Each state's colour, with a colour bar or a key."""
    names, bar, key = subject.model.actions, [], []
    numbers = numbers_in(names)
    if len(names) < len(SERIES) or (numbers is None and len(names) <= _MOST_NAMED_ACTIONS):
        fills = [*SERIES[:-1], *Scale(0, 7, _ACTION_STOPS).colours(range(8))][: len(names)]
        of_actions, key = np.array([*map(pixel, fills)]), [parts.key(zip(fills, names, strict=True))]
    else:
        title = "action" if numbers is not None else "the action's place in the list"
        numbers = np.arange(len(names), dtype=float) if numbers is None else numbers
        scale = Scale.of(numbers)._replace(stops=_ACTION_STOPS)
        of_actions, bar = scale.pixels(numbers), [parts.colour_bar(scale, height, title, whole=True)]
    others = np.where(subject.choice_counts[:, None] > 0, pixel(PAPER), pixel(NO_VALUE))
    return np.where(actions[:, None] >= 0, of_actions[actions], others), bar, key
