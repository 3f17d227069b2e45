import os
import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mctui.formats.dropped_paths import dropped_path, plain_path

on_posix = pytest.mark.skipif(os.name == "nt", reason="these are the quotes of POSIX shells")


@pytest.mark.parametrize(
    ("dropped", "path"),
    [
        ("'/a b/x.toml' ", "/a b/x.toml"),
        ('"/a b/x.toml"', "/a b/x.toml"),
        (r"& 'C:\a b\x.toml'", r"C:\a b\x.toml"),
        (r"& 'C:\Ann''s\x.toml'", r"C:\Ann's\x.toml"),
        (r'"C:\a b\(1)\x.toml"', r"C:\a b\(1)\x.toml"),
        (r"C:\new\x.toml", r"C:\new\x.toml"),
        (r"\\server\share\x.toml", r"\\server\share\x.toml"),
        ("file:///a%20b/caf%C3%A9%23.toml\r\n", "/a b/café#.toml"),
        ("file://localhost/a/x.toml", "/a/x.toml"),
        ("file:///C:/a%20b/x.toml", "C:/a b/x.toml"),
        ("/Ann's files/x.toml", "/Ann's files/x.toml"),
        pytest.param(r"/a\ b/x\ \(1\).toml ", "/a b/x (1).toml", marks=on_posix),
        pytest.param(r"'/Ann'\''s/x.toml'", "/Ann's/x.toml", marks=on_posix),
    ],
)
def test_each_terminals_way_to_write_a_path(dropped, path):
    assert plain_path(dropped) == dropped_path(dropped) == path


@on_posix
@given(st.text("ab '\"\\$&()é#%", max_size=12))
def test_any_name_survives_a_shells_quoting(name):
    path = f"/no such folder/{name}.toml"
    assert plain_path(shlex.quote(path)) == path
    assert plain_path("".join(it if it.isalnum() or it in "/." else "\\" + it for it in path)) == path


def test_a_file_that_exists_is_found_with_backslashes_or_with_quotes_in_its_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "worlds").mkdir()
    for name in ("worlds/x.toml", "'x'"):
        (tmp_path / name).touch()
    assert os.path.samefile(dropped_path(r"worlds\x.toml"), "worlds/x.toml")  # noqa: PTH121
    assert dropped_path("'x'") == "'x'"


@pytest.mark.parametrize(
    "text", ["A+3 -> B-4", "s0 go 1/2", "/a/x.toml\nA 1", r"\gamma = 0.9", ".", "a\0b", ""]
)
def test_episodes_are_no_path(text):
    assert dropped_path(text) is None


@pytest.mark.parametrize("text", ["~a\0b/c.csv", "file:~a%00b/c.csv"])
def test_a_null_character_is_in_no_path(text):
    assert plain_path(text) == "~a\0b/c.csv"
    assert dropped_path(text) is None
