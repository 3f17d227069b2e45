"""Episodes as people type or paste them. Begin with `parser.py`."""
