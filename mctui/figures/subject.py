"""What a figure is of: a world's values and a policy, whether they were learned, solved for or handed in."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mctui.engine.agent import Agent
from mctui.engine.method import Method
from mctui.engine.scenario import Scenario
from mctui.engine.solver.assessment import values_name
from mctui.engine.solver.solution import Solution
from mctui.engine.space import Floats, Ints, Mask, Space
from mctui.notation import brief, counted


@dataclass(frozen=True, eq=False)
class Subject:
    title: str
    subtitle: str
    model: Space
    layout: object
    value_name: str
    v: Floats
    q: Floats
    policy: Floats  # each pair's chance. All are 0 in a state that has no action yet.
    is_estimate: bool = False
    is_given: bool = False  # several actions in a state are a mixed policy. Otherwise they tie.
    wrong: Mask | None = None  # by state: the policy takes an action that is not a best one

    @cached_property
    def chosen(self) -> Mask:
        return self.policy > 0

    @cached_property
    def choice_counts(self) -> Ints:
        return self.model.by_state(np.add, self.chosen)

    @cached_property
    def is_mixed(self) -> bool:
        return self.is_given and bool((self.choice_counts > 1).any())

    @cached_property
    def is_even(self) -> bool:
        """Whether the chosen actions of each state all have the same chance."""
        return bool(np.allclose(self.policy, self.model.even_mix(self.chosen), rtol=0, atol=1e-9))

    @cached_property
    def wrong_states(self) -> Ints:
        return np.flatnonzero(self.wrong if self.wrong is not None else [])

    def choices(self, state: int) -> list[int]:
        return [pair for pair in self.model.pairs_of(state) if self.chosen[pair]]


def of_agent(agent: Agent) -> Subject:
    tables, method, scenario = agent.estimates, agent.method, agent.scenario
    has_action = tables.follows_q | (tables.visits > 0) | (not method.is_control)
    return Subject(
        title=scenario.title,
        subtitle=f"{counted(agent.episodes, 'episode')} · {method.summary()} · seed {agent.seed}",
        model=tables.model,
        layout=scenario.layout,
        value_name="estimated value",
        v=tables.shown_v,
        q=tables.shown_q,
        policy=tables.reported_policy * tables.model.by_pair(has_action),
        is_estimate=True,
        is_given=not method.is_control,
    )


def of_solution(scenario: Scenario, question: Method, solution: Solution) -> Subject:
    model = solution.model
    settings = f"ε {brief(question.epsilon)} · " * (question.epsilon > 0) + f"γ {brief(question.gamma, 8)}"
    return Subject(
        title=scenario.title,
        subtitle=f"{values_name(question)} values · {settings}",
        model=model,
        layout=scenario.layout,
        value_name="exact value",
        v=solution.v_array,
        q=solution.q_array,
        policy=model.even_mix(solution.chosen)
        if question.is_control
        else scenario.fixed_policy(question.policy),
        is_given=not question.is_control,
    )
