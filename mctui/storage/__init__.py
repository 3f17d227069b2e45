"""Saved runs and the data folder."""
