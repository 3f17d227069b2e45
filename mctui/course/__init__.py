"""The lessons and the game, without a screen."""
