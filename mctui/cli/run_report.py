"""What `mctui run` says about a finished run."""

import math
from typing import Any, NamedTuple

from mctui.cli import live_report
from mctui.cli.output import say, users_prints
from mctui.cli.tables import pair_table, pictures
from mctui.engine.agent import Agent
from mctui.engine.history.snapshot import Change
from mctui.engine.live.evaluation import ValueEstimate
from mctui.engine.live.faults import EnvironmentFault
from mctui.engine.live.learner import LiveLearner
from mctui.engine.solver.assessment import Assessment, Truth, values_name
from mctui.lab.advice import Advice, advice, by_rounds
from mctui.lab.repeat import as_flags, command_for
from mctui.notation import brief, counted


class Findings(NamedTuple):
    """How good the result is: exactly for a table, and by an estimate for a live environment."""

    exact: Assessment | None = None
    estimate: ValueEstimate | None = None


def find_out(agent: Agent, is_wanted: bool, is_whole: bool) -> Findings:
    """After a run that was not whole an environment may be broken or stuck, so it is left alone."""
    learner = agent.learner
    if not isinstance(learner, LiveLearner):
        try:
            return Findings(
                Truth(agent.scenario, agent.method).assess(agent.estimates) if is_wanted else None
            )
        except KeyboardInterrupt:
            say("Stopped solving, so the exact values are left out.")
    elif is_whole and learner.scenario.make:
        try:
            with users_prints():
                if _chose_its_length(agent):
                    learner.check_that_it_repeats()
                return Findings(estimate=agent.evaluate() if is_wanted else None)
        except (KeyboardInterrupt, EnvironmentFault) as error:
            say(f"The policy's value is not shown, as its test episodes were stopped. {error}".strip())
    return Findings()


def readable(agent: Agent, findings: Findings) -> str:
    tables, exact, exact_name = agent.estimates, findings.exact, values_name(agent.method)
    columns = {
        "chance": tables.mixed_policy,
        "Q": tables.shown_q,
        "± s.e.": agent.learner.standard_errors(),
        "N": tables.n_array,
        f"exact ({exact_name})": exact.values.q_array if exact else None,
    }
    heading = f"{agent.scenario.title}: {_counts(agent)}, seed {agent.seed}\n{agent.method.summary()}"
    if isinstance(agent.learner, LiveLearner):
        table = pair_table(
            agent.model, tables.chosen, columns, tables.shown_v, live_report.table_order(tables)
        )
        assumed, verdict = live_report.assumed(agent.learner), live_report.verdict(agent, findings.estimate)
        return "\n\n".join(filter(None, [heading, table, "\n".join(assumed), stop_lines(agent), verdict]))
    parts = [
        heading,
        pair_table(agent.model, tables.chosen, columns, tables.shown_v),
        *pictures(agent.scenario, tables.chosen, tables.shown_v, tables.mixed_policy),
        stop_lines(agent),
        _verdict(agent, exact, exact_name) if exact else "",
        _what_to_try(agent, exact),
    ]
    return "\n\n".join(filter(None, parts))


def remarks(agent: Agent, findings: Findings) -> dict[str, Any]:
    """The same remarks as keys of the JSON."""
    keys = {"stop_reason": agent.stop_reason, "repeat": _command(agent)}
    if isinstance(agent.learner, LiveLearner):
        return keys | {"advice": None} | live_report.as_keys(agent.learner, findings.estimate)
    return keys | {"advice": _what_to_try(agent, findings.exact) or None}


def stop_lines(agent: Agent) -> str:
    """Why a run without a count stopped, and how to repeat it."""
    if not _chose_its_length(agent):
        return ""
    learner = agent.learner
    progress = learner.rounds.progress if learner.rounds else None
    text = f"Stopped after {counted(progress.number - 1, 'round')}" if progress else "Stopped"
    if agent.stop_reason == "settled":
        text += ": the returns show that the policy can hardly improve any more."
    elif agent.stop_reason == "time":
        text += f": its {learner.budget.seconds:g} seconds are over. Give --episodes to learn for longer."
    elif progress is None:
        text += (
            f": it reached the limit of {learner.budget.steps:,} steps. Give --episodes to learn for longer."
        )
    elif progress.gain is None or progress.gain > 0.2:
        text += ": it reached the limit on steps while the policy was still improving."
    else:
        text += f": it reached the limit on steps. The policy may still improve by about {progress.gain:.1%}."
    if not _repeats(agent):
        return f"{text}\nThe seed will not repeat this run, as the environment has random numbers of its own."
    command = _command(agent)
    return f"{text}\nTo repeat this run: {command}" if command else text


def _chose_its_length(agent: Agent) -> bool:
    return agent.stop_reason in ("settled", "budget", "time")


def _repeats(agent: Agent) -> bool:
    return not isinstance(agent.learner, LiveLearner) or agent.learner.experience.has_repeated


def _command(agent: Agent) -> str | None:
    """For a run that chose its own method and length."""
    chose = _chose_its_length(agent) and not agent.scenario.saved and _repeats(agent)
    may_have_read_file = agent.method.initial_policy != agent.scenario.method.initial_policy
    return command_for(agent.learner, check_file=may_have_read_file) if chose else None


def _counts(agent: Agent) -> str:
    counts = f"{counted(agent.episodes, 'episode')}, {counted(agent.steps, 'step')}"
    if not agent.cut:
        return counts
    if agent.scenario.is_live:  # by the cap, or by the environment's own time limit
        return f"{counts}, {agent.cut:,} cut"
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
        soft = f", by the {exact_name} values, which include its random actions" * method.learns_exploration
        others = " that have a finite value" * (judged < states)
        lines.append(
            f"It takes a best action in {exact.right.sum():,} of {counted(judged, 'state')}{others}{soft}."
        )
    if method.is_control and judged < states:
        values = exact.values.v_array[~exact.judged]
        if earning := int((values == math.inf).sum()):
            lines.append(
                f"From {counted(earning, 'state')} the agent can earn without end, so no action is best."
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
        return f"{found.problem}. Try --improve round with no --episodes: it then stops by itself."
    return f"{found.problem}. Try {' '.join(as_flags(found.options)) or found.cure}."
