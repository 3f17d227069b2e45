"""Makes a scenario from recorded episodes, so that the lab can replay them."""

import dataclasses
import statistics
from collections import Counter, defaultdict
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from mctui.engine.model import END, Model
from mctui.engine.scenario import Scenario, Script
from mctui.engine.scripts import placed_in_world
from mctui.episodes.recorded import Recorded
from mctui.errors import InputError, within
from mctui.formats.disk import shown
from mctui.homework.estimate import OPTIONS, method_for
from mctui.worlds.builder import Outcome, build_model

REPLAYED_STEPS = 100_000
_NO_ACTION = "next"


def replay_scenario(
    recorded: Recorded, name: str, options: Mapping[str, object], world: Scenario | None = None
) -> Scenario:
    """Uses the world's model, picture and gamma if one is given, and else a model of the steps seen."""
    if len(recorded) > REPLAYED_STEPS:
        raise InputError(
            f"{len(recorded):,} steps are too many to animate: the limit is {REPLAYED_STEPS:,}. "
            "Replay fewer episodes, or use `mctui estimate`."
        )
    assert options.keys() <= set(OPTIONS)
    recorded.require_chain()
    method = method_for(recorded, options, world.gamma if world else 1.0)
    name = shown(name)
    title = Path(name).name
    if world is None:
        world = Scenario(name, _model_seen(recorded), title=title)
        scripts = _scripts_as_seen(recorded, world.model)
    else:
        with within(f"in {world.name}"):
            scripts = [_placed(world.model, script) for script in _scripts(recorded, world.model)]
        title = f"{title} in {world.title}"
    world = dataclasses.replace(world, opening=scripts, episodes=len(scripts), pause_on_flip=False)
    return dataclasses.replace(world, name=name, title=title, recorded=True, saved=None, method=method)


def _model_seen(recorded: Recorded) -> Model:
    """An outcome for each place that a pair led to, with its frequency and its rewards' mean and spread."""
    rewards: dict[str, dict[str, dict[str | None, list[float]]]] = {state: {} for state in recorded.states}
    starts: Counter[str] = Counter()
    for steps in recorded.episodes():
        starts[steps[0][0]] += 1
        for (state, action, reward), to in zip(steps, [*(step[0] for step in steps[1:]), None], strict=True):
            rewards[state].setdefault(action or _NO_ACTION, defaultdict(list))[to].append(reward)

    def outcomes(paid: dict[str | None, list[float]]) -> list[Outcome]:
        total = sum(map(len, paid.values()))
        return [Outcome(len(its) / total, to, *_mean_and_spread(its)) for to, its in paid.items()]

    table = {
        state: {action: outcomes(paid) for action, paid in its.items()} for state, its in rewards.items()
    }
    return build_model(table, [Outcome(count / starts.total(), state) for state, count in starts.items()])


def _mean_and_spread(rewards: list[float]) -> tuple[float, float]:
    return (
        (rewards[0], 0.0)
        if len(set(rewards)) == 1
        else (statistics.fmean(rewards), statistics.pstdev(rewards))
    )


def _scripts(recorded: Recorded, model: Model) -> list[Script]:
    known: dict[tuple[str, str | None], int] = {}
    scripts = []
    for at, (steps, cut) in enumerate(zip(recorded.episodes(), recorded.cuts.tolist(), strict=True)):
        for t, (state, action, _) in enumerate(steps):
            if (state, action) not in known:
                with within(f"episode {recorded.number(at)}, t = {t}"):
                    known[state, action] = _pair(model, state, action)
        counted = 0 if recorded.counted is None else int(recorded.counted[at])
        pairs, rewards = [known[step[:2]] for step in steps], [step[2] for step in steps]
        scripts.append(Script(pairs, rewards, cut=cut, counted=counted))
    return scripts


def _pair(model: Model, state: str, action: str | None) -> int:
    if action is not None:
        return model.find_pair(state, action)
    pairs = model.pairs_of(model.find_state(state))
    if len(pairs) > 1:
        raise InputError(
            f"{state} has several actions, and the step names none. Add it, or leave out --scenario."
        )
    return pairs[0]


def _scripts_as_seen(recorded: Recorded, model: Model) -> list[Script]:
    moves = zip(model.outcome_pair.tolist(), model.next_state.tolist(), strict=False)
    outcome = {move: index for index, move in enumerate(moves)}
    scripts = []
    for script in _scripts(recorded, model):
        followers = [*model.pair_state[list(script.pairs[1:])].tolist(), END]
        outcomes = [outcome[move] for move in zip(script.pairs, followers, strict=True)]
        scripts.append(dataclasses.replace(script, outcomes=outcomes))
    return scripts


def _placed(model: Model, script: Script) -> Script:
    """Finds each step's outcome in the world. An episode that it cannot produce plays as recorded."""
    with suppress(InputError):
        return placed_in_world(model, script)
    return script
