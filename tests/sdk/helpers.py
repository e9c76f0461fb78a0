"""Shared helpers for the SDK's tests."""

from diktat_client import Update
from diktat_engine.records import read_record
from tests.support.waiting import wait_until_async

TIMEOUT_SECONDS = 60
SHORT_RULES = {"cycles": 1, "manoeuvre_pawns": 2}
"""Rule options for a game of a dozen actions."""


def default_bot(view, choices):
    return choices.default_action


async def start_match(client, seats=2, **settings):
    """Create and fill a match, and return its tickets."""
    lobby = await client.create_match(seats=seats, **{"rules": SHORT_RULES, **settings})
    return [await client.join(lobby) for _ in range(seats - len(settings.get("bots", ())))]


async def wait_for_prompt(tables):
    """Wait until one of `tables` has a prompt, and return that table."""
    await wait_until_async(lambda: any(table.prompt for table in tables))
    return next(table for table in tables if table.prompt)


async def wait_for_item(table, kind):
    while not isinstance(item := await table.next(TIMEOUT_SECONDS), kind):
        assert item is not None
    return item


async def wait_for_event(table, kind):
    while True:
        for event in (await wait_for_item(table, Update)).events:
            if isinstance(event, kind):
                return event


async def get_recorded_actions(client, match):
    """Return the `(seat, action)` pairs of a match's record."""
    return list(read_record((await client.get_record(match)).text).actions)
