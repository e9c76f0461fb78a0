"""A server that shares its store with a newer release, or runs behind a proxy."""

import sqlite3
from contextlib import closing

import pytest

from diktat_client import Client, ErrorReason, Unavailable
from diktat_server import LocalServer


def test_match_of_newer_revision_is_unavailable_and_not_marked_damaged(tmp_path):
    store = tmp_path / "diktat.db"
    with LocalServer(store, web=None) as server, Client(server.address) as client:
        lobby = client.create_match()
    with closing(sqlite3.connect(store)) as db, db:
        db.execute("UPDATE log SET entry = json_set(entry, '$.revision', 1000)")
    with LocalServer(store, web=None) as server, Client(server.address, retry_for=0.5) as client:
        with pytest.raises(Unavailable, match="newer server") as raised:
            client.get_match(lobby)
        assert raised.value.reason is ErrorReason.STORE_UNAVAILABLE
        assert [match.id for match in client.list_matches()] == [lobby.match_id]


def test_server_info_reports_public_grpc_port():
    with LocalServer(public_grpc_port=443) as server, Client(server.address) as client:
        assert client.server_info().grpc_port == 443
