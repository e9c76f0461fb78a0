"""Manages the file descriptor limit, so that client connections cannot exhaust it."""

import asyncio
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Final, NoReturn

from diktat_server.limits import Limits
from diktat_server.telemetry.logs import Log

_RESERVED_FILES: Final = 128
"""Descriptors reserved for the store, the house bots' processes and the operator port."""

_RECOMMENDED_FILE_LIMIT: Final = 16_384
_ADVICE: Final = "Raise the limit on open files: ulimit -n, or LimitNOFILE under systemd."


def raise_file_limit() -> int:
    """Raise the soft limit on open files as far as possible, and return the new limit.

    The default is usually 1,024, or 256 on macOS.
    """
    if sys.platform == "win32":
        return sys.maxsize
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if soft == resource.RLIM_INFINITY:
        return sys.maxsize
    # macOS reports an infinite hard limit, but rejects values above an unreported maximum.
    target = 2**20 if hard == resource.RLIM_INFINITY else hard
    while target > soft:
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (target, hard))
            return target
        target //= 2
    return soft


def fit_connection_limits(limits: Limits, file_limit: int, log: Log) -> Limits:
    """Return `limits` with both connection limits scaled down to fit within `file_limit`."""
    scale = (file_limit - _RESERVED_FILES) / (limits.grpc_connections + limits.web_connections)
    if scale >= 1:
        return limits
    lowered = {
        "grpc_connections": max(int(limits.grpc_connections * scale), 1),
        "web_connections": max(int(limits.web_connections * scale), 1),
    }
    write_log = log.warning if file_limit < _RECOMMENDED_FILE_LIMIT else log.info
    write_log("connection limits lowered", open_files=file_limit, **lowered, advice=_ADVICE)
    return replace(limits, **lowered)


async def monitor_open_files(
    count_open_files: Callable[[], int], file_limit: int, log: Log
) -> NoReturn:
    """Log a warning, at most once a minute, while over 80% of the unreserved files are open."""
    while True:
        if is_near_limit := count_open_files() > 0.8 * (file_limit - _RESERVED_FILES):
            log.warning(
                "nearly out of open files",
                open=count_open_files(),
                limit=file_limit,
                advice=_ADVICE,
            )
        await asyncio.sleep(60 if is_near_limit else 1)
