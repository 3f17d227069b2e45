"""Textual screens and widgets: they draw frames and turn keys into commands."""
