"""Element effects: `triggers` queues them, and `interpreter` runs their `steps`."""
