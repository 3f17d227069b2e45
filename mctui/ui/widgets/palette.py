"""The colours of everything that is drawn on a page, for a dark and for a light theme."""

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
        self.accent = Style(color=pick("#ffc857", "#9a5200"), bold=True)
        self.warning = Style(color=self.accent.color)
        self.good = Style(color=pick("#6fdc9c", "#0b6b38"))
        self.bad = Style(color=pick("#ff8a8a", "#b3172b"))
        self.exact = Style(color=pick("#c9b0ff", "#5f35b5"))
        self.bar = Style(color=pick("#45b0d6", "#17739a"))
        self.lit = Style(color="#1a1a1a", bgcolor=pick("#ffc857", "#ffc133"), bold=True)
        self.flipped = Style(color="#ffffff", bgcolor=pick("#c2299f", "#c2299f"), bold=True)
        self.flip = Style(color=pick("#ff7ae0", "#b01a8e"), bold=True)
        self.band = Style(bgcolor=pick("#35301f", "#fbecc0"))
        self.cursor = Style(color=pick("#ffffff", "#0a1c33"), bgcolor=pick("#2f6fe0", "#9cc4f7"), bold=True)
        self.button = Style(color=pick("#f2f4f7", "#14181f"), bgcolor=pick("#283350", "#dde4f0"))
        self.wall = Style(color=pick("#4d5566", "#99a1ae"), bgcolor=pick("#394050", "#aeb5c0"))
        self.prize = Style(color="#0c2414", bgcolor=pick("#6fdc9c", "#4cc47f"), bold=True)
        self.peril = Style(color="#ffffff", bgcolor=pick("#a82f45", "#cf4558"), bold=True)
        self.lines = [
            pick(*pair)
            for pair in (
                ("#45b0d6", "#17739a"),
                ("#ffc857", "#b86400"),
                ("#6fdc9c", "#0b6b38"),
                ("#ff8a8a", "#b3172b"),
                ("#c9b0ff", "#5f35b5"),
                ("#d0d5dd", "#3d4450"),
            )
        ]

        # Inks for shaded cells.
        self.arrow = Style(color=pick("#ffffff", "#10141c"), bold=True)
        self.number = Style(color=pick("#c3cddc", "#39414f"))
        self.border = Style(color=pick("#0f121a", "#ffffff"))
        self.tag = Style(color=pick("#14181f", "#ffffff"), bgcolor=pick("#ffffff", "#1b2029"), bold=True)
        self.route = Style(color=pick("#8cf0ff", "#1246c8"), bold=True)
        self.on_route = Style(color=pick("#0c1a22", "#ffffff"), bgcolor=pick("#6cc6dc", "#4673dd"), bold=True)

        # Lightness runs one way along the scale, so it reads without colour too.
        stops = ((50, 28, 76), (30, 74, 128), (14, 126, 110)) if dark else (
            (254, 234, 208), (200, 226, 236), (112, 198, 172))  # fmt: skip
        unknown = (28, 32, 44) if dark else (236, 237, 240)
        tones = [*(_along(stops, level / (SHADES - 1)) for level in range(SHADES)), unknown]
        # By level, then by the cell's colour on a chequerboard. The last level is "nothing known".
        self.shades = [
            [
                Style(color=pick("#f2f4f7", "#14181f"), bgcolor=_nudged(tone, by))
                for by in (0, 7 if dark else -8)
            ]
            for tone in tones
        ]
        self._levels = {id(styles[0]): level for level, styles in enumerate(self.shades)}
        # An eligibility trace, from weak to strong.
        glow = ((58, 50, 40), (128, 92, 30), (186, 132, 36)) if dark else (
            (252, 238, 190), (252, 218, 130), (250, 198, 80))  # fmt: skip
        self._traces = [
            Style(color=pick("#ffffff", "#14181f"), bgcolor=Color.from_rgb(*_along(glow, level / 7)))
            for level in range(8)
        ]

    def between(self, one: Style, other: Style) -> Style:
        """The paper for the border between two cells. A cell with no shade keeps within its borders."""
        first, second = self._levels.get(id(one)), self._levels.get(id(other))
        if first is not None and second is not None:
            return self.shades[SHADES if SHADES in (first, second) else (first + second) // 2][0]
        if one is other or first is not None:
            return one
        return self.shades[SHADES][0] if second is None else other

    def trace(self, eligibility: float) -> Style:
        return self._traces[round(min(1, eligibility) * (len(self._traces) - 1))]


@cache
def ink_of(paper: Style) -> Style:
    """The ink that has the paper's colour."""
    return Style(color=paper.bgcolor)


def _along(stops: tuple[Rgb, Rgb, Rgb], share: float) -> Rgb:
    (low, high), part = (stops[:2], 2 * share) if share < 0.5 else (stops[1:], 2 * share - 1)
    red, green, blue = (round(a + (b - a) * part) for a, b in zip(low, high, strict=True))
    return red, green, blue


def _nudged(tone: Rgb, by: int) -> Color:
    return Color.from_rgb(*(channel + by for channel in tone))


@cache
def palette(dark: bool) -> Palette:
    return Palette(dark)
