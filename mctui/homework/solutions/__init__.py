"""The parts of a worked solution that are particular to each algorithm."""
