"""Builds each viewer's `View` from the game state, and samples a state from a view."""
