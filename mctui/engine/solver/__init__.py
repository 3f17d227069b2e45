"""Exact values from a model. Begin with `solution.py`."""
