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
from mctui.notation import brief, counted

if TYPE_CHECKING:
    from mctui.engine.agent import Agent
    from mctui.engine.truth import Assessment
    from mctui.files.disk import Replaceable

_LOGGED_STEPS = 100_000


def add_arguments(parser: ArgumentParser) -> None:
    options.add_scenario(parser)
    parser.add_argument(
        "--episodes", metavar="N", help="how many, such as 500 or 1e6 (default: the scenario's)"
    )
    options.add_seed(parser)
    options.add_formats(parser, "json", "csv")
    parser.add_argument(
        "--save", metavar="FILE", type=Path, help="keep the run in a .mctui file, to go on later"
    )
    parser.add_argument("--log", metavar="FILE", type=Path, help="write every step to a CSV file")
    parser.add_argument("--no-exact", action="store_true", help="do not solve for the exact values")
    options.add_force(parser)
    options.add_method_options(parser)


def run(args: Namespace) -> int:
    from mctui.engine.agent import Agent, read_episodes
    from mctui.files.loading import load

    scenario = load(args.scenario)
    agent = Agent(scenario, args.seed, **options.method_options(args))
    episodes = scenario.episodes if args.episodes is None else read_episodes(args.episodes)
    last = agent.episodes + episodes
    save_over, log_over = _check_paths(args, scenario.path if scenario.saved else None)

    try:
        with interruption(endings=bool(args.save or args.log)) as stop:
            _learn(agent, last, stop, args, save_over, log_over)
    except InputError:  # a full disk must not cost the result as well
        _print(agent, args)
        raise
    if agent.episodes < last:
        say(f"Stopped after {counted(agent.episodes, 'episode')}.")
    if stop.ending:
        return 128 + stop.ending
    _print(agent, args)
    return 0 if agent.episodes == last else INTERRUPTED


def _check_paths(args: Namespace, continued: Path | None) -> tuple["Replaceable", "Replaceable"]:
    """Returns what the save and the log may replace."""
    from mctui.files.disk import refuse_to_replace, stamp
    from mctui.files.saved import check_saved_path

    is_continued = bool(args.save and continued and args.save.resolve() == continued.resolve())
    save_over = check_saved_path(args.save, args.force or is_continued) if args.save else None
    log_over = refuse_to_replace(args.log, args.force) if args.log else None
    if args.save and args.log and args.save.resolve() == args.log.resolve():
        raise InputError(f"--save and --log both name {args.log}. Give each its own file.")
    return stamp(args.save) if is_continued and not args.force else save_over, log_over


def _learn(
    agent: "Agent", last: int, stop: Stop, args: Namespace, save_over: "Replaceable", log_over: "Replaceable"
) -> None:
    from mctui.engine.agent import BATCH_STEPS
    from mctui.files.autosave import Autosave
    from mctui.files.disk import replacing
    from mctui.files.step_log import StepLog

    first, onward = agent.episodes, agent.onward()
    with progress(last - first, "episodes") as report, ExitStack() as stack:
        autosave = stack.enter_context(Autosave(agent, args.save, save_over, say)) if args.save else None
        log = StepLog(stack.enter_context(replacing(args.log, log_over)), agent.model) if args.log else None
        while agent.episodes < last and not stop.is_set():
            if autosave:
                autosave.save_if_due()
            if log:
                log.add(onward.record(last, _LOGGED_STEPS))
            else:
                onward.advance(last, BATCH_STEPS)
            report(agent.episodes - first)


def _print(agent: "Agent", args: Namespace) -> None:
    from mctui.engine.truth import Truth
    from mctui.files import exports

    agent.free_memory()
    truth = Truth(agent.scenario, agent.method)
    exact = None
    try:
        exact = None if args.no_exact else truth.assess(agent.estimates)
    except KeyboardInterrupt:
        say("Stopped solving, so the exact values are left out.")
    if args.json:
        print(exports.to_json(exports.run_report(agent, exact)), end="")
    elif args.csv:
        print(exports.to_csv(exports.table_columns(agent.estimates, agent.standard_errors(), exact)), end="")
    else:
        print(_readable(agent, exact, truth.name))


def _readable(agent: "Agent", exact: "Assessment | None", exact_name: str) -> str:
    from mctui.cli.tables import pair_table, pictures
    from mctui.engine.snapshot import Change

    tables = agent.estimates
    counts = f"{counted(agent.episodes, 'episode')}, {counted(agent.steps, 'step')}"
    if agent.cut:
        has_changed = any(isinstance(event, Change) for event in agent.events)
        counts += (
            f", {agent.cut:,} cut at {'the cap' if has_changed else counted(agent.rules.max_steps, 'step')}"
        )
    columns = {
        "Q": tables.q_array,
        "± s.e.": agent.standard_errors(),
        "N": tables.n_array,
        f"exact ({exact_name})": exact.values.q_array if exact else None,
    }
    parts = [
        f"{agent.scenario.title}: {counts}, seed {agent.seed}\n{agent.method.summary()}",
        pair_table(agent.model, tables.chosen, {key: it for key, it in columns.items() if it is not None}),
        *pictures(agent.scenario, tables.chosen, tables.v_array),
    ]
    if exact:
        worth, best = brief(exact.policy_value, 6), brief(exact.optimal_value, 6)
        plainly = ", without exploring," * agent.method.learns_exploration
        verdict = f"From the start this policy{plainly} is worth exactly {worth}; the optimum is {best}."
        if agent.method.is_control:
            verdict += f"\nA best action in {exact.right.sum():,} of {counted(len(exact.right), 'state')}"
            verdict += (
                f", by the {exact_name} values, which allow for the exploring."
                if agent.method.learns_exploration
                else "."
            )
        parts.append(verdict)
    return "\n\n".join(parts)
