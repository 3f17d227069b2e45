"""A table world as a tree from its start. Each state is drawn once, and elsewhere only named."""

from collections import deque
from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import NamedTuple

from rich.cells import cell_len
from rich.style import Style

from mctui.engine.model import END, Model
from mctui.notation import brief, signed
from mctui.ui.pictures.base import Clicks, WorldPicture, emphasis, is_in_focus, trail_mark
from mctui.ui.view import LabView
from mctui.ui.widgets.canvas import Page, clip
from mctui.ui.widgets.palette import Palette
from mctui.ui.widgets.scroll import Scroll

_SMALL_PAIRS = 60
_MOST_OUTCOMES = 4
_UNMET = -2


class _Piece(NamedTuple):
    text: str
    style: Style
    state: int | None = None
    pair: int | None = None


class _Edge(NamedTuple):
    pair: int
    outcome: int  # or _UNMET
    name: str  # the action, on its first edge only
    result: str


_Line = list[_Piece]


def _width(line: _Line) -> int:
    return sum(cell_len(piece.text) for piece in line)


class TreePicture(WorldPicture):
    has_shading = False

    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self._scroll = Scroll(margin=2)

    def wanted_size(self) -> tuple[int, int]:
        return 44, len(self.model.chance)

    def paint(self, page: Page, view: LabView, clicks: Clicks) -> None:
        focus = view.focus_state
        starts = self.model.next_state[self.model.start_outcomes][:_SMALL_PAIRS].tolist()
        first = starts if self.model.pair_count <= _SMALL_PAIRS or focus is None else [focus]
        most = 200 if self.model.pair_count <= _SMALL_PAIRS else page.height
        airy = page.height >= 2 * len(self.model.chance) + self.model.state_count
        drawing = _Drawing(view, page.colours, page.width - 1, most, airy)
        blocks = list(drawing.blocks([state for state in first if state != END]))

        lines = [line for block in blocks for line in block]
        if len(lines) + len(blocks) - 1 <= page.height:
            lines = [line for block in blocks for line in (*block, [])][:-1]
        home = (
            y for y, line in enumerate(lines) if any(it.state == focus and it.pair is None for it in line)
        )
        wanted = None if focus is None else next(home, None)
        shown = self._scroll.visible(page.height, len(lines), wanted)
        left = max(0, (page.width - max(map(_width, lines))) // 2) if len(lines) <= page.height else 0
        for y, index in enumerate(shown, max(0, (page.height - len(lines)) // 2)):
            x = left
            for text, style, state, pair in lines[index]:
                if state is not None:
                    x = page.button(x, y, [(text, style)], partial(clicks.clicked_state, state))
                elif pair is not None:
                    x = page.button(x, y, [(text, style)], partial(clicks.clicked_pair, pair))
                else:
                    x = page.write(x, y, [(text, style)])


class _Drawing:
    """A state's actions hang to its right while there is room. Else it starts a block of its own below."""

    def __init__(self, view: LabView, colours: Palette, width: int, most_lines: int, airy: bool) -> None:
        self._view, self._model, self._colours = view, view.model, colours
        self._width, self._lines_left, self._airy = width, most_lines, airy
        self._name_width = max(6, width // 3)
        self._drawn: set[int] = set()
        self._waiting: deque[int] = deque()
        scene = view.scene
        shown = () if view.live_state is None else scene.rows
        self._taken = {row.outcome for row in shown}
        self._learning = scene.updated.outcome if shown and scene.updated else None

    def blocks(self, first: list[int]) -> Iterator[list[_Line]]:
        self._waiting.extend(first)
        others = chain(
            range(first[0] if first else 0, self._model.state_count), range(self._model.state_count)
        )
        while self._lines_left > 0:
            state = self._waiting.popleft() if self._waiting else next(others, None)
            if state is None:
                return
            if state not in self._drawn:
                yield self._branch(state, self._width)

    def _edges(self, state: int) -> list[_Edge]:
        model, view, edges = self._model, self._view, []
        pairs = model.pairs_of(state)
        # Where there are many actions, show those near the cursor.
        skipped = (
            max(0, view.cursor.pair - pairs.start - 3) if len(pairs) > 9 and view.cursor.pair in pairs else 0
        )
        for pair in pairs[skipped:][: max(9, self._lines_left)]:
            span = model.outcomes_of(pair)
            known = [it for it in range(span.start, span.stop)[:50] if view.reveal or view.scene.met[it]]
            known.sort(key=lambda outcome: len(known) > _MOST_OUTCOMES and outcome not in self._taken)
            number = f"{pair - pairs.start + 1} " * (view.is_manual and state == view.picked_state)
            star = (
                "★ " if view.tables.chosen[pair] and view.tables.follows_q[state] and len(pairs) > 1 else ""
            )
            name = number + star + clip(model.action_name(pair), self._name_width)
            for outcome in known[:_MOST_OUTCOMES] or [_UNMET]:
                edges.append(_Edge(pair, outcome, name, self._result(outcome)))
                name = ""
            if len(known) > _MOST_OUTCOMES:
                edges.append(_Edge(pair, _UNMET, "", "more"))
        return edges

    def _result(self, outcome: int) -> str:
        if outcome == _UNMET:
            return ""
        model, reveal = self._model, self._view.reveal
        chance = f"{brief(100 * model.chance[outcome], 2)}% " * bool(reveal and model.chance[outcome] < 1)
        if model.noise[outcome]:  # the agent sees only samples, so the mean stays hidden
            return (
                f"{chance}{signed(model.reward[outcome])}±{brief(model.noise[outcome])}" if reveal else "±?"
            )
        return chance + signed(model.reward[outcome])

    def _node(self, state: int) -> _Piece:
        name, style = (
            clip(self._model.states[state], self._name_width),
            emphasis(self._view, state, self._colours),
        )
        if style is None and self._view.is_wrong(state):
            return _Piece(f"✗{name} ", self._colours.bad + self._colours.strong, state)
        if style and not is_in_focus(self._view, state):
            return _Piece(f" {name}{trail_mark(self._view, state)}", style, state)
        return _Piece(f"({name})" if style else f" {name} ", style or self._colours.strong, state)

    def _branch_width(self, state: int, edges: list[_Edge]) -> int:
        tip = max(cell_len(self._tip(edge).text) for edge in edges)
        return cell_len(self._node(state).text) + _label_width(edges) + 6 + tip

    def _branch(self, state: int, room: int) -> list[_Line]:
        self._drawn.add(state)
        node, edges = self._node(state), self._edges(state)
        self._lines_left -= len(edges)
        lines: list[_Line] = []
        indent = cell_len(node.text)
        if self._branch_width(state, edges) > room:  # the actions go beneath the name
            lines, indent = [[node]], 1
        for index, edge in enumerate(edges):
            is_top, is_last = not lines, index == len(edges) - 1
            lead = node if is_top else _Piece(" " * indent, self._colours.plain)
            line = [lead, *self._arrow(edge, edges, "─┬╰├"[2 * (not is_top) + (not is_last)])]
            below = self._subtree(edge, room - _width(line))
            lines.append(line + (below[0] if below else [self._tip(edge)]))
            rail = " " * indent + (" " if is_last else "│")
            lines += [[_Piece(rail.ljust(_width(line)), self._colours.faint), *it] for it in below[1:]]
            lines += [[_Piece(rail, self._colours.faint)]] * (self._airy and not is_last)
        return lines

    def _subtree(self, edge: _Edge, room: int) -> list[_Line]:
        state = END if edge.outcome == _UNMET else int(self._model.next_state[edge.outcome])
        if state == END or state in self._drawn:
            return []
        if self._lines_left > 0 and self._branch_width(state, self._edges(state)) <= room:
            return self._branch(state, room)
        self._waiting.append(state)
        return []

    def _arrow(self, edge: _Edge, edges: list[_Edge], joint: str) -> _Line:
        colours, view = self._colours, self._view
        is_taken = edge.outcome in self._taken
        wire, line_style = ("━", colours.accent) if is_taken else ("─", colours.faint)
        style = colours.accent if is_taken else colours.muted if edge.outcome == _UNMET else colours.plain
        if edge.outcome == self._learning:
            style = colours.lit
        if view.cursor.on_actions and view.cursor.pair == edge.pair and edge.name:
            style = colours.cursor
        label = f"{edge.name} {edge.result}".strip()
        spare = wire * (_label_width(edges) - cell_len(label))
        before, after = ("", spare) if edge.name else (spare, "")
        return [
            _Piece(wire if joint == "─" else joint, line_style),
            _Piece(wire + before, line_style),
            _Piece(f" {label} ", style, pair=edge.pair),
            _Piece(f"{after}{wire}▶", line_style),
        ]

    def _tip(self, edge: _Edge) -> _Piece:
        model, colours = self._model, self._colours
        if edge.outcome == _UNMET:
            return _Piece(" …" if edge.result else " ?", colours.muted)
        state = int(model.next_state[edge.outcome])
        if state != END:
            return _Piece(f" {clip(model.states[state], self._name_width)}", colours.muted, state, edge.pair)
        is_reached = (
            self._view.scene.ended and self._view.scene.row and self._view.scene.row.outcome == edge.outcome
        )
        label = clip(model.labels[model.label[edge.outcome]], self._name_width)
        return _Piece(f" ■ {label}".rstrip(), colours.accent if is_reached else colours.muted)


def _label_width(edges: list[_Edge]) -> int:
    return max(cell_len(f"{edge.name} {edge.result}".strip()) for edge in edges)
