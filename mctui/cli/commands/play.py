"""`mctui play [WHAT]`."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from mctui.cli import options
from mctui.cli.output import require_terminal
from mctui.errors import InputError

if TYPE_CHECKING:
    from mctui.course.files import CourseFile
    from mctui.course.puzzles.puzzle import Puzzle
    from mctui.ui.app import MctuiApp
    from mctui.ui.screen import BaseScreen


def add_arguments(parser: ArgumentParser) -> None:
    what = "a puzzle or a level by name or number, daily, a day, a code such as P3-K7QF, or a file"
    parser.add_argument("level", nargs="?", metavar="LEVEL", help=what)
    parser.add_argument("--seed", help="give everyone the same first round of a level, as practice")
    parser.add_argument(
        "--check",
        action="store_true",
        help="check it without a screen, and print the best possible result (par)",
    )
    options.add_theme(parser)


def run(args: Namespace) -> int:
    if args.level is None:
        if args.check or args.seed is not None:
            raise InputError("this option needs a level, as in `mctui play breadcrumbs --check`.")
        return _open(args, None)
    from mctui.course.games import open_game
    from mctui.course.puzzles.puzzle import Puzzle

    game = open_game(args.level)
    return _run_puzzle(game, args) if isinstance(game, Puzzle) else _run_level(game, args)


def _run_puzzle(puzzle: "Puzzle", args: Namespace) -> int:
    if args.seed is not None:
        raise InputError("a puzzle has no chance in it, and is the same for everyone. Leave out --seed.")
    if args.check:
        from mctui.course.puzzles.report import report

        return _print(report(puzzle))
    from mctui.ui.course.puzzles.screen import PuzzleScreen

    return _open(args, lambda: PuzzleScreen(puzzle))


def _run_level(file: "CourseFile", args: Namespace) -> int:
    from mctui.course.game.level import deal
    from mctui.engine.agent import read_seed

    level = deal(file, read_seed(args.seed))
    if args.check:
        from mctui.course.game.report import report

        return _print(report(level))
    from mctui.ui.course.game.screen import LevelScreen

    return _open(args, lambda: LevelScreen(level, is_practice=args.seed is not None))


def _print(lines: Iterable[str]) -> int:
    print("\n".join(lines))
    return 0


def _open(args: Namespace, make_screen: "Callable[[], BaseScreen] | None") -> int:
    require_terminal("mctui play LEVEL --check")
    from mctui.ui.app import launch
    from mctui.ui.course.game.map import LevelsScreen

    def begin(app: "MctuiApp") -> None:
        app.push_screen(LevelsScreen())
        if make_screen:
            app.push_screen(make_screen())

    return launch(begin, options.theme(args))
