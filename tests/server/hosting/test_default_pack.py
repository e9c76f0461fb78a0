import pytest

from diktat_client import Client
from diktat_server import LocalServer, StartupError
from tests.engine.games import CONFORMANCE_DIRECTORY, FIXTURE

PACK_FILES = [str(CONFORMANCE_DIRECTORY / "fixture.toml")]


@pytest.mark.parametrize("default_pack", [None, "prague", FIXTURE.id])
def test_a_request_without_a_pack_gets_the_default_and_ladders_get_velvet(default_pack):
    setting = {"default_pack": default_pack} if default_pack else {}
    with (
        LocalServer(web=None, metrics=None, packs=PACK_FILES, **setting) as server,
        Client(server.address) as client,
    ):
        pack_ids = [
            client.list_packs()[0].id,
            client.get_pack().id,
            client.get_match(client.create_match(seats=2)).pack_id,
            client.get_match(client.join_queue(seats=2)).pack_id,
        ]
        assert pack_ids == [default_pack or "velvet"] * 4
        assert client.get_ladder("main").pack_id == "velvet"


def test_unknown_default_pack_fails_startup():
    with (
        pytest.raises(StartupError, match=r"prague, velvet.*Offer a file with --pack"),
        LocalServer(web=None, metrics=None, default_pack=PACK_FILES[0]),
    ):
        pass
