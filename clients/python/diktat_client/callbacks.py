"""Calls to user code that propagate every exception to the caller.

A future cannot hold `StopIteration`, and tasks and generators treat the other exceptions listed
here as control flow. Each is raised as a `RuntimeError` with the original as its cause.
"""

import asyncio
import concurrent.futures
from collections.abc import Awaitable, Callable
from typing import Final

_CONTROL_FLOW_EXCEPTIONS: Final = (
    StopIteration,
    StopAsyncIteration,
    GeneratorExit,
    asyncio.CancelledError,
    concurrent.futures.CancelledError,
)


def call_user_code[T](caller_name: str, function: Callable[..., T], *arguments: object) -> T:
    """Call `function`, wrapping control-flow exceptions in a `RuntimeError`."""
    try:
        return function(*arguments)
    except _CONTROL_FLOW_EXCEPTIONS as error:
        raise _wrap_error(caller_name, error) from error


async def await_user_code[T](caller_name: str, awaitable: Awaitable[T]) -> T:
    """Await `awaitable`, wrapping control-flow exceptions unless this task is being stopped."""
    task = asyncio.current_task()
    assert task is not None
    cancellation_count = task.cancelling()
    try:
        return await awaitable
    except _CONTROL_FLOW_EXCEPTIONS as error:
        # Closing a coroutine raises GeneratorExit in it, from outside its task.
        if (
            task.cancelling() > cancellation_count
            or asyncio.current_task(task.get_loop()) is not task
        ):
            raise
        raise _wrap_error(caller_name, error) from error


def _wrap_error(caller_name: str, error: BaseException) -> RuntimeError:
    return RuntimeError(f"{caller_name} raised {type(error).__name__}.")
