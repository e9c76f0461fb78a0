"""Authorisation by token and API key, and TLS, on the gRPC and web ports."""

import ssl

import h11
import pytest
import trustme
from grpc_reflection.v1alpha import reflection_pb2, reflection_pb2_grpc

from tests.server.games import SHORT_GAME_RULES, A, B, Game, generate_token
from tests.server.harness import ADMIN_TOKEN
from tests.server.rpc_requests import RPC_SPECS, build_valid_request, call_rpc, supports_rpc
from tests.support.ports import METHODS, GrpcClient, RpcFailure, WebClient, assert_rpc_error
from tests.support.servers import ANY_PORT

KEY = "a-key-for-a-tournament"

INVALID_TOKEN_KINDS = (
    "another match's seat",
    "another match's host",
    "match id",
    "request id",
    "api key",
)
TOKEN_KINDS = ("none", "seat", "host", "admin", *INVALID_TOKEN_KINDS)
REFUSALS = {
    "anyone": {},
    "viewer": dict.fromkeys(("admin", *INVALID_TOKEN_KINDS), "TOKEN_INVALID"),
    "admin": {
        "none": "TOKEN_REQUIRED",
        **dict.fromkeys(("seat", "host", *INVALID_TOKEN_KINDS), "TOKEN_INVALID"),
    },
}
REFUSALS["member"] = {**REFUSALS["viewer"], "none": "TOKEN_REQUIRED"}
REFUSALS["anyone or player"] = dict.fromkeys(
    ("seat", "host", *INVALID_TOKEN_KINDS), "PLAYER_KEY_INVALID"
)
REFUSALS["player or admin"] = {**REFUSALS["anyone or player"], "none": "PLAYER_KEY_REQUIRED"}
REFUSALS["player"] = {**REFUSALS["player or admin"], "admin": "PLAYER_KEY_REQUIRED"}
REFUSALS["seat"] = {**REFUSALS["member"], "host": "SEAT_ONLY"}
REFUSALS["host"] = {**REFUSALS["member"], "seat": "HOST_ONLY"}


async def create_match_in_state(state, port):
    settings = {"rule_options": SHORT_GAME_RULES, "bot_pace": {"seconds": 5}}
    game = await Game.create_lobby(port, metadata={"diktat-api-key": KEY}, **settings)
    await game.join(A)
    await game.join(B)
    if state != "lobby":
        await game.call("StartMatch", "host", request_id="a-request-id")
    return await game.finish() if state == "finished" else game


async def test_rpc_table_covers_every_reflected_service(harness):
    requests = [reflection_pb2.ServerReflectionRequest(list_services="")]
    stub = reflection_pb2_grpc.ServerReflectionStub(harness.grpc.channel)
    (response,) = [message async for message in stub.ServerReflectionInfo(iter(requests))]
    assert {service.name for service in response.list_services_response.service} == {
        *[method.containing_service.full_name for method in METHODS.values()],
        *("grpc.health.v1.Health", "grpc.reflection.v1alpha.ServerReflection"),
    }
    assert RPC_SPECS.keys() == METHODS.keys()


async def test_every_rpc_accepts_only_authorised_tokens(start_server_per_transport):
    harness = await start_server_per_transport(api_keys=[KEY])
    other = await create_match_in_state("running", harness.grpc)
    for name in METHODS:
        rpc = RPC_SPECS[name]
        game = await create_match_in_state(rpc.state, harness.grpc)
        before = await game.get_info(), await game.get_history(B) if rpc.state != "lobby" else []
        tokens = [game.tokens[B], game.host, ADMIN_TOKEN, other.tokens[B], other.host, game.id]
        tokens = dict(zip(TOKEN_KINDS, ["", *tokens, "a-request-id", KEY], strict=True))

        async def call_with_token(token_kind, game, name=name, tokens=tokens):
            token = {"seat": game.tokens[B], "host": game.host}.get(token_kind, tokens[token_kind])
            return await call_rpc(
                harness.port,
                name,
                build_valid_request(name, game.id),
                token,
                {"diktat-api-key": KEY},
            )

        if not supports_rpc(harness.port, name):
            for token_kind in ("seat", "admin"):
                assert (await call_with_token(token_kind, game)).status == "HTTP 404", name
            continue
        for token_kind, reason in REFUSALS[rpc.required_role].items():
            assert getattr(await call_with_token(token_kind, game), "reason", "") == reason, (
                name,
                token_kind,
            )
        assert before == (
            await game.get_info(),
            await game.get_history(B) if rpc.state != "lobby" else [],
        )
        for token_kind in [
            token_kind
            for token_kind in TOKEN_KINDS
            if token_kind not in REFUSALS[rpc.required_role]
        ]:
            fresh = (
                await create_match_in_state(rpc.state, harness.grpc)
                if rpc.required_role == "member"
                else game
            )
            result = await call_with_token(token_kind, fresh)
            if name == "VoidMatch":  # Authorised, but the match is on no ladder.
                assert result.reason == "MATCH_NOT_FOUND"
            elif name == "GetHint":  # Authorised, but the match has another human player.
                assert result.reason == "HINT_NOT_ALLOWED"
            else:
                assert not isinstance(result, RpcFailure), (name, token_kind, result)


async def test_seat_token_grants_access_to_own_seat_only(start_server_per_transport):
    game = await Game.start((await start_server_per_transport()).port)
    await assert_rpc_error(game.act(B, f"first {B}", prompt_id=1), "STALE_PROMPT")
    for viewer, screens in [(B, [B]), ("host", []), ("", [])]:
        for update in (await game.get_update(viewer), *await game.get_history(viewer)):
            assert [p.seat for p in update.view.players if p.HasField("screen")] == screens
            assert not update.HasField("prompt")


async def test_authorization_header_accepts_bearer_variants(start_server_per_transport):
    harness = await start_server_per_transport()
    game = await Game.start(harness.port)
    for form in ("Bearer {}", "bearer  {}", "{}"):
        metadata = {"authorization": form.format(game.tokens[A]), "diktat-match": "not needed"}
        assert (await harness.port.call("GetMatch", "", metadata, match_id=game.id)).seat == A


async def test_api_key_is_required_only_to_create_matches(start_server_per_transport):
    harness = await start_server_per_transport(api_keys=[KEY, "another-key-of-the-same"])
    assert (await harness.port.call("GetServerInfo")).api_key_required
    game = await create_match_in_state("finished", harness.port)
    rematch = {"match_id": game.id}
    for name, token, fields in [
        ("CreateMatch", "", {}),
        ("JoinQueue", "", {}),
        ("Rematch", game.tokens[A], rematch),
    ]:
        for key in ("", generate_token(), ADMIN_TOKEN):
            call = harness.port.call(name, token, {"diktat-api-key": key}, **fields)
            await assert_rpc_error(call, "API_KEY_REQUIRED")
        await harness.port.call(name, token, {"diktat-api-key": KEY}, **fields)
    await game.call("Rematch", B)


async def test_tls_applies_to_both_ports_and_rejects_plaintext(start_server, tmp_path):
    authority = trustme.CA()
    issued = authority.issue_cert("127.0.0.1")
    issued.cert_chain_pems[0].write_to_path(tmp_path / "cert.pem")
    issued.private_key_pem.write_to_path(tmp_path / "key.pem")
    harness = await start_server(
        web=ANY_PORT, tls_cert=str(tmp_path / "cert.pem"), tls_key=str(tmp_path / "key.pem")
    )
    tls_context = ssl.create_default_context(cadata=authority.cert_pem.bytes().decode())

    game = await Game.start(harness.connect(GrpcClient, ca=authority.cert_pem.bytes()))
    secure_web = harness.connect(WebClient, harness.server.web_address, tls=tls_context)
    assert await game.with_client(secure_web).get_history(A) == await game.get_history(A)

    for port in (harness.grpc, harness.connect(GrpcClient, ca=trustme.CA().cert_pem.bytes())):
        assert (await assert_rpc_error(game.with_client(port).get_info())).status == "UNAVAILABLE"
    with pytest.raises((OSError, h11.RemoteProtocolError)):
        await game.with_client(harness.web).get_info()
