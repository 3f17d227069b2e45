"""The largest inputs that are accepted. docs/scenarios.md lists them for users."""

from mctui.errors import InputError

STATES = 2_000_000
OUTCOMES = 24_000_000
EPISODE_STEPS = 20_000_000
LIVE_STATES = 500_000  # that an environment without a table may come to
LIVE_PAIRS = 2_000_000
LIVE_ACTIONS = 10_000  # in one of its states
LIVE_EPISODE_STEPS = 250_000
EPISODES = 10**15
SEED = 2**63 - 1
SCENARIO_BYTES = 64 * 2**20
NAME_LENGTH = 1000
# The square of the longest episode's return still fits a float, so no sum overflows.
REWARD = 1e100


def at_most(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise InputError(f"{count:,} {what} are too many: the limit is {limit:,}.")
