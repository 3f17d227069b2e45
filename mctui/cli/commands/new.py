"""`mctui new`: write a scenario file to edit."""

import os
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from mctui.cli import options
from mctui.cli.commands.estimate import add_layout
from mctui.cli.output import say
from mctui.errors import InputError, within
from mctui.formats.disk import refuse_to_replace, write_text
from mctui.shells import command_line

if TYPE_CHECKING:
    from mctui.engine.scenario import Scenario
    from mctui.episodes.recorded import Recorded

_ONLY_FOR_EPISODES = "--layout and --gamma are for --from with recorded episodes. Leave them out."


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", type=Path, help="the .toml file to write")
    origin = parser.add_mutually_exclusive_group()
    origin.add_argument(
        "--kind", default="table", help="table (the default), grid, racetrack, blackjack, easy21 or gymnasium"
    )
    origin.add_argument(
        "--from",
        dest="source",
        metavar="SOURCE",
        help="copy a bundled scenario, convert an imported model, or estimate the model of recorded episodes",
    )
    add_layout(parser)
    parser.add_argument("--gamma", metavar="X", help="for episodes: the discount (default: their own, or 1)")
    options.add_force(parser)


def run(args: Namespace) -> None:
    from mctui.worlds.exporters.scenario_file import as_toml, template

    path = args.file if args.file.suffix or args.file.is_dir() else Path(f"{args.file}.toml")
    over = refuse_to_replace(path, args.force)
    if path.suffix.lower() != ".toml":
        raise InputError(f"{path}: a scenario file is TOML. End its name in .toml.")
    if args.source is None and (args.layout or args.gamma):
        raise InputError(_ONLY_FOR_EPISODES)
    write_text(
        path, template(args.kind.lower()) if args.source is None else as_toml(_source(args)), over=over
    )
    say(f"Wrote {path}. Edit it, then watch it learn with: {command_line('mctui', str(path))}")


def _source(args: Namespace) -> "Scenario":
    """A file may be a world or episodes. A table with a row for each outcome can be read as either."""
    from mctui.episodes.reading import load_episodes
    from mctui.formats.sheets import find_columns
    from mctui.storage.loading import load
    from mctui.worlds.importers.model_sheet import NAMES

    source, world, problems = args.source, None, []
    is_scenario = source.lower().endswith((".toml", ".toml.txt", ".mctui"))
    is_file = source == "-" or (os.path.exists(source) and not is_scenario)  # noqa: PTH110 (never raises)
    try:
        world = None if source == "-" else load(source)
    except InputError as error:
        if not is_file:
            raise
        problems.append(f"As a world: {error}")
    if world and world.is_live:
        raise InputError(
            f"{source} is a live environment, so it has no table to write. To estimate one, log its episodes "
            "with `mctui run --log FILE`, and give that file to --from."
        )
    if is_file and (world is None or source.lower().endswith((".csv", ".tsv"))):
        try:
            recorded = load_episodes(source, args.layout, loose=True)
        except InputError as error:
            problems.append(f"As episodes: {error}")
        else:
            has_chances = any("probability" in find_columns([it], NAMES) for it in recorded.reading.ignored)
            if not has_chances and (world is None or "episode" in recorded.reading.columns):
                with within(source):
                    return _estimated(recorded, args)
    if world is None:
        raise InputError("\n".join(["the source cannot be read.", *problems]))
    if args.layout or args.gamma:
        raise InputError(_ONLY_FOR_EPISODES)
    return world


def _estimated(recorded: "Recorded", args: Namespace) -> "Scenario":
    from mctui.formats.disk import shown
    from mctui.homework.counted_model import count_model
    from mctui.homework.problem import pose, read_approach
    from mctui.notation import counted
    from mctui.worlds.scenarios import compile_scenario

    problem = pose(recorded, read_approach({"algorithm": "model", "gamma": args.gamma}))
    model = count_model(problem)
    say(f"The model is estimated from {counted(len(recorded), 'step')}. It has only the actions taken.")
    for remark in [*recorded.doubts(loose=True), *problem.notes()]:
        say(remark[0].upper() + remark[1:] if remark[0].isascii() else remark)
    if model.unexplored:
        say(f"These states became ends, as no step leaves them: {', '.join(list(model.unexplored)[:10])}.")
    return compile_scenario(model.as_document(), shown(args.file.stem), None)
