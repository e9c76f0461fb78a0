"""`diktat mcp`: a language model plays through the Model Context Protocol, on stdio."""

__lazy_modules__ = ["diktat_server"]

import asyncio
from contextlib import ExitStack
from importlib.util import find_spec

import click

from diktat_cli.connection import ClientOptions, check_server, connection_flags
from diktat_cli.keys import KeyChoice, key_flags
from diktat_cli.parsing import CliCommand, get_explicit_flags
from diktat_engine import DiktatError
from diktat_server import LocalServer


@click.command(cls=CliCommand, epilog="An MCP host runs this command. It is not for typing into.")
@key_flags
@connection_flags("the server to play on  [default: a temporary one]")
def command(key_choice: KeyChoice, options: ClientOptions) -> None:
    has_server = "--server" in get_explicit_flags()
    if key_choice.is_explicit and not has_server:
        raise click.UsageError("--key and --as require --server.")
    if find_spec("mcp") is None:
        raise DiktatError("This command needs the MCP SDK: pip install 'diktat[mcp]'.")
    from diktat_cli.mcp.server import serve_stdio

    with ExitStack() as stack:
        if has_server:
            key = key_choice.find_key(options)
            check_server(options)
        else:
            address = stack.enter_context(LocalServer(web=None, metrics=None)).address
            options, key = ClientOptions(server=address, tls=False, ca=None, api_key=None), None
        asyncio.run(serve_stdio(options, key))
