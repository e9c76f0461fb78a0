"""The `diktat` command.

Each subcommand is a module of `commands` whose `command` is a click command. Only the requested
module is imported, to keep start-up fast.
"""

import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from typing import Final

import click

from diktat_cli.output import describe_error, print_error
from diktat_cli.parsing import CliGroup
from diktat_cli.streams import flush_or_discard, prepare_streams
from diktat_engine import DiktatError, Match

COMMANDS: Final = {
    "serve": "host matches over gRPC",
    "demo": "watch bots play a match over gRPC",
    "play": "play a match in this terminal",
    "player": "take a name on a server, and see its ratings and matches",
    "ladder": "play rated matches with a bot, see standings, open a league",
    "export": "write finished matches as records and JSON",
    "mcp": "let a language model play, through the Model Context Protocol",
    "replay": "check match records and tell their stories",
    "pack": "check a content pack, or report on its balance",
    "simulate": "play many games between bots, without a server",
    "arena": "hold a tournament between bots",
    "load": "play many matches at once against a server, and measure it",
    "admin": "inspect and manage the matches of a running server",
    "backup": "copy a SQLite store, even while it is in use",
    "migrate": "move a SQLite store into PostgreSQL",
}

_EXIT_USAGE_ERROR: Final = 2
# The statuses that a shell reports for a process killed by SIGINT and by SIGPIPE.
_EXIT_INTERRUPTED: Final = 130
_EXIT_BROKEN_PIPE: Final = 141


class _LazyGroup(CliGroup):
    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if (summary := COMMANDS.get(cmd_name)) is None:
            return None
        command: click.Command = import_module(f"diktat_cli.commands.{cmd_name}").command
        command.help = f"{summary[0].upper()}{summary[1:]}."
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    prepare_streams()
    # gRPC's core library would otherwise log every failed handshake to stderr.
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    try:
        try:
            return _run_command(sys.argv[1:] if argv is None else argv)
        finally:
            sys.stdout.flush()
    except KeyboardInterrupt:
        return _EXIT_INTERRUPTED
    except BrokenPipeError:
        return _EXIT_BROKEN_PIPE
    except (DiktatError, OSError, UnicodeError) as error:
        flush_or_discard(sys.stdout)
        print_error(f"diktat: {describe_error(error)}")
        return 1
    finally:
        flush_or_discard(sys.stdout)
        flush_or_discard(sys.stderr)


def _run_command(argv: Sequence[str]) -> int:
    """Run `argv` and return the exit status.

    Click's `main` uses other statuses for Ctrl-C and a broken pipe.
    """
    try:
        with _root_group.make_context("diktat", list(argv)) as ctx:
            return _root_group.invoke(ctx) or 0
    except click.exceptions.Exit as exit_request:
        return exit_request.exit_code
    except click.exceptions.NoArgsIsHelpError as error:
        with suppress(OSError):
            error.show()
    except click.UsageError as error:
        if error.ctx is not None:
            for line in error.ctx.get_usage().splitlines():
                print_error(line)
        print_error(f"diktat: error: {error.format_message()}")
    return _EXIT_USAGE_ERROR


def _get_engine_build() -> str:
    source = sys.modules[Match.__module__].__file__ or ""
    return "pure Python" if source.endswith((".py", ".pyc")) else "compiled"


@click.group(
    cls=_LazyGroup,
    epilog="`diktat COMMAND --help` describes a command.",
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(
    package_name="diktat", message=f"diktat %(version)s (engine: {_get_engine_build()})"
)
def _root_group() -> None:
    """An unofficial rules engine and gRPC server for the board game Diktat."""
