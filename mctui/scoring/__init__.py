"""Judges what another program learned or logged against the exact model of a world."""
