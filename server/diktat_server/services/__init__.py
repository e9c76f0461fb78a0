"""The RPC handlers. Each RPC is served by the method with its name in snake case."""
