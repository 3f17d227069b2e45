"""`mctui.estimate`, `explain` and `check`, for episodes as lists of steps, as typed text or in a file."""

import os
import warnings
from collections.abc import Iterable
from typing import Any

from mctui.engine.scenario import Scenario
from mctui.episodes.reading import episodes_from, load_episodes, parse_episodes
from mctui.episodes.recorded import Recorded
from mctui.errors import InputError, quoted
from mctui.formats.documents.typeset import Document
from mctui.homework.checking.result import CheckResult, check_answers
from mctui.homework.estimate import Estimate, estimate_for
from mctui.homework.problem import Problem, pose, read_approach
from mctui.homework.worked_solution import worked_solution
from mctui.storage.loading import load

Source = str | os.PathLike[str] | Recorded | Iterable[Any]


def estimate(
    episodes: Source,
    *,
    algorithm: str = "monte-carlo",
    gamma: float | str | None = None,
    step_size: float | str | None = None,
    initial_q: float | str | None = None,
    initial: object = None,
    visits: str | None = None,
    order: str | None = None,
    n_steps: int | None = None,
    lambda_: float | None = None,
    traces: str | None = None,
    epsilon: float | None = None,
    actions: str | Iterable[object] | None = None,
    scenario: Scenario | str | os.PathLike[str] | None = None,
    layout: str | None = None,
) -> Estimate:
    """Estimates Q, V and the greedy policy from recorded episodes.

    Args:
        episodes: Typed text, the Path of a file, a pandas table, or a list of steps for each episode.
            A step is `(state, action, reward)`, and may go on with the next state and an end flag.
        algorithm: "monte-carlo", "td", "sarsa", "expected-sarsa", "q-learning", "batch-td" or "model".
        gamma: The discount. By default the one stated with the episodes, else the scenario's, else 1.
        step_size: A number up to 1, "mean" or "adaptive". Monte Carlo's default is "mean"; TD has none.
        initial_q: The value that every estimate starts from.
        initial: A starting table, in any form that `check` takes answers in.
        visits: Which visits Monte Carlo counts: "first" (the default), "every" or "start".
        order: The order of Monte Carlo's updates: "backward" (the default) or "forward".
        n_steps: How many rewards td or sarsa adds up before it uses an estimate.
        lambda_: How far td or sarsa passes each error back, from 0 to 1.
        traces: With `lambda_`, "accumulating" (the default) or "replacing".
        epsilon: The exploration of the policy over which expected-sarsa averages.
        actions: The list of actions that every state has, or "seen" for only those taken in each state.
        scenario: A world that gives each state's actions, or its name or path.
        layout: The order of a step's parts where that is unclear, such as "sar", "sars" or "sasr".

    Raises:
        InputError: If the episodes or an option cannot be read.
    """
    problem = _problem(**locals())
    problem.require_chain()
    return estimate_for(problem)


def explain(episodes: Source, **options: Any) -> Document:
    """The worked solution, step by step. Print it, show it in a notebook, or take `markdown()` or `latex()`.

    Args:
        episodes: As for `estimate`.
        **options: Those of `estimate`.
    """
    return Document(worked_solution(estimate_for(_problem(episodes, **options))))


def check(episodes: Source, answers: object, **options: Any) -> CheckResult:
    """Compares your own Q or V with what the episodes give, and names the mistake if they differ.

    Args:
        episodes: As for `estimate`.
        answers: A dictionary, an array, a pandas table, text such as `A=1/2, B=-3`, or the Path of a file.
        **options: Those of `estimate`.

    Returns:
        A result that is true if all the answers are right. Print it to see why not.
    """
    return check_answers(estimate_for(_problem(episodes, **options)), answers)


def _problem(
    episodes: Source,
    layout: str | None = None,
    initial: object = None,
    actions: str | Iterable[object] | None = None,
    scenario: Scenario | str | os.PathLike[str] | None = None,
    **options: object,
) -> Problem:
    approach = read_approach(options)
    recorded = _read(episodes, layout, approach.is_one_step)
    world = scenario if scenario is None or isinstance(scenario, Scenario) else load(scenario)
    problem = pose(recorded, approach, initial, actions, world)
    for doubt in problem.doubts(is_text=isinstance(episodes, str | os.PathLike)):
        warnings.warn(doubt, stacklevel=3)
    return problem


def _read(episodes: Source, layout: str | None, loose: bool) -> Recorded:
    if isinstance(episodes, Recorded):
        return episodes
    if isinstance(episodes, os.PathLike):
        return load_episodes(episodes, layout, loose)
    if isinstance(episodes, str):
        if os.path.isfile(episodes):  # noqa: PTH113 (never raises)
            raise InputError(f"a string holds the episodes. For the file, give Path({quoted(episodes)}).")
        return parse_episodes(episodes, layout, loose)
    if hasattr(episodes, "to_csv"):  # a pandas table of steps
        return parse_episodes(episodes.to_csv(index=False))
    return episodes_from(episodes, layout)
