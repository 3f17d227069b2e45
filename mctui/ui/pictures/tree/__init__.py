"""The picture of a world that has no map."""
