"""The screen that races methods over many seeds."""
