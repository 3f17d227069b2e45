"""Benchmarks of how well and how surely mctui learns. The others time it."""
