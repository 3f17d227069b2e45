"""Curves as text."""
