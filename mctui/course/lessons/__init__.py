"""Short lessons in the real lab."""
