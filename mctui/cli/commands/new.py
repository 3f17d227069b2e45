"""`mctui new`: write a scenario file to edit."""

import shlex
from argparse import ArgumentParser, Namespace
from pathlib import Path

from mctui.cli import options
from mctui.cli.output import say
from mctui.errors import InputError
from mctui.formats.disk import refuse_to_replace, write_text


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", type=Path, help="the .toml file to write")
    origin = parser.add_mutually_exclusive_group()
    origin.add_argument(
        "--kind", default="table", help="table (the default), grid, racetrack, blackjack, easy21 or gymnasium"
    )
    origin.add_argument(
        "--from",
        dest="source",
        metavar="SCENARIO",
        help="copy a bundled scenario, or convert an imported model",
    )
    options.add_force(parser)


def run(args: Namespace) -> None:
    from mctui.storage.loading import load
    from mctui.worlds.exporters.scenario_file import as_toml, template

    path = args.file if args.file.suffix or args.file.is_dir() else Path(f"{args.file}.toml")
    over = refuse_to_replace(path, args.force)
    if path.suffix.lower() != ".toml":
        raise InputError(f"{path}: a scenario file is TOML. End its name in .toml.")
    write_text(
        path, template(args.kind.lower()) if args.source is None else as_toml(load(args.source)), over=over
    )
    say(f"Wrote {path}. Edit it, then watch it learn with: mctui {shlex.quote(str(path))}")
