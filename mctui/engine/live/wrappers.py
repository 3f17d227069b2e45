"""Leaves out the wrappers of `gymnasium.make` that only check, which can take a tenth of a step's time."""

from typing import Any

_ONLY_CHECKING = ("OrderEnforcing", "PassiveEnvChecker")


def without_checks(instance: Any) -> Any:
    """The same environment under the same time limit. One with any other wrapper outermost stays as it is."""
    if _is_gymnasiums(instance, *_ONLY_CHECKING):
        return without_checks(instance.env)
    if _is_gymnasiums(instance, "TimeLimit") and (inner := without_checks(instance.env)) is not instance.env:
        return type(instance)(inner, instance._max_episode_steps)
    return instance


def _is_gymnasiums(layer: Any, *names: str) -> bool:
    kind = type(layer)
    is_named = kind.__name__ in names and kind.__module__.startswith("gymnasium.wrappers")
    return is_named and not vars(layer).keys() & {"step", "reset", "render"}
