"""How often a comparison names a winner among equal methods, and how often it finds a real one.

Scores are simulated, on all four measures at once. Run: python -m benchmarks.quality.verdicts
"""

from collections.abc import Callable

import numpy as np

from mctui.comparisons.plan import Variant
from mctui.comparisons.ranking import Ranking, rankings
from mctui.comparisons.results import VariantResult
from mctui.comparisons.scores import SCORE
from mctui.comparisons.trials import Trial
from mctui.engine.method import Method
from mctui.engine.model import Floats

COMPARISONS = 1000
SHAPES: dict[str, Callable[[Floats], Floats]] = {
    "normal": lambda normal: normal,
    "skewed": lambda normal: -np.exp(-2 * normal),
    "tied": lambda normal: (normal > 0) * 1.0,
    "infinite": lambda normal: np.where(normal < -0.5, -np.inf, normal),
}
# Variants, seeds, the correlation that sharing a seed brings, and the first variant's lead in deviations.
SETTINGS = [
    (2, 6, 0.0, 0.0),
    (2, 20, 0.0, 0.0),
    (2, 20, 0.8, 0.0),
    (5, 10, 0.0, 0.0),
    (2, 5, 0.0, 5.0),
    (5, 10, 0.0, 5.0),
    (2, 20, 0.0, 1.0),
    (2, 20, 0.8, 0.5),
]


def ranked(normals: Floats, shape: Callable[[Floats], Floats]) -> list[Ranking]:
    """From draws by variant, measure and seed."""
    results = []
    for value, speed, error, reward in normals:
        scores = np.zeros((len(value), 1), SCORE)
        scores["policy_value"][:, 0], scores["optimal"][:, 0] = shape(value), speed > 0
        scores["rms_error"][:, 0], scores["reward"][:, 0] = np.exp(-error), reward
        trials = [Trial(0, seed, row, 0, 1.0) for seed, row in enumerate(scores)]
        results.append(VariantResult(Variant({}, {}, Method()), (100,), trials, 1.0, 1000))
    return rankings(results)


def main() -> None:
    chance = np.random.default_rng(0)
    print("With no lead: any winner on any measure. With one: the right winner on policy value, over all.")
    print("variants seeds correlation lead", *(f"{name:>9}" for name in SHAPES))
    for variants, seeds, correlation, lead in SETTINGS:
        shares = []
        for shape in SHAPES.values():
            own = chance.normal(size=(COMPARISONS, variants, 4, seeds))
            shared = chance.normal(size=(COMPARISONS, 1, 4, seeds))
            draws = np.sqrt(1 - correlation) * own + np.sqrt(correlation) * shared - lead / 2
            draws[:, 0] += lead
            found = [ranked(draw, shape) for draw in draws]
            if lead:
                shares.append(np.mean([first.leader == 0 and not first.level_with for first, *_ in found]))
            else:
                shares.append(np.mean([any(one.ahead_of for one in each) for each in found]))
        print(
            f"{variants:8} {seeds:5} {correlation:11} {lead:4}", *(f"{it:9.1%}" for it in shares), flush=True
        )


if __name__ == "__main__":
    main()
