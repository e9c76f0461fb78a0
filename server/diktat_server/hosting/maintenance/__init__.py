"""Periodic jobs on stored matches: resuming, purging, compaction and repair."""
