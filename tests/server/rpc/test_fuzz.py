"""Mutated requests get a documented error, never INTERNAL, and leave every match readable."""

import os
from random import Random

import pytest
from google.protobuf.descriptor import FieldDescriptor

from diktat.v1.actions_pb2 import Action
from diktat.v1.play_pb2 import PlayRequest
from diktat_engine.records import read_record
from diktat_wire.actions import encode_action
from diktat_wire.choices import decode_choices
from tests.server.games import FACTIONS, SHORT_GAME_RULES, A, B, C, Game, get_state_name
from tests.server.harness import ADMIN_TOKEN
from tests.server.rpc.test_errors import parse_documented_reasons
from tests.server.rpc_requests import RPC_SPECS, build_valid_request, call_rpc, supports_rpc
from tests.support.ports import METHODS, RpcFailure, capture_rpc_result, get_refusal_reason
from tests.wire.games import FIXTURE

pytestmark = pytest.mark.fuzz

ROUNDS = int(os.environ.get("DIKTAT_FUZZ_ROUNDS") or 150)
ROUNDS_PER_SERVER = 1000
SEEDS = range(-(-ROUNDS // ROUNDS_PER_SERVER))
DOCUMENTED_REASONS = parse_documented_reasons()

VALID_STRINGS = [
    *FACTIONS,
    *FACTIONS[:3],
    "harbour",
    "mint",
    "josefov",
    "fixture",
    "random",
    "heuristic",
]
VALID_STRINGS += ["main", "Visitor", "player 0"]
EDGE_CASE_STRINGS = [
    *["", " ", "\0", "\n", "\x1b[2J", "\u202e", "İ", "٣", "*", "spectator", "none", "card", "#"],
    *["Harbour", "mint ", "mint pp:1", "{0}%s", "../x", "0-" + "a" * 16, "x" * 40, "😀" * 3000],
]
NUMBERS = [0, 1, 1, 1, 2, 2, 3, 4, 5, 7, 24, 25, 100, 1000, 10**6, 10**6 + 1, 2**31 - 1]


def generate_value(field, rng):
    match field.cpp_type:
        case FieldDescriptor.CPPTYPE_STRING:
            return rng.choice(VALID_STRINGS if rng.random() < 0.7 else EDGE_CASE_STRINGS)
        case FieldDescriptor.CPPTYPE_BOOL:
            return rng.random() < 0.5
        case FieldDescriptor.CPPTYPE_ENUM:
            return rng.choice([0, 1, 1, 2, 2, 3, 3, 4, 5, 6, 99, -1])
        case FieldDescriptor.CPPTYPE_UINT32:
            return rng.choice([*NUMBERS, 2**32 - 1])
        case FieldDescriptor.CPPTYPE_INT64:
            return rng.choice([*NUMBERS, -1, 2**63 - 1, -(2**63)])
    return rng.choice([*NUMBERS, -1, -(2**31)])


def mutate_message(message, rng, mutation_count):
    """Set `mutation_count` random fields of `message`, recursively, and return it."""
    for field in rng.choices(
        message.DESCRIPTOR.fields, k=mutation_count * bool(message.DESCRIPTOR.fields)
    ):
        value = getattr(message, field.name)
        if field.is_repeated and field.message_type:
            for _ in range(rng.choice([1, 2, 7])):
                mutate_message(value.add(), rng, 1)
        elif field.is_repeated:
            value.extend(generate_value(field, rng) for _ in range(rng.choice([1, 1, 2, 3])))
            if rng.random() < 0.05 and len(str(value[0])) < 20:
                value.extend([value[0]] * 900)
        elif field.message_type:
            value.SetInParent()
            mutate_message(value, rng, rng.randrange(5))
        else:
            setattr(message, field.name, generate_value(field, rng))
    return message


def assert_documented_result(result, message):
    if isinstance(result, RpcFailure) and not (message.ByteSize() > 65_536 and not result.reason):
        assert result.reason not in ("", "INTERNAL"), (message, result)
        status, facts = DOCUMENTED_REASONS[result.reason]
        assert result.status == status, (message, result)
        assert facts <= result.facts.keys(), (message, result)
        assert all(text.isprintable() for text in (result.message, *result.facts.values())), result


async def assert_store_readable(harness):
    """Restart the server, and assert that no stored match is damaged."""
    await harness.restart()
    page = None
    while page is None or page.next_page_token:
        page = await harness.call_admin(
            "ListAllMatches", page_token=page.next_page_token if page else ""
        )
        for info in page.matches:
            assert (
                get_state_name((await harness.call_admin("InspectMatch", match_id=info.id)).match)
                != "damaged"
            )


@pytest.mark.parametrize("seed", SEEDS)
async def test_mutated_requests_never_cause_internal_error(start_server_per_transport, seed):
    harness = await start_server_per_transport(limits={"caller_lobbies": 10_000})
    rng = Random(f"{seed}{type(harness.port).__name__}")
    names = [name for name in METHODS if supports_rpc(harness.port, name)]
    for round_index in range(min(ROUNDS, ROUNDS_PER_SERVER)):
        if round_index % 100 == 0:
            games = {
                "lobby": await Game.create_lobby(harness.grpc, 5),
                "running": await Game.start(harness.grpc, bot_pace={"seconds": 5}),
                "finished": await (
                    await Game.start(harness.grpc, rule_options=SHORT_GAME_RULES)
                ).finish(),
            }
            key = (await harness.call_admin("RegisterPlayer", name=f"player {round_index}")).key
            await games["lobby"].join(B, key)
        name = rng.choice([*names, *["CreateMatch"] * 4])
        game = games[RPC_SPECS[name].state if rng.random() < 0.8 else rng.choice(list(games))]
        tokens = {"admin": ADMIN_TOKEN, "host": game.host, "seat": game.tokens[B], "anyone": ""}
        token = {**tokens, "player": key}.get(
            RPC_SPECS[name].required_role.split()[0]
        ) or rng.choice(list(tokens.values())[1:])
        message = mutate_message(build_valid_request(name, game.id), rng, rng.randrange(1, 4))
        result = await call_rpc(harness.port, name, message, token)
        assert_documented_result(result, message)
        if RPC_SPECS[name].required_role == "player" and not isinstance(
            result, RpcFailure
        ):  # It may be revoked.
            key = (await harness.call_admin("RegisterPlayer", name=f"another {round_index}")).key

        data = bytearray(
            build_valid_request(name, game.id).SerializeToString() + rng.randbytes(rng.randrange(3))
        )
        if round_index % 4 == 0 and data:
            data[rng.randrange(len(data))] = rng.randrange(256)
            result = await call_rpc(harness.port, name, bytes(data), token)
            if getattr(result, "status", "") != "INVALID_ARGUMENT":
                assert_documented_result(result, message)
    await assert_store_readable(harness)


@pytest.mark.parametrize("seed", SEEDS)
async def test_mutated_actions_never_cause_internal_error(harness, seed):
    rng = Random(seed)
    rounds = 0
    while rounds < min(ROUNDS, ROUNDS_PER_SERVER):
        options = {"manoeuvre_pawns": 2, "cycles": 2}
        game = await Game.start(harness.grpc, rule_options=options, create={"seed": rounds})
        streams = {seat: await game.open_play_stream(seat) for seat in (A, B, C)}
        while waiting := (await game.get_update()).view.waiting:
            prompt = (await game.get_update(waiting[0])).prompt
            for _ in range(4):
                rounds += 1
                offer = {"seat": rng.choice((A, B, C)), "give": {"pieces": {"pp": 1}}}
                message = Action(offer=offer)
                mutate_message(rng.choice([message, message, message.offer.get]), rng, 1)
                assert_documented_result(
                    await capture_rpc_result(game.act(waiting[0], message, prompt_id=prompt.id)),
                    message,
                )
            if await game.get_state() == "running":
                stream = streams[rng.choice((A, B, C))]
                await stream.call.write(mutate_message(PlayRequest(), rng, 1).SerializeToString())
                assert get_refusal_reason(await stream.next("reply")) != "INTERNAL"
            legal = encode_action(decode_choices(prompt.choices).draw(rng))
            assert_documented_result(
                await capture_rpc_result(game.act(waiting[0], legal, prompt_id=prompt.id)), legal
            )
        record = await game.get_record()
        assert read_record(record.text, pack=FIXTURE).match.over
    await assert_store_readable(harness)
