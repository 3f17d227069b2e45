"""`mctui play [LEVEL]`."""

import math
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from mctui.cli.output import require_terminal
from mctui.errors import InputError
from mctui.notation import brief, counted

if TYPE_CHECKING:
    from mctui.course.game.level import Level
    from mctui.ui.app import MctuiApp


def add_arguments(parser: ArgumentParser) -> None:
    what = "a level's name or number, a world's code such as 3-K7QF, or a file"
    parser.add_argument("level", nargs="?", metavar="LEVEL", help=what)
    parser.add_argument("--seed", help="deal the first round the same way for everyone, as practice")
    parser.add_argument("--check", action="store_true", help="read it without a screen, and print its scores")


def run(args: Namespace) -> int:
    if args.level is None and (args.check or args.seed is not None):
        raise InputError("this option needs a level, as in `mctui play breadcrumbs --check`.")
    level = None if args.level is None else _deal(args.level, args.seed)
    if level and args.check:
        _describe(level)
        return 0
    require_terminal("mctui play LEVEL --check")
    from mctui.ui.app import launch
    from mctui.ui.course.game.map import LevelsScreen

    def begin(app: "MctuiApp") -> None:
        app.push_screen(LevelsScreen())
        if level:
            from mctui.ui.course.game.screen import LevelScreen

            app.push_screen(LevelScreen(level, is_practice=args.seed is not None))

    return launch(begin)


def _deal(name: str, seed: str | None) -> "Level":
    from mctui.course.files import open_course_file
    from mctui.course.game import wilds
    from mctui.course.game.level import deal
    from mctui.engine.agent import read_seed

    return deal(
        wilds.wild_world(name) if wilds.is_code(name) else open_course_file("level", name), read_seed(seed)
    )


def _describe(level: "Level") -> None:
    from mctui.course.game.running_level import RunningLevel

    idle = RunningLevel(level).hand_in()
    if max(level.game.stars, default=-math.inf) > idle.par + 1e-9:
        raise InputError(
            f"{level.file.name}: [game]: stars asks for more than par, {brief(idle.par)}. Lower it."
        )
    print(f"{level.file.title}: {counted(idle.score.unspent, 'episode')} to spend")
    for count, least in enumerate(level.game.stars, 1):
        print(f"{counted(count, 'star')} from {brief(least)}")
    print(f"3 stars at par, {brief(idle.par)}")
    print(f"before any episode the policy is worth {brief(idle.value)}")
