"""Monte Carlo reinforcement learning that you can watch, check and replay."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from mctui.version import __version__ as __version__

if TYPE_CHECKING:
    from mctui.comparisons.runner import compare as compare
    from mctui.errors import InputError as InputError
    from mctui.figures.api import Agent as Agent
    from mctui.figures.api import solve as solve
    from mctui.homework.api import check as check
    from mctui.homework.api import estimate as estimate
    from mctui.homework.api import explain as explain
    from mctui.scoring.api import make_env as make_env
    from mctui.scoring.api import score as score
    from mctui.storage.loading import load as load
    from mctui.storage.saved_runs import save as save

# Imported on first use, so that the command line starts without NumPy.
_HOMES = {
    "Agent": "mctui.figures.api",
    "InputError": "mctui.errors",
    "check": "mctui.homework.api",
    "compare": "mctui.comparisons.runner",
    "estimate": "mctui.homework.api",
    "explain": "mctui.homework.api",
    "load": "mctui.storage.loading",
    "make_env": "mctui.scoring.api",
    "save": "mctui.storage.saved_runs",
    "score": "mctui.scoring.api",
    "solve": "mctui.figures.api",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'mctui' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return [*_HOMES, "__version__"]
