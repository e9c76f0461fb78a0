"""Thin adapters for the gRPC, web and operator ports. `rpc` handles auth, limits and errors."""
