"""`diktat export`: the sources of finished matches, and the output directory."""
