"""Puts the kernel's steps and updates into words. Every number in them is one that the kernel recorded."""

from collections.abc import Callable

import numpy as np

from mctui.engine.episode import Episode
from mctui.engine.estimates import Estimates
from mctui.engine.kernel import layout
from mctui.engine.model import END, Model
from mctui.engine.rounding import without_noise
from mctui.engine.rounds.progress import Progress
from mctui.engine.rounds.schedule import Rounds
from mctui.engine.space import Space
from mctui.lab.playback.scene import Row
from mctui.notation import brief, counted, percent, signed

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
    reward = signed(without_noise(row.reward, model.noise_floor))
    paid = f"The rewards add up to {reward}" if row.fold else f"The reward is {reward}"
    result = f"{paid}, and {_result(model, row, cut_here)}."
    if row.fold:
        return f"The agent goes {'' if 'circle' in row.fold else 'on for '}{row.fold}.", result
    index = int(model.pair_state[row.pair])
    state, action = state_phrase(model, index), _action(model, row.pair)
    is_tied = int(tables.chosen[model.pairs_of(index)].sum()) > 1
    rank = "ties for" if is_tied else "has"
    q, chance = _number(model, tables.competing_q[row.pair]), tables.base[row.pair]
    learned = "update" if tables.method.bootstraps else "return"
    reasons = {
        "start": f"Exploring start: this episode must begin with {action} in {state}.",
        "greedy": f"In {state} the agent picks {action}: it {rank} the highest Q, {q}.",
        "policy": f"In {state} the fixed policy picks {action}{f' (chance {percent(chance)})' * is_tied}.",
        "exploring": f"In {state} the agent explores: it picks {action} by chance.",
        "initial": f"There is no {learned} for {state} yet, so the initial policy picks {action}.",
        "yours": f"You picked {action} in {state}.",
        OFF_POLICY_MARK: f"You picked {action} in {state}. The policy prefers another action.",
        "scripted": f"This step is given: {action} in {state}.",
    }
    if tables.method.by_rounds:
        reasons |= {
            "policy": f"In {state} this round's policy picks {action}.",
            "exploring": f"In {state} the agent tries {action}, to compare it with the policy's action.",
            "initial": f"The policy has no action for {state} yet, so {action} is picked by chance.",
        }
    return reasons[row.why], result


def _result(model: Model, row: Row, cut_here: bool) -> str:
    if cut_here:
        return f"the episode is cut at its limit of {counted(row.t + row.steps, 'step')}"
    label = model.labels[model.label[row.outcome]] if row.outcome >= 0 else ""
    if row.next_state == END:
        text = "the episode ends"
    else:
        verb = "stays in" if row.next_state == model.pair_state[row.pair] and not row.fold else "moves to"
        text = f"the agent {verb} {state_phrase(model, row.next_state)}"
    return text + (f" ({label})" if label else "")


def state_phrase(model: Space, state: int) -> str:
    """A state's name as part of a sentence: s0, state 2,10, “at the bus stop”."""
    name = model.state_words(state)
    return f"“{name}”" if " " in name else name if name[:1].isalpha() else f"state {name}"


def _action(model: Space, pair: int) -> str:
    return f"“{model.action_words(pair)}”"


def _number(model: Space, value: float) -> str:
    return brief(without_noise(float(value), model.noise_floor))


def _operand(model: Space, value: float) -> str:
    text = _number(model, value)
    return f"({text})" if text.startswith("−") else text


def working(episode: Episode, t: int, steps: int) -> str:
    """The return of a step, from its reward and the next step's return; or its TD target."""
    if episode.method.bootstraps:
        return _target(episode, t) if steps == 1 else "…"
    g = _number(episode.model, episode.notes[t]["target"])
    text = f"G = {g}"
    if steps == 1 and t + 1 < len(episode):
        later = _operand(episode.model, episode.notes[t + 1]["target"])
        discounted = later if episode.method.gamma == 1 else f"{brief(episode.method.gamma, 8)} × {later}"
        text = f"G = {brief(episode.path[t]['reward'])} + {discounted} = {g}"
    return f"{text},  W = {brief(episode.notes[t]['weight'])}" if episode.method.off_policy else text


def _target(episode: Episode, t: int) -> str:
    if not episode.notes[t]["counts"]:
        return "no target"
    terms, target = _target_terms(episode, t), _number(episode.model, episode.notes[t]["target"])
    return f"target = {terms}" + f" = {target}" * (terms != target)


def _target_terms(episode: Episode, t: int) -> str:
    """The rewards and the estimate that a TD target adds up."""
    gamma, after = episode.method.gamma, int(episode.notes[t]["after"])
    rewards = episode.path["reward"][t:after]
    terms = [_number(episode.model, rewards @ gamma ** np.arange(len(rewards)))]
    if _bootstrap_state(episode, t) != END:
        discount = "" if gamma == 1 else f"{brief(gamma ** len(rewards), 8 if len(rewards) == 1 else 4)} × "
        terms.append(discount + _operand(episode.model, episode.notes[t]["bootstrap"]))
    return " + ".join(terms)


def _bootstrap_state(episode: Episode, t: int) -> int:
    """The state whose estimate a TD target ends in. A given episode may not say where it was cut."""
    after = int(episode.notes[t]["after"])
    state = int(episode.next_states(after - 1, after)[0])
    return layout.UNKNOWN if state == END and episode.cut else state


def bootstrapping(episode: Episode, t: int, traced: int) -> str:
    """Where the estimate in a TD target came from, and how far its error was passed back."""
    method, model, state = episode.method, episode.model, _bootstrap_state(episode, t)
    after, value = int(episode.notes[t]["after"]), _number(model, episode.notes[t]["bootstrap"])
    rewards = f"The target adds up {after - t} rewards. " * (after - t > 1)
    name = "the last state" if state in (layout.UNKNOWN, END) else state_phrase(model, state)
    if state == END:
        source = "The episode has ended, so there is no later value to add."
    elif method.algorithm == "q-learning":
        source = f"{value} is the highest Q in {name}."
    elif method.algorithm == "sarsa" and after < len(episode):
        action = _action(model, int(episode.path[after]["pair"]))
        source = f"{value} is the Q of the next action, {action} in {name}."
    else:
        source = f"{value} is the average Q in {name}, weighted by the policy's chances."
    return rewards + source + f" Traces also update {counted(traced, 'earlier pair')}." * (traced > 0)


def evaluating(episode: Episode, t: int) -> str:
    """The update of a step, or why there was none."""
    method, model, update = episode.method, episode.model, episode.update(t)
    pair = "({}, {})".format(*model.pair_words(int(episode.path[t]["pair"])))
    if episode.notes[t]["late"]:
        return f"Skipped {pair}: this step was played only to complete the earlier returns."
    if update is None:
        if method.bootstraps:
            return f"Skipped {pair}: the episode was cut, so the next step is not known."
        if method.visits == "start":
            return f"Skipped {pair}: only the episode's first step counts."
        if method.visits == "every" or episode.notes[t]["first"]:
            return f"Skipped {pair}: its weight is 0, as the target policy never takes one of the actions."
        first = int(np.argmax(episode.path["pair"] == episode.path[t]["pair"]))
        return f"Skipped {pair}: only its first visit, at t = {first}, counts."

    target = _number(model, update.g)
    if method.off_policy == "ordinary":
        target = f"{brief(update.weight)} × {_operand(model, update.g)}"
    if method.off_policy == "weighted":
        rate = f"{brief(update.weight)}/{brief(update.weight / update.step_size)}"
    elif isinstance(method.step_size, str) and not method.lambda_:
        rate = f"1/{round(1 / update.step_size)}"
    else:
        rate = brief(update.step_size)
    if method.bootstraps:
        target = _target_terms(episode, t)
        rate += f" × {brief(update.weight)}" * (update.weight != 1)
    moved = f"{_number(model, update.q_before)} + {rate} × ({target} − {_operand(model, update.q_before)})"
    visit = {"first": "First visit to", "every": "Visit to", "start": "Start at"}[method.visits]
    lead = "Update" if method.bootstraps else visit
    return f"{lead} {pair}:  N = {update.n:,},  Q = {moved} = {_number(model, update.q)}"


def folded(episode: Episode, row: Row) -> tuple[str, str]:
    updates = int(np.count_nonzero(episode.notes["counts"][row.t : row.t + row.steps]))
    if episode.method.bootstraps:
        return f"Each of these {row.steps:,} steps makes its own update. They are shown together.", ""
    lead = f"The returns of {counted(row.steps, 'step')} are shown together."
    if updates:
        return lead, f"They make {counted(updates, 'update')} to Q."
    if episode.method.visits == "start" or episode.notes["late"][row.t : row.t + row.steps].any():
        return lead, "They do not update Q. They only add their rewards to the earlier returns."
    reason = "has weight 0 or repeats a visit" if episode.method.off_policy else "repeats an earlier visit"
    return lead, f"They do not update Q, because each one {reason}."


def improving(pair: int, before: Estimates, after: Estimates) -> tuple[str, bool]:
    """What an update did to its state's actions, and whether they flipped from one belief to another."""
    model = after.model
    state = int(model.pair_state[pair])
    name, pairs = state_phrase(model, state), model.pairs_of(state)
    if not after.method.is_control:
        return "The policy is fixed, so only the estimate changes.", False
    if after.method.by_rounds:
        return "The policy does not change until this round ends.", False
    old, new = ([it for it in pairs if tables.chosen[it]] for tables in (before, after))
    best = _listed(model, new)
    if len(pairs) == 1:
        return f"{best} is the only action in {name}.", False
    is_flip = bool(before.follows_q[state] and old != new)
    if len(new) > 1:
        return f"{best} are {'now ' * is_flip}tied for the highest Q in {name}.", is_flip
    if is_flip:
        return f"The policy flips in {name}, from {_listed(model, old)} to {best}.", True
    verb = "is still" if before.follows_q[state] else "is now"
    untried = [it for it in pairs if after.n_array[it] == 0 and not after.chosen[it]]
    if untried and not after.method.bootstraps:
        others = f"{_action(model, untried[0])} has" if len(untried) == 1 else f"{len(untried):,} others have"
        return f"{best} is the best action so far, but {others} never been tried.", False
    return f"{best} {verb} the best action in {name}.", False


def flip_headline(pair: int, before: Estimates, after: Estimates) -> str:
    model = after.model
    state = int(model.pair_state[pair])
    old, new = (
        _listed(model, [it for it in model.pairs_of(state) if tables.chosen[it]], Space.action_words)
        for tables in (before, after)
    )
    return f"FLIP in {model.state_words(state)}: {old} ⇒ {new}"


def round_headline(ended: Progress, flips: int) -> str:
    return f"Round {ended.number:,} ends: FLIP in {counted(flips, 'state')}" * (flips > 0)


def round_so_far(rounds: Rounds | None, episode: int) -> str:
    if rounds is None:
        return ""
    first = rounds.progress.episodes
    return f"round {rounds.progress.number:,}: {episode - first:,} of {rounds.last_episode - first:,}"


def round_ending(ended: Progress, begun: Progress, flips: int) -> tuple[str, str]:
    """What the end of a round did, and what the next one is for."""
    if not flips:
        result = "the policy stays the same"
    elif ended.stage == "search":
        result = f"in {counted(flips, 'state')} the policy now takes the shortest way found to the end"
    else:
        result = f"the policy changes in {counted(flips, 'state')}"
    coming = {
        "search": "The next round searches for the end from the states that have no action yet.",
        "evaluate": "The next round keeps the policy fixed and collects returns. Old returns count less.",
        "check": "The next round follows the policy without exploring, to check that it reaches the end.",
    }[begun.stage]
    if begun.stops > ended.stops and begun.reason == "settled":
        coming = "The returns show that the policy can improve very little. `mctui run` would stop here."
    return f"Round {ended.number:,} is over: {result}.", coming


def _listed(model: Space, pairs: list[int], name: Callable[[Space, int], str] = _action) -> str:
    if len(pairs) > 3:
        return f"{len(pairs)} actions"
    *others, last = (name(model, pair) for pair in pairs)
    return f"{', '.join(others)} and {last}" if others else last
