"""`mctui score`: how good a Q table or a policy from another program is."""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from mctui.cli import options

if TYPE_CHECKING:
    from mctui.scoring.result import Score

_MARK = "✗"


def add_arguments(parser: ArgumentParser) -> None:
    options.add_scenario(parser)
    parser.add_argument(
        "file",
        metavar="FILE",
        help="a Q table or a policy, as .csv, .json, .npy, or a function in a .py file",
    )
    parser.add_argument("--gamma", metavar="X", help="the discount, from 0 to 1 (default: the scenario's)")
    parser.add_argument(
        "--kind", choices=["q", "policy"], help="whether FILE holds Q values or a policy (default: detect it)"
    )
    options.add_formats(parser, "json")
    options.add_plot(parser, "the policy, its values and its wrong states")
    options.add_force(parser)


def run(args: Namespace) -> None:
    from mctui.formats.exports import to_json
    from mctui.scoring.api import score
    from mctui.storage.loading import load

    plot = options.plot_file(args)
    result = score(load(args.scenario), args.file, args.gamma, kind=args.kind)
    if args.json:
        print(to_json(result.as_dict()), end="")
    else:
        _print_readable(result)
    if plot:
        plot.save(result.subject())


def _print_readable(result: "Score") -> None:
    import re

    from rich.console import Console
    from rich.text import Text

    from mctui.cli.tables import policy_pictures
    from mctui.errors import printable

    pictures = policy_pictures(result.scenario, result.chosen, result.is_wrong, result.mixed_policy)
    parts = [Text(result.heading, "bold"), Text(result.summary)]
    for picture in pictures:
        parts.append(Text(picture))
        parts[-1].highlight_regex(re.compile(rf"\S*{_MARK}\S*"), "bold red")
    if pictures and result.is_wrong.any():
        parts[-1].append(f"\n{_MARK} marks where the action is not a best one.")
    parts += [Text(result.listing), Text(printable("\n".join(result.notes)), "dim")]
    console = Console()
    with console.capture() as shown:
        console.print(Text("\n\n").join(filter(None, parts)), soft_wrap=True)
    print(shown.get(), end="")
