"""`mctui.Agent` and `mctui.solve`: those of the engine, which knows of no pictures, with figures added."""

from dataclasses import dataclass, fields
from functools import wraps
from typing import Any

from mctui.engine import agent
from mctui.engine.method import Method
from mctui.engine.scenario import Scenario
from mctui.engine.solver import solution
from mctui.figures.files import Pictured
from mctui.figures.subject import Subject, of_agent, of_solution


class Agent(agent.Agent, Pictured):
    __doc__ = agent.Agent.__doc__

    def subject(self) -> Subject:
        return of_agent(self)


@dataclass(frozen=True, eq=False, repr=False)
class Solution(solution.Solution, Pictured):
    scenario: Scenario
    question: Method

    def subject(self) -> Subject:
        return of_solution(self.scenario, self.question, self)


@wraps(solution.solve, assigned=["__doc__"])
def solve(scenario: Scenario, **options: Any) -> Solution:
    if isinstance(scenario, Scenario):  # anything else is refused below
        scenario, named = scenario.with_policies(options)
        options.update(named)
    found = solution.solve(scenario, **options)
    parts = {field.name: getattr(found, field.name) for field in fields(found)}
    return Solution(**parts, scenario=scenario, question=solution.read_question(scenario, **options))
