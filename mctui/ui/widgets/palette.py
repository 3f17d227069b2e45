"""The colours of everything that is drawn by hand, for a dark and for a light theme."""

from functools import cache

from rich.color import Color
from rich.style import Style

SHADES = 16
BLUE, YELLOW, GREEN, RED, VIOLET = range(5)  # places in `Palette.lines`
Rgb = tuple[int, int, int]


class Palette:
    def __init__(self, dark: bool) -> None:
        def pick(on_dark: str, on_light: str) -> str:
            return on_dark if dark else on_light

        self.dark = dark
        self.plain = Style()
        self.strong = Style(bold=True)
        self.muted = Style(color=pick("#98a2b3", "#555e6b"))
        self.faint = Style(color=pick("#5f6878", "#8a919c"))
        self.accent = Style(color=pick("#ffc857", "#8f4e00"), bold=True)
        self.good = Style(color=pick("#6fdc9c", "#0b6b38"))
        self.bad = Style(color=pick("#ff8a8a", "#b3172b"))
        self.exact = Style(color=pick("#c9b0ff", "#5f35b5"))
        self.bar = Style(color=pick("#45b0d6", "#17739a"))
        self.lit = Style(color="#1a1a1a", bgcolor=pick("#ffc857", "#ffc133"), bold=True)
        self.flipped = Style(color="#ffffff", bgcolor=pick("#a0309c", "#b03aac"), bold=True)
        self.band = Style(bgcolor=pick("#3a3320", "#f7e6b8"))
        self.cursor = Style(color=pick("#ffffff", "#0a1c33"), bgcolor=pick("#2563b8", "#9cc4f7"), bold=True)
        self.route = Style(color=pick("#14181f", "#ffffff"), bgcolor=pick("#c3cede", "#4a566e"), bold=True)
        self.wall = Style(color=pick("#565d6b", "#8d939e"), bgcolor=pick("#434955", "#a3a9b3"))
        self.prize = Style(color="#0c2414", bgcolor=pick("#6fdc9c", "#4cc47f"), bold=True)
        self.peril = Style(color="#ffffff", bgcolor=pick("#b03246", "#c43a4d"), bold=True)
        self.lines = [
            pick(*pair)
            for pair in (
                ("#45b0d6", "#17739a"),
                ("#ffc857", "#a85c00"),
                ("#6fdc9c", "#0b6b38"),
                ("#ff8a8a", "#b3172b"),
                ("#c9b0ff", "#5f35b5"),
                ("#d0d5dd", "#3d4450"),
            )
        ]
        # Lightness runs one way along the scale, so it reads without colour too.
        stops = ((40, 30, 62), (28, 68, 108), (18, 116, 104)) if dark else (
            (250, 240, 226), (196, 224, 226), (128, 200, 180))  # fmt: skip
        unknown = (27, 29, 35) if dark else (236, 236, 238)
        tones = [*(_along(stops, level / (SHADES - 1)) for level in range(SHADES)), unknown]
        ink = pick("#f2f4f7", "#14181f")
        # By level, then by the cell's colour on a chequerboard. The last level is "nothing known".
        self.shades = [
            [Style(color=ink, bgcolor=_nudged(tone, by)) for by in (0, 6 if dark else -7)] for tone in tones
        ]
        # An eligibility trace, from weak to strong.
        glow = ((52, 46, 38), (128, 92, 30), (196, 142, 40)) if dark else (
            (250, 234, 178), (252, 218, 130), (250, 198, 80))  # fmt: skip
        self._traces = [
            Style(color="#1a1a1a" if level > 5 else ink, bgcolor=Color.from_rgb(*_along(glow, level / 7)))
            for level in range(8)
        ]

    def trace(self, eligibility: float) -> Style:
        return self._traces[round(min(1, eligibility) * (len(self._traces) - 1))]


def _along(stops: tuple[Rgb, Rgb, Rgb], share: float) -> Rgb:
    (low, high), part = (stops[:2], 2 * share) if share < 0.5 else (stops[1:], 2 * share - 1)
    red, green, blue = (round(a + (b - a) * part) for a, b in zip(low, high, strict=True))
    return red, green, blue


def _nudged(tone: Rgb, by: int) -> Color:
    return Color.from_rgb(*(channel + by for channel in tone))


@cache
def palette(dark: bool) -> Palette:
    return Palette(dark)
