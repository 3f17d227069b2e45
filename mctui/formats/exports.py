"""Tables as JSON, CSV and Markdown, in which users' names stay text."""

import csv
import io
import json
import math
import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import msgspec

from mctui.notation import brief
from mctui.text_tables import markdown_table, markdown_text

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from mctui.engine.estimates import Estimates
    from mctui.engine.learner import Learner
    from mctui.engine.model import Floats
    from mctui.engine.solver.assessment import Assessment
    from mctui.engine.solver.solution import Solution
    from mctui.engine.space import Space

_FORMULA = re.compile(r"'*\s*(?:[=@]|[+-](?!\d+(?:\.\d+)?$))")

Columns = Mapping[str, Sequence[Any]]


def as_cell(name: str) -> str:
    """Puts an apostrophe before a name that a spreadsheet would run as a formula."""
    return f"'{name}" if _FORMULA.match(name) else name


def from_cell(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def to_json(report: object) -> str:
    """Strict JSON at full precision: views become objects, and what is not finite becomes null."""
    text = msgspec.json.format(msgspec.json.encode(report, enc_hook=_plain), indent=2).decode() + "\n"
    # Escapes survive Windows PowerShell's `>`, and programs that read the file in a code page.
    return text if text.isascii() else re.sub(r"[^\0-\x7f]+", lambda found: json.dumps(found[0])[1:-1], text)


def _plain(value: Any) -> Any:
    return value.as_dict() if hasattr(value, "as_dict") else value.tolist()


def to_csv(columns: Columns) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(map(as_cell, columns))
    writer.writerows(zip(*(map(_csv_cell, column) for column in columns.values()), strict=True))
    return text.getvalue()


def _csv_cell(value: object) -> object:
    if isinstance(value, str):
        return as_cell(value)
    if isinstance(value, bool):
        return "true" if value else "false"
    return "" if isinstance(value, float) and not math.isfinite(value) else value


def to_markdown(columns: Columns) -> str:
    rows = zip(*(map(_markdown_cell, column) for column in columns.values()), strict=True)
    are_numbers = [not isinstance(column[0], str | bool) for column in columns.values()]
    return markdown_table(map(markdown_text, columns), rows, are_numbers) + "\n"


def _markdown_cell(value: object) -> str:
    if isinstance(value, bool):
        return "★" * value
    return brief(value, 6) if isinstance(value, float) else markdown_text(str(value))


def pair_columns(model: "Space", numbers: "Mapping[str, NDArray[Any] | None]") -> dict[str, Sequence[Any]]:
    """A row for each pair: its names, and then each of the columns that exists."""
    return {
        "state": [model.states[state] for state in model.pair_state.tolist()],
        "action": [model.actions[action] for action in model.pair_action.tolist()],
    } | {key: column.tolist() for key, column in numbers.items() if column is not None}


def table_columns(tables: "Estimates", errors: "Floats | None", exact: "Assessment | None") -> Columns:
    numbers = {
        "q": tables.q_array,
        "n": tables.n_array,
        "policy": tables.chosen,
        "standard_error": errors,
        "exact_q": exact.values.q_array if exact else None,
        "v": tables.model.by_pair(tables.v_array),
        "chance": tables.mixed_policy,
    }
    return pair_columns(tables.model, numbers)


def solution_columns(solution: "Solution", mixed: "Floats | None") -> Columns:
    v = solution.model.by_pair(solution.v_array)
    return pair_columns(
        solution.model, {"q": solution.q_array, "policy": solution.chosen, "v": v, "chance": mixed}
    )


def run_report(agent: "Learner", exact: "Assessment | None") -> dict[str, Any]:
    from mctui.engine.views import PairView

    tables, errors = agent.estimates, agent.standard_errors()
    report: dict[str, Any] = {
        "scenario": agent.scenario.name,
        "method": agent.method.as_dict() | ({} if agent.rounds else {"max_steps": agent.rules.max_steps}),
        "seed": agent.seed,
        "episodes": agent.episodes,
        "steps": agent.steps,
        "cut": agent.cut,
        "seconds": agent.seconds,
        "q": tables.q,
        "n": tables.n,
        "v": tables.v,
        "policy": tables.policy,
    }
    if errors is not None:
        report["standard_error"] = PairView(agent.model, errors)
    if exact is not None:
        report |= {"policy_value": exact.policy_value, "optimal_value": exact.optimal_value}
    return report
