"""Runs pairs of matches that differ in one secret, and checks that no output reveals it."""

import asyncio
import itertools
from typing import NamedTuple

import pytest

from diktat_server.match.identifiers import generate_id
from diktat_server.players import directory
from tests.server.games import (
    FACTIONS,
    MOVES_UNTIL_BID,
    SHORT_GAME_RULES,
    A,
    B,
    C,
    Game,
    build_action,
    generate_token,
)
from tests.server.harness import ADMIN_TOKEN
from tests.server.rpc_requests import RPC_SPECS, build_valid_request, call_rpc, supports_rpc
from tests.support.ports import METHODS, RpcFailure, assert_rpc_error, capture_rpc_result
from tests.support.servers import ANY_PORT

# These RPCs have random output or end the secrecy, regardless of the match's state.
EXCLUDED_RPCS = {"JoinQueue", "AbortMatch", "DeleteMatch"}
DESTRUCTIVE_RPCS = ("Resign", "HandSeatToBot", "ReplacePlayerKey", "DeletePlayer")
# These RPCs report load to the admin, as the metrics do, and nothing to other callers.
ADMIN_USAGE_RPCS = {"GetStatus", "ListCallers"}
MOVES_UNTIL_SEND = f"{A} first {B}; {B} send harbour"


class ScenarioPair(NamedTuple):
    """Each script is lines of a record, or `SEAT whisper SEAT TEXT`, or `wait SECONDS`."""

    one: str
    other: str
    uninformed_seats: tuple = (A, C)
    decks: tuple = ([1, 2, 3], [1, 2, 3])


SCENARIO_PAIRS = {
    "the deck": ScenarioPair(
        f"{MOVES_UNTIL_SEND} E", f"{MOVES_UNTIL_SEND} E", (A, B, C), ([1, 2, 3, 4], [1, 2, 9, 5])
    ),
    "a card that was spied": ScenarioPair(
        *[f"{A} first {B}; {B} spy card"] * 2, decks=([], [1, 2, 9])
    ),
    "a stack's order": ScenarioPair(
        f"{MOVES_UNTIL_SEND} GEC; {C} extend", f"{MOVES_UNTIL_SEND} CEG; {C} extend"
    ),
    "a stack's agents": ScenarioPair(f"{MOVES_UNTIL_SEND} GG", f"{MOVES_UNTIL_SEND} EC"),
    "a hand": ScenarioPair(
        f"{A} first {B}; {B} extend guard", f"{A} first {B}; {B} extend citizen"
    ),
    "a bid": ScenarioPair(f"{MOVES_UNTIL_BID}; {B} bid 0", f"{MOVES_UNTIL_BID}; {B} bid 3"),
    "whispers": ScenarioPair(
        f"wait 1; {A} first {A}; wait 1",
        f"wait 1; {f'{B} whisper {C} psst; ' * 40}{A} first {A}; wait 1; {C} whisper {B} yes",
        (A,),
    ),
    "offers": ScenarioPair(
        f"wait 1; {A} first {A}; {B} offer {A} give pp:1 get nothing",
        f"wait 1; {B} offer {C} give pp:1 get guard:1; {C} decline {B}; {A} first {A}; "
        f"{B} offer {C} give pp:2 get nothing; {B} offer {A} give pp:1 get nothing",
        (A,),
    ),
}


async def collect_uninformed_observations(harness, port, scenarios, scenario_index):
    """Run one scenario, and return all output visible to viewers who lack the secret."""
    settings = {
        "rule_options": SHORT_GAME_RULES,
        "time_limit": {"seconds": 60},
        "bot_pace": {"seconds": 5},
    }
    create = {"host_token": "t" * 32, "deck": {"cards": scenarios.decks[scenario_index]}}
    game = await Game.create_lobby(port, start_when_full=True, create=create, **settings)
    for seat in (A, B, C):
        await harness.grpc.call("RegisterPlayer", name=seat, key=f"{seat}-key-" * 3)
        await game.join(seat, f"{seat}-key-" * 3, seat_token=seat * 5)
    viewers = ("", "host", *scenarios.uninformed_seats)
    feeds = [await game.watch(viewer) for viewer in viewers]
    for line in scenarios[scenario_index].split(";"):
        match line.split():
            case ["wait", seconds]:
                await harness.advance_time(int(seconds))
            case [seat, "whisper", to, text]:
                await game.say(seat, text, to=to)
            case _:
                await game.play(line)

    observations = []
    for viewer, feed in zip(viewers, feeds, strict=True):
        await feed.read_through_cursor((await game.get_update(viewer)).cursor)
        observations.append(
            [item.SerializeToString() for item in feed.items if not item.HasField("heartbeat")]
        )
        observations.append((await assert_rpc_error(game.watch(viewer, after_cursor=999))).args)
        response = await game.call("Poll", viewer, after_cursor=1, max_wait={})
        assert response.text.happened
        observations.append(response.SerializeToString())
        for text in ("send harbour 9 guards", f"accept {B} 9", f"decline {C}", "take", "bid 99"):
            text_call = game.call("Act", viewer, text=text, prompt_id=response.update.prompt.id)
            observations.append((await assert_rpc_error(text_call)).args)
    for name in sorted(METHODS, key=lambda name: name in DESTRUCTIVE_RPCS):
        keys = [f"{seat}-key-" * 3 for seat in scenarios.uninformed_seats]
        for token in [*map(game.get_token, viewers), *keys, ADMIN_TOKEN]:
            counts = name in ADMIN_USAGE_RPCS and token == ADMIN_TOKEN
            if supports_rpc(port, name) and name not in EXCLUDED_RPCS and not counts:
                result = await call_rpc(port, name, build_valid_request(name, game.id), token)
                if name == "GetServerInfo":
                    result = result.partition(b"search")[0]  # The ports follow.
                observations.append(
                    (name, token, result.args if isinstance(result, RpcFailure) else result)
                )
    return observations


@pytest.fixture
def reset_id_generator(monkeypatch):
    """Return a function that resets the id sequence, so that both scenarios get the same ids."""

    def reset():
        numbers = itertools.count()
        monkeypatch.setattr(directory, "generate_id", lambda: generate_id(str(next(numbers))))

    return reset


@pytest.mark.parametrize(
    ("secret", "port"), [*[(s, "grpc") for s in SCENARIO_PAIRS], ("whispers", "web")]
)
async def test_streams_responses_and_errors_do_not_depend_on_a_secret(
    start_server, reset_id_generator, secret, port
):
    assert EXCLUDED_RPCS < RPC_SPECS.keys() == METHODS.keys()
    observations = []
    for scenario_index in (0, 1):
        reset_id_generator()
        harness = await start_server(web=ANY_PORT if port == "web" else None)
        observations.append(
            await collect_uninformed_observations(
                harness, getattr(harness, port), SCENARIO_PAIRS[secret], scenario_index
            )
        )
    for one, other in zip(*observations, strict=True):
        assert one == other


async def test_scenario_pairs_differ_for_an_informed_seat(start_server, reset_id_generator):
    scenarios, observations = SCENARIO_PAIRS["a bid"]._replace(uninformed_seats=(B,)), []
    for scenario_index in (0, 1):
        reset_id_generator()
        harness = await start_server()
        observations.append(
            await collect_uninformed_observations(harness, harness.grpc, scenarios, scenario_index)
        )
    assert observations[0] != observations[1]


async def test_whispers_change_no_list_and_no_page_token(harness):
    games = [await Game.start(harness.grpc) for _ in range(3)]
    before = await harness.grpc.call("ListMatches", page_size=2)
    await harness.advance_time(1)
    for game in games[:2]:
        await game.say(B, "psst", to=C)
        await game.act(B, f"offer {C} give pp:1 get nothing")
    assert await harness.grpc.call("ListMatches", page_size=2) == before


async def test_decks_are_random_unless_chosen_and_chosen_deck_is_reported(harness):
    async def draw_track(**create):
        game = await Game.start(
            harness.grpc, rule_options={"cycles": 1, "face_up_cards": 20}, **create
        )
        return tuple((await game.get_update()).view.track), (await game.get_info()).chosen_deck

    token = {"host_token": generate_token()}
    first = [
        await draw_track(create=token),
        await draw_track(),
        await draw_track(create={"seed": 0}),
    ]
    await harness.stop()
    harness.path.unlink()
    await harness.start()
    second = [
        await draw_track(create=token),
        await draw_track(),
        await draw_track(create={"seed": 0}),
    ]
    assert [chosen for _, chosen in first] == [False, False, True]
    assert first[2] == second[2]
    assert len({*first, *second}) == 5


async def test_deck_seed_does_not_seed_the_house_bots(harness):
    bots = dict.fromkeys(FACTIONS[:3], "random")
    records = []
    for _ in range(2):
        game = await Game.start(harness.grpc, (), bots=bots, create={"seed": 1})
        await (await game.watch()).read_to_end()
        records.append(await game.get_recorded_actions())
        await harness.restart()
    assert records[0] != records[1]


async def test_no_secret_reaches_a_debug_log_a_metric_or_the_wrong_part_of_the_store(start_server):
    key, wrong = generate_token(), generate_token()
    harness = await start_server(metrics=ANY_PORT, web=ANY_PORT, api_keys=[key])
    secrets, errors = [key, wrong, ADMIN_TOKEN], []
    for port in (harness.grpc, harness.web):
        game = await Game.start(
            port,
            unlisted=True,
            rule_options=SHORT_GAME_RULES,
            metadata={"diktat-api-key": key},
            create={"seed": 987654321},
        )
        await game.say(A, "WHISPERED", to=B)
        await game.act(B, f"offer {C} give nothing get pp:777777")
        await game.play(f"{A} first {A}; {A} send harbour CGEC")
        errors.append(await assert_rpc_error(game.act(B, "send harbour EEEEEEGGC")))
        errors.append(await assert_rpc_error(game.say(A, "WHISPERED\a", to=B)))
        errors.append(await assert_rpc_error(game.join(seat_token=f"{wrong}!")))
        for name in METHODS:
            if supports_rpc(port, name):
                errors.append(await call_rpc(port, name, build_valid_request(name, game.id), wrong))
        await harness.call_admin("InspectMatch", match_id=game.id)
        secrets += [game.host, *game.tokens.values()]
    metrics = (await harness.fetch_metrics_page("/metrics")).body.decode()

    response = f"{harness.get_logs()} {metrics} {errors}"
    assert '"action"' in response.replace("'", '"')
    for secret in [*secrets, game.invitation, "WHISPERED", "CGEC", "EEGGC", "777777,", "987654321"]:
        assert secret not in response
    assert game.id not in metrics
    assert not {"Talk", "offer"} & {
        value
        for line in harness.get_logs()
        if "reason" not in line
        for value in map(str, line.values())
    }
    await harness.stop()
    stored = await asyncio.to_thread(harness.path.read_bytes)
    assert b"WHISPERED" in stored
    assert not [secret for secret in secrets if secret.encode() in stored]


async def test_log_lines_carry_the_match_seat_request_id_and_traceparent(
    start_server_per_transport,
):
    harness = await start_server_per_transport()
    game = await Game.start(harness.port)
    trace = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"

    async def act(notation, traceparent, **fields):
        metadata = {"traceparent": traceparent}
        fields = {"match_id": game.id, "action": build_action(notation), **fields}
        await capture_rpc_result(harness.port.call("Act", game.tokens[A], metadata, **fields))
        return harness.get_logs()[-1]

    expected = {"match": game.id, "seat": A, "method": "Act", "traceparent": trace}
    line = await act(f"first {A}", trace, prompt_id=1, request_id="r1")
    assert line.items() >= {**expected, "event": "action", "request_id": "r1"}.items()
    line = await act("extend", trace, prompt_id=9, request_id="\x1b[2J\n")
    assert line.items() >= {**expected, "event": "call refused", "request_id": "?[2J?"}.items()
    assert "traceparent" not in await act("extend", "anything else", prompt_id=2)
