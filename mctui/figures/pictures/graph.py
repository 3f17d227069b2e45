"""A small world as a graph, read from the top: states, their actions, and where those lead."""

from collections import defaultdict
from itertools import pairwise

import numpy as np

from mctui.engine.model import END, Floats, Model
from mctui.figures.colours import BLUE, INK, MUTED, PAPER, WALL, WRONG, Scale, ink_on
from mctui.figures.drawing import SMALL_SIZE, Label, Lines, Mark, Shapes, Subplot
from mctui.figures.pictures import parts
from mctui.figures.pictures.layers import Link, Node, curve, place
from mctui.figures.pictures.parts import Picture
from mctui.figures.subject import Subject
from mctui.figures.text import shortened, text_width
from mctui.notation import brief, percent, signed

_MOST_STATES, _MOST_PAIRS, _MOST_OUTCOMES = 12, 24, 60
_MOST_WIDTH, _MOST_HEIGHT, _MOST_CROSSINGS = 640, 800, 8
_LINE, _FAINT = 10.5, "#9aa3ad"


def draw(subject: Subject) -> Picture | None:
    """None if the graph would be too large or too tangled to read."""
    model = subject.model
    if not isinstance(model, Model) or not len(model.chance) or model.state_count > _MOST_STATES:
        return None
    if model.pair_count > _MOST_PAIRS or len(model.chance) > _MOST_OUTCOMES:
        return None
    graph, scale = _Graph(subject, model), Scale.of(subject.v)
    width, height, crossings = place(list(graph.texts))
    if width > _MOST_WIDTH or height > _MOST_HEIGHT or crossings > _MOST_CROSSINGS:
        return None
    notes = [
        "Boxes are states.",
        "Rounded boxes are actions, and those of the policy are blue." * graph.has_choices,
        "An arrow shows its reward, after its chance if it is not certain.",
        "■ is an end." * bool(graph.ends),
        parts.missing_note(subject),
        parts.wrong_note(subject),
    ]
    bar = parts.value_bar(subject, scale, min(height, 150)) if model.state_count > 1 else []
    return Picture([[Subplot.bare(width, height, graph.marks(scale)), *bar]], notes)


class _Graph:
    """A level has four rows: states, the words on arrows that go up, actions, and those on arrows down.

    Where no state has a choice, the actions are left out, and with them two of the rows.
    """

    def __init__(self, subject: Subject, model: Model) -> None:
        self.subject, self.model = subject, model
        self.has_choices = model.pair_count > model.state_count
        self.texts: dict[Node, list[str]] = {}  # of every node
        self.paths: list[tuple[list[Link], Node, int, bool]] = []  # links, first node, pair, has a head
        self.actions: dict[int, Node] = {}
        self.ends: list[Node] = []
        self.number = parts.number_format(np.append(subject.v, subject.q), 8)

        rows = 4 if self.has_choices else 2
        starts = set(model.next_state[model.start_outcomes].tolist())
        self.states = []
        for state, level in enumerate(_levels(model)):
            is_start = state in starts and len(starts) < model.state_count
            texts = [model.states[state], f"{'start · ' * is_start}V = {self.number(subject.v[state])}"]
            self.states.append(self._node(rows * level, texts, padding=9))
        for pair, state in enumerate(model.pair_state.tolist()):
            source = self.states[state]
            if self.has_choices:
                texts = [model.action_name(pair), f"Q = {self.number(subject.q[pair])}"]
                self.actions[pair] = action = self._node(source.row + 2, texts, padding=7)
                is_shared = subject.is_mixed and 0 < subject.policy[pair] < 1
                self._join(
                    source, action, [percent(subject.policy[pair])] * bool(is_shared), pair, has_head=False
                )
                source = action
            for (target, name), texts in _arrows(model, pair).items():
                if target == END:
                    self.ends.append(self._node(source.row + 2, ["", name] if name else [""]))
                self._join(source, self.ends[-1] if target == END else self.states[target], texts, pair)

    def _node(self, row: int, texts: list[str], padding: float = 0) -> Node:
        texts = [shortened(text, 130, SMALL_SIZE) for text in texts]
        widths = [max(text_width(text, SMALL_SIZE, bold=padding > 0), 9) for text in texts]
        node = Node(row, max(widths, default=0) + 1.4 * padding, _LINE * len(texts) + padding)
        self.texts[node] = texts
        return node

    def _join(self, source: Node, target: Node, texts: list[str], pair: int, has_head: bool = True) -> None:
        step = -1 if target.row < source.row else 1
        rows = range(source.row + step, target.row, step) or [source.row + 1]
        between = [self._node(row, texts if row == rows[0] else []) for row in rows]
        links = [
            Link(*sorted(ends, key=lambda node: node.row)) for ends in pairwise([source, *between, target])
        ]
        self.paths.append((links, source, pair, has_head))

    def marks(self, scale: Scale) -> list[Mark]:
        subject, marks = self.subject, list[Mark]()
        for links, source, pair, has_head in sorted(
            self.paths, key=lambda path: bool(subject.chosen[path[2]])
        ):
            if links[0].upper is links[-1].upper:  # down to its words, and back
                line = np.vstack([curve(links[:1]), curve(links[1:])[::-1]])
            else:
                line = curve(links) if links[0].upper is source else curve(links[::-1])[::-1]
            colour, width = (BLUE, 1.3) if subject.chosen[pair] else (_FAINT, 0.8)
            if has_head:
                tip, line = line[-1], line[: np.flatnonzero(np.hypot(*(line - line[-1]).T) > 6)[-1] + 1]
                marks.append(Shapes([parts.arrow(line[-1], tip, 6, width)], colour))
            marks.append(Lines([line], colour, width))
        boxed = {*self.states, *self.actions.values(), *self.ends}
        words = [node for node, texts in self.texts.items() if texts and node not in boxed]
        marks += [Shapes(parts.boxes((node.x, node.y), node.width, node.height), PAPER) for node in words]

        inks = dict.fromkeys(self.texts, INK)
        for state, (node, fill) in enumerate(zip(self.states, scale.colours(subject.v), strict=True)):
            edge = (WRONG, 2.2) if state in subject.wrong_states else (WALL, 0.7)
            marks.append(Shapes([_rounded(node, 2.5)], fill, *edge))
            inks[node] = ink_on(fill)
        for pair, node in self.actions.items():
            look = ("#e8f3fa", BLUE, 1.3) if subject.chosen[pair] else (PAPER, _FAINT, 0.8)
            marks.append(Shapes([_rounded(node, node.height / 2)], *look))
            inks[node] = INK if subject.chosen[pair] else MUTED
        marks.append(
            Shapes(parts.boxes([(end.x, end.y - end.height / 2 + 4.5) for end in self.ends], 9, 9), WALL)
        )
        for node, texts in self.texts.items():
            for count, text in enumerate(texts):
                y = node.y + _LINE * (count - (len(texts) - 1) / 2)
                marks.append(
                    Label(node.x, y, text, colour=inks[node], bold=count == 0 and node in self.states)
                )
        return marks


def _levels(model: Model) -> list[int]:
    """Each state stands below all that lead to it, except where that would close a circle."""
    onward: dict[int, list[int]] = defaultdict(list)
    for state, target in zip(
        model.pair_state[model.outcome_pair].tolist(), model.next_state.tolist(), strict=False
    ):
        onward[state] += [target] * (target != END)
    seen, order = {END}, list[int]()

    def visit(state: int) -> None:
        if state not in seen:
            seen.add(state)
            for target in onward[state]:
                visit(target)
            order.insert(0, state)

    for state in [*model.next_state[model.start_outcomes].tolist(), *range(model.state_count)]:
        visit(state)
    levels = [0] * model.state_count
    for done, state in enumerate(order, 1):
        for target in set(onward[state]) & set(order[done:]):
            levels[target] = max(levels[target], levels[state] + 1)
    return levels


def _arrows(model: Model, pair: int) -> dict[tuple[int, str], list[str]]:
    """The words on an action's arrows, by the state or the named end that each leads to."""
    groups: dict[tuple[int, str], list[int]] = defaultdict(list)
    for outcome in range(model.first_outcome[pair], model.first_outcome[pair + 1]):
        state = int(model.next_state[outcome])
        groups[state, model.labels[model.label[outcome]] * (state == END)].append(outcome)

    def words(chance: float, reward: str) -> str:
        return reward if chance > 1 - 1e-12 else f"{percent(chance)}: {reward}"

    texts = {}
    for target, outcomes in groups.items():
        chances, rewards, noises = model.chance[outcomes], model.reward[outcomes], model.noise[outcomes]
        if len(outcomes) > 3:
            texts[target] = [words(chances.sum(), f"mean {signed(np.average(rewards, weights=chances))}")]
        else:
            texts[target] = [
                words(chance, signed(reward) + f" ± {brief(noise)}" * bool(noise))
                for chance, reward, noise in zip(chances, rewards, noises, strict=True)
            ]
    return texts


def _rounded(node: Node, radius: float) -> Floats:
    angles = np.linspace(0, np.pi / 2, 7) + np.pi / 2 * np.arange(4)[:, None]
    corners = np.array([(1, 1), (-1, 1), (-1, -1), (1, -1)]) * (
        node.width / 2 - radius,
        node.height / 2 - radius,
    )
    outline = corners[:, None] + radius * np.stack([np.cos(angles), np.sin(angles)], axis=-1)
    points: Floats = outline.reshape(-1, 2) + np.array([node.x, node.y])
    return points
