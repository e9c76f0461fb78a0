"""Each client over a network that loses replies, cuts streams, or stalls."""

import time
from collections import Counter
from itertools import islice

import pytest
from grpc import StatusCode

from diktat.v1 import match_pb2, play_pb2
from diktat_client import Client, Presence, Talked, Update
from tests.clients.programs import iter_items
from tests.support.proxy import Proxy
from tests.support.servers import ServerProcess
from tests.support.waiting import wait_until

pytestmark = pytest.mark.tools

SHORT_RULES = {"cycles": 1}


def make_lost_response_fault(status):
    def inject_fault(forward, context):
        forward()
        context.abort(status, "the reply was lost")

    return inject_fault


def test_lost_response_is_retried_idempotently(start_program, language, client, relay):
    relay.faults["CreateMatch"] = [make_lost_response_fault(StatusCode.UNAVAILABLE)]
    relay.faults["JoinMatch"] = [make_lost_response_fault(StatusCode.DEADLINE_EXCEEDED)]
    relay.faults["Act"] = [
        make_lost_response_fault(StatusCode.CANCELLED),
        make_lost_response_fault(StatusCode.INTERNAL),
    ]
    existing_match_ids = {match.id for match in client.list_matches()}
    assert start_program(language, "bot", relay.address).finish().startswith("winners: ")

    [match] = [match for match in client.list_matches() if match.id not in existing_match_ids]
    assert [seat.house_bot is None for seat in match.seats] == [False, False, True]
    (create, create_again), (join, join_again) = map(relay.requests, ("CreateMatch", "JoinMatch"))
    assert (create, join) == (create_again, join_again)
    assert len({create.host_token, join.seat_token, ""}) == 3
    acts = relay.requests("Act")
    assert acts[0] == acts[1] == acts[2]
    assert set(Counter(act.request_id for act in acts[2:]).values()) == {1}
    for call in relay.calls[2:]:
        assert call.metadata["diktat-match"] == match.id
        if call.method != "JoinMatch":
            assert call.metadata["authorization"] == f"Bearer {join.seat_token}"


def test_timed_out_call_is_retried_on_new_connection(start_program, language, client, relay):
    def withhold_response(forward, context):
        response = forward()
        wait_until(lambda: not context.is_active(), "the client to give up")
        return response

    relay.faults["JoinMatch"] = [withhold_response]
    lobby = client.create_match()
    with Proxy(relay.address) as proxy:
        probe = start_program(language, "probe", "hasty", proxy.address, lobby.match_id, "polisec")
        assert probe.finish() == "done"
        assert proxy.accepted >= 2
    assert [seat.seat for seat in client.get_match(lobby).seats] == ["polisec"]


def test_stream_resumes_after_any_status(start_program, language, client, relay):
    def make_truncation_fault(update_count, status):
        def inject_fault(forward, context):
            full_response = play_pb2.WatchResponse.FromString(b"".join(forward()))
            full_response.items[0].opened.match.state = match_pb2.MATCH_STATE_RUNNING
            yield play_pb2.WatchResponse(
                items=full_response.items[: 1 + update_count]
            ).SerializeToString()
            if status is not StatusCode.OK:
                context.abort(status, "the stream was cut")

        return inject_fault

    lobby = client.create_match(seats=2, bots=["random", "random"])
    with client.open(lobby) as table:
        list(table)
    statuses = (StatusCode.UNAVAILABLE, StatusCode.CANCELLED, StatusCode.OK)
    relay.faults["Watch"] = [make_truncation_fault(3, status) for status in statuses]
    probe = start_program(language, "probe", "watch", relay.address, lobby.match_id, 1)

    assert probe.finish() == "done"
    assert [request.after_cursor for request in relay.requests("Watch")] == [1, 4, 7, 10]
    cursors = [int(word) for word in probe.output.split() if word.isdigit()]
    assert cursors == list(range(2, table.cursor + 1))


def test_stream_that_fails_after_opening_backs_off_exponentially(
    start_program, language, client, relay
):
    times = []

    def abort_after_opening(forward, context):
        times.append(time.monotonic())
        call = forward()
        yield next(call)
        call.cancel()
        context.abort(StatusCode.UNAVAILABLE, "the stream was cut")

    relay.faults["Watch"] = [abort_after_opening] * 6
    probe = start_program(
        language, "probe", "watch", relay.address, client.create_match().match_id, 0
    )
    probe.wait_until(lambda: len(times) == 6)
    assert times[-1] - times[0] >= 0.05 + 0.1 + 0.2 + 0.4 + 0.8


def test_bot_retries_until_stream_limit_clears(start_program, language, tmp_path):
    with (
        ServerProcess(tmp_path / "diktat.db", "--limit", "seat_streams=1") as server,
        Client(server.address) as client,
    ):
        ticket = client.join(client.create_match(seats=2, bots=["random"], rules=SHORT_RULES))
        with client.open(ticket):
            bot = start_program(
                language, "bot", server.address, ticket.match_id, DIKTAT_SEAT_TOKEN=ticket.token
            )
            bot.wait_for("retrying: Too many streams")
        assert bot.finish().startswith("winners: ")


def test_typescript_preserves_call_order_under_rate_limit(start_program, client, server):
    """Only TypeScript is tested: in the other SDKs calls block, so the caller orders them."""
    lobby = client.create_match(seats=2)
    ticket, _ = client.join(lobby), client.join(lobby)
    probe = start_program(
        "typescript", "probe", "chat", server.address, lobby.match_id, ticket.token
    )
    assert probe.finish() == "done"
    with client.open(lobby) as table:
        messages = (
            e.text for u in iter_items(table, Update) for e in u.events if isinstance(e, Talked)
        )
        assert list(islice(messages, 40)) == [str(line) for line in range(40)]


@pytest.fixture(scope="module")
def fast_heartbeat_server(tmp_path_factory):
    store = tmp_path_factory.mktemp("beat") / "diktat.db"
    with ServerProcess(store, "--heartbeat", "0.5") as server:
        yield server


def test_stalled_connection_is_detected_and_replaced(
    start_program, language, fast_heartbeat_server
):
    with (
        Client(fast_heartbeat_server.address) as client,
        Proxy(fast_heartbeat_server.address) as proxy,
    ):
        lobby = client.create_match(seats=2, rules=SHORT_RULES)
        with client.open(lobby, presence=True) as table:
            bot = start_program(language, "bot", proxy.address, lobby.match_id)
            next(presence for presence in iter_items(table, Presence) if presence.seats)
        proxy.stall()
        client.add_bot(lobby, "random")
        assert bot.finish().startswith("winners: ")
        assert "retrying: no heartbeat" in bot.output
        assert proxy.accepted >= 2
