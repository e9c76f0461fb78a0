"""The composition root: constructs the server's components, wires them and runs them."""
