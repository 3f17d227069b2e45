import pytest

from tests.support.worlds import CANCELLING


def test_run_and_estimate_show_noise_as_0(cli, write):
    episode = write("(A, go, 0.1) -> (B, go, 0.2) -> (C, go, -0.3) -> end", "a.txt")
    for arguments in (["run", write(CANCELLING), "--episodes", 9], ["estimate", episode]):
        _, output, _ = cli(*arguments)
        assert ("0.0000" in output, "e-1" in output) == (True, False)


@pytest.mark.parametrize("other", [-2e-15, -1e9, 1])
def test_a_reward_that_is_really_small_is_shown(cli, write, other):
    world = write(f"states.A = {{ x = {{ reward = 3e-15 }}, y = {{ reward = {other} }} }}")
    assert "3e-15" in cli("run", world, "--episodes", 9)[1]
