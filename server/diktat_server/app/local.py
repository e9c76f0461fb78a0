"""An in-process server, for demos, local games and bot tests."""

import asyncio
import os
import threading
from collections.abc import Coroutine
from concurrent.futures import Future
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Final, Self

from diktat_server.app.server import Server, run_server
from diktat_server.config import Config
from diktat_server.telemetry.logs import create_default_log

_ANY_PORT: Final = "127.0.0.1:0"
_DEFAULTS: Final[dict[str, Any]] = {
    "listen": _ANY_PORT,
    "web": _ANY_PORT,
    "metrics": _ANY_PORT,
    "trusted_callers": ("loopback",),
}


class LocalServer:
    """A context manager that runs a server in a background thread, on free loopback ports.

    Without `store`, matches go to a temporary file that is deleted on exit. Other arguments are
    fields of `Config`, and `trusted_callers` defaults to `["loopback"]`. The `search` bot runs in a
    spawned process, which imports the program's main module: a script that uses it must guard its
    code with `if __name__ == "__main__":`.
    """

    address: str
    """The `HOST:PORT` of the gRPC port."""
    web_address: str | None
    """The `HOST:PORT` of the web port, or `None` if it is disabled."""
    metrics_address: str | None
    """The `HOST:PORT` of the operator port, or `None` if it is disabled."""

    def __init__(self, store: str | os.PathLike[str] | None = None, **config: Any) -> None:
        """Record the settings. The server starts when the `with` block is entered."""
        self._store = store
        self._config = _DEFAULTS | config
        self._resources = ExitStack()

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            store = self._store or Path(stack.enter_context(TemporaryDirectory()), "diktat.db")
            config = Config(store=os.fspath(store), **self._config)
            started: Future[Server] = Future()
            stop: Future[None] = Future()
            coroutine = _serve_until_stopped(config, started, stop)
            thread = threading.Thread(
                target=_run_on_selector_loop, args=[coroutine], name="diktat", daemon=True
            )
            thread.start()
            stack.callback(thread.join)
            stack.callback(stop.set_result, None)
            _, self.address, self.web_address, self.metrics_address = started.result()
            self._resources = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._resources.close()


def _run_on_selector_loop(coroutine: Coroutine[Any, Any, None]) -> None:
    """Run `coroutine` on a selector loop. psycopg does not support the default loop of Windows."""
    with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
        runner.run(coroutine)


async def _serve_until_stopped(config: Config, started: Future[Server], stop: Future[None]) -> None:
    try:
        async with run_server(config, create_default_log()) as server:
            started.set_result(server)
            await asyncio.wrap_future(stop)
    except Exception as error:
        if started.done():
            raise
        started.set_exception(error)
