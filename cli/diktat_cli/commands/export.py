"""`diktat export`: finished matches as records, with a line of JSON for each."""

from pathlib import Path
from typing import Any, Final

import click
from click.core import ParameterSource

from diktat_cli.connection import ClientOptions, connect, connection_flags
from diktat_cli.dates import parse_start_time
from diktat_cli.export.directory import INDEX_FILE_NAME, open_export_directory
from diktat_cli.export.sources import ExportRequest, export_from_server, export_from_store
from diktat_cli.flags import admin_token_flag, flag, json_flag, switch
from diktat_cli.keys import KeyChoice, key_flags
from diktat_cli.output import print_error, print_result
from diktat_cli.parsing import CliCommand
from diktat_engine import DiktatError

_RETRY_SECONDS: Final = 120.0


@click.command(cls=CliCommand, epilog="Dates are in UTC unless they say otherwise.")
@flag("--out", "DIR", "the directory, which may hold an earlier export", type=Path, required=True)
@flag("--store", "PATH_OR_URL", "read this store, unlisted matches too", envvar="DIKTAT_STORE")
@flag("--player", "NAME", "only this player's", default="")
@flag("--ladder", "ID", "only this ladder's", type=str.lower, default="")
@flag("--pack", "ID", "only those with this pack", type=str.lower, default="")
@flag("--since", "DATE", "only those created then or later", type=parse_start_time)
@flag("--before", "DATE", "only those created before then", type=parse_start_time)
@switch("--talk", "add what was said to the whole table")
@switch("--whispers", "add all talk: from a store, or with the admin token")
@admin_token_flag
@key_flags
@json_flag
@connection_flags("read this server's listed matches instead")
def command(
    out: Path,
    store: str | None,
    admin_token: str,
    as_json: bool,
    options: ClientOptions,
    key_choice: KeyChoice,
    **filters: Any,
) -> int:
    request, store = ExportRequest(**filters), _select_store(store)
    if request.whispers and not (store or admin_token):
        raise DiktatError("--whispers requires --store or --admin-token.")
    unreadable_count = private_count = 0

    def report_unreadable(match_id: str, reason: str) -> None:
        nonlocal unreadable_count
        unreadable_count += 1
        print_error(f"Match {match_id} could not be read. {reason}")

    with open_export_directory(out, request.talk or request.whispers) as directory:
        if store:
            export_from_store(store, request, directory, report_unreadable)
        else:
            player_key = key_choice.find_key(options, "person", "bot")
            with connect(options, player_key, _RETRY_SECONDS) as client:
                private_count = export_from_server(
                    client, admin_token, request, directory, report_unreadable
                )
    noun = "match" if directory.written_count == 1 else "matches"
    lines = [f"Wrote {directory.written_count:,} {noun} to {out}."]
    if directory.kept_count:
        lines.append(
            f"{INDEX_FILE_NAME} also keeps {directory.kept_count:,} from an earlier export."
        )
    if unreadable_count:
        lines.append(f"{unreadable_count:,} could not be read.")
    if private_count:
        lines.append(f"Skipped {private_count:,} of private leagues. Give a member's --key.")
    counts = {
        "matches": directory.written_count,
        "kept": directory.kept_count,
        "unreadable": unreadable_count,
    }
    print_result(as_json, counts | {"private": private_count}, lines)
    return 1 if unreadable_count else 0


def _select_store(store: str | None) -> str | None:
    """Return the store to read, or `None` for the server. A flag overrides a variable."""
    sources = map(click.get_current_context().get_parameter_source, ("store", "server"))
    priorities = {ParameterSource.COMMANDLINE: 2, ParameterSource.ENVIRONMENT: 1}
    store_priority, server_priority = (
        priorities.get(source, 0) if source else 0 for source in sources
    )
    if store_priority == server_priority or (store_priority > server_priority and not store):
        raise click.UsageError("Exactly one of --store and --server is required.")
    return store if store_priority > server_priority else None
