"""The screens of the lessons and the game."""
