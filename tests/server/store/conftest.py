import pytest

from diktat_server.store import create_store
from tests.server.store.samples import Recorder


@pytest.fixture
def monitor():
    return Recorder()


@pytest.fixture
async def open_store(monitor):
    """Return a function that opens the store at a location. The stores close at teardown."""
    opened = []

    async def open_store(location):
        store = create_store(str(location))
        await store.open(monitor)
        opened.append(store)
        return store

    yield open_store
    for store in opened:
        await store.close()
