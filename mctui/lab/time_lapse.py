"""A speed that rises steadily, so that a whole run is seen in about twenty seconds."""

import math

from mctui.engine.scenario import Scenario

SECONDS = 20
_FIRST_RATE = 3  # episodes a second
_EPISODES_A_PAIR, _MOST_EPISODES = 1000, 5_000_000


def episodes_to_converge(scenario: Scenario) -> int:
    """The scenario's own count, or else one that grows with the size of its world."""
    if scenario.recorded:
        return len(scenario.opening)
    if scenario.names_episodes or scenario.is_live:
        return scenario.episodes
    return max(scenario.episodes, min(_EPISODES_A_PAIR * scenario.model.pair_count, _MOST_EPISODES))


def ending(episodes: int) -> str:
    return f"The time-lapse ended at episode {episodes:,}."


class TimeLapse:
    """The rate grows in proportion to the episodes played, so each doubling gets the same time on screen."""

    def __init__(self, episodes: int, needed: int) -> None:
        """From `episodes` to those `needed`. A run that has come that far goes on to ten times its length."""
        self.end = needed if episodes < needed else 10 * episodes
        self._growth = 1.0
        for _ in range(40):  # solves: rate(end) / rate(episodes) = exp(growth × SECONDS)
            self._growth = math.log(self.rate(self.end) / self.rate(episodes)) / SECONDS

    def rate(self, episodes: int) -> float:
        """Episodes a second, once so many are finished."""
        return _FIRST_RATE + self._growth * episodes
