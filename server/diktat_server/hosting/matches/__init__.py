"""Matches that are loaded in memory: their cache, writes, timers and presence."""
