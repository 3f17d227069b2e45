"""The options that apply to given episodes. This module loads without NumPy, for the command line's help."""

USES_ALL_ACTIONS = (
    "expected-sarsa",
    "q-learning",
)  # they take an average or a maximum over a state's actions
COUNTING = ("batch-td", "model")  # they count the transitions, and solve the model that the counts give
ALGORITHMS = ("monte-carlo", "td", "sarsa", *USES_ALL_ACTIONS, *COUNTING)
OPTIONS = (
    *("algorithm", "gamma", "step_size", "initial_q"),
    *("visits", "order", "n_steps", "lambda", "traces", "epsilon"),
)
