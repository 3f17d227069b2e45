"""The menu of learners worth setting side by side."""

import re
from collections.abc import Callable
from functools import partial

from mctui.engine.method import Method
from mctui.engine.scenario import Scenario
from mctui.lab.versus.matchup import Matchup, matchup, read_differences, suggested_matchups
from mctui.ui.background import in_background
from mctui.ui.dialogs.basic import MenuDialog, PromptDialog
from mctui.ui.screen import BaseScreen

_MOST_SUGGESTED = 8


def ask_for_rival(
    screen: BaseScreen, scenario: Scenario, method: Method, then: Callable[[Matchup], object]
) -> None:
    def read(text: str) -> Matchup:
        words = re.split(r"[\s;,]+(?=[\w-]+\s*=)", text)
        return matchup(scenario, method, read_differences(words))

    def chosen(choice: Matchup | str | None) -> None:
        if isinstance(choice, Matchup):
            then(choice)
        elif choice:
            hint = "How the second learner differs, such as: algorithm=sarsa lambda=0.9"
            screen.app.push_screen(PromptDialog("Side by side", hint, read), chosen)

    def offer(suggested: list[tuple[str, Matchup]]) -> None:
        choices: list[tuple[str, Matchup | str]] = [*suggested[:_MOST_SUGGESTED], ("Type your own…", "own")]
        hint = "Both learners begin with empty tables and the same seed."
        if screen.is_active:
            screen.app.push_screen(MenuDialog("Side by side", choices, hint), chosen)

    in_background(screen, "rivals", partial(suggested_matchups, scenario, method), offer, screen.app.warn)
