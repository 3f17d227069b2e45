"""One learner on screen. The lab, the lessons and the levels all hold such a pane."""
