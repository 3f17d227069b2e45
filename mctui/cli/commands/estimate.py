"""`mctui estimate`: values from recorded episodes, their working, and a check of the user's own."""

import os
import sys
import threading
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from mctui.cli import options
from mctui.cli.output import say
from mctui.errors import InputError, within
from mctui.homework.options import ALGORITHMS, COUNTING, OPTIONS

if TYPE_CHECKING:
    from mctui.homework.checking.result import CheckResult
    from mctui.homework.counted_model import CountedModel
    from mctui.homework.estimate import Estimate
    from mctui.homework.problem import Approach

FORMATS = ("text", "markdown", "latex")
WRONG_ANSWERS = 1
# Nearly any file of this size holds more steps than are learned without Numba.
_LONG_LOG_BYTES = 2**21


def add_layout(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--layout",
        choices=["sar", "sr", "sars", "sasr", "srs", "sarsa"],
        type=str.lower,
        help="the order of state, action, reward and next state in a typed step, where that is unclear",
    )


def add_episodes(parser: ArgumentParser, algorithms: Sequence[str]) -> None:
    parser.add_argument(
        "file", metavar="FILE", help="typed episodes, or a log in CSV, TSV, JSON or JSON Lines"
    )
    add_layout(parser)
    parser.add_argument(
        "--actions",
        metavar="LIST",
        help="the actions of every state, such as up,down; or seen, for those in the episodes",
    )
    parser.add_argument(
        "--scenario",
        metavar="SCENARIO",
        help="the episodes' world: it gives the actions and gamma, and each step is checked",
    )
    add_algorithm(parser, algorithms, OPTIONS)


def add_algorithm(parser: ArgumentParser, algorithms: Sequence[str], names: Sequence[str]) -> None:
    parser.add_argument(
        "--algorithm", metavar="NAME", help=f"{', '.join(algorithms)}. The first is the default."
    )
    options.add_method_options(parser, only=[name for name in names if name != "algorithm"])


def add_arguments(parser: ArgumentParser) -> None:
    add_episodes(parser, ALGORITHMS)
    parser.add_argument(
        "--initial", metavar="ANSWERS", help="the table to start from, in any form that --check takes"
    )
    parser.add_argument(
        "--explain", nargs="?", const="text", choices=FORMATS, help="write the worked solution"
    )
    parser.add_argument(
        "--check", metavar="ANSWERS", help="your own values, as 'A=1/2, s0 a1=4.75' or in a CSV or JSON file"
    )
    options.add_formats(parser, "json")
    parser.epilog = "FILE may be - for standard input. Gamma is FILE's own, or 1. Wrong answers exit with 1."


def run(args: Namespace) -> int:
    from mctui.episodes.reading import load_episodes
    from mctui.formats.exports import to_json
    from mctui.homework.estimate import estimate_for
    from mctui.homework.problem import pose, read_approach

    if args.json and args.explain:
        raise InputError("--json and --explain each print the whole result. Give one of them.")
    approach = read_approach(options.method_options(args))  # refuses a wrong option before a long log is read
    with _kernel_loading_meanwhile(args.file, approach):
        recorded = load_episodes(args.file, args.layout, approach.is_one_step)
    world = fit = None
    if args.scenario:
        from mctui.scoring.logs import fit_of_log
        from mctui.storage.loading import load

        world = load(args.scenario)
        fit = fit_of_log(world, recorded)
        if args.explain or (args.json and fit.impossible):
            say("\n".join(fit.lines()))
        elif not args.json:
            print(*fit.lines(), sep="\n", end="\n\n")
    with within("standard input" if args.file == "-" else args.file):
        problem = pose(recorded, approach, args.initial and _file_or_text(args.initial), args.actions, world)
        if args.check is None:  # a check reports a broken chain as its finding
            problem.require_chain()
    for doubt in problem.doubts():
        say(f"mctui: {doubt}")
    result = estimate_for(problem)
    check = None if args.check is None else _check(result, args.check)
    if args.json:
        extras = {"check": check, "fit": fit}
        print(
            to_json(result.as_dict() | {key: it.as_dict() for key, it in extras.items() if it is not None}),
            end="",
        )
    elif check is not None and problem.is_broken:
        print(repr(check))
    elif args.explain:
        print(_explained(result, check, args.explain))
    else:
        print(_readable(result) + ("" if check is None else f"\n\n{check.text()}"))
    return 0 if check is None or check.correct else WRONG_ANSWERS


@contextmanager
def _kernel_loading_meanwhile(name: str, approach: "Approach") -> Iterator[None]:
    from mctui.engine.given_episodes import load_kernel
    from mctui.engine.method import Method

    is_long = os.path.isfile(name) and Path(name).stat().st_size >= _LONG_LOG_BYTES  # noqa: PTH113 (never raises)
    if not is_long or approach.algorithm in COUNTING:
        yield
        return
    usual = sys.getswitchinterval()
    # After each NumPy call the reader waits this long for the interpreter, which the loader holds.
    sys.setswitchinterval(1e-4)
    loader = threading.Thread(target=load_kernel, args=[Method().replace(approach.options)])
    loader.start()
    try:
        yield
    finally:
        loader.join()
        sys.setswitchinterval(usual)


def _file_or_text(values: str) -> Path | str:
    is_file = os.path.exists(values) or values.lower().endswith((".csv", ".tsv", ".json", ".txt", ".npy"))  # noqa: PTH110
    return Path(values) if is_file else values


def _check(result: "Estimate", answers: str) -> "CheckResult":
    from mctui.homework.checking.result import check_answers

    with within("--check"):
        return check_answers(result, _file_or_text(answers))


def _explained(result: "Estimate", check: "CheckResult | None", form: str) -> str:
    from mctui.formats.documents import typeset
    from mctui.homework.worked_solution import worked_solution

    marked = [] if check is None else [typeset.Heading("Your answers"), check.text()]
    heading, *solution = worked_solution(result)
    notes = ["\n".join(result.notes())] * bool(result.notes())
    return typeset.FORMATS[form]([heading, *notes, *solution, *marked])  # type: ignore[list-item]


def _readable(result: "Estimate") -> str:
    from mctui.cli.tables import MOST_ROWS, pair_table
    from mctui.notation import fitted
    from mctui.text_tables import aligned

    parts = ["\n".join([result.summary(), *result.notes()])]
    if result.counted:
        parts.append(_counts(result.counted))
    if pairs := result.by_pair:
        parts.append(pair_table(pairs.model, pairs.chosen, {"Q": pairs.q_array, "N": pairs.n_array}))
    states = result.by_state.model.states
    rows = [
        [it, fitted(result.v[it], 12, decimals=4), f"{result.state_n[it]:,}"] for it in states[:MOST_ROWS]
    ]
    more = f"\n… and {len(states) - len(rows):,} more states, which --json lists." * (len(states) > len(rows))
    parts.append(aligned([["state", "V", "N"], *rows]) + more)
    return "\n\n".join(parts)


def _counts(counted: "CountedModel") -> str:
    from mctui.cli.tables import MOST_ROWS
    from mctui.notation import fitted
    from mctui.text_tables import aligned

    if len(counted.n) > MOST_ROWS:
        return f"The estimated model has {len(counted.n):,} outcomes, which --json lists."
    rows = [
        [
            *(name * (at == 0) for name in (state, action) if name),
            it.to,
            f"{it.n:,}",
            fitted(it.p, 12, 4),
            fitted(it.reward, 12, 4),
        ]
        for state, action, outcomes in counted.rows()
        for at, it in enumerate(outcomes)
    ]
    names = ["state", *["action"] * any(counted.space.actions), "next"]
    return aligned([[*names, "times", "chance", "reward"], *rows], left=len(names))
