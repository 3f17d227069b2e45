"""A small drawing for each stop on the maps, five columns by three lines."""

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
}


def stars(count: int) -> str:
    return "★" * count + "☆" * (3 - count)
