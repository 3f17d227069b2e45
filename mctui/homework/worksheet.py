"""A worksheet of short episodes from a world, chosen so that the usual confusions give different answers."""

import random
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations, islice

from mctui.engine.method import spelled
from mctui.engine.scenario import Scenario
from mctui.formats.documents.typeset import Block, Heading, Math, Table
from mctui.homework.estimate import learn
from mctui.homework.keys import Key, label
from mctui.homework.options import COUNTING, USES_ALL_ACTIONS
from mctui.homework.problem import Approach, Problem, pose, read_approach
from mctui.homework.quiz_episodes import EpisodeSampler, QuizEpisode, recorded_of
from mctui.homework.worked_solution import worked_solution
from mctui.homework.working.monte_carlo import values_of, working
from mctui.homework.working.numbers import Number, as_fraction, recognised, result_text, written

MOST_EPISODES = 20
_VISIBLE, _NOISE = 0.01, 1e-12
_COLUMNS = 3  # of the key, and so the number of ways to pair them
_MOST_DRAFTS = 150  # where each takes several runs of the kernel
_RULES = {"first visit": [], "every visit": ["every-visit"], "last visit (a mistake)": ["last-visit"]}
_PLAIN_NAME = re.compile(r"\w[\w.]*(?:[ -]\w+)?")
_TUPLE_NAME = re.compile(r"-?\w+(?:,-?\w+)+")


@dataclass(frozen=True)
class Quiz:
    scenario: Scenario
    seed: int
    approach: Approach
    walks: list[QuizEpisode]

    @cached_property
    def problem(self) -> Problem:
        scenario = self.scenario if self._uses_all_actions else None
        return pose(recorded_of(self.walks), self.approach, scenario=scenario)

    @property
    def _is_monte_carlo(self) -> bool:
        return self.approach.algorithm == "monte-carlo"

    @property
    def _uses_all_actions(self) -> bool:
        return self.approach.algorithm in USES_ALL_ACTIONS

    @property
    def name(self) -> str:
        return "Monte Carlo" if self._is_monte_carlo else self.problem.title().partition(" · ")[0]

    @property
    def heading(self) -> str:
        return f"{self.name[0].upper()}{self.name[1:]} worksheet: {self.scenario.title}"

    @property
    def title(self) -> str:
        return f"{self.heading}, seed {self.seed}"

    def questions(self) -> str:
        numbered = (f"{number}. {task}" for number, task in enumerate(self._tasks(), 1))
        return "\n".join([*self.rules(), *numbered])

    def rules(self) -> list[str]:
        method = self.problem.method
        gamma = written(as_fraction(method.gamma))
        lines = [f"Take γ = {gamma}. Each step is (state, action, the reward that follows)."]
        if method.step_size != "mean" or method.bootstraps:
            size = "1/N" if method.step_size == "mean" else spelled(method.step_size)
            order = "" if method.bootstraps else f", and update in {method.order} order"
            lines.append(f"All values start at 0. Use the step size {size}{order}.")
        if method.lambda_:
            lines.append(f"Use λ = {spelled(method.lambda_)} and {method.traces} traces.")
        if method.algorithm == "expected-sarsa":
            lines.append(f"The policy is ε-greedy, with ε = {spelled(method.epsilon)}.")
        actions = {state: ", ".join(its) for state, its in (self.problem.actions or {}).items()}
        if len(set(actions.values())) == 1:
            lines.append(f"Every state has the actions {actions.popitem()[1]}.")
        else:
            lines += [f"The actions in {state} are {its}." for state, its in actions.items()]
        if not self._is_monte_carlo and any(walk.cut for walk in self.walks):
            lines.append("An episode that ends in … was cut short, in the state named last.")
        return lines

    def _tasks(self) -> list[str]:
        """A task is left out if its answer would only repeat an earlier one, or the episodes themselves."""
        algorithm, tables = self.approach.algorithm, list(self.answers.values())
        pairs = [step[:2] for walk in self.walks for step in walk.steps]
        has_choice = self._uses_all_actions or len(set(pairs)) > len({state for state, _ in pairs})
        second_differs = any(abs(tables[0][key] - tables[1][key]) > _NOISE for key in tables[0])
        greedy = f"which of the {'tried ' * (not self._uses_all_actions)}actions is greedy in each state?"
        if self._is_monte_carlo:
            episodes = Counter(pair for walk in self.walks for pair in {step[:2] for step in walk.steps})
            averages = max(episodes.values()) > 1 or self.problem.method.step_size != "mean"
            estimate = "Estimate Q for each pair that occurs, by"
            tasks = ["Find the return of every step.", *[f"{estimate} first visits."] * averages]
            tasks += [
                "Do the same by every visit." if averages else f"{estimate} every visit."
            ] * second_differs
            return [*tasks, *[f"By first visits, {greedy}"] * has_choice]
        if algorithm == "batch-td":
            return [
                "Ignore the actions. For each state, find the chance and the mean reward of each next state.",
                "Find the V at which batch TD(0) settles.",
                *["Estimate V by first-visit Monte Carlo. Why does it differ?"] * second_differs,
            ]
        if algorithm == "model":
            tasks = [
                "For each pair that occurs, find the chance and the mean reward of each next state.",
                "Find the optimal Q of this estimated model.",
            ]
        else:
            table = "V for each state" if algorithm == "td" else "Q for each pair"
            tasks = [
                f"Find the target of every step, in order, by {self.name}.",
                f"Find {table} that occurs, after the last episode.",
            ]
        return [*tasks, *[f"By your answer to 2, {greedy}"] * (has_choice and algorithm != "td")]

    def episodes(self) -> str:
        lines = (typed(walk, with_last_state=not self._is_monte_carlo) for walk in self.walks)
        return "\n".join(f"Episode {number}: {line}" for number, line in enumerate(lines, 1))

    @cached_property
    def answers(self) -> dict[str, dict[Key, Number]]:
        """The right values and those of the likely confusions, by the heading of their column in the key."""
        problem, algorithm = self.problem, self.approach.algorithm
        if self._is_monte_carlo:
            episodes = [walk.steps for walk in self.walks]
            return {
                rule: values_of(working(episodes, problem.method, False, it)) for rule, it in _RULES.items()
            }
        size = 0.5 if algorithm in COUNTING else problem.method.step_size
        rivals = {
            "Monte Carlo": problem.by("monte-carlo", step_size="mean" if algorithm in COUNTING else size)
        }
        if algorithm in ("td", *COUNTING):
            is_one_step = algorithm == "td" and problem.is_one_step
            name = (
                "batch TD"
                if is_one_step
                else f"one pass of {'Sarsa' if algorithm == 'model' else 'TD(0)'}, step {spelled(size)}"
            )
            rivals[name] = problem.by("batch-td") if is_one_step else problem.by("td", step_size=size)
        elif algorithm == "sarsa" and problem.is_one_step:
            rivals["Q-learning"] = pose(problem.recorded, self.approach, scenario=self.scenario).by(
                "q-learning", step_size=size
            )
        else:
            rivals["Sarsa"] = problem.by("sarsa", step_size=size)
        by_state = algorithm in ("td", "batch-td")
        keys = [(step[0], None if by_state else step[1]) for walk in self.walks for step in walk.steps]
        tables = {self.name: problem} | {f"{name} (to compare)": it for name, it in rivals.items()}
        values = {name: {key: value for key, value, _ in learn(it).entries()} for name, it in tables.items()}
        return {name: {key: recognised(its[key]) for key in keys} for name, its in values.items()}

    def columns_told_apart(self) -> int:
        """Of the three ways to pair the key's columns, how many give different values in one row."""
        if self._is_monte_carlo and not any(walk.repeats for walk in self.walks):
            return 0
        tables = list(self.answers.values())
        return max(
            sum(abs(a[key] - b[key]) > _VISIBLE for a, b in combinations(tables, 2)) for key in tables[0]
        )

    def key(self) -> list[Block]:
        problem, tables = self.problem, list(self.answers.values())
        rows = [[label(key), *(Math(result_text(it[key])) for it in tables)] for key in tables[0]]
        blocks: list[Block] = [Heading("Key"), Table(["value", *self.answers], sorted(rows))]
        if self.columns_told_apart() < _COLUMNS:
            advice = " Try --gamma 0.9." * (
                problem.method.gamma == 1 and any(it.repeats for it in self.walks)
            )
            what = "rules" if self._is_monte_carlo else "algorithms"
            blocks.append(f"No short episodes were found that tell all three {what} apart here.{advice}")
        solved = [problem]
        if self._is_monte_carlo and tables[0] != tables[1]:
            solved.append(replace(problem, method=problem.method.replace({"visits": "every"})))
        elif self.approach.algorithm == "batch-td":
            solved.append(problem.by("monte-carlo"))
        return blocks + [block for it in solved for block in worked_solution(learn(it))]


def quiz_approach(scenario: Scenario, options: Mapping[str, object] | None) -> Approach:
    given = {"gamma": scenario.gamma, **(options or {})}
    if str(given.get("algorithm", "monte-carlo")).lower() not in ("monte-carlo", *COUNTING):
        given = {"step_size": 0.5, **given}
    if str(given.get("algorithm")).lower() == "expected-sarsa":
        given = {"epsilon": 0.2, **given}
    return read_approach(given)


def make_quiz(
    scenario: Scenario, seed: int, count: int = 3, options: Mapping[str, object] | None = None
) -> Quiz:
    approach = quiz_approach(scenario, options)
    drafts = EpisodeSampler(scenario.model, random.Random(seed)).drafts(count)
    best, best_score = Quiz(scenario, seed, approach, []), (-1, 0, 0)
    for walks in drafts if approach.algorithm == "monte-carlo" else islice(drafts, _MOST_DRAFTS):
        quiz, distinct = Quiz(scenario, seed, approach, walks), len({tuple(walk.steps) for walk in walks})
        score = (quiz.columns_told_apart(), distinct, sum(len(walk.steps) > 1 for walk in walks))
        if score > best_score:
            best, best_score = quiz, score
        if score[:2] == (_COLUMNS, count):
            break
    return best


def typed(walk: QuizEpisode, with_last_state: bool) -> str:
    """The episode in a notation that `mctui estimate` reads back."""
    steps = []
    for state, action, reward in walk.steps:
        paid = "+" * (reward > 0) + written(as_fraction(reward))
        steps.append(f"({as_typed(state)}, {as_typed(action or '')}, {paid})")
    if with_last_state and walk.last_state is not None:
        steps.append(as_typed(walk.last_state))
    return " → ".join([*steps, "…" if walk.cut else "end"])


def as_typed(name: str) -> str:
    if _TUPLE_NAME.fullmatch(name):
        return f"({name})"
    if _PLAIN_NAME.fullmatch(name):
        return name
    return repr(name)
