"""Checks a lesson's steps against its world, so that none can fail once the lesson has begun."""

from dataclasses import dataclass

from mctui.course.files import CourseFile, LessonStep
from mctui.course.lessons.quantities import OF_STEP, Quantity, quoted_in, read_quantity
from mctui.course.world import compile_world, read_history, read_pair
from mctui.engine.method import Method
from mctui.engine.scenario import Scenario, Script
from mctui.engine.scripts import placed_in_world, read_script
from mctui.errors import InputError, within


@dataclass(frozen=True, eq=False)
class PreparedStep:
    """A step with its names looked up."""

    step: LessonStep
    method: Method
    script: Script | None
    ask: Quantity | None
    start: int | None

    @property
    def moves_on(self) -> bool:
        """Whether it replaces the episode on screen, or the method."""
        step = self.step
        return bool(step.restart or step.method or step.episode or step.run or step.start or step.until)


@dataclass(frozen=True, eq=False)
class Lesson:
    file: CourseFile
    scenario: Scenario
    history: list[Script]
    parts: tuple[PreparedStep, ...]


def prepare(file: CourseFile) -> Lesson:
    with within(file.name):
        scenario, parts = compile_world(file, file.world), list[PreparedStep]()
        known_steps = 0  # of the latest episode
        for number, step in enumerate(file.steps, 1):
            with within(f"step {number}"):
                part = _read_part(step, scenario, parts[-1].method if parts else scenario.method)
                if step.restart or step.episode or step.run:
                    known_steps = len(step.episode)
                _check_quantities(part, scenario, known_steps, step.say, step.hint)
                if step.start or step.until:
                    known_steps = 1 if step.start else 0
                _check_quantities(part, scenario, known_steps, step.then, *(it.reply for it in step.choices))
            parts.append(part)
        return Lesson(file, scenario, read_history(file, scenario.model), tuple(parts))


def _read_part(step: LessonStep, scenario: Scenario, before: Method) -> PreparedStep:
    model = scenario.model
    with within("method"):
        method = (scenario.method if step.restart else before).replace(step.method)
        scenario.base_policy(method)
    with within("episode"):
        script = placed_in_world(model, read_script(model, step.episode)) if step.episode else None
        if script and method.off_policy and script.chances is None:
            raise InputError("off-policy steps need their chance: [state, action, reward, chance].")
    with within("ask"):
        ask = read_quantity(step.ask, model) if step.ask else None
        if ask and ask.kind == "best":
            raise InputError("the answer must be a number. For an action, give choices.")
    with within("start"):
        start = read_pair(model, step.start) if step.start else None
    if step.until == "optimal" and not method.is_control:
        raise InputError("a fixed policy never becomes optimal. Set policy to greedy.")
    return PreparedStep(step, method, script, ask, start)


def _check_quantities(part: PreparedStep, scenario: Scenario, known_steps: int, *texts: str) -> None:
    quantities = [it for text in texts for it in quoted_in(text, scenario.model)]
    for quantity in [*quantities, *filter(None, [part.ask])]:
        if quantity.kind in OF_STEP and quantity.place >= known_steps:
            raise InputError(
                f"{quantity.text} needs a latest episode that is sure to have a step t = {quantity.place}. "
                "Give one with `episode`; t counts from 0."
            )
