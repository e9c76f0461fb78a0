"""`diktat backup`: copy a SQLite store, whether or not a server is using it."""

from typing import Final

import click

from diktat_cli.flags import flag
from diktat_cli.output import print_lines
from diktat_cli.parsing import CliCommand
from diktat_server import Config, StartupError, back_up_store, is_postgres

store_flag: Final = flag(
    "--store", "PATH", "the store to copy", default=Config().store, envvar="DIKTAT_STORE"
)


@click.command(cls=CliCommand)
@click.argument("file", help="the copy, which must not exist yet")
@store_flag
def command(file: str, store: str) -> None:
    if is_postgres(store):
        raise StartupError("--store must be a SQLite file. Back up PostgreSQL with pg_dump.")
    matches = back_up_store(store, file)
    print_lines(f"Copied {matches:,} {'match' if matches == 1 else 'matches'} to {file}.")
