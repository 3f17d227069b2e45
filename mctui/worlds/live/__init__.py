"""Worlds that are code: a class in a Python file, an object, or a Gymnasium id that has no table."""
