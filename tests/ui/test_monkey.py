import pytest

from tests.support.monkey import COURSE_OPENINGS, OPENINGS, rampage

FIRST_OF_THE_COURSE = OPENINGS.index(COURSE_OPENINGS[0])

TALKS = [seed for seed, opening in enumerate(OPENINGS) if isinstance(opening, list)]

SEEDS = {*range(0, FIRST_OF_THE_COURSE, 4), *range(FIRST_OF_THE_COURSE, len(OPENINGS), 2), *TALKS}


@pytest.mark.parametrize("seed", sorted(SEEDS))
async def test_random_keys_clicks_and_sizes_never_crash(seed, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert (await rampage(seed, 150)).total() == 150
