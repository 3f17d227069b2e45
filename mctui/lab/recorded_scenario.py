"""Makes a scenario from recorded episodes, so that the lab can replay them."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

from mctui.engine.model import END, Model
from mctui.engine.scenario import Scenario, Script
from mctui.engine.scripts import placed_in_world
from mctui.episodes.recorded import Recorded
from mctui.episodes.transitions import Chains, Transition, chained_steps
from mctui.errors import InputError, within
from mctui.formats.disk import shown
from mctui.homework.counted_model import ONLY_ACTION
from mctui.homework.estimate import estimate_for
from mctui.homework.options import COUNTING, USES_ALL_ACTIONS
from mctui.homework.problem import Problem, pose, read_approach
from mctui.worlds.builder import Outcome, build_model

REPLAYED_STEPS = 100_000
_UNTRIED = "untried"

Steps = Sequence[Transition]


def replay_scenario(
    recorded: Recorded,
    name: str,
    options: Mapping[str, object],
    world: Scenario | None = None,
    actions: str | None = None,
) -> Scenario:
    """Uses the world's model, picture and gamma if one is given, and else a model of the steps seen."""
    if len(recorded) > REPLAYED_STEPS:
        raise InputError(
            f"{len(recorded):,} steps are too many to animate: the limit is {REPLAYED_STEPS:,}. "
            "Replay fewer episodes, or use `mctui estimate`."
        )
    approach = read_approach(options)
    if approach.algorithm in COUNTING:
        raise InputError(f"{approach.algorithm} solves equations, so it has no steps to replay. Try td.")
    if not approach.is_one_step:
        recorded.require_chain()
    if world and actions:
        raise InputError("a replay in a scenario has that scenario's actions. Leave out --actions.")
    problem = pose(recorded, approach, None, actions, world)
    if problem.algorithm in USES_ALL_ACTIONS and problem.actions is None:
        estimate_for(problem)  # asks for the actions, if they matter
    # Monte Carlo takes no notice of what follows an episode's last step.
    whole = Chains(recorded.ends, recorded.cuts * 0 + END, [None] * len(recorded.ends))
    chains = chained_steps(recorded, problem.chains if problem.method.bootstraps else whole)
    name = shown(name)
    title = Path(name).name
    if world is None:
        world = Scenario(name, _model_seen(problem, chains), title=title)
        scripts = list(_with_outcomes(_scripts(problem, chains, world.model), world.model))
    else:
        with within(f"in {world.name}"):
            scripts = [_placed(world.model, script) for script in _scripts(problem, chains, world.model)]
        title = f"{title} in {world.title}"
    world = replace(world, opening=scripts, episodes=len(scripts), pause_on_flip=False)
    return replace(world, name=name, title=title, recorded=True, saved=None, method=problem.method)


def _model_seen(problem: Problem, chains: Sequence[Steps]) -> Model:
    """An outcome for each place that a pair led to, with its frequency and its rewards' mean and spread."""
    rewards: dict[str, dict[str, dict[str | None, list[float]]]] = {it: {} for it in problem.recorded.states}
    for step in (step for steps in chains for step in steps):
        to = None if step.is_end else step.next_state
        rewards[step.state].setdefault(step.action or ONLY_ACTION, defaultdict(list))[to].append(step.reward)
        if to is not None and step.is_last:
            rewards.setdefault(to, {})
            if step.next_action:
                rewards[to].setdefault(step.next_action, defaultdict(list))
    for state, its in rewards.items():
        listed = (problem.actions or {}).get(state, ()) if problem.method.bootstraps else ()
        for action in listed or [_UNTRIED] * (not its):
            its.setdefault(action, {})

    def outcomes(paid: dict[str | None, list[float]]) -> list[Outcome]:
        total = sum(map(len, paid.values()))
        seen = [Outcome(len(its) / total, to, *_mean_and_spread(its)) for to, its in paid.items()]
        return seen or [Outcome(1.0, label=_UNTRIED)]

    table = {
        state: {action: outcomes(paid) for action, paid in its.items()} for state, its in rewards.items()
    }
    starts = Counter(steps[0].state for steps in chains)
    return build_model(table, [Outcome(count / len(chains), state) for state, count in starts.items()])


def _mean_and_spread(rewards: list[float]) -> tuple[float, float]:
    if len(set(rewards)) == 1:
        return rewards[0], 0.0
    return statistics.fmean(rewards), statistics.pstdev(rewards)


def _scripts(problem: Problem, chains: Sequence[Steps], model: Model) -> Iterator[Script]:
    recorded = problem.recorded

    @cache
    def pairs_in(state: str) -> dict[str, int]:
        return {model.action_name(pair): pair for pair in model.pairs_of(model.find_state(state))}

    def pair_of(step: Transition, state: str, action: str | None) -> int:
        try:
            pairs = pairs_in(state)
            if action is None and len(pairs) > 1:
                raise InputError(
                    f"{state} has several actions, and the step names none. Add it, or leave out --scenario."
                )
            if action is None:
                return next(iter(pairs.values()))
            return (
                pairs[own]
                if (own := model.own_name(action, pairs)) in pairs
                else model.find_pair(state, action)
            )
        except InputError:
            with within(f"episode {recorded.number(step.episode)}, t = {step.t}"):
                raise

    for steps in chains:
        last = steps[-1]
        script = Script(
            pairs=[pair_of(step, step.state, step.action) for step in steps],
            rewards=[step.reward for step in steps],
            cut=not last.is_end if problem.method.bootstraps else bool(recorded.cuts[last.episode]),
            counted=0 if recorded.counted is None else int(recorded.counted[last.episode]),
        )
        if not last.is_end and last.next_state is not None:
            script = replace(script, last_state=model.find_state(last.next_state))
            if last.next_action or not recorded.actions:
                script = replace(script, last_pair=pair_of(last, last.next_state, last.next_action))
        yield script


def _with_outcomes(scripts: Iterator[Script], model: Model) -> Iterator[Script]:
    moves = zip(model.outcome_pair.tolist(), model.next_state.tolist(), strict=False)
    outcome = {move: index for index, move in enumerate(moves)}
    for script in scripts:
        last = END if script.last_state is None else script.last_state
        followers = [*model.pair_state[list(script.pairs[1:])].tolist(), last]
        yield replace(script, outcomes=[outcome[move] for move in zip(script.pairs, followers, strict=True)])


def _placed(model: Model, script: Script) -> Script:
    """Finds each step's outcome in the world. An episode that it cannot produce plays as recorded."""
    with suppress(InputError):
        return placed_in_world(model, script)
    return script
