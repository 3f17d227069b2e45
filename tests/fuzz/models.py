"""Models from other tools: sheets, lines of transitions, arrays P and R, and Gymnasium's table.

uv run --with atheris python -m tests.fuzz models
"""

import io

import numpy as np

import mctui

np.savez(ARRAYS := io.BytesIO(), P=np.ones((1, 2, 2)) / 2, R=np.ones((2, 1)), gamma=0.5, start=1)
SEEDS = [
    'state,action,next_state,probability,reward\n"(0, 1)",go,1.0,0.5,1\n"(0, 1)",go,,1/2,2\n1,go,end,1,0\n',
    "sep=;\r\nWeek 3;;\r\nFrom;A;To;P;R;Done\r\nA;x;B;0,5;1.000,5;0\r\n;;;;;\r\nA;x;A;50%;(2);WAHR\r\n",
    "| s | a | s' | r |\n|-|-|-|-|\n| A | x | B | 1 |\n# a comment\n| B | y | C | -1 |\n",
    "   s  a  sp  r\n0  0  0  1  1.0\n1  1  0  2  0.5\n",
    "numStates 3\nnumActions 2\nstart 0\nend 2\ntransition 0 0 1 -1 0.5\ntransition 0 0 2 1 0.5\n"
    "transition 1 1 0 2 1\nmdptype episodic\ndiscount 0.9\n",
    '{"P": [[[0.5, 0.5], [0, 1]]], "R": [[1], [0]], "gamma": 0.9, "start": [0.5, 0.5], "title": "T"}',
    '{"T": [[[0, 1]], [[1, 0]]], "rewards": [1, -Infinity], "terminal": [1], "start": 0}',
    '{"P": [[[0, 1], [1, 0]]], "R": [[[0, 1], [2, 0]]], "discount": "1/2"}',
    '{"0": {"0": [[0.5, 1, -1, false], [0.5, 0, 0, true]]}, "1": {"0": [[1.0, 1, 0, true]]}}',
    "[[[[1, 1, 0, false]]], [[[1, 0, 2, true]]]]",
    "2,4\n#S.F\n#..F\n",
    ARRAYS.getvalue(),
]


def check_model(model):
    """The kernel checks no index, so every model that is accepted must be sound."""
    assert model.action_counts.min() >= 1
    assert model.next_state.max() < model.state_count
    assert np.isfinite(model.reward).all()
    for pair in range(min(model.pair_count, 50)):
        assert abs(model.chance[model.outcomes_of(pair)].sum() - 1) < 1e-9


def read(data, folder):
    path = folder / ("model.npz" if data.startswith(b"PK") else "model.txt")
    path.write_bytes(data)
    check_model(mctui.load(path).model)
