"""The keypad."""

from textual import events

# Under the kitty keyboard protocol the keypad's keys have names of their own.
_KEYPAD = {
    "add": ("plus", "+"),
    "subtract": ("minus", "-"),
    "multiply": ("asterisk", "*"),
    "divide": ("slash", "/"),
    "decimal": ("full_stop", "."),
    "separator": ("comma", ","),
    "equal": ("equals_sign", "="),
}


def as_main_key(event: events.Key) -> None:
    """Make a key of the keypad the same as its twin on the main keyboard."""
    if event.key in _KEYPAD:
        event.key, character = _KEYPAD[event.key]
        event.character = event.character or character
