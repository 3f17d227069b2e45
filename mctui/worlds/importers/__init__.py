"""Models that were written for other tools."""
