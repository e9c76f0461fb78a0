"""The web port's headers, CORS, static files and handling of malformed HTTP."""

import asyncio
import json
import mimetypes
from contextlib import suppress

import pytest
from google.protobuf.json_format import ParseDict

from diktat.v1.play_pb2 import WatchResponse
from diktat_server.transports import http, web_port
from tests.server.games import A, B, Game
from tests.support.ports import TIMEOUT_SECONDS, convert_connect_error, get_rpc_path
from tests.support.servers import ANY_PORT
from tests.support.waiting import wait_until_async

ALLOWED_ORIGIN = "https://games.example"
SERVER_INFO_PATH = get_rpc_path("GetServerInfo")
JSON = ("content-type", "application/json")


@pytest.fixture
async def harness(start_server):
    return await start_server(
        web=ANY_PORT, metrics=ANY_PORT, allowed_origins=["https://Games.example/"]
    )


async def test_every_response_has_strict_content_security_policy(harness):
    for method, path, status in [
        ("GET", "/", 200),
        ("GET", "/no", 404),
        ("POST", SERVER_INFO_PATH, 200),
    ]:
        response = await harness.web.fetch(method, path, [JSON], b"{}" if method == "POST" else b"")
        policy = response.headers["content-security-policy"]
        assert (response.status, response.headers["x-content-type-options"]) == (status, "nosniff")
        assert "default-src 'none'" in policy
        assert "frame-ancestors 'none'" in policy
        assert not [word for word in ("unsafe", "*", "http") if word in policy]
    assert response.headers["cache-control"] == "no-store"


async def test_static_content_types_ignore_platform_mime_types(harness, monkeypatch):
    files = [file for file in web_port._STATIC_DIRECTORY.rglob("*") if file.is_file()]
    mimetypes.init()
    for file in files:
        monkeypatch.setitem(mimetypes.types_map, file.suffix, "text/x-wrong")
    served = set()
    for file in files:
        response = await harness.web.fetch(
            "GET", f"/{file.relative_to(web_port._STATIC_DIRECTORY).as_posix()}"
        )
        served.add((file.suffix, response.headers["content-type"].removesuffix("; charset=utf-8")))
    assert served == {
        (".css", "text/css"),
        (".html", "text/html"),
        (".js", "text/javascript"),
        (".svg", "image/svg+xml"),
        (".txt", "text/plain"),
        (".woff2", "font/woff2"),
    }
    assert (await harness.web.fetch("GET", "/")).headers["content-type"].startswith("text/html")


async def test_cross_origin_call_requires_allowed_origin(harness):
    same_origin = f"http://{harness.web.address}"
    for origin, status, allowed in [
        (same_origin, 200, None),
        (ALLOWED_ORIGIN, 200, ALLOWED_ORIGIN),
        (f"{ALLOWED_ORIGIN}.evil.example", 403, None),
        ("http://games.example", 403, None),
        ("null", 403, None),
    ]:
        response = await harness.web.fetch(
            "POST", get_rpc_path("CreateMatch"), [JSON, ("origin", origin)], b"{}"
        )
        assert (response.status, response.headers.get("access-control-allow-origin")) == (
            status,
            allowed,
        )
    assert len((await harness.grpc.call("ListMatches")).matches) == 2

    headers = ["authorization", "content-type", "diktat-api-key", "diktat-match", "diktat-token"]
    headers += ["traceparent", "tracestate", "baggage"]
    preflight_headers = [
        ("access-control-request-method", "POST"),
        ("access-control-request-headers", ",".join(headers)),
    ]
    for origin, status in [(ALLOWED_ORIGIN, 200), ("https://evil.example", 403)]:
        assert (
            await harness.web.fetch(
                "OPTIONS", SERVER_INFO_PATH, [("origin", origin), *preflight_headers]
            )
        ).status == status


async def test_json_response_is_not_compressed(harness):
    game = await Game.start(harness.grpc)
    headers = [JSON, ("authorization", f"Bearer {game.tokens[A]}"), ("accept-encoding", "gzip, br")]
    body = json.dumps({"matchId": game.id}).encode()
    response = await harness.web.fetch("POST", get_rpc_path("GetView"), headers, body)
    assert json.loads(response.body)["update"]["prompt"]["id"] == 1


@pytest.mark.parametrize(
    ("name", "fields", "field", "typo"),
    [
        ("Act", {"action": {"send": {"team": ["GUARD", "AGENT_EMISSARY"]}}}, "team", "GUARD"),
        ("Act", {"action": {"offer": {"seat": B, "get": {"pp": 2}}}}, "pp", "pp"),
        ("Talk", {"text": "psst", "too": B}, "too", "too"),
        ("Talk", {"text": "psst", "t\x1b[2J": B}, "t?[2J", "t?[2J"),
        ("CreateMatch", {"settings": {"unlisetd": True}}, "unlisetd", "unlisetd"),
    ],
)
async def test_unknown_json_field_or_enum_is_rejected_by_name(harness, name, fields, field, typo):
    game = await Game.start(harness.grpc)
    headers = [JSON, ("authorization", f"Bearer {game.tokens[A]}")]
    body = json.dumps(fields if name == "CreateMatch" else {"matchId": game.id, **fields})
    response = await harness.web.fetch("POST", get_rpc_path(name), headers, body.encode())
    failure = convert_connect_error(json.loads(response.body))
    assert (response.status, failure.reason, failure.facts) == (
        400,
        "INVALID_REQUEST",
        {"field": field},
    )
    assert typo in failure.message
    assert (
        (await game.get_update(A)).cursor
        == len((await harness.call_admin("ListAllMatches")).matches)
        == 1
    )


async def test_json_stream_delivers_updates_and_rejects_unknown_field(harness):
    game = await Game.start(harness.grpc)
    for _ in range(5):
        await game.say(A, 'A "quoted" word')
    await harness.call_admin("AbortMatch", match_id=game.id)

    async def watch(**fields):
        body = json.dumps({"matchId": game.id, **fields}).encode()
        headers = [("content-type", "application/connect+json")]
        remaining = (
            await harness.web.fetch(
                "POST", get_rpc_path("Watch"), headers, b"\0" + len(body).to_bytes(4) + body
            )
        ).body
        while remaining:
            end = 5 + int.from_bytes(remaining[1:5])
            yield json.loads(remaining[5:end])
            remaining = remaining[end:]

    *responses, last = [response async for response in watch()]
    items = [item for message in responses for item in ParseDict(message, WatchResponse()).items]
    assert ([item.update for item in items[1:]], last) == (await game.get_history(), {})
    (last,) = [response async for response in watch(afterCurser=3)]
    assert convert_connect_error(last["error"]).facts == {"field": "afterCurser"}


async def test_basic_authorization_header_is_not_used_as_token(harness):
    game = await Game.start(harness.grpc)
    basic = {"authorization": "Basic dXNlcjpwYXNzd29yZA=="}
    for port in (harness.grpc, harness.web):
        assert not (await port.call("GetMatch", "", basic, match_id=game.id)).seat
        both = {**basic, "diktat-token": game.tokens[A]}
        assert (await port.call("GetMatch", "", both, match_id=game.id)).seat == A


async def test_web_port_rejects_path_traversal_and_operator_paths(harness):
    outside = ["/../../config.py", "/%2e%2e/%2e%2e/config.py", "/assets/..%2f..%2f..%2fconfig.py"]
    for path in [*outside, "//etc/passwd", "/%00", "/" + "x" * 5000, "/metrics", "/readyz"]:
        assert (await harness.web.fetch("GET", path)).status in (400, 404), path
    assert (await harness.fetch_metrics_page(SERVER_INFO_PATH)).status == 404


async def test_malformed_http_request_returns_client_error(harness):
    proto, stream = ("content-type", "application/proto"), "application/connect+proto"
    for method, name, headers, body in [
        ("GET", "GetServerInfo", [], b""),
        ("POST", "GetServerInfo", [], b""),
        ("POST", "GetServerInfo", [("content-type", "text/plain")], b"{}"),
        ("POST", "GetServerInfo", [("content-type", "application/grpc")], b"\0" * 5),
        ("POST", "GetServerInfo", [proto, ("connect-timeout-ms", "soon")], b""),
        ("POST", "GetServerInfo", [proto, ("content-encoding", "gzip")], b"x"),
        ("POST", "GetServerInfo", [proto, ("authorization", b"Bearer \xff\xfe")], b"\xff"),
        ("POST", "GetMatch", [JSON], b"[" * 30_000),
        ("POST", "GetMatch", [JSON], b'{"matchId": 7}'),
        ("POST", "GetMatch", [JSON], b'{"matchId": "\\ud800"}'),
        ("POST", "GetMatch", [JSON], b"\xff"),
        ("POST", "ListMatches", [JSON], b'{"pageSize": -1}'),
        ("POST", "Watch", [("content-type", stream)], b""),
        ("POST", "Watch", [("content-type", stream)], b"\0\0\0\0\x09cut"),
        ("POST", "Watch", [("content-type", stream)], b"\1\0\0\0\1x"),
        ("POST", "Watch", [("content-type", stream)], b"\0" * 10),
    ]:
        response = await harness.web.fetch(method, get_rpc_path(name), headers, body)
        if response.status == 200:
            assert json.loads(response.body[5:])["error"]["code"] != "unknown", (
                headers,
                body,
                response,
            )
        else:
            assert response.status in (400, 405, 415, 501), (headers, body[:40], response)


@pytest.mark.parametrize(
    ("name", "sent", "expected"),
    [
        ("Watch", "application/json", "application/connect+json"),
        ("Poll", "application/x-www-form-urlencoded", "application/json"),
    ],
)
async def test_wrong_content_type_error_lists_accepted_types(harness, name, sent, expected):
    response = await harness.web.fetch("POST", get_rpc_path(name), [("content-type", sent)], b"{}")
    assert response.status == 415
    assert f"content-type: {expected} or" in json.loads(response.body)["message"]
    assert response.headers["accept-post"].startswith(f"{expected}, ")


async def test_error_details_include_reason_and_facts_as_json(harness):
    response = await harness.web.fetch(
        "POST", get_rpc_path("GetRules"), [JSON], b'{"packId": "nowhere"}'
    )
    info, refusal = (detail["debug"] for detail in json.loads(response.body)["details"])
    assert info["reason"] == refusal["reason"] == "ERROR_REASON_PACK_NOT_FOUND"
    assert info["metadata"] == refusal["facts"] == {"pack": "nowhere"}


def build_pipelined_requests(name, count):
    head = f"POST {get_rpc_path(name)} HTTP/1.1\r\nhost: x\r\ncontent-type: application/proto"
    return f"{head}\r\ncontent-length: 0\r\n\r\n".encode() * count


async def test_connection_is_closed_when_client_stops_reading(harness, monkeypatch):
    monkeypatch.setattr(http, "REQUEST_TIMEOUT_SECONDS", 1)
    _, writer = await asyncio.open_connection(*harness.web.address.split(":"))
    writer.write(build_pipelined_requests("GetPack", 450))

    def is_closed():
        writer.write(b"P")
        return writer.is_closing()

    await wait_until_async(is_closed)


async def test_excessive_pipelining_closes_connection(harness):
    game = await Game.create_lobby(harness.grpc)

    async def count_responses(request_count):
        """How many are answered before the last one is, or the server closes the connection."""
        reader, writer = await asyncio.open_connection(*harness.web.address.split(":"))
        writer.write(build_pipelined_requests("ListMatches", request_count))
        response_count = 0
        with suppress(ConnectionError, asyncio.IncompleteReadError):
            while response_count < request_count:
                await asyncio.wait_for(reader.readuntil(game.id.encode()), TIMEOUT_SECONDS)
                response_count += 1
        writer.transport.abort()
        return response_count

    assert await count_responses(100) == 100
    assert await count_responses(20_000) < 2_000


async def test_shutdown_does_not_wait_for_incomplete_request(harness):
    reader, writer = await asyncio.open_connection(*harness.web.address.split(":"))
    head = f"POST {SERVER_INFO_PATH} HTTP/1.1\r\nhost: x\r\ncontent-type: application/json"
    writer.write(f"{head}\r\nexpect: 100-continue\r\ncontent-length: 9\r\n\r\n".encode())
    assert b" 100 " in await reader.readuntil(b"\r\n\r\n")
    await harness.stop()
    assert await reader.read() == b""
    writer.close()


async def test_request_timeout_closes_incomplete_request_but_not_stream(start_server, monkeypatch):
    harness = await start_server(web=ANY_PORT)
    game = await Game.start(harness.web)
    monkeypatch.setattr(http, "REQUEST_TIMEOUT_SECONDS", 1)

    async def send_incomplete_request(sent):
        reader, writer = await asyncio.open_connection(*harness.web.address.split(":"))
        writer.write(sent.encode())
        with suppress(ConnectionError):
            await asyncio.wait_for(reader.read(), TIMEOUT_SECONDS)
        writer.close()

    stream = await game.watch()
    head = f"POST {SERVER_INFO_PATH} HTTP/1.1\r\nhost: x\r\ncontent-type: application/json\r\n"
    await asyncio.gather(
        send_incomplete_request(""),
        send_incomplete_request(head),
        send_incomplete_request(f"{head}content-length: 9\r\n\r\n{{"),
    )
    await game.with_client(harness.grpc).say(A, "Still there?")
    await stream.read_through_cursor(2)
