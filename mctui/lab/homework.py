"""`mctui.estimate` and `mctui.check`, for episodes as lists of steps, as typed text or in a file."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from mctui.engine import estimate as engine
from mctui.engine.estimate import Estimate
from mctui.engine.recorded import Recorded
from mctui.errors import InputError, quoted
from mctui.files.answers import read_answers
from mctui.files.episodes import load_episodes, parse_episodes
from mctui.lab.mistakes import Verdict, check_answers

Source = str | os.PathLike[str] | Recorded | Iterable[Iterable[Sequence[Any]]]


def estimate(
    episodes: Source,
    *,
    gamma: float | str = 1,
    visits: str = "first",
    step_size: float | str = "mean",
    initial_q: float | str | None = None,
    layout: str | None = None,
) -> Estimate:
    """Q, N, V and the greedy policy from episodes: lists of `(state, action, reward)`, text, or a Path."""
    if isinstance(episodes, os.PathLike):
        episodes = load_episodes(episodes, layout)
    elif isinstance(episodes, str):
        if os.path.isfile(episodes):  # noqa: PTH113 (never raises)
            raise InputError(f"a string holds the episodes. For the file, give Path({quoted(episodes)}).")
        episodes = parse_episodes(episodes, layout)
    elif hasattr(episodes, "to_csv"):  # a pandas table of steps
        episodes = parse_episodes(episodes.to_csv(index=False))
    return engine.estimate(episodes, gamma=gamma, visits=visits, step_size=step_size, initial_q=initial_q)


def check(episodes: Source, answers: object, **options: Any) -> Verdict:
    """Compare your own Q or V with what the episodes give, and name the mistake if they differ.

    `answers` is a dictionary, an array, text such as `A=1/2, B=-3`, or a Path. Options are as for `estimate`.
    """
    result = estimate(episodes, **options)
    given = Path(answers) if isinstance(answers, os.PathLike) else answers
    return check_answers(result, read_answers(given, result))
