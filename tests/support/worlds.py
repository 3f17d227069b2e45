"""Random small worlds and methods for property tests."""

from hypothesis import strategies as st

from mctui.worlds.scenarios import compile_scenario


@st.composite
def documents(draw):
    names = [f"s{index}" for index in range(draw(st.integers(1, 4)))]

    def outcomes():
        weights = draw(st.lists(st.integers(1, 4), min_size=1, max_size=3))
        return [
            {
                "p": f"{weight}/{sum(weights)}",
                "to": draw(st.sampled_from([*names, "end"])),
                "reward": draw(st.integers(-3, 3)),
                "noise": draw(st.sampled_from([0, 0, 0, 0.5])),
            }
            for weight in weights
        ]

    states = {name: {action: outcomes() for action in "xyz"[: draw(st.integers(1, 3))]} for name in names}
    fixed = {
        name: draw(st.lists(st.sampled_from(list(actions)), min_size=1, max_size=3))
        for name, actions in states.items()
    }
    return {"states": states, "start": names[:2], "policies": {"fixed": fixed}}


scenarios = documents().map(lambda document: compile_scenario(document, "random.toml"))


@st.composite
def methods(draw):
    def one(*choices):
        return draw(st.sampled_from(choices))

    policy = one("greedy", "greedy", "random", "fixed")
    off_policy = one(None, None, "weighted", None if policy == "greedy" else "ordinary")
    temperature = one(None, None, 0.7) if policy == "greedy" else None
    return {
        "gamma": one(1, 0.9, 0.5, 0),
        "starts": one("random", "sweep", "scenario", "focused"),
        "visits": one("first", "every", "start"),
        "step_size": "mean" if off_policy else one("mean", "adaptive", 0.25),
        "epsilon": 0 if temperature else one(0, 0.3, 1),
        "temperature": temperature,
        "decay": one(None, 5),
        "decay_by": one("episodes", "visits"),
        "policy": policy,
        "off_policy": off_policy,
        "initial_q": one(None, None, 2),
        "initial_policy": one("random", "fixed"),
        "max_steps": one(1, 6, 40),
    }


@st.composite
def td_methods(draw):
    def one(*choices):
        return draw(st.sampled_from(choices))

    algorithm = one("sarsa", "sarsa", "expected-sarsa", "q-learning")
    n_steps, lambda_ = one((1, 0), (2, 0), (5, 0), (1, 0.5), (1, 1)) if algorithm == "sarsa" else (1, 0)
    return draw(methods()) | {
        "algorithm": algorithm,
        "n_steps": n_steps,
        "lambda": lambda_,
        "traces": one("accumulating", "replacing") if lambda_ else "accumulating",
        "step_size": 0.125 if lambda_ else one("mean", "adaptive", 0.25),
        "visits": "first",
        "off_policy": None,
    }


round_methods = st.fixed_dictionaries(
    {
        "improve": st.just("round"),
        "gamma": st.sampled_from([1, 0.9, 0.5, 0]),
        "starts": st.sampled_from(["focused", "random", "sweep", "scenario"]),
        "visits": st.sampled_from(["every", "first", "start"]),
        "epsilon": st.sampled_from([0, 0.3]),
        "initial_policy": st.sampled_from(["random", "fixed"]),
        "max_steps": st.sampled_from([1, 6, 40]),
    }
)


def fingerprint(agent):
    """Everything that decides an agent's future, as bytes that compare."""
    snapshot = getattr(agent, "learner", agent).snapshot()
    arrays = {name: array.tobytes() for name, array in snapshot.arrays.items()}
    return snapshot.method, snapshot.seed, snapshot.counters, arrays


# As floats, 0.1 + (0.2 − 0.3) is 3e-17.
CANCELLING = """
gamma = 1
states.A.go = { to = "B", reward = 0.1 }
states.B.go = { to = "C", reward = 0.2 }
states.C.go = { reward = -0.3 }
"""
