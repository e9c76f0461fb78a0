"""A limit on CPU time that a host sets around any bot's call. Searches end early to meet it."""

from collections.abc import Callable
from contextvars import ContextVar
from time import thread_time
from typing import Final

# The thread's CPU time at the start of the call, and the call's limit, both in seconds.
_LIMIT: Final[ContextVar[tuple[float, float] | None]] = ContextVar("cpu_limit", default=None)


def call_with_cpu_limit[T](cpu_seconds: float, function: Callable[..., T], *arguments: object) -> T:
    """Return `function(*arguments)`, in which searches stop after `cpu_seconds` in total."""
    token = _LIMIT.set((thread_time(), cpu_seconds))
    try:
        return function(*arguments)
    finally:
        _LIMIT.reset(token)


def has_cpu_time(fraction: float = 1.0) -> bool:
    """Return whether less than `fraction` of the limit is used. Always true without a limit."""
    limit = _LIMIT.get()
    return limit is None or thread_time() - limit[0] < limit[1] * fraction
