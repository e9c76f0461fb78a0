"""Phase 3, Manoeuvres: one module per manoeuvre, and `turns` for the turn order."""
