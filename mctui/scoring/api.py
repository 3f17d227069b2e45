"""`mctui.score` and `mctui.make_env`: train an agent of your own on a scenario, and see how good it is."""

from functools import partial
from typing import TYPE_CHECKING, Any

from mctui import schema
from mctui.engine.scenario import Scenario
from mctui.errors import InputError, quoted, unknown
from mctui.homework.answers.forms import from_text
from mctui.scoring.result import Score
from mctui.worlds.user_tables.names import WorldNames
from mctui.worlds.user_tables.reading import TableReader
from mctui.worlds.user_tables.table import Kind

if TYPE_CHECKING:
    from mctui.worlds.exporters.environment import ScenarioEnv


def score(
    scenario: Scenario, q_or_policy: Any, gamma: float | str | None = None, *, kind: Kind = None
) -> Score:
    """Work out exactly how good a Q table or a policy is, and where it goes wrong.

    Args:
        scenario: The world, from `mctui.load`.
        q_or_policy: A dictionary, an array, a function of the state, an agent, or the path of a file. Arrays
            number states and actions as `np.asarray(agent.q)` does.
        gamma: The discount. The default is the scenario's.
        kind: `"q"` or `"policy"`. By default, numbers that sum to 1 in every state are a policy's chances.

    Returns:
        The score. A Q table is judged by its greedy policy, with ties shared evenly.
    """
    _require_scenario(scenario)
    if kind not in (None, "q", "policy"):
        raise unknown("kind", kind, ["q", "policy"])
    discount = scenario.gamma if gamma is None else schema.number(gamma, "gamma", 0, 1)
    names = WorldNames(scenario.model, scenario.layout, scenario.document)
    reader = TableReader(names, kind, read_typed=partial(_read_answers, actions=scenario.model.actions))
    return Score(scenario, discount, reader.read(q_or_policy))


def make_env(scenario: Scenario, render_mode: str | None = None) -> "ScenarioEnv":
    """The scenario as a Gymnasium environment. It has no time limit, and gives rewards undiscounted.

    Args:
        scenario: The world, from `mctui.load`.
        render_mode: `"ansi"` makes `render` return text.

    Returns:
        An environment that numbers states and actions as `np.asarray(agent.q)` does. The end is one more
        observation, after the last state. `info["action_mask"]` marks the actions that a state has.
    """
    _require_scenario(scenario)
    try:
        from mctui.worlds.exporters.environment import ScenarioEnv
    except ImportError:
        raise InputError("this needs Gymnasium. Install it with `pip install gymnasium`.") from None
    return ScenarioEnv(scenario, render_mode)


def _require_scenario(scenario: object) -> None:
    if not isinstance(scenario, Scenario):
        raise InputError(f"expected a scenario, not {quoted(scenario)}. Get one from mctui.load().")


def _read_answers(text: str, actions: list[str]) -> dict[str, float]:
    """Values as they are typed for homework."""
    given = from_text(text, actions)[0]
    values = {one.name: one.value for one in given if one.table != "v"}
    return values or {one.name: one.value for one in given}
