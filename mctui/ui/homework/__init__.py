"""The screen for pasted episodes."""
