"""The colours of figures. They stay apart for colour-blind readers, and values keep their order in grey."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mctui.engine.space import Floats

PAPER, INK, MUTED, RULE = "#ffffff", "#1c2128", "#59636e", "#d5dae0"
NO_VALUE, WALL = "#e9ebee", "#454b54"
# Okabe and Ito's colours.
SERIES = BLUE, RED, GREEN, PINK, ORANGE, SKY, _ = (
    *("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"),
)
WRONG = "#e0142c"

Pixels = NDArray[np.uint8]


def pixel(colour: str) -> Pixels:
    return np.frombuffer(bytes.fromhex(colour[1:]), np.uint8)


def names(pixels: Pixels) -> list[str]:
    """Each colour as `#rrggbb`."""
    return [f"#{one.tobytes().hex()}" for one in pixels.reshape(-1, 3)]


def ink_on(background: str) -> str:
    return INK if pixel(background) @ (0.299, 0.587, 0.114) > 135 else PAPER


class Scale(NamedTuple):
    """Colours for numbers."""

    low: float
    high: float
    stops: tuple[str, ...] = ("#27336f", "#26639c", "#2f96ad", "#6cc2ae", "#bce2b0", "#fbf7c8")

    @classmethod
    def of(cls, values: Floats) -> "Scale":
        """From the lowest finite value to the highest. If they are the same, it stands in the middle."""
        finite = values[np.isfinite(values)]
        low, high = (float(finite.min()), float(finite.max())) if len(finite) else (0.0, 1.0)
        if high - low <= max(1e-9 * abs(high), 1e-200):
            reach = abs(high) / 2 if abs(high) > 1e-100 else 1.0
            low, high = high - reach, high + reach
        return cls(low, high)

    def pixels(self, values: ArrayLike) -> Pixels:
        numbers = np.asarray(values, float)
        places, stops = np.linspace(self.low, self.high, len(self.stops)), np.array([*map(pixel, self.stops)])
        mixed = np.stack([np.interp(numbers, places, channel) for channel in stops.T], axis=-1)
        return np.where(np.isfinite(numbers)[..., None], mixed.round(), pixel(NO_VALUE)).astype(np.uint8)

    def colours(self, values: ArrayLike) -> list[str]:
        return names(self.pixels(values))
