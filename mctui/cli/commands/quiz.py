"""`mctui quiz`: a worksheet and its key, or a different sheet for each student of a class."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from mctui import schema
from mctui.cli import options
from mctui.cli.commands.estimate import FORMATS, add_algorithm
from mctui.errors import InputError, printable
from mctui.homework.options import ALGORITHMS, OPTIONS
from mctui.shells import spell_signs_in_ascii


def add_arguments(parser: ArgumentParser) -> None:
    options.add_scenario(parser)
    options.add_seed(parser)
    parser.add_argument("--key", action="store_true", help="add the worked answers")
    parser.add_argument("--episodes", metavar="N", default="3", help="how many (default: 3)")
    parser.add_argument("--format", choices=FORMATS, default="text", help="default: text")
    add_algorithm(parser, ALGORITHMS, [name for name in OPTIONS if name not in ("visits", "initial_q")])
    group = parser.add_argument_group("a class", "`mctui mark` marks these sheets.")
    group.add_argument(
        "--roster", metavar="CSV", type=Path, help="make a different sheet for each name in it"
    )
    group.add_argument("--out", metavar="DIR", type=Path, help="the folder for the sheets and their keys")
    group.add_argument(
        "--world-rewards",
        action="store_true",
        help="keep the world's rewards, though answers may then repeat",
    )
    options.add_force(parser)


def run(args: Namespace) -> int:
    from mctui.engine.agent import read_seed
    from mctui.formats.documents import typeset
    from mctui.homework.worksheet import MOST_EPISODES, make_quiz
    from mctui.storage.loading import load

    count = schema.whole_number(args.episodes, "episodes", 1, MOST_EPISODES)
    if args.roster or args.out or args.world_rewards:
        return _run_for_class(args, count)
    quiz = make_quiz(load(args.scenario), read_seed(args.seed), count, options.method_options(args))
    blocks: list[typeset.Block] = [typeset.Heading(quiz.title), quiz.questions(), quiz.episodes()]
    if args.format == "text":  # as remarks, so that `mctui estimate` can read the worksheet itself
        blocks[:2] = ["\n".join(f"# {line}" for line in [quiz.title, *quiz.questions().splitlines()])]
        if not sys.stdout.isatty():
            spell_signs_in_ascii(sys.stdout)
    print(typeset.FORMATS[args.format](blocks + (quiz.key() if args.key else [])))
    return 0


def _run_for_class(args: Namespace, episodes: int) -> int:
    import secrets

    from mctui.engine.agent import read_seed
    from mctui.homework.marking import class_folder
    from mctui.homework.marking.roster import read_roster
    from mctui.notation import counted
    from mctui.storage.loading import load

    if not (args.roster and args.out):
        raise InputError("sheets for a class need both --roster, a CSV of names, and --out, a folder.")
    if args.format != "text":
        raise InputError("a class fills its sheets in as text. Leave out --format.")
    class_folder.check_free(args.out, args.force)
    names, given = read_roster(args.roster), options.method_options(args)
    # A student could try all the small seeds.
    seed = secrets.randbits(63) if args.seed is None else read_seed(args.seed)
    record = class_folder.make_class(
        load(args.scenario), names, seed, episodes, given, not args.world_rewards
    )
    class_folder.save_class(record, args.out)

    first = record.students[0]
    steps = counted(sum(len(walk.steps) for walk in first.episodes), "step")
    lines = [
        f"Wrote {counted(len(names), 'sheet')} in {args.out / class_folder.SHEETS}, "
        f"each with {steps} and {counted(len(first.blanks), 'blank')}.",
        *["The world's rewards were varied, so that answers differ from sheet to sheet."]
        * (not args.world_rewards),
        f"Hand out only those. The keys are in {args.out / class_folder.KEYS}, and `mctui mark` needs "
        f"{args.out / class_folder.RECORD}.",
    ]
    print(printable("\n".join(lines)))
    return 0
