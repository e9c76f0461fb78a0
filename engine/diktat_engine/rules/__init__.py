"""The game logic: action dispatch, the cycle and its phases, effects and trades."""
