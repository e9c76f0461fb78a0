"""Runs one server as several processes: supervision, call forwarding and shared state."""
