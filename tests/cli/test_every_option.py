"""Any mix of method options gives each command a result or a refusal, with no traceback or raw warning."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mctui.engine.method import options

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "error::UserWarning")

OPTIONS = options()
flags = st.lists(
    st.sampled_from([f"{option.flag}={value}" for option in OPTIONS for value in option.examples]), max_size=4
)
algorithms = st.sampled_from(["monte-carlo", "sarsa", "expected-sarsa", "q-learning"])
worlds = st.sampled_from(["safe-risky", "gridworld", "one-state-loop", "random-walk", "corner-grid"])
COMMANDS = [
    "run {} --seed 1 --episodes 30",
    "run {} --seed 1 --episodes 30 --json --log log.csv --save run.mctui --force",
    "run {} --seed 1 --episodes 30 --csv --plot a.svg --force",
    "solve {} --plot a.svg --force",
    "compare {} --seed 1 --seeds 2 --episodes 20 --jobs 1 --vary gamma=0.5,1",
    "compare {} --seed 1 --seeds 2 --episodes 20 --jobs 1 --json",
    "quiz {} --seed 1 --key",
    "estimate steps.txt --explain --actions seen",
]


@settings(max_examples=80)
@given(command=st.sampled_from(COMMANDS), name=worlds, algorithm=algorithms, given_flags=flags)
def test_any_mix_of_options(cli, write, command, name, algorithm, given_flags):
    write("(A, x, 1) (B, y, -2) (A, x, 3)\n(B, x, 0)", "steps.txt")
    words = [*command.format(name).split(), f"--algorithm={algorithm}", *given_flags]
    status, printed, said = cli(*words)
    assert (status == 0 and printed) or (status == 2 and said.startswith("mctui: ") and not printed)


@pytest.mark.parametrize("option", OPTIONS, ids=lambda option: option.name)
def test_every_option_can_be_varied(cli, option):
    needs = {"n_steps": "--algorithm=sarsa", "lambda": "--algorithm=sarsa", "min_epsilon": "--epsilon=0.5"}
    needs |= {"traces": "--algorithm=sarsa --lambda=0.5"}
    needs |= dict.fromkeys(["decay", "decay_by", "epsilon_decay", "off_policy"], "--epsilon=0.5")
    vary = f"--vary {option.name}={','.join(option.examples[:2])} {needs.get(option.name, '')}"
    status, printed, said = cli(*f"compare safe-risky --seeds 1 --episodes 3 --jobs 1 --json {vary}".split())
    assert status == 0, said
    assert len(json.loads(printed)["variants"]) == len(option.examples[:2])
