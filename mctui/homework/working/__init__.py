"""The algorithms step by step, in fractions, as on paper. They are tested against the kernel."""
