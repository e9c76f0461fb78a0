"""`diktat migrate`: copy a SQLite store into PostgreSQL, including running matches."""

import click

from diktat_cli.commands.backup import store_flag
from diktat_cli.output import print_lines
from diktat_cli.parsing import CliCommand
from diktat_server import StartupError, is_postgres, transfer_store


@click.command(
    cls=CliCommand,
    epilog="Stop the server first. Everything is copied and checked, or nothing is, and the file "
    "is left as it was. The password may be in PGPASSWORD or ~/.pgpass.",
)
@click.argument("url", help="postgresql://..., a database that has no matches yet")
@store_flag
def command(url: str, store: str) -> None:
    if is_postgres(store):
        raise StartupError("--store must be a SQLite file, got a PostgreSQL URL.")
    if not is_postgres(url):
        raise StartupError("The destination must be a URL that starts with postgresql://.")
    summary = transfer_store(store, url)
    if summary is None:
        print_lines(f"The database already has every match of {store}. Nothing was changed.")
        return
    states = ", ".join(f"{count:,} {state}" for state, count in summary.matches.items())
    print_lines(
        f"Copied and checked. Matches: {states or 'none'}. Log entries: {summary.entries:,}."
    )
    print_lines(f"Start the replicas with that URL as their --store, and stop serving {store}.")
