"""`diktat admin`: operator subcommands that call the admin service."""

import sys
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import wraps
from ipaddress import ip_network
from pathlib import Path
from typing import Any, Final, NamedTuple

import click
from google.protobuf.json_format import MessageToDict
from google.protobuf.message import Message
from rich.filesize import decimal

from diktat.v1 import admin_pb2 as pb
from diktat_cli.connection import ClientOptions, connect, connection_flags
from diktat_cli.flags import (
    Decorator,
    admin_token_flag,
    flag,
    format_duration,
    json_flag,
    make_int_parser,
    parse_duration,
    switch,
)
from diktat_cli.output import format_table, print_error, print_result
from diktat_cli.parsing import CliGroup
from diktat_client import Client, MatchInfo, MatchState, Record
from diktat_engine import DiktatError
from diktat_engine.text import listed

_STATES: Final = [state.name.lower() for state in MatchState if state.value]
_MAX_PAGE_SIZE: Final = 100


class _AdminClient(NamedTuple):
    client: Client
    token: str
    as_json: bool

    def call(self, request: Message, response: type[Message]) -> Any:
        return self.client.call(request, response, token=self.token)

    def print_result(self, response: Message, *lines: str) -> None:
        print_result(self.as_json, MessageToDict(response), lines)


command: Final = CliGroup()
_match_argument: Final = click.argument("match_id", metavar="MATCH", help="the match's id")
_target_argument: Final = click.argument(
    "target", help="a player's name or id, or an address or network such as 198.51.100.0/24"
)
_player_switch: Final = switch(
    "--player", "it is a name, though it reads as an address", "is_player"
)
_page_flag: Final = flag(
    "--limit", "N", "at most this many", type=make_int_parser(1, _MAX_PAGE_SIZE), default=20
)


def _admin_command(name: str) -> Decorator:
    """Return a decorator that registers subcommand `name`, and passes it an `_AdminClient`."""

    def register(handler: Callable[..., None]) -> click.Command:
        @command.command(name)
        @json_flag
        @admin_token_flag
        @connection_flags()
        @wraps(handler)
        def call_with_client(
            options: ClientOptions, admin_token: str, as_json: bool, **flags: Any
        ) -> None:
            if not admin_token:
                raise DiktatError(
                    "The server's admin token is required: set DIKTAT_ADMIN_TOKEN or --admin-token."
                )
            with connect(options) as client:
                handler(_AdminClient(client, admin_token, as_json), **flags)

        return call_with_client

    return register


@_admin_command("list")
@flag("--state", "|".join(_STATES), "only these", type=click.Choice(_STATES))
@flag("--limit", "N", "at most this many", type=make_int_parser(1, 1_000_000), default=50)
@switch("--all", "however many there are", "list_all")
def _list_matches(admin: _AdminClient, state: str | None, limit: int, list_all: bool) -> None:
    """List matches, unlisted and damaged ones too, newest first."""
    response = pb.ListAllMatchesResponse()
    request = pb.ListAllMatchesRequest(state=MatchState[(state or "unspecified").upper()].value)
    while list_all or len(response.matches) < limit:
        request.page_size = _MAX_PAGE_SIZE if list_all else limit - len(response.matches)
        page = admin.call(request, pb.ListAllMatchesResponse)
        response.matches.extend(page.matches)
        response.next_page_token = request.page_token = page.next_page_token
        if not page.next_page_token:
            break
    rows = [("MATCH", "STATE", "SEATS", "CREATED (UTC)", "PACK, NAME")]
    for match in map(MatchInfo.from_message, response.matches):
        seats = f"{len(match.seats)}/{match.table_size}"
        created = f"{match.create_time:%Y-%m-%d %H:%M}" if match.create_time else ""
        description = ", ".join(filter(None, [match.pack_id, match.name]))
        rows.append((match.id, match.state.name.lower(), seats, created, description))
    admin.print_result(
        response, *(format_table(rows, 5) if response.matches else ["There are no such matches."])
    )
    if response.next_page_token:
        print_error(f"These are the newest {len(response.matches):,}. There are more: add --all.")


@_admin_command("status")
def _show_status(admin: _AdminClient) -> None:
    """Count matches, those that ended in the last hour, and the store's space."""
    status = admin.call(pb.GetStatusRequest(), pb.GetStatusResponse)
    states = f"{status.finished:,} finished, {status.aborted:,} aborted, {status.damaged:,} damaged"
    free = (
        f"{decimal(status.free_bytes)} free"
        if status.HasField("free_bytes")
        else "free space unknown"
    )
    admin.print_result(
        status,
        f"Matches    {status.lobbies:,} in lobby, {status.running:,} running, {states}",
        f"Last hour  {status.finished_last_hour:,} finished, {status.aborted_last_hour:,} aborted",
        f"Store      {decimal(status.store_bytes)} used, {free}",
        *(["The store is nearly full, so new matches are refused."] if status.nearly_full else []),
    )


@_admin_command("stuck")
@flag("--idle-for", "TIME", "with no move for this long", type=parse_duration, default="10m")
@_page_flag
def _list_stuck_matches(admin: _AdminClient, idle_for: float, limit: int) -> None:
    """List the running matches that have gone longest without a move."""
    request = pb.ListStuckMatchesRequest(page_size=limit)
    request.idle_for.FromTimedelta(timedelta(seconds=idle_for))
    response = admin.call(request, pb.ListStuckMatchesResponse)
    rows = [("MATCH", "IDLE FOR", "WAITING FOR")]
    for stuck_match in response.matches:
        idle = _format_duration(datetime.now(UTC) - stuck_match.waiting_since.ToDatetime(UTC))
        seats = listed(
            f"{seat} ({_describe_presence(stuck_match, seat)})" for seat in stuck_match.waiting
        )
        rows.append((stuck_match.match.id, idle, seats))
    empty_message = f"No running match has been idle for {format_duration(idle_for)}."
    admin.print_result(response, *(format_table(rows, 3) if response.matches else [empty_message]))
    _print_truncation_notice(
        len(response.matches), response.total, "`admin list --state running --all` has them all."
    )


@_admin_command("callers")
@_page_flag
def _list_callers(admin: _AdminClient, limit: int) -> None:
    """List the callers who use the most, the heaviest first."""
    response = admin.call(pb.ListCallersRequest(page_size=limit), pb.ListCallersResponse)
    counts = ("lobbies", "running", "streams", "requests", "refused")
    rows = [["CALLER", *map(str.upper, counts)]]
    rows += (
        [usage.caller, *(f"{getattr(usage, n):,}" for n in counts)] for usage in response.callers
    )
    admin.print_result(
        response, *(format_table(rows) if response.callers else ["Nobody is using the server."])
    )
    _print_truncation_notice(
        len(response.callers), response.total, "The rest use less, and cannot be listed."
    )


@_admin_command("abort-caller")
@click.argument("caller", help="as `diktat admin callers` gives it")
def _abort_caller_matches(admin: _AdminClient, caller: str) -> None:
    """End every lobby and running match that one caller opened."""
    response = admin.call(
        pb.AbortCallerMatchesRequest(caller=caller), pb.AbortCallerMatchesResponse
    )
    matches = "match" if response.aborted == 1 else "matches"
    admin.print_result(response, f"Aborted {response.aborted:,} {matches} of {caller}.")


@_admin_command("repair")
@_match_argument
def _repair_match(admin: _AdminClient, match_id: str) -> None:
    """Read a damaged match's log again and, if it is sound, put the match back."""
    response = admin.call(pb.RepairMatchRequest(match_id=match_id), pb.RepairMatchResponse)
    state = MatchInfo.from_message(response.match).state.name.lower()
    admin.print_result(
        response, f"The log of match {response.match.id} is sound. Its state is {state}."
    )


@_admin_command("show")
@_match_argument
def _show_match(admin: _AdminClient, match_id: str) -> None:
    """See who is holding a match up, and who is connected."""
    response = admin.call(pb.InspectMatchRequest(match_id=match_id), pb.InspectMatchResponse)
    match, now = MatchInfo.from_message(response.match), datetime.now(UTC)
    lines = [f"Match {match.id} is {match.state.name.lower()}."]
    for seat in match.seats:
        notes = [_describe_presence(response, seat.seat)]
        if seat.seat in response.waiting:
            wait_time = now - response.waiting_since.ToDatetime(UTC)
            notes.append(f"holding it up for {_format_duration(wait_time)}")
            if response.HasField("deadline"):
                notes.append(f"{_format_duration(response.deadline.ToDatetime(UTC) - now)} left")
        if seat.seat in match.winners:
            notes.append("won")
        lines.append(f"  {seat.seat} ({seat.name}): {', '.join(notes)}")
    admin.print_result(response, *lines)


@_admin_command("hand-over")
@_match_argument
@click.argument("seat", type=str.lower, help="the seat's faction")
@flag("--bot", "NAME", "the house bot  [default: heuristic]")
def _hand_seat_to_bot(admin: _AdminClient, match_id: str, seat: str, bot: str | None) -> None:
    """Give a seat to a house bot permanently."""
    request = pb.HandSeatToBotRequest(match_id=match_id, seat=seat, bot=bot or "")
    response = admin.call(request, pb.HandSeatToBotResponse)
    bot = MatchInfo.from_message(response.match).seat(seat).house_bot
    admin.print_result(response, f"The house bot {bot} now plays {seat}.")


@_admin_command("abort")
@_match_argument
def _abort_match(admin: _AdminClient, match_id: str) -> None:
    """End a match without a result."""
    response = admin.call(pb.AbortMatchRequest(match_id=match_id), pb.AbortMatchResponse)
    admin.print_result(response, f"Match {response.match.id} is aborted.")


@_admin_command("export")
@_match_argument
@click.argument("file", type=Path, required=False, help="save it here, rather than print it")
@switch("--names", "add the players' names, as comments", "with_names")
@switch("--talk", "add what was said to the whole table", "with_talk")
@switch("--whispers", "add all talk", "with_whispers")
def _export_record(admin: _AdminClient, match_id: str, file: Path | None, **extras: bool) -> None:
    """Get the record of a match that is over."""
    response = admin.call(
        pb.ExportRecordRequest(match_id=match_id, **extras), pb.ExportRecordResponse
    )
    if file is not None:
        Record(response.record.text, response.record.pack_toml).save(file)
        admin.print_result(response, f"The record is in {file}.")
    elif admin.as_json:
        admin.print_result(response)
    else:
        sys.stdout.write(response.record.text)


@_admin_command("delete")
@_match_argument
def _delete_match(admin: _AdminClient, match_id: str) -> None:
    """Erase a match, in any state."""
    response = admin.call(pb.DeleteMatchRequest(match_id=match_id), pb.DeleteMatchResponse)
    admin.print_result(response, f"Match {match_id} is erased.")


@_admin_command("ban")
@_target_argument
@_player_switch
def _ban_target(admin: _AdminClient, target: str, is_player: bool) -> None:
    """Ban a player with their bots, or an address."""
    _change_ban(admin, target, is_player, lift=False)


@_admin_command("unban")
@_target_argument
@_player_switch
def _unban_target(admin: _AdminClient, target: str, is_player: bool) -> None:
    """Lift the ban on a player or an address."""
    _change_ban(admin, target, is_player, lift=True)


@_admin_command("bans")
def _list_bans(admin: _AdminClient) -> None:
    """List the banned players and addresses."""
    response = admin.call(pb.ListBansRequest(), pb.ListBansResponse)
    rows = [("player", player.id, player.name) for player in response.players]
    rows += [("address", network, "") for network in response.networks]
    admin.print_result(response, *(format_table(rows, 3) if rows else ["Nobody is banned."]))


@_admin_command("rename")
@click.argument("player", help="a name or an id")
@click.argument("name", help="the new name")
def _rename_player(admin: _AdminClient, player: str, name: str) -> None:
    """Change a player's name, in their matches too."""
    response = admin.call(pb.RenamePlayerRequest(player=player, name=name), pb.RenamePlayerResponse)
    admin.print_result(
        response, f"Player {response.player.id} is now called {response.player.name}."
    )


@_admin_command("void")
@_match_argument
def _void_match(admin: _AdminClient, match_id: str) -> None:
    """Make a ladder's finished match unrated, and rebuild that ladder's ratings."""
    response = admin.call(pb.VoidMatchRequest(match_id=match_id), pb.VoidMatchResponse)
    result = response.result
    admin.print_result(response, f"Match {result.match_id} no longer counts on {result.ladder_id}.")


def _change_ban(admin: _AdminClient, target: str, is_player: bool, lift: bool) -> None:
    state = "not banned any more" if lift else "banned"
    if is_player or not _is_address(target):
        response = admin.call(pb.BanPlayerRequest(player=target, lift=lift), pb.BanPlayerResponse)
        admin.print_result(response, f"The player {response.player.name} is {state}.")
    else:
        response = admin.call(
            pb.BanAddressRequest(address=target, lift=lift), pb.BanAddressResponse
        )
        admin.print_result(response, f"The network {response.network} is {state}.")


def _is_address(text: str) -> bool:
    try:
        ip_network(text.strip(), strict=False)
    except ValueError:
        return False
    return True


def _describe_presence(response: pb.InspectMatchResponse, seat: str) -> str:
    if bot := next((info.house_bot for info in response.match.seats if info.seat == seat), ""):
        return f"played by the house bot {bot}"
    return "connected" if seat in response.connected else "not connected"


def _print_truncation_notice(shown_count: int, total: int, full_page_advice: str) -> None:
    if shown_count < total:
        limit_advice = f"For more, add --limit {min(total, _MAX_PAGE_SIZE)}."
        advice = limit_advice if shown_count < _MAX_PAGE_SIZE else full_page_advice
        print_error(f"These are {shown_count:,} of {total:,}. {advice}")


def _format_duration(duration: timedelta) -> str:
    return str(timedelta(seconds=max(round(duration.total_seconds()), 0)))
