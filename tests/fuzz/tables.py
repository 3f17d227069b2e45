"""Users' Q tables and policies, for `mctui score` and `--policy FILE`.

uv run --with atheris python -m tests.fuzz tables
"""

import io

import numpy as np

import mctui
from mctui.formats.exports import to_json
from mctui.worlds.policies import add_policy

STATES = {"a": {"x": {"to": "b"}, "y": {"reward": 1}}, "b": {"x": {"reward": 2}, "z": {"to": "a"}}}
GRID = {"map": "S.\n.G", "gamma": 0.9, "tiles": {"G": {"reward": 1, "then": "end"}}}
ARRAYS = {"P": [[[0, 1], [1, 0]], [[1, 0], [0, 1]]], "R": [[1, 0], [0, 2]], "gamma": 0.5}
CARDS = {"kind": "blackjack", "deck": {"A": 1, "10": 4}}
WORLDS = [mctui.load(it) for it in ({"states": STATES, "gamma": 0.9}, GRID, ARRAYS, CARDS)]


def saved(save, *arrays, **named):
    save(file := io.BytesIO(), *arrays, **named)
    return file.getvalue()


# The first character chooses the world.
SEEDS = [
    '0{"a": {"x": 1, "y": 2.5}, "b": {"x": 0, "z": null}}',
    '0{"policy": {"a": ["x", "y"], "*": "x"}}',
    "0{('a', 'x'): 1.0, ('a', 'y'): np.float64(2.0), ('b', 'z'): -1}",
    "0Q(a, x) = 1, Q(a, y) = 1/2\nQ(b, z) = 3",
    "0state,action,q\na,x,1\na,y,2\nb,z,3\n",
    "0Week 3;;\r\ns;a;p\r\na;x;0,25\r\na;y;75%\r\n;;\r\nb;z;1\r\n",
    "0| state | x | y | z |\n|-|-|-|-|\n| a | 1 | 2 | - |\n| b | 0 | | 3 |\n",
    "0state,action,q,policy\na,x,1,false\na,y,2,true\nb,x,0,★\n",
    "1> v\n> G\n",
    "1,row,col,q_up,q_right,q_down,q_left\n0,0,0,1,2,3,4\n1,0,1,0,0,1,0\n2,1,0,0,1,0,-inf\n",
    "1defaultdict(<function f at 0x1>, {(0, 0): array([1., 2., 0., 0.]), (0, 1): array([0., 0., 1., 0.])})",
    '1[["right", "down"], ["right", ""]]',
    "1[[1. 2. 0. 0.]\n [0. 0. 1. 0.]\n [0. 1. 0. 0.]\n [0. 0. 0. 0.]]",
    "1{0: 1, 1: 2, 2: [1, 0]}",
    "1R,D\nR,G\n",
    "2     0    1\n0  1.0  2.0\n1  0.5  0.0\n",
    "21.0e+00 2.0e+00\n3.0e+00 0.0e+00\n",
    "2[1, 0]",
    "2[[true, false], [true, true]]",
    "3{(20, 10, False): 0, (12, 1, True): 1}",
    "3sum,dealer,ace,action\n20,10,0,S\n12,A,1,H\n",
    b"1" + saved(np.save, np.arange(16.0).reshape(2, 2, 4)),
    b"2" + saved(np.save, np.array([1, 0])),
    b"2" + saved(np.savez, Q=np.eye(2), policy=np.array(["1", "0"])),
]


def read(data, folder):
    world, content = WORLDS[sum(data[:1]) % len(WORLDS)], data[1:]
    path = folder / {b"\x93N": "q.npy", b"PK": "q.npz"}.get(content[:2], "q.txt")
    path.write_bytes(content)
    score = mctui.score(world, path)
    repr(score), to_json(score.as_dict())
    scenario, name = add_policy(world, path.name, folder)
    chances = scenario.base_policy(scenario.method.replace({"policy": name}))
    assert np.allclose(world.model.by_state(np.add, chances), 1)
