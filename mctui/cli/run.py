"""`mctui run`: learn without a screen."""

from argparse import ArgumentParser, Namespace
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from mctui.cli import options
from mctui.cli.main import INTERRUPTED
from mctui.cli.output import progress, say
from mctui.errors import InputError
from mctui.interrupts import interruption
from mctui.notation import brief, counted

if TYPE_CHECKING:
    from mctui.engine.agent import Agent
    from mctui.engine.truth import Assessment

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
    from mctui.files.saved import write_saved

    scenario = load(args.scenario)
    agent = Agent(scenario, args.seed, **options.method_options(args))
    episodes = scenario.episodes if args.episodes is None else read_episodes(args.episodes)
    _check_paths(args, scenario.path if scenario.saved else None)

    finished = _learn(agent, episodes, args.log)
    if not finished:
        say(f"Stopped after {counted(agent.episodes, 'episode')}.")
    try:
        if args.save:
            write_saved(args.save, scenario, agent.saved_run())
    finally:  # a full disk must not cost the result as well
        _print(agent, args)
    return 0 if finished else INTERRUPTED


def _check_paths(args: Namespace, continued: Path | None) -> None:
    from mctui.files.disk import refuse_to_replace
    from mctui.files.saved import check_saved_path

    if args.save:
        is_continued = continued is not None and args.save.resolve() == continued.resolve()
        check_saved_path(args.save, args.force or is_continued)
    if args.log:
        refuse_to_replace(args.log, args.force)
    if args.save and args.log and args.save.resolve() == args.log.resolve():
        raise InputError(f"--save and --log both name {args.log}. Give each its own file.")


def _learn(agent: "Agent", episodes: int, log_path: Path | None) -> bool:
    """Returns whether it got through all the episodes."""
    from mctui.engine.agent import BATCH_STEPS
    from mctui.files.disk import replacing
    from mctui.files.step_log import StepLog

    first, last, onward = agent.episodes, agent.episodes + episodes, agent.onward()
    with interruption() as stop, progress(episodes, "episodes") as report, ExitStack() as stack:
        log = StepLog(stack.enter_context(replacing(log_path)), agent.model) if log_path else None
        while agent.episodes < last and not stop.is_set():
            if log:
                log.add(onward.record(last, _LOGGED_STEPS))
            else:
                onward.advance(last, BATCH_STEPS)
            report(agent.episodes - first)
    return agent.episodes == last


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
