"""Any scenario as a Gymnasium environment, for users to train their own agents on."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Discrete

from mctui.engine.model import END
from mctui.engine.scenario import Scenario
from mctui.engine.views import array_places
from mctui.errors import InputError, quoted
from mctui.worlds.grid import FLOOR, START, GridLayout


class ScenarioEnv(gymnasium.Env[Any, Any]):
    """Observations and actions are the row and the column of `np.asarray(agent.q)`.

    Attributes:
        scenario: The world.
        state_names: The name of each observation, or None for a number not in use. The last is "end".
        action_names: The name of each action.
    """

    metadata = {"render_modes": ["ansi"], "render_fps": 4}

    def __init__(self, scenario: Scenario, render_mode: str | None = None) -> None:
        if render_mode not in (None, "ansi"):
            raise InputError(f'render_mode must be None or "ansi", not {quoted(render_mode)}.')
        self.scenario, self.render_mode = scenario, render_mode
        model = self._model = scenario.model
        rows, columns = array_places(model.states), array_places(model.actions)
        self._observations = [*rows.tolist(), int(rows.max()) + 1]  # END is the last
        self._pair_columns = columns[model.pair_action]
        self.observation_space, self.action_space = Discrete(rows.max() + 2), Discrete(columns.max() + 1)
        self.state_names = _by_number(self._observations, [*model.states, "end"])
        self.action_names = _by_number(columns.tolist(), model.actions)
        self._penalty = min(float(model.reward.min()), 0.0)

        # A start that ends at once, such as a natural in blackjack, has no step to give its reward with.
        start = model.start_outcomes
        self._start_chances = np.cumsum(model.chance[start] * (model.next_state[start] != END))
        self._state: int | None = None
        self._choices: dict[int, tuple[dict[int, int], Any]] = {
            END: ({}, np.zeros(len(self.action_names), np.int8))
        }

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[int, dict[str, Any]]:
        """Begin an episode. `options={"state": ...}` gives an exploring start, by observation or by name."""
        super().reset(seed=seed)
        model, start = self._model, (options or {}).get("state")
        if start is None:
            self._state = int(model.next_state[model.start_outcomes][self._draw(self._start_chances)])
        else:
            is_observation = isinstance(start, int | np.integer) and self.observation_space.contains(start)
            self._state = model.find_state(self.state_names[start] if is_observation else start)
        return self._observations[self._state], self._info(self._state)

    def step(self, action: int) -> tuple[int, float, bool, bool, dict[str, Any]]:
        """An action that the state lacks leaves the agent in place, for the world's lowest reward or 0."""
        model, state = self._model, self._state
        if state is None or state == END:
            raise gymnasium.error.ResetNeeded("No episode is under way. Call reset() first.")
        pair = self._choices[state][0].get(action.item() if hasattr(action, "item") else action)
        if pair is None:
            if not self.action_space.contains(action):
                raise InputError(
                    f"the action must be from 0 to {len(self.action_names) - 1}, not {quoted(action)}."
                )
            return self._observations[state], self._penalty, False, False, self._info(state)
        first, end = model.first_outcome[pair : pair + 2].tolist()
        outcome = first + (self._draw(model.chance[first:end].cumsum()) if end > first + 1 else 0)
        reward, noise = model.reward.item(outcome), model.noise.item(outcome)
        self._state = state = model.next_state.item(outcome)
        reward += noise and self.np_random.normal(0, noise)
        return self._observations[state], reward, state == END, False, self._info(state)

    def render(self) -> Any:
        """The map with an @ for the agent, or else the state's name."""
        layout, state = self.scenario.layout, self._state
        if self.render_mode is None or state is None:
            return None
        if not isinstance(layout, GridLayout):
            return f"{self.state_names[self._observations[state]]}\n"
        marks = np.where(layout.marks == START, FLOOR, layout.marks)
        if state != END:
            marks[layout.place_of(state)] = "@"
        return "".join(f"{''.join(row)}\n" for row in marks.tolist())

    def _draw(self, cumulative: Any) -> int:
        return int(cumulative.searchsorted(self.np_random.random() * cumulative[-1], side="right"))

    def _info(self, state: int) -> dict[str, Any]:
        if state not in self._choices:
            pairs, mask = self._model.pairs_of(state), np.zeros(len(self.action_names), np.int8)
            columns = self._pair_columns[pairs.start : pairs.stop]
            mask[columns] = 1
            self._choices[state] = dict(zip(columns.tolist(), pairs, strict=True)), mask
        return {"action_mask": self._choices[state][1].copy()}


def _by_number(numbers: list[int], names: list[str]) -> list[str | None]:
    named = dict(zip(numbers, names, strict=True))
    return [named.get(number) for number in range(max(numbers) + 1)]
