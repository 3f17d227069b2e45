"""What the kernel needs around it: its arrays, its tapes, and compiling it."""
