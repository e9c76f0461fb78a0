"""The gRPC status of each error reason, which `errors.proto` states only in its comments."""

from typing import Final

__all__ = ["get_status_name"]

_REASONS_BY_STATUS: Final = {
    "INVALID_ARGUMENT": (
        *("MALFORMED_ACTION", "UNKNOWN_SEAT", "UNKNOWN_SECTOR", "EMPTY_TEAM", "OFFER_TO_SELF"),
        *("EMPTY_OFFER", "INVALID_REQUEST", "INVALID_SETUP"),
    ),
    "NOT_FOUND": (
        *("MATCH_NOT_FOUND", "PACK_NOT_FOUND", "BOT_NOT_FOUND", "PLAYER_NOT_FOUND"),
        "LADDER_NOT_FOUND",
    ),
    "OUT_OF_RANGE": ("CURSOR_AHEAD",),
    "UNAUTHENTICATED": (
        *("TOKEN_REQUIRED", "TOKEN_INVALID", "API_KEY_REQUIRED", "PLAYER_KEY_REQUIRED"),
        "PLAYER_KEY_INVALID",
    ),
    "PERMISSION_DENIED": (
        *("SEAT_ONLY", "HOST_ONLY", "BANNED", "REGISTRATION_CLOSED", "INVITATION_REQUIRED"),
        *("OWNER_ONLY", "MEMBERS_ONLY"),
    ),
    "ALREADY_EXISTS": ("TOKEN_IN_USE", "NAME_TAKEN"),
    "RESOURCE_EXHAUSTED": ("RATE_LIMITED", "LIMIT_REACHED", "OVERLOADED"),
    "UNAVAILABLE": ("STORE_UNAVAILABLE", "SHUTTING_DOWN", "READER_TOO_SLOW"),
    "DATA_LOSS": ("MATCH_DAMAGED",),
    "INTERNAL": ("INTERNAL",),
}
_STATUS_BY_REASON: Final = {
    reason: status for status, reasons in _REASONS_BY_STATUS.items() for reason in reasons
}


def get_status_name(reason_name: str) -> str:
    """Return the name of the status for `reason_name`, which has no `ERROR_REASON_` prefix."""
    return _STATUS_BY_REASON.get(reason_name, "FAILED_PRECONDITION")
