"""The keys of a run that the user is free to play, rewind and inspect, with one learner or with two."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from rich.text import Text
from textual import events
from textual.binding import Binding

from mctui import limits, schema
from mctui.engine.agent import fresh_seed
from mctui.errors import printable
from mctui.formats.toml_files import BUNDLED
from mctui.lab.frame import Mode
from mctui.lab.history.timeline import History
from mctui.lab.lab import Lab
from mctui.lab.presenting import Click, Talk, click_back, click_forward, next_click
from mctui.storage.data_folder import save_preferences
from mctui.ui.lab.status import StatusLine
from mctui.ui.opening import open_dropped
from mctui.ui.pane.screen import CURSOR_KEYS, SPEED_KEYS, PaneScreen
from mctui.ui.view import Shading
from mctui.ui.widgets.bars import Keys
from mctui.ui.widgets.canvas import clip

if TYPE_CHECKING:
    from mctui.lab.versus.versus_lab import VersusLab


PLAY_KEYS = [
    Binding("space", "toggle_play", "Play or pause"),
    Binding("n", "step", "One step"),
    Binding("pagedown", "click(1)", "Clicker: forward, back"),
    Binding("pageup", "click(-1)", "Clicker: forward, back"),
    Binding("e", "end_episode", "To the episode's end"),
    Binding("f", "full_speed", "Full speed, or stop"),
    Binding("l", "time_lapse", "Time-lapse, or stop"),
    *SPEED_KEYS,
    *CURSOR_KEYS,
]
REWIND_KEYS = [
    Binding("b", "step_back", "Back a step"),
    Binding("backspace", "step_back"),
    Binding("B", "back_episode", "Back an episode"),
    Binding("g", "go_to", "Go to an episode"),
    Binding("m", "mode('start')", "Pick the starts yourself"),
]
LOOK_KEYS = [
    Binding("t", "reveal", "Exact answer on or off"),
    Binding("v", "shade", "Colour by Q, N or error"),
    Binding("i", "inspect", "Inspect a pair's returns"),
]
SCENARIO_KEYS = [
    Binding("N", "other_scenario(1)", "Next or previous scenario"),
    Binding("P", "other_scenario(-1)", "Next or previous scenario"),
]
RESTART_KEYS = [
    Binding("r", "restart(False)", "Restart"),
    Binding("R", "restart(True)", "Restart with a new seed"),
]

_SECONDS_TO_SHOW = 0.1  # a dialog is drawn first, and the kernel loads while the user reads it


class RunScreen[R: Lab | VersusLab, F](PaneScreen[R, F]):
    DEFAULT_CSS = (
        "RunScreen .broken { max-height: 6; padding: 0 1; color: $text-error; background: $error-muted; }"
    )
    status: StatusLine
    talk: Talk | None = None
    _is_loading_kernel, _fault = False, ""

    def inspected_lab(self, lab: R) -> Lab:
        """The lab of the pane that has the keys. Called in the lab's thread, as is `go_to_update`."""
        raise NotImplementedError

    def go_to_update(self, lab: R, episode: int, t: int) -> None:
        raise NotImplementedError

    def on_unmount(self) -> None:
        self.keep_work()

    def on_paste(self, event: events.Paste) -> None:
        if not self.is_active:
            return
        if open_dropped(self.app, event.text, in_place=True):
            self.send(lambda lab: lab.pause())
        else:
            self.app.tell("To work on pasted episodes, paste them on the home screen.")

    def on_pane_screen_new_frame(self) -> None:
        if self.view.frame.playing and self.view.scene.finished >= 3:
            self._load_kernel()

    def redraw(self) -> None:
        if self._fault != (fault := self.view.frame.fault):
            self._fault = fault
            self.show_problem(fault and f"{fault} What was learned is kept.")
        super().redraw()

    def show_problem(self, problem: str) -> None:
        """Above the panels, until it is mended. An empty text takes it away."""
        from textual.widgets import Static

        self.query(".broken").remove()
        if problem:
            self.mount(Static(Text(printable(problem)), classes="broken"), after=self.title_bar)

    def load_kernel_soon(self) -> None:
        self.set_timer(_SECONDS_TO_SHOW, self._load_kernel)

    def _load_kernel(self) -> None:
        """A long run looks likely, so have the compiled kernel ready for it."""
        if not self._is_loading_kernel:
            self._is_loading_kernel = True
            self.send(lambda lab: lab.warm_up())

    def show_command(self, refusal: str, command: str | None) -> None:
        from mctui.ui.dialogs.basic import MessageDialog

        if command:
            self.app.copy_to_clipboard(command)
        text = f"{command}\n\nIt is on the clipboard too, if your terminal allows that."
        self.app.push_screen(MessageDialog("Repeat this run", text if command else refusal))

    @property
    def heading(self) -> str:
        title = self.view.frame.scenario.title
        return f"{self.talk.progress} · {title}" if self.talk else title

    def clicker_keys(self) -> Keys:
        """For the footer: what the clicker will do next, in a list of scenarios."""
        if self.talk is None:
            return []
        click, title = next_click(self.view.frame), self.talk.title_at(1)
        if click == Click.LEAVE:
            return [("pagedown", f"next: {clip(title, 20)}")] if title else [("pageup", "back")]
        return [("pagedown", "step" if click == Click.STEP else "time-lapse")]

    # Keys

    def _move(self, command: Callable[[R], None], hides_cursor: bool = True) -> None:
        view = self.view
        if hides_cursor and view.cursor.visible and not view.is_manual:
            self.pane.change(cursor=replace(view.cursor, visible=False))
        if view.frame.work:  # it has an episode to finish first, which may be long
            self.pane.view = replace(self.view, busy="Stopping…")
            self.status.show(self.view)
        self.send(command)

    def action_toggle_play(self) -> None:
        self._move(lambda lab: lab.toggle_play(), hides_cursor=False)

    def action_step(self) -> None:
        self._move(lambda lab: lab.step())

    def action_end_episode(self) -> None:
        self._move(lambda lab: lab.end_episode())

    def action_full_speed(self) -> None:
        self._move(lambda lab: lab.toggle_full_speed())

    def action_time_lapse(self) -> None:
        def toggle(lab: R) -> None:
            if lab.playing and lab.pace.time_lapse:
                lab.pause()
                lab.pace.time_lapse = None
            else:
                lab.play_time_lapse()

        self._move(toggle)

    def action_click(self, by: int) -> None:
        if self.talk:
            click = click_forward if by > 0 else click_back
            self.send(click, lambda leaves: self.action_other_scenario(by) if leaves else None)
        elif by > 0:
            self.action_step()
        else:
            self.action_step_back()

    def action_other_scenario(self, by: int) -> None:
        if not self.is_active:  # a held key must not replace the screen that has already replaced this one
            return
        if self.talk is None:
            name = self.view.frame.scenario.name
            place = (BUNDLED.index(name) + by) % len(BUNDLED) if name in BUNDLED else 0
            self.app.open_source(BUNDLED[place], in_place=True)
        elif self.talk.title_at(by) is None:
            self.app.tell(f"This is the {'last' if by > 0 else 'first'} scenario of the list.")
        else:
            if isinstance(self.app.screen_stack[-2], RunScreen):  # side by side, over the list's own lab
                self.app.pop_screen()
            self.talk.move(by)

    def action_step_back(self) -> None:
        self._move(lambda lab: lab.back())

    def action_back_episode(self) -> None:
        self._move(lambda lab: lab.back_episode())

    def action_enter(self) -> None:
        self.pane.press_enter()

    def action_speed(self, by: int) -> None:
        def shift(lab: R) -> int:
            lab.shift_speed(by)
            return lab.pace.level

        self.send(shift, self._remember_speed)

    def _remember_speed(self, level: int) -> None:
        self.app.preferences.speed, self.app.opening_speed = level, None
        self.run_worker(partial(save_preferences, speed=self.app.preferences.speed), thread=True)

    def action_back(self) -> None:
        if self.pane.press_escape():
            return
        if self.view.frame.work:
            self.send(lambda lab: lab.pause())
        elif self.view.is_manual:
            self.send(lambda lab: lab.set_mode(Mode.WATCH))
        else:
            super().action_back()

    def action_mode(self, name: str) -> None:
        self.send(lambda lab: lab.set_mode(Mode.WATCH if lab.mode == name else Mode(name)))

    def has_model(self) -> bool:
        if self.view.frame.scenario.is_live:
            self.app.warn(
                "A live environment has no exact answer. Press c for an estimate of the policy's value."
            )
        elif not self.view.has_model:
            self.app.warn("Exact values need the world's rules. Replay these episodes with --scenario.")
        return self.view.has_model

    def action_reveal(self) -> None:
        if self.has_model():
            self.pane.change(reveal=not self.view.reveal)

    def action_shade(self) -> None:
        order = [it for it in Shading if it != Shading.ERROR or not self.view.frame.scenario.is_live]
        if self.pane.picture.has_shading:
            self.pane.change(shading=order[(order.index(self.view.shading) + 1) % len(order)])
        else:
            self.app.warn("The picture of this world has no cells to shade.")

    def action_restart(self, reseed: bool) -> None:
        seed = fresh_seed() if reseed else None
        self.send(lambda lab: lab.restart(seed))

    def action_go_to(self) -> None:
        from mctui.ui.dialogs.basic import PromptDialog

        def go(episode: int | None) -> None:
            if episode is not None:
                self.send(lambda lab: lab.go_to(episode))

        read = partial(schema.whole_number, what="The episode", low=0, high=limits.EPISODES)
        hint = f"Earlier or later, such as 12 or 1e6. This is episode {self.view.scene.number:,}."
        self.app.push_screen(PromptDialog("Go to an episode", hint, read), go)
        self.load_kernel_soon()

    def action_inspect(self) -> None:
        self.inspect(self.pane.cursor_pair)

    def inspect(self, pair: int) -> None:
        from mctui.ui.lab.inspector import InspectedRun, InspectorScreen

        world = self.view.frame.scenario.model

        def hold(lab: R) -> InspectedRun:
            lab.pause()
            player = self.inspected_lab(lab).player
            return InspectedRun(player.timeline.history(), player.timeline.episodes, player.scene().tables)

        def go(history: History, episode: int, t: int, lab: R) -> None:
            # A key pressed just before the inspector opened may have begun another run.
            if self.inspected_lab(lab).timeline.is_that_of(history):
                self.go_to_update(lab, episode, t)

        def show(run: InspectedRun) -> None:
            def show_update(episode: int, t: int) -> None:
                self.send(partial(go, run.history, episode, t))

            if self.is_active and run.history.scenario.model is world and pair < run.tables.model.pair_count:
                self.app.push_screen(InspectorScreen(run, pair, show_update))

        self.send(hold, show)
