"""A test driver for one match. It holds every token, and takes actions in record notation."""

import secrets
from dataclasses import dataclass, field, replace
from pathlib import Path

from diktat.v1.match_pb2 import MatchState
from diktat_engine.records import parse_action
from diktat_wire.actions import encode_action
from tests.support.ports import RpcClient

CONFORMANCE = Path(__file__).parents[1] / "conformance"
FIXTURE_PACK = CONFORMANCE / "fixture.toml"

FACTIONS = A, B, C, D, E = "coordination", "garde-noire", "polisec", "syndicat", "resistance"
"""A is the first Administrator."""

SHORT_GAME_RULES = {"cycles": 1, "manoeuvre_pawns": 1}
"""Rule options for a game of one turn each."""

MOVES_UNTIL_BID = (
    f"{A} first {A}; {A} send harbour E; {B} send harbour GE; {C} extend; {A} resolve harbour"
)
"""With three seats and one pawn each, these moves lead to a sealed bid by A and B."""


def generate_token():
    return secrets.token_urlsafe(32)


def build_player_metadata(key):
    return {"diktat-player-key": key}


def build_action(notation):
    return encode_action(parse_action(notation))


def get_event_kinds(update):
    return [event.WhichOneof("kind") for event in update.events]


def get_cursors(updates):
    return [update.cursor for update in updates]


def get_state_name(info):
    return MatchState.Name(info.state).removeprefix("MATCH_STATE_").lower()


@dataclass
class Game:
    port: RpcClient
    id: str
    host: str = ""
    invitation: str = ""
    tokens: dict = field(default_factory=dict)

    @staticmethod
    async def create_lobby(port, size=3, *, bots=None, create=None, metadata=None, **settings):
        """Create a match.

        `create` has extra request fields, and `bots` maps seats to house bots.
        """
        created = await port.call(
            "CreateMatch",
            "",
            metadata,
            settings={"pack_id": "fixture", "table_size": size, **settings},
            house_bots=[{"faction": seat, "bot": bot} for seat, bot in (bots or {}).items()],
            **(create or {}),
        )
        return Game(port, created.match.id, created.host_token, created.invitation)

    @staticmethod
    async def start(port, seats=(A, B, C), *, bots=None, **settings):
        size = len(seats) + len(bots or ())
        game = await Game.create_lobby(port, size, bots=bots, start_when_full=True, **settings)
        for seat in seats:
            await game.join(seat)
        return game

    def with_client(self, port):
        return replace(self, port=port)

    def get_token(self, viewer):
        """Return the token of `viewer`: a seat, "host", or "" for a spectator, who has none."""
        return self.host if viewer == "host" else viewer and self.tokens[viewer]

    async def call(self, name, viewer="", /, **fields):
        return await self.port.call(name, self.get_token(viewer), match_id=self.id, **fields)

    async def join(self, seat="", key="", **fields):
        fields = {"match_id": self.id, "faction": seat, "invitation": self.invitation, **fields}
        joined = await self.port.call("JoinMatch", "", build_player_metadata(key), **fields)
        self.tokens[joined.ticket.seat] = joined.ticket.seat_token
        return joined.ticket

    async def get_info(self):
        return (await self.call("GetMatch", invitation=self.invitation)).match

    async def get_state(self):
        return get_state_name(await self.get_info())

    async def get_update(self, viewer=""):
        """Return the current cursor, view, prompt and deadline of `viewer`."""
        return (await self.call("GetView", viewer, invitation=self.invitation)).update

    async def act(self, seat, notation, **fields):
        """Submit an action, by default for the seat's current prompt, and return the cursor."""
        if "prompt_id" not in fields:
            fields["prompt_id"] = (await self.get_update(seat)).prompt.id
        message = build_action(notation) if isinstance(notation, str) else notation
        return (await self.call("Act", seat, action=message, **fields)).cursor

    async def say(self, seat, text, **fields):
        return (await self.call("Talk", seat, text=text, **fields)).cursor

    async def play(self, lines):
        """Submit `lines`, which are record lines separated by semicolons."""
        for line in lines.split(";"):
            await self.act(*line.strip().split(" ", 1))

    async def finish(self):
        """Play default actions until the match ends. No seat may be a house bot."""
        while waiting := (await self.get_update()).view.waiting:
            prompt = (await self.get_update(waiting[0])).prompt
            await self.act(waiting[0], prompt.choices.default_action, prompt_id=prompt.id)
        return self

    async def watch(self, viewer="", **fields):
        fields = {"match_id": self.id, "invitation": self.invitation, **fields}
        return await self.port.open("Watch", self.get_token(viewer), **fields)

    async def open_play_stream(self, viewer="", **fields):
        fields = {"match_id": self.id, "invitation": self.invitation, **fields}
        return await self.port.open("Play", self.get_token(viewer), open=fields)

    async def get_history(self, viewer=""):
        """Return all updates of `viewer` so far, read from a new stream."""
        feed = await self.watch(viewer)
        updates = await feed.read_through_cursor(feed.items[0].opened.latest_cursor)
        await feed.close()
        return updates

    async def replay(self, **viewer_fields):
        feed = await self.port.open("ReplayMatch", match_id=self.id, **viewer_fields)
        return (await feed.read_to_end()).items

    async def get_record(self):
        return (await self.call("GetRecord", invitation=self.invitation)).record

    async def get_recorded_actions(self):
        lines = (await self.get_record()).text.splitlines()
        return [line for line in lines if line.partition(" ")[0] in FACTIONS]
