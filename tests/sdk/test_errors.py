import pickle
import re
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from grpc import StatusCode

from diktat.v1 import errors_pb2
from diktat_client import AsyncClient, ErrorReason, Refused, Ticket, Unavailable
from diktat_client.errors import convert_refusal
from diktat_engine import DiktatError
from tests.sdk.helpers import start_match

CONTRACT = Path(__file__).parents[2] / "proto/diktat/v1/errors.proto"


def test_reason_names_and_statuses_match_contract():
    pattern = r"// ([A-Z_]+)\. .*\n(?: *//.*\n)* *ERROR_REASON_(\w+) = (\d+);"
    documented = re.findall(pattern, CONTRACT.read_text())
    assert len(documented) + 1 == len(ErrorReason) == len(errors_pb2.ErrorReason.keys())
    for status, name, number in documented:
        error = convert_refusal(errors_pb2.Refusal(reason=int(number)))
        assert (error.reason.name, error.status.name) == (name, status)


def test_a_reason_from_a_newer_server_is_unspecified():
    error = convert_refusal(errors_pb2.Refusal(reason=9999, message="No.", retryable=True))
    assert (type(error), error.reason, str(error)) == (Unavailable, ErrorReason.UNSPECIFIED, "No.")


async def test_refused_error_survives_pickling(client):
    with pytest.raises(Refused, match="atlantis") as caught:
        await client.create_match(pack="atlantis")
    error = pickle.loads(pickle.dumps(caught.value))
    assert error.reason is ErrorReason.PACK_NOT_FOUND
    assert error.status is StatusCode.NOT_FOUND
    assert error.facts == {"pack": "atlantis"}


async def test_unreachable_server_raises_unavailable_with_address():
    with socket.socket() as unlistened_socket:
        unlistened_socket.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unlistened_socket.getsockname()[1]}"
        async with AsyncClient(address, retry_for=0.2) as client:
            with pytest.raises(Unavailable, match=f"{address} does not answer: nothing is listen"):
                await client.server_info()
            with pytest.raises(Unavailable, match="nothing is listening"):
                await client.open("m1")


async def test_no_secret_is_in_a_repr_an_error_or_a_log(server, caplog):
    caplog.set_level("DEBUG", "diktat_client")
    async with AsyncClient(server.address, api_key="a-secret-key") as client:
        lobby = await client.create_match(seats=2, unlisted=True)
        ticket = await client.join(lobby)
        with pytest.raises(DiktatError, match="printable ASCII") as caught:
            await client.open(Ticket(ticket.match_id, ticket.seat, f"{ticket.token}\né"))
        async with await client.open(ticket) as table:
            output = repr([client, lobby, ticket, table, table.match, caught.value]) + caplog.text
    for secret in ("a-secret-key", lobby.token, lobby.link.invitation, ticket.token):
        assert secret not in output


async def test_closing_a_client_ends_its_tables_and_refuses_further_calls(server):
    async with AsyncClient(server.address) as client:
        table = await client.open((await start_match(client))[0])
    for call in (table.wait, client.server_info, lambda: table.talk("Anyone?")):
        with pytest.raises(Refused, match="closed"):
            await call()


def test_the_sdk_imports_nothing_of_the_server():
    code = "import sys, diktat_client; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "diktat_client" in modules
    assert not {"diktat_server", "connectrpc"} & set(modules)
