"""The learning algorithms, as functions that run in plain Python or compiled. Begin with `loop.py`."""
