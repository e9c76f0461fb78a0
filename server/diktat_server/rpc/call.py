"""The transport-independent context of one call: its credentials, caller and match."""

import re
from collections.abc import Mapping
from typing import Final

from diktat_server.errors import sanitize_text
from diktat_server.match.identifiers import derive_account_id, derive_seed, hash_secret
from diktat_server.players.token_cache import Grant

_TRACEPARENT_PATTERN: Final = re.compile(r"[0-9a-f]{2}-[0-9a-f]{32}-[0-9a-f]{16}-[0-9a-f]{2}")


def _parse_bearer_token(metadata: Mapping[str, str]) -> str:
    """Return the bearer or bare token in `authorization`, or "" for a scheme such as Basic."""
    scheme, space, token = metadata.get("authorization", "").strip().partition(" ")
    if not space:
        return scheme
    return token.lstrip() if scheme.lower() == "bearer" else ""


class Call:
    """The context of one call. It holds only hashes of secrets, and its seeds are never stored."""

    __slots__ = (
        "address",
        "anonymous",
        "api_key",
        "caller",
        "forwarded_for",
        "grant",
        "json",
        "key_seed",
        "match_id",
        "method",
        "occupant_id",
        "peer",
        "player_key",
        "request_id",
        "seat",
        "session",
        "token",
        "token_seed",
        "traceparent",
    )

    def __init__(self, method: str, metadata: Mapping[str, str], peer: str) -> None:
        self.method = method
        self.peer = peer
        self.forwarded_for = metadata.get("x-forwarded-for", "")
        self.traceparent = metadata.get("traceparent", "")
        token = metadata.get("diktat-token", "").strip() or _parse_bearer_token(metadata)
        self.token = hash_secret(token) if token else ""
        self.token_seed = derive_seed(token) if token else ""
        api_key = metadata.get("diktat-api-key", "").strip()
        self.api_key = hash_secret(api_key) if api_key else ""
        player_key = metadata.get("diktat-player-key", "").strip()
        self.player_key = hash_secret(player_key) if player_key else ""
        self.key_seed = derive_seed(player_key) if player_key else ""
        session = metadata.get("diktat-session", "").strip()
        self.session = hash_secret(session) if session else ""
        self.json = "json" in metadata.get("content-type", "").lower()
        # Set during admission and authentication.
        self.address = ""
        self.caller = ""
        self.anonymous = False
        self.match_id = ""
        self.seat = ""
        self.occupant_id = ""
        """`Occupant.token` of the caller's seat, whichever of the seat's tokens the call has."""
        self.grant: Grant | None = None
        """Set if the token is a named player's."""
        self.request_id = ""

    @property
    def account(self) -> str:
        """The bucket key for the work of the caller's matches, or "" if it is not anonymous."""
        return derive_account_id(self.caller) if self.anonymous else ""

    def get_log_fields(self) -> dict[str, str]:
        fields = {
            "method": self.method,
            "match": self.match_id,
            "seat": self.seat,
            "request_id": sanitize_text(self.request_id),
            "traceparent": self.traceparent
            if _TRACEPARENT_PATTERN.fullmatch(self.traceparent)
            else "",
        }
        return {name: value for name, value in fields.items() if value}
