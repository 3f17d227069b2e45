"""`mctui estimate`: values from recorded episodes, their working, and a check of the user's own."""

import os
import sys
import threading
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from mctui.cli import options
from mctui.cli.output import say
from mctui.errors import InputError, within

if TYPE_CHECKING:
    from mctui.homework.checking.result import CheckResult
    from mctui.homework.estimate import Estimate

FORMATS = ("text", "markdown", "latex")
WRONG_ANSWERS = 1
# Nearly any file of this size holds more steps than are learned without Numba.
_LONG_LOG_BYTES = 2**21


def add_episodes(parser: ArgumentParser) -> None:
    parser.add_argument(
        "file", metavar="FILE", help="typed episodes, or a log in CSV, TSV, JSON or JSON Lines"
    )
    parser.add_argument(
        "--layout",
        choices=["sar", "sr", "sars", "sasr"],
        type=str.lower,
        help="the order of state, action, reward and next state in a typed step, where that is unclear",
    )
    options.add_method_options(parser, only=["gamma", "visits", "step_size", "initial_q"])


def add_arguments(parser: ArgumentParser) -> None:
    add_episodes(parser)
    parser.add_argument(
        "--explain", nargs="?", const="text", choices=FORMATS, help="write the worked solution"
    )
    parser.add_argument(
        "--check", metavar="ANSWERS", help="your own values, as 'A=1/2, s0 a1=4.75' or in a CSV or JSON file"
    )
    options.add_formats(parser, "json")
    parser.epilog = "FILE may be - for standard input. Gamma is FILE's own, or 1. Wrong answers exit with 1."


def run(args: Namespace) -> int:
    from mctui.engine.method import Method
    from mctui.episodes.reading import load_episodes
    from mctui.formats.exports import to_json
    from mctui.homework.estimate import estimate_by, method_for

    if args.json and args.explain:
        raise InputError("--json and --explain each print the whole result. Give one of them.")
    given = options.method_options(args)
    Method().replace(given)  # refuses a wrong option before a long log is read
    with _kernel_loading_meanwhile(args.file):
        recorded = load_episodes(args.file, args.layout)
    with within("standard input" if args.file == "-" else args.file):
        method = method_for(recorded, given)
        if args.check is None:  # a check reports a broken chain as its finding
            recorded.require_chain()
    for doubt in recorded.doubts():
        say(f"mctui: {doubt}")
    result = estimate_by(method, recorded)
    check = None if args.check is None else _check(result, args.check)
    if args.json:
        print(to_json(result.as_dict() | ({} if check is None else {"check": check.as_dict()})), end="")
    elif check is not None and recorded.chain_break:
        print(repr(check))
    elif args.explain:
        print(_explained(result, check, args.explain))
    else:
        print(_readable(result) + ("" if check is None else f"\n\n{check.text()}"))
    return 0 if check is None or check.correct else WRONG_ANSWERS


@contextmanager
def _kernel_loading_meanwhile(name: str) -> Iterator[None]:
    from mctui.engine.given_episodes import load_kernel
    from mctui.engine.method import Method

    if not os.path.isfile(name) or Path(name).stat().st_size < _LONG_LOG_BYTES:  # noqa: PTH113 (never raises)
        yield
        return
    usual = sys.getswitchinterval()
    # After each NumPy call the reader waits this long for the interpreter, which the loader holds.
    sys.setswitchinterval(1e-4)
    loader = threading.Thread(target=load_kernel, args=[Method()])
    loader.start()
    try:
        yield
    finally:
        loader.join()
        sys.setswitchinterval(usual)


def _check(result: "Estimate", answers: str) -> "CheckResult":
    from mctui.homework.answers.matching import read_answers
    from mctui.homework.checking.result import check_answers

    is_file = os.path.exists(answers) or answers.lower().endswith((".csv", ".tsv", ".json", ".txt"))  # noqa: PTH110
    with within("--check"):
        return check_answers(result, read_answers(Path(answers) if is_file else answers, result))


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
    if pairs := result.by_pair:
        parts.append(pair_table(pairs.model, pairs.chosen, {"Q": pairs.q_array, "N": pairs.n_array}))
    states = result.recorded.states
    rows = [
        [it, fitted(result.v[it], 12, decimals=4), f"{result.state_n[it]:,}"] for it in states[:MOST_ROWS]
    ]
    more = f"\n… and {len(states) - len(rows):,} more states, which --json lists." * (len(states) > len(rows))
    parts.append(aligned([["state", "V", "N"], *rows]) + more)
    return "\n\n".join(parts)
