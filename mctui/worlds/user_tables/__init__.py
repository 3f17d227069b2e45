"""Reads a policy or a Q table of the user's, in any form, and matches it with the pairs of a world."""
