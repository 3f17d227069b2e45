"""A run's tables as the text of a file."""

from mctui.engine.learner import Learner
from mctui.engine.solver.assessment import Truth
from mctui.formats import exports


def tables_as(suffix: str, learner: Learner, with_exact: bool) -> str:
    """CSV, JSON or Markdown, by the file's suffix."""
    exact = Truth(learner.scenario, learner.method).assess(learner.estimates) if with_exact else None
    if suffix == ".json":
        return exports.to_json(exports.run_report(learner, exact))
    columns = exports.table_columns(learner.estimates, learner.standard_errors(), exact)
    if suffix == ".csv":
        return exports.to_csv(columns)
    tables = learner.estimates
    readable = {"q": tables.shown_q.tolist(), "v": tables.model.by_pair(tables.shown_v).tolist()}
    return exports.to_markdown({**columns, **readable})
