"""`diktat ladder`: rated play, standings and leagues."""

import logging
import secrets
import sys
import traceback
from collections.abc import Callable
from contextlib import redirect_stdout
from datetime import datetime
from typing import Any, Final

import click

from diktat_cli import ratings
from diktat_cli.arena.bot_loader import create_bot, load_attribute
from diktat_cli.arena.entrants import BuiltInBot, ProgramBot, parse_entrants
from diktat_cli.connection import ClientOptions, connect, connection_flags
from diktat_cli.dates import parse_end_time
from diktat_cli.flags import (
    GAMES,
    PLAYERS,
    admin_token_flag,
    flag,
    format_duration,
    json_flag,
    make_int_parser,
    make_seconds_parser,
    max_wait_flag,
    switch,
)
from diktat_cli.keys import KeyChoice, key_flags
from diktat_cli.output import format_table, print_error, print_lines, print_result
from diktat_cli.parsing import CliGroup
from diktat_client import Client, LadderInfo, LadderResult
from diktat_engine import DiktatError
from diktat_engine.packs import load_pack

command: Final = CliGroup()
_ladder_flag: Final = flag("--ladder", "ID", "the ladder", type=str.lower, default="main")
_WAIT_SECONDS: Final = make_seconds_parser(0, 600)


@command.command(
    "play",
    epilog="Ctrl-C or SIGTERM leaves the ladder once the running matches end. A second stops at "
    "once.",
)
@flag("--bot", "BOT", "a house bot's name, MODULE:ATTR or FILE.py:ATTR", required=True)
@key_flags
@flag("--games", "N", "play this many  [default: until stopped]", type=GAMES)
@_ladder_flag
@flag("--at-once", "N", "matches at a time", type=make_int_parser(1, 1_000), default=1)
@max_wait_flag
@flag("--invitation", "CODE", "for a league by invitation", default="")
@flag(
    "--retry-for",
    "SECONDS",
    "how long to retry during an outage",
    type=make_seconds_parser(0, 86_400),
    default=3600,
)
@json_flag
@connection_flags()
def _play_ladder(
    bot: str,
    key_choice: KeyChoice,
    retry_for: float,
    as_json: bool,
    options: ClientOptions,
    **entry: Any,
) -> None:
    """Let a bot play rated matches, under --key or the name of the bot last added."""
    key, match_count = key_choice.require_key(options, "bot"), 0

    def print_match_result(result: LadderResult) -> None:
        nonlocal match_count
        match_count += 1
        outcome, own_seat = result.outcome, result.mine
        placed = f"{ratings.format_place(outcome, own_seat)} as {own_seat.seat}"
        change = ratings.describe_rating_change(outcome, own_seat)
        print_lines(f"{match_count:,}. {result.match.id}: {placed}, {change}")
        sys.stdout.flush()

    # With --json, the bot's output must not corrupt the JSON on stdout.
    with redirect_stdout(sys.stderr if as_json else sys.stdout):
        make_bot = _load_bot_factory(bot)
        with connect(options, key, retry_for) as client:
            name = client.get_player().player.name
            info = client.get_ladder(entry["ladder"])
            print_lines(f"{name} enters the ladder {info.id}.")
            if entry["max_wait"] is not None or not info.house_bots:
                print_lines(ratings.describe_wait(info, entry["max_wait"]))
            sys.stdout.flush()
            logging.getLogger("diktat_client").setLevel(logging.WARNING)
            _run_bot(client, make_bot, print_match_result, entry)
    print_result(
        as_json,
        {"games": match_count, "name": name},
        [f"{name} played {_format_match_count(match_count)}."],
    )


@command.command("show")
@_ladder_flag
@flag("--limit", "N", "only the best  [default: all]", type=make_int_parser(1, 1_000_000_000))
@json_flag
@connection_flags()
def _show_standings(ladder: str, limit: int | None, as_json: bool, options: ClientOptions) -> None:
    """See the standings: the ranked players, best first, then those with no rank yet."""
    with connect(options) as client:
        table = client.standings(ladder, limit=limit)
    info, standings, house_bots = table.ladder, table.standings, table.house_bots
    rows = [["#", "NAME", "RATING", "GAMES", "WINS", ""]]
    for standing in standings:
        level = ratings.compare_with_house_bots(standing.rating.value, house_bots)
        notes = {"house_bot": ["house bot"], "bot": ["bot", level]}.get(
            standing.player.kind, [level]
        )
        record = [str(standing.rating), f"{standing.games:,}", f"{standing.wins:,}"]
        rows.append(
            [
                str(standing.rank or "-"),
                standing.player.name,
                *record,
                ", ".join(filter(None, notes)),
            ]
        )
    lines = [
        f"{info.name}: {_describe_settings(info)}. {_format_match_count(info.matches)} played."
    ]
    lines += [*format_table(rows, 6), ratings.LEGEND]
    if not all(standing.rank for standing in standings):
        lines.append("Provisional players, and house bots with no games here, have no rank.")
    standings_json = [
        {"rank": standing.rank or None, **ratings.standing_to_json(standing)}
        for standing in standings
    ]
    print_result(as_json, {"ladder": _ladder_to_json(info), "standings": standings_json}, lines)
    if info.rebuilding:
        print_error("The ratings are being rebuilt, so these standings are not yet whole.")


@command.command("list")
@switch("--all", "those that have ended too", "include_ended")
@json_flag
@connection_flags()
def _list_ladders(include_ended: bool, as_json: bool, options: ClientOptions) -> None:
    """List the ladders, oldest first."""
    with connect(options) as client:
        ladders = client.list_ladders(ended_too=include_ended)
    rows = [["LADDER", "MATCHES", "TERMS", "NAME"]]
    rows += (
        [ladder.id, f"{ladder.matches:,}", _describe_settings(ladder), ladder.name]
        for ladder in ladders
    )
    print_result(as_json, {"ladders": list(map(_ladder_to_json, ladders))}, format_table(rows, 4))


@command.command("create")
@click.argument("ladder", metavar="ID", type=str.lower, help="2 to 32 letters, digits and -")
@flag("--name", "TITLE", "its title  [default: its id]", default="")
@flag("--pack", "PACK", "the id of one of the server's packs, or a pack's file", default="")
@flag("--players", "N", "seats in each match  [default: 4]", type=PLAYERS)
@flag(
    "--time-limit",
    "SECONDS",
    "for each choice  [default: 60]",
    type=make_seconds_parser(1, 30 * 86_400),
)
@flag("--max-wait", "SECONDS", "before house bots fill a table  [default: 10]", type=_WAIT_SECONDS)
@switch("--by-invitation", "only those with its invitation may enter")
@switch(
    "--house-bots/--no-house-bots",
    "whether house bots fill empty seats  [default: not if by invitation]",
    default=None,
)
@switch(
    "--public-records/--private-records",
    "whether non-members may read its records  [default: not if by invitation]",
    default=None,
)
@flag("--ends", "DATE", "its last day, or its end time; in UTC unless it says", type=parse_end_time)
@key_flags
@admin_token_flag
@json_flag
@connection_flags()
def _create_ladder(
    pack: str,
    players: int | None,
    ends: datetime | None,
    key_choice: KeyChoice,
    admin_token: str,
    as_json: bool,
    options: ClientOptions,
    **settings: Any,
) -> None:
    """Open a league, as a player or as the operator."""
    key, admin_token = _choose_credentials(key_choice, admin_token, options)
    with connect(options, key) as client:
        on_server = not pack or pack.lower() in [info.id for info in client.list_packs()]
        settings |= {"pack": pack.lower()} if on_server else {"pack_toml": load_pack(pack).toml}
        created = client.create_ladder(
            seats=players or 0, end_time=ends, admin_token=admin_token, **settings
        )
    flags = f"--ladder {created.id}" + (
        f" --invitation {created.invitation}" if created.invitation else ""
    )
    lines = [
        f"The ladder {created.id} is open: {_describe_settings(created)}.",
        f"Players enter it with: {flags}",
    ]
    print_result(
        as_json, _ladder_to_json(created) | {"invitation": created.invitation or None}, lines
    )


@command.command("update")
@click.argument("ladder", metavar="ID", type=str.lower, help="the ladder")
@flag("--max-wait", "SECONDS", "before house bots fill a table", type=_WAIT_SECONDS)
@switch("--house-bots/--no-house-bots", "whether house bots fill empty seats", default=None)
@switch(
    "--public-records/--private-records", "whether non-members may read its records", default=None
)
@key_flags
@admin_token_flag
@json_flag
@connection_flags()
def _update_ladder(
    ladder: str,
    key_choice: KeyChoice,
    admin_token: str,
    as_json: bool,
    options: ClientOptions,
    **settings: Any,
) -> None:
    """Change a league's settings, as its owner or as the operator."""
    if all(value is None for value in settings.values()):
        raise click.UsageError("A setting is required, such as --max-wait or --public-records.")
    key, admin_token = _choose_credentials(key_choice, admin_token, options)
    with connect(options, key) as client:
        updated = client.update_ladder(ladder, admin_token=admin_token, **settings)
    print_result(
        as_json,
        _ladder_to_json(updated),
        [f"The ladder {updated.id} is now: {_describe_settings(updated)}."],
    )


@command.command("rebuild")
@flag("--store", "PATH_OR_URL", "the server's store", envvar="DIKTAT_STORE", default="diktat.db")
@json_flag
def _rebuild_ratings(store: str, as_json: bool) -> None:
    """Recompute every rating from the results alone, even while a server runs."""
    from diktat_server import rebuild_ratings  # Imported lazily: it is slow to load.

    counts = rebuild_ratings(store)
    lines = [
        f"Rebuilt the ladder {id} from {_format_match_count(count)}."
        for id, count in counts.items()
    ]
    print_result(as_json, {"ladders": counts}, lines or ["The store has no ladder."])


def _choose_credentials(
    key_choice: KeyChoice, admin_token: str, options: ClientOptions
) -> tuple[str | None, str]:
    """Return a player key or an admin token. A player named on the command line takes priority."""
    if admin_token and not key_choice.is_explicit:
        return None, admin_token
    return key_choice.require_key(options, "person", "bot"), ""


def _load_bot_factory(bot_spec: str) -> Callable[[], Any]:
    """Return a function that creates the bot named by `bot_spec` with a random seed."""
    ((_, bot),) = parse_entrants([bot_spec])
    if isinstance(bot, BuiltInBot):
        return lambda: bot.create_bot(secrets.randbits(32))
    if isinstance(bot, ProgramBot):
        raise DiktatError("--bot must not be exec:COMMAND. A program enters through its own SDK.")
    try:
        target = load_attribute(bot.source, bot.attribute)
    except (Exception, SystemExit) as error:
        raise DiktatError(
            f"The bot {bot_spec} cannot be loaded: {_describe_exception(error)}"
        ) from None
    if not callable(target):
        raise DiktatError(f"{bot.attribute} is neither a function nor a class.")
    return lambda: create_bot(target, secrets.randbits(32))


def _run_bot(
    client: Client,
    make_bot: Callable[[], Any],
    on_result: Callable[[LadderResult], None],
    entry: dict[str, Any],
) -> None:
    """Play on the ladder, and convert the bot's exceptions to `DiktatError`."""
    try:
        client.play_ladder(make_bot, on_result=on_result, **entry)
    except BrokenPipeError:
        raise
    except DiktatError as error:
        raise DiktatError(" ".join([str(error), *getattr(error, "__notes__", ())])) from None
    except (Exception, SystemExit) as error:
        traceback.print_exception(error)
        raise DiktatError(
            f"The bot failed, and has left the ladder: {_describe_exception(error)}"
        ) from None


def _describe_exception(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}".removesuffix(": ")


def _format_match_count(count: int) -> str:
    return f"{count:,} {'match' if count == 1 else 'matches'}"


def _describe_settings(ladder: LadderInfo) -> str:
    settings = [
        ladder.pack_id,
        f"{ladder.table_size} seats",
        f"{format_duration(ladder.time_limit)} a choice",
        f"house bots after {ladder.max_wait:g} s" if ladder.house_bots else "no house bots",
    ]
    if ladder.by_invitation:
        settings += ["by invitation", f"{'public' if ladder.public_records else 'private'} records"]
    if ladder.end_time is not None:
        settings.append(f"until {ladder.end_time:%Y-%m-%d %H:%M} UTC")
    return ", ".join(settings)


def _ladder_to_json(ladder: LadderInfo) -> dict[str, Any]:
    return {
        "id": ladder.id,
        "name": ladder.name,
        "pack": ladder.pack_id,
        "players": ladder.table_size,
        "time_limit": ladder.time_limit,
        "max_wait": ladder.max_wait,
        "by_invitation": ladder.by_invitation,
        "house_bots": ladder.house_bots,
        "public_records": ladder.public_records,
        "ends": ratings.format_iso_time(ladder.end_time),
        "matches": ladder.matches,
        "rebuilding": ladder.rebuilding,
    }
