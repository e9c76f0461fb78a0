"""Each client's ladder runner, at a real ladder."""

import re
import secrets
import signal
import time

import pytest
from grpc import StatusCode

from diktat.v1.ladder_pb2 import EnterLadderResponse
from tests.clients.leagues import League
from tests.clients.programs import TIMEOUT_SECONDS
from tests.clients.projects import LANGUAGES
from tests.clients.relay import Relay, fail_unavailable
from tests.server.players.player_clients import SHORT_PACK
from tests.support.servers import ServerProcess

pytestmark = pytest.mark.tools

ADMIN_TOKEN = "an-admin-token-for-the-tests-of-the-clients"
BOT_NAMES = {"typescript": "My TypeScript bot", "go": "My Go bot", "java": "My Java bot"}
FAILED_PRECONDITION = StatusCode.FAILED_PRECONDITION.value[0]


@pytest.fixture
def league(server):
    with League(server.address) as league:
        yield league


def test_readme_ladder_bots_survive_sigkill_and_stop_gracefully(start_program, tmp_path):
    with (
        ServerProcess(tmp_path / "diktat.db", "--admin-token", ADMIN_TOKEN) as server,
        League(server.address, ADMIN_TOKEN, table_size=4) as league,
        Relay(server.address, threads=40) as relay,
    ):
        arguments = (relay.address, league.id, 0)
        bots = {
            name: start_program(
                language, "ladder", *arguments, DIKTAT_PLAYER_KEY=secrets.token_hex(24)
            )
            for language, name in BOT_NAMES.items()
        }
        # No match can start without the test's player, or end until that player acts.
        tickets_before_restart = league.tickets(2)
        server.restart()
        results = [league.play_out(ticket) for ticket in tickets_before_restart]
        tickets_after_restart = league.tickets(2)
        for bot in bots.values():
            bot.process.terminate()
        bot.wait_until(lambda: len(relay.requests("LeaveLadder")) >= len(bots))
        results += [league.play_out(ticket) for ticket in tickets_after_restart]

        assert [result.rated for result in results] == [True] * 4
        assert not any(seat.forfeited for result in results for seat in result.seats)
        for name, bot in bots.items():
            bot.finish(128 + signal.SIGTERM if name == BOT_NAMES["java"] else 0)
            places = [(r.match_id, s.place) for r in results for s in r.seats if s.name == name]
            assert len(places) == 4
            expected = [f"match {match_id}: place {place}" for match_id, place in places]
            assert sorted(re.findall("match .*", bot.output)) == sorted(expected)


def test_ladder_entry_retries_past_retry_timeout_until_replaced(
    start_program, language, league, relay
):
    cursors, responses = [], []

    def record_responses(forward, context):
        for data in forward():
            responses.append(data)
            yield data

    def abort_after_ticket(forward, context):
        call = forward()
        for data in call:
            yield data
            if (item := EnterLadderResponse.FromString(data)).HasField("ticket"):
                cursors.append(item.cursor)
                call.cancel()
                context.abort(StatusCode.UNAVAILABLE, "the stream was cut")

    # Five failures exceed the probe's retry timeout. The ticket is then redelivered.
    relay.faults["EnterLadder"] = [
        abort_after_ticket,
        *[fail_unavailable] * 4,
        abort_after_ticket,
        record_responses,
    ]
    key = league.new_key()
    probe = start_program(language, "probe", "ladder", relay.address, league.id, key, AT_ONCE="1")
    league.tickets(1)
    probe.wait_until(lambda: responses)
    league.tickets(1, key)

    assert probe.finish() == f"{FAILED_PRECONDITION} REPLACED false"
    assert probe.output.count("new bot") == 1
    assert not relay.requests("LeaveLadder")
    requests = relay.requests("EnterLadder")
    assert [request.after_cursor for request in requests] == ["", *[cursors[0]] * 5, cursors[1]]
    assert len({"", *(request.request_id for request in requests)}) == 2


def test_bot_failure_ends_entry_after_other_match_finishes(start_program, language, league, relay):
    probe = start_program(
        language, "probe", "ladder", relay.address, league.id, league.new_key(), AT_ONCE="2"
    )
    [first] = league.tickets(1)
    probe.wait_for("new bot")
    league.tickets(2)
    probe.wait_until(lambda: relay.requests("LeaveLadder"))
    league.play_out(first)

    assert probe.process.wait(TIMEOUT_SECONDS) != 0
    assert re.findall("result .*", probe.output) == [f"result {first.match.id}"]
    assert "failed on purpose" in probe.output


def test_bots_that_forfeit_by_timeout_report_result_and_drop_out(start_program, server, relay):
    longer_pack = SHORT_PACK.replace("cycles = 1\nmanoeuvre_pawns = 1", "cycles = 2")
    fields = {"pack_toml": longer_pack, "max_wait": {}, "time_limit": {"seconds": 1}}

    def get_finished_match_ids():
        return {result.match_id for result in league.results()}

    def forward_after_match_ends(forward, context):
        match_id = dict(context.invocation_metadata())["diktat-match"]
        while context.is_active() and match_id not in get_finished_match_ids():
            time.sleep(0.25)
        return forward()

    relay.faults["Watch"] = [forward_after_match_ends] * 100
    with League(server.address, **fields) as league:
        probes = [
            start_program(
                language, "probe", "ladder", relay.address, league.id, league.new_key(), AT_ONCE="1"
            )
            for language in LANGUAGES
        ]
        for probe in probes:
            assert probe.finish() == f"{FAILED_PRECONDITION} DROPPED_OUT false"
            [match_id] = re.findall("result (.*)", probe.output)
            assert match_id in get_finished_match_ids()
