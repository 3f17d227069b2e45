"""Many seeds of several methods, measured against the exact answer. `race` is the way in."""
