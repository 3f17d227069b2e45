"""What `mctui play LEVEL --check` tells a level's author, and whether its par can be reached at all."""

import math
from collections.abc import Iterator

from mctui.course.dice import Dice
from mctui.course.game.debrief import reached_states, stars_for
from mctui.course.game.level import Control, Level, deal
from mctui.course.game.running_level import RunningLevel
from mctui.errors import InputError, within
from mctui.notation import brief, counted

_TRIES, _MOST_STEPS = 100, 100_000
_ADVICE = {
    Control.STARTS: "Raise the budget, allow more starts, or shorten the history.",
    Control.DIAL: "Raise the budget, or give the dial other values.",
    Control.PAGES: "Raise the budget, or give more pages.",
}


def report(level: Level) -> list[str]:
    idle = RunningLevel(level).hand_in()
    with within(f"{level.file.name}: [game]"):
        if max(level.game.stars, default=-math.inf) > idle.par + 1e-9:
            raise InputError(f"stars asks for more than par, {brief(idle.par)}. Lower it.")
        reach = _reach(level, idle.par)
    return [
        f"{level.file.title}: {counted(idle.score.unspent, 'episode')} to spend",
        *(f"{counted(count, 'star')} from {brief(least)}" for count, least in enumerate(level.game.stars, 1)),
        f"3 stars at par, {brief(idle.par)}",
        f"before any episode the policy is worth {brief(idle.value)}",
        reach,
    ]


def _reach(level: Level, par: float) -> str:
    """One win shows that par can be reached. No search could show that it cannot, so many losses must do."""
    steps = 0
    for seed in range(_TRIES):
        running = RunningLevel(deal(level.file, seed))
        for _ in _knowing_moves(running, Dice(f"check {seed}"), is_careful=seed % 2 == 0):
            if not _wrong_states(running) and stars_for(running.level, running.learner) == 3:
                spent = counted(len(running.spent), "episode")
                return f"a player who knows the world made par with {spent}, at try {seed + 1}"
            if steps + running.learner.steps > _MOST_STEPS and not seed:
                return "too large to find out whether par can be reached"
        if (steps := steps + running.learner.steps) > _MOST_STEPS:
            break
    advice = _ADVICE[level.control] + " Or ask for a smaller lead." * bool(level.game.lead)
    raise InputError(
        f"par, {brief(par)}, seems out of reach: a player who knows the world missed it in "
        f"{counted(seed + 1, 'game')} out of {seed + 1}. {advice}"
    )


def _wrong_states(running: RunningLevel) -> list[int]:
    """Those on a best way where the policy may take another action, the nearest to the start first."""
    model, chosen, best = running.learner.model, running.learner.estimates.chosen, running.level.best_pairs
    strays = chosen & ~best
    return [state for state in reached_states(model, best) if strays[model.pairs_of(state)].any()]


def _knowing_moves(running: RunningLevel, dice: Dice, is_careful: bool) -> Iterator[None]:
    """Spends the budget, and pauses after each move. A player who is not careful also tries things out."""
    level, best = running.level, running.level.best_pairs
    # Pages that end in the most best actions carry the most weight.
    pages = dice.shuffled(range(len(level.pages)))
    pages.sort(key=lambda page: [best[pair] for pair in reversed(level.pages[page].pairs)] * is_careful)
    settings = len(level.dial.methods) if level.dial else 1
    setting, turns_to_switch = dice.below(settings), dice.below(running.left // level.game.batch + 1)
    while running.left:
        if level.pages:
            running.open_page(pages.pop())
        elif level.dial:
            running.set_dial(setting := setting if turns_to_switch else dice.below(settings))
            running.play_turn()
            turns_to_switch -= 1
        else:
            running.take(_knowing_start(running, dice, is_careful))
        yield


def _knowing_start(running: RunningLevel, dice: Dice, is_careful: bool) -> int:
    level, model, tables = running.level, running.learner.model, running.learner.estimates
    allowed, exact = set(level.starts), level.truth.optimal.q_array
    # The state nearest the end comes first, as the returns of all before it depend on it.
    for state in reversed(_wrong_states(running)):
        pairs = [pair for pair in model.pairs_of(state) if pair in allowed]
        best = [pair for pair in pairs if level.best_pairs[pair]]
        overrated = [
            it for it in pairs if tables.chosen[it] and tables.q_array[it] > exact[it] and it not in best
        ]
        if overrated and (not best or tables.q_array[overrated[0]] >= exact[best[0]]):
            return overrated[0]
        if best:
            return best[0] if is_careful or dice.below(3) else dice.pick(pairs)
    if not level.game.lead:
        return dice.pick(level.starts)
    untried = [pair for pair in level.starts if tables.n_array[pair] < 2]
    closest = sorted(level.starts, key=lambda pair: -exact[pair])[: 2 if is_careful else None]
    return min(untried or closest, key=lambda pair: tables.n_array[pair])
