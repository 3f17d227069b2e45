"""`python -m benchmarks [NAME...]` runs the named benchmarks, or all, and prints each ratio."""

import sys
from importlib import import_module
from pathlib import Path

root = Path(__file__).parent
modules = {
    path.stem: ".".join(path.relative_to(root.parent).with_suffix("").parts)
    for path in sorted(root.rglob("[a-z]*.py"))
    if "\ndef rows(" in path.read_text("utf-8")
}
for name in sys.argv[1:] or modules:
    if name not in modules:
        sys.exit(f"There is no benchmark {name}. Choose from: {', '.join(modules)}.")
    module = import_module(modules[name])
    print(f"\n{name}: {module.__doc__}", flush=True)
    for row in module.rows():
        print(row, flush=True)
