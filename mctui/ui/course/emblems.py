"""A small drawing for each stop on the maps, five columns by three lines."""

from collections.abc import Callable

from textual.geometry import Region

from mctui.ui.widgets.canvas import Page

EMBLEMS = {
    "returns": ("●─●─■", "╰◀┴◀╯", "G ← G"),
    "averages": ("▃ █ ▅", "█┄█┄█", "▀ ▀ ▀"),
    "q-not-v": ("╭╮ ╭╮", "││?││", "┴┴ ┴┴"),
    "visits": ("╭─◀─╮", "╰─●─╯", "1 2 3"),
    "greedy-trap": ("╲   ╱", " ╲●╱ ", " ╰─╯ "),
    "three-ways-out": ("↖ ↑ ↗", " ╲│╱ ", "  ●  "),
    "improve": ("→ → ↓", "↑ ▒ ↓", "↑ ▒ G"),
    "off-policy": ("●┄┄▶ ", "  ×W ", "○──▶ "),
    "bootstrapping": ("●─●─■", "  ╰◀╯", "Q ← Q"),
    "bias-and-variance": ("· ╷ ·", "╶─┼─╴", " ·╵··"),
    "game": ("  ★  ", "★   ★", "▔▔▔▔▔"),
    "first-course": ("╲▁▁▁╱", " ╲█╱ ", " ▁┴▁ "),
    "bad-first-date": ("▟█╱█▙", "▜█╲█▛", " ▀╱▀ "),
    "breadcrumbs": ("   ╱╲", "  ·▐▌", "· ·  "),
    "call-it": ("╲│╱ │", "╲│╱╲│", "▁┴▁▁┴"),
    "old-grudges": ("╲▒▒▒╱", "  ╳  ", "╱▁▂▁╲"),
    "shaky-bridge": ("▌   ▐", "█╌┄╌█", "█ ≈ █"),
    "borrowed-diary": ("╭─┬─╮", "│≡│?│", "╰─┴─╯"),
    "the-maze": ("┌─┬ ┐", "│╷╵╷│", "└ ─┴┘"),
    "wilds": (" ╱╲  ", "╱  ╲╱", "~ ~ ~"),
    "daily": ("╲ │ ╱", "─ ● ─", "╱ │ ╲"),
    "new-puzzle": ("S → ?", "↓   ↓", "? → ★"),
    "code": ("╭───╮", "│P3-│", "╰───╯"),
}


def emblem(name: str) -> Callable[[Page, Region], None]:
    def paint(page: Page, area: Region) -> None:
        lines = EMBLEMS[name]
        left, top = area.x + (area.width - len(lines[0])) // 2, area.y + (area.height - len(lines) + 1) // 2
        for y, line in enumerate(lines if area.height >= len(lines) else (), top):
            page.put(left, y, line, page.colours.bar)

    return paint
