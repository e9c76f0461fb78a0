"""Immutable values: pieces, actions, choices, views, pack and effect types, and the set-up."""
