"""The paste screen's fields: the method's options, and the lines that take values."""

from textual import events
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.widgets import Input, Label

from mctui.engine.method import options
from mctui.episodes.typed.layouts import LAYOUTS
from mctui.errors import printable
from mctui.homework.options import ALGORITHMS, COUNTING
from mctui.homework.paste_report import AUTOMATIC

_LABELS_BY_ROW = (
    {
        "algorithm": "algorithm",
        "gamma": "gamma",
        "visits": "visits",
        "step_size": "step size",
        "n_steps": "n steps",
        "epsilon": "epsilon",
    },
    {"order": "order", "lambda_": "lambda", "traces": "traces", "actions": "actions", "layout": "layout"},
)
_CHOICES = {it.name: it.examples for it in options()} | {"layout": (AUTOMATIC, *LAYOUTS)}
_CHOICES["gamma"] += ("",)
_CHOICES |= {"algorithm": ALGORITHMS, "lambda_": _CHOICES["lambda"], "actions": ("seen", "")}
_USUAL_TD_STEP = "0.5"


class OptionField(Input):
    def check_consume_key(self, key: str, character: str | None) -> bool:
        return key != "space" and super().check_consume_key(key, character)


class ValuesInput(Input):
    def on_paste(self, event: events.Paste) -> None:
        """An Input would keep the first line alone."""
        event.prevent_default()
        event.stop()
        self.replace(printable(" ".join(event.text.split())), *self.selection)


class MethodFields:
    """Two rows of labelled options."""

    def __init__(self) -> None:
        self._labels = {
            name: Label(label, name=name) for row in _LABELS_BY_ROW for name, label in row.items()
        }
        self.inputs = {name: OptionField(id=name, compact=True, max_length=400) for name in self._labels}
        self.inputs["actions"].placeholder = "seen, or a,b,c"
        self._rows = Horizontal(id="fields"), Horizontal(id="more-fields")
        self._lent_step_size = False  # the screen, and not the user, changed it from mean

    def compose(self) -> ComposeResult:
        for names, row in zip(_LABELS_BY_ROW, self._rows, strict=True):
            with row:
                for name in names:
                    yield from (self._labels[name], self.inputs[name])

    def show(self, applicable: set[str], needs_layout: bool) -> None:
        """Only those that apply, so that Monte Carlo needs a single row."""
        layout, shown = self.inputs["layout"], set(applicable)
        if needs_layout or layout.value != AUTOMATIC or layout.has_focus:
            shown.add("layout")
        for name, field in self.inputs.items():
            self._labels[name].display = field.display = name in shown
        self._rows[1].display = not shown.isdisjoint(_LABELS_BY_ROW[1])

    def cycle(self, name: str) -> None:
        field, choices = self.inputs[name], _CHOICES[name]
        at = choices.index(field.value) + 1 if field.value in choices else 0
        field.value = choices[at % len(choices)]
        field.select_all()
        if name == "algorithm":
            self._suit_step_size(field.value)

    def _suit_step_size(self, algorithm: str) -> None:
        """Temporal differences need a number, where Monte Carlo usually takes the mean."""
        field = self.inputs["step_size"]
        if algorithm == "monte-carlo" and self._lent_step_size and field.value == _USUAL_TD_STEP:
            field.value, self._lent_step_size = "mean", False
        elif algorithm not in ("monte-carlo", *COUNTING) and field.value == "mean":
            field.value, self._lent_step_size = _USUAL_TD_STEP, True
