"""Slow work, such as loading a file, done in a thread so that keys still work."""

import asyncio
from collections.abc import Callable

from textual.dom import DOMNode

from mctui.errors import InputError


def in_background[T](
    node: DOMNode,
    group: str,
    job: Callable[[], T],
    then: Callable[[T], object],
    refused: Callable[[InputError], object],
) -> None:
    """Do a job in a thread and hand its outcome to the screen. A later job of the group replaces it."""

    async def work() -> None:
        try:
            result = await asyncio.to_thread(job)
        except InputError as error:
            refused(error)
        else:
            then(result)

    # Pass the function: a coroutine would warn if a later job replaced it before it began.
    node.run_worker(work, group=group, exclusive=True)  # type: ignore[arg-type]
