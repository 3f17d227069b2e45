"""What `mctui play LEVEL --check` tells a level's author."""

import math
from collections.abc import Iterator

from mctui.course.game.level import Level
from mctui.course.game.running_level import RunningLevel
from mctui.errors import InputError
from mctui.notation import brief, counted


def report(level: Level) -> Iterator[str]:
    idle = RunningLevel(level).hand_in()
    if max(level.game.stars, default=-math.inf) > idle.par + 1e-9:
        raise InputError(
            f"{level.file.name}: [game]: stars asks for more than par, {brief(idle.par)}. Lower it."
        )
    yield f"{level.file.title}: {counted(idle.score.unspent, 'episode')} to spend"
    for count, least in enumerate(level.game.stars, 1):
        yield f"{counted(count, 'star')} from {brief(least)}"
    yield f"3 stars at par, {brief(idle.par)}"
    yield f"before any episode the policy is worth {brief(idle.value)}"
