"""`diktat player`: manage a registered player, its key and its match history."""

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Final

import click

from diktat_cli import ratings
from diktat_cli.connection import ClientOptions, build_match_link, connect, connection_flags
from diktat_cli.flags import admin_token_flag, flag, json_flag, make_int_parser, switch
from diktat_cli.keys import KeyChoice, SavedKeys, key_flags
from diktat_cli.output import format_table, print_error, print_result
from diktat_cli.parsing import CliGroup
from diktat_client import Client, LadderStanding, Link, MatchInfo, MatchResult, Ticket

_PLAYER_KINDS: Final = ("person", "bot")
_MAX_CHART_POINTS: Final = 60
_RECENT_MATCH_COUNT: Final = 5

command: Final = CliGroup()


@command.command("add")
@click.argument("name", help="up to 40 characters, in any script")
@switch("--bot", "it is a program")
@switch("--owned", "it is a bot of yours: of --key, --as or the person last added")
@key_flags
@admin_token_flag
@json_flag
@connection_flags()
def _add_player(
    name: str,
    bot: bool,
    owned: bool,
    key_choice: KeyChoice,
    admin_token: str,
    as_json: bool,
    options: ClientOptions,
) -> None:
    """Take a name, and save its key for this server."""
    if key_choice.is_explicit and not owned:
        raise click.UsageError("--key and --as name a new bot's owner. Add --owned, or omit them.")
    with connect(options, key_choice.require_key(options, "person") if owned else None) as client:
        registration = client.register(name, bot=bot, owned=owned, admin_token=admin_token)
    player, saved = (
        registration.player,
        SavedKeys(options).save(registration.player, registration.key),
    )
    payload = {"name": player.name, "key": registration.key, "id": player.id, "kind": player.kind}
    lines = [
        f"{player.name} is registered as a {player.kind}.",
        *_format_key_notice(registration.key, saved),
    ]
    print_result(as_json, payload | {"owner_id": player.owner_id}, lines)


@command.command("key")
@click.argument("name", default="", help="you, or one of your bots  [default: you]")
@key_flags
@json_flag
@connection_flags()
def _replace_key(name: str, key_choice: KeyChoice, as_json: bool, options: ClientOptions) -> None:
    """Replace a key. The old one and all its seat tokens stop working."""
    with connect(options, _get_managing_key(name, key_choice, options)) as client:
        player = client.get_player(name).player
        key = client.replace_key(player.id)
    saved = SavedKeys(options).save(player, key)
    lines = [f"{player.name} has a new key.", *_format_key_notice(key, saved)]
    lines.append("Seats opened with the old key are disconnected. The new key resumes them.")
    print_result(as_json, {"name": player.name, "key": key}, lines)


@command.command("delete")
@click.argument("name", help="you, or one of your bots")
@key_flags
@json_flag
@connection_flags()
def _delete_player(name: str, key_choice: KeyChoice, as_json: bool, options: ClientOptions) -> None:
    """Delete a player permanently, with its name and talk. Others' results stay."""
    if not name.strip():
        raise click.UsageError("NAME must not be blank.")
    with connect(options, _get_managing_key(name, key_choice, options)) as client:
        player = client.get_player(name).player
        client.delete_player(player.id)
    SavedKeys(options).delete(player.id)
    print_result(as_json, {"name": player.name}, [f"{player.name} is deleted."])


@command.command("matches")
@switch("--unfinished", "only lobbies and running matches")
@flag("--limit", "N", "at most this many", type=make_int_parser(1, 100_000), default=20)
@key_flags
@json_flag
@connection_flags()
def _list_matches(
    unfinished: bool, limit: int, key_choice: KeyChoice, as_json: bool, options: ClientOptions
) -> None:
    """List your matches, newest first, each with its link."""
    with connect(options, key_choice.require_key(options, *_PLAYER_KINDS)) as client:
        matches = client.my_matches(unfinished=unfinished, limit=limit + 1)
        payload = [
            {
                "match": match.id,
                "state": match.state.name.lower(),
                "seat": ticket.seat,
                "ladder": match.ladder_id,
                "created": ratings.format_iso_time(match.create_time) or "",
                "link": str(_get_match_link(client, options, match, ticket)),
            }
            for match, ticket in matches[:limit]
        ]
    rows = [["CREATED (UTC)", "STATE", "SEAT", "LADDER", "LINK"]]
    for entry in payload:
        created = entry["created"][:16].replace("T", " ")
        rows.append([created, entry["state"], entry["seat"], entry["ladder"], entry["link"]])
    advice = "Go on with `diktat play LINK --as NAME`, or look back with `diktat replay LINK`."
    lines = [*format_table(rows, 5), advice] if payload else ["There are no such matches."]
    print_result(as_json, {"matches": payload}, lines)
    if len(matches) > limit:
        print_error(f"These are the newest {limit:,}. There are more: raise --limit.")


@command.command("show")
@click.argument("name", default="", help="a name or an id  [default: you]")
@flag("--ladder", "ID", "chart this ladder  [default: the most played]", type=str.lower, default="")
@key_flags
@json_flag
@connection_flags()
def _show_player(
    name: str, ladder: str, key_choice: KeyChoice, as_json: bool, options: ClientOptions
) -> None:
    """See a player's ratings, results by faction and recent matches."""
    key = key_choice.find_key(options) if name else key_choice.require_key(options, *_PLAYER_KINDS)
    with connect(options, key) as client:
        profile = client.get_player(name)
        player, standings, bots = profile.player, profile.standings, profile.bots
        has_list = player.kind != "house_bot"
        ladder = client.get_ladder(ladder).id if ladder else ""
        recent = (
            client.list_results(player=player.id, limit=_RECENT_MATCH_COUNT) if has_list else []
        )
        recent.sort(key=_get_end_timestamp, reverse=True)
        labels = [player.kind.replace("_", " "), *(["banned"] if player.banned else [])]
        lines = [f"{player.name or 'A deleted player'} ({', '.join(labels)})"]
        if bots:
            lines.append(f"Bots: {', '.join(bot.name for bot in bots)}")
        lines += _format_standings(client, standings)
        charted = next(
            (standing for standing in standings if ladder in ("", standing.ladder_id)), None
        )
        if charted is not None:
            lines += [
                *(_format_rating_history(client, charted) if has_list else ()),
                *_format_faction_results(charted),
            ]
        own_matches = client.my_matches() if key else []
        recent_ids = {result.match_id for result in recent}
        links = {
            m.id: _get_match_link(client, options, m, ticket)
            for m, ticket in own_matches
            if m.id in recent_ids
        }
        lines += _format_recent_results(recent, player.id, links, options)
    payload = {
        "name": player.name,
        "id": player.id,
        "kind": player.kind,
        "owner_id": player.owner_id,
        "banned": player.banned,
        "bots": [bot.name for bot in bots],
        "standings": [
            {
                "ladder": standing.ladder_id,
                **ratings.standing_to_json(standing),
                "factions": [asdict(faction) for faction in standing.factions],
            }
            for standing in standings
        ],
        "recent": list(map(ratings.result_to_json, recent)),
    }
    print_result(as_json, payload, lines)


def _get_managing_key(name: str, key_choice: KeyChoice, options: ClientOptions) -> str:
    """Return the key given by flags, else the saved key of `name`, else the default saved key."""
    if (
        name
        and not (key_choice.key or key_choice.saved_name)
        and (saved := SavedKeys(options).find_player(name))
    ):
        return saved.key
    return key_choice.require_key(options, *_PLAYER_KINDS)


def _get_end_timestamp(result: MatchResult) -> float:
    """Return the end time of `result` as a sort key: the server sorts by start time."""
    return result.end_time.timestamp() if result.end_time else 0


def _format_key_notice(key: str, saved: bool) -> list[str]:
    saved_notice = "It is saved on this machine. " if saved else ""
    return [f"Key: {key}", f"{saved_notice}Keep a copy: the server cannot show it again."]


def _get_match_link(
    client: Client, options: ClientOptions, match: MatchInfo, ticket: Ticket
) -> Link:
    return client.link(ticket) if match.unlisted else build_match_link(options, match.id)


def _format_standings(client: Client, standings: Sequence[LadderStanding]) -> list[str]:
    if not standings:
        return ["No rated match yet."]
    rows = [["LADDER", "RATING", "GAMES", "WINS", ""]]
    for standing in standings:
        if standing.player.kind == "house_bot":
            level = "" if standing.rating.uncertainty else "fixed"
        else:
            house_bots = client.standings(standing.ladder_id, limit=1).house_bots
            level = ratings.compare_with_house_bots(standing.rating.value, house_bots)
        rows.append(
            [
                standing.ladder_id,
                str(standing.rating),
                f"{standing.games:,}",
                f"{standing.wins:,}",
                level,
            ]
        )
    return ["", *format_table(rows, 5), ratings.LEGEND]


def _format_rating_history(client: Client, standing: LadderStanding) -> list[str]:
    player, ladder = standing.player.id, standing.ladder_id
    results = client.list_results(player=player, ladder=ladder, limit=_MAX_CHART_POINTS - 1)
    results.sort(key=_get_end_timestamp)
    seats = [seat for result in results for seat in result.seats if seat.player_id == player]
    steps = [(seat.before.value, seat.after.value) for seat in seats if seat.before and seat.after]
    if not steps:
        return []
    values = [steps[0][0], *(after for _, after in steps)]
    return ["", f"Rating on {ladder}, match by match", *ratings.format_rating_chart(values)]


def _format_faction_results(standing: LadderStanding) -> list[str]:
    rows = [["FACTION", "GAMES", "WINS"]]
    rows += (
        [result.faction, f"{result.games:,}", f"{result.wins:,}"] for result in standing.factions
    )
    return ["", *format_table(rows)] if standing.factions else []


def _format_recent_results(
    results: Sequence[MatchResult], player: str, links: dict[str, Link], options: ClientOptions
) -> Iterator[str]:
    if results:
        yield from ("", "Recent matches (UTC)")
    for result in results:
        seat = next(seat for seat in result.seats if seat.player_id == player)
        ended = f"{result.end_time:%Y-%m-%d %H:%M}" if result.end_time else ""
        outcome = f"{ratings.format_place(result, seat)} as {seat.seat}"
        yield f"{ended}  {outcome}, {ratings.describe_rating_change(result, seat)}"
        link = links.get(result.match_id) or build_match_link(options, result.match_id)
        yield f"  diktat replay {shlex.quote(str(link))}"
