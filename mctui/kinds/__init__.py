"""The kinds of world: one module each, with its schema and how it compiles to a model."""
