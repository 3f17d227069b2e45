import csv
import io
import json
import re
import shutil
import zipfile
from html import escape
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import mctui
from mctui.homework.marking.roster import file_names
from mctui.homework.marking.typed_answers import read_actions, read_number
from tests.support.students import episodes_on, filled, labels_on, monte_carlo, one_step

NAMES = ["Ann Lee", "Ann Lee Wong", "José Ñu", "Bo Chen", "Di Roy", "Ed Fox", "Flo Ng", "Gus Oh"]


@pytest.fixture
def quiz(cli, write):
    """Makes a class's sheets, and gives them in the roster's order."""

    def make(*options, names=NAMES, world="gridworld", out="week"):
        roster = io.StringIO()
        csv.writer(roster).writerows([name] for name in ["name", *names])
        made = cli(
            "quiz",
            world,
            "--roster",
            write(roster.getvalue(), "class.csv"),
            "--out",
            out,
            "--seed=1",
            *options,
        )
        assert made[0] == 0, made
        return [Path(out, "sheets", file).read_text("utf-8") for file in file_names(names)]

    return make


@pytest.fixture
def mark(cli):
    """Marks files that are given by name, or sheets in the roster's order."""

    def run(files, *options):
        shutil.rmtree("back", ignore_errors=True)
        for name, text in files.items() if isinstance(files, dict) else enumerate(files):
            (path := Path("back", str(name))).parent.mkdir(exist_ok=True, parents=True)
            path.write_bytes(text if isinstance(text, bytes) else text.encode())
        status, output, run.message = cli("mark", "week", "back", "--json", *options)
        assert status == 0, run.message
        return json.loads(output)

    return run


def lost(rows):
    return [None if row["score"] is None else row["out_of"] - row["score"] for row in rows]


def right(sheet):
    return filled(sheet, monte_carlo(sheet))


@pytest.mark.parametrize("world", ["gridworld", "blackjack", "safe-risky", "random-walk", "four-by-three"])
def test_sheets_differ_are_equally_long_and_repeat_no_answer(quiz, mark, world):
    sheets = quiz(world=world, names=[f"s{number}" for number in range(30)])
    answers = [monte_carlo(sheet) for sheet in sheets]
    assert len(set(map(tuple, answers))) == 30
    assert (
        len({(sum(map(len, episodes_on(it))), *(label[:5] for label in labels_on(it))) for it in sheets}) == 1
    )
    assert all(
        len({it if isinstance(it, str) else round(it, 2) for it in its}) == len(its) for its in answers
    )
    assert not any("seed" in sheet.lower() for sheet in sheets)
    assert lost(mark(map(right, sheets))) == [0] * 30


def test_the_same_seed_gives_the_same_sheets_and_world_rewards_are_the_worlds(quiz, cli):
    assert quiz() == quiz(out="again")
    exact = quiz("--world-rewards", world="cliff", out="cliff")
    assert {step[2] for sheet in exact for steps in episodes_on(sheet) for step in steps} <= {-1, -100}
    status, _, message = cli("quiz", "safe-risky", "--roster", "class.csv", "--out", "x", "--world-rewards")
    assert (status, "Leave out --world-rewards" in message, Path("x").exists()) == (2, True, False)


@pytest.mark.parametrize(
    "mistake",
    [
        "last-visit",
        "every-visit",
        "first-visit",
        "sum-not-mean",
        "no-discount",
        "reward-shift",
        "discount-from-start",
    ],
)
def test_a_mistake_is_named_and_costs_marks_only_where_it_is_made(quiz, mark, mistake):
    sheets = quiz()
    rows = mark([filled(sheet, monte_carlo(sheet, mistake)) for sheet in sheets], "--feedback", "told")
    assert [row["mistakes"] for row in rows] == [[mistake]] * 8
    steps = sum(map(len, episodes_on(sheets[0])))
    most = {"last-visit": 3, "every-visit": 3, "first-visit": 1, "sum-not-mean": 4}.get(mistake, steps)
    assert all(0 < points <= most for points in lost(rows))
    assert re.search(f"8 students +{mistake}", mark.message)
    assert f"({mistake})" in Path("told", "Ann Lee.txt").read_text("utf-8")


def test_a_slip_costs_one_mark_however_far_it_carries(quiz, mark):
    sheets = quiz()
    slipped = [monte_carlo(sheet, slip=(1, len(episodes_on(sheet)[0]) - 1)) for sheet in sheets]
    rows = mark(map(filled, sheets, slipped), "--feedback", "told")
    assert (lost(rows), rows[0]["mistakes"]) == ([1] * 8, ["unexplained"])
    assert "right method, from your earlier numbers" in Path("told", "Ann Lee.txt").read_text("utf-8")


def test_one_number_everywhere_follows_from_no_method(quiz, mark):
    sheet = quiz()[0]
    answers = monte_carlo(sheet)
    [row, *_] = mark([filled(sheet, ["77"] * (len(answers) - 1) + [""])])
    assert row["score"] == 0


def test_rounding_and_signs(quiz, mark):
    sheets = quiz()
    answers = monte_carlo(sheets[0])
    assert abs(answers[0] - round(answers[0], 1)) > 0.02 or abs(answers[1] - round(answers[1], 1)) > 0.02
    rows = mark([filled(sheets[0], answers, "{:.1f}"), filled(sheets[1], monte_carlo(sheets[1]), "{:.2f}")])
    assert (rows[0]["mistakes"], rows[1]["mistakes"], lost(rows)[1]) == (["rounded-too-much"], [], 0)
    answers[-2] *= -1
    assert mark([filled(sheets[0], answers)])[0]["mistakes"] == ["wrong-sign"]


@pytest.mark.parametrize("algorithm", ["td", "sarsa", "q-learning"])
def test_temporal_differences_follow_the_students_own_table(quiz, mark, algorithm):
    sheets = quiz("--algorithm", algorithm)
    assert lost(mark(filled(it, one_step(it, algorithm)) for it in sheets)) == [0] * 8
    assert lost(mark(filled(it, one_step(it, algorithm, slip=(1, 0))) for it in sheets)) == [1] * 8
    if algorithm == "q-learning":
        rows = mark(filled(it, one_step(it, "sarsa")) for it in sheets)
        assert {tuple(row["mistakes"]) for row in rows if row["score"] < row["out_of"]} == {("sarsa",)}


@pytest.mark.parametrize(
    "options",
    [
        "--step-size 0.1 --order forward",
        "--episodes 1",
        "--episodes 12 --gamma 1",
        "--algorithm sarsa --n-steps 2",
        "--algorithm td --lambda 0.5",
        "--algorithm expected-sarsa",
    ],
)
@pytest.mark.parametrize("document", ["cliff", "loop.toml"])
def test_the_keys_working_gives_its_answers_and_those_earn_full_marks(quiz, mark, write, options, document):
    write(
        'gamma = 0.9\nstates."a=1"."-1" = { to = "b c" }\nstates."b c" = { x.to = "a=1", y.to = "b c" }',
        "loop.toml",
    )
    sheet = quiz(*options.split(), names=["Al"], world=document)[0]
    rows = [
        re.split(r"\s{2,}", line.strip())
        for line in Path("week/keys/Al.txt").read_text("utf-8").splitlines()[3:]
    ]
    for _, answer, working in rows:
        if not re.search("[a-z]", working):
            assert read_number(working) == pytest.approx(read_number(answer), abs=1e-3)
    assert lost(mark([filled(sheet, [row[1] for row in rows])])) == [0]


def docx(text):
    runs = (
        f"<w:p><w:r><w:t>{escape(line[:6])}</w:t></w:r><w:r><w:t>{escape(line[6:])}</w:t></w:r></w:p>"
        for line in text.splitlines()
    )
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        space = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
        archive.writestr("word/document.xml", f'<w:document xmlns:w="{space}">{"".join(runs)}</w:document>')
    return data.getvalue()


def listed(answers, form):
    return "\n".join(form.format(number, answer) for number, answer in enumerate(answers, 1))


WAYS = {
    "inside the blank": lambda sheet, answers: filled(sheet, [f"__{it}___" for it in answers]),
    "after the blank": lambda sheet, answers: filled(sheet, [f"________ {it}" for it in answers]),
    "on the next line": lambda sheet, answers: filled(sheet, [f"________\n   {it}" for it in answers]),
    "after a gap": lambda sheet, answers: filled(sheet, [f"\n\n{it}\n" for it in answers]),
    "with working": lambda sheet, answers: filled(
        sheet, [f"1 + 0.8*(2) = {it}" for it in answers[:-1]] + answers[-1:]
    ),
    "with working on two lines": lambda sheet, answers: filled(sheet, [f"1 + 2\n  = {it}" for it in answers]),
    "with remarks": lambda sheet, answers: filled(sheet, [f"{it} (see episode 2)" for it in answers]),
    "decimal commas": lambda sheet, answers: filled(sheet, [it.replace(".", ",").upper() for it in answers]),
    "bold, with dashes": lambda sheet, answers: filled(
        sheet, [f"**{it.replace('-', '–')}**" for it in answers]
    ),
    "quoted in an email": lambda sheet, answers: re.sub("(?m)^", "> ", filled(sheet, answers)),
    "in Notepad": lambda sheet, answers: (
        filled(sheet, answers).replace("\n", "\r\n").encode("cp1252", "replace")
    ),
    "in UTF-16": lambda sheet, answers: filled(sheet, answers).encode("utf-16"),
    "in Word": lambda sheet, answers: docx(filled(sheet, answers)),
    "renumbered": lambda sheet, answers: re.sub(r"(?m)^\[\d+\]", "1.", filled(sheet, answers)),
    "without numbers": lambda sheet, answers: re.sub(r"(?m)^\[\d+\] | =", "", filled(sheet, answers)),
    "a list at the end": lambda sheet, answers: f"{sheet}\nAnswers\n{listed(answers, '{}) {}')}",
    "only a list": lambda sheet, answers: listed(answers, "{}. {}"),
    "only a list in brackets": lambda sheet, answers: listed(answers, "[{}] {}"),
    "a table": lambda sheet, answers: listed(answers, "{}\t{}"),
}


def test_answers_are_read_as_students_type_them(quiz, mark):
    sheets = quiz(names=[*WAYS])
    typed = [[it if isinstance(it, str) else f"{it:.3f}" for it in monte_carlo(sheet)] for sheet in sheets]
    files = zip(file_names([*WAYS]), WAYS.values(), sheets, typed, strict=True)
    rows = mark({name: way(sheet, answers) for name, way, sheet, answers in files})
    assert [row for row in rows if row["status"] != "marked" or row["score"] != row["out_of"]] == []


@pytest.mark.parametrize(
    ("text", "number"),
    [
        *(
            (text, -2.5)
            for text in ["-2.5", "− 2,5", "-5/2", "-2 1/2", "-2½", "≈ -2.50.", "'-2.5'", "-02.5", "-25e-1"]
        ),
        *(
            (text, -2.5)
            for text in [
                "(1 - 6)/2",
                "1 - 3.5 = -2.5",
                "$-\\frac{5}{2}$",
                "－２．５",
                "-2.5 I think",
                "-2.5?",
            ]
        ),
        *(
            (text, -2.5)
            for text in ["G = -2.5 (step 3 is the first)", "it is -2.5", "-2.5 # used G2 = 4", "-2.5…"]
        ),
        ("1 + 0.5² × 4", 2),
        ("2 + 0,5(4)", 4),
        *(
            (text, None)
            for text in ["2 or 3", "2, 3", "1 2", "two", "1/0", "9^9^9", "nan", "1e999", "1.2.3", "-2.5 + x"]
        ),
        *((text, None) for text in ["minus 2", "1 + 2 = ?", "not 3", "(" * 300 + "1"]),
    ],
)
def test_numbers(text, number):
    assert read_number(text) == number


@given(st.text("0123456789 .,+-*/()=^²½e_x", max_size=30) | st.text(max_size=30))
def test_any_text_is_a_finite_number_or_unclear(text):
    assert abs(read_number(text) or 0) < 1e120
    assert (read_actions(text, ["up", "1,0"]) or set()) <= {"up", "1,0"}


@pytest.mark.parametrize(
    ("text", "named"),
    [
        *(
            (text, {"right"})
            for text in ["Right.", "→", "R", "rihgt", "right, because 2 > 1", '"right" (Q = 3)']
        ),
        *((text, {"up", "right"}) for text in ["up or right", "up/right", "up, right"]),
        *((text, {"-1,0"}) for text in ["(-1, 0)", "−1,0"]),
        *((text, None) for text in ["3.5", "not up", "north"]),
    ],
)
def test_actions(text, named):
    assert read_actions(text, ["up", "right", "1,0", "-1,0"]) == named


def test_no_bad_sheet_stops_the_rest_or_scores_in_silence(quiz, mark):
    ann, wong, jose, bo, di, ed, flo, _ = sheets = quiz()
    other_week = quiz("--gamma", "0.5", out="other")[6]
    rows = mark(
        {
            "Ann Lee Wong_4711_assignsubmission_file/answers.txt": re.sub(
                "(?m)^(Name|Sheet code).*", "", right(wong)
            ),
            "hw.txt": right(ann),
            "hw (1).txt": right(ann),
            "Ann Lee.txt": ann,
            "nujose_1_2_scan.pdf": b"%PDF-1.4",
            "bo-1.txt": right(bo),
            "bo-2.txt": filled(bo, monte_carlo(bo, "no-discount")),
            "Di Roy.txt": filled(di, ["2 or 3", *monte_carlo(di)[1:]]),
            "Ed Fox.txt": right(ann),
            "Flo Ng.txt": right(other_week),
            "notes.txt": "1. 5",
            "photo.bin": bytes(range(256)),
            ".DS_Store": b"\0",
        },
        "--feedback=told",
    )
    statuses = ["marked", "marked", "unreadable", "doubled", "check", "unreadable", "unreadable", "missing"]
    assert [(row["name"], row["status"]) for row in rows] == list(zip(NAMES, statuses, strict=True))
    assert lost(rows) == [0, 0, None, None, 1, None, None, None]
    for words in [
        "PDF",
        "bo-2.txt earns",
        "'2 or 3'",
        "code of Ann Lee",
        "another week",
        "notes.txt",
        "photo.bin",
    ]:
        assert words in mark.message
    assert "Missing (1): Gus Oh" in mark.message
    assert "DS_Store" not in mark.message
    assert "working" not in Path("told", "Gus Oh.txt").read_text("utf-8")

    rows = mark([sheets[0], f"{wong}\nMy answers are 3, 4 and 5", right(jose)[:-300], "", ed + flo])
    assert [(row["status"], row["score"]) for row in rows[:2]] == [("marked", 0), ("unreadable", None)]
    assert rows[2]["status"] == "check"


def test_names_stay_text_and_inside_their_folders(quiz, cli, tmp_path):
    names = ["../../evil", "/etc/x", "..", "CON", "=SUM(A1)", "a/b", "a:b", "Lee, Ann", "北" * 200, ".hidden"]
    quiz(names=names)
    status, output, _ = cli("mark", "week", "week/sheets", "--csv", "--feedback", "told")
    rows = list(csv.DictReader(io.StringIO(output)))
    assert [row["name"] for row in rows] == [f"'{name}" if name[0] == "=" else name for name in names]
    assert (status, {row["score"] for row in rows}) == (0, {"0"})
    folders = [path.parent.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("*.txt")]
    assert sorted(folders) == sorted(["told", "week/keys", "week/sheets"] * len(names))


@given(st.lists(st.text("aA./\\: é", min_size=1, max_size=4), max_size=8))
def test_file_names_are_plain_and_differ(names):
    files = file_names(names)
    assert len({file.lower() for file in files}) == len(names)
    assert all(re.fullmatch(r"[^./\\:][^/\\:]*\.txt", file) for file in files)


@pytest.mark.parametrize(
    "roster",
    [
        "Students\n\nName\nAnn Lee\n\nBo Chen\n",
        "ID;Full name;Group\r\n1;Ann Lee;A\r\n;;\r\n2; Bo  Chen ;B\r\n",
        "Surname,First name,Email address\nLee,Ann,a@example.org\nChen,Bo,b@example.org\n",
        "```csv\nname\nAnn Lee\nBo Chen\n```",
        "name\tsurname\nAnn\tLee\nBo\tChen",
    ],
)
def test_rosters_as_they_are_saved(cli, write, roster):
    assert cli("quiz", "cliff", "--roster", write(roster, "r.csv"), "--out", "week")[0] == 0
    assert sorted(path.stem for path in Path("week/sheets").iterdir()) == ["Ann Lee", "Bo Chen"]


def test_students_who_share_a_name_need_an_id(cli, write):
    status, _, message = cli(
        "quiz", "cliff", "--roster", write("name\nWei\nAl\nwei\n", "r.csv"), "--out", "week"
    )
    assert (status, "line 2 and line 4" in message) == (2, True)
    cli("quiz", "cliff", "--roster", write("name,id\nWei,7\nAl,8\nWei,9\n", "r.csv"), "--out", "week")
    rows = json.loads(cli("mark", "week", "week", "--json")[1])  # the keys are not taken for answers
    assert [(row["name"], row["status"]) for row in rows] == [
        (it, "marked") for it in ("Wei (7)", "Al", "Wei (9)")
    ]


def test_nothing_is_replaced_unasked_and_feedback_never_replaces_sheets(quiz, cli):
    quiz()
    assert cli("quiz", "cliff", "--roster", "class.csv", "--out", "week")[0] == 2
    assert cli("mark", "week", "week/sheets", "--feedback", "week/sheets", "--force")[0] == 2
    assert [cli("mark", "week", "week/sheets", "--feedback", "told")[0] for _ in range(2)] == [0, 2]
    quiz("--force", names=["Al"])
    assert [path.name for path in Path("week/sheets").iterdir()] == ["Al.txt"]
    Path("week/class.json").write_text('{"format": 1}')
    assert "damaged" in cli("mark", "week", "week/sheets")[2]


def test_a_class_of_the_first_format_is_still_marked(mark):
    Path("week").mkdir()
    shutil.copy(Path(__file__).parents[1] / "data" / "class-1.json", "week/class.json")
    sheets = [student["sheet"] for student in json.loads(Path("week/class.json").read_bytes())["students"]]
    assert lost(mark(map(right, sheets))) == [0, 0]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"algorithm":"monte-carlo"', '"algorithm":"sarsa"'),
        ('"decimals":2', '"decimals":-999'),
        ('["step","2,0","down",0,0]', '["step","2,0","down",7,0]'),
        ('["greedy","3,0"', '["greedy","9,9"'),
        ('"down",3.0', '"down",1e300'),
    ],
)
def test_a_class_whose_exercises_were_changed_is_refused(cli, old, new):
    Path("week").mkdir()
    record = (Path(__file__).parents[1] / "data" / "class-1.json").read_text("utf-8")
    Path("week/class.json").write_text(record.replace(old, new), "utf-8")
    assert "exercises were changed" in " ".join(cli("mark", "week", "week")[2].split())


def test_a_plain_worksheet_asks_nothing_twice(cli):
    assert "every visit" in cli("quiz", "gridworld", "--seed=1")[1]
    assert "every visit" not in cli("quiz", "blackjack", "--seed=1")[1]  # no hand comes twice
    assert "greedy" not in cli("quiz", "random-walk", "--seed=1")[1]  # it has one action


def test_a_worked_solution_shows_itself_with_names_as_text():
    solution = mctui.explain([[("<b>", "$a$", 1), ("B", "go", 4)]], gamma=0.5)
    assert "G = 1 + 0.5 × 4 = 3" in repr(solution)
    assert "<td>G = 1 + 0.5 × 4 = 3</td>" in re.sub(" style='[^']*'", "", solution._repr_html_())
    assert "&lt;b&gt;" in solution._repr_html_()
