"""Random numbers made from a hash, so that they are the same on every machine and in every release."""

from collections.abc import Sequence
from hashlib import sha256
from typing import TypeVar

T = TypeVar("T")


class Dice:
    def __init__(self, key: str) -> None:
        self._key, self._throws = key, 0

    def below(self, count: int) -> int:
        self._throws += 1
        return int.from_bytes(sha256(f"{self._key}:{self._throws}".encode()).digest()[:16]) % count

    def shuffled(self, items: Sequence[T]) -> list[T]:
        left = list(items)
        return [left.pop(self.below(len(left))) for _ in items]
