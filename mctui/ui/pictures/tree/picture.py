"""A world as a tree from its start. Each edge carries its Q and N, and returns travel back along it."""

import math
from functools import partial

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style
from textual.renderables.digits import Digits

from mctui.engine.model import END, Model
from mctui.notation import brief, compact, fitted
from mctui.ui.pictures.base import Clicks, Key, WorldPicture, action_mark, emphasis, return_text, state_mark
from mctui.ui.pictures.tree.labels import SMALL_PAIRS, Labels
from mctui.ui.pictures.tree.layout import Edge, Node, Tree, Way, largest_that_fits, to_be_scrolled
from mctui.ui.view import LabView
from mctui.ui.widgets.canvas import Page, Span, centre, pad
from mctui.ui.widgets.palette import Palette, ink_of
from mctui.ui.widgets.raster import THICK, THIN, Point, Raster, Wires
from mctui.ui.widgets.scroll import Scroll


class TreePicture(WorldPicture):
    has_shading = False

    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self.shows_q = model.pair_count <= SMALL_PAIRS
        self.is_wide = model.pair_count <= 4
        self.usual_steps = min(self.usual_steps, model.state_count + 1)
        self._scroll = Scroll(margin=2)
        self._planned: tuple[object, Tree] | None = None
        starts = model.next_state[model.start_outcomes][:SMALL_PAIRS].tolist()
        self._starts = [state for state in starts if state != END]

    def wanted_size(self) -> tuple[int, int]:
        model = self.model
        if not self.shows_q:
            return 48, 12
        name, action = (min(19, max(map(cell_len, names))) for names in (model.states, model.actions))
        lines = len(set(zip(model.outcome_pair.tolist(), model.next_state.tolist(), strict=False)))
        return max(2 * name + action + 37, 32 * min(2, model.state_count)), lines * (4 if lines <= 3 else 1)

    def key(self, view: LabView, colours: Palette) -> Key:
        policy = [
            ("━━", colours.route),
            (" best so far" if view.frame.method.is_control else " policy", colours.muted),
        ]
        episode = [("━━", colours.accent), (" this episode", colours.muted)]
        name = f"exact: {view.exact_answer.name}" if view.exact_answer else "solving…"
        exact = [[(f"({name})", colours.exact)]] * view.reveal
        return [*exact, policy, episode, [("■", colours.plain), (" end", colours.muted)]]

    def paint(self, page: Page, view: LabView, clicks: Clicks) -> None:
        labels, focus = Labels(view, page.width), view.focus_state
        if self.shows_q:
            may_be_bare = self.is_beside_table
            basis = page.width, page.height, may_be_bare, labels.basis()
            if self._planned is None or self._planned[0] != basis:
                width = page.width - 2 * (page.width > 80)
                self._planned = (
                    basis,
                    largest_that_fits(labels, width, page.height, self._starts, may_be_bare),
                )
            tree = self._planned[1]
        else:
            first = self._starts[:1] if focus is None else [focus]
            tree = to_be_scrolled(labels, page.width, first, page.height)
        edges = [edge for edge in tree.edges if edge.node.state == focus]
        for line in [edges[-1].y, edges[0].node.y] if edges else []:
            self._scroll.visible(page.height, tree.height, line)
        wanted = next((edge.y for edge in edges if edge.pair == view.focus_pair), None)
        top = (
            max(0, (page.height - tree.height) // 2)
            - self._scroll.visible(page.height, tree.height, wanted).start
        )
        left = max(0, (page.width - tree.width) // 2)

        raster = self.new_raster(page.width - left, tree.height)
        _Drawing(raster, tree, labels, view, page.colours).draw()
        raster.copy_to(page, left, top)
        for edge in tree.edges:
            pick = partial(clicks.clicked_pair, edge.pair)
            page.on_click(left + edge.rail, top + edge.y, edge.tip - edge.rail, 1 + tree.look.below, pick)
        for node in tree.nodes:
            box, pick = tree.look.has_boxes, partial(clicks.clicked_state, node.state)
            page.on_click(left + node.x, top + node.y - box, node.width, 1 + 2 * box, pick)


class _Drawing:
    def __init__(self, raster: Raster, tree: Tree, labels: Labels, view: LabView, colours: Palette) -> None:
        self._raster, self._tree, self._labels, self._view, self._colours = (
            raster,
            tree,
            labels,
            view,
            colours,
        )
        self._look = tree.look
        self._walked = {row.outcome for row in view.trail}
        # Where the episode took an outcome twice, the later update is the earlier step's.
        self._returns = {row.outcome: row for row in reversed(view.returned) if not row.fold}
        if (row := view.scene.updated) and row.outcome in self._returns:
            self._returns[row.outcome] = row

    def draw(self) -> None:
        known = [way for way in self._tree.ways if self._labels.known(way.branch)]
        self._draw_wires(known)
        for edge in self._tree.edges:
            self._write_action(edge)
            if self._look.has_estimates:
                self._write_estimate(edge)
        for way in known:
            self._write_outcome(way)
        for node in self._tree.nodes:
            self._draw_node(node)

    def _draw_wires(self, known: list[Way]) -> None:
        view, colours, tables = self._view, self._colours, self._view.tables
        lines: list[tuple[int, list[Point]]] = []

        def rank(pair: int, is_walked: bool = False) -> int:
            state = view.model.pair_state[pair]
            has_say = tables.follows_q[state] or not tables.method.is_control
            return 2 if is_walked else int(tables.chosen[pair] and has_say)

        tried = {way.edge.pair for way in known}
        for edge in self._tree.edges:
            if edge.pair not in tried:
                lines.append((rank(edge.pair), [*self._stem(edge), (edge.fork + 1, edge.y)]))
        for way in known:
            edge, bend = way.edge, way.edge.tip - 1
            points = [*self._stem(edge), (edge.fork, edge.y), (edge.fork, way.y), (bend, way.y)]
            points += [(bend, way.target.y), (edge.tip, way.target.y)] if way.target else [(edge.tip, way.y)]
            lines.append((rank(edge.pair, not self._walked.isdisjoint(way.branch.outcomes)), points))

        wires, inks = Wires(), (colours.faint, colours.route, colours.accent)
        lines.sort(key=lambda line: line[0])
        for level, points in lines:
            wires.add(points, inks[level], THICK if level else THIN)
        wires.draw(self._raster)
        for level, points in lines:
            self._raster.text(*points[-1], "▶", inks[level])
        for edge in self._tree.edges:
            if edge.pair not in tried:
                self._raster.text(edge.fork + 3, edge.y, "?", colours.muted)

    def _stem(self, edge: Edge) -> list[Point]:
        node = edge.node
        start = min(edge.rail, node.x + node.width - 1), node.y
        return [start, (edge.rail, node.y), (edge.rail, edge.y)]

    def _write_action(self, edge: Edge) -> None:
        view, colours, pair = self._view, self._colours, edge.pair
        state, pairs = edge.node.state, view.model.pairs_of(edge.node.state)
        mark, mark_ink = action_mark(view, pair, colours) if len(pairs) > 1 else ("", colours.plain)
        if view.is_manual and state == view.picked_state:
            mark, mark_ink = f"{view.number_keys(state).get(pair, ' ')} ", colours.accent
        ink = colours.strong if view.tables.n_array[pair] else colours.muted
        if state in view.flipped_states and view.tables.chosen[pair]:
            ink = mark_ink = colours.flipped
        elif view.cursor.on_actions and view.cursor.pair == pair:
            ink = mark_ink = colours.cursor
        spans = [(f" {mark}".rstrip(), mark_ink), (f" {self._labels.action(pair)} ", ink)]
        self._raster.write(self._label_x(edge), edge.y, spans)

    def _label_x(self, edge: Edge) -> int:
        return edge.rail + 2 + (edge.fork - edge.rail - 1 - edge.label_width) // 2

    def _write_estimate(self, edge: Edge) -> None:
        view, colours, look, raster = self._view, self._colours, self._look, self._raster
        q, n, row = view.tables.shown_q[edge.pair], view.tables.n_array[edge.pair], view.scene.updated
        is_updated = row is not None and row.pair == edge.pair and row.counted and not view.is_skimming
        ink = colours.lit if is_updated else colours.strong
        exact = f" ({fitted(view.exact.q_array[edge.pair], 5)})" if view.exact else ""
        count = [
            (" N ", colours.muted),
            (compact(n) if n < 10_000 else compact(float(f"{n:.2g}")), colours.plain),
        ]
        x, y = self._label_x(edge) + 1, edge.y + 1
        if look.has_large_digits and n:
            raster.text(x, y + 2, "Q", colours.muted)
            ink = colours.accent if is_updated else colours.strong
            lines = _in_large_digits(fitted(q, 5))
            ends = [raster.text(x + 2, y + down, line, ink) for down, line in enumerate(lines)]
            raster.write(ends[0], y + 2, count)
            raster.text(ends[0], y + 1, exact, colours.exact)
            return
        estimate = [
            ("Q ", colours.muted),
            (fitted(q, 6 if abs(q) >= 1000 else 5).rjust(0 if look.below else 5), ink),
        ]
        spans: list[Span] = [*estimate, (exact, colours.exact), *count]
        if not n:
            is_under_way = any(step.pair == edge.pair for step in view.trail)
            spans = [("no Q yet" if is_under_way else "not tried", colours.muted), (exact, colours.exact)]
        if look.below:
            raster.write(x, y, spans)
        else:
            width = self._labels.note_width(in_large_digits=False)
            raster.write(edge.fork - width - 2, edge.y, [(" ", colours.plain), *spans, (" ", colours.plain)])

    def _write_outcome(self, way: Way) -> None:
        view, colours, raster, edge, branch = self._view, self._colours, self._raster, way.edge, way.branch
        known = self._labels.known(branch)
        row = next((self._returns[it] for it in branch.outcomes if it in self._returns), None)
        if not branch.more and (row is None or self._look.has_boxes):
            rewards = view.model.reward[known]
            ink = colours.good if rewards.min() > 0 else colours.bad if rewards.max() < 0 else colours.muted
            text = f" {self._labels.reward(known)} "
            raster.text((edge.fork + edge.tip - cell_len(text) + 1) // 2, way.y, text, ink)
        if way.target is None:
            moved = view.scene.moved
            is_reached = moved and moved.outcome in branch.outcomes and view.live_state is not None
            ink = colours.accent if is_reached else colours.plain if branch.state == END else colours.muted
            raster.text(edge.tip + 2, way.y, self._labels.tip(branch, edge.node.state), ink)
        if row:
            self._write_return(way, return_text(view, row), is_current=row is view.scene.updated)

    def _write_return(self, way: Way, text: str, is_current: bool) -> None:
        edge, colours = way.edge, self._colours
        ink: Style = colours.tag if is_current else colours.accent
        if not self._look.has_boxes:
            text = f"◀{text.replace(' = ', '=').replace('target', '')}"
            self._raster.text(min(edge.fork + 1, edge.tip - cell_len(text)), way.y, text, ink)
            return
        left = (edge.rail if way.y == edge.y else edge.fork) + 1
        line = "◀" + "╌" * (edge.tip - left - 2)
        self._raster.text(left, way.y - 1, line, colours.accent)
        self._raster.text(left + max(1, (len(line) - len(text) - 1) // 2), way.y - 1, f" {text} ", ink)

    def _draw_node(self, node: Node) -> None:
        view, colours, raster, (state, x, y, width) = self._view, self._colours, self._raster, node
        name, mark, paper = self._labels.state(state), state_mark(view, state), emphasis(view, state, colours)
        mark = mark or "✗" * view.is_wrong(state) or "▸" * (paper is not None)
        paper = paper or colours.button + colours.strong
        raster.text(x, y, centre(name, width) if self._look.has_boxes else pad(f" {name}", width), paper)
        raster.text(x, y, mark, paper + colours.bad if mark == "✗" else paper)
        if not self._look.has_boxes:
            return
        raster.text(x, y - 1, "▄" * width, ink_of(paper))
        raster.text(x, y + 1, "▀" * width, ink_of(paper))
        value = view.tables.shown_v[state]
        if not view.frame.method.is_control and view.model.action_counts[state] > 1 and math.isfinite(value):
            raster.text(x, y + 2, centre(f"V {brief(value, 2)}", width).rstrip(), colours.plain)


def _in_large_digits(number: str) -> list[str]:
    segments = Digits(number.replace("−", "-")).render(Style())
    return "".join(it.text for it in segments if isinstance(it, Segment)).replace("•", ".").splitlines()
