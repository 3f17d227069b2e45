"""Saved runs of formats 2 and 3, each with one damaged part. One that opens must also go on, or replay.

uv run --with atheris python -m tests.fuzz saved_runs
"""

import zipfile
from pathlib import Path

import mctui
from mctui.lab.live.lab import lab_for


def parts_of(name):
    with zipfile.ZipFile(Path(__file__).parents[1] / "data" / name) as archive:
        return {part: archive.read(part) for part in archive.namelist()}


RUNS = [parts_of("format-2-rounds.mctui"), parts_of("format-3-live.mctui")]
PARTS = [(run, name) for run in RUNS for name in run]
# The first byte chooses the part.
SEEDS = [bytes([number]) + run[name] for number, (run, name) in enumerate(PARTS)]


def read(data, folder):
    run, damaged = PARTS[sum(data[:1]) % len(PARTS)]
    with zipfile.ZipFile(path := folder / "run.mctui", "w") as archive:
        for name, content in (run | {damaged: data[1:]}).items():
            archive.writestr(name, content)
    agent = mctui.Agent(mctui.load(path))
    if agent.scenario.kind == "live":
        lab = lab_for(agent.learner)
        lab.go_to(7)
        while lab.delay == 0:
            lab.tick()
    else:
        agent.run(40)
    repr(agent), dict(agent.q)
