"""Clients for registered players, and helpers that play short ladder matches."""

from dataclasses import dataclass

from diktat_engine.packs.limits import MAX_PACK_BYTES
from diktat_server.match.identifiers import generate_id
from tests.server.games import FIXTURE_PACK, Game, build_player_metadata
from tests.server.harness import ServerHarness

SHORT_PACK = (
    FIXTURE_PACK.read_text(encoding="utf-8") + "\n[rules]\ncycles = 1\nmanoeuvre_pawns = 1\n"
)
"""A pack whose games have one turn per seat."""


def build_large_pack():
    """Pad `SHORT_PACK` to `MAX_PACK_BYTES` with a comment that JSON escapes to 3x its size."""
    free_bytes = MAX_PACK_BYTES - len(SHORT_PACK.encode()) - 1
    return SHORT_PACK + "#" * (1 + free_bytes % 2) + "ž" * (free_bytes // 2)


@dataclass
class PlayerClient:
    harness: ServerHarness
    id: str
    name: str
    key: str

    async def call(self, rpc, /, **fields):
        return await self.harness.grpc.call(rpc, "", build_player_metadata(self.key), **fields)

    async def enter(self, ladder="", **fields):
        metadata = build_player_metadata(self.key)
        return await self.harness.grpc.open("EnterLadder", "", metadata, ladder_id=ladder, **fields)

    async def get_rating(self):
        (standing,) = (await self.call("GetPlayer")).standings
        return standing.rating.value


async def register_player(harness, name=None, owner=None):
    """Register a person, or a bot if `owner` is given, and return its client."""
    kind = "PLAYER_KIND_BOT" if owner else "PLAYER_KIND_PERSON"
    metadata = build_player_metadata(owner.key) if owner else None
    response = await harness.grpc.call(
        "RegisterPlayer", "", metadata, name=name or generate_id(), kind=kind
    )
    return PlayerClient(harness, response.player.id, response.player.name, response.key)


async def create_ladder(harness, size=2, **fields):
    fields = {"ladder_id": "duel", "pack_toml": SHORT_PACK, "table_size": size, **fields}
    return await harness.call_admin("CreateLadder", **fields)


def build_game_from_tickets(harness, *tickets):
    (match_id,) = {ticket.match.id for ticket in tickets}
    return Game(
        harness.grpc, match_id, tokens={ticket.seat: ticket.seat_token for ticket in tickets}
    )


async def pair_players(*players, **fields):
    """Return a new match of `players` on the ladder `duel`, with its tokens in their order."""
    feeds = [await player.enter("duel", max_matches=1, **fields) for player in players]
    tickets = [await feed.next("ticket") for feed in feeds]
    return build_game_from_tickets(players[0].harness, *tickets)


async def pair_with_house_bot(player):
    """Set the wait of the ladder `duel` to 0, and return a new match of `person` alone on it."""
    await player.harness.call_admin("UpdateLadder", ladder_id="duel", max_wait={})
    return await pair_players(player)


async def play_resigned_match(winner, loser):
    """Play a ladder match in which `loser` resigns, and return its result."""
    game = await pair_players(winner, loser)
    seat, loser_seat = game.tokens
    await game.call("Resign", loser_seat)
    await play_until_end(game, seat)
    return (await game.call("GetResult")).result


async def play_until_end(game, seat):
    """Play the default actions of `seat`.

    Offers are declined: they never expire on a manual clock.
    """
    feed = await game.watch(seat)
    while not feed.ended:
        update = await game.get_update(seat)
        if update.view.offers:
            await game.act(seat, f"decline {update.view.offers[0].maker}")
        elif update.prompt.id:
            await game.act(seat, update.prompt.choices.default_action, prompt_id=update.prompt.id)
        await feed.read()


async def get_standings(harness, ladder="duel"):
    response = await harness.grpc.call("GetStandings", ladder_id=ladder, page_size=100)
    return [
        (s.player.name, s.rating.value, s.rating.uncertainty, s.games) for s in response.standings
    ]
