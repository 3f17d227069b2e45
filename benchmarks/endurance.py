"""Ten minutes at full speed on screen: the memory at the end against that after a minute."""

from collections.abc import Iterator

from benchmarks.common import Row
from benchmarks.screen import LARGE, opened


def rows() -> Iterator[Row]:
    with opened("blackjack", "--paused", size=LARGE) as terminal:
        terminal.seconds_to("help")
        terminal.press("tf")
        terminal.watch(60)
        early = terminal.megabytes()
        terminal.watch(540)
        yield Row("blackjack after ten minutes", terminal.megabytes(), early, "MiB", "after one", "<= 1.1")
