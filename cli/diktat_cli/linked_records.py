"""Fetches the record that a link names, as a league's member where that is required."""

import os

from diktat_cli.connection import ClientOptions, connect
from diktat_cli.keys import SavedKeys
from diktat_client import DEFAULT_SERVER, ErrorReason, Link, Record, Refused
from diktat_engine import DiktatError

_NEXT_KEY_REASONS = (ErrorReason.MEMBERS_ONLY, ErrorReason.PLAYER_KEY_INVALID, ErrorReason.BANNED)


def fetch_record(link_text: str, ca: str | None, key: str | None) -> Record:
    """Fetch with `key`. If it is `None`, try anonymously and then with each key for that server."""
    link = Link.parse(link_text)
    options = ClientOptions(
        server=link.server, tls=link.tls, ca=ca if link.tls else None, api_key=None
    )
    errors = []
    for candidate in [key] if key else [None, *_list_server_keys(options)]:
        try:
            with connect(options, candidate) as client:
                return client.get_record(link)
        except Refused as error:
            if key or error.reason not in _NEXT_KEY_REASONS:
                raise
            errors.append(error)
    if errors[0].reason is ErrorReason.MEMBERS_ONLY:
        raise DiktatError(f"{errors[0]} Give it with --key.")
    raise errors[0]


def _list_server_keys(options: ClientOptions) -> list[str]:
    """Return the user's keys for this server only, since a link can name anybody's server."""
    saved_keys = SavedKeys(options)
    keys = [player.key for player in saved_keys.list_players()]
    configured_server = os.environ.get("DIKTAT_SERVER", "").strip() or DEFAULT_SERVER
    if SavedKeys({**options, "server": configured_server}).server == saved_keys.server:
        keys.insert(0, os.environ.get("DIKTAT_PLAYER_KEY", "").strip())
    return [key for key in keys if key]
