"""`diktat arena`: entrants, their processes, game scheduling and standings."""
