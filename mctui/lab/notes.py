"""One line about a known trouble that the tables show, with the setting that would help."""

import math

import numpy as np

from mctui.lab.frame import Frame
from mctui.lab.oracle import Verdict
from mctui.notation import brief, counted

_ENOUGH_EPISODES = 50
_ENOUGH_RETURNS = 30


def note(frame: Frame, verdict: Verdict | None) -> str:
    if frame.scene.finished < _ENOUGH_EPISODES or frame.scenario.recorded:
        return ""
    found = _starved(frame) or _often_cut(frame)
    if verdict is not None and frame.method.is_control:
        found = found or _held_down(verdict) or _stale(verdict)
    return found


def _starved(frame: Frame) -> str:
    tables, method = frame.scene.tables, frame.method
    if method.starts != "scenario" or method.epsilon or method.temperature or not method.is_control:
        return ""
    busy = tables.model.by_pair(tables.visits >= _ENOUGH_RETURNS)
    starved = int(np.count_nonzero(busy & (tables.n_array == 0)))
    return f"{counted(starved, 'action')} starved of returns: set epsilon, or starts to random." * bool(
        starved
    )


def _often_cut(frame: Frame) -> str:
    share, method = frame.cut / frame.scene.finished, frame.method
    if share < 0.25:
        return ""
    circles = not method.epsilon and not method.temperature
    advice = "a little epsilon breaks circles" if circles else "raise max_steps"
    return f"{min(share, 1):.0%} of episodes were cut at the cap: {advice}."


def _held_down(verdict: Verdict) -> str:
    method, exact = verdict.tables.method, verdict.assessment
    soft, best = exact.values.start_value, exact.optimal_value
    if not method.learns_exploration or not math.isfinite(best - soft) or best - soft <= 0.02 * abs(best):
        return ""
    cause = "ε" if method.epsilon else "Softmax"
    return (
        f"{cause} holds the start's value at {brief(soft, 3)}, not {brief(best, 3)}: set decay or off_policy."
    )


def _stale(verdict: Verdict) -> str:
    """Old returns from worse policies show as estimates that lie low together, while arrows stay wrong."""
    tables, exact = verdict.tables, verdict.assessment
    if tables.method.step_size != "mean" or tables.method.off_policy or exact.right.all():
        return ""
    errors = (tables.q_array - exact.values.q_array)[tables.n_array >= _ENOUGH_RETURNS]
    errors = errors[np.isfinite(errors) & (np.abs(errors) > 1e-9)]
    if len(errors) < 10 or np.mean(errors < 0) < 0.9:
        return ""
    return "Stale returns from old policies hold Q down: set step_size to adaptive."
