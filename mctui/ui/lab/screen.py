"""The lab with everything: the exact answer, time travel, the inspector, settings and saving."""

from dataclasses import replace
from functools import partial

from textual.binding import Binding

from mctui import limits, schema
from mctui.engine.agent import fresh_seed
from mctui.formats.toml_files import BUNDLED
from mctui.lab import goals
from mctui.lab.advice import Advice, advice
from mctui.lab.exact_solver import ExactAnswer, ExactSolver
from mctui.lab.frame import Frame, Mode
from mctui.lab.history.timeline import History
from mctui.lab.lab import Lab
from mctui.storage.data_folder import save_preferences
from mctui.ui.lab.files import LabFiles
from mctui.ui.lab.stage_screen import Keys, StageScreen
from mctui.ui.view import LabView, Shading

# Larger worlds are solved only when the user asks to see the result.
_SOLVED_UNASKED_PAIRS = 50_000
_SECONDS_TO_SHOW = 0.1  # a dialog is drawn first, and the kernel loads while the user reads it


class LabScreen(StageScreen[Lab]):
    DEFAULT_CSS = (
        "LabScreen .broken { max-height: 4; padding: 0 1; color: $text-error; background: $error-muted; }"
    )
    BINDINGS = [
        Binding("f", "send('toggle_full_speed')", "Full speed, or stop"),
        Binding("u", "until", "Run until something occurs"),
        Binding("b,pageup", "send('back')", "Back a step"),
        Binding("backspace", "send('back')"),
        Binding("B", "send('back_episode')", "Back an episode"),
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
        Binding("ctrl+s", "files('save')", "Save the run"),
        Binding("ctrl+e", "files('export')", "Export tables or screen"),
        Binding("o", "files('open')", "Open a file"),
        Binding("N", "next_scenario", "Next scenario"),
    ]
    HAS_CURVE = True
    LEGEND = (
        "★ greedy   ☆ initial or fixed policy   – no estimate   ? not met yet\n"
        "@ the agent   • its trail   ■ the end   ✗ not a best action   ✓ a best one"
    )

    def __init__(self, lab: Lab) -> None:
        super().__init__(lab)
        self.solver = ExactSolver(partial(self.call_later, self._judge), self.crash)
        self.files = LabFiles(self, lab)
        self._may_solve = False
        self._advised_at = -1
        self._advice: Advice | None = None

    def on_mount(self) -> None:
        self.call_after_refresh(self._after_first_frame)

    def _after_first_frame(self) -> None:
        self._may_solve = True
        self.files.watch()
        self.look()

    def on_unmount(self) -> None:
        self.solver.stop()
        self.keep_work()

    def keep_work(self) -> None:
        self.runner.stop()
        self.files.keep()

    def footer_keys(self) -> Keys:
        view, frame = self.view, self.view.frame
        last = [("question_mark", "help"), ("q", "quit")]
        if view.is_manual:
            leave = [("m" if frame.mode == Mode.START else "d", "stop"), ("b", "back"), ("t", "exact")]
            return [*self.manual_keys(), *([] if view.cursor.on_actions else leave), *last]
        extra = [
            ("b", "back"),
            ("i", "inspect"),
            ("s", "settings"),
            ("u", "until"),
            ("r", "restart"),
            ("x", "race"),
        ]
        if frame.work:
            return [("f", "stop"), ("t", "exact"), ("v", "shade"), ("c", "curve"), ("i", "inspect"), *last]
        play = ("space", "pause" if frame.playing else "play")
        if frame.scenario.recorded:
            steps = [("n", "step"), ("e", "episode"), ("b", "back"), ("f", "to the end")]
            return [play, *steps, ("g", "go to"), ("i", "inspect"), ("r", "restart"), *last]
        return [
            play,
            ("n", "step"),
            ("e", "episode"),
            ("f", "fast"),
            ("m", "manual"),
            ("t", "exact"),
            *extra,
            *last,
        ]

    def adjusted(self, view: LabView) -> LabView:
        frame = view.frame
        exact_answer = view.exact_answer if view.exact_answer and view.exact_answer.fits(frame) else None
        is_asked = view.reveal or view.shading == Shading.ERROR or self.stage.shows_curve
        is_cheap = view.model.pair_count <= _SOLVED_UNASKED_PAIRS
        if not self._may_solve or (frame.scenario.recorded and not frame.scenario.document):
            exact_answer = None
        elif is_cheap or is_asked:
            self.solver.ask(frame)
        else:
            exact_answer = None
        # A note is worked out afresh only as the run grows, so that it can be read.
        episodes = exact_answer.episodes if exact_answer else frame.scene.finished
        lost_answer = exact_answer is None and self.view.exact_answer is not None
        is_new = lost_answer or frame.method != self.view.frame.method
        if is_new or not self._advised_at <= episodes <= 1.2 * self._advised_at:
            self._advised_at = episodes if exact_answer or not is_cheap else -1
            self._advice = None if frame.scenario.recorded else _advice_for(frame, exact_answer)
        note = ""
        if found := self._advice:
            note = f"{found.problem}. {'Press a for' if found.options else 'Try'} {found.cure}."
        return replace(view, exact_answer=exact_answer, note=note)

    def _judge(self, exact_answer: ExactAnswer) -> None:
        if self.view.frame.work and self.view.exact_answer:  # the next frame is near: draw both at once
            self.view = replace(self.view, exact_answer=exact_answer)
        else:
            self.look(exact_answer=exact_answer)

    # Keys

    def action_speed(self, by: int) -> None:
        def shift(lab: Lab) -> int:
            lab.shift_speed(by)
            return lab.pace.level

        self.send(shift, self._remember_speed)

    def _remember_speed(self, level: int) -> None:
        self.app.preferences.speed = level
        self.run_worker(partial(save_preferences, speed=self.app.preferences.speed), thread=True)

    def leave(self) -> None:
        if self.view.frame.work:
            self.send(Lab.pause)
        elif self.view.is_manual:
            self.send(lambda lab: lab.set_mode(Mode.WATCH))
        else:
            super().leave()

    def action_mode(self, name: str) -> None:
        self.send(lambda lab: lab.set_mode(Mode.WATCH if lab.mode == name else Mode(name)))

    def _has_model(self) -> bool:
        scenario = self.view.frame.scenario
        if scenario.recorded and not scenario.document:
            self.app.warn("A recording has no model to be exact about. Replay it with --scenario for that.")
            return False
        return True

    def action_reveal(self) -> None:
        if self._has_model():
            self.look(reveal=not self.view.reveal)

    def action_shade(self) -> None:
        order = list(Shading)
        if self.stage.world.picture.has_shading:
            self.look(shading=order[(order.index(self.view.shading) + 1) % len(order)])
        else:
            self.app.warn("This world is drawn as a tree, which has no cells to shade.")

    def action_swap(self) -> None:
        if self._has_model():
            self.stage.swap()
            self.look()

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
        self.set_timer(_SECONDS_TO_SHOW, self.warm_up)

    def action_until(self) -> None:
        from mctui.ui.dialogs.basic import MenuDialog

        model = self.view.model
        state = int(model.pair_state[self.cursor_pair()])
        choices: list[tuple[str, goals.Maker]] = [
            ("an arrow flips, anywhere", goals.flip),
            (f"the arrow flips in {model.states[state]}", partial(goals.flip, state=state)),
            ("every pair has been tried", goals.all_tried),
            ("the policy is optimal", goals.optimal),
        ]

        def run(make: goals.Maker | None) -> None:
            if make and (make is not goals.optimal or self._has_model()):
                # An edit of the file may just have taken the state away.
                self.send(
                    lambda lab: lab.run_until(make(lab.learner)) if lab.learner.model is model else None
                )

        self.app.push_screen(MenuDialog("Run until", choices), run)
        self.set_timer(_SECONDS_TO_SHOW, self.warm_up)

    def action_inspect(self) -> None:
        self.opened(self.cursor_pair())

    def opened(self, pair: int) -> None:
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

        frame = self.view.frame
        self.app.push_screen(SettingsDialog(frame.scenario, frame.method, frame.seed), apply)

    def action_take_advice(self) -> None:
        if self._advice is None or not (options := self._advice.options):
            self.app.warn("There is no advice to follow now. It appears under the episode, when needed.")
            return

        def apply(lab: Lab) -> None:
            was_moving = lab.playing or lab.is_working
            lab.change(lab.learner.method.replace(options), lab.learner.seed)
            lab.playing = was_moving

        self.send(apply)

    def action_race(self) -> None:
        from mctui.ui.compare.screen import RaceScreen

        frame = self.view.frame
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

    def action_files(self, job: str) -> None:
        getattr(self.files, job)()

    def action_next_scenario(self) -> None:
        name = self.view.frame.scenario.name
        self.app.open_source(
            BUNDLED[(BUNDLED.index(name) + 1) % len(BUNDLED) if name in BUNDLED else 0], True
        )


def _advice_for(frame: Frame, exact_answer: ExactAnswer | None) -> Advice | None:
    """Judged by what has happened since the settings last changed."""
    tables, exact = (
        (exact_answer.tables, exact_answer.assessment) if exact_answer else (frame.scene.tables, None)
    )
    episodes = frame.scene.finished - max(frame.changes, default=0)
    return advice(tables, episodes, 0 if frame.changes else frame.cut, exact)
