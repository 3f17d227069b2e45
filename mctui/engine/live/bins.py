"""Bins, which turn observations of real numbers into a limited number of states."""

from bisect import bisect
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from mctui.engine.live.faults import EnvironmentFault
from mctui.errors import quoted
from mctui.notation import brief, counted


@dataclass(frozen=True)
class Bins:
    """For each number of an observation, the edges between its bins. The outer bins have no bound."""

    edges: tuple[tuple[float, ...], ...]
    from_counts: bool = False  # only their counts were given, so the ranges were measured in random play

    def state_of(self, observation: Any) -> tuple[int, ...]:
        """The number of the bin that each part falls in, counted from 0."""
        try:  # this runs at every step, so a row of numbers in an array takes the short way
            numbers = observation.tolist()
            total = sum(numbers)
        except (AttributeError, TypeError):
            total = sum(numbers := numbers_in(observation))
        if len(numbers) != len(self.edges) or total != total:  # only NaN differs from itself
            raise EnvironmentFault(
                f"the bins are for {counted(len(self.edges), 'number')}, which the observation "
                f"{quoted(numbers)} does not give."
            )
        return tuple(map(bisect, self.edges, numbers))

    @property
    def counts(self) -> list[int]:
        return [len(edges) + 1 for edges in self.edges]

    def describe(self) -> str:
        source = ", with ranges measured from random play" * self.from_counts
        lines = [f"A state lists the bin of each number of the observation, counted from 0{source}:"]
        for part, edges in enumerate(self.edges, 1):
            shown = [*map(brief, edges)]
            shown = shown if len(shown) <= 9 else [*shown[:3], "…", *shown[-2:]]
            split = f"{len(edges) + 1:,} bins, split at {', '.join(shown)}" if edges else "1 bin, so ignored"
            lines.append(f"  number {part}: {split}")
        return "\n".join(lines)


def numbers_in(observation: Any) -> list[float]:
    """All its numbers in a row. Those of a dictionary come in the order of its sorted keys."""
    if hasattr(observation, "tolist"):
        observation = observation.tolist()
    if isinstance(observation, int | float):
        return [observation]
    if isinstance(observation, Mapping):
        observation = [observation[name] for name in sorted(observation, key=str)]
    if isinstance(observation, str | bytes) or not isinstance(observation, Sequence):
        raise EnvironmentFault(f"bins need numbers, but the observation holds {quoted(observation)}.")
    return [number for part in observation for number in numbers_in(part)]


def needs_bins(observation: Any) -> EnvironmentFault:
    problem = "its states hold real numbers, so almost none occurs twice and a table cannot learn them."
    try:
        count = len(numbers_in(observation))
    except EnvironmentFault:
        return EnvironmentFault(f"{problem} Round them, or give only numbers and split those with --bins.")
    example = ",".join("6" * count) if count <= 8 else "2"
    return EnvironmentFault(
        f"{problem} Say into how many bins to split each number, as in --bins {example} "
        f"(in Python, bins=[{example}])."
    )
