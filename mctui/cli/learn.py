"""`mctui learn [LESSON]`."""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from mctui.cli.output import require_terminal

if TYPE_CHECKING:
    from mctui.ui.app import MctuiApp


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("lesson", nargs="?", metavar="LESSON", help="a lesson's name or number, or a file")
    parser.add_argument("--check", action="store_true", help="play it without a screen, and print its text")


def run(args: Namespace) -> int:
    from mctui.errors import InputError
    from mctui.files.chapters import open_chapter

    lesson = None
    if args.lesson is not None:
        from mctui.lab.play.lesson import prepare

        lesson = prepare(open_chapter("lesson", args.lesson))
    if args.check:
        if lesson is None:
            raise InputError("--check needs a lesson, as in `mctui learn returns --check`.")
        from mctui.lab.play.transcript import transcript

        print("\n".join(transcript(lesson)))
        return 0
    require_terminal("mctui learn LESSON --check")
    from mctui.ui.app import launch
    from mctui.ui.play.lessons import LessonsScreen

    def begin(app: "MctuiApp") -> None:
        app.push_screen(LessonsScreen())
        if lesson:
            from mctui.ui.play.lesson_screen import LessonScreen

            app.push_screen(LessonScreen(lesson))

    return launch(begin)
