"""What `mctui run` says about a finished run."""

import math
from typing import Any

from mctui.cli.tables import pair_table, pictures
from mctui.engine.agent import Agent
from mctui.engine.history.snapshot import Change
from mctui.engine.solver.assessment import Assessment
from mctui.lab.advice import Advice, advice, by_rounds
from mctui.lab.repeat import as_flags, command_for
from mctui.notation import brief, counted


def readable(agent: Agent, exact: Assessment | None, exact_name: str) -> str:
    tables = agent.estimates
    columns = {
        "chance": tables.mixed_policy,
        "Q": tables.q_array,
        "± s.e.": agent.learner.standard_errors(),
        "N": tables.n_array,
        f"exact ({exact_name})": exact.values.q_array if exact else None,
    }
    parts = [
        f"{agent.scenario.title}: {_counts(agent)}, seed {agent.seed}\n{agent.method.summary()}",
        pair_table(agent.model, tables.chosen, columns, tables.v_array),
        *pictures(agent.scenario, tables.chosen, tables.v_array, tables.mixed_policy),
        stop_lines(agent),
        _verdict(agent, exact, exact_name) if exact else "",
        _what_to_try(agent, exact),
    ]
    return "\n\n".join(filter(None, parts))


def remarks(agent: Agent, exact: Assessment | None) -> dict[str, Any]:
    """The same remarks as keys of the JSON."""
    return {
        "stop_reason": agent.stop_reason,
        "repeat": _command(agent),
        "advice": _what_to_try(agent, exact) or None,
    }


def stop_lines(agent: Agent) -> str:
    """Why rounds without a count stopped, and how to repeat them."""
    if agent.learner.rounds is None or agent.stop_reason not in ("settled", "budget"):
        return ""
    progress = agent.learner.rounds.progress
    text = f"Stopped after {counted(progress.number - 1, 'round')}"
    if agent.stop_reason == "settled":
        text += ": its own returns show that little is left to gain."
    elif progress.gain is None or progress.gain > 0.2:
        text += ": the budget of steps is spent, and the policy was still improving."
    else:
        text += (
            f": the budget of steps is spent. By its own returns, about {progress.gain:.1%} is left to gain."
        )
    command = _command(agent)
    return f"{text}\nTo repeat this run: {command}" if command else text


def _command(agent: Agent) -> str | None:
    """For a run that chose its own method and length."""
    chose = agent.stop_reason in ("settled", "budget") and not agent.scenario.saved
    may_have_read_file = agent.method.initial_policy != agent.scenario.method.initial_policy
    return command_for(agent.learner, check_file=may_have_read_file) if chose else None


def _counts(agent: Agent) -> str:
    counts = f"{counted(agent.episodes, 'episode')}, {counted(agent.steps, 'step')}"
    if not agent.cut:
        return counts
    has_changed = any(isinstance(event, Change) for event in agent.learner.events)
    cap = (
        "the cap"
        if has_changed or agent.learner.rules.play_on
        else counted(agent.learner.rules.max_steps, "step")
    )
    return f"{counts}, {agent.cut:,} cut at {cap}"


def _verdict(agent: Agent, exact: Assessment, exact_name: str) -> str:
    method, judged, states = agent.method, int(exact.judged.sum()), agent.model.state_count
    worth, best = brief(exact.policy_value, 6), brief(exact.optimal_value, 6)
    plainly = ", without exploring," * method.learns_exploration
    lines = [f"From the start this policy{plainly} is worth exactly {worth}; the optimum is {best}."]
    if method.is_control and judged:
        soft = f", by the {exact_name} values, which allow for the exploring" * method.learns_exploration
        others = " that have a finite value" * (judged < states)
        lines.append(f"A best action in {exact.right.sum():,} of {counted(judged, 'state')}{others}{soft}.")
    if method.is_control and judged < states:
        values = exact.values.v_array[~exact.judged]
        if earning := int((values == math.inf).sum()):
            lines.append(
                f"From {counted(earning, 'state')} the agent can earn for ever, so no action is best."
            )
        if stuck := len(values) - earning:
            lines.append(f"From {counted(stuck, 'state')} no policy is sure to reach an end.")
        lines.append("Add a way to end, or give a --gamma below 1, which makes every value finite.")
    elif not math.isfinite(exact.policy_value):
        lines.append("This policy may never reach an end.")
    return "\n".join(lines)


def _what_to_try(agent: Agent, exact: Assessment | None) -> str:
    method = agent.method
    if exact and method.is_control and not exact.falls_short:
        return ""
    found = advice(agent.estimates, agent.episodes, agent.cut, exact)
    if found is None and exact and method.is_control:
        more = Advice(
            "This world needs more episodes", f"--episodes {4 * agent.episodes} --improve round", {}
        )
        found = more if method.by_rounds else by_rounds("The policy is not optimal yet")
    if found is None:
        return ""
    if "improve" in found.options:
        return (
            f"{found.problem}. Try --improve round with no --episodes, to learn until little can be gained."
        )
    return f"{found.problem}. Try {' '.join(as_flags(found.options)) or found.cure}."
