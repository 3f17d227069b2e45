"""Opens the files that came back, and tells whose sheet each is."""

import logging
import re
import unicodedata
from collections.abc import Iterator, Sequence
from io import BytesIO
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree
from zipfile import BadZipFile, ZipFile
from zlib import error as ZlibError

from mctui.errors import InputError, printable
from mctui.formats.disk import decode, read_bytes, read_member, shown
from mctui.homework.marking.class_folder import CODE_LETTERS, KEYS, RECORD, Student

_MOST_BYTES, _MOST_TEXT_BYTES = 32 * 2**20, 2**20
_MOST_FILES = 50_000
_CODE = re.compile(rf"\b[{CODE_LETTERS}]{{4}}[-–][{CODE_LETTERS}]{{4}}\b", re.IGNORECASE)
_CODE_LINE = re.compile(r"^\W*sheet code\W+(\S+)", re.IGNORECASE | re.MULTILINE)
_NAME_LINE = re.compile(r"^\W{0,9}name\W{0,3}:(.+)", re.IGNORECASE | re.MULTILINE)
_OF_THE_SYSTEM = ("__macosx", "thumbs.db", "desktop.ini")
_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_NOT_TEXT = {b"%PDF": "a PDF", b"{\\rtf": "rich text", b"\x89PNG": "a picture", b"\xff\xd8": "a picture"}


class HandedIn(NamedTuple):
    file: str  # its path inside the folder of answers
    text: str
    owner: int | None  # an index into the students
    problem: str = ""  # why it cannot be marked


def read_folder(answers: Path, class_folder: Path, students: Sequence[Student]) -> Iterator[HandedIn]:
    owners = _Owners(students)
    for path in _files(answers, class_folder):
        name = shown(path.name if path == answers else path.relative_to(answers).as_posix())
        try:
            text = _text_of(path)
        except InputError as error:
            yield HandedIn(name, "", owners.by_file(name), f"{error}")
        else:
            yield HandedIn(name, text, *owners.of(name, text))


def _files(answers: Path, class_folder: Path) -> list[Path]:
    if not answers.is_dir():
        if not answers.is_file():
            raise InputError(f"there is no folder {answers}. Check the path.")
        if answers.suffix.lower() == ".zip":
            raise InputError(f"{answers} is an archive. Unpack it, and name the folder.")
        return [answers]
    own, files = [(class_folder / name).resolve() for name in (KEYS, RECORD)], []
    for path in answers.rglob("*"):
        parts = path.relative_to(answers).parts
        is_hidden = any(part.startswith((".", "~$")) or part.lower() in _OF_THE_SYSTEM for part in parts)
        if path.is_file() and not is_hidden and not any(map(path.resolve().is_relative_to, own)):
            files.append(path)
        if len(files) > _MOST_FILES:
            raise InputError(
                f"{answers} holds more than {_MOST_FILES:,} files. Name the folder of the answers."
            )
    return sorted(files)


def _text_of(path: Path) -> str:
    data = read_bytes(path, _MOST_BYTES)
    if data.startswith(b"PK\x03\x04"):
        return _word_text(data)
    if kind := next((kind for begins, kind in _NOT_TEXT.items() if data.startswith(begins)), None):
        raise InputError(f"it is {kind}. Only plain text and .docx can be read.")
    if len(data) > _MOST_TEXT_BYTES:
        raise InputError("it is far too long for a sheet.")
    if not data.strip():
        raise InputError("it is empty.")
    # The warning about old encodings would come for many sheets, and without their names.
    log = logging.getLogger("mctui")
    was_disabled, log.disabled = log.disabled, True
    try:
        return decode(data)
    finally:
        log.disabled = was_disabled


def _word_text(data: bytes) -> str:
    try:
        with ZipFile(BytesIO(data)) as archive:
            document = ElementTree.fromstring(read_member(archive, "word/document.xml", _MOST_BYTES))
    except (BadZipFile, KeyError, ValueError, EOFError, RuntimeError, ZlibError, ElementTree.ParseError):
        raise InputError(
            "it is an archive, or a document that is not a .docx. Only plain text and .docx can be read."
        ) from None
    marks = {f"{_WORD}p": "\n", f"{_WORD}br": "\n", f"{_WORD}tab": "\t", f"{_WORD}noBreakHyphen": "-"}
    # The parts of an equation would run together, so that 1/2 would be read as 12.
    marks |= {"{http://schemas.openxmlformats.org/officeDocument/2006/math}oMath": " equation "}
    return "".join(
        (it.text or "") if it.tag == f"{_WORD}t" else marks.get(it.tag, "") for it in document.iter()
    )


def _words(text: str) -> tuple[str, ...]:
    """Without accents, case or punctuation."""
    plain = "".join(it for it in unicodedata.normalize("NFKD", text) if not unicodedata.combining(it))
    return tuple(re.findall(r"[^\W_]+", plain.casefold()))


class _Owners:
    def __init__(self, students: Sequence[Student]) -> None:
        self._students = students
        self._by_code = {student.code: at for at, student in enumerate(students)}
        self._by_file = {student.file: at for at, student in enumerate(students)}
        self._by_name = {student.name: at for at, student in enumerate(students)}
        self._by_letters: dict[str, set[int]] = {}
        for at, student in enumerate(students):
            words = _words(student.name)
            # Course systems write Ann Lee as Ann_Lee, Lee-Ann or leeann.
            for turn in range(len(words)):
                self._by_letters.setdefault("".join(words[turn:] + words[:turn]), set()).add(at)

    def of(self, file: str, text: str) -> tuple[int | None, str]:
        """The student who handed the file in, and any reason not to mark it."""
        codes = {code.upper().replace("–", "-") for code in _CODE.findall(text)}
        coded = sorted(self._by_code[code] for code in codes & self._by_code.keys())
        line = _NAME_LINE.search(text)
        typed = line[1].strip() if line else ""
        by_file, by_line = self.by_file(file), self._by_name.get(typed, self._named(typed, whole=True))
        named = by_line if by_file is None else by_file
        if len(coded) > 1:
            return by_file, "it holds the sheets of several students."
        if coded:
            # The file of Ann Lee may happen to spell another name as well, as in "Ann Lee Wong's seminar".
            if self._handed_out_as(file) is None and coded[0] in self._all_named(file):
                by_file = coded[0]
            if by_file not in (None, coded[0]):
                return by_file, printable(f"it has the sheet code of {self._students[coded[0]].name}.")
            if by_line not in (None, coded[0]):
                return coded[0], printable(f"it has this student's sheet code, but the name {typed}.")
            return coded[0], ""
        if (stated := _CODE_LINE.search(text)) and _CODE.fullmatch(stated[1]):
            return named, "its sheet code is not one of this quiz. It may be another week's sheet."
        if None not in (by_file, by_line) and by_file != by_line:
            return by_file, printable(f"it has the name {typed} inside.")
        return named, "" if named is not None else "neither its name nor its text says whose it is."

    def by_file(self, file: str) -> int | None:
        return self._named(file) if (exact := self._handed_out_as(file)) is None else exact

    def _handed_out_as(self, file: str) -> int | None:
        return self._by_file.get(unicodedata.normalize("NFC", file.rpartition("/")[2]))

    def _named(self, text: str, whole: bool = False) -> int | None:
        """The one student whose name stands in the text. Of Ann Lee and Ann Lee Wong, the longer counts."""
        spans = self._spans(text)
        if whole:
            spans = {span: found for span, found in spans.items() if span == (0, len(_words(text)))}
        outer = [it for it in spans if not any(a <= it[0] and it[1] <= b and (a, b) != it for a, b in spans)]
        found = set().union(*(spans[span] for span in outer))
        return found.pop() if len(found) == 1 else None

    def _all_named(self, text: str) -> set[int]:
        return set().union(*self._spans(text).values())

    def _spans(self, text: str) -> dict[tuple[int, int], set[int]]:
        """The students named by each run of the text's words."""
        words = _words(text)[:40]
        runs = ((begin, end) for begin in range(len(words)) for end in range(begin + 1, len(words) + 1))
        return {run: found for run in runs if (found := self._by_letters.get("".join(words[slice(*run)])))}
