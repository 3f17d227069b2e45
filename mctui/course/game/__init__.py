"""The game's levels."""
