"""Runs the docs, each page in order and in an empty folder. Blocks with a title become files, `mctui` lines
in `sh` blocks must succeed, and `python` blocks must give what their `# ->` comments say.
"""

import re
import shlex
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from textual.binding import Binding

from mctui import limits
from mctui.cli.main import COMMANDS
from mctui.engine.method import options, spelled
from mctui.ui.lab.screen import LabScreen
from mctui.ui.lab.versus_screen import VersusScreen
from mctui.ui.widgets.bars import key_name

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def page(name):
    return (ROOT / "docs" / name).read_text("utf-8")


def checked(code):
    return re.sub(r"(?m)^(\S.*?)  +# -> (.*)$", r"assert (\1) == approx(\2, abs=5e-4)", code)


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_the_examples_run(path, cli):
    names = {"approx": pytest.approx}
    for block in MarkdownIt().parse(path.read_text("utf-8")):
        if block.type != "fence":
            continue
        if title := re.search(r'title="(.+)"', block.info):
            Path(title[1]).parent.mkdir(exist_ok=True)
            Path(title[1]).write_text(block.content, "utf-8")
        elif block.info == "python":
            exec(checked(block.content), names)
        elif block.info == "sh":
            for line in block.content.replace("\\\n", " ").splitlines():
                if line.startswith("mctui"):
                    status, _, message = cli(*shlex.split(line, comments=True)[1:])
                    assert status == 0, f"{line}\n{message}"


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    for target, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", path.read_text("utf-8")):
        linked = path.parent / target if target else path
        assert linked.exists(), target
        if heading:
            headings = re.findall(r"(?m)^#+ (.*)", linked.read_text("utf-8").lower())
            assert heading in [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings]


def test_the_readme_lists_every_page():
    assert [
        path.name
        for path in PAGES[1:]
        if path.relative_to(ROOT).as_posix() not in PAGES[0].read_text("utf-8")
    ] == []


def test_the_table_of_options_is_the_methods_own():
    rows = [f"| `{it.name}` | {spelled(it.default)} | {it.allowed} | {it.meaning} |" for it in options()]
    assert "\n".join(rows) in page("methods.md")


def test_every_command_key_and_limit_is_documented():
    assert [name for name in COMMANDS if f"`mctui {name}" not in page("commands.md")] == []
    bindings = Binding.make_bindings([*LabScreen.BINDINGS, *VersusScreen.BINDINGS])
    keys = {key_name(it.key) for it in bindings if it.description and not it.key.isdigit()}
    assert [key for key in keys if f"`{key}`" not in page("lab.md")] == []
    for limit in (limits.STATES, limits.OUTCOMES, limits.EPISODE_STEPS, limits.NAME_LENGTH):
        assert f"| {limit:,}" in page("scenarios.md")
