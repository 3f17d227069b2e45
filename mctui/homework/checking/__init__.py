"""Checks a user's values, and names the mistake behind wrong ones."""
