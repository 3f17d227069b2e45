"""Rosters, handed-in sheets, and a class's own record.

uv run --with atheris python -m tests.fuzz marking
"""

import io
import json
import zipfile
from pathlib import Path

from mctui.formats.exports import to_json
from mctui.homework.marking.class_folder import load_class
from mctui.homework.marking.feedback import feedback_text
from mctui.homework.marking.results import mark_class
from mctui.homework.marking.roster import file_names, read_roster

CLASS = json.loads((Path(__file__).parents[1] / "data" / "class-1.json").read_bytes())
STUDENT = CLASS["students"][0]
ANSWERS = "[1] = 1 + 0.8 × 3 = 3,4\n2) -2 1/3\n[16] \\frac{1}{2} (rounded)\n[17]\n0.9²\n[20] ↓ or up\n"
DOCUMENT = (
    '<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main">'
    "<w:p><w:t>[1] 2.5</w:t><w:tab/></w:p></w:document>"
)
RECORD = {**CLASS, "students": [{**STUDENT, "sheet": ""}]}
SARSA = {"algorithm": "sarsa", "method": {"algorithm": "sarsa", "step_size": "0.5"}}
# The first letter says which file it is: a roster, a sheet, the text of a Word file, or the record.
SEEDS = [
    "RName\nAnn Lee\nLee, Bo\ncon\n",
    "RWeek 3;;\r\nFirst name;Surname;ID\r\nZoë;Ng;1\r\n;;\r\nZoë;Ng;2\r\n",
    "S" + STUDENT["sheet"].replace("________", "1.5"),
    f"SName: student-1\nSheet code: {STUDENT['code']}\n{ANSWERS}",
    'W<?xml version="1.0" encoding="UTF-8"?>' + DOCUMENT,
    "C" + json.dumps(RECORD),
    "C" + json.dumps({**RECORD, **SARSA, "students": [{**STUDENT, "blanks": STUDENT["blanks"][:15]}]}),
]


def read(data, folder):
    kind, content = data[:1], data[1:]
    if kind == b"R":
        (folder / "roster.csv").write_bytes(content)
        names = read_roster(folder / "roster.csv")
        assert len({name.casefold() for name in file_names(names)}) == len(names)
        return
    if kind == b"W":
        with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
            archive.writestr("word/document.xml", content)
        content = file.getvalue()
    (folder / "class.json").write_bytes(content if kind == b"C" else json.dumps(RECORD).encode())
    (sheet := folder / STUDENT["file"]).write_bytes(ANSWERS.encode() if kind == b"C" else content)
    record = load_class(folder)
    for result in mark_class(record, folder, sheet).results:
        to_json(result.as_dict()), feedback_text(record, result).encode()
