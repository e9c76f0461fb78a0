"""Resumes a saved seat, or takes one in a new match, an invitation, the queue or a ladder."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Final

from diktat_cli.connection import ClientOptions
from diktat_cli.output import print_lines
from diktat_cli.terminal.rated import is_seat_forfeited, wait_for_match
from diktat_cli.terminal.saved_seats import LOCAL, SavedSeat, StateDirectory
from diktat_client import AsyncClient, ClientError, ErrorReason, Link, Lobby, Refused, Ticket
from diktat_engine import DiktatError

SEAT_LOST_REASONS: Final = (ErrorReason.MATCH_NOT_FOUND, ErrorReason.TOKEN_INVALID)
_JOIN_CLOSED_REASONS: Final = (
    ErrorReason.ALREADY_STARTED,
    ErrorReason.MATCH_FULL,
    ErrorReason.GAME_OVER,
)


@dataclass(frozen=True)
class SeatRequest:
    """The flags of `diktat play` that select the match and the seat."""

    link: Link | None
    local: bool
    new: bool
    watch: bool
    queue: bool
    name: str
    faction: str
    players: int
    bots: list[str]
    pack: str
    rules: Iterable[tuple[str, object]]
    time_limit: float | None
    pace: float
    seed: int | None
    ladder: str | None = None
    ladder_invitation: str = ""
    max_wait: float | None = None
    key: str | None = field(default=None, repr=False)
    """The key of the registered player who takes the seat."""


@dataclass(frozen=True)
class Participant:
    """The user's access to a match: a seat or, if `saved` is None, a spectator's link."""

    link: Link
    saved: SavedSeat | None = None
    resumed: bool = False
    queued: bool = False
    """Whether the player was waiting in the queue when the seat was taken or resumed."""
    rated: bool = False

    @property
    def local(self) -> bool:
        return self.saved is not None and self.saved.server == LOCAL

    @property
    def access(self) -> Ticket | Link:
        saved = self.saved
        return self.link if saved is None else Ticket(saved.match_id, saved.seat, saved.token)

    @property
    def lobby(self) -> Lobby | None:
        """The lobby with its host token, or None if the user is not the host."""
        saved = self.saved
        return Lobby(self.link, saved.host_token) if saved and saved.host_token else None


class SeatFinder:
    """Finds a seat on one server, and saves it as soon as it is taken."""

    def __init__(
        self, client: AsyncClient, options: ClientOptions, state: StateDirectory, local: bool
    ) -> None:
        self._client = client
        self._address = options["server"]
        self._server = LOCAL if local else self._address
        self._ca = options["ca"] and str(Path(options["ca"]).absolute())
        self._tls = options["tls"] or bool(self._ca)
        self._state = state

    async def find_seat(self, request: SeatRequest) -> Participant:
        link = request.link
        if link is not None and request.watch:
            await self._client.get_match(link)
            return Participant(link)
        match_id = link.match_id if link else None
        if request.new:
            participant = None
        elif request.key:
            participant = await self._resume_player_seat(match_id, request.ladder)
        else:
            participant = await self._resume_saved_seat(match_id, request.faction)
        if participant is not None:
            if link is None and request.ladder is None:
                print_lines("Going on with your saved game. Add --new for another.")
            return participant
        if link is not None:
            return await self._join_match(link, request)
        if request.ladder is not None:
            entry = (request.ladder, request.max_wait, request.ladder_invitation)
            return replace(
                self._save_seat(await wait_for_match(self._client, *entry), ""), rated=True
            )
        return await (self._join_queue(request) if request.queue else self._host_match(request))

    async def _resume_saved_seat(self, match_id: str | None, faction: str) -> Participant | None:
        """Resume the newest saved seat that still exists, in `match_id` if that is given."""
        for saved in self._state.list_seats(self._server):
            is_candidate = match_id in (None, saved.match_id) and saved.tls == self._tls
            if not is_candidate or (match_id and faction not in ("", saved.seat)):
                continue
            if self._state.lock_seat(saved):
                participant = replace(self._build_participant(saved), resumed=True)
                try:
                    match = await self._client.get_match(participant.access)
                except Refused as error:
                    if error.reason not in SEAT_LOST_REASONS:
                        raise
                    self._state.delete_seat(saved)
                else:
                    return replace(
                        participant, queued=match.fill_time is not None, rated=bool(match.ladder_id)
                    )
        return None

    async def _resume_player_seat(
        self, match_id: str | None, ladder: str | None
    ) -> Participant | None:
        """Resume the registered player's newest unfinished seat, as listed by the server."""
        host_tokens = {lobby.match_id: lobby.token for lobby in await self._client.my_lobbies()}
        for match, ticket in await self._client.my_matches(unfinished=True, limit=None):
            is_candidate = match_id in (None, match.id) and ladder in (None, match.ladder_id)
            if not is_candidate or is_seat_forfeited(match, ticket):
                continue
            invitation = (await self._client.link(ticket)).invitation
            saved = self._build_saved_seat(ticket, invitation, host_tokens.get(match.id, ""))
            if self._state.lock_seat(saved):
                self._state.save_seat(saved)
                queued, rated = match.fill_time is not None, bool(match.ladder_id)
                return replace(
                    self._build_participant(saved), resumed=True, queued=queued, rated=rated
                )
            if match.ladder_id and ladder is not None:
                raise DiktatError("Your rated game is open in another terminal.")
        return None

    async def _join_match(self, link: Link, request: SeatRequest) -> Participant:
        try:
            ticket = await self._client.join(link, name=request.name, faction=request.faction)
        except Refused as error:
            if error.reason in _JOIN_CLOSED_REASONS:
                raise DiktatError(f"{error} Add --watch to watch it.") from error
            raise
        return self._save_seat(ticket, link.invitation)

    async def _join_queue(self, request: SeatRequest) -> Participant:
        ticket = await self._client.join_queue(
            seats=request.players,
            name=request.name,
            pack=request.pack,
            time_limit=request.time_limit,
        )
        participant = self._save_seat(ticket, (await self._client.link(ticket)).invitation)
        return replace(participant, queued=True)

    async def _host_match(self, request: SeatRequest) -> Participant:
        lobby = await self._client.create_match(
            seats=request.players,
            pack=request.pack,
            rules=dict(request.rules),
            time_limit=request.time_limit,
            bot_pace=request.pace,
            seed=request.seed,
            unlisted=True,
        )
        try:
            # The player joins first, so that no bot takes the requested faction.
            ticket = await self._client.join(lobby, name=request.name, faction=request.faction)
            for bot in request.bots:
                await self._client.add_bot(lobby, bot)
        except Refused:
            with suppress(ClientError):
                await self._client.cancel(lobby)
            raise
        return self._save_seat(ticket, lobby.link.invitation, lobby.token)

    def _build_saved_seat(self, ticket: Ticket, invitation: str, host_token: str) -> SavedSeat:
        return SavedSeat(
            server=self._server,
            tls=self._tls,
            ca=self._ca,
            match_id=ticket.match_id,
            seat=ticket.seat,
            token=ticket.token,
            invitation=invitation,
            host_token=host_token,
        )

    def _save_seat(self, ticket: Ticket, invitation: str, host_token: str = "") -> Participant:
        saved = self._build_saved_seat(ticket, invitation, host_token)
        if self._server == LOCAL:
            for replaced in self._state.list_seats(LOCAL):
                self._state.delete_seat(replaced)
        self._state.save_seat(saved)
        return self._build_participant(saved)

    def _build_participant(self, saved: SavedSeat) -> Participant:
        return Participant(Link(self._address, saved.match_id, saved.invitation, self._tls), saved)
