"""The settings form, built from the one description of the method."""

from typing import NamedTuple

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, VerticalScroll
from textual.widgets import Input, Label, Static

from mctui.engine.agent import read_seed
from mctui.engine.method import Method, Option, options, spelled
from mctui.engine.scenario import Scenario
from mctui.errors import InputError
from mctui.ui.dialogs.basic import Dialog

_SEED = Option("seed", None, "a whole number", "The same seed gives the same run.", ())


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
        Horizontal { height: 1; }
        .name { width: 16; }
        Input { width: 13; background: $panel; }
        Input:focus { background: $primary 40%; }
        .allowed { width: 1fr; padding-left: 2; color: $foreground 70%; text-wrap: nowrap; }
        #meaning { height: 2; margin-top: 1; }
        .problem { height: 2; }
        KeyBar { margin-top: 0; }
    }
    """
    BINDINGS = [
        Binding("up", "app.focus_previous", priority=True),
        Binding("down", "app.focus_next", priority=True),
        Binding("space", "cycle", priority=True),
        Binding("enter", "apply(False)", priority=True),
        Binding("ctrl+r", "apply(True)", priority=True),
    ]
    KEYS = (
        ("space", "next value"),
        ("enter", "apply"),
        ("ctrl+r", "apply, restart"),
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

    def body(self) -> ComposeResult:
        with VerticalScroll(can_focus=False):
            for name, option in self._options.items():
                self._inputs[name].cursor_blink = False
                allowed = (
                    ", ".join(self._choices(name)) if "policy's name" in option.allowed else option.allowed
                )
                with Horizontal():
                    yield Label(name, classes="name")
                    yield self._inputs[name]
                    yield Label(Text(allowed), classes="allowed", name=name)
        yield self._meaning
        yield self.problem

    def _choices(self, name: str) -> list[str]:
        named = list(self._scenario.policies) if name in ("policy", "initial_policy") else []
        return [*self._options[name].examples, *named]

    def _read(self) -> tuple[Method, int]:
        """Only edited fields are passed on, so they override any old setting that they conflict with."""
        edited = {
            name: it.value for name, it in self._inputs.items() if it.value.strip() != self._values[name]
        }
        seed = read_seed(edited.pop("seed", self._values["seed"]))
        method = self._method.replace(edited)
        self._scenario.base_policy(method)
        return method, seed

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        if event.widget.id in self._options:
            self._meaning.update(Text(self._options[event.widget.id].meaning))

    def on_click(self, event: events.Click) -> None:
        if event.widget and event.widget.name in self._inputs:
            self.set_focus(self._inputs[event.widget.name])
            self.action_cycle()

    def on_input_changed(self) -> None:
        try:
            method, _ = self._read()
        except InputError as error:
            remark = Text(str(error))
        else:
            changed = method.differences(self._method).items()
            displaced = [
                (name, it) for name, it in changed if self._inputs[name].value.strip() == self._values[name]
            ]
            remark = Text(" ".join(f"This sets {name} to {spelled(it)}." for name, it in displaced))
        self.problem.update(remark)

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
