"""Encodes store rows as protobuf messages, copying only the public fields."""

from collections.abc import Mapping

from diktat.v1 import results_pb2 as pb
from diktat.v1.ladder_pb2 import Ladder
from diktat.v1.players_pb2 import FactionResults, LadderStanding
from diktat_server.match.header import encode_duration
from diktat_server.players.ratings import is_provisional
from diktat_server.store.ladders import LadderRow
from diktat_server.store.players import PlayerRow
from diktat_server.store.ratings import StandingRow
from diktat_server.store.results import Outcome, SeatOutcome, Skill
from diktat_wire.steps import to_timestamp


def encode_player(player: PlayerRow) -> pb.Player:
    return pb.Player(
        id=player.id,
        name=player.name,
        kind=pb.PlayerKind.Value(f"PLAYER_KIND_{player.kind.upper()}"),
        owner_id=player.owner,
        create_time=to_timestamp(player.created_at),
        banned=player.status == "banned",
    )


def encode_ladder(ladder: LadderRow) -> Ladder:
    return Ladder(
        id=ladder.id,
        name=ladder.name,
        pack_id=ladder.pack_id,
        pack_digest=ladder.pack,
        table_size=ladder.table_size,
        time_limit=encode_duration(ladder.time_limit),
        max_wait=encode_duration(ladder.max_wait),
        by_invitation=bool(ladder.invitation),
        end_time=None if ladder.ends_at is None else to_timestamp(ladder.ends_at),
        owner_id=ladder.owner,
        matches=ladder.settled,
        rebuilding=ladder.rated < ladder.rebuild_until,
        house_bots=bool(ladder.house_bots),
        public_records=bool(ladder.public_records),
    )


def encode_standing(row: StandingRow, rank: int | None = None) -> LadderStanding:
    factions, skill = sorted(row.rating.factions.items()), row.rating.skill
    return LadderStanding(
        ladder_id=row.ladder,
        player=encode_player(row.player),
        rating=_encode_rating(skill),
        games=skill.games,
        wins=sum(wins for _, (_, wins) in factions),
        factions=[FactionResults(faction=id, games=n, wins=wins) for id, (n, wins) in factions],
        rank=rank or 0,
    )


def encode_result(
    match_id: str, ladder: str | None, outcome: Outcome, players: Mapping[str, PlayerRow]
) -> pb.MatchResult:
    rated = ladder is not None and not outcome.unrated
    reason = (ladder and outcome.unrated) or "unspecified"
    return pb.MatchResult(
        match_id=match_id,
        ladder_id=ladder or "",
        pack_id=outcome.pack_id,
        end_time=to_timestamp(outcome.ended_at),
        seats=[_encode_seat_result(seat, players, rated) for seat in outcome.seats],
        rated=rated,
        unrated_reason=pb.UnratedReason.Value(f"UNRATED_REASON_{reason.upper()}"),
    )


def _encode_seat_result(
    seat: SeatOutcome, players: Mapping[str, PlayerRow], rated: bool
) -> pb.SeatResult:
    player = players.get(seat.player)
    return pb.SeatResult(
        seat=seat.seat,
        name=player.name if player else seat.name or seat.player.removeprefix("house-"),
        player_id=seat.player,
        place=seat.place,
        vp=seat.vp,
        pp=seat.pp,
        forfeited=seat.forfeited,
        before=_encode_rating(seat.before) if rated and seat.before else None,
        after=_encode_rating(seat.after) if rated and seat.after else None,
    )


def _encode_rating(skill: Skill) -> pb.Rating:
    return pb.Rating(value=skill.mu, uncertainty=skill.sigma, provisional=is_provisional(skill))
