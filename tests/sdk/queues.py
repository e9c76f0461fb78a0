"""Helpers that find a queued player, and make the server free their seat."""

import time
from itertools import count

from diktat_client import MatchState, Presence
from tests.sdk.helpers import TIMEOUT_SECONDS
from tests.support.waiting import wait_until

time_limits = count(1000)
"""Unique time limits, which give each test its own queue."""


def wait_for_queue_lobby(client, time_limit):
    """Wait until a connected player is in the queue for `time_limit`, and return the lobby's id."""

    def find_lobby_ids():
        lobbies = client.list_matches(MatchState.LOBBY)
        return [match.id for match in lobbies if match.time_limit == time_limit and match.seats]

    (match_id,) = wait_until(find_lobby_ids, "a player in the queue")
    with client.open(match_id, presence=True) as table:
        while not (isinstance(item := table.next(TIMEOUT_SECONDS), Presence) and item.seats):
            assert item is not None
    return match_id


def replace_disconnected_player(client, proxy, match_id, time_limit):
    """Disconnect the queued player until a new join evicts them, and return the new ticket."""
    proxy.reject_connections()
    with client.open(match_id, presence=True) as table:
        while table.next(TIMEOUT_SECONDS) != Presence(()):
            pass
    time.sleep(3.1)  # The server evicts a player after 3 s without a connection.
    ticket = client.join_queue(seats=2, time_limit=time_limit, max_wait=TIMEOUT_SECONDS)
    assert len(client.get_match(ticket).seats) == 1
    proxy.accept_connections()
    return ticket
