"""A user's object with `reset` and `step`, in any of the usual dialects."""

import inspect
import io
import math
import random
import re
from collections.abc import Callable, Hashable, Iterable, Mapping, Set
from contextlib import redirect_stdout, suppress
from functools import partial
from itertools import product
from numbers import Real
from typing import Any, NamedTuple, cast

import numpy as np

from mctui import limits
from mctui.engine.live.bins import Bins
from mctui.engine.live.faults import EnvironmentFault, fault_from, users_code
from mctui.engine.live.observations import key_of, name_for, own_copy
from mctui.engine.live.wrappers import without_checks
from mctui.errors import InputError, quoted

OWN_START: Any = object()
_ACTION_NAMES = (
    *("actions", "legal_actions", "valid_actions", "available_actions", "possible_actions", "get_actions"),
    *("action_space", "n_actions", "num_actions", "nA"),
)
_NOT_A_STATE = re.compile(r"seed|options|return_info|verbose|render.*|rng|random.*|debug")
# A `render` that names one of these would open a window, and may wait until it is closed.
_WINDOWS = {"plt", "pyplot", "pygame", "pyglet", "cv2", "imshow", "tkinter", "turtle", "mainloop"}
_STEP_FORMS = "(state, reward, done), or Gymnasium's (state, reward, terminated, truncated, info)"


class Answer(NamedTuple):
    observation: Any
    reward: float
    ended: bool
    truncated: bool


class Environment:
    """One instance. `actions` stands in for the instance's own, in any form that those may have."""

    def __init__(self, instance: Any, actions: Any = None, bins: Bins | None = None) -> None:
        self.instance, self.bins, self._actions = without_checks(instance), bins, actions
        self.key: Callable[[Any], Hashable] = bins.state_of if bins else key_of
        self._space: Any = getattr(instance, "action_space", None)
        self._lists_states = False
        self._listed_starts: list[Any] = []  # where `reset` must be given a state
        self.is_gymnasium = hasattr(instance, "unwrapped") and hasattr(instance, "np_random")
        parameters = _parameters(instance.reset)
        self.takes_seed = "seed" in parameters
        # Gymnasium's rule is that a generator, once seeded, goes on. Other classes often make a new one.
        self.wants_every_seed = self.takes_seed and not self.is_gymnasium
        others = (it for it in parameters.values() if not _NOT_A_STATE.fullmatch(it.name))
        self.start_parameter = next(others, None)
        self._seed_method = None if self.takes_seed else getattr(instance, "seed", None)
        needs_nothing = all(it.default is not it.empty for it in parameters.values())
        self.resets_plainly = needs_nothing and not self.wants_every_seed

    def reset(self, start: Any = OWN_START, seed: int | None = None) -> Any:
        """Gives the first observation."""
        parameter = self.start_parameter
        if start is not OWN_START or parameter is None or parameter.default is not parameter.empty:
            return self._reset(start, seed)
        if not self._listed_starts:
            try:
                return self._reset(None, seed)
            except EnvironmentFault as fault:
                self._listed_starts = self._listed_states()
                if not self._listed_starts:
                    raise EnvironmentFault(
                        f"{fault}\n`reset` needs a state, and mctui knows none yet. Let it pick its own, "
                        f"as in `def reset(self, {parameter.name}=None)`."
                    ) from fault
        return self._reset(random.choice(self._listed_starts), seed)

    @property
    def remark(self) -> str:
        """On what had to be assumed."""
        return "`reset` has no start of its own, so any listed state is one." * bool(self._listed_starts)

    def _reset(self, start: Any, seed: int | None) -> Any:
        arguments = []
        keywords: dict[str, Any] = {"seed": seed} if self.takes_seed and seed is not None else {}
        if start is not OWN_START and (parameter := self.start_parameter):
            value = own_copy(start)
            if parameter.kind == parameter.POSITIONAL_ONLY:
                arguments.append(value)
            else:
                keywords[parameter.name] = value
        try:
            if seed is not None and callable(self._seed_method):  # as in Gym before 0.26
                self._seed_method(seed)
            result = self.instance.reset(*arguments, **keywords)
        except (Exception, SystemExit) as error:
            to = "" if start is OWN_START else f" to the state {name_for(key_of(start))}"
            raise fault_from(error, f"in a reset{to}") from error
        return self.read_reset(result)

    def _listed_states(self) -> list[Any]:
        with suppress(Exception):
            actions = self._actions or self._own_actions()
            if isinstance(actions, Mapping):
                return [state for state, listed in actions.items() if listed]
            return _listed(getattr(self.instance, "states", None) or self.instance.observation_space)
        return []

    def read_reset(self, result: Any) -> Any:
        if result is None:
            raise EnvironmentFault("`reset` gave nothing. End it with `return` and the first state.")
        has_info = type(result) is tuple and len(result) == 2 and isinstance(result[1], dict)
        return result[0] if has_info else result

    def step(self, action: Any) -> Answer:
        try:
            result = self.instance.step(action)
        except (Exception, SystemExit) as error:
            raise fault_from(error, f"on the action {name_for(key_of(action))}") from error
        return self.read_step(result)

    def read_step(self, result: Any) -> Answer:
        if not isinstance(result, tuple | list) or not 3 <= len(result) <= 5:
            raise EnvironmentFault(f"`step` gave {quoted(result)}. It must give {_STEP_FORMS}.")
        observation, reward, done, *more = result
        ended = _flag(done, "third")
        if more and (len(more) == 2 or isinstance(more[0], bool | np.bool_)):
            truncated = _flag(more[0], "fourth") and not ended
        else:  # Gym before 0.26 tells of its time limit in `info`
            info = more[0] if more and isinstance(more[0], Mapping) else {}
            truncated = ended and bool(info.get("TimeLimit.truncated"))
        if observation is None and not ended:
            raise EnvironmentFault("`step` gave None as the next state, but the episode is not done.")
        return Answer(observation, _reward(reward), ended and not truncated, truncated)

    def actions_in(self, observation: Any) -> list[Any]:
        """The actions of the state that the environment is in."""
        with users_code("while its actions were read"):
            listed = self._actions if self._actions is not None else self._own_actions()
            if callable(listed) and not isinstance(listed, Iterable):
                listed = listed(observation) if _parameters(listed) else listed()
            if isinstance(listed, Mapping):
                listed = self._from_dictionary(listed, observation)
            actions = _listed(listed)
            if self._actions is None and listed is not self._space and not self._fit_space(actions):
                actions = _listed(self._space)  # such a list gives names or moves, and `step` takes a number
        if not actions:
            raise EnvironmentFault(
                f"the state {name_for(self.key(observation))} has no actions, but the episode is not done. "
                "Let `step` give done = True there."
            )
        return actions

    def render(self) -> str:
        """Its own picture as text, whether it returns or prints that. Empty if it has none."""
        render = getattr(self.instance, "render", None)
        names = getattr(getattr(render, "__code__", None), "co_names", ())
        if render is None or (_WINDOWS & set(names) and getattr(self.instance, "render_mode", "") != "ansi"):
            return ""
        as_text = "mode" in _parameters(render) and _text_from(partial(render, mode="ansi"))  # in the old Gym
        return as_text or _text_from(render)

    def _own_actions(self) -> Any:
        for name in _ACTION_NAMES:
            if (found := getattr(self.instance, name, None)) is not None:
                return found
        raise InputError(
            f"{type(self.instance).__name__} does not say which actions it has. "
            'Give it a list such as actions = ["left", "right"], or an action_space.'
        )

    def _fit_space(self, actions: Iterable[Any]) -> bool:
        is_discrete = type(self._space).__name__ == "Discrete"
        return not is_discrete or all(
            isinstance(it, int | np.integer) and it in self._space for it in actions
        )

    def _from_dictionary(self, table: Mapping[Any, Any], observation: Any) -> Any:
        """A dictionary by state. One such as {"up": (-1, 0)} names the actions, and says what they do."""
        key, is_by_number = self.key(observation), len(table) == getattr(self._space, "n", None)
        if all(isinstance(it, str) for it in table.values()) or (is_by_number and self._fit_space(table)):
            return list(table)
        if key in table:
            self._lists_states = True
            return [table[key]] if isinstance(table[key], str) else table[key]
        if self._lists_states:
            raise EnvironmentFault(f"`actions` has no entry for the state {name_for(key)}. Add one.")
        return list(table)


def _text_from(render: Callable[[], Any]) -> str:
    printed = io.StringIO()
    try:
        with redirect_stdout(printed):
            picture = render()
    except Exception:  # a picture is never worth the run
        return ""
    if isinstance(picture, io.StringIO):
        picture = picture.getvalue()
    return picture if isinstance(picture, str) else printed.getvalue()


def _parameters(function: Callable[..., Any]) -> dict[str, inspect.Parameter]:
    try:
        found = inspect.signature(function).parameters
    except (TypeError, ValueError):
        return {}
    return {name: it for name, it in found.items() if it.kind not in (it.VAR_POSITIONAL, it.VAR_KEYWORD)}


def _flag(value: Any, place: str) -> bool:
    if isinstance(value, np.ndarray) and value.size == 1:
        value = value.item()
    if not isinstance(value, int | np.bool_ | np.integer) or value not in (0, 1):
        raise EnvironmentFault(
            f"the {place} part of what `step` gave is {quoted(value)}, not True or False. "
            f"It must give {_STEP_FORMS}."
        )
    return bool(value)


def _reward(value: Any) -> float:
    if hasattr(value, "item") and np.size(value) == 1:
        value = value.item()
    if not isinstance(value, Real):
        raise EnvironmentFault(
            f"`step` gave {quoted(value)} as the reward, which is no number. It must give {_STEP_FORMS}."
        )
    if not abs(cast(float, value)) <= limits.REWARD:
        raise EnvironmentFault(
            f"`step` gave a reward of {quoted(value)}. A reward must be a finite number, "
            f"of size {limits.REWARD:g} at most."
        )
    return float(value)


def _listed(actions: Any) -> list[Any]:
    """From a collection, a count, or one of Gymnasium's discrete spaces."""
    if isinstance(actions, int | np.integer):
        actions = range(int(actions))
    elif hasattr(actions, "sample") and hasattr(actions, "shape"):
        actions = _in_space(actions)
    elif isinstance(actions, Set):  # a set's order differs from one run of Python to the next
        actions = sorted(actions, key=lambda action: name_for(key_of(action)))
    elif hasattr(actions, "n") and not isinstance(actions, Iterable):
        actions = range(int(actions.n))
    if not isinstance(actions, Iterable):
        raise InputError(f"the actions are {quoted(actions)}. Give a list of them.")
    listed = []
    for action in actions:
        listed.append(action)
        if len(listed) > limits.LIVE_ACTIONS:
            raise InputError(f"a state has too many actions: the limit is {limits.LIVE_ACTIONS:,}.")
    return listed


def _in_space(space: Any) -> Iterable[Any]:
    kind = {cls.__name__ for cls in type(space).__mro__}
    if "Discrete" in kind:
        first = int(getattr(space, "start", 0))
        return range(first, first + int(space.n))
    if "Tuple" in kind:
        return product(*map(_listed, space.spaces))
    if kind & {"MultiDiscrete", "MultiBinary"}:
        counts = np.ravel(getattr(space, "nvec", [2] * math.prod(space.shape))).tolist()
        first = getattr(space, "start", 0)
        return (
            (np.reshape(parts, space.shape) + first).astype(space.dtype)
            for parts in product(*map(range, counts))
        )
    raise InputError(
        f"its actions are {type(space).__name__}, not a list to choose from. In Python, name those to try, "
        "as in mctui.load(env, actions=[[-1.0], [0.0], [1.0]])."
    )
