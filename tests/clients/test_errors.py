"""Each client's handling of errors, TLS and API keys."""

import socket

import pytest
import trustme
from grpc import StatusCode

from diktat_client import Client
from tests.support.servers import ServerProcess

pytestmark = pytest.mark.tools

API_KEY = "a-key-for-the-tests-of-the-clients"


def format_error(status, *details):
    return " ".join([str(status.value[0]), *details])


def test_unary_error_is_typed_and_not_retried(start_program, language, client, relay):
    lobby = client.create_match()
    client.join(lobby, faction="polisec")
    probe = start_program(language, "probe", "join", relay.address, lobby.match_id, "polisec")
    expected = format_error(StatusCode.FAILED_PRECONDITION, "FACTION_TAKEN false faction=polisec")
    assert probe.finish() == expected
    assert len(relay.calls) == 1


def test_stream_error_is_typed(start_program, language, client, server):
    lobby = client.create_match()
    probe = start_program(language, "probe", "watch", server.address, lobby.match_id, 7)
    assert probe.finish() == format_error(
        StatusCode.OUT_OF_RANGE, "CURSOR_AHEAD false latest_cursor=0"
    )


def test_match_id_invalid_in_header_is_rejected_by_server(start_program, language, server):
    bot = start_program(language, "bot", server.address, "two\nlines")
    bot.finish(1)
    assert "MATCH_NOT_FOUND" in bot.output
    assert "retrying" not in bot.output


def test_retry_timeout_raises_unavailable(start_program, language):
    with socket.socket() as non_listening_socket:
        non_listening_socket.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{non_listening_socket.getsockname()[1]}"
        probe = start_program(language, "probe", "impatient", address, "any", "polisec")
        assert probe.finish() == format_error(StatusCode.UNAVAILABLE, "UNSPECIFIED true")


def test_cancellation_is_not_reported_as_server_error(start_program, language, client, relay):
    probe = start_program(
        language, "probe", "cancel", relay.address, client.create_match().match_id, 0
    )
    assert probe.finish() == "cancelled"
    assert len(relay.calls) == 1


@pytest.fixture(scope="module")
def tls_server(tmp_path_factory):
    """Yield the address of a server with TLS and an API key, and its CA certificate's path."""
    directory = tmp_path_factory.mktemp("tls")
    ca, pem = str(directory / "ca.pem"), directory / "server.pem"
    authority = trustme.CA()
    authority.cert_pem.write_to_path(ca)
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(pem)
    flags = ("--tls-cert", pem, "--tls-key", pem, "--api-key", API_KEY)
    with ServerProcess(directory / "diktat.db", *flags) as server:
        yield server.address, ca


def test_bot_finishes_match_over_tls_with_api_key(start_program, language, tls_server):
    address, ca = tls_server
    last_line = start_program(
        language, "bot", address, DIKTAT_TLS_CA=ca, DIKTAT_API_KEY=API_KEY
    ).finish()
    with Client(address, ca=ca) as client:
        assert last_line == f"winners: {' '.join(client.list_matches()[0].winners)}"


def test_missing_api_key_reports_api_key_required(start_program, language, tls_server):
    address, ca = tls_server
    assert "API_KEY_REQUIRED" in start_program(language, "bot", address, DIKTAT_TLS_CA=ca).finish(1)


@pytest.mark.parametrize("fault", ["authority", "name"])
def test_untrusted_certificate_fails_without_retry(
    start_program, language, tls_server, tmp_path, fault
):
    address, ca = tls_server
    if fault == "authority":
        ca = str(tmp_path / "other.pem")
        trustme.CA().cert_pem.write_to_path(ca)
    else:
        address = address.replace("127.0.0.1", "localhost")
    bot = start_program(language, "bot", address, DIKTAT_TLS_CA=ca, DIKTAT_API_KEY=API_KEY)
    assert "cert" in bot.finish(1).lower()
    assert "playing" not in bot.output
    assert "retrying" not in bot.output
