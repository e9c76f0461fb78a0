"""The server's exceptions and error reasons."""

from enum import Enum, auto

from diktat_engine import DiktatError, Reason


class StartupError(DiktatError):
    """The server cannot start with the given configuration or store."""


class ServerReason(Enum):
    """The contract's error reasons other than rule violations, which are the engine's `Reason`."""

    INVALID_REQUEST = auto()
    INVALID_SETUP = auto()
    MATCH_NOT_FOUND = auto()
    PACK_NOT_FOUND = auto()
    BOT_NOT_FOUND = auto()
    CURSOR_AHEAD = auto()
    PLAYER_NOT_FOUND = auto()
    LADDER_NOT_FOUND = auto()
    NAME_TAKEN = auto()
    TOKEN_REQUIRED = auto()
    TOKEN_INVALID = auto()
    API_KEY_REQUIRED = auto()
    SEAT_ONLY = auto()
    HOST_ONLY = auto()
    TOKEN_IN_USE = auto()
    PLAYER_KEY_REQUIRED = auto()
    PLAYER_KEY_INVALID = auto()
    BANNED = auto()
    REGISTRATION_CLOSED = auto()
    INVITATION_REQUIRED = auto()
    OWNER_ONLY = auto()
    MEMBERS_ONLY = auto()
    NOT_STARTED = auto()
    ALREADY_STARTED = auto()
    NOT_OVER = auto()
    MATCH_FULL = auto()
    FACTION_TAKEN = auto()
    TOO_FEW_PLAYERS = auto()
    STALE_PROMPT = auto()
    SEAT_HELD_BY_BOT = auto()
    SEAT_GIVEN_UP = auto()
    QUOTA_SPENT = auto()
    LADDER_ENDED = auto()
    DROPPED_OUT = auto()
    REPLACED = auto()
    HINT_NOT_ALLOWED = auto()
    RATE_LIMITED = auto()
    LIMIT_REACHED = auto()
    OVERLOADED = auto()
    STORE_UNAVAILABLE = auto()
    SHUTTING_DOWN = auto()
    READER_TOO_SLOW = auto()
    MATCH_DAMAGED = auto()
    INTERNAL = auto()


class RpcError(Exception):
    """An error response to an RPC. It is the only exception whose message is sent to a caller."""

    delay_seconds: float = 0
    """How long to delay the error response, which throttles a caller that keeps failing."""

    def __init__(self, reason: ServerReason | Reason, message: str, /, **facts: object) -> None:
        super().__init__(message)
        self.reason = reason
        self.facts = {name: str(fact) for name, fact in facts.items()}


def make_invalid_request_error(field: str, message: str) -> RpcError:
    return RpcError(ServerReason.INVALID_REQUEST, message, field=field)


def make_match_not_found_error() -> RpcError:
    message = "There is no such match, or it needs an invitation."
    return RpcError(ServerReason.MATCH_NOT_FOUND, message)


def make_invalid_token_error() -> RpcError:
    return RpcError(ServerReason.TOKEN_INVALID, "This token is not valid for this match.")


def make_reload_required_error() -> RpcError:
    message = "The server must reload this match from its store. Retry."
    return RpcError(ServerReason.STORE_UNAVAILABLE, message)


def make_shutting_down_error() -> RpcError:
    return RpcError(ServerReason.SHUTTING_DOWN, "The server is stopping. Reconnect and retry.")


def sanitize_text(text: str, max_length: int = 64) -> str:
    """Truncate untrusted `text` to `max_length` and replace unprintable characters with "?"."""
    return "".join(
        [character if character.isprintable() else "?" for character in text[:max_length]]
    )
