"""`mctui compare`: find out which method is better, over many runs."""

import math
import sys
import textwrap
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from mctui.cli import options
from mctui.cli.main import INTERRUPTED
from mctui.cli.output import progress, say, users_prints
from mctui.interrupts import interruption
from mctui.notation import brief

if TYPE_CHECKING:
    from mctui.comparisons.comparison import Comparison

_COLOURS = ("blue", "red", "green", "magenta", "yellow", "cyan")
_PLOT_WIDTH, _PLOT_HEIGHT = 100, 13


def add_arguments(parser: ArgumentParser) -> None:
    options.add_scenario(parser)
    parser.add_argument(
        "--vary",
        metavar="NAME=A,B",
        action="append",
        default=[],
        help="a method option or gamma, and the values to try. Repeat it to try all combinations",
    )
    parser.add_argument("--seeds", metavar="N", help="how many runs of each variant (default: 20)")
    parser.add_argument(
        "--seed", metavar="N", help="the first seed; the others follow it (default: a random seed)"
    )
    parser.add_argument(
        "--episodes", metavar="N", help="how many episodes in each run (default: the scenario's)"
    )
    parser.add_argument("--jobs", metavar="N", help="how many cores to use (default: all)")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster instead")
    options.add_formats(parser, "json", "csv")
    options.add_plot(parser, "the curves")
    options.add_force(parser)
    options.add_environment(parser)
    options.add_method_options(parser)


def run(args: Namespace) -> int:
    from mctui.comparisons.plan import make_plan, read_vary
    from mctui.comparisons.runner import ComparisonRunner
    from mctui.figures.files import PlotFile

    vary, fixed = read_vary(args.vary), options.method_options(args)
    plan = make_plan(options.open_scenario(args), vary, args.seeds, args.seed, args.episodes, fixed)
    plot = PlotFile(args.plot, args.force, needs_matplotlib=True) if args.plot else None
    with interruption() as stop, users_prints(), progress(plan.runs, "runs") as report:
        comparison = ComparisonRunner(plan).run(stop, report, args.jobs, args.scheduler)
    if not comparison.complete:
        say(f"Stopped after {comparison.finished:,} of {plan.runs:,} runs. {comparison.failure}".strip())
    if comparison.finished:
        _print(comparison, args)
        if plot:
            plot.save_figure(comparison.figure())
    return 0 if comparison.complete else 1 if comparison.failure else INTERRUPTED


def _print(comparison: "Comparison", args: Namespace) -> None:
    from mctui.formats import exports

    if args.json:
        print(exports.to_json(comparison.as_dict()), end="")
    elif args.csv:
        print(exports.to_csv(comparison.columns()), end="")
    else:
        _print_readable(comparison)


def _style(variant: int) -> str:
    return _COLOURS[variant % len(_COLOURS)] if variant >= 0 else ""


def _print_readable(comparison: "Comparison") -> None:
    from rich.cells import cell_len
    from rich.console import Console
    from rich.text import Text

    from mctui.comparisons.summary import shared_method, table, table_key
    from mctui.formats.charts.text_chart import LETTERS, Series, chart
    from mctui.text_tables import aligned

    console, results, measure = Console(), comparison.variants, comparison.main_measure
    parts = [Text.assemble((comparison.heading, "bold"), "\n", shared_method(results))]
    goal = comparison.optimal_value if measure.key == "policy_value" else math.nan
    means = [Series(result.episodes, result.band(measure).mean) for result in results]
    width = min(console.width, _PLOT_WIDTH)
    if drawn := chart(means, width, _PLOT_HEIGHT, goal=goal):
        picture = Text("\n").join(Text.assemble(*((it, _style(at)) for it, at in line)) for line in drawn)
        key = f" (⋯ optimum {brief(goal)})" if math.isfinite(goal) else ""
        parts.append(Text.assemble((measure.title, "bold"), f", mean by episodes{key}\n", picture))

    cells = table(results)
    blocks = [aligned(cells)]
    if console.is_terminal and max(map(cell_len, blocks[0].split("\n"))) + 2 > console.width:
        blocks = [aligned([row[:3] for row in cells]), aligned([row[:1] + row[3:] for row in cells])]
    lines = []
    for header, *rows in (block.split("\n") for block in blocks):
        lines.append(Text(f"  {header}", "bold"))
        lines += [Text.assemble((LETTERS[at], f"bold {_style(at)}"), " ", row) for at, row in enumerate(rows)]

    def paragraph(text: str, style: str = "", indent: str = "") -> Text:
        room = console.width if console.is_terminal else sys.maxsize
        return Text(textwrap.fill(text, room, initial_indent=indent, subsequent_indent=2 * indent), style)

    summary = [
        paragraph(comparison.verdict, "bold"),
        *(paragraph(line, indent="  ") for line in comparison.details),
        *map(paragraph, comparison.caveats),
    ]
    key = textwrap.fill(" ".join(table_key(results)), width)
    parts += [Text("\n").join([*lines, Text(key, "dim")]), Text("\n").join(filter(None, summary))]
    with console.capture() as shown:
        console.print(Text("\n\n").join(filter(None, parts)), soft_wrap=True)
    print(shown.get(), end="")
