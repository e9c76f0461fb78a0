"""Plays a game that includes an external program, on a temporary server."""

import asyncio
from collections.abc import Awaitable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from diktat_bots import Bot
from diktat_bots.simulation import Game, Seating
from diktat_cli.arena.entrants import ProgramBot
from diktat_cli.arena.faults import SeatLog
from diktat_cli.arena.plan import Tournament
from diktat_cli.arena.programs import ProgramRunner
from diktat_client import AsyncClient
from diktat_engine import SPECTATOR, Action, Choices, Setup, View
from diktat_engine.events import GameEnded
from diktat_engine.records import Replay
from diktat_server import LocalServer


def play_on_server(
    plan: Tournament,
    seating: Seating,
    bots: list[tuple[Bot | ProgramBot, SeatLog]],
    temp_directory: str,
) -> tuple[Game, GameEnded]:
    """Play the game, and return it with the server's result, which has the forfeits."""
    setup = seating.setup
    seats = [
        ProgramRunner(bot, seed, plan, log) if isinstance(bot, ProgramBot) else bot
        for (bot, log), seed in zip(bots, seating.seeds, strict=True)
    ]
    with TemporaryDirectory(dir=temp_directory) as directory:
        pack = Path(directory, "pack.toml")
        pack.write_bytes(setup.pack.toml.encode())
        store = Path(directory, "diktat.db")
        with LocalServer(store, web=None, metrics=None, packs=[str(pack)]) as server:
            text = asyncio.run(_play_match(server.address, setup, seats))
    replay = Replay(text, pack=setup.pack, narrated=True)
    record = replay.finish()
    [result] = [event for event in replay.get_events(SPECTATOR) if isinstance(event, GameEnded)]
    return Game(record.match, list(record.actions)), result


async def _play_match(address: str, setup: Setup, seats: Sequence[Bot | ProgramRunner]) -> str:
    async with AsyncClient(address) as client:
        lobby = await client.create_match(
            seats=len(seats), pack=setup.pack.id, rules=setup.rules._asdict(), deck=setup.deck
        )
        tickets = [await client.join(lobby, faction=seat) for seat in setup.seats]
        games: list[Awaitable[object]] = []
        for ticket, seat in zip(tickets, seats, strict=True):
            if isinstance(seat, ProgramRunner):
                table = await client.open(ticket, every_view=False)
                games.append(seat.play(address, ticket, table))
            else:
                games.append(client.play(ticket, _BidHidingBot(seat)))
        await asyncio.gather(*games)
        return (await client.get_record(lobby)).text


class _BidHidingBot:
    """Hides from a bot which seats have bid. That depends on timing, and seeded games must not."""

    def __init__(self, bot: Bot) -> None:
        self._bot = bot

    def __getattr__(self, name: str) -> object:
        return getattr(self._bot, name)

    def __call__(self, view: View, choices: Choices) -> Action:
        if choices.bid and (contest := view.contest):
            max_emissaries = contest.claims[0].emissaries
            tied = tuple(
                claim.seat for claim in contest.claims if claim.emissaries == max_emissaries
            )
            view = view._replace(waiting=tied, contest=contest._replace(bids=()))
        return self._bot(view, choices)
