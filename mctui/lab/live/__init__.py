"""What the lab needs besides for a live environment: patience, and estimates in place of exact values."""
