"""`mctui learn [LESSON]`."""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from mctui.cli import options
from mctui.cli.output import require_terminal

if TYPE_CHECKING:
    from mctui.ui.app import MctuiApp


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("lesson", nargs="?", metavar="LESSON", help="a lesson's name or number, or a file")
    parser.add_argument("--check", action="store_true", help="play it without a screen, and print its text")
    options.add_theme(parser)


def run(args: Namespace) -> int:
    from mctui.course.files import open_course_file
    from mctui.errors import InputError

    lesson = None
    if args.lesson is not None:
        from mctui.course.lessons.lesson import prepare

        lesson = prepare(open_course_file("lesson", args.lesson))
    if args.check:
        if lesson is None:
            raise InputError("--check needs a lesson, as in `mctui learn returns --check`.")
        from mctui.course.lessons.transcript import transcript

        print("\n".join(transcript(lesson)))
        return 0
    require_terminal("mctui learn LESSON --check")
    from mctui.ui.app import launch
    from mctui.ui.course.lessons.map import LessonsScreen

    def begin(app: "MctuiApp") -> None:
        app.push_screen(LessonsScreen())
        if lesson:
            from mctui.ui.course.lessons.screen import LessonScreen

            app.push_screen(LessonScreen(lesson))

    return launch(begin, options.theme(args))
