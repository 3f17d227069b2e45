"""How the main screens look. After a change that is meant: `pytest --snapshot-update`, and look at them."""

import pytest

from tests.support.piloting import User, lab_app

SCENES = {
    "backward pass": ("safe-risky", (80, 24), "textual-dark", ["n"] * 4, "best action in"),
    "manual start": ("gridworld", (80, 24), "textual-light", ["m", "up", "enter"], "act"),
    "exact answer": ("blackjack", (100, 24), "textual-dark", [*"eee", "t"], "exact: optimal"),
}


@pytest.mark.parametrize("scene", SCENES)
def test_the_lab_looks_as_it_did(snap_compare, scene):
    source, size, theme, keys, last_to_show = SCENES[scene]

    async def arrange(pilot):
        user, pilot.app.theme = User(pilot), theme
        await user.settle()
        await user.press(*keys)
        await user.see(last_to_show)
        await user.until(lambda: user.view.exact_answer and user.view.exact_answer.tables is user.view.tables)
        await user.settle()

    assert snap_compare(lab_app(source), terminal_size=size, run_before=arrange)
