"""Each client's bot after the server is restored from a backup."""

import threading

import pytest
from grpc import StatusCode

from tests.clients.programs import TIMEOUT_SECONDS
from tests.clients.relay import Relay
from tests.sdk.restores import RestoredMatch

pytestmark = pytest.mark.tools


@pytest.fixture
def match(tmp_path):
    with RestoredMatch(tmp_path) as match:
        yield match


def start_bot(start, language, address, ticket):
    return start(language, "bot", address, ticket.match_id, DIKTAT_SEAT_TOKEN=ticket.token)


def test_bot_resynchronizes_after_restore_and_finishes_match(start_program, language, match):
    bot = start_bot(start_program, language, match.proxy.address, match.ticket)
    match.restore_and_diverge(0)
    winners = match.play_to_end()
    assert bot.finish() == f"winners: {' '.join(winners)}"
    assert bot.output.count("the match has gone back") == 1


def test_action_for_prompt_lost_in_restore_is_not_resent(start_program, language, match):
    answered, restored = threading.Event(), threading.Event()

    def abort_after_restore(forward, context):
        answered.set()
        restored.wait(TIMEOUT_SECONDS)
        context.abort(StatusCode.UNAVAILABLE, "the server has stopped")

    match.back_up()
    match.table.talk("Lost.")
    match.play_until_bot_is_prompted()
    with Relay(match.server.address) as relay:
        relay.faults["Act"] = [abort_after_restore]
        bot = start_bot(start_program, language, relay.address, match.ticket)
        bot.wait_until(answered.is_set)
        match.restore()
        match.table.talk("Kept.")
        match.play_until_bot_is_prompted()
        restored.set()
        winners = match.play_to_end()
        assert bot.finish() == f"winners: {' '.join(winners)}"
    lost, *later = relay.requests("Act")
    assert lost.prompt_id == later[0].prompt_id
    assert lost.request_id not in [act.request_id for act in later]
