"""Chance that is the same on every machine and in every release, as it comes from a hash alone."""

import os
from collections.abc import Sequence
from hashlib import sha256

CODE_LETTERS = "23456789ABCDEFGHJKMNPQRSTUVWXYZ"  # none that can be taken for another


class Dice:
    def __init__(self, key: str) -> None:
        self._key, self._throws = key, 0

    def below(self, count: int) -> int:
        self._throws += 1
        return int.from_bytes(sha256(f"{self._key}:{self._throws}".encode()).digest()[:16]) % count

    def pick[T](self, items: Sequence[T]) -> T:
        return items[self.below(len(items))]

    def shuffled[T](self, items: Sequence[T]) -> list[T]:
        left = list(items)
        return [left.pop(self.below(len(left))) for _ in items]


def fresh_letters() -> str:
    """The four characters that end a new code."""
    return "".join(CODE_LETTERS[byte % len(CODE_LETTERS)] for byte in os.urandom(4))
