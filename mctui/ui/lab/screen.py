"""The lab's screen: one learner, with the exact answer, rewind, the inspector, settings and saving."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from textual.app import ComposeResult
from textual.binding import Binding

from mctui.lab import goals
from mctui.lab.frame import Frame, Mode
from mctui.lab.lab import Lab
from mctui.lab.presenting import Talk
from mctui.ui.lab.estimated_values import values_for
from mctui.ui.lab.files import LabFiles
from mctui.ui.lab.note import AdviceNote
from mctui.ui.lab.panels import LabPanels
from mctui.ui.lab.run_screen import LOOK_KEYS, PLAY_KEYS, RESTART_KEYS, REWIND_KEYS, SCENARIO_KEYS, RunScreen
from mctui.ui.lab.status import StatusLine
from mctui.ui.opening import ask_for_file
from mctui.ui.pane.pane import Pane, PaneHooks, Pick
from mctui.ui.pane.screen import NUMBER_KEYS, PANEL_KEYS
from mctui.ui.widgets.bars import HELP_AND_QUIT, Keys


class LabScreen(RunScreen[Lab, Frame]):
    BINDINGS = [
        *PLAY_KEYS,
        Binding("enter", "enter", "Pick, or inspect"),
        *NUMBER_KEYS,
        Binding("0", "number(0)"),
        *PANEL_KEYS,
        Binding("u", "until", "Run until an event"),
        *REWIND_KEYS,
        Binding("d", "mode('drive')", "Drive: pick every action"),
        *LOOK_KEYS,
        Binding("c", "swap", "Swap table and curve"),
        Binding("s", "settings", "Settings"),
        Binding("a", "take_advice", "Follow the advice shown"),
        *RESTART_KEYS,
        Binding("V", "versus", "Two learners side by side"),
        Binding("x", "race", "Race: compare many runs"),
        Binding("y", "repeat", "Command for this run"),
        Binding("ctrl+s", "save", "Save the run"),
        Binding("E,ctrl+e", "export", "Export tables or screen"),
        Binding("o", "open", "Open a file"),
        *SCENARIO_KEYS,
    ]
    LEGEND = (
        "★ greedy   ☆ initial or fixed policy   – no estimate   ? not met yet\n"
        "@ the agent   • its trail (●•· traces)   ■ the end   ✗ not best   ✓ best"
    )
    pane: Pane[LabPanels]

    def __init__(self, lab: Lab, talk: Talk | None = None) -> None:
        super().__init__(lab)
        self.talk = talk
        hooks = PaneHooks(self.redraw, self._start, self.inspect, self._drive, self._hand_over)
        self.pane = Pane(self.frame, LabPanels, hooks)
        self.pane.view = replace(self.view, shows_route=True)
        self.status, self._note = StatusLine(self.view, self.pane), AdviceNote(self.view)
        self._exact = values_for(self, self.pane, lab)
        self._lab = lab
        self._files = LabFiles(self, lab)

    def compose(self) -> ComposeResult:
        yield from (self.title_bar, self.pane.panels, self.status, self.key_bar)

    def on_mount(self) -> None:
        self.call_after_refresh(self._exact.start)
        self.call_after_refresh(self._files.watch)

    def keep_work(self) -> None:
        self._exact.stop()
        self.runner.stop()
        self._files.autosave.close()
        self._lab.close()

    # Drawing

    def frame_changed(self) -> None:
        self.pane.set_frame(self.frame)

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
        self.title_bar.show(self.heading, doing, frame.method.summary(with_starts=not recorded))
        self.key_bar.show([*self.clicker_keys(), *self._footer_keys(), *HELP_AND_QUIT])
        self.pane.draw()
        self.status.show(self.view)

    def _footer_keys(self) -> Keys:
        keys = self._usual_keys()
        if not self.frame.scenario.is_live:
            return keys
        return [*dict.fromkeys(("c", "curve") if key[0] == "t" else key for key in keys)]

    def _usual_keys(self) -> Keys:
        view, frame = self.view, self.frame
        if view.is_manual:
            leave = [("m" if frame.mode == Mode.START else "d", "stop"), ("b", "back"), ("t", "exact")]
            return [*self.pane.footer_keys(), *([] if view.cursor.on_actions else leave)]
        if frame.work:
            return [
                ("f", "stop"),
                ("t", "exact"),
                ("z", "enlarge"),
                ("v", "shade"),
                ("c", "curve"),
                ("i", "inspect"),
            ]
        keys = [("space", "pause" if frame.playing else "play"), ("n", "step")]
        if frame.scenario.recorded:
            return [
                *keys,
                ("e", "episode"),
                ("b", "back"),
                ("z", "enlarge"),
                ("f", "to the end"),
                ("g", "go to"),
                ("i", "inspect"),
                ("r", "restart"),
            ]
        keys += [("l", "time-lapse")] * (self.talk is None)
        keys += [("z", "enlarge"), ("m", "manual"), ("t", "exact"), ("f", "full speed"), ("b", "back")]
        keys += [("e", "episode"), ("i", "inspect"), ("V", "side by side"), ("s", "settings")]
        return [*keys, ("x", "race"), ("r", "restart"), ("u", "until"), ("colon", "commands")]

    # What the user picked in the pane

    def _send_in_this_world(
        self, command: Callable[[Lab], object], then: Callable[[], object] | None = None
    ) -> None:
        """For a command that names states or pairs. It is dropped if an edit of the file comes first."""
        world = self.frame.scenario.model
        self.send(lambda lab: lab.learner.scenario.model is world and command(lab), lambda _: then and then())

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

    def action_reveal(self) -> None:
        if self.frame.scenario.is_live:  # the estimate stands in for the exact answer
            self.action_swap()
        else:
            super().action_reveal()

    def action_swap(self) -> None:
        if self.frame.scenario.is_live or self.has_model():
            self.pane.panels.swap()
            self.redraw()

    def action_until(self) -> None:
        from mctui.ui.dialogs.basic import MenuDialog

        model, state = self.view.model, self.pane.cursor_state
        choices: list[tuple[str, goals.GoalMaker]] = [
            ("the policy flips in any state", goals.flip),
            (f"the policy flips in {model.state_words(state)}", partial(goals.flip, state=state)),
            ("every pair has been tried", goals.all_tried),
            *[("the policy is optimal", goals.optimal)] * (not self.frame.scenario.is_live),
        ]

        def run(make: goals.GoalMaker | None) -> None:
            if make and (make is not goals.optimal or self.has_model()):
                self._send_in_this_world(lambda lab: lab.run_until(make(lab.learner)))

        self.app.push_screen(MenuDialog("Run until", choices), run)
        self.load_kernel_soon()

    def inspected_lab(self, lab: Lab) -> Lab:
        return lab

    def go_to_update(self, lab: Lab, episode: int, t: int) -> None:
        lab.go_to(episode, update_at=t)

    def action_versus(self) -> None:
        from mctui.ui.lab.rivals import ask_for_rival

        frame = self.frame
        self.send(Lab.pause)
        open_versus = partial(self.app.open_versus, seed=frame.seed, talk=self.talk)
        ask_for_rival(self, frame.scenario, frame.method, open_versus)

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
            lab.change(lab.learner.scenario.method_with(options, lab.learner.method), lab.learner.seed)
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

        refusal = "No command can repeat your choices or edits in this run. Save it with ctrl+s instead."
        self.send(lambda lab: command_for(lab.learner), partial(self.show_command, refusal))

    def action_save(self) -> None:
        self._files.save()

    def action_export(self) -> None:
        self._files.export()

    def action_open(self) -> None:
        self.send(Lab.pause)
        ask_for_file(self.app, in_place=True)
