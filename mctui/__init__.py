"""Monte Carlo reinforcement learning that you can watch, check and replay."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from mctui.version import __version__ as __version__

if TYPE_CHECKING:
    from mctui.engine.agent import Agent as Agent
    from mctui.engine.compare.race import compare as compare
    from mctui.engine.solver import solve as solve
    from mctui.errors import InputError as InputError
    from mctui.files.loading import load as load
    from mctui.files.saved import save as save
    from mctui.lab.homework import check as check
    from mctui.lab.homework import estimate as estimate

# Imported on first use, so that the command line starts without NumPy.
_HOMES = {
    "Agent": "mctui.engine.agent",
    "InputError": "mctui.errors",
    "check": "mctui.lab.homework",
    "compare": "mctui.engine.compare.race",
    "estimate": "mctui.lab.homework",
    "load": "mctui.files.loading",
    "save": "mctui.files.saved",
    "solve": "mctui.engine.solver",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'mctui' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return [*_HOMES, "__version__"]
