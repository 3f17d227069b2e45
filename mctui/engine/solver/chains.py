"""The values of a fixed policy, which at gamma 1 may never end."""

from dataclasses import replace

import numpy as np

from mctui.engine.model import Floats, Ints, Mask
from mctui.engine.solver import graph
from mctui.engine.solver.linear import DENSE_STATES, dense_total_rewards, total_rewards
from mctui.engine.solver.process import ROUNDING, Process, marked

_MOST_SWEEPS = 200


def chain_values(chain: Process) -> Floats:
    """Each state's expected sum of rewards: ±inf where it grows without bound, NaN where it has no limit."""
    if chain.state_count <= DENSE_STATES and (values := dense_total_rewards(chain)) is not None:
        return values
    stuck = trapped(chain)
    if not stuck.any():
        return total_rewards(chain)
    circling, worth = circle_values(chain, stuck)
    unbounded = np.zeros(chain.state_count)
    with np.errstate(invalid="ignore"):
        unbounded[graph.reaching(chain, worth == np.inf)] += np.inf
        unbounded[graph.reaching(chain, worth == -np.inf)] -= np.inf
    unbounded[graph.reaching(chain, np.isnan(worth))] = np.nan
    return unbounded + total_rewards(chain.restricted(~circling & (unbounded == 0))[0])


def term_sizes(chain: Process, values: Floats) -> Floats:
    """About the size of the terms summed for each value: more than its own, where they cancel."""
    sizes = np.where(np.isfinite(values), np.abs(values), 0)
    if chain.reward.min() >= 0 or chain.reward.max() <= 0:
        return sizes
    scale = np.isfinite(values) / np.where(chain.leaving > 0, chain.leaving, np.inf)
    for _ in range(_MOST_SWEEPS):
        before = sizes
        sizes = np.maximum(
            sizes, scale * (np.abs(chain.reward) + chain.summed(chain.chance * sizes[chain.target]))
        )
        if (sizes <= 1.5 * before).all():
            break
    return sizes


def fine_chain_values(chain: Process) -> Floats:
    """As `chain_values`, and tiny values have all their digits right too."""
    values = chain_values(chain)
    return chain_values(replace(chain, is_relative=True)) if chain.has_faint(values) else values


def trapped(chain: Process) -> Mask:
    """The states that have no chance of ending."""
    return ~graph.reaching(chain, chain.ending > 0)


def circle_values(chain: Process, stuck: Mask) -> tuple[Mask, Floats]:
    """Which trapped states are visited for ever, and their worth: 0, ±inf or NaN. Other states get 0."""
    count, label = chain.state_count, graph.components(chain, stuck)
    leaks = marked(label[chain.source[label[chain.source] != label[chain.target]]], count)
    circling = stuck & ~leaks[label]
    pays = marked(label[circling & (chain.reward > 0)], count)[label]
    costs = marked(label[circling & (chain.reward < 0)], count)[label]
    worth = np.select([pays, costs], [np.inf, -np.inf], 0.0)
    if (mixed := pays & costs).any():
        worth[mixed] = _worth_of_laps(chain, mixed, label)[label[mixed]]
    return circling, worth


def _worth_of_laps(chain: Process, mixed: Mask, label: Ints) -> Floats:
    """By label, the worth of a circle that both pays and costs, from one lap that ends where it began."""
    states = np.flatnonzero(mixed)
    homes = states[np.unique(label[states], return_index=True)[1]]
    laps = chain.restricted(mixed)[0]
    home = marked(homes, chain.state_count)[laps.target]
    laps = replace(
        laps,
        ending=laps.ending + laps.summed(laps.chance * home),
        pair=laps.pair[~home],
        target=laps.target[~home],
        chance=laps.chance[~home],
    )
    net = total_rewards(laps)[homes]
    doubt = 100 * ROUNDING * total_rewards(replace(laps, reward=np.abs(laps.reward)))[homes]
    worth = np.zeros(chain.state_count)
    worth[label[homes]] = np.select([net > doubt, net < -doubt], [np.inf, -np.inf], np.nan)
    return worth
