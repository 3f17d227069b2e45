"""The reveal: the score, its stars one by one, and what there is to learn from the round."""

import math
from typing import NamedTuple

from textual.geometry import Size

from mctui.course.files import Game
from mctui.course.game.debrief import Debrief
from mctui.course.progress import LevelScore
from mctui.notation import brief, stars
from mctui.ui.course.coach import TextPanel
from mctui.ui.widgets.canvas import Page, clip, wrapped

_STAR = ("   ▄█▄   ", "▀▀█████▀▀", " ▄█▀ ▀█▄ ")
_HEADLINES = ("No stars this time.", "One star.", "Two stars.", "No policy is better.")
_SECONDS_A_STAR = 0.35


def star_targets(game: Game) -> str:
    """What the policy must be worth. Par itself stays hidden, as it could give the world away."""
    lower = [f"{'★' * count} from {brief(least)}" for count, least in enumerate(game.stars, 1)]
    return " · ".join([*lower, "★★★ the best, proven" if game.lead else "★★★ the best"])


class RoundResult(NamedTuple):
    debrief: Debrief
    game: Game
    rounds: tuple[LevelScore, ...]
    is_record: bool


class DebriefPanel(TextPanel):
    DEFAULT_CSS = "DebriefPanel { display: none; }"

    def __init__(self) -> None:
        super().__init__()
        self.report: RoundResult | None = None
        self._lit, self._verdict = 0, ""

    def show(self, report: RoundResult) -> None:
        self.report, self.display, rounds = report, True, report.rounds
        played = "  ".join(f"round {number} {stars(it.stars)}" for number, it in enumerate(rounds, 1))
        counts = f"  →  {stars(min(rounds).stars)} counts" * (len(rounds) == report.game.rounds)
        title = "The truth" + " · true Q in brackets" * (report.game.picture == "corridor")
        self.entitle(title, (played + counts) * (report.game.rounds > 1))
        if report.debrief.score.stars:
            self.set_interval(_SECONDS_A_STAR, self._light, repeat=report.debrief.score.stars)

    def add_verdict(self, verdict: str) -> None:
        """On luck. It comes a moment after the rest, into a line that was kept free."""
        self._verdict = verdict
        self.refresh(layout=True)
        self.redraw()

    def _light(self) -> None:
        assert self.report is not None
        self._lit = min(self._lit + 1, self.report.debrief.score.stars)
        self.redraw()

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        lines = sum(len(wrapped(text, self.column(width)[1])) for text, _ in self._remarks())
        return len(_STAR) + lines + 3 * self.margin

    def paint(self, page: Page) -> None:
        if self.report is None:
            return
        colours, top, (left, width) = page.colours, self.margin, self.column(page.width)
        x = left
        for star in range(3) if page.width >= 70 else ():
            for y, line in enumerate(_STAR, top):
                page.put(x, y, line, colours.accent if star < self._lit else colours.faint)
            x += len(_STAR[0]) + 1
        for y, (text, tone) in enumerate(self._result(self.report), top):
            page.put(x + 1, y, clip(text, page.width - x - 1), getattr(colours, tone))
        lines = [(line, tone) for text, tone in self._remarks() for line in wrapped(text, width)]
        for y, (line, tone) in enumerate(lines, 2 * top + len(_STAR)):
            page.put(left, y, line, getattr(colours, tone))

    def _result(self, report: RoundResult) -> list[tuple[str, str]]:
        debrief, game, score = report.debrief, report.game, report.debrief.score
        headline = (score.stars == 3 and game.triumph) or _HEADLINES[score.stars]
        worth = f"is worth {brief(debrief.value)}" if math.isfinite(debrief.value) else "may never end"
        return [
            (f"{stars(self._lit)} {headline * (self._lit == score.stars)}", "accent"),
            (f"Your policy {worth}. The best: {brief(debrief.par)}.", "strong"),
            ("This is your best so far!", "good") if report.is_record else (star_targets(game), "muted"),
        ]

    def _remarks(self) -> list[tuple[str, str]]:
        if self.report is None:
            return []
        debrief, game = self.report.debrief, self.report.game
        lesson = game.moral if debrief.score.stars == 3 or not game.tip else f"Tip: {game.tip}"
        faults = [(f"✗ {fault}", "bad") for fault in debrief.faults[: 1 + 3 * self.margin]]
        budget = debrief.budget if self.margin else ""
        return [(self._verdict or " ", "strong"), *faults, (budget, "plain"), (lesson, "good")]
