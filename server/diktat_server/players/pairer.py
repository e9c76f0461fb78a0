"""Creates a ladder's matches from the entrants connected to any replica."""

import asyncio
import secrets
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Final

from diktat_engine import REVISION
from diktat_engine.packs import Pack
from diktat_server.clock import Clock
from diktat_server.errors import RpcError
from diktat_server.hosting.matches.capacity import Capacity
from diktat_server.hosting.matches.match_telemetry import MatchTelemetry
from diktat_server.hosting.matches.registry import MatchRegistry
from diktat_server.hosting.packs import PackRegistry
from diktat_server.match.entries import Created, Entry, Joined, Occupant, encode_entry
from diktat_server.match.identifiers import (
    derive_account_id,
    generate_id,
    generate_random_deck,
    hash_secret,
)
from diktat_server.match.seating import create_house_bot
from diktat_server.match.snapshot import MatchSnapshot
from diktat_server.players import pairing
from diktat_server.players.house_ratings import HOUSE_BOT_IDS, INITIAL_RATING
from diktat_server.players.ladders import get_min_wait
from diktat_server.rate_limits.token_buckets import TokenBuckets
from diktat_server.store.base import Conflict
from diktat_server.store.ladders import LadderRow, LadderTables, PairedMatch, PresentEntrant
from diktat_server.store.ratings import RatingTables
from diktat_server.telemetry.metrics import Metrics

_MAX_MATCHES_PER_ROUND: Final = 25
_RANDOM: Final = secrets.SystemRandom()


@dataclass
class Pairer:
    _ladders: LadderTables
    _ratings: RatingTables
    _packs: PackRegistry
    _registry: MatchRegistry
    _capacity: Capacity
    _token_buckets: TokenBuckets
    _telemetry: MatchTelemetry
    _clock: Clock
    _metrics: Metrics

    async def pair_entrants(
        self, ladder: LadderRow, entrants: Mapping[str, PresentEntrant]
    ) -> bool:
        """Create matches, and return whether there were any. Read `entrants` after `ladder`."""
        now = self._clock.now()
        candidates = [self._build_candidate(ladder, entrant, now) for entrant in entrants.values()]
        all_tables = pairing.generate_tables(candidates, ladder.table_size, bool(ladder.house_bots))
        tables = list(islice(all_tables, _MAX_MATCHES_PER_ROUND))
        if not tables or ladder.has_ended(now):
            return False
        with suppress(
            RpcError, Conflict
        ):  # The server is at capacity, or another replica paired first.
            self._capacity.check_new_match()
            pack = await self._packs.load_by_digest(ladder.pack)
            house_rows = await self._ratings.list_ladder_standings(
                ladder.id, HOUSE_BOT_IDS.values()
            )
            house_ratings = {row.player.name: row.rating.mu for row in house_rows}
            new_matches = [
                _build_match(ladder, pack, table, entrants, house_ratings, now, created_at)
                for created_at, table in enumerate(tables, max(now, ladder.paired_at + 1))
            ]
            await self._ladders.create_paired_matches(
                ladder, [match for match, _ in new_matches], entrants
            )
            for match, snapshot in new_matches:
                self._record_match_metrics(match, snapshot, entrants, now)
            loads = [
                self._registry.get_match(match.id) for match, _ in new_matches
            ]  # This starts their timers.
            await asyncio.gather(*loads, return_exceptions=True)
            return True
        return False

    def _build_candidate(
        self, ladder: LadderRow, entrant: PresentEntrant, now: int
    ) -> pairing.PairingCandidate:
        row = entrant.row
        quota_retry_delay = row.caller and self._token_buckets.get_retry_delay(
            "anonymous_log_bytes_per_day", derive_account_id(row.caller)
        )
        free_seats = (
            0
            if row.dropped_out or quota_retry_delay
            else min(row.at_once - entrant.running_match_count, row.remaining)
        )
        max_wait = max(row.max_wait, get_min_wait(ladder))
        wait_fraction = (now - (row.waiting_since or 0)) / max_wait if max_wait else 1
        rating = INITIAL_RATING.mu if entrant.mu is None else entrant.mu
        caller = "" if ladder.invitation else row.caller  # A club's members may share an address.
        return pairing.PairingCandidate(
            row.player, entrant.owner, rating, free_seats, max(wait_fraction, 0), caller
        )

    def _record_match_metrics(
        self,
        match: PairedMatch,
        snapshot: MatchSnapshot,
        entrants: Mapping[str, PresentEntrant],
        now: int,
    ) -> None:
        self._telemetry.record_creation(snapshot, None)
        self._metrics.ladder_matches.inc()
        for player in match.players:
            waiting_since = entrants[player].row.waiting_since or now
            self._metrics.ladder_wait_seconds.observe(max(now - waiting_since, 0) / 1000)


def _build_match(
    ladder: LadderRow,
    pack: Pack,
    table: Sequence[pairing.PairingCandidate],
    entrants: Mapping[str, PresentEntrant],
    house_ratings: Mapping[str, float],
    now: int,
    created_at: int,
) -> tuple[PairedMatch, MatchSnapshot]:
    """Build a match for `table`, with random factions, seat order and deck."""
    match_id, seated = generate_id(), [entrants[candidate.player] for candidate in table]
    factions = iter(_RANDOM.sample(list(pack.faction_by_id), ladder.table_size))
    occupants = [_build_occupant(entrant, next(factions)) for entrant in seated]
    for bot in pairing.sample_house_bots(table, ladder.table_size, house_ratings, _RANDOM):
        occupants.append(create_house_bot(next(factions), bot))
    _RANDOM.shuffle(occupants)
    caller = next((entrant.row.caller for entrant in seated if entrant.row.caller), "")
    created = Created(
        at=now,
        pack=pack.digest,
        revision=REVISION,
        rules=pack.rules._asdict(),
        deck=generate_random_deck(pack),
        table_size=ladder.table_size,
        time_limit=ladder.time_limit,
        start_when_full=True,
        account=caller and derive_account_id(caller),
        ladder=ladder.id,
    )
    log: list[Entry] = [created, *[Joined(occupant, at=now) for occupant in occupants]]
    snapshot = MatchSnapshot.from_created_entry(match_id, created, pack)
    for entry in log[1:]:
        snapshot = snapshot.apply_entry(entry)
    entries, players = list(map(encode_entry, log)), [candidate.player for candidate in table]
    listing = snapshot.header.to_listing()
    return PairedMatch(match_id, created_at, entries, listing, caller, players), snapshot


def _build_occupant(entrant: PresentEntrant, seat: str) -> Occupant:
    """Build a seat whose logged token nobody has. `TokenIssuer` gives the player theirs."""
    return Occupant(seat, entrant.name, hash_secret(generate_id()), player=entrant.row.player)
