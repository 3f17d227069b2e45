"""Scenario files of every kind.

uv run --with atheris python -m tests.fuzz scenarios
"""

import mctui
from tests.fuzz.models import check_model

SEEDS = [
    'map = """\nS..\n.#G\n"""\nmoves = "king"\nwind = [0, 1, 2]\ngusts = true\nslip = 0.1\ngamma = 0.9\n'
    'tiles.G = { reward = 1, then = "exit" }\npolicies.a = """\n↘ > v\n↗ # G\n"""\n'
    'policies.b = { "*" = ["up", "down-left"], "0,0" = { up = 0.5, right = "1/2" } }\n',
    'kind = "blackjack"\ndeck = { A = 1, 2 = 0.5, 10 = 4, K = 1 }\npolicies.a = { "*" = "stick" }\n',
    'kind = "racetrack"\nreverse = true\nmap = """\nS.F\n"""\n[method]\nepsilon = 0.1\n',
    'start = { a = 0.5, b = 0.5 }\nterminal = ["t"]\n'
    'policies.m = { "*" = { x = 0.75, y = 0.25 }, b = "x" }\nopening = [[["b", "x", 2]]]\n'
    '[states.a]\nx = [{ p = 0.5, to = "b" }, { p = 0.5, to = "t", reward = 1 }]\ny = { reward = 1 }\n'
    '[states.b]\nx = { reward = 2 }\n[method]\npolicy = "m"\nalgorithm = "sarsa"\nlambda = 0.5\n',
    'kind = "gymnasium"\nid = "MountainCar-v0"\nbins = [[-0.9, 0, 0.3], [-0.02, 0]]\n'
    "[options]\nmax_episode_steps = 10\n",
    'kind = "gymnasium"\nid = "FrozenLake-v1"\n[options]\ndesc = ["SF", "HG"]\nsuccess_rate = "1/3"\n'
    "reward_schedule = [1, 0, 0]\n",
]


def read(data, folder):
    (path := folder / "scenario.toml").write_bytes(data)
    scenario = mctui.load(path)
    if scenario.kind != "live":
        check_model(scenario.model)
