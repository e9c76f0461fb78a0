"""The match model, with no I/O.

A match is a log of `entries`. Folding them gives a `snapshot` for each position, which its
`history` can look up. `scheduled_tasks` computes the server's next timed task.
"""
