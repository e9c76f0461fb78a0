"""The PostgreSQL store, which replicas share. Import it lazily: its driver is optional."""

from diktat_server.errors import StartupError

try:
    import psycopg  # noqa: F401
except ImportError as error:
    raise StartupError(
        "A PostgreSQL store needs this package's `postgres` extra: pip install '.[postgres]'."
    ) from error
