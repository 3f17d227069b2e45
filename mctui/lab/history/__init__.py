"""Going back in a run, and tracing an estimate to its returns."""
