"""Reads recorded episodes. Begin with `reading.py`."""
