"""A run's past: snapshots of an agent, and the user's choices that replay it."""
