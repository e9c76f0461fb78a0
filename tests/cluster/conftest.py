from contextlib import AsyncExitStack, ExitStack

import pytest

from diktat_client import AsyncClient


@pytest.fixture
def start_cluster():
    """Yield a function that starts replicas concurrently. Kill them at teardown."""
    from tests.cluster.helpers import start_replicas  # `make test` lacks psycopg.

    with ExitStack() as stack:
        yield lambda url, count, *flags: start_replicas(stack, url, count, *flags)


@pytest.fixture
async def connect():
    """Yield a factory of single-address clients, which cannot fail over."""
    async with AsyncExitStack() as stack:

        def connect(address):
            client = AsyncClient(address, timeout=60, retry_for=120)
            stack.push_async_callback(client.close)
            return client

        yield connect
