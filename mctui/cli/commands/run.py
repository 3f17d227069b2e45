"""`mctui run`: learn without a screen."""

from argparse import ArgumentParser, Namespace
from contextlib import ExitStack, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from mctui.cli import options
from mctui.cli.main import INTERRUPTED
from mctui.cli.output import progress, say, users_prints
from mctui.errors import InputError
from mctui.interrupts import Stop, interruption
from mctui.notation import counted

if TYPE_CHECKING:
    from mctui.engine.agent import Agent
    from mctui.engine.run import Run
    from mctui.episodes.logs.writing import StepLog
    from mctui.formats.disk import Replaceable

_LOGGED_STEPS = 100_000


def add_arguments(parser: ArgumentParser) -> None:
    options.add_scenario(parser)
    parser.add_argument(
        "--episodes",
        metavar="N",
        help="such as 500 or 1e6 (default: the scenario's number, or until the policy stops improving)",
    )
    options.add_seed(parser)
    options.add_formats(parser, "json", "csv")
    parser.add_argument(
        "--save", metavar="FILE", type=Path, help="keep the run in a .mctui file, to go on later"
    )
    parser.add_argument("--log", metavar="FILE", type=Path, help="write every step to a CSV file")
    parser.add_argument(
        "--no-exact",
        action="store_true",
        help="do not compare the result with the exact values (this is faster)",
    )
    options.add_plot(parser)
    options.add_force(parser)
    options.add_environment(parser)
    options.add_method_options(parser)


def run(args: Namespace) -> int:
    from mctui.engine.agent import Agent
    from mctui.figures.subject import of_agent

    scenario = options.open_scenario(args)
    with users_prints():
        agent = Agent(scenario, args.seed, **options.method_options(args))
    # A log of rounds that go on until they settle could fill a disk, so a log needs a count.
    plan = agent.plan_run(scenario.episodes if args.log and args.episodes is None else args.episodes)
    save_over, log_over = _check_paths(args, scenario.path if scenario.saved else None)
    plot = options.plot_file(args, args.save, args.log)

    episodes_before = agent.episodes
    try:
        with interruption(bool(args.save or args.log), agent.learner.is_in_users_code) as stop:
            _learn(agent, plan, stop, args, save_over, log_over)
    except InputError:  # a full disk must not cost the result as well, nor a fault in the user's code
        if agent.episodes > episodes_before or not scenario.is_live:
            _print(agent, args, is_whole=False)
        raise
    if not plan.is_done:
        say(f"Stopped after {counted(agent.episodes, 'episode')}.")
    if stop.ending:
        return 128 + stop.ending
    _print(agent, args, plan.is_done)
    if plot:
        plot.save(of_agent(agent))
    return 0 if plan.is_done else INTERRUPTED


def _check_paths(args: Namespace, continued: Path | None) -> tuple["Replaceable", "Replaceable"]:
    """Returns what the save and the log may replace."""
    from mctui.formats.disk import refuse_to_replace, stamp
    from mctui.storage.saved_runs import check_saved_path

    is_continued = bool(args.save and continued and args.save.resolve() == continued.resolve())
    save_over = check_saved_path(args.save, args.force or is_continued) if args.save else None
    log_over = refuse_to_replace(args.log, args.force) if args.log else None
    if args.save and args.log and args.save.resolve() == args.log.resolve():
        raise InputError(f"--save and --log both name {args.log}. Give each its own file.")
    return stamp(args.save) if is_continued and not args.force else save_over, log_over


def _learn(
    agent: "Agent",
    plan: "Run",
    stop: Stop,
    args: Namespace,
    save_over: "Replaceable",
    log_over: "Replaceable",
) -> None:
    from mctui.engine.live.faults import EnvironmentFault
    from mctui.engine.method.cap import has_circles
    from mctui.episodes.logs.writing import StepLog
    from mctui.formats.disk import replacing
    from mctui.storage.autosave import Autosave

    with (
        progress(plan.size, "episodes" if plan.has_count else "steps at most") as report,
        ExitStack() as stack,
    ):
        autosave = (
            stack.enter_context(Autosave(agent.learner, args.save, save_over, say)) if args.save else None
        )
        log = fault = None
        if args.log:
            may_change = len(agent.learner.journal()) > len(agent.learner.events)
            may_play_on = bool(agent.learner.rules.play_on or may_change)
            may_play_on = may_play_on and (agent.scenario.is_live or has_circles(agent.model))
            log = StepLog(stack.enter_context(replacing(args.log, log_over)), agent.model, may_play_on)
        while not plan.is_done and not stop.is_set():
            if autosave:
                autosave.save_if_due()
            try:
                _learn_a_batch(agent, plan, log, stop)
            except EnvironmentFault as error:  # the log and the save keep the episodes before it
                fault = error
                break
            report(plan.done)
    if fault:
        raise fault


def _learn_a_batch(agent: "Agent", plan: "Run", log: "StepLog | None", stop: Stop) -> None:
    try:
        with users_prints() if agent.scenario.is_live else nullcontext():
            if log is None:
                plan.advance()
                return
            recording = plan.record(_LOGGED_STEPS)
    except KeyboardInterrupt:
        if agent.scenario.is_live and stop.is_set():  # the learner has gone back to its last whole episode
            return
        raise
    log.add(recording)


def _print(agent: "Agent", args: Namespace, is_whole: bool) -> None:
    from mctui.cli import run_report
    from mctui.formats import exports

    agent.learner.free_memory()
    findings = run_report.find_out(agent, not args.no_exact, is_whole)
    exact = findings.exact
    if args.json:
        report = exports.run_report(agent.learner, exact) | run_report.remarks(agent, findings)
        print(exports.to_json(report), end="")
    elif args.csv:
        print(
            exports.to_csv(exports.table_columns(agent.estimates, agent.learner.standard_errors(), exact)),
            end="",
        )
        if stop := run_report.stop_lines(agent):
            say(stop)
    else:
        print(run_report.readable(agent, findings))
