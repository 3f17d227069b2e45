"""`python -m benchmarks [NAME...]` runs the named benchmarks, or all, and prints each ratio."""

import sys
from importlib import import_module
from pathlib import Path

modules = sorted(path for path in Path(__file__).parent.glob("[a-z]*.py"))
for name in sys.argv[1:] or [path.stem for path in modules if "\ndef rows(" in path.read_text("utf-8")]:
    module = import_module(f"benchmarks.{name}")
    print(f"\n{name}: {module.__doc__}", flush=True)
    for row in module.rows():
        print(row, flush=True)
