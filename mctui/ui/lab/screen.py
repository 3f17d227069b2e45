"""The lab's screen: one learner, with the exact answer, rewind, the inspector, settings and saving."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from textual.app import ComposeResult
from textual.binding import Binding

from mctui import limits, schema
from mctui.engine.agent import fresh_seed
from mctui.formats.toml_files import BUNDLED
from mctui.lab import goals
from mctui.lab.frame import Frame, Mode
from mctui.lab.history.curve import Point
from mctui.lab.history.timeline import History
from mctui.lab.lab import Lab
from mctui.storage.data_folder import save_preferences
from mctui.ui.lab.exact_values import ExactValues
from mctui.ui.lab.files import LabFiles
from mctui.ui.lab.note import AdviceNote
from mctui.ui.lab.panels import LabPanels
from mctui.ui.lab.status import StatusLine
from mctui.ui.pane.pane import Pane, PaneHooks, Pick
from mctui.ui.pane.screen import CURSOR_KEYS, NUMBER_KEYS, PANEL_KEYS, SPEED_KEYS, PaneScreen
from mctui.ui.view import Shading
from mctui.ui.widgets.bars import HELP_AND_QUIT, Keys

_SECONDS_TO_SHOW = 0.1  # a dialog is drawn first, and the kernel loads while the user reads it


class LabScreen(PaneScreen[Lab, Frame]):
    DEFAULT_CSS = (
        "LabScreen .broken { max-height: 4; padding: 0 1; color: $text-error; background: $error-muted; }"
    )
    BINDINGS = [
        Binding("space", "toggle_play", "Play or pause"),
        Binding("n,pagedown", "step", "One step"),
        Binding("e", "end_episode", "To the episode's end"),
        *SPEED_KEYS,
        *CURSOR_KEYS,
        Binding("enter", "enter", "Pick, or end a drive"),
        *NUMBER_KEYS,
        *PANEL_KEYS,
        Binding("f", "full_speed", "Full speed, or stop"),
        Binding("u", "until", "Run until something occurs"),
        Binding("b,pageup", "step_back", "Back a step"),
        Binding("backspace", "step_back"),
        Binding("B", "back_episode", "Back an episode"),
        Binding("g", "go_to", "Go to an episode"),
        Binding("m", "mode('start')", "Pick the starts yourself"),
        Binding("d", "mode('drive')", "Drive: pick every action"),
        Binding("t", "reveal", "Exact answer on or off"),
        Binding("v", "shade", "Shade: value, visits, error"),
        Binding("c", "swap", "Swap table and curve"),
        Binding("i", "inspect", "Inspect a pair's returns"),
        Binding("s", "settings", "Settings"),
        Binding("a", "take_advice", "Do what the note advises"),
        Binding("r", "restart(False)", "Restart"),
        Binding("R", "restart(True)", "Restart with a new seed"),
        Binding("x", "race", "Race variants of this run"),
        Binding("y", "repeat", "Command to repeat the run"),
        Binding("ctrl+s", "save", "Save the run"),
        Binding("ctrl+e", "export", "Export tables or screen"),
        Binding("o", "open", "Open a file"),
        Binding("N", "next_scenario", "Next scenario"),
    ]
    LEGEND = (
        "★ greedy   ☆ initial or fixed policy   – no estimate   ? not met yet\n"
        "@ the agent   • its trail   ■ the end   ✗ not a best action   ✓ a best one"
    )
    pane: Pane[LabPanels]

    def __init__(self, lab: Lab) -> None:
        super().__init__(lab)
        hooks = PaneHooks(self.redraw, self._start, self._inspect, self._drive, self._hand_over)
        self.pane = Pane(self.frame, LabPanels, hooks)
        self._status, self._note = StatusLine(self.view, self.pane), AdviceNote(self.view)
        self._exact = ExactValues(self, self.pane, self._fill_in_curve)
        self._files = LabFiles(self, lab)
        self._is_loading_kernel = False

    def compose(self) -> ComposeResult:
        yield from (self.title_bar, self.pane.panels, self._status, self.key_bar)

    def on_mount(self) -> None:
        self.call_after_refresh(self._after_first_frame)

    def _after_first_frame(self) -> None:
        self._exact.start()
        self._files.watch()
        self.redraw()

    def on_unmount(self) -> None:
        self._exact.stop()
        self.keep_work()

    def keep_work(self) -> None:
        self.runner.stop()
        self._files.keep()

    def _fill_in_curve(self, solved: dict[Point, Point]) -> None:
        self.runner.send(lambda lab: lab.timeline.curve.fill_in(solved))

    def _load_kernel(self) -> None:
        """A long run looks likely, so have the compiled kernel ready for it."""
        if not self._is_loading_kernel:
            self._is_loading_kernel = True
            self.send(lambda lab: lab.learner.warm_up())

    # Drawing

    def frame_changed(self) -> None:
        self.pane.set_frame(self.frame)
        if self.frame.playing and self.frame.scene.finished >= 3:
            self._load_kernel()

    def complete_views(self) -> None:
        self._exact.update(self.pane.panels.shows_curve)
        self._note.update(self.view)
        self.pane.view = replace(self.view, note=self._note.text)

    def draw(self) -> None:
        frame, scene, recorded = self.frame, self.frame.scene, self.frame.scenario.recorded
        doing = f"episode {scene.number:,}" if scene.number else "ready"
        if recorded and scene.number:
            doing += f" of {len(frame.scenario.opening):,}"
        if scene.rows and not frame.at_rest:
            doing += f" · {scene.phase}"
        self.title_bar.show(frame.scenario.title, doing, frame.method.summary(with_starts=not recorded))
        self.key_bar.show([*self._footer_keys(), *HELP_AND_QUIT])
        self.pane.draw()
        self._status.show(self.view)

    def _footer_keys(self) -> Keys:
        view, frame = self.view, self.frame
        if view.is_manual:
            leave = [("m" if frame.mode == Mode.START else "d", "stop"), ("b", "back"), ("t", "exact")]
            return [*self.pane.footer_keys(), *([] if view.cursor.on_actions else leave)]
        if frame.work:
            return [("f", "stop"), ("t", "exact"), ("v", "shade"), ("c", "curve"), ("i", "inspect")]
        keys = [("space", "pause" if frame.playing else "play"), ("n", "step"), ("e", "episode")]
        if frame.scenario.recorded:
            return [
                *keys,
                ("b", "back"),
                ("f", "to the end"),
                ("g", "go to"),
                ("i", "inspect"),
                ("r", "restart"),
            ]
        keys += [("f", "fast"), ("m", "manual"), ("t", "exact"), ("b", "back"), ("i", "inspect")]
        return [*keys, ("s", "settings"), ("u", "until"), ("r", "restart"), ("x", "race")]

    # What the user picked in the pane

    def _send_in_this_world(
        self, command: Callable[[Lab], object], then: Callable[[], object] | None = None
    ) -> None:
        """For a command that names states or pairs. It is dropped if an edit of the file comes first."""
        model = self.view.model
        self.send(lambda lab: lab.learner.model is model and command(lab), lambda _: then and then())

    def _start(self, pair: int) -> None:
        self._send_in_this_world(lambda lab: lab.take(pair))

    def _hand_over(self, state: int) -> None:
        self._send_in_this_world(lambda lab: lab.hand_over(state))

    def _drive(self, pick: Pick, start: int | None) -> None:
        def after() -> None:
            # A drive may end with its first action.
            if self.view.cursor.on_actions and self.frame.playing and self.frame.mode == Mode.DRIVE:
                self.pane.change(cursor=replace(self.view.cursor, on_actions=False))

        self._send_in_this_world(lambda lab: lab.drive(pick, start), after)

    # Keys

    def _move(self, command: Callable[[Lab], None], hides_cursor: bool = True) -> None:
        view = self.view
        if hides_cursor and view.cursor.visible and not view.is_manual:
            self.pane.change(cursor=replace(view.cursor, visible=False))
        if view.frame.work:  # it has an episode to finish first, which may be long
            self.pane.view = replace(self.view, is_late=True)
            self._status.show(self.view)
        self.send(command)

    def action_toggle_play(self) -> None:
        self._move(Lab.toggle_play, hides_cursor=False)

    def action_step(self) -> None:
        self._move(Lab.step)

    def action_end_episode(self) -> None:
        self._move(Lab.end_episode)

    def action_full_speed(self) -> None:
        self._move(Lab.toggle_full_speed)

    def action_step_back(self) -> None:
        self._move(Lab.back)

    def action_back_episode(self) -> None:
        self._move(Lab.back_episode)

    def action_enter(self) -> None:
        self.pane.press_enter()

    def action_speed(self, by: int) -> None:
        def shift(lab: Lab) -> int:
            lab.shift_speed(by)
            return lab.pace.level

        self.send(shift, self._remember_speed)

    def _remember_speed(self, level: int) -> None:
        self.app.preferences.speed = level
        self.run_worker(partial(save_preferences, speed=self.app.preferences.speed), thread=True)

    def action_back(self) -> None:
        if self.pane.press_escape():
            return
        if self.frame.work:
            self.send(Lab.pause)
        elif self.view.is_manual:
            self.send(lambda lab: lab.set_mode(Mode.WATCH))
        else:
            super().action_back()

    def action_mode(self, name: str) -> None:
        self.send(lambda lab: lab.set_mode(Mode.WATCH if lab.mode == name else Mode(name)))

    def _has_model(self) -> bool:
        if not self.view.has_model:
            self.app.warn("A recording has no model to be exact about. Replay it with --scenario for that.")
        return self.view.has_model

    def action_reveal(self) -> None:
        if self._has_model():
            self.pane.change(reveal=not self.view.reveal)

    def action_shade(self) -> None:
        order = list(Shading)
        if self.pane.picture.has_shading:
            self.pane.change(shading=order[(order.index(self.view.shading) + 1) % len(order)])
        else:
            self.app.warn("This world is drawn as a tree, which has no cells to shade.")

    def action_swap(self) -> None:
        if self._has_model():
            self.pane.panels.swap()
            self.redraw()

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
        self.set_timer(_SECONDS_TO_SHOW, self._load_kernel)

    def action_until(self) -> None:
        from mctui.ui.dialogs.basic import MenuDialog

        model, state = self.view.model, self.pane.cursor_state
        choices: list[tuple[str, goals.GoalMaker]] = [
            ("an arrow flips, anywhere", goals.flip),
            (f"the arrow flips in {model.states[state]}", partial(goals.flip, state=state)),
            ("every pair has been tried", goals.all_tried),
            ("the policy is optimal", goals.optimal),
        ]

        def run(make: goals.GoalMaker | None) -> None:
            if make and (make is not goals.optimal or self._has_model()):
                self._send_in_this_world(lambda lab: lab.run_until(make(lab.learner)))

        self.app.push_screen(MenuDialog("Run until", choices), run)
        self.set_timer(_SECONDS_TO_SHOW, self._load_kernel)

    def action_inspect(self) -> None:
        self._inspect(self.pane.cursor_pair)

    def _inspect(self, pair: int) -> None:
        from mctui.ui.lab.inspector import InspectedRun, InspectorScreen

        model = self.view.model

        def hold(lab: Lab) -> InspectedRun:
            lab.pause()
            return InspectedRun(lab.timeline.history(), lab.timeline.episodes, lab.player.scene().tables)

        def show_update(history: History, episode: int, t: int) -> None:
            # A key pressed just before the inspector opened may have begun another run.
            self.send(
                lambda lab: lab.go_to(episode, update_at=t) if lab.timeline.is_that_of(history) else None
            )

        def inspect(run: InspectedRun) -> None:
            if self.is_active and run.tables.model is model:
                self.app.push_screen(InspectorScreen(run, pair, partial(show_update, run.history)))

        self.send(hold, inspect)

    def action_settings(self) -> None:
        from mctui.ui.dialogs.settings import Settings, SettingsDialog

        def apply(chosen: Settings | None) -> None:
            if chosen:
                method, seed, restart = chosen
                self.send(lambda lab: lab.restart(seed, method) if restart else lab.change(method, seed))

        frame = self.frame
        self.app.push_screen(SettingsDialog(frame.scenario, frame.method, frame.seed), apply)

    def action_take_advice(self) -> None:
        if self._note.advice is None or not (options := self._note.advice.options):
            self.app.warn("There is no advice to follow now. It appears under the episode, when needed.")
            return

        def apply(lab: Lab) -> None:
            was_moving = lab.playing or lab.is_working
            lab.change(lab.learner.method.replace(options), lab.learner.seed)
            lab.playing = was_moving

        self.send(apply)

    def action_race(self) -> None:
        from mctui.ui.compare.screen import RaceScreen

        frame = self.frame
        if frame.scenario.recorded:
            self.app.warn("A recording is one fixed set of episodes, so there is nothing to race.")
            return
        self.send(Lab.pause)
        self.app.push_screen(RaceScreen(replace(frame.scenario, saved=None), frame.method, frame.seed))

    def action_repeat(self) -> None:
        from mctui.lab.repeat import command_for
        from mctui.ui.dialogs.basic import MessageDialog

        def show(command: str | None) -> None:
            text = "This run has had choices or edits that no command repeats. Save it with ctrl+s instead."
            if command:
                self.app.copy_to_clipboard(command)
                text = f"{command}\n\nIt is on the clipboard too, if your terminal allows that."
            self.app.push_screen(MessageDialog("Repeat this run", text))

        self.send(lambda lab: command_for(lab.learner), show)

    def action_save(self) -> None:
        self._files.save()

    def action_export(self) -> None:
        self._files.export()

    def action_open(self) -> None:
        self._files.open()

    def action_next_scenario(self) -> None:
        name = self.frame.scenario.name
        self.app.open_source(
            BUNDLED[(BUNDLED.index(name) + 1) % len(BUNDLED) if name in BUNDLED else 0], True
        )
