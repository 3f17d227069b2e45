"""`mctui.estimate` and `mctui.check`, for episodes as lists of steps, as typed text or in a file."""

import os
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from mctui.episodes.reading import episodes_from, load_episodes, parse_episodes
from mctui.episodes.recorded import Recorded
from mctui.errors import InputError, quoted, unknown
from mctui.homework.answers.matching import read_answers
from mctui.homework.checking.result import CheckResult, check_answers
from mctui.homework.estimate import OPTIONS, Estimate, estimate_by, method_for

Source = str | os.PathLike[str] | Recorded | Iterable[Any]


def estimate(
    episodes: Source,
    *,
    gamma: float | str | None = None,
    visits: str = "first",
    step_size: float | str = "mean",
    initial_q: float | str | None = None,
    layout: str | None = None,
) -> Estimate:
    """Estimates Q, V and the greedy policy from recorded episodes.

    Args:
        episodes: Typed text, the Path of a file, a pandas table, or a list of steps for each episode.
            A step is `(state, action, reward)`, and may go on with the next state and an end flag.
        gamma: The discount. By default the one stated with the episodes, or else 1.
        visits: Which visits count: "first", "every" or "start".
        step_size: "mean" for the average of the returns, "adaptive", or a number up to 1.
        initial_q: The value that every estimate starts from.
        layout: The order of a step's parts where that is unclear: "sar", "sr", "sars" or "sasr".

    Raises:
        InputError: If the episodes or an option cannot be read.
    """
    result = _estimate(episodes, layout, gamma, visits=visits, step_size=step_size, initial_q=initial_q)
    result.recorded.require_chain()
    return result


def check(episodes: Source, answers: object, **options: Any) -> CheckResult:
    """Compares your own Q or V with what the episodes give, and names the mistake if they differ.

    Args:
        episodes: As for `estimate`.
        answers: A dictionary, an array, a pandas table, text such as `A=1/2, B=-3`, or the Path of a file.
        **options: Those of `estimate`.

    Returns:
        A result that is true if all the answers are right. Print it to see why not.
    """
    result = _estimate(episodes, **options)
    given = Path(answers) if isinstance(answers, os.PathLike) else answers
    return check_answers(result, read_answers(given, result))


def _estimate(
    episodes: Source, layout: str | None = None, gamma: object = None, **options: object
) -> Estimate:
    if unknown_options := options.keys() - set(OPTIONS):
        raise unknown("option", min(unknown_options), [*OPTIONS, "layout"])
    recorded = _read(episodes, layout)
    is_text = isinstance(episodes, str | os.PathLike)
    for doubt in recorded.doubts() if is_text else recorded.reading.doubts:
        warnings.warn(doubt, stacklevel=3)
    return estimate_by(
        method_for(recorded, options if gamma is None else options | {"gamma": gamma}), recorded
    )


def _read(episodes: Source, layout: str | None) -> Recorded:
    if isinstance(episodes, Recorded):
        return episodes
    if isinstance(episodes, os.PathLike):
        return load_episodes(episodes, layout)
    if isinstance(episodes, str):
        if os.path.isfile(episodes):  # noqa: PTH113 (never raises)
            raise InputError(f"a string holds the episodes. For the file, give Path({quoted(episodes)}).")
        return parse_episodes(episodes, layout)
    if hasattr(episodes, "to_csv"):  # a pandas table of steps
        return parse_episodes(episodes.to_csv(index=False))
    return episodes_from(episodes, layout)
