"""Loose transitions and starting tables, for `estimate`.

uv run --with atheris python -m tests.fuzz transitions
"""

from contextlib import suppress

from mctui.errors import InputError
from mctui.homework.api import estimate

# After an @ stands the starting table.
SEEDS = [
    "(A, x, 1, B)\n(C, y, 2, A)\n(B, x, 0, end)@Q(A, x) = 1, Q(B, x) = 2, Q(C, y) = -1/2",
    "s,a,r,s'\nA,x,1,B\nC,y,2,A\nA,y,0,C@,x,y\nA,1,2\nB,3,\nC,0,0.5",
    "[(0, 1, -1.5, 2, False), (3, 0, 0.5, 0, True)]@{0: [1, 2], 2: [0.5, 3], 3: [0, 0]}",
    "A, 1, B\nC, 2, A@state;value\nA;1,5\nB;2\nC;0",
]


def read(data, folder):
    steps, _, table = data.decode(errors="ignore").partition("@")
    with suppress(InputError):
        repr(estimate(steps, algorithm="q-learning", step_size=0.5, actions="seen", initial=table or None))
    repr(estimate(steps, algorithm="td", step_size=0.5, initial=table or None))
