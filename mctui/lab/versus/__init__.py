"""Two learners side by side in one world, without a screen."""
