"""What the screens of the lessons and the game share."""
