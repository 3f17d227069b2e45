"""Episodes as programs log them. Begin with `steps_table.py`."""
