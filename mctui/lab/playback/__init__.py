"""Shows an episode one event at a time."""
