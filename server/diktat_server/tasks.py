"""Waiting for work that must continue when its caller is cancelled."""

import asyncio


async def await_shielded[T](future: asyncio.Future[T]) -> T:
    """Return the result of `future`. Cancelling the caller does not cancel `future`.

    Unlike `asyncio.shield`, this logs no error if `future` fails after the caller has left.
    """
    future.add_done_callback(lambda done: done.cancelled() or done.exception())
    await asyncio.wait([future])
    return future.result()
