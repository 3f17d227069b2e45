"""Monte Carlo learning, step by step. Read `run` first: it is the textbook's loop.

These are plain Python functions. `compiled.py` hands the same ones to Numba, and both give the same bits.
All compiled code must stay in this file, as Numba's cache watches no other, and none of it may allocate.
Indices are unsigned (`U`) because that spares Numba a test for negative ones.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from mctui.engine.kernel.alias_tables import World
from mctui.engine.kernel.prefetch import prefetch

U = np.uint64
Record = Any  # one element of a record array
Records = Any
Index = Any  # a NumPy integer

END = NONE = -1
LARGE = 200_000  # outcomes that no longer fit the processor's nearer caches
RANDOM_STARTS, SWEEP, SCENARIO_STARTS, FOCUSED = range(4)
FIRST_VISIT, EVERY_VISIT, START_ONLY = range(3)
NO_ROUNDS, SEARCH_ROUND, EVALUATION_ROUND = range(3)
MEAN, CONSTANT, ADAPTIVE, WEIGHTED, ORDINARY = range(5)
START, POLICY, EXPLORING, GUESS, YOURS, SCRIPTED = range(6)  # why an action was taken

PAIR = np.dtype(
    [
        ("q", "f8"),
        ("n", "i8"),
        ("m2", "f8"),  # the sum of squared errors, for standard errors and focused starts
        ("stamp", "i8"),  # of the step that came here first in the last episode that did
        ("state", "u4"),
        ("sign", "i4"),  # of the last error, for the adaptive step size
        ("tally", "f8"),  # sign changes (adaptive), or the sum of weights (weighted)
    ]
)
STATE = np.dtype(
    [
        ("best", "f8"),  # the greedy pairs' Q
        ("rival", "f8"),  # no pair but the state's choice has a higher Q than this
        ("visits", "i8"),
        ("ties", "u4"),  # how many pairs are greedy; 0 while the state follows its base policy
        ("first_pair", "u4"),
        ("pairs", "u4"),
        ("first_outcome", "u4"),
    ]
)
# Kept small: long episodes are as fast as the memory that their steps fill.
STEP = np.dtype([("reward", "f8"), ("pair", "u4"), ("outcome", "i4")])
TRACE = np.dtype(
    [
        ("chance", "f8"),  # that the behaviour gave the action
        ("episode", "i8"),
        ("g", "f8"),
        ("weight", "f8"),
        ("rate", "f8"),  # the step size; 0 where the step did not count
        ("q_before", "f8"),
        ("q", "f8"),
        ("n", "i8"),
        ("why", "u1"),
        ("first", "?"),
        ("late", "?"),  # played after the episode had stopped counting
    ],
    align=True,
)
CLOCK = np.dtype(
    [
        ("episodes", "i8"),
        ("steps", "i8"),
        ("cut", "i8"),
        ("earned", "f8"),  # the sum of the episodes' returns
        ("late", "i8"),  # episodes that were still paid something after they had stopped counting
        ("epsilon", "f8"),  # after `epsilon_decay` has shrunk it
        ("sweep", "i8"),  # the pair that the next sweep start takes; in a round, the place in its plan
        ("news", "i8"),  # rises when a pair has its first return or a state's greedy actions change
        ("stamp", "i8"),  # step t of the episode under way has this stamp plus t + 1
        ("begin", "i8"),  # the episode under way fills path[begin:end] and has come to `state`
        ("end", "i8"),
        ("state", "i8"),
        ("review", "i8"),  # the length at which it is next decided whether that episode goes on
        ("counted", "i8"),  # how many of its steps count; 0 while all do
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


class Rules(NamedTuple):
    """A method in numbers. 0 stands for no temperature and no decay."""

    gamma: float
    starts: int
    visits: int
    averaging: int
    step_size: float
    epsilon: float
    temperature: float
    decay: float
    decay_by_visits: bool
    epsilon_decay: float
    min_epsilon: float
    control: bool
    untried_compete: bool
    base_is_even: bool
    max_steps: int  # the most steps of an episode that count
    patience: int  # counting also stops after so many steps without a new pair
    play_on: int  # steps played after that, for their rewards only
    round_kind: int


class Round(NamedTuple):
    """The plan of the round under way, and what it notes besides Q and N."""

    start_ends: Any  # the episode count at which each start is used up: the scenario's, then each pair's
    policy: Records  # alias slots over each state's pairs
    reasons: Any  # by pair: why it would be taken
    tallies: Records  # by state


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
    round: Round


class Tape(NamedTuple):
    """Where steps are written down."""

    path: Records
    trace: Records  # more about each step. Empty unless it is kept or the learning is off-policy
    keep: bool  # every episode stays, one after another, with its backward pass


def run(
    world: World,
    rules: Rules,
    memory: Memory,
    tape: Tape,
    last_episode: int,
    last_step: int,
    until_news: bool,
) -> None:
    """Play and learn until either count is reached. If the tape fills up, call again with a longer one."""
    clock = memory.clock[0]
    news = clock["news"]
    while True:
        begin, end, state = clock["begin"], clock["end"], clock["state"]
        if end == begin:
            if clock["episodes"] >= last_episode or clock["steps"] >= last_step or end == len(tape.path):
                return
            if until_news and clock["news"] != news:
                return
            pair, why = pick_start(world, rules, memory)
            clock["review"] = min(rules.max_steps, rules.patience + 1)
            state = take(world, memory, tape, end, pair, why, 1.0)
            end += 1

        stop = min(begin + clock["review"], len(tape.path))
        while state != END and end < stop:
            if len(world.slots) > LARGE:
                fetch_ahead(world, memory, memory.states[U(state)])
            pair, why, chance = choose(rules, memory, U(state))
            state = take(world, memory, tape, end, pair, why, chance)
            end += 1

        clock["end"], clock["state"] = end, state
        if state != END:
            if end - begin < clock["review"]:
                return
            if goes_on(rules, memory, tape):
                continue
        if rules.round_kind != NO_ROUNDS:
            tally_round(rules, memory, tape, state)
        look_back(rules, memory, tape, state != END)


def goes_on(rules: Rules, memory: Memory, tape: Tape) -> bool:
    """Review a long episode. Only its past decides when counting stops, so no return is favoured."""
    clock = memory.clock[0]
    if clock["counted"] > 0:
        return False
    length, t = clock["end"] - clock["begin"], clock["end"] - 1
    if length < rules.max_steps:
        while not is_first_visit(memory, tape, t):
            t -= 1
        clock["review"] = min(rules.max_steps, t - clock["begin"] + 1 + rules.patience)
        if length < clock["review"]:
            return True
    clock["counted"], clock["review"] = length, length + rules.play_on
    return rules.play_on > 0


def learn_given(rules: Rules, memory: Memory, tape: Tape, ends: Any, cuts: Any, counted: Any) -> None:
    """Learn from episodes on the tape. Each has its place in `ends`, and how many of its steps count."""
    clock = memory.clock[0]
    for episode in range(len(ends)):
        clock["begin"], clock["end"] = ends[episode - 1] if episode else 0, ends[episode]
        for t in range(clock["begin"], clock["end"]):
            note_visit(memory, tape.path[t]["pair"], t)
        clock["counted"] = counted[episode]
        look_back(rules, memory, tape, cuts[episode])


# Acting


def pick_start(world: World, rules: Rules, memory: Memory) -> tuple[Index, int]:
    clock, pair_count = memory.clock[0], len(memory.pairs)
    if rules.round_kind != NO_ROUNDS:
        while memory.round.start_ends[U(clock["sweep"])] <= clock["episodes"]:
            clock["sweep"] += 1
        if clock["sweep"] > 0:
            is_random = rules.starts == RANDOM_STARTS
            return below(memory.rng, pair_count) if is_random else U(clock["sweep"] - 1), START
    elif rules.starts == RANDOM_STARTS:
        return below(memory.rng, pair_count), START
    elif rules.starts == FOCUSED:
        return draw_slot(memory.rng, memory.focus, U(0), U(pair_count))[0], START
    elif rules.starts == SWEEP:
        pair = clock["sweep"]
        clock["sweep"] = pair + 1 if pair + 1 < pair_count else 0
        return U(pair), START
    state = END
    while state == END:  # a deal that leaves no decision is no episode
        _, state = draw_outcome(world, memory.rng, U(pair_count))
    pair, why, _ = choose(rules, memory, U(state))
    return pair, why


def choose(rules: Rules, memory: Memory, index: Index) -> tuple[Index, int, float]:
    """The behaviour's next pair, the reason for it and, for off-policy learning, its chance."""
    state = memory.states[index]
    if rules.temperature > 0 and state["ties"] > 0:
        return softmax(rules, memory, state)

    epsilon = 0.0
    if rules.epsilon > 0:
        epsilon = max(rules.min_epsilon, memory.clock[0]["epsilon"] * fading(rules, memory, state))
    if epsilon > 0 and uniform(memory.rng) < epsilon:
        pair, why = state["first_pair"] + below(memory.rng, state["pairs"]), EXPLORING
    elif rules.round_kind != NO_ROUNDS:
        pair = U(memory.choices[index])
        if memory.choices[index] == NONE:
            pair, _ = draw_slot(memory.rng, memory.round.policy, U(state["first_pair"]), U(state["pairs"]))
        why = memory.round.reasons[pair]
    else:
        choice = memory.choices[index]
        pair = U(choice) if choice != NONE else draw_from_policy(rules, memory, state)
        why = GUESS if rules.control and state["ties"] == 0 else POLICY

    if rules.averaging < WEIGHTED:
        return pair, why, 1.0
    return pair, why, (1 - epsilon) * target_chance(rules, memory, state, pair) + epsilon / state["pairs"]


def fading(rules: Rules, memory: Memory, state: Record) -> Any:
    """What is left of the exploration."""
    if rules.decay == 0:
        return 1.0
    t = state["visits"] if rules.decay_by_visits else memory.clock[0]["episodes"]
    return rules.decay / (rules.decay + t)


def draw_from_policy(rules: Rules, memory: Memory, state: Record) -> Index:
    """One of the tied greedy pairs, or a draw from the base policy."""
    first = U(state["first_pair"])
    if state["ties"] == state["pairs"] or (state["ties"] == 0 and rules.base_is_even):
        return first + below(memory.rng, state["pairs"])
    if state["ties"] == 0:
        return first + draw_weighted(memory.rng, memory.base, first, state["pairs"])
    wanted, passed, seen = below(memory.rng, state["ties"]), U(0), U(0)
    for action in range(state["pairs"]):
        seen += U(is_greedy(rules, state, memory.pairs[first + U(action)]))
        passed += U(seen <= wanted)
    return first + passed


def softmax(rules: Rules, memory: Memory, state: Record) -> tuple[Index, int, float]:
    """Try actions at random, and keep one by its odds. That seldom needs them all."""
    coldness, first = 1 / (rules.temperature * fading(rules, memory, state)), U(state["first_pair"])
    while True:
        pair = first + below(memory.rng, state["pairs"])
        odds = odds_to_best(rules, state, memory.pairs[pair], coldness)
        if uniform(memory.rng) < odds:
            break
    why = POLICY if is_greedy(rules, state, memory.pairs[pair]) else EXPLORING
    if rules.averaging < WEIGHTED:
        return pair, why, 1.0
    total = 0.0
    for action in range(state["pairs"]):
        total += odds_to_best(rules, state, memory.pairs[first + U(action)], coldness)
    return pair, why, odds / total


def odds_to_best(rules: Rules, state: Record, pair: Record, coldness: float) -> float:
    gap = pair["q"] - state["best"] if competes(rules, pair) else 0.0
    return math.exp(gap * coldness) if gap < 0 else 1.0


def take(world: World, memory: Memory, tape: Tape, t: int, pair: Index, why: int, chance: float) -> Index:
    """Let the world answer an action, write the step down, and return the next state."""
    outcome, state = draw_outcome(world, memory.rng, pair)
    reward = world.reward[outcome]
    if len(world.noise) > 0 and world.noise[outcome] > 0:
        reward += world.noise[outcome] * gaussian(memory.rng)
    step = tape.path[U(t)]
    step["pair"], step["outcome"], step["reward"] = pair, outcome, reward
    if len(tape.trace) > 0:
        tape.trace[U(t)]["why"], tape.trace[U(t)]["chance"] = why, chance
    note_visit(memory, pair, t)
    return state


def fetch_ahead(world: World, memory: Memory, state: Record) -> None:
    """In a large world the agent waits mostly for memory, so ask for it while choosing."""
    prefetch(world.first_outcome, state["first_pair"])
    for line in range(4):  # the cache lines of a slippery cell's pairs and twelve outcomes
        prefetch(memory.pairs, state["first_pair"] + U(line))
        prefetch(world.slots, state["first_outcome"] + U(4 * line))
        prefetch(world.reward, state["first_outcome"] + U(4 * line))


def note_visit(memory: Memory, index: Index, t: int) -> None:
    pair, before = memory.pairs[index], memory.clock[0]["stamp"]
    pair["stamp"] = either(before - pair["stamp"], pair["stamp"], before + t + 1)


def is_first_visit(memory: Memory, tape: Tape, t: int) -> Any:
    return memory.pairs[tape.path[U(t)]["pair"]]["stamp"] == memory.clock[0]["stamp"] + t + 1


# Learning


def tally_round(rules: Rules, memory: Memory, tape: Tape, last_state: int) -> None:
    """Note where the episode on the tape went, for the end of the round."""
    clock, tallies = memory.clock[0], memory.round.tallies
    if last_state != END:
        tallies[U(last_state)]["cuts"] += 1
    if rules.round_kind == SEARCH_ROUND and last_state == END:
        for t in range(clock["begin"], clock["end"]):
            pair = tape.path[U(t)]["pair"]
            tally = tallies[memory.pairs[pair]["state"]]
            if tally["distance"] == 0 or clock["end"] - t < tally["distance"]:
                tally["distance"], tally["way_out"] = clock["end"] - t, pair
    if rules.round_kind == EVALUATION_ROUND and clock["episodes"] < memory.round.start_ends[0]:
        tallies[memory.pairs[tape.path[U(clock["begin"])]["pair"]]["state"]]["starts"] += 1
        discount = 1.0
        for t in range(clock["begin"], clock["end"]):
            tallies[memory.pairs[tape.path[U(t)]["pair"]]["state"]]["occupancy"] += discount
            discount = discount * rules.gamma if discount > 1e-30 else 0.0


def look_back(rules: Rules, memory: Memory, tape: Tape, cut: bool) -> None:
    """The backward pass over the episode on the tape."""
    clock = memory.clock[0]
    g, term_size, weight, before = 0.0, 0.0, 1.0, clock["stamp"]
    late_from = clock["begin"] + clock["counted"] if clock["counted"] > 0 else clock["end"]
    counts_until = clock["begin"] + 1 if rules.visits == START_ONLY else late_from
    for t in range(clock["end"] - 1, clock["begin"] - 1, -1):
        step = tape.path[U(t)]
        pair = memory.pairs[step["pair"]]
        g = step["reward"] + rules.gamma * g
        term_size = abs(step["reward"]) + rules.gamma * term_size
        q_before, rate, first = pair["q"], 0.0, pair["stamp"] == before + t + 1
        if t >= counts_until:
            clock["late"] += t == late_from and g != 0
        elif (first or rules.visits == EVERY_VISIT) and (weight > 0 or rules.averaging == ORDINARY):
            if 100 * abs(g) < term_size:
                memory.term_sizes[step["pair"]] = term_size
            rate = evaluate(rules, pair, g, weight)
            improve(rules, memory, step["pair"], q_before)
        if step["outcome"] != NONE:
            memory.met[U(step["outcome"])] = True
        if tape.keep:
            note = tape.trace[U(t)]
            note["episode"], note["first"], note["g"], note["weight"] = (
                clock["episodes"] + 1,
                first,
                g,
                weight,
            )
            note["late"] = t >= late_from
            note["rate"], note["q_before"], note["q"], note["n"] = rate, q_before, pair["q"], pair["n"]
        if rules.averaging >= WEIGHTED and weight > 0:
            target = target_chance(rules, memory, memory.states[pair["state"]], step["pair"])
            weight *= target / tape.trace[U(t)]["chance"]

    clock["episodes"] += 1
    clock["steps"] += clock["end"] - clock["begin"]
    clock["cut"] += cut
    clock["earned"] += g
    clock["stamp"] += clock["end"]
    clock["begin"] = clock["end"] = clock["end"] if tape.keep else 0
    clock["counted"] = 0
    if rules.epsilon_decay < 1:
        clock["epsilon"] = rules.epsilon * math.pow(rules.epsilon_decay, float(clock["episodes"]))


def evaluate(rules: Rules, pair: Record, g: float, weight: float) -> Any:
    """Move a pair's Q toward a return. Gives the step size that was used."""
    pair["n"] += 1
    target = g * weight if rules.averaging == ORDINARY else g
    error = target - pair["q"]
    if rules.averaging == CONSTANT:
        rate = rules.step_size
    elif rules.averaging == ADAPTIVE:
        rate = 1 / (1 + pair["tally"])
        if pair["n"] > 1 and error != 0:
            sign = 1 if error > 0 else -1
            pair["tally"] += sign * pair["sign"] < 0
            pair["sign"] = sign
    elif rules.averaging == WEIGHTED:
        pair["tally"] += weight
        rate = weight / pair["tally"]
    else:
        rate = 1 / pair["n"]
    # A full step lands on the return itself, with no rounding left over from the old Q.
    pair["q"] = target if rate == 1 else pair["q"] + rate * error
    pair["m2"] += error * (target - pair["q"])
    return rate


def improve(rules: Rules, memory: Memory, index: Index, q_before: float) -> None:
    """Bring the greedy actions of a pair's state up to date with its new Q."""
    pair = memory.pairs[index]
    state = memory.states[pair["state"]]
    state["visits"] += 1
    if pair["n"] == 1:
        memory.clock[0]["news"] += 1
    elif pair["q"] == q_before:
        return
    if not rules.control:
        return

    # Most updates leave the leader ahead, which one comparison shows.
    old_choice = memory.choices[pair["state"]]
    leads = old_choice == np.int64(index)
    best = pair["q"] if leads else state["best"]
    rival = max(state["rival"], -math.inf if leads else pair["q"])
    if best > rival:
        state["best"], state["rival"] = best, rival
        return

    first, leader, ties = U(state["first_pair"]), U(0), 0
    best = rival = -math.inf
    for action in range(state["pairs"]):
        other = memory.pairs[first + U(action)]
        q = other["q"] if competes(rules, other) else -math.inf
        leader = first + U(action) if q > best else leader
        ties = 1 if q > best else ties + (q == best)
        best, rival = max(best, q), max(rival, min(best, q))
    choice = np.int64(leader) if ties == 1 else NONE
    memory.clock[0]["news"] += choice != old_choice or ties != state["ties"]
    memory.choices[pair["state"]], state["ties"], state["best"], state["rival"] = choice, ties, best, rival


def competes(rules: Rules, pair: Record) -> Any:
    return (pair["n"] > 0) | rules.untried_compete


def is_greedy(rules: Rules, state: Record, pair: Record) -> Any:
    return competes(rules, pair) & (pair["q"] == state["best"])


def target_chance(rules: Rules, memory: Memory, state: Record, index: Index) -> Any:
    """A pair's chance under the policy without its exploration."""
    if state["ties"] == 0:
        return memory.base[index]
    return is_greedy(rules, state, memory.pairs[index]) / state["ties"]


# Chance


def random_bits(rng: Any) -> Index:
    """The generator SFC64. NumPy's gives the same bits, but costs a call that cannot be inlined."""
    a, b, c, counter = rng[0], rng[1], rng[2], rng[3]
    bits = a + b + counter
    rng[0], rng[1], rng[2] = b ^ (b >> U(11)), c + (c << U(3)), ((c << U(24)) | (c >> U(40))) + bits
    rng[3] = counter + U(1)
    return bits


def uniform(rng: Any) -> Any:
    return np.int64(random_bits(rng) >> U(11)) * 2.0**-53


def below(rng: Any, count: Index) -> Index:
    return ((random_bits(rng) >> U(24)) * U(count)) >> U(40)


def gaussian(rng: Any) -> float:
    radius = math.sqrt(-2 * math.log(1 - uniform(rng)))
    return radius * math.cos(2 * math.pi * uniform(rng))


def draw_outcome(world: World, rng: Any, row: Index) -> tuple[Index, Index]:
    """An outcome of a pair, or of the start, and the state that it leads to."""
    first = U(world.first_outcome[row])
    return draw_slot(rng, world.slots, first, U(world.first_outcome[U(row) + U(1)]) - first)


def draw_slot(rng: Any, slots: Records, first: Index, count: Index) -> tuple[Index, Index]:
    """The alias method: the whole part of one scaled draw picks a slot, and the rest keeps or swaps it."""
    if count == 1:
        return first, np.int64(slots[first]["next"])
    scaled = (random_bits(rng) >> U(24)) * count
    index = first + (scaled >> U(40))
    slot = slots[index]
    margin = np.int64(scaled >> U(8) & U(0xFFFFFFFF)) - np.int64(slot["keep"])
    return U(either(margin, index, slot["alias"])), either(margin, slot["next"], slot["alias_next"])


def either(test: Index, if_negative: Index, otherwise: Index) -> Index:
    """Arithmetic in place of a branch that the processor could not predict."""
    return np.int64(otherwise) ^ ((np.int64(otherwise) ^ np.int64(if_negative)) & (test >> 63))


def draw_weighted(rng: Any, weights: Any, first: Index, count: Index) -> Index:
    """A number below `count`, drawn in proportion to the weights from `first` on."""
    total = 0.0
    for offset in range(count):
        total += weights[first + U(offset)]
    mark, running, passed = uniform(rng) * total, 0.0, U(0)
    for offset in range(np.int64(count) - 1):
        running += weights[first + U(offset)]
        passed += U(running <= mark)
    return passed
