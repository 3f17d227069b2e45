"""The lab's screen and its panels."""
