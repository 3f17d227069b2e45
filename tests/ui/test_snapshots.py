"""How each screen looks. To accept a change, run this file with --snapshot-update, and read the diff."""

import zlib

import pytest
from syrupy.extensions.single_file import SingleFileSnapshotExtension, WriteMode

from tests.support.screens import SCREENS, showing


class TextFile(SingleFileSnapshotExtension):
    file_extension, _write_mode = "txt", WriteMode.TEXT


def colours_of(app):
    """A checksum. To see the colours, use docs/make_sheets.py."""
    styles = [
        f"{style.color and style.color.triplet}{style.bgcolor and style.bgcolor.triplet}{bool(style.bold)}"
        for strip in app.screen._compositor.render_strips()
        for text, style, _ in strip
        for _ in text
    ]
    return f"{zlib.crc32(''.join(styles).encode()):08x}"


@pytest.mark.parametrize("name", SCREENS)
async def test_screen(name, snapshot, tmp_path, monkeypatch):
    lines = []
    for size, theme in (((80, 24), "dark"), ((160, 45), "light")):
        monkeypatch.setenv("MCTUI_HOME", str(tmp_path / theme))
        async with showing(name, size, theme) as user:
            lines += [f"{size[0]}x{size[1]}, {theme}, colours {colours_of(user.app)}", *user.lines(), ""]
    assert "\n".join(line.rstrip() for line in lines) == snapshot(extension_class=TextFile)
