"""Which rows of a long list are in sight."""


class Scroll:
    """It follows a row of interest until the user scrolls it. Set `follows` to make it follow again."""

    def __init__(self, margin: int = 1) -> None:
        """`margin` is how many rows stay in sight on each side of the followed one."""
        self.top, self.follows, self._margin = 0, True, margin

    def by(self, rows: int) -> None:
        self.top, self.follows = self.top + rows, False

    def visible(self, room: int, total: int, wanted: int | None = None) -> range:
        """The rows to draw. It moves as little as it can to show the wanted one."""
        if wanted is not None and self.follows:
            margin = min(self._margin, (room - 1) // 2)
            self.top = max(min(self.top, wanted - margin), wanted + margin - room + 1)
        self.top = max(0, min(self.top, total - room))
        return range(self.top, min(self.top + room, total))
