"""Conversion between engine values and the contract's messages, independent of gRPC."""
