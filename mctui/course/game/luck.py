"""Was it the plan, or luck? Plays the user's plan again with other luck, and the same world with skill."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from mctui import limits
from mctui.course.game.debrief import Spending, stars_for
from mctui.course.game.level import Level
from mctui.course.game.running_level import RunningLevel
from mctui.course.game.seat import Seat
from mctui.course.game.skilled_play import skilled_strategy

_REPLAYS, _FEWEST_REPLAYS = 20, 5
_MOST_EPISODES, _MOST_STEPS = 2500, 50_000  # of all replays together


class Luck(NamedTuple):
    wins: int  # how often the same plan made three stars
    replays: int
    skill_wins: bool | None  # with the user's own seed; None if the level has no known strategy
    was_a_guess: bool = False  # only one of several hidden actions was tried

    def verdict(self, has_won: bool) -> str:
        is_sound, tally = 2 * self.wins >= self.replays, f"{self.wins} of {self.replays} replays"
        if has_won and self.was_a_guess:
            return "You were lucky: you tried only one action, and it was the best."
        if has_won and is_sound:
            return f"Well played: your plan also wins {tally}."
        if has_won:
            return f"You were lucky: your plan wins only {tally}."
        if is_sound:
            return f"You were unlucky: your plan wins {tally}."
        if self.skill_wins is False:
            return f"A hard game: skilled play loses it too. Your plan wins {tally}."
        skill = " Skilled play wins this game." if self.skill_wins else ""
        return f"The plan was wrong: it wins {tally}.{skill}"


def luck_of(level: Level, spent: Sequence[Spending]) -> Luck | None:
    """None if there were no moves, or too many to replay in a moment."""
    if not spent:
        return None
    replays = min(_REPLAYS, _MOST_EPISODES // len(spent), _MOST_STEPS // sum(it.steps for it in spent))
    if replays < _FEWEST_REPLAYS:
        return None
    wins, skill_wins = 0, None
    for number in range(1, replays + 1):
        _replay(spent, again := RunningLevel(level, (level.seed + number) % limits.SEED))
        wins += stars_for(level, again.learner) == 3
    if strategy := skilled_strategy(level.file):
        strategy(Seat(skilled := RunningLevel(level)))
        skill_wins = stars_for(level, skilled.learner) == 3
    had_a_choice = bool(level.game.shuffle) and len(level.starts) > 1 and not level.dial
    return Luck(wins, replays, skill_wins, had_a_choice and len({(it.pair, it.page) for it in spent}) == 1)


def _replay(spent: Sequence[Spending], running: RunningLevel) -> None:
    """Each move is repeated as often as before. If the user stopped it on news, it waits for that news."""
    level = running.level
    for _, group in groupby(spent, lambda it: it.setting if level.dial else (it.pair, it.page)):
        *earlier, last = group
        running.set_dial(last.setting)
        until_left = 0 if last.news else max(0, running.left - len(earlier) - 1)
        while running.left > until_left:
            if last.page is not None:
                running.open_page(last.page)
            elif level.dial:
                running.play_turn()
            else:
                running.take(last.pair)
            if last.news and running.news == last.news:
                break
