"""The fast ways through a long sheet, with Arrow and without. They must read what the slow way reads.

uv run --with atheris python -m tests.fuzz long_sheets
"""

from mctui.errors import InputError
from mctui.formats import full_rows, sheets

SEEDS = [
    "a,b\nc,d,e,\n#f,g\nh\n",
    'a,1,2\r\n\r\n"b, c", 2,3\r\n,,\r\n# d,,\r\n"e\n\nf",1,""\r\n---,-,-\r\ng,1\r\n',
    "(0,1),a,[2, 3]\n(1, 1), b,((4,5),6)\n \nf(1),(2),c\n",
    'é,"""",\n"","",""\n"#",,\na,b,c\rd,e,f',
]


def outcome(text, long_text, piece, has_arrow):
    sheets._LONG_TEXT, sheets._CHARACTERS_AT_ONCE, full_rows._has_arrow = long_text, piece, lambda: has_arrow
    try:
        sheet = sheets.read_all_columns(text, sheets.Header(",", {}, ["x", "y", "z"], 0, 0))
    except InputError as error:
        return str(error)
    return list(zip(map(sheet.place, range(len(sheet))), *map(sheet.texts, "012"), strict=True))


def read(data, folder):
    text = data.decode(errors="ignore")
    slow = outcome(text, len(text), 1, False)
    for piece in (1, len(text)):
        without, by_arrow = (outcome(text, 0, piece, has_arrow) for has_arrow in (False, True))
        assert without == slow, (without, slow)
        # Arrow forgives text after a closing quote, which the csv module refuses.
        assert by_arrow == slow or "Check its quotes" in slow, (by_arrow, slow)
