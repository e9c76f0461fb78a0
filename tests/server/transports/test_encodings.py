"""Every RPC of the contract, in every encoding that the server accepts."""

import asyncio
import base64
import json
from contextlib import aclosing
from functools import partial
from http.client import parse_headers
from io import BytesIO
from urllib.parse import unquote

import grpc
import pytest
from google.protobuf import json_format
from google.protobuf.message_factory import GetMessageClass
from google.rpc.status_pb2 import Status

from tests.server.games import SHORT_GAME_RULES, A, B, Game, build_player_metadata, generate_token
from tests.server.harness import ADMIN_TOKEN
from tests.server.players.player_clients import register_player
from tests.server.rpc_requests import RPC_SPECS, build_valid_request, call_rpc, supports_rpc
from tests.support.ports import (
    METHODS,
    ResponseStream,
    RpcFailure,
    WebClient,
    assert_rpc_error,
    convert_connect_error,
    get_rpc_path,
)
from tests.support.servers import ANY_PORT
from tests.support.waiting import wait_until_async

STATUS_NAMES = {code.value[0]: code.name for code in grpc.StatusCode}


class EncodingClient(WebClient):
    """A client of the web port. `protocol` is connect or grpc-web, and `codec` is proto or json."""

    def __init__(self, protocol, codec, address):
        super().__init__(address)
        self._protocol, self._codec = protocol, codec

    async def _unary(self, name, data, headers):
        if self._protocol == "grpc-web":
            (response,) = [message async for message in self._read_frames(name, data, headers)]
            return response
        headers = [("content-type", f"application/{self._codec}"), *headers]
        page = await self.fetch("POST", get_rpc_path(name), headers, self._encode(name, data))
        if page.status != 200:
            raise convert_connect_error(json.loads(page.body))
        return self._decode(name, page.body)

    def _feed(self, name, data, headers):
        return ResponseStream(name, self._read_frames(name, data, headers))

    async def _read_frames(self, name, data, headers):
        headers = [("content-type", f"application/{self._protocol}+{self._codec}"), *headers]
        body = self._encode(name, data)
        exchange = self._exchange("POST", get_rpc_path(name), headers, len(body).to_bytes(5) + body)
        async with aclosing(exchange) as parts:
            assert (await anext(parts)).status_code == 200
            buffer = b""
            async for part in parts:
                buffer += part
                while len(buffer) >= (end := 5 + int.from_bytes(buffer[1:5])):
                    flags, payload, buffer = buffer[0], buffer[5:end], buffer[end:]
                    if flags:
                        self._check_status(payload)
                        return
                    yield self._decode(name, payload)
        pytest.fail(f"{name} ended without a status")

    def _check_status(self, payload):
        if self._protocol == "connect":
            if error := json.loads(payload).get("error"):
                raise convert_connect_error(error)
            return
        trailers = parse_headers(BytesIO(payload))
        if code := int(trailers["grpc-status"]):
            status = Status.FromString(base64.b64decode(trailers["grpc-status-details-bin"] + "=="))
            details = {detail.TypeName(): detail.value for detail in status.details}
            raise RpcFailure(STATUS_NAMES[code], unquote(trailers["grpc-message"]), details)

    def _encode(self, name, data):
        message = GetMessageClass(METHODS[name].input_type).FromString(data)
        return json_format.MessageToJson(message).encode() if self._codec == "json" else data

    def _decode(self, name, data):
        if self._codec == "proto":
            return data
        message = GetMessageClass(METHODS[name].output_type)()
        return json_format.Parse(data, message).SerializeToString()


ENCODINGS = {
    f"{protocol}+{codec}": partial(EncodingClient, protocol, codec)
    for protocol in ("connect", "grpc-web")
    for codec in ("proto", "json")
}


async def create_match(port, name):
    """Return a match in which B, or the host, can call the RPC `name`."""
    if name == "GetHint":
        return await Game.start(port, [A], bots={B: "heuristic"})
    game = await Game.create_lobby(port, rule_options=SHORT_GAME_RULES, bot_pace={"seconds": 5})
    await game.join(A)
    await game.join(B)
    if RPC_SPECS[name].state != "lobby":
        await game.call("StartMatch", "host")
    return await game.finish() if RPC_SPECS[name].state == "finished" else game


async def call_every_rpc(harness, port):
    """Map each RPC that `port` serves to the names of its response's fields, or its refusal."""
    outcomes = {}
    for name in filter(partial(supports_rpc, port), METHODS):
        role, message = RPC_SPECS[name].required_role, build_valid_request(name, "")
        token, metadata = ADMIN_TOKEN if "admin" in role else "", None
        if name == "Play" or hasattr(message, "match_id"):
            game = await create_match(harness.grpc, name)
            message = build_valid_request(name, game.id)
            token = token or game.get_token(
                "host" if role == "host" else A if name == "GetHint" else B
            )
        if "player" in role and not token:
            token, metadata = "", build_player_metadata((await register_player(harness)).key)
        if name == "EndSession":
            metadata["diktat-session"] = generate_token()
        result = await call_rpc(port, name, message, token, metadata)
        if isinstance(result, RpcFailure):
            outcomes[name] = result.reason or result.status
        else:
            response = GetMessageClass(METHODS[name].output_type).FromString(result)
            outcomes[name] = [field.name for field, _ in response.ListFields()]
    return outcomes


async def test_every_rpc_succeeds_with_the_same_fields_in_every_encoding(start_server):
    harness = await start_server(web=ANY_PORT)
    expected = await call_every_rpc(harness, harness.grpc)
    refusals = {name: outcome for name, outcome in expected.items() if isinstance(outcome, str)}
    assert refusals == {"VoidMatch": "MATCH_NOT_FOUND"}  # The match is on no ladder.
    for encoding, create_port in ENCODINGS.items():
        harness = await start_server(web=ANY_PORT)
        port = harness.connect(create_port, harness.server.web_address)
        served = {name: expected[name] for name in METHODS if supports_rpc(port, name)}
        assert await call_every_rpc(harness, port) == served, encoding


@pytest.mark.parametrize("encoding", ENCODINGS)
async def test_error_in_each_encoding_equals_grpc_error(start_server, encoding):
    harness = await start_server(web=ANY_PORT)
    port = harness.connect(ENCODINGS[encoding], harness.server.web_address)
    for name in ("GetMatch", "Watch"):
        message = build_valid_request(name, "a" * 16)
        expected = await call_rpc(harness.grpc, name, message)
        assert expected.reason == "MATCH_NOT_FOUND"
        assert (await call_rpc(port, name, message)).args == expected.args


@pytest.mark.parametrize("encoding", ENCODINGS)
async def test_enter_ladder_streams_ticket_in_each_encoding(start_server, encoding):
    harness = await start_server(web=ANY_PORT)
    port = harness.connect(ENCODINGS[encoding], harness.server.web_address)
    metadata = build_player_metadata((await register_player(harness)).key)
    stream = await port.open("EnterLadder", "", metadata, max_wait={}, max_matches=1)
    assert (await stream.next("ticket")).seat_token


@pytest.mark.parametrize("encoding", ENCODINGS)
async def test_disconnect_cancels_poll_but_not_write(start_server, encoding):
    harness = await start_server(web=ANY_PORT, metrics=ANY_PORT)
    game = await Game.start(harness.grpc)
    remote = game.with_client(harness.connect(ENCODINGS[encoding], harness.server.web_address))
    poll = asyncio.create_task(remote.call("Poll", B, after_cursor=1))
    await harness.wait_for_metric(1, "diktat_streams")
    poll.cancel()
    await harness.wait_for_metric(0, "diktat_streams")

    stream, fields = await game.watch(B), {"prompt_id": 1, "request_id": "once"}
    async with harness.store.block_writes():
        act = asyncio.create_task(remote.act(A, f"first {B}", **fields))
        await wait_until_async(lambda: harness.store.blocked_write_count)
        act.cancel()
        labels = {"grpc_method": "Act", "grpc_code": "Canceled"}
        await harness.wait_for_metric(1, "grpc_server_handled_total", **labels)
    await stream.read_through_cursor(2)
    assert await remote.act(A, f"first {B}", **fields) == (await game.get_update(A)).cursor == 2


@pytest.mark.parametrize("encoding", ENCODINGS)
async def test_shutdown_fails_pending_polls_with_unavailable(start_server, encoding):
    harness = await start_server(web=ANY_PORT, metrics=ANY_PORT)
    game = (await Game.start(harness.grpc)).with_client(
        ENCODINGS[encoding](harness.server.web_address)
    )
    polls = [assert_rpc_error(game.call("Poll", after_cursor=1), "SHUTTING_DOWN") for _ in range(3)]
    failures = asyncio.gather(*polls)
    await harness.wait_for_metric(3, "diktat_streams")
    await harness.stop()
    assert [failure.status for failure in await failures] == ["UNAVAILABLE"] * 3


async def test_play_stream_rejects_oversized_request(start_server):
    harness = await start_server(limits={"message_bytes": 1000})
    play = await (await Game.start(harness.grpc)).open_play_stream(A)
    await play.send(talk={"text": "x" * 1000})
    failure = await assert_rpc_error(play.read_to_end(), "INVALID_REQUEST")
    assert "at most 1,000 bytes" in failure.message
