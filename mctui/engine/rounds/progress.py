"""Where a run by rounds stands, in the numbers that a saved run keeps."""

from typing import Literal

import msgspec

# search: random episodes look for ways to the end.
# evaluate: the arrows and their close rivals collect returns.
# check: the arrows alone are played, to see that they do not lead round in a circle.
Stage = Literal["search", "evaluate", "check"]
Reason = Literal["settled", "budget"]


class Progress(msgspec.Struct, frozen=True, kw_only=True):
    number: int = 1  # of the round under way
    stage: Stage = "search"
    size: float = 8  # the round's episodes; in evaluation, those beyond one for each pair
    cap: int = 1000  # on the length of the round's episodes
    # The learner's counts when the round began.
    episodes: int
    steps: int
    cut: int
    late: int
    step_limit: int = 0  # the round ends at this step count at the latest
    budget_from: int  # the step count at which rounds began, or last came to a stop
    found_at: int  # the step count at which the search last found a way to the end
    length: float = 1.0  # of the average episode in the last evaluation
    occupancy_rounds: int = 0  # evaluations so far
    calm: int = 0  # rounds in a row that left little to gain
    checks: int = 0  # check rounds in a row
    gain: float | None = None  # what may still be gained from the start, as a share of its value
    changed: int = 0  # states whose arrows changed when the last round ended
    stops: int = 0  # how often the rounds have come to a stop
    reason: Reason | None = None  # for the latest stop, or for the one that a check leads to
