"""Phase 4, Resolution: `sectors` one by one, each with its power `struggle` and its `takes`."""
