"""What can go wrong while users' code runs."""

import linecache
import sysconfig
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from mctui.errors import InputError

_OURS = str(Path(__file__).parents[2])
_LIBRARIES = (*(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")), "<frozen")


class EnvironmentFault(InputError):
    """An environment raised an exception, or gave something that cannot be learned from."""


class Waiting(Exception):
    """The environment is still at work in another thread. Nothing is lost: ask again."""


class Forgotten(Exception):
    """The log no longer holds these answers."""


class StartOver(Exception):
    """The episode has left the recorded one, so the environment must run it again from its reset."""


def fault_from(error: BaseException, doing: str) -> EnvironmentFault:
    """The exception with its file and line: the innermost that is the user's own, if there is one."""
    if isinstance(error, SyntaxError) and error.filename and error.lineno:
        places, problem = [(error.filename, error.lineno)], f"{type(error).__name__}: {error.msg}"
    else:
        frames = traceback.walk_tb(error.__traceback__)
        places = [(frame.f_code.co_filename, line) for frame, line in frames]
        places = [place for place in places if not place[0].startswith(_OURS)]
        problem = f"{type(error).__name__}: {str(error)[:1000]}".removesuffix(": ")
    own = [place for place in places if not place[0].startswith(_LIBRARIES)]
    lines = [problem]
    if places:
        file, line = (own or places)[-1]
        code = linecache.getline(file, line).strip()[:200]
        lines = [f"{_short(file)}, line {line}: {problem}", *[f"    {code}"] * bool(code)]
    return EnvironmentFault("\n".join([*lines, f"This happened {doing}."]))


@contextmanager
def users_code(doing: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        raise fault_from(error, doing) from error


def _short(file: str) -> str:
    path = Path(file)
    return str(path.relative_to(Path.cwd())) if path.is_relative_to(Path.cwd()) else file
