"""Puzzles with no luck and nothing hidden, whose rules are Monte Carlo control with exploring starts."""
