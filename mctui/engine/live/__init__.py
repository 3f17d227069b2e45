"""Learning from an environment that has `reset` and `step`, but no table. Begin with `learner.py`."""
