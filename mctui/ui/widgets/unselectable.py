"""A workaround for Textual's text selection, which every screen and dialog needs."""


class Unselectable:
    def get_widget_and_offset_at(self, x: int, y: int) -> tuple[None, None]:
        """Textual calls this at each click, even with selection off, and fails on a toast that is closing."""
        return None, None
