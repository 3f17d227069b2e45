"""Tables as programs print them and as people lay them out, for `score` and for `--policy` alike."""

import numpy as np
import pytest

import mctui
from mctui.errors import InputError
from mctui.worlds.policies import add_policy
from mctui.worlds.user_tables.names import WorldNames
from mctui.worlds.user_tables.reading import TableReader

SQUARE = mctui.load({"map": "S.\n.G", "gamma": 0.9, "tiles": {"G": {"reward": 1, "then": "end"}}})
TAKEN = [("0,0", "right"), ("0,1", "down"), ("1,0", "right")]


def read(text, folder, world=SQUARE):
    (path := folder / "table.txt").write_text(text, "utf-8")
    return TableReader(WorldNames(world.model, world.layout, world.document)).read(path)


@pytest.mark.parametrize(
    "text",
    [
        "[1 2 1]",
        "[['right' 'down']\n ['right' 'G']]",
        "[[ 0.   1.5 -2.   nan]\n [-inf  0.   1.   0. ]\n [ 0.   1.e3  0.   0. ]]",
        "array([1, 2, 1], dtype=int32)",
        "tensor([1, 2, 1])",
        "{(np.int64(0), np.int64(0)): np.int64(1), (0, 1): np.str_('down'), (1, 0): 1}",
        "defaultdict(<function <lambda> at 0x7f>, {(0, 0): array([0., 1., 0., -1.]),\n"
        "  (0, 1): array([0., 0., 2., 0.], dtype=float32), (1, 0): array([0., 3., 0., 0.])})",
        "right,down\nright,G\n",
        "R D\nR G\n",
        "     0    1    2    3\n0  0.0  2.0  0.0  0.0\n1  0.0  0.0  2.0  0.0\n2  0.0  2.0  0.0  0.0\n",
        "col,row,action\n0,0,right\n1,0,down\n0,1,right\n",
        "left,down,right,up,column,row\n0,0,2,0,0,0\n0,2,0,0,1,0\n0,0,2,0,0,1\n",
    ],
)
def test_each_form_gives_the_same_policy(text, tmp_path):
    read(text, tmp_path)
    scenario, name = add_policy(SQUARE, tmp_path / "table.txt")
    assert [SQUARE.model.pair_names(pair) for pair in scenario.policies[name].nonzero()[0]] == TAKEN


def test_it_says_which_of_x_and_y_was_taken_as_the_row(tmp_path):
    assert "'x' was taken as the row" in read("x,y,action\n0,0,right\n0,1,down\n", tmp_path).notes[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[[0. 1. 0. 0.]\n ...\n [0. 1. 0. 0.]]", "left out"),
        ("Q(0,0, up) = 1", "only `mctui score`"),
        ("{(0, 0): 'up', (0, 0): 'down'}", r"\(0, 0\) is given twice"),
    ],
)
def test_text_that_gives_no_whole_table_is_refused(text, message, tmp_path):
    with pytest.raises(InputError, match=message):
        read(text, tmp_path)


def test_an_array_file_with_a_damaged_shape_is_refused(tmp_path):
    np.save(path := tmp_path / "policy.npy", [1, 2, 1])
    path.write_bytes(path.read_bytes().replace(b"(3,), }   ", b"(True,), }"))
    with pytest.raises(InputError, match="not an array"):
        mctui.score(SQUARE, path)


def test_a_hand_with_a_huge_sum_is_unknown(tmp_path):
    with pytest.raises(InputError, match="unknown state"):
        read('{"99999999999,A,hard": "hit"}', tmp_path, mctui.load("blackjack"))
