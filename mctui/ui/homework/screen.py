"""The paste screen: episodes in, and their values, working and a check of your own as you type."""

import threading
from functools import partial
from weakref import WeakKeyDictionary

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container, Horizontal
from textual.message import Message
from textual.widgets import Input, Label

from mctui.engine.scenario import Scenario
from mctui.episodes.reading import read_episodes_text
from mctui.errors import InputError, within
from mctui.formats.dropped_paths import dropped_path
from mctui.homework.paste_report import (
    NOTATIONS,
    PasteForm,
    PasteReport,
    PasteReporter,
    ReportLine,
)
from mctui.lab.recorded_scenario import replay_scenario
from mctui.notation import brief
from mctui.ui.background import in_background
from mctui.ui.homework.editor import EpisodesEditor
from mctui.ui.homework.fields import MethodFields, OptionField, ValuesInput
from mctui.ui.homework.panels import LinesPanel, ValuesPanel
from mctui.ui.screen import BaseScreen
from mctui.ui.widgets.bars import KeyBar, TitleBar
from mctui.ui.widgets.canvas import FRAME_CSS

EXAMPLE = PasteForm(
    # The example states its own discount, which therefore goes when the example does.
    episodes="γ = 0.9\n(A, go, 2) → (B, go, 4) → end\n(A, wait, -1) → (A, wait, -1) → (A, go, 8)\n"
    "(B, go, 1) → end",
    answers="A go=6.8, A wait=6.2",
)
_TITLE = "Homework"
_left_with: WeakKeyDictionary[object, PasteForm] = WeakKeyDictionary()


class _Worked(Message):
    def __init__(self, form: PasteForm, report: PasteReport) -> None:
        super().__init__()
        self.form, self.report = form, report


class PasteScreen(BaseScreen):
    DEFAULT_CSS = f"""
    PasteScreen {{
        overflow: hidden;
        #body {{ height: 1fr; }}
        #given {{ height: auto; }}
        #tables {{ layout: horizontal; height: 9; }}
        EpisodesEditor {{
            {FRAME_CSS} width: 1fr; height: 100%; padding: 0; background: $background;
            scrollbar-size-vertical: 1;
            &:focus {{ border: round $primary; }}
        }}
        #values {{ width: 31; max-width: 50%; height: 100%; }}
        #check {{ {FRAME_CSS} height: auto; &:focus-within {{ border: round $primary; }} }}
        #working {{ height: 1fr; }}
        #remarks {{ height: 1; border: none; &:focus {{ background: $primary 15%; }} }}
        #notations {{ display: none; height: 13; }}
        Horizontal {{ height: 1; padding-right: 1; }}
        Label {{ padding: 0 1; color: $foreground 75%; }}
        Input {{ background: $panel; }}
        Input:focus {{ background: $primary 40%; }}
        OptionField {{ width: 6; & > .input--placeholder {{ color: $foreground 75%; }} }}
        #step_size, #order {{ width: 9; }}
        #algorithm, #actions {{ width: 15; }}
        #traces {{ width: 13; }}
        #answers {{ width: 2fr; }}
        #initial {{ width: 1fr; }}
        &.-short #check, &.-short #check:focus-within {{ border: none; }}
        &.-tall #body {{ margin-top: 1; }}
        &.-tall #fields {{ margin-top: 1; }}
        &.-medium #values {{ width: 50%; }}
        &.-wide {{
            #body {{ layout: horizontal; }}
            #given {{ width: 45%; min-width: 58; height: 100%; }}
            #tables {{ layout: vertical; }}
            EpisodesEditor {{ width: 100%; height: 1fr; }}
            #values {{ width: 100%; max-width: 100%; }}
            #working {{ width: 1fr; height: 100%; }}
        }}
        &.-wide.-tall #notations {{ display: block; }}
        &.-enlarged #given {{ display: none; }}
    }}
    """
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (116, "-medium"), (136, "-wide")]
    VERTICAL_BREAKPOINTS = [(0, "-short"), (28, "-usual"), (36, "-tall")]
    BINDINGS = [
        Binding("tab", "app.focus_next", "Next field or panel"),
        Binding("space", "cycle", "A field's next value", priority=True),
        Binding("f2", "enlarge", "Enlarge the solution"),
        Binding("ctrl+r", "replay", "Replay in the lab"),
        Binding("ctrl+n", "clear", "Clear the episodes"),
        Binding("ctrl+t", "help", "Help"),  # ? is text here, and VS Code keeps f1
    ]
    AUTO_FOCUS = "EpisodesEditor"
    LEGEND = (
        "Write one episode on each line: (s0, go, 2) -> (s1, go, 4), or A+3 -> B-4.\n"
        "Python lists, LaTeX, CSV and JSON work too. You can also drag a file here.\n"
        "A line such as γ = 0.9 gives the discount. The gamma field overrides it.\n"
        "Write your answers as A=1/2, B=-3 for V, or as s0 go=4.75 for Q.\n"
        "Initial values: one number for all, or a list written like the answers.\n"
        "Space or a click changes a field. ★ marks the highest Q of a state."
    )

    def __init__(self, episodes: str | None = None) -> None:
        """Without `episodes` it shows what it was left with, or an example."""
        super().__init__()
        self._given = None if episodes is None else PasteForm(_with_plain_line_ends(episodes))
        self.report: PasteReport | None = None
        self._reporter = PasteReporter()
        self._asked: PasteForm | None = None  # what a thread is working on
        self._shown: PasteForm | None = None
        self._editor, self._fields = EpisodesEditor(), MethodFields()
        self._inputs: dict[str, Input] = {
            **self._fields.inputs,
            "initial": ValuesInput(id="initial", compact=True, placeholder="0, or A go=1"),
            "answers": ValuesInput(id="answers", compact=True, placeholder="A=1/2, s0 go=4.75"),
        }
        self._values = ValuesPanel("Values", "values")
        self._remarks, self._working = (
            LinesPanel("", "remarks"),
            LinesPanel("Solution, step by step", "working"),
        )
        self._title_bar, self._key_bar = TitleBar(_TITLE), KeyBar()
        # Kept, as a query would fail when a report arrives while the screen closes.
        self._tables = Container(self._editor, self._values, id="tables")

    def compose(self) -> ComposeResult:
        yield self._title_bar
        yield from self._fields.compose()
        with Container(id="body"):
            with Container(id="given"):
                yield self._tables
                with Container(id="check") as check:
                    check.border_title = "Check"
                    with Horizontal():
                        for field, label in (("answers", "my answers"), ("initial", "initial values")):
                            yield from (Label(label, name=field), self._inputs[field])
                    yield self._remarks
                notations = LinesPanel("How to write episodes", "notations")
                advice = [ReportLine(line, "muted") for line in ["", *self.LEGEND.splitlines()[2:]]]
                notations.lines, notations.can_focus = [*NOTATIONS[1:], *advice], False
                yield notations
            yield self._working
        yield self._key_bar

    def on_mount(self) -> None:
        form = self._given or _left_with.get(self.app, EXAMPLE)
        for name, field in self._inputs.items():
            field.value, field.cursor_blink = getattr(form, name), False
        self._editor.cursor_blink = False
        self._put(form.episodes)

    @property
    def form(self) -> PasteForm:
        return PasteForm(self._editor.episodes, **{name: field.value for name, field in self._inputs.items()})

    # Editing

    def on_episodes_editor_pasted(self, message: EpisodesEditor.Pasted) -> None:
        if path := dropped_path(message.text):
            in_background(self, "file", partial(_read_file, path), self._put, self.app.warn)
            return
        editor, text = self._editor, _with_plain_line_ends(message.text)
        if editor.held is not None or editor.text == EXAMPLE.episodes:
            self._put(text)
        elif editor.has_room_for(text):
            editor.replace_selection(text)
        else:
            self._put(editor.with_selection_replaced(text))

    def _put(self, text: str) -> None:
        """Replace the episodes. Work on the old ones is no longer waited for."""
        if self._editor.text == EXAMPLE.episodes and self._inputs["answers"].value == EXAMPLE.answers:
            self._inputs["answers"].value = ""
        self._asked = None
        self._editor.put(text, undoable=self._shown is not None)
        self._work()

    def on_text_area_changed(self) -> None:
        self._work()

    def on_input_changed(self) -> None:
        self._work()

    def on_click(self, event: events.Click) -> None:
        clicked = [label for label in self.query(Label) if label.region.contains_point(event.screen_offset)]
        if clicked and clicked[0].name:
            self.set_focus(self._inputs[clicked[0].name])
            self.action_cycle()

    def on_descendant_focus(self) -> None:
        here = [("space", "change")] * isinstance(self.focused, OptionField)
        keys = [
            ("f2", "enlarge"),
            ("ctrl+r", "replay"),
            ("ctrl+n", "clear"),
            ("ctrl+t", "help"),
            ("escape", "back"),
        ]
        self._key_bar.show([*(here or [("tab", "next")]), *keys])

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "cycle" or isinstance(self.focused, OptionField)

    def action_cycle(self) -> None:
        if isinstance(field := self.focused, OptionField) and field.id:
            self._fields.cycle(field.id)

    def action_enlarge(self) -> None:
        self.toggle_class("-enlarged")
        self.set_focus(self._working if self.has_class("-enlarged") else self._editor)

    def action_back(self) -> None:
        if self.has_class("-enlarged"):
            self.action_enlarge()
        else:
            super().action_back()

    def action_clear(self) -> None:
        self.remove_class("-enlarged")
        self._put("")
        self.set_focus(self._editor)

    def action_replay(self) -> None:
        self.run_worker(self._replay_soon, thread=True, group="replay", exclusive=True)

    def _replay_soon(self) -> None:
        report = self._reporter.report(form := self.form)
        try:
            if report.result is None:
                raise InputError(report.remarks[0].text)
            if form.table:
                raise InputError("the lab cannot start from a table. Put one number in the initial field.")
            scenario = replay_scenario(
                report.result.recorded, "Pasted episodes", form.options, None, form.listed_actions
            )
        except InputError as error:
            self.call_later(self.app.warn, error)
        else:
            self.call_later(self._open, scenario)

    def _open(self, scenario: Scenario) -> None:
        if self.is_active:
            self.app.open_lab(scenario)

    # Working it out, in one thread at a time, so that keys never wait

    def _work(self) -> None:
        form = _left_with[self.app] = self.form
        self._fields.show(form.applicable, needs_layout=bool(self.report and self.report.needs_layout))
        self._editor.show_titles(is_example=form.episodes == EXAMPLE.episodes)
        if self._asked is None and form != self._shown:
            self._asked = form
            threading.Thread(target=self._report_on, args=[form], daemon=True).start()
            self.set_timer(0.2, lambda: self._show_wait(form))

    def _report_on(self, form: PasteForm) -> None:
        try:
            self.post_message(_Worked(form, self._reporter.report(form)))
        except Exception as error:
            self.crash(error)

    def _show_wait(self, form: PasteForm) -> None:
        if self._asked is form:
            self._title_bar.show(_TITLE, "working it out…")
            self._mark_stale(True)

    def on__worked(self, message: _Worked) -> None:
        if message.form is not self._asked:
            return
        self._asked, self._shown, self.report = None, message.form, message.report
        result = message.report.result
        if result or not message.form.episodes.strip():
            self._values.result, self._working.lines = result, message.report.working
            if not message.form.gamma.strip():  # an empty field shows the discount in use
                self._inputs["gamma"].placeholder = brief(result.method.gamma) if result else "1"
        self._remarks.lines = message.report.remarks
        counts, _, method = (result.summary() if result else "").partition(" · ")
        self._title_bar.show(_TITLE, counts, method)
        self._mark_stale(self._values.result is not result)
        self._remarks.is_stale = False
        self._fit_panels()
        self._work()

    def _mark_stale(self, stale: bool) -> None:
        for panel in (self._values, self._working, self._remarks):
            panel.is_stale = stale and bool(self._values.result)
            panel.redraw()

    def on_resize(self) -> None:
        self.call_after_refresh(self._fit_panels)

    def _fit_panels(self) -> None:
        """Each panel gets the lines that it needs, within limits, and the solution gets the rest."""
        (width, height), tables, values, remarks = self.size, self._tables, self._values, self._remarks
        values.styles.min_width = min(values.wanted_width, width // 2, 56)
        needed = sum(len(remarks.folded(line, remarks.size.width or 76)) for line in remarks.lines)
        remarks.styles.height = max(1, min(needed, height // 6))
        remarks.redraw()
        if self.has_class("-wide"):
            tables.styles.height, values.styles.height = "1fr", max(5, min(values.wanted_height, height // 4))
        else:
            wanted = max(self._editor.wrapped_document.height + 3, values.wanted_height, height // 4)
            tables.styles.height, values.styles.height = max(3, min(wanted, height * 3 // 8)), "100%"


def _with_plain_line_ends(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _read_file(path: str) -> str:
    with within(path):
        return _with_plain_line_ends(read_episodes_text(path))
