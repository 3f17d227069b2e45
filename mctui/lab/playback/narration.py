"""Puts the kernel's steps and updates into words. Every number in them is one that the kernel recorded."""

import numpy as np

from mctui.engine.episode import Episode
from mctui.engine.estimates import Estimates
from mctui.engine.kernel import layout
from mctui.engine.model import END, Model
from mctui.engine.rounds.progress import Progress
from mctui.engine.rounds.schedule import Rounds
from mctui.engine.space import Space
from mctui.lab.playback.scene import Row
from mctui.notation import brief, counted, signed

OFF_POLICY_MARK = "yours ≠ policy"
_WHY = {
    layout.START: "start",
    layout.EXPLORING: "exploring",
    layout.INITIAL_POLICY: "initial",
    layout.YOURS: "yours",
    layout.SCRIPTED: "scripted",
}


def why(code: int, pair: int, tables: Estimates) -> str:
    if code == layout.POLICY:
        return "greedy" if not (tables.method.has_fixed_policy or tables.method.by_rounds) else "policy"
    return OFF_POLICY_MARK if code == layout.YOURS and not tables.chosen[pair] else _WHY[code]


def acting(model: Model, row: Row, tables: Estimates, cut_here: bool) -> tuple[str, str]:
    """Why the action was taken, and what came of it."""
    result = (
        f"{'They pay' if row.fold else 'It pays'} {signed(row.reward)} and {_result(model, row, cut_here)}."
    )
    if row.fold:
        return f"The agent goes {'' if 'circle' in row.fold else 'on for '}{row.fold}.", result
    state, action = model.pair_words(row.pair)
    index = int(model.pair_state[row.pair])
    others = np.count_nonzero(tables.chosen[model.pairs_of(index)]) - 1
    rank = "is tied for" if others else "has"
    learned = "update" if tables.method.bootstraps else "return"
    reasons = {
        "start": f"Exploring start: the episode is made to begin with {action} in {state}.",
        "greedy": f"In {state}, {action} {rank} the highest Q, {brief(tables.competing_q[row.pair])}.",
        "policy": f"In {state} the fixed policy takes {action}{', by chance' if others else ''}.",
        "exploring": f"In {state} the agent explores: {action}, by chance.",
        "initial": f"{state} has had no {learned} yet, so the initial policy picks {action}.",
        "yours": f"You chose {action} in {state}.",
        OFF_POLICY_MARK: f"You chose {action} in {state}, which the policy would not have.",
        "scripted": f"This step is given: {action} in {state}.",
    }
    if tables.method.by_rounds:
        reasons |= {
            "policy": f"In {state}, this round's policy takes {action}.",
            "exploring": f"In {state} the agent tries {action}, a rival to the policy's action.",
            "initial": f"{state} has no arrow yet, so {action} is picked by chance.",
        }
    return reasons[row.why], result


def _result(model: Model, row: Row, cut_here: bool) -> str:
    if cut_here:
        return f"the episode is cut, after {counted(row.t + row.steps, 'step')}"
    label = model.labels[model.label[row.outcome]] if row.outcome >= 0 else ""
    ending = "" if row.fold else "s"
    where = "the episode" if row.next_state == END else f"to {model.state_words(row.next_state)}"
    verb = "end" if row.next_state == END else "lead"
    return f"{verb}{ending} {where}" + (f" ({label})" if label else "")


def working(episode: Episode, t: int, steps: int) -> str:
    """The return of a step, from its reward and the next step's return; or its TD target."""
    if episode.method.bootstraps:
        return _target(episode, t) if steps == 1 else "…"
    g, weight = (float(episode.notes[t][field]) for field in ("target", "weight"))
    text = f"G = {brief(g)}"
    if steps == 1 and t + 1 < len(episode):
        later = _operand(episode.notes[t + 1]["target"])
        discounted = later if episode.method.gamma == 1 else f"{brief(episode.method.gamma, 8)} × {later}"
        text = f"G = {brief(episode.path[t]['reward'])} + {discounted} = {brief(g)}"
    return f"{text},  W = {brief(weight)}" if episode.method.off_policy else text


def _target(episode: Episode, t: int) -> str:
    target = float(episode.notes[t]["target"])
    if not episode.notes[t]["counts"]:
        return "no target"
    terms = _target_terms(episode, t)
    return f"target = {terms}" + f" = {brief(target)}" * (terms != brief(target))


def _target_terms(episode: Episode, t: int) -> str:
    """The rewards and the estimate that a TD target adds up."""
    gamma, after = episode.method.gamma, int(episode.notes[t]["after"])
    rewards = episode.path["reward"][t:after]
    terms = [brief(float(rewards @ gamma ** np.arange(len(rewards))))]
    if _bootstrap_state(episode, t) != END:
        discount = "" if gamma == 1 else f"{brief(gamma ** len(rewards), 8 if len(rewards) == 1 else 4)} × "
        terms.append(discount + _operand(episode.notes[t]["bootstrap"]))
    return " + ".join(terms)


def _bootstrap_state(episode: Episode, t: int) -> int:
    """The state whose estimate a TD target ends in. A given episode may not say where it was cut."""
    after = int(episode.notes[t]["after"])
    state = int(episode.next_states(after - 1, after)[0])
    return layout.UNKNOWN if state == END and episode.cut else state


def bootstrapping(episode: Episode, t: int, traced: int) -> str:
    """Where the estimate in a TD target came from, and how far its error was passed back."""
    method, model, state = episode.method, episode.model, _bootstrap_state(episode, t)
    after, value = int(episode.notes[t]["after"]), brief(float(episode.notes[t]["bootstrap"]))
    rewards = f"The target adds up {after - t} rewards. " * (after - t > 1)
    name = "the last state" if state == layout.UNKNOWN else model.state_words(state)
    if state == END:
        source = "The episode has ended, so nothing follows."
    elif method.algorithm == "q-learning":
        source = f"{value} is the highest Q in {name}."
    elif method.algorithm == "sarsa" and after < len(episode):
        action = model.action_words(int(episode.path[after]["pair"]))
        source = f"{value} is Q({name}, {action}), for the action that comes next."
    else:
        source = f"{value} is the average Q in {name}, by the chances of its actions."
    return (
        rewards + source + f" Traces pass the error on to {counted(traced, 'earlier pair')}." * (traced > 0)
    )


def _operand(value: float) -> str:
    return f"({brief(value)})" if value < 0 else brief(value)


def evaluating(episode: Episode, t: int) -> str:
    """The update of a step, or why there was none."""
    method, update = episode.method, episode.update(t)
    pair = "({}, {})".format(*episode.model.pair_words(int(episode.path[t]["pair"])))
    if episode.notes[t]["late"]:
        return f"Skipped {pair}: this step was played only to complete the earlier returns."
    if update is None:
        if method.bootstraps:
            return f"Skipped {pair}: the episode was cut, and what came next is not known."
        if method.visits == "start":
            return f"Skipped {pair}: only the episode's first step counts."
        if method.visits == "every" or episode.notes[t]["first"]:
            return f"Skipped {pair}: weight 0, as the target policy would not go on so."
        first = int(np.argmax(episode.path["pair"] == episode.path[t]["pair"]))
        return f"Skipped {pair}: only its first visit, at t = {first}, counts."

    target = brief(update.g)
    if method.off_policy == "ordinary":
        target = f"{brief(update.weight)} × {_operand(update.g)}"
    if method.off_policy == "weighted":
        rate = f"{brief(update.weight)}/{brief(update.weight / update.step_size)}"
    elif isinstance(method.step_size, str) and not method.lambda_:
        rate = f"1/{round(1 / update.step_size)}"
    else:
        rate = brief(update.step_size)
    if method.bootstraps:
        target = _target_terms(episode, t)
        rate += f" × {brief(update.weight)}" * (update.weight != 1)
    moved = f"{brief(update.q_before)} + {rate} × ({target} − {_operand(update.q_before)})"
    if method.bootstraps:
        return f"Update {pair}:  N = {update.n:,},  Q = {moved} = {brief(update.q)}"
    visit = {"first": "First visit to", "every": "Visit to", "start": "Start at"}[method.visits]
    return f"{visit} {pair}:  N = {update.n:,},  Q = {moved} = {brief(update.q)}"


def folded(episode: Episode, row: Row) -> tuple[str, str]:
    updates = int(np.count_nonzero(episode.notes["counts"][row.t : row.t + row.steps]))
    if episode.method.bootstraps:
        return f"Each of these {row.steps:,} steps makes its update as it happens.", ""
    lead = (
        f"The return flows {'back ' * episode.method.looks_back}through {counted(row.steps, 'step')} at once."
    )
    if updates:
        return lead, f"They make {counted(updates, 'update')} to the table."
    if episode.method.visits == "start" or episode.notes["late"][row.t : row.t + row.steps].any():
        return lead, "None of them counts: they only add their rewards to the earlier returns."
    reason = "have weight 0 or repeat a visit" if episode.method.off_policy else "repeat an earlier visit"
    return lead, f"All of them {reason}, so none counts."


def improving(pair: int, before: Estimates, after: Estimates) -> tuple[str, bool]:
    """What an update did to its state's actions, and whether they flipped from one belief to another."""
    model = after.model
    state = int(model.pair_state[pair])
    name, pairs = model.state_words(state), model.pairs_of(state)
    if not after.method.is_control:
        return "The policy is fixed, so only the estimate moves.", False
    if after.method.by_rounds:
        return "The arrows hold still until the round ends.", False
    old, new = ([it for it in pairs if tables.chosen[it]] for tables in (before, after))
    best = _listed(model, new)
    if len(pairs) == 1:
        return f"{best} is the only action in {name}.", False
    if before.follows_q[state] and old != new:
        if len(new) > 1:
            return f"Improve: {best} now tie in {name}.", True
        return f"Improve: the policy flips in {name}, from {_listed(model, old)} to {best}.", True
    untried = [it for it in pairs if after.n_array[it] == 0 and not after.chosen[it]]
    if untried and len(new) == 1 and not after.method.bootstraps:
        verb = "stays" if old == new else "is"
        never = f"{_listed(model, untried)} {'has' if len(untried) == 1 else 'have'} never been tried"
        return f"{never}, so {best} {verb} the best known.", False
    return f"{best} {'stays best' if len(new) == 1 else 'are tied for best'} in {name}.", False


def flip_headline(pair: int, before: Estimates, after: Estimates) -> str:
    model = after.model
    state = int(model.pair_state[pair])
    old, new = (_listed(model, [it for it in model.pairs_of(state) if t.chosen[it]]) for t in (before, after))
    return f"FLIP in {model.state_words(state)}: {old} ⇒ {new}"


def round_headline(ended: Progress, flips: int) -> str:
    return f"Round {ended.number:,} ends: {counted(flips, 'FLIP').replace('FLIPs', 'FLIPS')}" * (flips > 0)


def round_so_far(rounds: Rounds | None, episode: int) -> str:
    if rounds is None:
        return ""
    first = rounds.progress.episodes
    return f"round {rounds.progress.number:,}: {episode - first:,} of {rounds.last_episode - first:,}"


def round_ending(ended: Progress, begun: Progress, flips: int) -> tuple[str, str]:
    """What the end of a round did, and what the next one is for."""
    if not flips:
        result = "no arrow changes"
    elif ended.stage == "search":
        result = f"{counted(flips, 'state')} now point{'s' * (flips == 1)} along the shortest way found"
    else:
        result = f"the arrow{'s' * (flips > 1)} change{'s' * (flips == 1)} in {counted(flips, 'state')}"
    coming = {
        "search": "The next round looks for the end from the states that have no arrow.",
        "evaluate": "The next round holds the policy still and collects returns. Old ones count for less.",
        "check": "The next round follows only the arrows, to check that they lead to the end.",
    }[begun.stage]
    if begun.stops > ended.stops and begun.reason == "settled":
        coming = "The returns show that little is left to gain. `mctui run` would stop here."
    return f"Round {ended.number:,} is over: {result}.", coming


def _listed(model: Space, pairs: list[int]) -> str:
    if len(pairs) > 3:
        return f"{len(pairs)} actions"
    *others, last = (model.action_words(pair) for pair in pairs)
    return f"{', '.join(others)} and {last}" if others else last
