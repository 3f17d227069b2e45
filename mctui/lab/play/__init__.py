"""Lessons and the game, without a screen."""
