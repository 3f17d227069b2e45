"""Two learners side by side, on one clock."""

import math
from dataclasses import replace
from functools import partial

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal

from mctui.formats.charts.text_chart import LETTERS
from mctui.lab.lab import Lab
from mctui.lab.presenting import Talk
from mctui.lab.repeat import versus_command
from mctui.lab.versus.matchup import Matchup
from mctui.lab.versus.versus_lab import VersusFrame, VersusLab
from mctui.ui.lab.estimated_values import values_for
from mctui.ui.lab.files import AutosaveTimer
from mctui.ui.lab.run_screen import LOOK_KEYS, PLAY_KEYS, RESTART_KEYS, REWIND_KEYS, SCENARIO_KEYS, RunScreen
from mctui.ui.lab.status import StatusLine
from mctui.ui.lab.versus_chart import SIDE_COLOURS, ChartKind, VersusChart
from mctui.ui.lab.versus_panels import VersusPanels
from mctui.ui.pane.pane import Pane, PaneHooks
from mctui.ui.pane.screen import NUMBER_KEYS
from mctui.ui.view import Cursor, Shading
from mctui.ui.widgets.bars import HELP_AND_QUIT, Keys
from mctui.ui.widgets.canvas import Span

_BARS = 3
_LEAST_CHART, _WIDTH_FOR_TWO_CHARTS = 6, 120


class VersusScreen(RunScreen[VersusLab, VersusFrame]):
    DEFAULT_CSS = "VersusScreen { overflow: hidden; #panes { height: 1fr; } }"
    BINDINGS = [
        *PLAY_KEYS,
        Binding("enter", "enter", "Pick a start, or inspect"),
        *NUMBER_KEYS,
        Binding("0", "number(0)"),
        Binding("tab", "other_learner", "The other learner"),
        Binding("shift+tab", "other_learner"),
        Binding("w", "next_panel", "World, table or episode"),
        Binding("c", "next_chart", "Next chart"),
        Binding("z", "zoom", "Enlarge: worlds, chart, both"),
        *REWIND_KEYS,
        *LOOK_KEYS,
        *RESTART_KEYS,
        Binding("V", "versus", "Two other learners"),
        Binding("y", "repeat", "Command to open these two"),
        *SCENARIO_KEYS,
    ]
    LEGEND = (
        "@ the agent   ╍╍ this episode   ● • · fading traces   ✗ not a best action\n"
        "The blue line on a grid is the policy's most likely route from the start.\n"
        "policy worth: the exact return of that policy, on average, from the start."
    )

    def __init__(self, versus: VersusLab, talk: Talk | None = None) -> None:
        super().__init__(versus)
        self.talk, self._matchup, self._side, self._enlarged = talk, versus.matchup, 0, ""
        self.panes = [
            Pane(
                side.frame, VersusPanels, PaneHooks(partial(self._changed, index), self._start, self.inspect)
            )
            for index, side in enumerate(self.frame.sides)
        ]
        for pane in self.panes:
            pane.view = replace(pane.view, shows_route=True)
        self.pane = self.panes[0]
        self.status = StatusLine(self.view, self.pane, self._figures)
        self._exact = [values_for(self, *it) for it in zip(self.panes, versus.labs, strict=True)]
        self._labs = versus.labs
        self._autosaves = [AutosaveTimer(self, lab) for lab in versus.labs]
        self._kinds = self._chart_kinds()
        self._charts = VersusChart(), VersusChart()
        self._pane_row = Horizontal(*(pane.panels for pane in self.panes), id="panes")
        self._chart_row = Horizontal(*self._charts)

    def _chart_kinds(self) -> list[ChartKind]:
        """The most useful first. Under a fixed policy both learners get the same returns."""
        if not self.view.has_model:
            return [ChartKind.RETURN, *[ChartKind.ESTIMATE] * self._matchup.scenario.is_live]
        if self._matchup.has_fixed_policy or self._matchup.scenario.recorded:
            has_policy = any(method.is_control for method in self._matchup.methods)
            return [ChartKind.ERROR, ChartKind.RETURN, *[ChartKind.WORTH] * has_policy]
        return [ChartKind.RETURN, ChartKind.WORTH, ChartKind.ERROR]

    def compose(self) -> ComposeResult:
        self._arrange()
        yield from (self.title_bar, self._pane_row, self._chart_row, self.status, self.key_bar)

    def on_mount(self) -> None:
        for exact, autosave in zip(self._exact, self._autosaves, strict=True):
            self.call_after_refresh(exact.start)
            autosave.start()
        if self._matchup.note:
            self.app.tell(self._matchup.note)

    def on_resize(self) -> None:
        self._arrange()
        self.call_after_refresh(self.redraw)

    def keep_work(self) -> None:
        self.runner.stop()
        for exact, autosave in zip(self._exact, self._autosaves, strict=True):
            exact.stop()
            autosave.close()
        for lab in self._labs:
            lab.close()

    def inspected_lab(self, lab: VersusLab) -> Lab:
        return lab.labs[self._side]

    def go_to_update(self, lab: VersusLab, episode: int, t: int) -> None:
        lab.go_to(episode, t, self._side)

    # Drawing

    def _arrange(self) -> None:
        """The worlds get the room that they need, and the charts what is left, within limits."""
        width, room = self.app.size.width, self.app.size.height - _BARS
        spare = room - self.panes[0].panels.wanted_height(width // 2)
        height = max(_LEAST_CHART, room // 4, min(spare, room * 2 // 5))
        self._chart_row.styles.height = room if self._enlarged == "chart" else height
        self._chart_row.display = self._enlarged == "chart" or (
            not self._enlarged and room >= 2 * _LEAST_CHART + 2
        )
        self._pane_row.display = self._enlarged != "chart"
        self._charts[1].display = width >= _WIDTH_FOR_TWO_CHARTS and len(self._kinds) > 1

    def frame_changed(self) -> None:
        for pane, side in zip(self.panes, self.frame.sides, strict=True):
            pane.set_frame(side.frame)

    def _changed(self, side: int) -> None:
        """Both panes show the same state in the same way, so the other follows the one that changed."""
        view, other = self.panes[side].view, self.panes[1 - side]
        pair = other.view.model.same_pair(view.model, view.cursor.pair)
        cursor = Cursor() if pair is None else replace(view.cursor, pair=pair)
        other.view = replace(other.view, cursor=cursor, reveal=view.reveal, shading=view.shading)
        self.redraw()

    def complete_views(self) -> None:
        for exact in self._exact:
            exact.update(is_charted=self._kinds[0] != ChartKind.RETURN or self._matchup.scenario.is_live)

    def draw(self) -> None:
        view, sides = self.view, self.frame.sides
        number = min(side.frame.scene.number for side in sides)
        doing = f"episode {number:,}" if number else "ready"
        if (picture := self.pane.picture.name) != "World":
            doing += f" · {picture.lower()}"
        self.title_bar.show(self.heading, doing, self._matchup.shared)
        self.key_bar.show([*self.clicker_keys(), *self._footer_keys(), *HELP_AND_QUIT])
        self.status.show(view)
        for index, (pane, name) in enumerate(zip(self.panes, self._matchup.names, strict=True)):
            pane.panels.last_update.text = sides[index].last_update
            pane.panels.set_class(pane is self.pane, "-active")
            pane.draw()
            mark = "▸ " if pane is self.pane else ""
            pane.panels.entitle(
                f"{mark}{LETTERS[index]}: {name}", self.status.colours.lines[SIDE_COLOURS[index]]
            )
        optimum = view.exact_answer.assessment.optimal_value if view.exact_answer else math.nan
        for chart, kind in zip(self._charts, self._kinds, strict=False):
            if chart.display:
                chart.show(kind, sides, optimum)

    def _figures(self) -> list[Span]:
        colours, view = self.status.colours, self.view
        parts = [("both get the same episodes", colours.good)] * self.frame.has_same_episodes
        parts += [(f"shaded by {view.shading}", colours.plain)] * (view.shading != Shading.VALUE)
        if view.reveal:
            names = dict.fromkeys(it.view.exact_answer.name for it in self.panes if it.view.exact_answer)
            parts.append((f"exact: {' | '.join(names)}" if names else "solving…", colours.exact))
        return parts

    def _footer_keys(self) -> Keys:
        view = self.view
        if view.is_manual:
            return [
                *self.pane.footer_keys(),
                *([] if view.cursor.on_actions else [("m", "stop"), ("b", "back")]),
            ]
        looks = [("z", "enlarge"), ("t", "exact"), ("c", "chart"), ("w", "view"), ("i", "inspect")]
        looks = [key for key in looks if key[0] != "t" or view.has_model]
        if view.frame.work:
            return [("f", "stop"), *looks]
        keys = [("space", "pause" if view.frame.playing else "play"), ("n", "step")]
        keys += [*[("l", "time-lapse")] * (self.talk is None), *looks, ("f", "full speed"), ("b", "back")]
        return [*keys, ("tab", "other learner"), ("m", "manual"), ("V", "other pair")]

    # Keys and clicks

    def _start(self, pair: int) -> None:
        side = self._side
        self.send(lambda lab: lab.take(pair, side))

    def on_mouse_down(self, event: events.MouseDown) -> None:
        """This comes before the click, which may then open the inspector for that learner."""
        if self.panes[1 - self._side].panels.region.contains_point(event.screen_offset):
            self.action_other_learner()

    def action_other_learner(self) -> None:
        self._side = 1 - self._side
        self.pane = self.panes[self._side]
        self.redraw()

    def action_next_panel(self) -> None:
        for pane in self.panes:
            pane.panels.show_next()

    def action_next_chart(self) -> None:
        if len(self._kinds) > 1 or self.has_model():
            self._kinds = [*self._kinds[1:], self._kinds[0]]
            self.redraw()

    def action_zoom(self) -> None:
        self._enlarged = {"": "worlds", "worlds": "chart", "chart": ""}[self._enlarged]
        self._arrange()

    def action_back(self) -> None:
        if self._enlarged and not self.view.cursor.on_actions:
            self._enlarged = ""
            self._arrange()
        else:
            super().action_back()

    def action_versus(self) -> None:
        from mctui.ui.lab.rivals import ask_for_rival

        def open_versus(matchup: Matchup) -> None:
            self.app.open_versus(matchup, frame.seed, in_place=True, talk=self.talk)

        frame = self.view.frame
        self.send(VersusLab.pause)
        ask_for_rival(self, frame.scenario, frame.method, open_versus)

    def action_repeat(self) -> None:
        scenario, methods, seed = self._matchup.scenario, self._matchup.methods, self.view.frame.seed
        refusal = "No command can open these two: this is a recording, or the world's file has changed."
        self.send(lambda _: versus_command(scenario, methods, seed), partial(self.show_command, refusal))
