"""The client's calls for players, ladders and results."""

from datetime import datetime

from diktat.v1 import ladder_pb2, results_pb2
from diktat.v1 import players_pb2 as pb
from diktat_client.connection import ServerConnection
from diktat_client.errors import Refused
from diktat_client.matches import MatchInfo, MatchRef, Ticket, resolve_access
from diktat_client.ratings import (
    LadderInfo,
    LadderStanding,
    LadderStandings,
    MatchResult,
    NewPlayer,
    PlayerInfo,
    PlayerProfile,
)
from diktat_client.reasons import ErrorReason
from diktat_client.requests import (
    MAX_PAGE_SIZE,
    fetch_pages,
    generate_key,
    to_duration,
    to_timestamp,
)


class PlayerCalls:
    """The player and ladder methods of `AsyncClient`.

    A `player` argument is a name or an id, and defaults to the client's own player.
    """

    _connection: ServerConnection

    async def register(
        self, name: str, *, bot: bool = False, owned: bool = False, admin_token: str = ""
    ) -> NewPlayer:
        """Register a player, and return it with its key.

        With `owned`, it is a bot that belongs to this client's player.
        """
        kind = results_pb2.PLAYER_KIND_BOT if bot or owned else results_pb2.PLAYER_KIND_PERSON
        if owned:
            await self.get_player()  # With no key, the server would make the bot its own owner.
        request = pb.RegisterPlayerRequest(name=name, kind=kind, key=generate_key())
        response = await self._connection.call(
            request, pb.RegisterPlayerResponse, admin_token, as_player=owned
        )
        return NewPlayer(PlayerInfo.from_message(response.player), request.key)

    async def get_player(self, player: str = "") -> PlayerProfile:
        """Return the profile of `player`, a name or an id. Default: this client's player."""
        request = pb.GetPlayerRequest(player=player)
        response = await self._connection.call(request, pb.GetPlayerResponse)
        return PlayerProfile(
            PlayerInfo.from_message(response.player),
            tuple(map(LadderStanding.from_message, response.standings)),
            tuple(map(PlayerInfo.from_message, response.bots)),
        )

    async def replace_key(self, player: str = "") -> str:
        """Replace the key of this client's player or of one of its bots, and return the new key.

        The client uses its own new key from then on. Every seat and host token obtained with the
        old key is revoked. `my_matches` and `my_lobbies` return new ones.
        """
        own_id, target_id = await self._resolve_player_ids(player)
        request = pb.ReplacePlayerKeyRequest(player=target_id, new_key=generate_key())
        await self._connection.call(request, pb.ReplacePlayerKeyResponse)
        if target_id == own_id:
            self._connection.player_key = request.new_key
        return request.new_key

    async def delete_player(self, player: str = "") -> None:
        """Delete one of this player's bots, or this player, which leaves the client anonymous."""
        own_id, target_id = await self._resolve_player_ids(player)
        already_deleted_reason = (
            ErrorReason.PLAYER_KEY_INVALID if target_id == own_id else ErrorReason.PLAYER_NOT_FOUND
        )
        try:
            request = pb.DeletePlayerRequest(player=target_id)
            await self._connection.call(request, pb.DeletePlayerResponse)
        except Refused as error:
            if (
                error.reason is not already_deleted_reason
            ):  # It just existed, so an earlier attempt succeeded.
                raise
        if target_id == own_id:
            self._connection.player_key = ""

    async def my_matches(
        self, *, unfinished: bool = False, limit: int | None = MAX_PAGE_SIZE
    ) -> list[tuple[MatchInfo, Ticket]]:
        """Return this player's stored matches, newest first, each with its ticket."""
        request = pb.ListMyMatchesRequest(unfinished=unfinished)
        pages_iterator = fetch_pages(
            self._connection, request, pb.ListMyMatchesResponse, "tickets", limit
        )
        return [
            (MatchInfo.from_message(t.match), Ticket(t.match.id, t.seat, t.seat_token))
            async for page in pages_iterator
            for t in page.tickets
        ]

    async def get_result(self, match: MatchRef) -> MatchResult:
        """Return the places, scores and rating changes of an ended match."""
        match_id, token, invitation = resolve_access(match)
        request = pb.GetResultRequest(match_id=match_id, invitation=invitation)
        response = await self._connection.call(request, pb.GetResultResponse, token)
        return MatchResult.from_message(response.result)

    async def list_results(
        self, *, player: str = "", ladder: str = "", limit: int | None = MAX_PAGE_SIZE
    ) -> list[MatchResult]:
        """Return the results of `player`, of `ladder` or of both, newest first.

        Results are kept after their matches are erased.
        """
        if not player and not ladder:
            player = (await self.get_player()).player.id
        request = pb.ListResultsRequest(player=player, ladder_id=ladder)
        pages_iterator = fetch_pages(
            self._connection, request, pb.ListResultsResponse, "results", limit
        )
        return [
            MatchResult.from_message(result)
            async for page in pages_iterator
            for result in page.results
        ]

    async def list_ladders(self, *, ended_too: bool = False) -> list[LadderInfo]:
        """Return the open ladders, oldest first, and with `ended_too` the ended ones as well."""
        request = ladder_pb2.ListLaddersRequest(ended_too=ended_too)
        pages_iterator = fetch_pages(
            self._connection, request, ladder_pb2.ListLaddersResponse, "ladders", None
        )
        return [
            LadderInfo.from_message(ladder)
            async for page in pages_iterator
            for ladder in page.ladders
        ]

    async def get_ladder(self, ladder: str = "", *, admin_token: str = "") -> LadderInfo:
        """Return a ladder's settings, with its invitation for its owner or the operator."""
        request = ladder_pb2.GetLadderRequest(ladder_id=ladder)
        response = await self._connection.call(request, ladder_pb2.GetLadderResponse, admin_token)
        return LadderInfo.from_message(response.ladder, response.invitation)

    async def create_ladder(
        self,
        ladder: str,
        *,
        name: str = "",
        pack: str = "",
        pack_toml: str = "",
        seats: int = 0,
        time_limit: float | None = None,
        max_wait: float | None = None,
        by_invitation: bool = False,
        house_bots: bool | None = None,
        public_records: bool | None = None,
        end_time: datetime | None = None,
        admin_token: str = "",
    ) -> LadderInfo:
        """Create a ladder, with the server's pack `pack` or a custom pack in `pack_toml`.

        `house_bots` and `public_records` default to true, or to false if `by_invitation`.
        """
        request = ladder_pb2.CreateLadderRequest(
            ladder_id=ladder,
            name=name,
            pack_id=pack,
            pack_toml=pack_toml,
            table_size=seats,
            time_limit=to_duration(time_limit),
            max_wait=to_duration(max_wait),
            by_invitation=by_invitation,
            house_bots=house_bots,
            public_records=public_records,
            end_time=to_timestamp(end_time),
        )
        response = await self._connection.call(
            request, ladder_pb2.CreateLadderResponse, admin_token
        )
        return LadderInfo.from_message(response.ladder, response.invitation)

    async def update_ladder(
        self,
        ladder: str,
        *,
        max_wait: float | None = None,
        house_bots: bool | None = None,
        public_records: bool | None = None,
        admin_token: str = "",
    ) -> LadderInfo:
        """Change the settings that are not `None`, as the ladder's owner or as the operator."""
        request = ladder_pb2.UpdateLadderRequest(
            ladder_id=ladder,
            max_wait=to_duration(max_wait),
            house_bots=house_bots,
            public_records=public_records,
        )
        reply = await self._connection.call(request, ladder_pb2.UpdateLadderResponse, admin_token)
        return LadderInfo.from_message(reply.ladder)

    async def standings(self, ladder: str = "", *, limit: int | None = None) -> LadderStandings:
        """Return a ladder's ranked players, best first, and then its unranked ones."""
        request = ladder_pb2.GetStandingsRequest(ladder_id=ladder)
        response = ladder_pb2.GetStandingsResponse
        # A player whose rating drops between two requests appears on both pages.
        rows: dict[str, LadderStanding] = {}
        async for page in fetch_pages(self._connection, request, response, "standings", limit):
            for row in page.standings:
                rows.setdefault(row.player.id, LadderStanding.from_message(row))
        house_bots = tuple(map(LadderStanding.from_message, page.house_bots))
        return LadderStandings(LadderInfo.from_message(page.ladder), (*rows.values(),), house_bots)

    async def leave_ladder(self, ladder: str = "") -> None:
        """Stop being paired. `enter_ladder` and `play_ladder` end after the existing matches."""
        request = ladder_pb2.LeaveLadderRequest(ladder_id=ladder)
        await self._connection.call(request, ladder_pb2.LeaveLadderResponse)

    async def _resolve_player_ids(self, player: str) -> tuple[str, str]:
        own_id = (await self.get_player()).player.id
        return own_id, (await self.get_player(player)).player.id if player else own_id
