"""`mctui solve`: exact values, without learning."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from typing import TYPE_CHECKING

from mctui.cli import options
from mctui.notation import brief, counted, fitted

if TYPE_CHECKING:
    from mctui.engine.method import Method
    from mctui.engine.scenario import Scenario
    from mctui.engine.solver.solution import Solution
    from mctui.engine.solver.sweeps import Sweeps
    from mctui.engine.space import Floats


def add_arguments(parser: ArgumentParser) -> None:
    options.add_scenario(parser)
    options.add_formats(parser, "json", "csv")
    options.add_plot(parser)
    options.add_force(parser)
    parser.add_argument("--gamma", metavar="X", help="the discount, from 0 to 1 (default: the scenario's)")
    parser.add_argument(
        "--policy",
        metavar="NAME",
        help="give the values of this policy, not of the best: a name, a file, or random",
    )
    parser.add_argument("--epsilon", metavar="X", help="the chance of a random action at every step")
    parser.add_argument(
        "--sweeps",
        metavar="K",
        help="stop after K sweeps from 0 of value iteration, or of evaluating --policy",
    )


def run(args: Namespace) -> None:
    from mctui.engine.solver.solution import read_question, solve
    from mctui.engine.solver.sweeps import sweep
    from mctui.figures.subject import of_solution
    from mctui.formats.exports import solution_columns, to_csv, to_json
    from mctui.storage.loading import load

    plot = options.plot_file(args)
    scenario, given = load(args.scenario).with_policies(options.method_options(args))
    question = read_question(scenario, **given)
    solution = solve(scenario, **given) if args.sweeps is None else sweep(scenario, question, args.sweeps)  # type: ignore[arg-type]
    if args.json:
        tables = {"q": solution.q, "v": solution.v, "policy": solution.policy}
        print(to_json(tables | {"start_value": solution.start_value}), end="")
    elif args.csv:
        print(to_csv(solution_columns(solution, _mixed_policy(scenario, question))), end="")
    else:
        print(_readable(scenario, question, solution))
    if plot:
        subject = of_solution(scenario, question, solution)
        if args.sweeps is not None:
            subject = replace(subject, subtitle=_heading(question, solution), value_name="value")
        plot.save(subject)


def _mixed_policy(scenario: "Scenario", question: "Method") -> "Floats | None":
    return None if question.is_control else scenario.model.if_mixed(scenario.fixed_policy(question.policy))


def _heading(question: "Method", solution: "Solution") -> str:
    from mctui.engine.solver.assessment import values_name
    from mctui.engine.solver.sweeps import Sweeps

    settings = f"ε {brief(question.epsilon)} · " * (question.epsilon > 0) + f"γ {brief(question.gamma, 8)}"
    if not isinstance(solution, Sweeps):
        return f"{values_name(question)} values · {settings}"
    what = "value iteration" if question.is_control else f"evaluating {question.policy}"
    return f"after {counted(max(solution.latest), 'sweep')} of {what} · {settings}"


def _readable(scenario: "Scenario", question: "Method", solution: "Solution") -> str:
    import numpy as np

    from mctui.cli.tables import pair_table, pictures
    from mctui.engine.solver.sweeps import Sweeps

    mixed = _mixed_policy(scenario, question)
    parts = [
        f"{scenario.title}: {_heading(question, solution)}",
        pair_table(
            scenario.model, solution.chosen, {"chance": mixed, "Q": solution.q_array}, solution.v_array
        ),
        *pictures(scenario, solution.chosen, solution.v_array, mixed),
        f"From the start: {brief(solution.start_value, 6)}",
    ]
    if isinstance(solution, Sweeps):
        parts.insert(2, _sweeps_table(solution))
    if np.isinf(solution.q_array).any():
        parts.append("∞ marks an episode that may never end, so its rewards or costs add up without limit.")
    if np.isnan(solution.q_array).any():
        parts.append("– marks an episode that may never end, with a sum of rewards that has no limit.")
    if not np.isfinite(solution.q_array).all():
        parts[-1] += "\nAny --gamma below 1 makes every value finite."
    return "\n\n".join(parts)


def _sweeps_table(sweeps: "Sweeps") -> str:
    from mctui.cli.tables import MOST_ROWS
    from mctui.text_tables import aligned

    states = sweeps.model.states
    shown = states if len(states) <= MOST_ROWS else states[:10]
    rows = [
        [state, *(fitted(v[at].item(), 8, decimals=3) for v in sweeps.latest.values())]
        for at, state in enumerate(shown)
    ]
    more = f"\n… and {len(states) - len(shown):,} more states, which --json lists." * (shown is not states)
    return aligned([["V after sweep", *(f"{number:,}" for number in sweeps.latest)], *rows]) + more
