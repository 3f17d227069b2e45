"""The dark and the light theme. They replace Textual's two, under the same names."""

from textual.theme import Theme

DARK = Theme(
    name="textual-dark",
    primary="#4a8cf0",
    secondary="#283350",
    accent="#ffc857",
    warning="#ffc857",
    error="#d84a63",
    success="#4ebf71",
    foreground="#e3e7ee",
    background="#0f121a",
    surface="#181d2a",
    panel="#1f2637",
)
LIGHT = Theme(
    name="textual-light",
    primary="#2a5bd7",
    secondary="#17739a",
    accent="#d98200",
    warning="#d98200",
    error="#c43a4d",
    success="#2f9e5c",
    foreground="#1b2029",
    background="#fbfaf7",
    surface="#f0f0ee",
    panel="#e4e7ee",
    dark=False,
)
