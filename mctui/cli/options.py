"""Arguments that several commands share."""

from argparse import ArgumentParser, Namespace
from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING

from mctui.cli.output import users_prints
from mctui.engine.method import options
from mctui.errors import InputError, within

if TYPE_CHECKING:
    from mctui.engine.scenario import Scenario
    from mctui.figures.files import PlotFile
    from mctui.lab.pace import ChosenSpeed


def add_scenario(parser: ArgumentParser, several: bool = False) -> None:
    parser.add_argument(
        "scenario",
        metavar="SCENARIO",
        nargs="*" if several else None,
        help="a name from `mctui list`, a scenario file, a model to import or a saved run"
        + ". Give several to show them in turn, with pagedown" * several,
    )


def add_environment(parser: ArgumentParser) -> None:
    group = parser.add_argument_group(
        "live environments",
        "SCENARIO may also be env.py, env.py:Name or gym:ID. Naming a file runs its code.",
    )
    group.add_argument(
        "--bins", metavar="N,N", help="split each number of an observation into so many bins, as in 3,3,6,6"
    )
    group.add_argument("--env", metavar="FILE", help="the environment in which to go on with a saved run")


def open_scenario(args: Namespace, source: str | None = None) -> "Scenario":
    """For a command that has `add_environment`. Give `source` where there are several."""
    from mctui.storage.loading import load

    with users_prints():
        return load(args.scenario if source is None else source, bins=args.bins, env=args.env)


def add_seed(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--seed", metavar="N", help="the same seed gives the same run (default: a random seed)"
    )


def add_theme(parser: ArgumentParser) -> None:
    parser.add_argument("--theme", metavar="NAME", help="dark, light, or another theme such as nord")


def theme(args: Namespace) -> str | None:
    if args.theme is None:
        return None
    from mctui.ui.base_app import read_theme

    return read_theme(args.theme)


def add_speed(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--speed",
        help="time-lapse (a whole run in 20 seconds), full, or a rate such as 4steps or 100episodes",
    )


def speed(args: Namespace) -> "ChosenSpeed | None":
    if args.speed is None:
        return None
    from mctui.lab.pace import read_speed

    with within("--speed"):
        return read_speed(args.speed)


def add_force(parser: ArgumentParser) -> None:
    parser.add_argument("--force", action="store_true", help="replace files that exist")


def add_plot(parser: ArgumentParser, what: str = "the values and the policy") -> None:
    parser.add_argument("--plot", metavar="FILE", type=Path, help=f"draw {what} to a .png, .svg or .pdf file")


def plot_file(args: Namespace, *others: Path | None) -> "PlotFile | None":
    """Checks --plot before any long work. `others` are the other files that the command writes."""
    if not args.plot:
        return None
    from mctui.figures.files import PlotFile

    if any(other and other.resolve() == args.plot.resolve() for other in others):
        raise InputError(f"--plot and another option both name {args.plot}. Give each its own file.")
    return PlotFile(args.plot, args.force)


def add_formats(parser: ArgumentParser, *formats: str) -> None:
    """Flags such as --json and --csv, of which one may be given."""
    group = parser.add_mutually_exclusive_group()
    for name in formats:
        group.add_argument(f"--{name}", action="store_true", help=f"print {name.upper()}")


def add_method_options(parser: ArgumentParser, only: Collection[str] | None = None) -> None:
    group = parser.add_argument_group("method", None if only else "These override the scenario's own.")
    for option in options():
        if only is None or option.name in only:
            group.add_argument(option.flag, metavar="X", help=f"{option.meaning} X is {option.allowed}.")


def method_options(args: Namespace) -> dict[str, str]:
    """The method options that were given, as typed."""
    given = {option.name: getattr(args, option.name, None) for option in options()}
    return {name: value for name, value in given.items() if value is not None}
