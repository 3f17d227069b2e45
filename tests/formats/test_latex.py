import re
import shutil
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mctui.formats.documents.typeset import Heading, Math, Table, as_latex

NAMES = ["s₀", "s′", "Αθήνα", "Zażółć", "Москва", "Київ", "中", "Q̂", "a--b", "\\input{z}$%#&~^", "[x]*"]
LONG_NAMES = ["a_very_long_state_name", "W" * 40, "Щ" * 1000]


def declared(latex):
    found = re.findall(r"^\\character\{(\w+)\}\{(.*)\}$", latex, re.MULTILINE)
    return {chr(int(number, 16)): drawn for number, drawn in found}


def test_names_stay_as_typed_and_the_preamble_draws_them():
    latex = as_latex(["s₀ s′ β ż ł Ж 中"])
    assert "\ns₀ s′ β ż ł Ж 中\n" in latex
    assert declared(latex) == {
        "₀": r"\textsubscript{0}",
        "′": "${}'$",
        "β": r"$\beta$",
        "ż": r"\.{z}",
        "ł": r"{\l}",
        "Ж": r"\cyrillic{17}",
        "中": r"\codepoint{4E2D}",
    }


@given(st.text(st.characters(exclude_categories=())))
def test_no_character_reaches_tex_unexplained(name):
    latex = as_latex([Heading(name), name, Table(["state"], [[name]])])
    drawings = declared(latex)
    assert all(it in drawings or it == "\n" or " " <= it <= "~" for it in latex)
    assert all(drawn.isascii() for drawn in drawings.values())


@given(st.lists(st.text("Wi_ ", max_size=300), min_size=1, max_size=8))
def test_a_table_is_no_wider_than_the_line(row):
    shares = re.findall(r"P\{([\d.]+)\}", as_latex([Table(["name"] * len(row), [row])]))
    assert len(shares) == len(row)
    assert sum(map(float, shares)) * 483 + 12 * len(row) <= 486  # in points, on A4


def test_headings_repeat_and_only_long_names_may_break():
    latex = as_latex([Table(["state", "G"], [["a_b", Math("1/3")], ["x" * 200, Math("−1e-07")]])])
    assert "state & G \\\\ \\hline \\endhead\na\\_b & $\\frac{1}{3}$ \\\\\nx\\maybreak x" in latex
    assert r"1\cdot 10^{-7}$" in latex


@pytest.mark.parametrize("engine", ["pdflatex", "lualatex", "xelatex"])
def test_solutions_and_worksheets_compile_and_stay_on_the_page(cli, write, tmp_path, engine):
    if not shutil.which(engine):
        pytest.skip(f"{engine} is not installed")
    names = NAMES + LONG_NAMES
    episodes = write(repr([(name, name[::-1], 0.5) for name in names]), "e.txt")
    world = write(f'title = "Łódź"\nstates."{"Москва_s₀′" * 12}"."π" = {{ reward = 1 }}')
    for arguments in (("estimate", episodes, "--explain=latex"), ("quiz", world, "--key", "--format=latex")):
        status, latex, _ = cli(*arguments)
        assert status == 0
        command = [engine, "-interaction=nonstopmode", "-halt-on-error", write(latex, "a.tex").name]
        subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
        log = (tmp_path / "a.log").read_text(errors="replace")
        assert not re.findall("Overfull.*|Missing character.*", log)
