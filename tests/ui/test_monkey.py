import pytest

from tests.support.monkey import OPENINGS, rampage


@pytest.mark.parametrize("seed", range(0, len(OPENINGS), 4))
async def test_random_keys_clicks_and_sizes_never_crash(seed, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert (await rampage(seed, 150)).total() == 150
