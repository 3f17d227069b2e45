"""A worked solution, as the blocks of a document."""

from mctui.errors import InputError
from mctui.formats.documents.typeset import Block, Heading, Table
from mctui.homework.estimate import Estimate
from mctui.homework.solutions import counted_model, monte_carlo, temporal_difference

EXPLAINED_STEPS = 10_000


def worked_solution(result: Estimate) -> list[Block]:
    """A heading, a paragraph with the rule, and then the working."""
    if result.steps > EXPLAINED_STEPS:
        raise InputError(
            f"{result.steps:,} steps are too many to write out: the limit is {EXPLAINED_STEPS:,}. "
            "Explain fewer episodes."
        )
    result.problem.require_chain()
    part = (
        counted_model if result.counted else temporal_difference if result.method.bootstraps else monte_carlo
    )
    blocks = [Heading(f"Worked solution: {result.summary()}"), *part.solution(result)]
    if result.by_pair:
        among = "" if result.problem.actions and result.method.bootstraps else ", among the actions tried"
        among = ", among the actions in the table" if among and result.problem.initial else among
        best = [[state, " or ".join(actions)] for state, actions in result.policy.items()]
        blocks += [Heading(f"Greedy policy{among}"), Table(["state", "highest Q"], best)]
    return blocks
