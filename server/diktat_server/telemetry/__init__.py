"""Logs and metrics. Neither ever contains a secret."""
