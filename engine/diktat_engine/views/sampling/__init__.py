"""Determinization: samples a complete game state that is consistent with a view.

`determinization` restores the visible state, and `hidden_state` samples the rest.
"""
