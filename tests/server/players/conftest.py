import pytest

from tests.server.players.player_clients import create_ladder
from tests.support.servers import ANY_PORT


@pytest.fixture(params=["sqlite", pytest.param("postgres", marks=pytest.mark.tools)])
async def harness(request, start_server):
    """A server on each store type, with a two-player ladder `duel`."""
    store_options = {"path": request.getfixturevalue("url")} if request.param == "postgres" else {}
    harness = await start_server(metrics=ANY_PORT, **store_options)
    await create_ladder(harness)
    return harness
