"""Worlds with no shape of their own: a coloured table or, for many states, a summary."""

import numpy as np

from mctui.figures.colours import BLUE, INK, RULE, WRONG, Scale, ink_on
from mctui.figures.drawing import SMALL_SIZE, Axis, Label, Lines, Mark, Shapes, Subplot
from mctui.figures.pictures import parts
from mctui.figures.pictures.parts import Picture, boxes
from mctui.figures.subject import Subject
from mctui.figures.text import shortened, text_width
from mctui.notation import counted, percent

MOST_ROWS = 50
_MOST_Q_COLUMNS, _MOST_BARS = 10, 12
_ROW, _NAME_WIDTH, _POLICY_WIDTH = 15, 130, 190


def draw_table(subject: Subject) -> Picture:
    """A row for each state: Q of each action if they are few, V, and the policy."""
    model = subject.model
    actions = model.actions if 1 < len(model.actions) <= _MOST_Q_COLUMNS else []
    shown = np.append(subject.v, subject.q if actions else [])
    scale, number = Scale.of(shown), parts.number_format(shown, 7)
    column = min(
        max(46, *(text_width(name, SMALL_SIZE) + 8 for name in ["", *actions])), 460 / (len(actions) + 1), 90
    )
    v_x = column * (len(actions) + 0.5) + 8 * bool(actions)
    centres = np.column_stack([np.full(model.state_count, v_x), np.arange(model.state_count)])
    if actions:
        centres = np.vstack(
            [centres, np.column_stack([column * (model.pair_action + 0.5), model.pair_state])]
        )

    fills = scale.colours(shown)
    marks: list[Mark] = [Shapes(boxes(centres, column, 1), fills, "#ffffff", 1)]
    is_bold = [False] * model.state_count + subject.chosen.tolist()
    for (x, y), value, fill, bold in zip(centres.tolist(), shown, fills, is_bold, strict=False):
        marks.append(Label(x, y, number(value), colour=ink_on(fill), bold=bold))
    for place, name in enumerate(actions):
        marks.append(Label(column * (place + 0.5), -1, shortened(name, column - 3, SMALL_SIZE)))
    policy_x = v_x + column / 2 + 8
    marks += [Label(v_x, -1, "V", bold=True), Label(policy_x, -1, "policy", align="left", bold=True)]
    marks += [Label(column * len(actions) / 2, -2, "Q of each action", bold=True)] * bool(actions)
    choices = [shortened(_choice(subject, it), _POLICY_WIDTH, SMALL_SIZE) for it in range(model.state_count)]
    for state, text in enumerate(choices):
        marks.append(
            Label(policy_x, state, text, colour=WRONG if state in subject.wrong_states else INK, align="left")
        )

    width, top = (
        policy_x + max(text_width(text, SMALL_SIZE) for text in ["policy ", *choices]),
        -1.5 - bool(actions),
    )
    names = {
        float(place): shortened(name, _NAME_WIDTH, SMALL_SIZE) for place, name in enumerate(model.states)
    }
    y = Axis(model.state_count - 0.5, top, names)
    panel = Subplot(width, _ROW * (y.start - y.end), Axis(0, width), y, marks)
    bar = [parts.colour_bar(scale, panel.height, subject.value_name)] if np.isfinite(shown).any() else []
    notes = [parts.missing_note(subject), parts.wrong_note(subject, "Red")]
    return Picture([[panel, *bar]], notes)


def _choice(subject: Subject, state: int) -> str:
    pairs = sorted(subject.choices(state), key=lambda pair: -subject.policy[pair])
    names = [*map(subject.model.action_name, pairs[:4])]
    more = f" and {len(pairs) - 4:,} more" * (len(pairs) > 4)
    if subject.is_mixed and len(pairs) > 1:
        return (
            ", ".join(f"{it} {percent(subject.policy[pair])}" for it, pair in zip(names, pairs, strict=False))
            + more
        )
    return " or ".join(names) + more


def draw_summary(subject: Subject) -> Picture:
    """How the values are spread, how often each action is taken, and the best and worst states."""
    model, finite = subject.model, np.flatnonzero(np.isfinite(subject.v))
    low, high, _ = Scale.of(subject.v)
    counts, edges = np.histogram(subject.v[finite], 30, (low, high))
    bars = boxes(np.column_stack([(edges[:-1] + edges[1:]) / 2, counts / 2]), np.diff(edges), counts)
    top = max(int(counts.max()), 1) * 1.04
    x, y = (
        parts.number_axis(edges, f"{subject.value_name} V", 5),
        Axis(0, top, parts.round_ticks(0, top, 6, 1), "states"),
    )
    histogram = parts.chart(250, 170, x, y, [Shapes(bars[counts > 0], BLUE, "#ffffff")], "Values")

    shares = np.bincount(model.pair_action, subject.policy, len(model.actions)) / max(subject.policy.sum(), 1)
    commonest = np.argsort(-shares, kind="stable")[:_MOST_BARS]
    lengths, places = 100 * shares[commonest], np.arange(len(commonest))
    end = max(lengths.max(), 1) * 1.04
    x = Axis(0, end, parts.round_ticks(0, end, 5), "% of the states")
    names = {float(at): shortened(model.actions[it], 90, SMALL_SIZE) for at, it in enumerate(commonest)}
    y = Axis(len(places) - 0.4, -0.6, names)
    marks: list[Mark] = [
        Lines([[(tick, y.start), (tick, y.end)] for tick in x.ticks], RULE, 0.5),
        Shapes(boxes(np.column_stack([lengths / 2, places]), lengths, 0.6), BLUE),
    ]
    title = "Actions of the policy" if len(places) == len(shares) else "Commonest actions"
    policy = Subplot(170, 170, x, y, marks, title, has_axis_lines=True)

    notes = [f"The world has {counted(model.state_count, 'state')}, too many to show one by one."]
    if len(finite):
        number = parts.number_format(subject.v, 9)
        for which, place in (("Highest", subject.v[finite].argmax()), ("Lowest", subject.v[finite].argmin())):
            name = shortened(model.states[finite[place]], 200, SMALL_SIZE)
            notes.append(f"{which} value: {number(subject.v[finite[place]])}, in {name}.")
    notes.append(
        parts.missing_note(subject, f"Left out, {counted(model.state_count - len(finite), 'state')}")
    )
    return Picture([[histogram, policy]], notes)
