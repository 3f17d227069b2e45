"""`mctui run`: learn without a screen."""

from argparse import ArgumentParser, Namespace
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from mctui.cli import options
from mctui.cli.main import INTERRUPTED
from mctui.cli.output import progress, say
from mctui.errors import InputError
from mctui.interrupts import Stop, interruption
from mctui.notation import counted

if TYPE_CHECKING:
    from mctui.engine.agent import Agent
    from mctui.engine.run import Run
    from mctui.formats.disk import Replaceable

_LOGGED_STEPS = 100_000


def add_arguments(parser: ArgumentParser) -> None:
    options.add_scenario(parser)
    parser.add_argument(
        "--episodes",
        metavar="N",
        help="how many, such as 500 or 1e6 (default: the scenario's, or else until little is left to gain)",
    )
    options.add_seed(parser)
    options.add_formats(parser, "json", "csv")
    parser.add_argument(
        "--save", metavar="FILE", type=Path, help="keep the run in a .mctui file, to go on later"
    )
    parser.add_argument("--log", metavar="FILE", type=Path, help="write every step to a CSV file")
    parser.add_argument("--no-exact", action="store_true", help="do not solve for the exact values")
    options.add_plot(parser)
    options.add_force(parser)
    options.add_method_options(parser)


def run(args: Namespace) -> int:
    from mctui.engine.agent import Agent
    from mctui.figures.subject import of_agent
    from mctui.storage.loading import load

    scenario = load(args.scenario)
    agent = Agent(scenario, args.seed, **options.method_options(args))
    # A log of rounds that go on until they settle could fill a disk, so a log needs a count.
    plan = agent.plan_run(scenario.episodes if args.log and args.episodes is None else args.episodes)
    save_over, log_over = _check_paths(args, scenario.path if scenario.saved else None)
    plot = options.plot_file(args, args.save, args.log)

    try:
        with interruption(endings=bool(args.save or args.log)) as stop:
            _learn(agent, plan, stop, args, save_over, log_over)
    except InputError:  # a full disk must not cost the result as well
        _print(agent, args)
        raise
    if not plan.is_done:
        say(f"Stopped after {counted(agent.episodes, 'episode')}.")
    if stop.ending:
        return 128 + stop.ending
    _print(agent, args)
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
        log = None
        if args.log:
            may_change = len(agent.learner.journal()) > len(agent.learner.events)
            may_play_on = bool(agent.learner.rules.play_on or may_change) and has_circles(agent.model)
            log = StepLog(stack.enter_context(replacing(args.log, log_over)), agent.model, may_play_on)
        while not plan.is_done and not stop.is_set():
            if autosave:
                autosave.save_if_due()
            if log:
                log.add(plan.record(_LOGGED_STEPS))
            else:
                plan.advance()
            report(plan.done)


def _print(agent: "Agent", args: Namespace) -> None:
    from mctui.cli import run_report
    from mctui.engine.solver.assessment import Truth
    from mctui.formats import exports

    agent.learner.free_memory()
    truth = Truth(agent.scenario, agent.method)
    exact = None
    try:
        exact = None if args.no_exact else truth.assess(agent.estimates)
    except KeyboardInterrupt:
        say("Stopped solving, so the exact values are left out.")
    if args.json:
        print(
            exports.to_json(exports.run_report(agent.learner, exact) | run_report.remarks(agent, exact)),
            end="",
        )
    elif args.csv:
        print(
            exports.to_csv(exports.table_columns(agent.estimates, agent.learner.standard_errors(), exact)),
            end="",
        )
        if stop := run_report.stop_lines(agent):
            say(stop)
    else:
        print(run_report.readable(agent, exact, truth.name))
