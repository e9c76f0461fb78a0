"""Sample writes for store tests, and a recorder of a store's callbacks."""

import asyncio

from diktat_server.store.base import Listing, NewMatch, State
from diktat_server.store.queues import list_queue_lobbies

LOBBY = Listing(State.LOBBY, b"\x00lobby\xff")
RUNNING = Listing(State.RUNNING, b"running")
MAX_PAGE_KEY = (2**62, "")
UNLIMITED = 1_000_000


def build_finished_listing(ended_at):
    return Listing(State.FINISHED, b"finished", ended_at)


def build_new_match(id, listing=LOBBY, **fields):
    defaults = {"entry": "first", "listed": True, "created_at": 1, "due_at": None, "owner": "ann"}
    return NewMatch(id=id, listing=listing, **defaults | fields)


async def create_matches(store, *ids, **fields):
    await asyncio.gather(*[store.create(build_new_match(id, **fields), UNLIMITED) for id in ids])


async def find_queue_lobby(store, queue):
    """Return the id of the oldest open lobby of `queue`, or `None`."""
    return next((row.id for row in (await list_queue_lobbies(store, queue)).rows), None)


async def gather_error_types(*writes):
    """Run `writes` concurrently, and return each one's exception type or `None`."""
    results = await asyncio.gather(*writes, return_exceptions=True)
    return [type(result) if isinstance(result, Exception) else None for result in results]


async def get_nonzero_counts(store):
    return {
        str(state): matches for state, matches in (await store.count_matches()).items() if matches
    }


class Recorder:
    """A store's `Monitor` and `Listener`."""

    def __init__(self):
        self.batches = []
        self.failures = []
        self.lengths = {}
        self.seats = {}

    def on_commit(self, write_count, seconds):
        self.batches.append(write_count)

    def on_failure(self, error):
        self.failures.append(str(error))

    def on_log_append(self, match_id, length):
        self.lengths[match_id] = length

    def on_seats_connected(self, match_id, replica, seats):
        self.seats[match_id] = list(seats)
