"""A clear error when an optional library is missing."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def require_extra(extra: str) -> Iterator[None]:
    """Re-raise a `ModuleNotFoundError` with instructions to install `extra`."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"diktat_bots.research.{extra} needs Diktat's `{extra}` extra, for {error.name}. "
            f"In a clone of Diktat, run: pip install '.[{extra}]'",
            name=error.name,
        ) from None
