"""Marks a typed number, and names the likely mistake behind a wrong one."""

import math
from collections.abc import Sequence

from mctui import schema
from mctui.course.lessons.quantities import Quantity
from mctui.engine.episode import Episode
from mctui.episodes.recorded import NamedStep
from mctui.homework.answers.matching import rounding_slack
from mctui.homework.checking.mistakes import MISTAKES, likely_mistakes

# A rounded answer must still say something: 5 will not do for 4.6.
_COARSEST_SHARE = 0.012


def fits(answer: str, value: float) -> bool:
    slack = min(rounding_slack(answer), _COARSEST_SHARE * abs(value))
    return math.isclose(schema.number(answer, "the answer"), value, abs_tol=slack + 1e-9)


def step_of(asked: Quantity, episode: Episode) -> int | None:
    """The step of the episode whose update gives the quantity away, if any."""
    if asked.kind in ("G", "W"):
        return asked.place
    if asked.kind not in ("Q", "N"):
        return None
    return next((t for t in range(len(episode)) if episode.path[t]["pair"] == asked.place), None)


def likely_mistake(
    answer: str, asked: Quantity, episode: Episode, record: Sequence[Sequence[NamedStep]] | None
) -> str:
    """`record` is all episodes so far, or None unless they are known and share this one's method."""
    t, method = step_of(asked, episode), episode.method
    if t is None or asked.kind not in ("G", "Q"):
        return ""
    update, is_return = episode.update(t), asked.kind == "G"
    if method.bootstraps and not is_return:
        return _likely_td_mistake(answer, episode, t)
    if is_return and fits(answer, episode.step(t).reward):
        return "That is this step's reward alone. A return also takes in all that follows."
    if is_return and t + 1 < len(episode) and method.gamma < 1:
        reward, later = episode.step(t).reward, episode.returns[t + 1]
        if fits(answer, method.gamma * (reward + later)):
            return f"It looks as if you {MISTAKES['first-reward-discounted']}."
        if fits(answer, method.gamma * reward + later):
            return "It is the other way round: γ shrinks what follows, not the step's own reward."
    if update and not is_return and update.n > 1 and method.visits == "first":
        if fits(answer, update.g):
            return "That is the newest return alone. Q also remembers the earlier ones."
        if fits(answer, update.q_before):
            return "That is Q as it stood before this episode."
    if update and not is_return and method.off_policy == "ordinary" and fits(answer, update.g):
        return "That is the return without its weight."
    episodes = [episode.steps] if is_return else None if method.off_policy else record
    names = likely_mistakes(episodes, method, answer, t, is_return) if episodes else []
    return f"It looks as if you {MISTAKES[names[0]]}." if names else ""


def _likely_td_mistake(answer: str, episode: Episode, t: int) -> str:
    if (update := episode.update(t)) is None:
        return ""
    if fits(answer, update.q_before + update.step_size * (episode.returns[t] - update.q_before)):
        return "That is Monte Carlo's answer. TD does not wait for the return: it uses the next Q."
    return "That is the target. Q moves only a part of the way to it." * fits(answer, update.g)
