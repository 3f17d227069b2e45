"""The race screen: variants of the lab's run over many seeds, with curves that fill in as seeds finish."""

from functools import partial
from typing import Any

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container, Grid

from mctui import limits
from mctui.comparisons.comparison import Comparison
from mctui.comparisons.plan import DEFAULT_SEEDS
from mctui.comparisons.results import Measure
from mctui.comparisons.summary import shared_method, table_key
from mctui.engine.method import Method
from mctui.engine.scenario import Scenario
from mctui.errors import InputError
from mctui.lab.race import RaceRequest, RaceRunner, Standings, suggestions
from mctui.notation import compact, counted
from mctui.ui.compare.panels import RaceCurve, RacePart, RaceStatus, RaceTable, RaceVerdict
from mctui.ui.dialogs.basic import MenuDialog, MessageDialog, PromptDialog
from mctui.ui.screen import BaseScreen
from mctui.ui.widgets.bars import KeyBar, TitleBar

_TICK_SECONDS = 0.1
_WIDTH_FOR_VERDICT_BESIDE = 180
_KEYS = (
    ("v", "other question"),
    ("c", "next curve"),
    ("z", "enlarge"),
    ("w", "watch worst run"),
    ("b", "watch best run"),
    ("s", "seeds"),
    ("e", "episodes"),
    ("i", "summary"),
    ("question_mark", "help"),
    ("escape", "back"),
)
_QUESTIONS = {
    "vary": ("What to vary", "Options and their values, such as: step_size=mean,0.1 epsilon=0,0.1"),
    "seeds": ("Seeds", "How many runs of each variant? More runs give a surer verdict."),
    "episodes": ("Episodes", "How many episodes in each run? For example 500 or 1e6."),
}


def _is_flat(comparison: Comparison, measure: Measure) -> bool:
    """Whether all variants have one and the same number throughout, which is not worth a chart."""
    return len({mean for result in comparison.variants for mean in result.band(measure).mean.tolist()}) == 1


class RaceScreen(BaseScreen):
    DEFAULT_CSS = """
    RaceScreen {
        overflow: hidden;
        & > Grid { height: 1fr; grid-size: 1; }
        RaceVerdict { height: 1fr; }
        .-beside { layout: horizontal; RaceTable, RaceVerdict { width: 1fr; } }
    }
    """
    BINDINGS = [
        Binding("up,k", "move(-1)", "Previous variant"),
        Binding("down,j", "move(1)", "Next variant"),
        Binding("w", "open(0)", "Watch its worst run"),
        Binding("b", "open(1)", "Watch its best run"),
        Binding("enter", "choose_seed", "Choose a run to watch"),
        Binding("v", "vary", "Another question to race"),
        Binding("s", "ask('seeds')", "Number of seeds"),
        Binding("e", "ask('episodes')", "Number of episodes"),
        Binding("c,pagedown", "next_curve", "Next curve"),
        Binding("pageup", "next_curve(-1)"),
        Binding("z", "zoom", "Enlarge the curve"),
        Binding("i", "summary", "The whole summary"),
    ]
    LEGEND = (
        "Each variant is run many times, each time with other random numbers (a seed).\n"
        "A curve is the mean of those runs. Where curves overlap, their colours alternate.\n"
        "The faint lines are the 95% interval of the marked variant."
    )

    def __init__(self, scenario: Scenario, method: Method, seed: int) -> None:
        super().__init__()
        self._suggestions = suggestions(scenario, method)
        seed = min(seed, limits.SEED - DEFAULT_SEEDS)
        self.request = RaceRequest(scenario, method, seed, self._suggestions[0][1])
        self.runner = RaceRunner(self.request.plan(), self.crash)
        self.standings: Standings | None = None
        self.picked = 0
        self._turn = 0  # how far the curves have been cycled
        self._curves = [RaceCurve(self, place) for place in range(4)]
        self._title_bar, self._grid = TitleBar(scenario.title, "race"), Grid(*self._curves)
        self._table, self._verdict, self._status = RaceTable(self), RaceVerdict(self), RaceStatus(self)
        self._results, self._is_enlarged = Container(self._table, self._verdict), False

    def compose(self) -> ComposeResult:
        yield from (self._title_bar, self._grid, self._results, self._status, KeyBar(_KEYS))

    def on_mount(self) -> None:
        self._arrange()
        self.set_interval(_TICK_SECONDS, self._tick)

    def on_unmount(self) -> None:
        self.runner.stop()

    def on_resize(self, _: events.Resize) -> None:
        self._arrange()

    def worst_and_best(self) -> tuple[int, int] | None:
        result = self.standings and self.standings.comparison.variants[self.picked]
        return result.worst_and_best() if result and result.trials else None

    def measure_at(self, place: int) -> Measure:
        """With room for one curve, the first is the one that has most to show."""
        assert self.standings is not None
        comparison = self.standings.comparison
        measures, is_alone = comparison.measures, not self._curves[1].display
        first = self._turn + (is_alone and comparison.main_measure != measures[0])
        if comparison.complete and not is_alone:
            measures = sorted(measures, key=partial(_is_flat, comparison))
        return measures[(first + place) % len(measures)]

    def _arrange(self) -> None:
        """As many curves as there is room for."""
        width, height = self.app.size
        variants = self.runner.plan.variants
        columns = 2 if width >= 110 and not self._is_enlarged else 1
        has_four = columns == 1 or any(one.method.is_control for one in variants)
        rows = 2 if height >= 44 and has_four and not self._is_enlarged else 1
        self._grid.styles.grid_size_columns, self._grid.display = columns, height >= 14
        for index, curve in enumerate(self._curves):
            curve.display = index < rows * columns
        is_beside = width >= _WIDTH_FOR_VERDICT_BESIDE
        table = max(4, min(len(variants) + 3, height // 3))
        wanted = self._verdict.wanted_height(width // 2 if is_beside else width)
        verdict = 0 if height < 10 or self._is_enlarged else max(4, min(wanted, (height - 4) // 4))
        self._results.set_class(is_beside, "-beside")
        self._results.styles.height = max(table, verdict) if is_beside else table + verdict
        self._table.styles.height = "100%" if is_beside else table
        self._verdict.display = verdict > 0

    def _tick(self) -> None:
        if not self.is_current:
            return
        self._status.redraw()
        if self.runner.standings is not self.standings and self.runner.standings is not None:
            self.standings = self.runner.standings
            self._show()

    def _show(self) -> None:
        plan, table = self.runner.plan, self._table
        counts = f"{counted(len(plan.seeds), 'seed')} × {compact(plan.checkpoints[-1])} episodes"
        shared = shared_method(self.standings.comparison.variants) if self.standings else ""
        self._title_bar.show(plan.scenario.title, counts, shared)
        varied = " and ".join(plan.variants[0].varied)
        asked = (question for question, vary in self._suggestions if vary == self.request.vary)
        title = next(asked, f"Race of {varied}" if varied else "Race")
        table.entitle(title, f"↑↓ {self.picked + 1} of {len(plan.variants)}")
        self._arrange()
        for part in self.query(RacePart):
            if part.display:
                part.redraw()

    def _start(self, request: RaceRequest | None) -> None:
        if request is None:
            return
        try:
            plan = request.plan()
        except InputError as error:
            self.app.warn(error)
            return
        self.runner.stop()
        self.request, self.runner = request, RaceRunner(plan, self.crash)
        self.standings, self.picked = None, 0
        self._show()

    def action_move(self, by: int) -> None:
        self.picked = (self.picked + by) % len(self.runner.plan.variants)
        self._show()

    def action_next_curve(self, by: int = 1) -> None:
        self._turn += by
        self._show()

    def action_zoom(self) -> None:
        self._is_enlarged = not self._is_enlarged
        self._show()

    def action_back(self) -> None:
        if self._is_enlarged:
            self.action_zoom()
        else:
            super().action_back()

    def action_open(self, which: int | None) -> None:
        seeds, plan = self.worst_and_best(), self.runner.plan
        if seeds is None:
            self.app.warn("No run of this variant has finished yet.")
        elif which is not None:
            options = self.request.options_of(plan.variants[self.picked])
            self.app.open_lab(self.request.scenario, seeds[which], options, goto=plan.checkpoints[-1])

    def action_choose_seed(self) -> None:
        name = self.runner.plan.variants[self.picked].name
        self.app.push_screen(
            MenuDialog(name, [("Watch its worst run", 0), ("Watch its best run", 1)]), self.action_open
        )

    def action_vary(self) -> None:
        def chosen(vary: str | None) -> None:
            if vary == "":
                self.action_ask("vary")
            elif vary is not None:
                self._start(self.request._replace(vary=vary))

        choices = [(f"{question:46}{vary.partition('=')[0]}", vary) for question, vary in self._suggestions]
        self.app.push_screen(
            MenuDialog("What do you want to find out?", [*choices[:8], ("Type your own…", "")]), chosen
        )

    def action_ask(self, field: str) -> None:
        def read(text: str) -> RaceRequest:
            changed: dict[str, Any] = {field: text}
            request = self.request._replace(**changed)
            request.plan()
            return request

        plan = self.runner.plan
        now = {"vary": self.request.vary, "seeds": len(plan.seeds), "episodes": plan.checkpoints[-1]}[field]
        self.app.push_screen(PromptDialog(*_QUESTIONS[field], read, str(now)), self._start)

    def action_summary(self) -> None:
        if self.standings is None or not self.standings.comparison.complete:
            self.app.warn("The verdict comes when all runs have finished.")
            return
        comparison = self.standings.comparison
        paragraphs = [comparison.heading, *self.standings.summary, "\n".join(table_key(comparison.variants))]
        self.app.push_screen(MessageDialog("Summary", "\n\n".join(paragraphs)))
