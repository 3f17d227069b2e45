"""The episode step by step, with its updates and their arithmetic."""

import re
from itertools import accumulate

from rich.cells import cell_len

from mctui.engine.runtime.compiled import is_building
from mctui.lab.jobs import JobStatus
from mctui.lab.playback.scene import Row
from mctui.notation import brief, compact, counted, signed
from mctui.ui.pane.panel import Panel
from mctui.ui.view import LabView
from mctui.ui.widgets.canvas import Page, Span, clip, pad, wrapped
from mctui.ui.widgets.scroll import Scroll

_REWARD = 8


class EpisodePanel(Panel):
    DEFAULT_CSS = "EpisodePanel { border-subtitle-color: $text-warning; border-subtitle-align: left; }"

    def __init__(self, view: LabView) -> None:
        self._scroll = Scroll()
        super().__init__(view)

    def show(self, view: LabView) -> None:
        self._scroll.follows |= view.scene is not self.view.scene
        super().show(view)

    @property
    def _given(self) -> str:
        return "recorded" if self.view.frame.scenario.recorded else "scripted"

    def titles(self) -> tuple[str, str]:
        return self._title(), self._note()[1]

    def _note(self) -> tuple[str, str]:
        """The part for the last lines, and the part for the border, which is all of it if that fits."""
        note = self.view.note
        problem, stop, cure = note.rpartition(". ")
        return ("", note) if cell_len(note) <= self.size.width - 4 else (problem + stop.strip(), cure)

    def _title(self) -> str:
        scene, work = self.view.scene, self.view.frame.work
        if work:
            title = "Compiling" if is_building() else work.description[0].upper() + work.description[1:]
            return " · ".join(filter(None, [title, scene.round.partition(":")[0]]))
        if not scene.rows:
            return "Episode"
        remarks = [self._given] * (scene.rows[0].why == "scripted") + ["cut"] * scene.cut
        remarks += [scene.round] * bool(scene.round)
        return " · ".join([f"Episode {scene.number:,}", *remarks])

    def turn_wheel(self, notches: int) -> None:
        self._scroll.by(notches)
        self.redraw()

    def paint(self, page: Page) -> None:
        lines = wrapped(self._note()[0], page.width - 2)[: page.height // 2]
        for y, line in enumerate(lines, page.height - len(lines)):
            page.put(1, y, line, page.colours.warning)
        self._paint_episode(page.top_part(page.height - len(lines)))

    def _paint_episode(self, page: Page) -> None:
        view, colours = self.view, page.colours
        if view.frame.work:
            self._paint_work(page, view.frame.work)
            return
        scene = view.scene
        if not scene.rows:
            lines = wrapped(view.frame.scenario.about or "No episode has been played yet.", page.width - 4)
            lines = [f"{counted(scene.finished, 'episode')} learned so far."] if scene.finished else lines
            for y, line in enumerate(lines, max(0, (page.height - len(lines)) // 2)):
                page.put(2, y, line, colours.muted)
            return

        story = self._story(page, most=max(2, page.height - 3))
        room = max(1, page.height - len(story) - (page.height > 8))
        header = int(room > 3)
        self._paint_rows(page, header, self._scroll.visible(room - header, len(scene.rows), scene.current))
        for y, (line, style) in enumerate(story, max(room, page.height - len(story))):
            page.put(1, y, line, style)

    def _story(self, page: Page, most: int) -> list[Span]:
        """The scene's sentences, line by line."""
        scene, colours, width = self.view.scene, page.colours, page.width - 2
        styles = (colours.strong, colours.flip if scene.flipped else colours.muted, colours.bar)
        sentences = [
            [
                (line, style)
                for part in broken_before_arithmetic(text, width)
                for line in wrapped(part, width) or [""]
            ]
            for text, style in zip(scene.lines, styles, strict=False)
        ]
        explains_target = len(sentences) == 3 and scene.tables.method.bootstraps
        if explains_target and not scene.flipped and sum(map(len, sentences)) > most:
            del sentences[1]  # where the target came from matters more than that no arrow changed
        lines = [line for sentence in sentences for line in sentence]
        if len(lines) <= most or most in accumulate(map(len, sentences)):
            return lines[:most]
        if most + 1 in accumulate(map(len, sentences)) and page.height - most > 2:
            return lines[: most + 1]  # a step's row makes way for the end of a sentence
        (last, style), (rest, _) = lines[most - 1 : most + 1]
        return [*lines[: most - 1], (clip(f"{last.rstrip()} {rest}", width), style)]

    def _paint_rows(self, page: Page, header: int, shown: range) -> None:
        scene, colours, model = self.view.scene, page.colours, self.view.model
        names = [model.pair_words(row.pair) for row in scene.rows]
        state_width, action_width = (
            max(len(head), *map(cell_len, column))
            for head, column in zip(("state", "action"), zip(*names, strict=True), strict=True)
        )
        room = max(12, page.width - 44)
        state_width = min(state_width, max(room // 2, room - action_width))
        action_width = min(action_width, room - state_width)
        t_width, why_width = len(str(scene.rows[-1].t)) + 1, max(9, *(len(row.why) for row in scene.rows))
        if page.width < state_width + action_width + why_width + 42 and scene.rows[-1].working:
            why_width = 0
        step_width = state_width + action_width + why_width + 4
        if header:
            goal = "target" if scene.tables.method.bootstraps else "return"
            heads = f"{pad('state', state_width)}  {pad('action', action_width)}  {pad('why', why_width)}"
            page.put(1, 0, f"{'t':>{t_width}}  {heads}{'reward':>{_REWARD}}   {goal}", colours.muted)

        for y, index in enumerate(shown, header):
            row, (state, action), is_current = scene.rows[index], names[index], scene.rows[index] is scene.row
            if is_current:
                page.bands[y] = colours.band
                page.put(0, y, "▸", colours.accent)
            x = page.put(1, y, f"{row.t:>{t_width}}  ", colours.muted)
            if row.fold:
                x = page.put(x, y, pad(_fold(row, step_width), step_width), colours.muted)
            else:
                x = page.put(x, y, f"{pad(state, state_width)}  {pad(action, action_width)}  ")
                stands_out = row.why not in ("greedy", "policy", "initial")
                why = self._given if row.why == "scripted" else row.why
                x = page.put(x, y, pad(why, why_width), colours.bar if stands_out else colours.muted)
            tone = colours.good if row.reward > 0 else colours.bad if row.reward < 0 else colours.muted
            x = page.put(x, y, f"{signed(row.reward):>{_REWARD}}", tone)
            if row.working:
                style = colours.muted if not row.counted else colours.accent if is_current else colours.plain
                working, remark = row.working, "  skipped" * (not row.counted)
                if cell_len(working + remark) > page.width - x - 3:
                    working = re.sub(r"^(G|target) = [^=,]* = ", r"\1 = ", working)  # the result matters most
                if cell_len(working) > page.width - x - 3:
                    working = working.removeprefix("target = ")
                page.write(x + 3, y, [(working, style), (remark, colours.muted)])

    def _paint_work(self, page: Page, work: JobStatus) -> None:
        frame, colours = self.view.frame, page.colours
        updates = "updates" if frame.method.bootstraps else "returns"
        figures = [
            (f"{frame.scene.finished:,}", "episode" if frame.scene.finished == 1 else "episodes"),
            (compact(work.episodes_a_second), "episodes a second"),
            (compact(work.steps_a_second), "steps a second"),
            (f"{frame.cut:,}", "episodes cut at the step limit"),
            (brief(frame.steps / max(1, frame.scene.finished), 3), "steps in an episode, on average"),
            (f"{frame.scene.tables.n_array.min():,}", f"{updates} for the least tried action"),
        ][: max(2, page.height)]
        if not (work.steps_a_second or frame.scenario.is_live):
            figures[1:] = []
        width = max(len(figure) for figure, _ in figures)
        for y, (figure, meaning) in enumerate(figures, max(0, (page.height - len(figures)) // 2)):
            x = page.put(2, y, f"{figure:>{width}}", colours.accent)
            page.put(x + 1, y, clip(meaning, page.width - x - 1), colours.muted)


def broken_before_arithmetic(text: str, width: int) -> list[str]:
    """An update that does not fit on one line is easiest to read with its arithmetic on a line of its own."""
    return text.replace(",  Q =", ",\nQ =").split("\n") if cell_len(text) > width else [text]


def _fold(row: Row, width: int) -> str:
    if "circle" not in row.fold:
        return f"⋮ {row.fold}"
    return text if len(text := f"↻ {row.fold}") <= width else f"↻ {row.steps:,} steps in a circle"
