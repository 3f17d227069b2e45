"""The settings form, built from the one description of the method."""

from contextlib import suppress
from typing import NamedTuple

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.widgets import Input, Label, Static

from mctui.engine.agent import read_seed
from mctui.engine.method import Method, Option, options, spelled
from mctui.engine.scenario import POLICY_OPTIONS, Scenario
from mctui.errors import InputError
from mctui.ui.dialogs.basic import Dialog

_SEED = Option("seed", None, "a whole number", "The same seed gives the same run.", ())
# The form's left column. All other options stand in the right one.
_LEARNING = (
    *("gamma", "algorithm", "step_size", "initial_q"),
    *("improve", "visits", "order", "off_policy"),
    *("n_steps", "lambda", "traces"),
)


class Settings(NamedTuple):
    method: Method
    seed: int
    restart: bool


class _Field(Input):
    def check_consume_key(self, key: str, character: str | None) -> bool:
        return key != "space" and super().check_consume_key(key, character)


class SettingsDialog(Dialog[Settings]):
    DEFAULT_CSS = """
    SettingsDialog {
        & > Vertical { width: 80; }
        #columns { height: auto; }
        .column { width: 1fr; height: auto; }
        .heading { text-style: bold; color: $text-primary; }
        .option { height: 1; }
        .name { width: 15; }
        Input { width: 1fr; margin-right: 3; background: $panel; }
        Input:focus { background: $primary 40%; }
        .-unused { .name, Input { color: $foreground 45%; } Input:blur { background: $surface; } }
        #meaning { height: 3; margin-top: 1; }
        .problem { height: 2; }
        KeyBar { margin-top: 0; }
    }
    """
    BINDINGS = [
        Binding("up", "app.focus_previous", priority=True),
        Binding("down", "app.focus_next", priority=True),
        Binding("left,right", "other_column", priority=True),
        Binding("space", "cycle", priority=True),
        Binding("enter", "apply(False)", priority=True),
        Binding("ctrl+r", "apply(True)", priority=True),
    ]
    KEYS = (
        ("←↑↓→", "move"),
        ("space", "change"),
        ("enter", "apply"),
        ("ctrl+r", "restart"),
        ("escape", "cancel"),
    )
    AUTO_FOCUS = "Input"

    def __init__(self, scenario: Scenario, method: Method, seed: int) -> None:
        super().__init__("Settings")
        self._scenario, self._method = scenario, method
        self._values = {name: spelled(value) for name, value in (method.as_dict() | {"seed": seed}).items()}
        self._meaning = Static(id="meaning", classes="hint")
        self._options = {option.name: option for option in (*options(), _SEED)}
        self._inputs = {
            name: _Field(self._values[name], id=name, compact=True, max_length=200) for name in self._options
        }
        self._rows = {
            name: Horizontal(Label(name, classes="name", name=name), field, classes="option")
            for name, field in self._inputs.items()
        }
        for field in self._inputs.values():
            field.cursor_blink = False

    def body(self) -> ComposeResult:
        with VerticalScroll(can_focus=False), Horizontal(id="columns"):
            exploring = [name for name in self._options if name not in _LEARNING]
            for heading, names in (("Learning", _LEARNING), ("Acting", exploring)):
                with Vertical(classes="column"):
                    yield Label(heading, classes="heading")
                    yield from (self._rows[name] for name in names)
        yield self._meaning
        yield self.problem

    def _choices(self, name: str) -> list[str]:
        named = list(self._scenario.policies) if name in POLICY_OPTIONS else []
        return [*self._options[name].examples, *named]

    def _read(self) -> tuple[Method, int]:
        """Only edited fields are passed on, so they override any old setting that they conflict with."""
        edited = {
            name: it.value for name, it in self._inputs.items() if it.value.strip() != self._values[name]
        }
        seed = read_seed(edited.pop("seed", self._values["seed"]))
        method = self._scenario.method_with(edited, self._method)
        self._scenario.base_policy(method)
        return method, seed

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        if option := self._options.get(event.widget.id or ""):
            allowed = (
                ", ".join(self._choices(option.name)) if option.name in POLICY_OPTIONS else option.allowed
            )
            self._meaning.update(Text(f"{option.meaning}\nAllowed: {allowed}."))

    def on_click(self, event: events.Click) -> None:
        if event.widget and event.widget.name in self._inputs:
            self.set_focus(self._inputs[event.widget.name])
            self.action_cycle()

    def on_mount(self) -> None:
        self.on_input_changed()

    def on_input_changed(self) -> None:
        try:
            method, _ = self._read()
        except InputError as error:
            remark = Text(str(error))
        else:
            for name, row in self._rows.items():
                row.set_class(_is_unused(self._options[name], method), "-unused")
            changed = method.differences(self._method).items()
            displaced = [
                (name, it) for name, it in changed if self._inputs[name].value.strip() == self._values[name]
            ]
            remark = Text(" ".join(f"This sets {name} to {spelled(it)}." for name, it in displaced))
        self.problem.update(remark)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """Once the user types in a field, left and right belong to its text."""
        field = self.focused
        return action != "other_column" or (isinstance(field, Input) and field.selected_text == field.value)

    def action_other_column(self) -> None:
        fields = self.focus_chain
        place = fields.index(self.focused) if self.focused in fields else 0
        other = (
            place + len(_LEARNING)
            if place < len(_LEARNING)
            else min(place - len(_LEARNING), len(_LEARNING) - 1)
        )
        self.set_focus(fields[min(other, len(fields) - 1)])

    def action_cycle(self) -> None:
        field = self.focused
        if isinstance(field, Input) and field.id and (choices := self._choices(field.id)):
            field.value = choices[
                (choices.index(field.value) + 1) % len(choices) if field.value in choices else 0
            ]
            field.select_all()

    def action_apply(self, restart: bool) -> None:
        try:
            self.close(Settings(*self._read(), restart))
        except InputError:
            self.app.bell()


def _is_unused(option: Option, method: Method) -> bool:
    """Whether the option is at its default, and every other value is refused or needs another algorithm."""
    if (
        option.name == "algorithm"
        or len(option.examples) < 2
        or method.as_dict()[option.name] != option.default
    ):
        return False
    for value in option.examples[1:]:
        with suppress(InputError):
            if method.replace({option.name: value}).algorithm == method.algorithm:
                return False
    return True
