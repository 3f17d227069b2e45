"""A long sheet is split many lines at a time, with or without Arrow. That must not change what it says."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import mctui
from mctui import limits
from mctui.errors import InputError
from mctui.formats import full_rows, sheets
from mctui.formats.cells import cell_numbers

HEADER = "state,action,next_state,probability,reward"
CELLS = {"a": "a", " 1.0": "1.0", '"b, ""c"""': 'b, "c"', '"d\n\ne"': "d\n\ne", "é": "é", "f(1)": "f(1)"}
TUPLES = {"(0,1)": "(0,1)", "(2, 3)": "(2,3)", "((1,2),3)": "((1,2),3)", "[4,5]": "[4,5]"}
SKIPPED = ["", "  ", "\xa0,,", '"# a, b",,', ",,", "# a remark", "# another,,", "---,---,---", '"","",""']


def as_long(patch, has_arrow, piece=60):
    patch.setattr(sheets, "_LONG_TEXT", 0)
    patch.setattr(sheets, "_CHARACTERS_AT_ONCE", piece)
    if not has_arrow:
        patch.setattr(full_rows, "_has_arrow", lambda: False)
        patch.delattr(full_rows, "_split_by_arrow")


@pytest.mark.parametrize("has_arrow", [True, False])
@given(data=st.data(), end=st.sampled_from(["\n", "\r\n", "\r\r\n"]), piece=st.sampled_from([1, 30, 1000]))
def test_rows_and_their_lines_are_kept(has_arrow, data, end, piece):
    meanings = CELLS | TUPLES
    cells = data.draw(st.lists(st.sampled_from(list(meanings)), min_size=1, max_size=3))
    row = st.lists(st.sampled_from(cells), min_size=3, max_size=3)
    rows = [*data.draw(st.lists(row | st.sampled_from(SKIPPED), max_size=12)), ["a"] * 3]
    text, expected = f"x,y,z{end}", []
    for row in rows:
        if isinstance(row, list):
            expected.append((f"line {len(text.splitlines()) + 1}", *map(meanings.get, row)))
        text += (",".join(row) if isinstance(row, list) else row) + end
    with pytest.MonkeyPatch.context() as patch:
        as_long(patch, has_arrow, piece)
        sheet = sheets.read_sheet(text, {"x": [], "y": [], "z": []}, "xyz")
    assert list(zip(map(sheet.place, range(len(sheet))), *map(sheet.texts, "xyz"), strict=True)) == expected


@pytest.mark.parametrize("has_arrow", [True, False])
def test_a_long_model_names_the_line_of_its_fault(has_arrow, monkeypatch, tmp_path):
    as_long(monkeypatch, has_arrow)
    rows = [f"{state}.0;go;{state + 1};1,0;0,5\n\n" for state in range(20)]
    (path := tmp_path / "model.csv").write_text(f"Week 3\n{HEADER.replace(',', ';')}\n{''.join(rows)}")
    model = mctui.load(path).model
    assert model.states == list(map(str, range(20)))
    assert model.reward[:20].tolist() == [0.5] * 20
    path.write_text(path.read_text() + "20;go;21;1;much\n")
    with pytest.raises(InputError, match=r"line 43: the reward .*much"):
        mctui.load(path)


@pytest.mark.parametrize(
    ("cells", "separator", "numbers"),
    [
        (["1,234", "2"], ";", [1.234, 2]),
        (["1,234", "0,5"], "\t", [1.234, 0.5]),
        (["1.234", "0.5"], ";", [1.234, 0.5]),
        (["1.234", "0,5"], ";", [1234, 0.5]),
        (["1,234", "1,234,567"], "\t", [1234, 1234567]),
    ],
)
def test_a_column_shows_its_decimal_mark(cells, separator, numbers):
    assert cell_numbers(cells, "reward", str, separator).tolist() == numbers


@pytest.mark.parametrize(("cell", "separator"), [("1,234", ","), (" 1.234", ";")])
def test_a_mark_that_no_cell_shows_is_not_guessed(cell, separator):
    with pytest.raises(InputError, match="could be 1234 or"):
        cell_numbers([cell, "2"], "reward", str, separator)


@pytest.mark.parametrize("has_arrow", [True, False])
def test_empty_cells_at_the_end_may_be_left_off_or_added(has_arrow, monkeypatch):
    as_long(monkeypatch, has_arrow)
    sheet = sheets.read_sheet("x,y,z\na,1\nb,2,3,,\n", {"x": [], "y": [], "z": []}, "xyz")
    assert list(map(sheet.texts, "xyz")) == [["a", "b"], ["1", "2"], ["", "3"]]


def test_excels_first_line_is_not_taken_for_a_scenario_file(tmp_path):
    (path := tmp_path / "model.txt").write_text("sep=;\ns;a;to;r\nA;go;B;2\n")
    assert mctui.load(path).model.states == ["A"]


def test_too_many_states_are_refused_before_the_other_columns_are_read(monkeypatch, tmp_path):
    as_long(monkeypatch, has_arrow=True)
    monkeypatch.setattr(limits, "STATES", 5)
    rows = [f"{state}.0,go,{state + 1}.0,1,much\n\n" for state in range(6)]
    (path := tmp_path / "model.csv").write_text(f"{HEADER}\n{''.join(rows)}")
    with pytest.raises(InputError, match="6 states are too many"):
        mctui.load(path)


@pytest.mark.parametrize("has_arrow", [True, False])
def test_a_bracket_that_never_closes_joins_no_cells(has_arrow, monkeypatch):
    as_long(monkeypatch, has_arrow)
    with pytest.raises(InputError, match="line 2 has 4 cells"):
        sheets.read_sheet("x,y,z\n(0,2(1,a,b\n", {"x": [], "y": [], "z": []}, "xyz")
