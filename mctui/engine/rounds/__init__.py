"""Improving by rounds: hold the policy, collect returns, and change only what the evidence supports."""
