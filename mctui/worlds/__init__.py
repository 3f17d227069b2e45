"""A module for each kind of world: what its scenario file holds, and how that becomes a model."""
