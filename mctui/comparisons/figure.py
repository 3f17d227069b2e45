"""A comparison's curves as a Matplotlib figure."""

import math
from collections.abc import Sequence
from itertools import cycle
from typing import TYPE_CHECKING, Any

import numpy as np

from mctui.comparisons.results import Measure, VariantResult
from mctui.comparisons.summary import labels
from mctui.figures.colours import SERIES
from mctui.figures.files import require_matplotlib
from mctui.notation import brief, compact

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_DASHES = ("-", "--", "-.", ":")
_MOST_SINGLE_SEEDS = 10


def draw(
    heading: str,
    results: Sequence[VariantResult],
    measures: Sequence[Measure],
    seeds: int,
    optimal_value: float,
) -> "Figure":
    """A panel for each measure, with a curve for each variant."""
    require_matplotlib()
    from mctui.figures.with_matplotlib import NotebookFigure, PlainText

    plain = PlainText([heading, *labels(results)])
    rows, names = len(measures) // 2, [*map(plain, labels(results))]
    columns = max(1, min(len(names), 100 // (max(map(len, names)) + 8)))
    height = 1.0 + 2.9 * rows + 0.22 * math.ceil(len(names) / columns)
    figure = NotebookFigure(figsize=(9, height), dpi=100, layout="constrained")
    panels = figure.subplots(rows, 2, squeeze=False).ravel()
    for panel, measure in zip(panels, measures, strict=True):
        lines = _draw_panel(panel, results, measure, seeds, optimal_value)
    for panel in panels[-2:]:
        panel.set_xlabel("episodes")
    few = seeds <= _MOST_SINGLE_SEEDS
    key = "Means with 95% intervals" + "; thin lines are single seeds" * few
    legend = figure.legend(lines, names, loc="outside lower center", ncols=columns, frameon=False, title=key)
    for text in (figure.suptitle(plain(heading)), *legend.get_texts()):
        text.set(**plain.style())
    return figure


def _draw_panel(
    panel: Any, results: Sequence[VariantResult], measure: Measure, seeds: int, optimal_value: float
) -> list[Any]:
    from matplotlib.ticker import LogLocator

    lines, episodes = [], results[0].episodes
    # Dashes let a curve show through another that covers it.
    for result, dash, colour in zip(results, cycle(_DASHES), cycle(SERIES), strict=False):
        shown = result.method.is_control or measure.key != "optimal"
        mean, low, high = np.where(np.isfinite(result.band(measure)) & shown, result.band(measure), np.nan)
        panel.fill_between(episodes, low, high, color=colour, alpha=0.18, linewidth=0)
        lines += panel.plot(episodes, mean, dash, color=colour, marker="." if len(episodes) < 10 else "")
        if 1 < seeds <= _MOST_SINGLE_SEEDS and measure.key != "optimal":
            panel.plot(episodes, result.scores[measure.key].T, color=colour, alpha=0.4, linewidth=0.6)

    drawn = np.concatenate([line.get_ydata() for line in panel.lines])
    if measure.key == "policy_value" and math.isfinite(optimal_value):
        optimum = panel.axhline(optimal_value, color="0.4", linestyle=":", label="optimum")
        panel.legend(handles=[optimum], loc="lower right", frameon=False)
    elif measure.key == "reward":
        _show_the_end(panel, np.array([line.get_ydata() for line in lines]))
    elif measure.key == "optimal":
        panel.set_ylim(-0.03, 1.03)
    elif measure.key == "rms_error" and any(line.get_ydata()[-1] < 1e-12 for line in lines):
        panel.set_ylim(bottom=-0.03 * panel.get_ylim()[1])  # a log scale has no place for 0
    elif measure.key == "rms_error" and (drawn > 0).any():
        top = np.nanmax(drawn)
        bottom = drawn[drawn > top * 1e-9].min()
        panel.set_yscale("log")
        panel.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if top < 300 * bottom else (1,)))
        panel.yaxis.set_major_formatter(lambda value, _: brief(value))
        panel.tick_params(which="minor", labelleft=False)
        panel.set_ylim(bottom / 1.5, top * 1.5)
    if not np.isfinite(drawn).any():
        panel.text(0.5, 0.5, "no finite mean", ha="center", transform=panel.transAxes, color="0.4")
    panel.set(title=measure.title, xscale="log", xlim=(0.9, episodes[-1] * 1.1))
    panel.xaxis.set_major_formatter(lambda count, _: compact(count))
    panel.tick_params(which="minor", labelbottom=False)
    panel.grid(alpha=0.25)
    panel.spines[["top", "right"]].set_visible(False)
    return lines


def _show_the_end(panel: Any, means: Any) -> None:
    """Dreadful first episodes would flatten the rest of the curves, so they may run off the bottom."""
    later = means[:, means.shape[1] // 2 :]
    if np.isfinite(means).all() and 0 < 5 * np.ptp(later) < np.ptp(means) and later.max() == means.max():
        panel.set_ylim(later.min() - 0.2 * np.ptp(later), later.max() + 0.1 * np.ptp(later))
