"""What a little seeded random play shows of an environment, before a run begins."""

import math
import random
from collections.abc import Iterator, Sequence
from itertools import count, islice, pairwise
from typing import Any

import numpy as np

from mctui import limits, schema
from mctui.engine.live.bins import Bins, numbers_in
from mctui.engine.live.environment import Environment
from mctui.engine.live.faults import EnvironmentFault
from mctui.engine.live.observations import own_copy
from mctui.errors import InputError, quoted, within
from mctui.notation import counted

_MEASURED_STEPS = 3000
_TAIL = 0.025  # the share of the observations that lie beyond each end of a measured range
_LONGEST_EPISODE, _HOLDING = 500, 0.95
_TRIED_STATES, _SEARCHED_STEPS = 6, 40


class RandomPlay:
    """Observations without end. Those that end an episode are left out, as they are no states."""

    def __init__(self, environment: Environment, holding: float = 0) -> None:
        """`holding` is the chance that a step repeats the action before."""
        self._environment, self._holding = environment, holding
        self.has_ended = False  # some episode has, and not by a time limit

    def __iter__(self) -> Iterator[Any]:
        environment, chance = self._environment, random.Random(0)
        for seed in count():
            observation, share = environment.reset(seed=seed), None
            for _ in range(_LONGEST_EPISODE):
                yield observation
                actions = environment.actions_in(observation)
                if not self._holding or share is None or chance.random() >= self._holding:
                    share = (chance.randrange(len(actions)) + 0.5) / len(actions)
                answer = environment.step(actions[int(share * len(actions))])
                self.has_ended |= answer.ended
                if answer.ended or answer.truncated:
                    break
                observation = answer.observation


def why_no_exploring_starts(environment: Environment) -> str | None:
    """None if `reset` starts in the state that it is given, and else a remark, which may be empty."""
    if (parameter := environment.start_parameter) is None:
        return ""
    is_named_so = any(word in parameter.name.lower() for word in ("state", "start"))
    remark = f"Episodes begin at the environment's own start, as reset({parameter.name}=...) "
    found = {}
    for observation in islice(RandomPlay(environment), _SEARCHED_STEPS):
        found[environment.key(observation)] = own_copy(observation)
        if len(found) == _TRIED_STATES:
            break
    try:
        missed = {
            key for key, start in [*found.items()] * 3 if environment.key(environment.reset(start)) != key
        }
    except EnvironmentFault as fault:
        return f"{remark}failed on a state: {str(fault).splitlines()[0]}"
    # One that tests `if state` fails on state 0 alone, and is still of use.
    works = len(missed) <= (len(found) > 2) and (len(found) > 1 or is_named_so)
    return None if works else f"{remark}did not begin in the states that it was given."


def read_bins(given: object, environment: Environment) -> Bins:
    """For each number of the observation a count of bins, or their edges. One count is for all."""
    with within("bins"):
        parts = _parts(given)
    first = numbers_in(environment.reset(seed=0))
    if len(parts) == 1 and isinstance(parts[0], int):
        parts *= len(first)
    if len(parts) != len(first):
        raise InputError(
            f"an observation has {counted(len(first), 'number')}, but the bins are for {len(parts)}. "
            f"Give a count for each, as in --bins {','.join('6' * min(len(first), 20))}."
        )
    steps = _MEASURED_STEPS if any(isinstance(part, int) and part > 1 for part in parts) else 1
    seen = [*map(numbers_in, islice(play := RandomPlay(environment), steps))]
    if not play.has_ended:  # random pushes cancel out, and leave a car in its valley. Held ones go farther
        seen = [*map(numbers_in, islice(RandomPlay(environment, _HOLDING), steps))]
    if any(len(row) != len(first) for row in seen) or not np.isfinite(seen).all():
        raise InputError("bins need observations of finite numbers, and equally many in each.")
    columns = np.array(seen, float).T
    edges = (
        _edges(column, part, number) if isinstance(part, int) else part
        for number, (column, part) in enumerate(zip(columns, parts, strict=True), 1)
    )
    return Bins(tuple(edges), all(isinstance(part, int) for part in parts))


def _parts(given: Any) -> list[int | tuple[float, ...]]:
    if isinstance(given, str):
        given = given.strip("[]() ").lower().replace("x", ",").replace(",", " ").split()
    given = given.tolist() if hasattr(given, "tolist") else given
    parts: list[int | tuple[float, ...]] = []
    for part in given if isinstance(given, Sequence) else [given]:
        if not isinstance(part, list | tuple | range | np.ndarray):
            parts.append(schema.whole_number(part, "a count", 1, limits.LIVE_STATES))
            continue
        edges = tuple(schema.number(edge, "an edge") for edge in part if edge not in (math.inf, -math.inf))
        if any(low >= high for low, high in pairwise(edges)):
            raise InputError(f"the edges {quoted(list(edges))} must rise from left to right.")
        parts.append(edges)
    return parts


def _edges(seen: Any, bins: int, number: int) -> tuple[float, ...]:
    """Even bins over the range that was seen. Whole numbers get one each, if there are enough."""
    values = np.unique(seen)
    if bins == 1:
        return ()
    if len(values) == 1:
        raise InputError(
            f"number {number} of the observation was always {values[0]:g} in random play, so its range is "
            "not known. Give it 1 bin, or give its edges in Python."
        )
    if (values == values.round()).all() and values[-1] - values[0] < bins:
        return tuple((values[0] + 0.5 + np.arange(bins - 1)).tolist())
    low, high = np.quantile(seen, [_TAIL, 1 - _TAIL])
    low, high = (low, high) if low < high else (values[0], values[-1])
    if abs(low + high) < 0.25 * (high - low):  # the sign of such a number is often what matters most
        low, high = -(high - low) / 2, (high - low) / 2
    digits = 1 - math.floor(math.log10((high - low) / bins))
    return tuple(round(edge, digits) + 0.0 for edge in np.linspace(low, high, bins + 1)[1:-1].tolist())
