"""Runs a notebook in a real kernel."""

import nbformat
from nbclient import NotebookClient

CELLS = {
    "imports": "import sys, mctui\ncliff = mctui.load('cliff')",
    "agent": "agent = mctui.Agent(cliff, seed=1)\nagent.run(100)",
    "solution": "mctui.solve(mctui.load('blackjack'))",
    "score": "mctui.score(cliff, lambda state: 'right')",
    "table": "agent.q",
    "worked solution": "mctui.explain('(A, go, 1) (B, go, 4)', gamma=0.5)",
    "used matplotlib": "'matplotlib.figure' in sys.modules",
    "figure": "agent.figure()",
}


def test_results_show_themselves_in_a_notebook(tmp_path, monkeypatch):
    for variable in ("IPYTHONDIR", "JUPYTER_RUNTIME_DIR", "JUPYTER_DATA_DIR"):
        monkeypatch.setenv(variable, str(tmp_path / variable))
    notebook = nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, CELLS.values())])
    NotebookClient(notebook, timeout=120).execute()

    outputs = {name: cell.outputs for name, cell in zip(CELLS, notebook.cells, strict=True)}
    assert outputs.pop("imports") == []
    shown = {name: only.data for name, [only] in outputs.items()}  # nothing else, such as a warning
    for name, title in (("agent", "Cliff walking"), ("solution", "Blackjack"), ("score", "Cliff walking")):
        assert "<svg" in shown[name]["text/html"]
        assert title in shown[name]["text/html"]
    assert "<table>" in shown["table"]["text/html"]
    assert "1 + 0.5 × 4 = 3</td>" in shown["worked solution"]["text/html"]
    assert shown["used matplotlib"]["text/plain"] == "False"
    assert len(shown["figure"]["image/png"]) > 10_000
