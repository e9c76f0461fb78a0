"""Polling for a condition, in place of a fixed sleep."""

import asyncio
import time
from inspect import isawaitable

_POLL_SECONDS = 0.01
_TIMEOUT_SECONDS = 60


def wait_until(condition, description="the condition", timeout=_TIMEOUT_SECONDS):
    """Poll `condition()` until its result is truthy, and return that result."""
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        _check_deadline(deadline, description)
        time.sleep(_POLL_SECONDS)
    return result


async def wait_until_async(condition, description="the condition", timeout=_TIMEOUT_SECONDS):
    """Poll as `wait_until` does, in an event loop. `condition()` may return an awaitable."""
    deadline = time.monotonic() + timeout
    while True:
        result = condition()
        if result := await result if isawaitable(result) else result:
            return result
        _check_deadline(deadline, description)
        await asyncio.sleep(_POLL_SECONDS)


def _check_deadline(deadline, description):
    assert time.monotonic() < deadline, f"timed out waiting for {description}"
