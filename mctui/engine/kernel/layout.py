"""The arrays that the kernel works on, and the codes that stand in them.

Indices are unsigned (`U`), as that spares Numba a test for negative ones.
"""

from typing import Any, NamedTuple

import numpy as np

U = np.uint64
Record = Any  # one element of a record array
Records = Any
Index = Any  # a NumPy integer

END = NONE = -1  # in place of a next state; in place of a pair or an outcome
UNKNOWN = -2  # in place of the next state of a given step that names none
TRUNCATED = -2  # minus a state: a live environment has cut the episode there
LEADS_TO = -3  # minus a state, or END: stands for the outcome of a live step, as no table lists it

MONTE_CARLO, SARSA, EXPECTED_SARSA, Q_LEARNING = range(4)
RANDOM_STARTS, SWEEP, SCENARIO_STARTS, FOCUSED = range(4)
FIRST_VISIT, EVERY_VISIT, START_ONLY = range(3)
NO_ROUNDS, SEARCH_ROUND, EVALUATION_ROUND = range(3)
MEAN, CONSTANT, ADAPTIVE, WEIGHTED, ORDINARY = range(5)
START, POLICY, EXPLORING, INITIAL_POLICY, YOURS, SCRIPTED = range(6)  # why an action was taken

# What an agent knows

PAIR = np.dtype(
    [
        ("q", "f8"),
        ("n", "i8"),
        ("m2", "f8"),  # the sum of squared errors, which gives the variance of the returns
        ("first_visit", "i8"),  # the global index of this pair's latest first visit
        ("state", "u4"),
        ("sign", "i4"),  # of the last error, for the adaptive step size
        ("tally", "f8"),  # sign changes (adaptive), or the sum of weights (weighted)
    ]
)
STATE = np.dtype(
    [
        ("best", "f8"),  # the greedy pairs' Q
        ("rival", "f8"),  # an upper bound on the Q of every pair but the greedy one
        ("visits", "i8"),
        ("ties", "u4"),  # how many pairs are greedy; 0 while the state follows its base policy
        ("first_pair", "u4"),
        ("pairs", "u4"),
        ("first_outcome", "u4"),
    ]
)
# A match in the tournament among a state's many actions, about all the pairs that have played into it.
MATCH = np.dtype([("best", "f8"), ("ties", "i8"), ("total", "f8")])
TRACE = np.dtype([("pair", "i8"), ("eligibility", "f8")])
CLOCK = np.dtype(
    [
        # The run so far
        ("episodes", "i8"),
        ("steps", "i8"),
        ("cut", "i8"),
        ("earned", "f8"),  # the sum of the episodes' returns
        ("late", "i8"),  # episodes that were still paid something after they had stopped counting
        ("epsilon", "f8"),  # after `epsilon_decay` has shrunk it
        ("sweep", "i8"),  # the pair that the next sweep start takes; in a round, the place in its plan
        ("changes", "i8"),  # rises when a pair has its first update or a state's greedy actions change
        ("offset", "i8"),  # plus a step's place on the tape, it gives that step's global index
        # The episode under way
        ("begin", "i8"),  # it fills path[begin:end], and has come to `state`
        ("end", "i8"),
        ("state", "i8"),
        ("review", "i8"),  # the length at which it is next decided whether it goes on
        ("counted", "i8"),  # how many of its steps count; 0 while all do
        ("traces", "i8"),  # how many eligibility traces are in use
        ("g", "f8"),  # its return so far, and the discount of its next reward (temporal differences only)
        ("discount", "f8"),
        # A live environment
        ("answers", "i8"),  # how many it has given, resets included: the place in its log
        ("seeded_at", "i8"),  # the place of the latest reset that seeded it
        ("known_states", "i8"),
        ("known_pairs", "i8"),
        # The recording
        ("turns", "i8"),  # steps that have had their turn to be learned from
        ("updates", "i8"),
    ]
)
TALLY = np.dtype(
    [
        ("starts", "i8"),  # episodes that the scenario began here
        ("occupancy", "f8"),  # discounted visits in such episodes
        ("cuts", "i8"),  # episodes that were cut here
        ("distance", "i8"),  # the fewest steps from here to the end in any episode; 0 if none ended
        ("way_out", "i8"),  # the pair that this episode took
    ]
)

# What happened

# Kept small: long episodes are as fast as the memory that their steps fill.
STEP = np.dtype([("reward", "f8"), ("pair", "u4"), ("outcome", "i4")])
NOTE = np.dtype(
    [
        ("chance", "f8"),  # that the behaviour gave the action
        ("target", "f8"),  # the step's return, or its TD target
        ("weight", "f8"),  # the importance weight of that return
        ("bootstrap", "f8"),  # the estimate that the TD target ends in
        # These two put the step's update in order among all events.
        ("after", "u4"),  # how many steps were on the tape then; 0 until it has had its turn
        ("turn", "u4"),  # how many steps had had their turn before it
        ("why", "u1"),
        ("first", "?"),  # the first visit to its pair in the episode
        ("late", "?"),  # played after the episode had stopped counting
        ("counts", "?"),  # it made an update
        ("last", "?"),  # of its episode
    ],
    align=True,
)
UPDATE = np.dtype(
    [
        ("t", "u4"),  # the step that caused it
        ("pair", "u4"),  # that step's own, or one that an eligibility trace reaches
        ("target", "f8"),
        ("weight", "f8"),  # the importance weight, or the eligibility
        ("step_size", "f8"),
        ("q_before", "f8"),
        ("q", "f8"),
        ("n", "i8"),
    ]
)
GIVEN = np.dtype(
    [
        ("end", "i8"),  # one past the episode's last step
        ("counted", "i8"),  # how many of its steps count; 0 if all
        ("last_state", "i8"),  # where it stopped: END, UNKNOWN, or the state in which it was cut
        ("last_pair", "i8"),  # the pair that would have come next, or NONE
    ]
)
ANSWER = np.dtype([("reward", "f8"), ("request", "i4"), ("state", "i4")])  # a reset's reward is its seed
LOG_HEAD = np.dtype(
    [
        ("begin", "i8"),  # the place of the oldest answer that is left
        ("end", "i8"),  # how many answers there have been
        ("stands_at", "i8"),  # the place that the environment can go on from; NONE if that is unknown
        ("checks_in", "?"),  # call `catch_up` before the next question, wherever it stands
    ]
)


class Rules(NamedTuple):
    """A method in numbers. 0 stands for no temperature and no decay."""

    algorithm: int
    gamma: float
    starts: int
    visits: int
    forward: bool
    averaging: int
    off_policy: bool
    step_size: float
    n_steps: int
    lambda_: float
    replacing_traces: bool
    epsilon: float
    temperature: float
    decay: float
    decay_by_visits: bool
    epsilon_decay: float
    min_epsilon: float
    follows_q: bool  # the policy is improved after every update
    untried_compete: bool
    base_is_even: bool
    has_tournaments: bool  # some state may have very many actions
    max_steps: int  # the most steps of an episode that count
    patience: int  # counting also stops after so many steps without a new pair
    play_on: int  # steps played after that, for their rewards only
    round_kind: int


class Limits(NamedTuple):
    """The counts at which a loop stops, once its episode is over."""

    episodes: int
    steps: int
    changes: int


class Dynamics(NamedTuple):
    """A model as the kernel draws from it."""

    first_outcome: Any  # of each pair, and then of the start
    slots: Records  # alias slots, one for each outcome
    reward: Any
    noise: Any  # empty where no reward is noisy


class Live(NamedTuple):
    """An environment as the kernel asks it. The functions are Python's, given by their `id`."""

    log: Records  # ANSWER: a ring of the latest ones
    head: Records  # LOG_HEAD
    first_pair: Any  # by state, in the order in which they were met
    step: int
    reset: int
    catch_up: int
    seed: int
    initial_q: float
    focused_pairs: int  # how many were known when starts were last focused


World = Dynamics | Live


class Round(NamedTuple):
    """The plan of the round under way, and what it notes besides Q and N."""

    start_ends: Any  # the episode count at which each start is used up: the scenario's, then each pair's
    policy: Records  # alias slots over each state's pairs
    reasons: Any  # by pair: why it would be taken
    tallies: Records  # TALLY, by state


class Memory(NamedTuple):
    """All that an agent knows and that the kernel changes."""

    pairs: Records
    states: Records
    choices: Any  # by state: the policy's only pair there, or NONE where it has to draw one
    clock: Records
    rng: Any
    met: Any  # by outcome: has it happened yet?
    base: Any  # each pair's chance under the fixed or initial policy
    focus: Records  # alias slots over the pairs, for focused starts
    term_sizes: Any  # by pair: the size of the rewards behind a return in which they nearly cancelled
    traces: Records
    matches: Records  # MATCH: as many places as a state has pairs, used only if those are many
    round: Round


class Tape(NamedTuple):
    """Where steps are written down."""

    path: Records  # STEP
    returns: Any  # room for the steps' returns, where updates go forward
    notes: Records  # NOTE, for each step
    updates: Records  # UPDATE, in the order they were made. Empty unless the tape is kept
    has_notes: bool  # needed if the tape is kept or the learning is off-policy
    keep: bool  # every episode stays, one after another, with its notes and updates
