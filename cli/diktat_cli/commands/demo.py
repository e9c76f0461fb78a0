"""`diktat demo`: bots play a match over gRPC, and a spectator prints its events."""

__lazy_modules__ = ["diktat_server"]

import asyncio
from contextlib import AsyncExitStack, ExitStack
from pathlib import Path
from typing import Final

import click

from diktat_bots import make_bot
from diktat_cli.connection import ClientOptions, check_server, connection_flags
from diktat_cli.flags import PLAYERS, flag
from diktat_cli.output import print_lines
from diktat_cli.parsing import CliCommand, get_explicit_flags
from diktat_client import AsyncClient, AsyncTable, MatchState, Update
from diktat_engine import DiktatError, events
from diktat_engine.text import describe_event, listed
from diktat_server import LocalServer

_BOT: Final = "heuristic"
_HEADING_EVENTS: Final = (events.CycleBegan, events.ResolutionBegan, events.GameEnded)


@click.command(cls=CliCommand)
@flag("--players", "N", "how many bots play", type=PLAYERS, default=4)
@flag("--record", "FILE", "save the match's record here", type=Path)
@connection_flags("the server to play on  [default: a temporary one]")
def command(options: ClientOptions, players: int, record: Path | None) -> None:
    with ExitStack() as stack:
        if "--server" not in get_explicit_flags():
            address = stack.enter_context(LocalServer(web=None, metrics=None)).address
            options = ClientOptions(server=address, tls=False, ca=None, api_key=None)
        else:
            check_server(options)
        asyncio.run(_run_demo(options, players, record))


async def _run_demo(options: ClientOptions, players: int, record: Path | None) -> None:
    async with AsyncClient(**options) as client, AsyncExitStack() as stack:
        lobby = await client.create_match(seats=players, name="Demo")
        tickets = [await client.join(lobby, name=f"Bot {n + 1}") for n in range(players)]
        table = await stack.enter_async_context(await client.open(lobby.link, every_view=False))
        names = {faction.id: faction.name for faction in table.pack.factions}
        print_lines(f"Match {lobby.match_id}, over gRPC at {lobby.link.server}.")
        print_lines(f"In {table.pack.name}, bots play {listed(names[t.seat] for t in tickets)}.")
        print_lines("This is what a spectator sees: no hand, no stack and no sealed bid.")
        await asyncio.gather(
            _print_events(table), *[client.play(ticket, make_bot(_BOT)) for ticket in tickets]
        )
        if table.match.state is not MatchState.FINISHED:
            raise DiktatError("The match was aborted.")
        if record is not None:
            (await client.get_record(lobby)).save(record)
            print_lines("", f"`diktat replay {record}` tells it again, with its secrets.")


async def _print_events(table: AsyncTable) -> None:
    async for item in table:
        for event in item.events if isinstance(item, Update) else ():
            if isinstance(event, _HEADING_EVENTS):
                print_lines("", describe_event(event, table.pack))
            elif isinstance(event, events.Event):
                print_lines(f"  {describe_event(event, table.pack)}")
