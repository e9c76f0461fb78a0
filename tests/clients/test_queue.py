"""Each client's queue helper leaves when stopped, and rejoins after losing its seat."""

import pytest

from tests.clients.programs import TIMEOUT_SECONDS
from tests.clients.projects import LANGUAGES
from tests.sdk.helpers import default_bot
from tests.sdk.queues import replace_disconnected_player, time_limits, wait_for_queue_lobby
from tests.support.proxy import Proxy

pytestmark = pytest.mark.tools

# A TypeScript client has nothing to close.
STOP_CASES = [(language, stop) for language in LANGUAGES for stop in ("stop", "sigterm")]
STOP_CASES += [("go", "close"), ("java", "close")]


@pytest.mark.parametrize(("name", "stop"), STOP_CASES)
def test_stopped_bot_leaves_queue(start_program, client, relay, name, stop):
    time_limit = next(time_limits)
    probe = start_program(name, "probe", "queue", relay.address, time_limit, stop)
    match_id = wait_for_queue_lobby(client, time_limit)
    if stop == "sigterm":
        probe.process.terminate()
    else:
        probe.send_line()
    probe.process.wait(TIMEOUT_SECONDS)
    assert relay.requests("LeaveMatch"), probe.output
    assert len(relay.requests("JoinQueue")) == 1
    assert client.get_match(match_id).seats == ()


def test_bot_removed_during_outage_rejoins_queue(start_program, language, client, server):
    time_limit = next(time_limits)
    with Proxy(server.address) as proxy:
        probe = start_program(language, "probe", "queue", proxy.address, time_limit, "wait")
        match_id = wait_for_queue_lobby(client, time_limit)
        result = client.play(
            replace_disconnected_player(client, proxy, match_id, time_limit), default_bot
        )
        assert [seat.house_bot for seat in result.match.seats] == [None, None]
        assert probe.finish() == "done"
