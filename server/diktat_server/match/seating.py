"""Validates and assigns seats, for players and house bots."""

import secrets
from collections.abc import Sequence
from typing import Final

from diktat_bots import BUILT_IN_BOTS
from diktat_engine.packs import Pack
from diktat_server.errors import RpcError, ServerReason, sanitize_text
from diktat_server.match.entries import Occupant
from diktat_server.match.header import MatchHeader
from diktat_server.store.base import State

DEFAULT_BOT: Final = "heuristic"


def check_in_lobby(header: MatchHeader) -> None:
    if header.state is not State.LOBBY:
        raise RpcError(
            ServerReason.ALREADY_STARTED, f"The match state must be lobby, got {header.state}."
        )


def choose_free_seat(header: MatchHeader, faction: str) -> str:
    """Return `faction` if the lobby can seat it, or a random free faction if it is empty."""
    if header.state is not State.ABORTED and len(header.seats) == header.created.table_size:
        raise RpcError(ServerReason.MATCH_FULL, f"All {len(header.seats)} seats are taken.")
    check_in_lobby(header)
    return choose_free_faction(header.pack, [occupant.seat for occupant in header.seats], faction)


def choose_free_faction(pack: Pack, taken_seats: Sequence[str], faction: str) -> str:
    """Return `faction` if it is valid and free, or a random free faction if it is empty."""
    if not faction:
        return secrets.choice([other for other in pack.faction_by_id if other not in taken_seats])
    if faction not in pack.faction_by_id:
        faction_ids = ", ".join(pack.faction_by_id)
        message = (
            f"The pack {pack.id} has no faction {sanitize_text(faction)!r}. "
            f"Available: {faction_ids}."
        )
        raise RpcError(ServerReason.INVALID_SETUP, message)
    if faction in taken_seats:
        raise RpcError(
            ServerReason.FACTION_TAKEN, f"The faction {faction} is already taken.", faction=faction
        )
    return faction


def resolve_bot_name(name: str) -> str:
    """Return `name`, or the default bot's if it is empty. Raises `BOT_NOT_FOUND`."""
    bot = name or DEFAULT_BOT
    if bot not in BUILT_IN_BOTS:
        message = (
            f"There is no house bot {sanitize_text(bot)!r}. Available: {', '.join(BUILT_IN_BOTS)}."
        )
        raise RpcError(ServerReason.BOT_NOT_FOUND, message, bot=sanitize_text(bot))
    return bot


def is_slow_bot(bot: str) -> bool:
    """Return whether `bot` is too slow to run on the event loop."""
    return bot in BUILT_IN_BOTS and BUILT_IN_BOTS[bot].slow


def create_house_bot(seat: str, name: str = "") -> Occupant:
    bot = resolve_bot_name(name)
    return Occupant(seat, bot, bot=bot)


def create_filler_bot(header: MatchHeader) -> Occupant:
    """Return a house bot for one of the lobby's empty seats."""
    taken_seats = [occupant.seat for occupant in header.seats]
    preferred_seat = next(
        (seat for seat in header.created.kept_seats if seat not in taken_seats), ""
    )
    return create_house_bot(choose_free_seat(header, preferred_seat))
