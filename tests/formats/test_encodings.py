import json
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mctui.errors import InputError
from mctui.formats.disk import decode

texts = st.text(st.characters(exclude_categories=["Cc", "Cs"], exclude_characters="\ufeff") | st.just("\n"))


@pytest.mark.parametrize("episodes", [1, 300])
@pytest.mark.parametrize(
    ("encoding", "first", "second", "action"),
    [
        ("cp1252", "entrée", "crème brûlée", "goûter"),
        ("cp1252", "Küche", "Straße", "zurück"),
        ("cp1250", "pokój", "wyjście", "w górę"),
        ("cp1251", "дом", "лес", "идти"),
        ("utf-8", "é", "b", "go"),
        ("utf-8-sig", "łódź", "дом", "→"),
        ("utf-16", "łódź", "дом", "→"),
    ],
)
def test_a_log_as_excel_saves_it(cli, write, episodes, encoding, first, second, action):
    rows = (f"{n};{first};{action};1,5\r\n{n};{second};{action};2\r\n" for n in range(episodes))
    path = write(("episode;state;action;reward\r\n" + "".join(rows)).encode(encoding), "log.csv")
    assert json.loads(cli("estimate", path, "--json")[1])["q"] == {first: {action: 3.5}, second: {action: 2}}


@given(texts, st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-32"]))
def test_unicode_is_never_misread(text, encoding):
    assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize(
    "text", ["", "é", "A+AGE-B", "~{ab~}", "# coding: latin-1\né", "1,a,go,0\n" * 500_000 + "é"], ids=len
)
def test_utf_8_is_read_however_short_or_late_its_accent(text):
    assert decode(text.encode()) == text


@pytest.mark.parametrize("data", [b"PK\x03\x04" + bytes(range(256)), "a,b\né,é".encode("utf-16")[:-1]])
def test_what_is_not_text_is_refused(data):
    with pytest.raises(InputError, match="Save"):
        decode(data)


def test_bundled_files_do_not_wait_for_the_detector():
    program = """
import sys, mctui
from mctui.formats.toml_files import catalogue
catalogue(), mctui.load("maze")
sys.exit("chardet" in sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
