import logging

import pytest

from tests.server.harness import ServerHarness
from tests.support.servers import ANY_PORT


@pytest.fixture
async def start_server(tmp_path, caplog):
    """Return a function that starts a `ServerHarness`. Any logged error fails the test."""
    harnesses = []

    async def start(path=None, **config):
        harnesses.append(ServerHarness(path or tmp_path / f"store-{len(harnesses)}.db", **config))
        return await harnesses[-1].start()

    yield start
    for harness in harnesses:
        await harness.stop()
    assert [error for harness in harnesses for error in harness.get_unexpected_errors()] == []
    errors = [r.getMessage() for r in caplog.get_records("call") if r.levelno >= logging.ERROR]
    # gRPC's poller serves the whole process, and complains of other tests' event loops.
    assert [error for error in errors if "PollerCompletionQueue" not in error] == []


@pytest.fixture
async def harness(start_server):
    return await start_server()


@pytest.fixture(params=["grpc", "web"])
def start_server_per_transport(request, start_server):
    """Like `start_server`, with `harness.port` parametrised over the gRPC and web clients."""

    async def start(**config):
        harness = await start_server(web=ANY_PORT if request.param == "web" else None, **config)
        harness.port = getattr(harness, request.param)
        return harness

    return start
