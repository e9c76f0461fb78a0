import pytest

from diktat_client import AsyncClient
from tests.support.proxy import Proxy


@pytest.fixture
async def client(server):
    async with AsyncClient(server.address) as client:
        yield client


@pytest.fixture
def proxy(server):
    with Proxy(server.address) as proxy:
        yield proxy


@pytest.fixture
async def proxied_client(proxy):
    """A client whose connections go through `proxy`."""
    async with AsyncClient(proxy.address) as client:
        yield client
