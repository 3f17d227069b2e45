"""`mctui quiz`: a worksheet, and its key."""

from argparse import ArgumentParser, Namespace

from mctui import schema
from mctui.cli import options
from mctui.cli.commands.estimate import FORMATS, add_algorithm
from mctui.homework.options import ALGORITHMS, OPTIONS


def add_arguments(parser: ArgumentParser) -> None:
    options.add_scenario(parser)
    options.add_seed(parser)
    parser.add_argument("--key", action="store_true", help="add the worked answers")
    parser.add_argument("--episodes", metavar="N", default="3", help="how many (default: 3)")
    parser.add_argument("--format", choices=FORMATS, default="text", help="default: text")
    add_algorithm(parser, ALGORITHMS, [name for name in OPTIONS if name not in ("visits", "initial_q")])


def run(args: Namespace) -> int:
    from mctui.engine.agent import read_seed
    from mctui.formats.documents import typeset
    from mctui.homework.worksheet import MOST_EPISODES, make_quiz
    from mctui.storage.loading import load

    count = schema.whole_number(args.episodes, "episodes", 1, MOST_EPISODES)
    quiz = make_quiz(load(args.scenario), read_seed(args.seed), count, options.method_options(args))
    blocks: list[typeset.Block] = [typeset.Heading(quiz.title), quiz.questions(), quiz.episodes()]
    if args.format == "text":  # as remarks, so that `mctui estimate` can read the worksheet itself
        blocks[:2] = ["\n".join(f"# {line}" for line in [quiz.title, *quiz.questions().splitlines()])]
    print(typeset.FORMATS[args.format](blocks + (quiz.key() if args.key else [])))
    return 0
