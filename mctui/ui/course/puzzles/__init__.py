"""The screen of a puzzle, and its pictures."""
