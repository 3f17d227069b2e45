"""The `mctui` command. Each module in `commands` has `add_arguments(parser)` and `run(args)`.

Those modules import the engine inside `run`, so that `--help` and the home screen need not wait for it.
"""

import argparse
import gc
import io
import os
import re
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Any, NoReturn

from mctui.errors import InputError, nearest, printable
from mctui.shells import is_closed_pipe, is_piped_on_windows, spell_signs_in_ascii
from mctui.version import __version__

COMMANDS = {
    "list": "list the scenarios (worlds) that come with mctui",
    "run": "learn a scenario without a screen, and print the tables",
    "solve": "print a scenario's exact values",
    "score": "find the exact value and the wrong states of your own Q table or policy",
    "estimate": "calculate Q from given episodes, explain each step, or check your answers",
    "replay": "animate recorded episodes in the lab",
    "compare": "find out which method is better, over many runs",
    "quiz": "make a worksheet of short episodes, or one for each student",
    "mark": "mark the sheets of a class",
    "new": "write an example scenario file for you to edit",
    "learn": "take the lessons",
    "play": "play the game",
}
BAD_INPUT, INTERRUPTED, CLOSED_PIPE = 2, 130, 141


class _Parser(argparse.ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        super().__init__(allow_abbrev=False, **settings)
        # argparse would take -1e3 and -1/2 for options.
        self._negative_number_matcher = re.compile(r"-\.?\d")

    def error(self, message: str) -> NoReturn:
        flags = [word.partition("=")[0] for word in message.split() if word.startswith("--")]
        known = [flag[2:] for flag in self._option_string_actions if flag.startswith("--")]
        meant = nearest(flags[0][2:], known) if message.startswith("unrecognized") and flags else None
        hint = f"Did you mean --{meant}?" if meant else f"See `{self.prog} --help`."
        raise InputError(f"{message}. {hint}")


def _front_parser() -> _Parser:
    commands = "\n".join(f"  {name:<10}{summary}" for name, summary in COMMANDS.items())
    parser = _Parser(
        prog="mctui",
        usage="mctui [SCENARIO ...] [options]\n       mctui COMMAND ...",
        description="A lab and game for Monte Carlo reinforcement learning.\n"
        "`mctui` opens the home screen, and `mctui maze` shows an agent learn that world."
        f"\n\ncommands:\n{commands}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"mctui {__version__}")
    return parser


def _dispatch(arguments: list[str]) -> int:
    if arguments and arguments[0] in COMMANDS:
        name = arguments.pop(0)
        summary = COMMANDS[name]
        description = f"{summary[0].upper()}{summary[1:]}."
        parser = _Parser(prog=f"mctui {name}", description=description)
    else:
        name, parser = "lab", _front_parser()
    command = import_module(f"mctui.cli.commands.{name}")
    command.add_arguments(parser)
    args = parser.parse_intermixed_args(arguments) if name == "lab" else parser.parse_args(arguments)
    is_data = any(getattr(args, flag, False) for flag in ("json", "csv"))
    if is_piped_on_windows(sys.stdout) and not is_data:
        spell_signs_in_ascii(sys.stdout)
    status: int | None = command.run(args)
    sys.stdout.flush()
    return status or 0


def main(arguments: Sequence[str] | None = None) -> int:
    # Arrows and users' names must survive a pipe on Windows, or the C locale.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    # BLAS threads take long to start, and spin while they wait; nothing here gains from them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Importing makes many objects and no garbage, so looking for cycles meanwhile only costs time.
    gc.set_threshold(300_000, 20, 100)
    try:
        return _dispatch(list(sys.argv[1:] if arguments is None else arguments))
    except InputError as error:
        print(f"mctui: {printable(str(error))}", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED
    except (MemoryError, OSError) as error:
        if is_closed_pipe(error):
            # Python flushes once more on its way out, and would complain again.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return CLOSED_PIPE
        print(f"mctui: {getattr(error, 'strerror', None) or 'there is not enough memory'}.", file=sys.stderr)
        return 1
