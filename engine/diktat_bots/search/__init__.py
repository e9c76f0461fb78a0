"""Internal: Monte Carlo search at the root, for the `search` and `diplomat` bots.

`candidates` selects a few actions, `rollouts` evaluates one in a determinization, and `halving`
allocates the `budget` among them. A host can cap their CPU time with `cpu_limit`.
"""
