"""Learns from episodes that are given, by any algorithm. That needs states and actions, but no model."""

import numpy as np

from mctui.engine.estimates import Estimates
from mctui.engine.kernel import loop
from mctui.engine.kernel.layout import END, GIVEN, NO_ROUNDS, NONE, STEP, UNKNOWN, Records
from mctui.engine.method import Method
from mctui.engine.method.cap import Cap
from mctui.engine.runtime import setup
from mctui.engine.runtime.compiled import Caller, Entry
from mctui.engine.runtime.tapes import tape_for
from mctui.engine.space import Floats, Ints, Mask, Space


def entry_for(method: Method) -> Entry:
    return loop.given_temporal_difference if method.bootstraps else loop.given_monte_carlo


def given_episodes(
    ends: Ints,
    cuts: Mask,
    counted: Ints | None = None,
    last_states: Ints | None = None,
    last_pairs: Ints | None = None,
) -> Records:
    """Where episodes end among the steps, and what follows each. Every argument is by episode.

    A loose transition is an episode of one step that is cut. Temporal differences bootstrap from a cut's
    last state (UNKNOWN if it names none) and, under Sarsa, from its last pair (NONE if it names none).
    Without them the last step is left out. `counted` is how many of its first steps Monte Carlo learns from.
    """
    episodes = np.zeros(len(ends), GIVEN)
    episodes["end"], episodes["counted"] = ends, 0 if counted is None else counted
    episodes["last_state"] = np.where(cuts, UNKNOWN if last_states is None else last_states, END)
    episodes["last_pair"] = NONE if last_pairs is None else last_pairs
    return episodes


def learn_given(
    space: Space,
    method: Method,
    pairs: Ints,
    rewards: Floats,
    episodes: Records,
    initial: Floats | None = None,
    caller: Caller | None = None,
) -> Estimates:
    """The tables after all the steps, which stand one after another.

    `initial` is a Q for each pair to begin with. Pairs that are never updated then keep theirs in the result.
    """
    base = space.uniform_policy
    memory, rules = setup.blank_memory(space), setup.make_rules(space, method, base, Cap(1), NO_ROUNDS)
    # No action is chosen here, so only a maximum or an average needs each state's greedy actions.
    scans_actions = method.algorithm in ("q-learning", "expected-sarsa")
    rules = rules._replace(follows_q=rules.follows_q and scans_actions)
    setup.fit(memory, space, method, base, initial)
    path = np.zeros(len(pairs), STEP)
    path["pair"], path["reward"], path["outcome"] = pairs, rewards, NONE
    tape = tape_for(path, rules, keep=False)
    breadth = space.action_counts.max() if scans_actions else space.pair_count if method.lambda_ else 0
    work = len(path) * (1 + int(breadth + min(method.n_steps, len(path))) // 20)  # in ordinary steps
    (caller or Caller()).call(entry_for(method), work, memory.clock[0], rules, memory, tape, episodes)
    estimates = setup.estimates_in(memory, space, method, base)
    if initial is not None:
        estimates.q_array[:] = memory.pairs["q"]
    return estimates


def load_kernel(method: Method) -> None:
    """Load the compiled kernel ahead of need, as while a long log is being read."""
    space = Space(states=[""], actions=[""], first_pair=np.arange(2), pair_action=np.arange(1))
    nothing, caller = np.zeros(0, int), Caller()
    caller.expect_long_run()
    learn_given(space, method, nothing, np.zeros(0), given_episodes(nothing, nothing > 0), caller=caller)
