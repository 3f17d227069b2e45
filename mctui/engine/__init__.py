"""Models, methods, the learning kernel and the exact solver. Knows no files, worlds or terminals."""
