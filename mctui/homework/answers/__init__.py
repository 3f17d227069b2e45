"""Reads a user's own values."""
