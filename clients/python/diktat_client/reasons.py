"""Why a server refuses, name for name as in `errors.proto`, which explains each."""

from enum import StrEnum
from typing import Final

from grpc import StatusCode


class ErrorReason(StrEnum):
    """`UNSPECIFIED` stands for no reason, as when nothing answered, or one newer than this SDK."""

    UNSPECIFIED = "UNSPECIFIED"
    GAME_OVER = "GAME_OVER"
    NOT_YOUR_CHOICE = "NOT_YOUR_CHOICE"
    WRONG_ACTION = "WRONG_ACTION"
    MALFORMED_ACTION = "MALFORMED_ACTION"
    UNKNOWN_SEAT = "UNKNOWN_SEAT"
    UNKNOWN_SECTOR = "UNKNOWN_SECTOR"
    SECTOR_CLOSED = "SECTOR_CLOSED"
    SECTOR_FULL = "SECTOR_FULL"
    SECTOR_EMPTY = "SECTOR_EMPTY"
    EMPTY_TEAM = "EMPTY_TEAM"
    NOT_ENOUGH_PIECES = "NOT_ENOUGH_PIECES"
    NO_SUCH_AGENT = "NO_SUCH_AGENT"
    OWN_AGENT = "OWN_AGENT"
    ELEMENT_NOT_OWNED = "ELEMENT_NOT_OWNED"
    NO_SUCH_ABILITY = "NO_SUCH_ABILITY"
    ABILITY_USED = "ABILITY_USED"
    NO_SUCH_TROPHY = "NO_SUCH_TROPHY"
    NO_FREE_SLOT = "NO_FREE_SLOT"
    NEEDLESS_CLEARING = "NEEDLESS_CLEARING"
    NOT_ADMINISTRATOR = "NOT_ADMINISTRATOR"
    TRADING_OFF = "TRADING_OFF"
    OFFER_TO_SELF = "OFFER_TO_SELF"
    EMPTY_OFFER = "EMPTY_OFFER"
    NO_SUCH_OFFER = "NO_SUCH_OFFER"
    OFFER_REPLACED = "OFFER_REPLACED"
    CONDITION_NOT_MET = "CONDITION_NOT_MET"
    NO_SUCH_OPTION = "NO_SUCH_OPTION"
    INVALID_REQUEST = "INVALID_REQUEST"
    INVALID_SETUP = "INVALID_SETUP"
    MATCH_NOT_FOUND = "MATCH_NOT_FOUND"
    PACK_NOT_FOUND = "PACK_NOT_FOUND"
    BOT_NOT_FOUND = "BOT_NOT_FOUND"
    CURSOR_AHEAD = "CURSOR_AHEAD"
    PLAYER_NOT_FOUND = "PLAYER_NOT_FOUND"
    LADDER_NOT_FOUND = "LADDER_NOT_FOUND"
    NAME_TAKEN = "NAME_TAKEN"
    TOKEN_REQUIRED = "TOKEN_REQUIRED"
    TOKEN_INVALID = "TOKEN_INVALID"
    API_KEY_REQUIRED = "API_KEY_REQUIRED"
    SEAT_ONLY = "SEAT_ONLY"
    HOST_ONLY = "HOST_ONLY"
    TOKEN_IN_USE = "TOKEN_IN_USE"
    PLAYER_KEY_REQUIRED = "PLAYER_KEY_REQUIRED"
    PLAYER_KEY_INVALID = "PLAYER_KEY_INVALID"
    BANNED = "BANNED"
    REGISTRATION_CLOSED = "REGISTRATION_CLOSED"
    INVITATION_REQUIRED = "INVITATION_REQUIRED"
    OWNER_ONLY = "OWNER_ONLY"
    MEMBERS_ONLY = "MEMBERS_ONLY"
    NOT_STARTED = "NOT_STARTED"
    ALREADY_STARTED = "ALREADY_STARTED"
    NOT_OVER = "NOT_OVER"
    MATCH_FULL = "MATCH_FULL"
    FACTION_TAKEN = "FACTION_TAKEN"
    TOO_FEW_PLAYERS = "TOO_FEW_PLAYERS"
    STALE_PROMPT = "STALE_PROMPT"
    SEAT_HELD_BY_BOT = "SEAT_HELD_BY_BOT"
    SEAT_GIVEN_UP = "SEAT_GIVEN_UP"
    QUOTA_SPENT = "QUOTA_SPENT"
    LADDER_ENDED = "LADDER_ENDED"
    DROPPED_OUT = "DROPPED_OUT"
    REPLACED = "REPLACED"
    HINT_NOT_ALLOWED = "HINT_NOT_ALLOWED"
    RATE_LIMITED = "RATE_LIMITED"
    LIMIT_REACHED = "LIMIT_REACHED"
    OVERLOADED = "OVERLOADED"
    STORE_UNAVAILABLE = "STORE_UNAVAILABLE"
    SHUTTING_DOWN = "SHUTTING_DOWN"
    READER_TOO_SLOW = "READER_TOO_SLOW"
    MATCH_DAMAGED = "MATCH_DAMAGED"
    INTERNAL = "INTERNAL"


# A refusal on a `Play` stream comes without a status. Those not here are FAILED_PRECONDITION.
_REASONS_BY_STATUS: Final = {
    StatusCode.INVALID_ARGUMENT: (
        ErrorReason.MALFORMED_ACTION,
        ErrorReason.UNKNOWN_SEAT,
        ErrorReason.UNKNOWN_SECTOR,
        ErrorReason.EMPTY_TEAM,
        ErrorReason.OFFER_TO_SELF,
        ErrorReason.EMPTY_OFFER,
        ErrorReason.INVALID_REQUEST,
        ErrorReason.INVALID_SETUP,
    ),
    StatusCode.NOT_FOUND: (
        ErrorReason.MATCH_NOT_FOUND,
        ErrorReason.PACK_NOT_FOUND,
        ErrorReason.BOT_NOT_FOUND,
        ErrorReason.PLAYER_NOT_FOUND,
        ErrorReason.LADDER_NOT_FOUND,
    ),
    StatusCode.OUT_OF_RANGE: (ErrorReason.CURSOR_AHEAD,),
    StatusCode.UNAUTHENTICATED: (
        ErrorReason.TOKEN_REQUIRED,
        ErrorReason.TOKEN_INVALID,
        ErrorReason.API_KEY_REQUIRED,
        ErrorReason.PLAYER_KEY_REQUIRED,
        ErrorReason.PLAYER_KEY_INVALID,
    ),
    StatusCode.PERMISSION_DENIED: (
        ErrorReason.SEAT_ONLY,
        ErrorReason.HOST_ONLY,
        ErrorReason.BANNED,
        ErrorReason.REGISTRATION_CLOSED,
        ErrorReason.INVITATION_REQUIRED,
        ErrorReason.OWNER_ONLY,
        ErrorReason.MEMBERS_ONLY,
    ),
    StatusCode.ALREADY_EXISTS: (
        ErrorReason.TOKEN_IN_USE,
        ErrorReason.NAME_TAKEN,
    ),
    StatusCode.RESOURCE_EXHAUSTED: (
        ErrorReason.RATE_LIMITED,
        ErrorReason.LIMIT_REACHED,
        ErrorReason.OVERLOADED,
    ),
    StatusCode.UNAVAILABLE: (
        ErrorReason.STORE_UNAVAILABLE,
        ErrorReason.SHUTTING_DOWN,
        ErrorReason.READER_TOO_SLOW,
    ),
    StatusCode.DATA_LOSS: (ErrorReason.MATCH_DAMAGED,),
    StatusCode.INTERNAL: (ErrorReason.INTERNAL,),
}


def get_status_code(reason: ErrorReason) -> StatusCode:
    """The status that a unary call would have ended with."""
    for status, reasons in _REASONS_BY_STATUS.items():
        if reason in reasons:
            return status
    return StatusCode.FAILED_PRECONDITION
