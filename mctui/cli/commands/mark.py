"""`mctui mark`: the marks of a class."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from mctui.cli import options
from mctui.cli.output import say
from mctui.errors import InputError, printable
from mctui.notation import brief, counted

if TYPE_CHECKING:
    from mctui.homework.marking.class_folder import ClassRecord
    from mctui.homework.marking.results import ClassResults

_MOST_MISTAKES = 8


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "folder", metavar="DIR", type=Path, help="the folder that `mctui quiz --roster` wrote"
    )
    parser.add_argument("answers", metavar="ANSWERS", type=Path, help="a folder of filled-in sheets")
    options.add_formats(parser, "json", "csv")
    parser.add_argument(
        "--feedback", metavar="FOLDER", type=Path, help="write feedback for each student here"
    )
    options.add_force(parser)


def run(args: Namespace) -> None:
    from mctui.formats.exports import to_csv, to_json
    from mctui.homework.marking.class_folder import load_class, write_each
    from mctui.homework.marking.feedback import feedback_text
    from mctui.homework.marking.results import mark_class

    record = load_class(args.folder)
    if args.feedback:
        _check_feedback_folder(args, record)
    marked = mark_class(record, args.folder, args.answers)
    rows, remarks = [result.as_dict() for result in marked.results], _remarks(marked)
    if args.json:
        print(to_json(rows), end="")
    elif args.csv:
        rows = [row | {key: "; ".join(row[key]) for key in ("mistakes", "files")} for row in rows]
        print(to_csv({key: [row[key] for row in rows] for key in rows[0]}), end="")
    else:
        print(printable(f"{record.title}\n\n{_table(marked)}\n\n{remarks}"))
    if args.json or args.csv:
        say(remarks)
    if args.feedback:
        write_each(args.feedback, record.students, (feedback_text(record, it) for it in marked.results))
        say(f"Wrote feedback for {counted(len(rows), 'student')} in {args.feedback}.")


def _check_feedback_folder(args: Namespace, record: "ClassRecord") -> None:
    from mctui.homework.marking.class_folder import KEYS, SHEETS

    # Feedback has the same file names as the sheets, so not even --force may put it among them.
    folder = args.feedback
    for other in (args.answers, args.folder / SHEETS, args.folder / KEYS):
        if (folder / record.students[0].file).resolve().is_relative_to(other.resolve()) or (
            other.is_file() and other.resolve().parent == folder.resolve()
        ):
            raise InputError(
                f"--feedback {folder} would put feedback among the files of {other}. Name a new folder."
            )
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Name a folder.")
    taken = next((folder / it.file for it in record.students if (folder / it.file).exists()), None)
    if taken and not args.force:
        raise InputError(f"{taken} exists. Choose another folder, or add --force to replace it.")


def _table(marked: "ClassResults") -> str:
    from mctui.text_tables import aligned

    rows = [["name", "score", "", "mistakes"]]
    for result in marked.results:
        score = "–" if result.score is None else f"{result.score:g}/{len(result.student.blanks)}"
        status = result.status * (result.status != "marked")
        rows.append([result.student.name, score, status, ", ".join(result.mistakes)])
    return aligned(rows, left=4, widest=40)


def _remarks(marked: "ClassResults") -> str:
    from statistics import mean, median

    from mctui.homework.marking.results import MISSING, UNTOUCHED
    from mctui.text_tables import aligned

    scores = [result.score for result in marked.results if result.score is not None]
    parts = [f"{len(scores):,} of {counted(len(marked.results), 'student')} got a score."]
    if scores:
        out_of = len(marked.results[0].student.blanks)
        parts[0] += (
            f" The mean is {brief(mean(scores), 3)} and the median {median(scores):g}, out of {out_of}."
        )
    if commonest := marked.commonest_mistakes()[:_MOST_MISTAKES]:
        rows = [["", counted(count, "student"), name, words] for name, words, count in commonest]
        parts.append(f"The commonest mistakes:\n{aligned(rows, left=4)}")
    for heading, note in (("Missing", MISSING), ("Nothing filled in", UNTOUCHED)):
        if names := [result.student.name for result in marked.results if result.note == note]:
            parts.append(f"{heading} ({len(names):,}): {'; '.join(names)}")
    if problems := marked.problems():
        parts.append("\n  ".join(["Look at these yourself:", *problems]))
    return "\n\n".join(parts)
