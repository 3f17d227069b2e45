"""The help, built from a screen's real bindings."""

from itertools import zip_longest

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.widgets import Static

from mctui.ui.dialogs.basic import Dialog
from mctui.ui.widgets.bars import key_name
from mctui.ui.widgets.canvas import pad
from mctui.ui.widgets.palette import palette

# A screen with many keys lists them under these headings, by their actions.
_GROUPS = {
    "Play": "toggle_play step end_episode time_lapse full_speed speed until click",
    "Look": "panel next_panel other_learner zoom reveal shade inspect swap next_chart",
    "Go back": "step_back back_episode go_to restart",
    "Take part": "mode arrow shift_state enter number",
    "Change and compare": "settings take_advice versus race",
    "Files": "save export open other_scenario repeat",
}
_GROUP_OF = {action: group for group, actions in _GROUPS.items() for action in actions.split()}
_MANY_KEYS, _COLUMN_WIDTH, _MOST_COLUMNS, _FRAME_WIDTH = 24, 37, 3, 5

KeyLine = tuple[str, str]  # keys, and what they do. A heading has no keys


def _sections(bindings: list[Binding]) -> list[list[KeyLine]]:
    """A section stays in one column. Few keys need no headings, so each line is a section."""
    keys: dict[str, list[Binding]] = {}
    for binding in bindings:
        keys.setdefault(binding.description, []).append(binding)
    groups: dict[str, list[KeyLine]] = {group: [] for group in (*_GROUPS, "General")}
    lines = []
    for text, alike in keys.items():
        lines.append(("1-9" if len(alike) == 9 else " ".join(key_name(it.key) for it in alike), text))
        groups[_GROUP_OF.get(alike[0].action.partition("(")[0], "General")].append(lines[-1])
    if len(lines) < _MANY_KEYS:
        return [[line] for line in lines]
    return [[("", group), *members, ("", "")] for group, members in groups.items() if members]


def _columns(sections: list[list[KeyLine]], count: int) -> list[list[KeyLine]]:
    columns: list[list[KeyLine]] = [[] for _ in range(count)]
    total, placed = sum(map(len, sections)), 0
    for section in sections:
        columns[(2 * placed + len(section)) * count // (2 * total)] += section
        placed += len(section)
    return [column for column in columns if column]


class HelpDialog(Dialog[None]):
    DEFAULT_CSS = """
    HelpDialog {
        VerticalScroll { max-height: 88vh; }
        KeyBar { margin-top: 0; }
    }
    """
    BINDINGS = [Binding("question_mark,f1,ctrl+t,q,enter", "close")]
    KEYS = (("↑↓", "scroll"), ("escape", "close"))

    def __init__(self, bindings: list[Binding], legend: str) -> None:
        super().__init__("Keys")
        self._sections, self._legend = _sections(bindings), legend
        self._keys = Static(id="keys")

    def body(self) -> ComposeResult:
        with VerticalScroll():
            yield self._keys

    def on_resize(self) -> None:
        colours, room = palette(self.app.current_theme.dark), self.app.size.width - _FRAME_WIDTH
        most = _MOST_COLUMNS if len(self._sections[0]) > 1 else 2
        columns = _columns(self._sections, max(1, min(room // _COLUMN_WIDTH, most)))
        heading, rows = colours.bar + colours.strong, [Text() for _ in range(max(map(len, columns)))]
        for column in columns:
            key_width = max(len(keys) for keys, _ in column) + 1
            width = key_width + max(len(text) for _, text in column) + 2 * (column is not columns[-1])
            for row, (keys, text) in zip_longest(rows, column, fillvalue=("", "")):
                assert isinstance(row, Text)
                if keys:
                    row.append(pad(keys, key_width), colours.accent).append(pad(text, width - key_width))
                else:
                    row.append(pad(text, width), heading)
        keys_width = rows[0].cell_len
        if self._legend:
            rows += [Text()] * bool(rows[-1].plain.strip())
            rows += [Text("What you see", heading), Text(self._legend)]
        self.box.styles.width = max(80, keys_width + _FRAME_WIDTH + 2 * (room > 80))
        self._keys.update(Text("\n").join(rows))
