"""The subcommands, one module each. Every module defines a click command named `command`."""
