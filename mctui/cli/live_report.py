"""What `mctui run` says about a live environment, where no exact answer can stand beside the tables."""

import re
from typing import Any

import numpy as np

from mctui.cli.tables import MOST_ROWS
from mctui.engine.agent import Agent
from mctui.engine.estimates import Estimates
from mctui.engine.live.evaluation import ValueEstimate
from mctui.engine.live.learner import LiveLearner
from mctui.engine.method import spelled
from mctui.notation import brief, counted

# Where steps cost, Q falls below that of the untried pairs within the episode, so the agent seeks those.
_SEEKING = "--algorithm sarsa --lambda 0.9 --step-size 0.1 --epsilon 0"
_NUMBER = re.compile(r"(-?\d{1,15}(?:\.\d{1,15})?)")


def table_order(tables: Estimates) -> list[int]:
    """States by name, with 2 before 10. Where only a few are shown, the most visited come first."""
    model = tables.model
    if model.pair_count > MOST_ROWS:
        return [*np.argsort(-tables.visits, kind="stable").tolist()]

    def parts(state: int) -> list[Any]:
        return [float(it) if at % 2 else it for at, it in enumerate(_NUMBER.split(model.states[state]))]

    return sorted(range(model.state_count), key=parts)


def assumed(learner: LiveLearner) -> list[str]:
    """How the environment was read, and what was chosen for it."""
    scenario, method = learner.scenario, learner.method
    lines = [
        f"A live environment: {counted(learner.model.state_count, 'state')} met so far.",
        *scenario.remarks,
    ]
    if method.starts == "scenario" and not scenario.starts_anywhere and not scenario.remarks:
        lines.append("Its reset takes no state, so the environment chooses where each episode begins.")
    if method.epsilon and method.decay and method.decay_by == "episodes":
        now = max(method.min_epsilon, method.epsilon * method.decay / (method.decay + learner.episodes))
        lines.append(
            f"It explores with an ε that has fallen from {spelled(method.epsilon)} to {brief(now, 2)}."
        )
    return [*lines, scenario.bins.describe()] if scenario.bins else lines


def verdict(agent: Agent, estimate: ValueEstimate | None) -> str:
    lines, method = [], agent.method
    if estimate:
        plainly = ", without exploring," * bool(method.epsilon or method.temperature)
        lines.append(f"From the start this policy{plainly} is worth {estimate}.")
        cut = f"; {estimate.cut:,} were cut before their end" * bool(estimate.cut)
        lines.append(f"They took {brief(estimate.mean_steps)} steps on average{cut}.")
    has_never_ended = agent.episodes and agent.cut == agent.episodes
    if has_never_ended and getattr(agent.scenario, "time_limit", None) and method.max_steps is None:
        lines.append("Every episode that it learned from ran into the environment's time limit.")
        if not method.lambda_:
            lines.append(f"If it has a goal, this may find it: {_SEEKING}")
    elif has_never_ended and method.gamma == 1:
        lines.append("No episode has ended, so with gamma 1 the returns depend on where they were cut.")
        lines.append("Give a discount, such as --gamma 0.95, or let `step` give done = True.")
    return "\n".join(lines)


def as_keys(learner: LiveLearner, estimate: ValueEstimate | None) -> dict[str, Any]:
    scenario = learner.scenario
    return {
        "policy_value_estimate": estimate.as_dict() if estimate else None,
        "bins": scenario.bins.edges if scenario.bins else None,
        "remarks": scenario.remarks,
    }
