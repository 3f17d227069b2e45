import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from mctui.course import progress
from mctui.course.progress import CourseProgress, LevelScore, read_progress, record

FORMAT_1 = Path(__file__).parents[1] / "data" / "progress-1.json"
PAR = LevelScore(3, 0.0, 0)


@pytest.fixture
def path(tmp_path):
    (tmp_path / "data").mkdir()
    return tmp_path / "data" / "progress.json"


def next_day():
    """The progress that a new copy of the program finds."""
    progress._earned.clear()
    return read_progress()


def test_a_file_of_format_1_opens_and_is_added_to(path):
    path.write_bytes(FORMAT_1.read_bytes())
    assert record(CourseProgress(lessons=["visits"])) == ""
    kept = next_day()
    assert kept.lessons == ["returns", "averages", "visits"]
    assert kept.levels == {
        "first-course": LevelScore(3, 0, 1),
        "old-grudges": LevelScore(2, -0.666666667, 0),
        "wilds-1": LevelScore(3, 0, 4),
    }
    assert json.loads(path.read_text())["format"] == 2


@pytest.mark.parametrize(
    ("better", "worse"),
    [
        (PAR, LevelScore(2, 0.0, 99)),
        (LevelScore(1, -1.0, 0), LevelScore(1, -2.0, 99)),
        (LevelScore(3, 0.0, 1), PAR),
    ],
)
def test_stars_come_first_then_value_and_unspent_episodes_only_break_ties(better, worse):
    for score in (worse, better, worse):
        record(CourseProgress(levels={"maze": score}))
    assert next_day().levels == {"maze": better}


@pytest.mark.parametrize(
    "damage",
    [
        b"",
        FORMAT_1.read_bytes()[:90],
        b"\xff\xfe\x00",
        b"[]",
        b'{"format": "one"}',
        b'{"format": 1, "levels": {"maze": {"stars": 7, "against_par": 0, "unspent": 0}}}',
    ],
)
def test_a_damaged_file_is_set_aside_each_time_and_never_overwritten(path, damage):
    for times in (1, 2):
        path.write_bytes(damage)
        assert next_day() == CourseProgress()
        assert "progress.damaged-" in record(CourseProgress(lessons=["returns"]))
        assert [it.read_bytes() for it in path.parent.glob("*damaged*")] == [damage] * times
        assert next_day().lessons == ["returns"]


def test_a_newer_format_is_left_untouched(path):
    newer = '{"format": 3, "levels": ["of another shape"]}'
    path.write_text(newer)
    assert "newer mctui" in record(CourseProgress(lessons=["returns"]))
    assert read_progress().lessons == ["returns"]
    assert [it.read_text() for it in path.parent.iterdir()] == [newer]


def test_a_write_that_fails_halfway_leaves_the_old_file(path, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    path.write_bytes(FORMAT_1.read_bytes())
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full_disk)
        assert "no space left" in record(CourseProgress(lessons=["visits"]))
    assert [it.read_bytes() for it in path.parent.iterdir()] == [FORMAT_1.read_bytes()]
    record(CourseProgress(lessons=["improve"]))
    assert next_day().lessons == ["returns", "averages", "visits", "improve"]


def test_a_read_only_folder_keeps_progress_until_the_program_ends(path, monkeypatch):
    def refuse(*_, **__):
        raise PermissionError(13, "Permission denied")

    # Permission bits do not stop root, whom some CI runs as.
    monkeypatch.setattr(Path, "touch", refuse)
    assert "only until you quit" in record(CourseProgress(levels={"maze": PAR}))
    assert read_progress().levels == {"maze": PAR}
    assert not path.exists()


def test_the_lock_of_a_copy_that_died_is_broken(path):
    lock = path.with_name("progress.lock")
    lock.touch()
    os.utime(lock, (0, 0))
    assert record(CourseProgress(lessons=["returns"])) == ""
    assert list(path.parent.iterdir()) == [path]


def test_copies_that_write_at_once_lose_nothing():
    script = (
        "import sys; from mctui.course import progress\n"
        "print(flush=True); input()\n"
        "for number in range(25):\n"
        "    progress._earned.clear()\n"  # or a later write would mend a lost one
        "    assert not progress.record(progress.CourseProgress(lessons=[f'{sys.argv[1]}{number}']))"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    copies = [subprocess.Popen([sys.executable, "-c", script, name], **pipes) for name in "ab"]
    for copy in copies:
        copy.stdout.readline()
    for copy in copies:
        os.write(copy.stdin.fileno(), b"\n")
    for copy in copies:
        copy.communicate(timeout=60)
    assert set(read_progress().lessons) == {f"{name}{number}" for name in "ab" for number in range(25)}
