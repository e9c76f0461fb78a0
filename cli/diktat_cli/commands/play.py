"""`diktat play`: a match in this terminal, against house bots or with friends."""

__lazy_modules__ = ["diktat_server"]

import asyncio
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, Final

import click

from diktat_cli.connection import ClientOptions, connection_flags
from diktat_cli.flags import (
    PLAYERS,
    flag,
    make_int_parser,
    make_seconds_parser,
    max_wait_flag,
    parse_bot_names,
    rule_flag,
    switch,
)
from diktat_cli.keys import KeyChoice, key_flags
from diktat_cli.parsing import CliCommand, get_explicit_flags
from diktat_cli.terminal.loop import play_or_watch
from diktat_cli.terminal.rated import print_rating_change, register_name
from diktat_cli.terminal.saved_seats import StateDirectory
from diktat_cli.terminal.seat_finder import SeatFinder, SeatRequest
from diktat_client import AsyncClient, Link, Ticket, parse_address
from diktat_engine import DiktatError
from diktat_engine.packs import is_built_in, load_pack
from diktat_engine.text import counted
from diktat_server import LocalServer

_DEFAULT_PLAYERS: Final = 4
_LEVELS: Final = ("novice", "heuristic", "search", "diplomat")
"""The house bot of each `--level`, weakest first."""
_CONNECT_TIMEOUT_SECONDS: Final = 5.0
_RECONNECT_TIMEOUT_SECONDS: Final = 3600.0
_LOCAL_MATCH_EXPIRY_SECONDS: Final = 100 * 365 * 86_400
_NEW_MATCH_FLAGS: Final = (
    "--players",
    "--bots",
    "--level",
    "--pack",
    "--rule",
    "--time-limit",
    "--pace",
    "--seed",
)
_QUEUE_INCOMPATIBLE_FLAGS: Final = ("--bots", "--level", "--rule", "--pace", "--seed", "--faction")


@click.command(
    cls=CliCommand,
    epilog="With no arguments: a game against house bots, picked up where you left it. "
    "For a first game, try --level 1.",
)
@click.argument("invitation", required=False, help="join this match, or return to it")
@switch("--new", "take a new seat, though a saved one could be resumed")
@switch("--watch", "watch the invitation's match, without a seat")
@switch("--queue", "play with whoever else is waiting on --server")
@flag(
    "--ladder",
    "[ID]",
    "play a rated game on --server, on this ladder or on main",
    type=str.lower,
    is_flag=False,
    flag_value="main",
)
@flag("--invitation", "CODE", "for a league by invitation", "ladder_invitation", default="")
@max_wait_flag
@key_flags
@flag("--name", "NAME", "the name that other players see", default="")
@flag("--faction", "ID", "the faction to play", type=str.lower, default="")
@flag("--players", "N", f"seats in a new match  [default: {_DEFAULT_PLAYERS}]", type=PLAYERS)
@flag(
    "--level",
    "N",
    "house bots in every other seat: 1 is gentle (novice), 2 heuristic, 3 search, and 4 the "
    "strongest (diplomat). At 1 and 4 they make offers",
    type=make_int_parser(1, len(_LEVELS)),
)
@flag(
    "--bots",
    "NAME[,NAME...]",
    f"its house bots: random, {', '.join(_LEVELS)}. In a local game, one name serves for all  "
    "[default: heuristic]",
    type=parse_bot_names,
    default="",
)
@flag(
    "--pack",
    "PACK",
    "its pack's id or, in a local game, file  [default: the server's]",
    default="",
)
@rule_flag
@flag("--time-limit", "SECONDS", "a clock for each choice", type=make_int_parser(1, 30 * 86_400))
@flag("--pace", "SECONDS", "between bots' moves", type=make_seconds_parser(0, 5), default=0.7)
@flag("--seed", "N", "decides the deck's order", type=make_int_parser(0, 2**32 - 1))
@connection_flags("host a match for friends on this server")
def command(
    invitation: str | None, options: ClientOptions, key_choice: KeyChoice, **flags: Any
) -> int:
    # The session reports outages itself, and SDK log lines would overwrite the prompt.
    logging.getLogger("diktat_client").setLevel(logging.ERROR)
    link = None if invitation is None else Link.parse(invitation)
    rated = flags["ladder"] is not None
    local = (
        link is None
        and "--server" not in get_explicit_flags()
        and not (rated or key_choice.is_explicit)
    )
    _check_ladder_flags(link, rated)
    _check_flags(link, local, flags["watch"], flags["queue"])
    request = _build_seat_request(local, link=link, **flags)
    with StateDirectory() as state:
        if local:
            with _start_local_server(request.pack, state) as (options, pack):
                return asyncio.run(_play_match(replace(request, pack=pack), options, state))
        options = _resolve_remote_options(options, link, state)
        key = key_choice.find_key(options, "person") if rated or key_choice.is_explicit else None
        if key and request.name:
            raise DiktatError("--name must be omitted when a player key provides the name.")
        if rated and key is None:
            key = register_name(options, request.name)
        return asyncio.run(_play_match(replace(request, key=key), options, state))


async def _play_match(request: SeatRequest, options: ClientOptions, state: StateDirectory) -> int:
    # Use a short timeout to find the seat, and a long one for outages during the game.
    async with AsyncClient(
        **options, player_key=request.key, retry_for=_CONNECT_TIMEOUT_SECONDS
    ) as client:
        participant = await SeatFinder(client, options, state, request.local).find_seat(request)
    async with AsyncClient(**options, retry_for=_RECONNECT_TIMEOUT_SECONDS) as client:
        status = await play_or_watch(client, participant, state)
    if status == 0 and participant.rated and isinstance(participant.access, Ticket):
        async with AsyncClient(**options, retry_for=_CONNECT_TIMEOUT_SECONDS) as client:
            await print_rating_change(client, participant.access)
    return status


@contextmanager
def _start_local_server(source: str, state: StateDirectory) -> Iterator[tuple[ClientOptions, str]]:
    """Run the local game's server, and yield its client options and the id of the pack."""
    if not state.lock_store():
        raise DiktatError("Your local game is open in another terminal.")
    pack = load_pack(source) if source else None
    files = [] if pack is None or is_built_in(pack) else [source]
    config = {
        "packs": files,
        "match_expiry": _LOCAL_MATCH_EXPIRY_SECONDS,
        "web": None,
        "metrics": None,
    }
    with LocalServer(state.store, **config) as server:
        options = ClientOptions(server=server.address, tls=False, ca=None, api_key=None)
        yield options, "" if pack is None else pack.id


def _resolve_remote_options(
    options: ClientOptions, link: Link | None, state: StateDirectory
) -> ClientOptions:
    options["server"] = link.server if link else parse_address(options["server"])
    if link is not None and link.tls:
        trusted = (
            seat.ca for seat in state.list_seats(link.server) if seat.match_id == link.match_id
        )
        options["tls"], options["ca"] = True, options["ca"] or next(trusted, None)
    return options


def _check_flags(link: Link | None, local: bool, watch: bool, queue: bool) -> None:
    if watch and link is None:
        raise DiktatError("--watch requires the invitation of the match to watch.")
    if queue and (local or link is not None):
        raise DiktatError("--queue requires --server, and cannot be used with an invitation.")
    unusable = _QUEUE_INCOMPATIBLE_FLAGS if queue else _NEW_MATCH_FLAGS if link else ()
    for name in get_explicit_flags():
        if name in unusable:
            raise DiktatError(f"{name} applies only when creating a match, not when joining one.")


def _check_ladder_flags(link: Link | None, rated: bool) -> None:
    if rated and link is not None:
        raise DiktatError(
            "--ladder cannot be used with a link. Give a league's code with --invitation."
        )
    for name in get_explicit_flags():
        if rated and name in (*_NEW_MATCH_FLAGS, "--faction", "--queue", "--new"):
            raise DiktatError(f"{name} cannot be used with --ladder: the server sets up the match.")
        if not rated and name in ("--invitation", "--max-wait"):
            raise DiktatError(f"{name} requires --ladder.")


def _build_seat_request(
    local: bool, players: int | None, bots: list[str], level: int | None, **flags: Any
) -> SeatRequest:
    if level is not None:
        if bots:
            raise DiktatError("--level and --bots are mutually exclusive.")
        players = players or _DEFAULT_PLAYERS
        bots = [_LEVELS[level - 1]] * (players - 1)
    elif local:
        players = players or (len(bots) + 1 if len(bots) > 1 else _DEFAULT_PLAYERS)
        bots = bots if len(bots) > 1 else (bots or ["heuristic"]) * (players - 1)
    else:
        players = players or max(len(bots) + 1, _DEFAULT_PLAYERS)
    if len(bots) >= players or (local and len(bots) < players - 1):
        seats = counted(players - 1, "seat")
        raise DiktatError(f"--bots names {len(bots)} bots, for {seats} beside yours.")
    return SeatRequest(local=local, players=players, bots=bots, **flags)
