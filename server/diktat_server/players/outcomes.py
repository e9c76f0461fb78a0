"""Derives a match's stored result from its log."""

from diktat_engine.events import GameEnded
from diktat_server.match.entries import Acted, HandedOver, Occupant
from diktat_server.match.history import History
from diktat_server.players.directory import get_house_bot_id
from diktat_server.store.results import Outcome, SeatOutcome


def build_outcome(history: History) -> Outcome:
    """Build the stored form of an ended match's result, without ratings."""
    header = history.head.header
    seats = (
        [_build_seat_outcome(occupant) for occupant in header.seats]
        if history.head.is_started
        else []
    )
    outcome = Outcome(header.pack.id, header.ended_at or 0, seats)
    result = history.head.step.result if history.head.is_started else None
    if result is None:
        outcome.unrated = "aborted"
        return outcome

    copy_result(result, outcome)
    handed_over_seats = {entry.seat for entry in history.entries if isinstance(entry, HandedOver)}
    house_seats = {occupant.seat for occupant in header.seats if not occupant.token}
    fallback_seats = {e.seat for e in history.entries if isinstance(e, Acted) and e.stood_in}
    if house_seats & (fallback_seats | handed_over_seats):
        outcome.unrated = "weakened_bot"
    return outcome


def copy_result(result: GameEnded, outcome: Outcome) -> None:
    """Set the place, score and `forfeited` of each seat of `outcome` from `result`."""
    places = result.get_places()
    for seat, score in zip(outcome.seats, result.scores, strict=True):
        seat.place, seat.vp, seat.pp = places[seat.seat], score.vp, score.pp
        seat.forfeited = seat.seat in result.forfeits


def list_dropped_out_players(history: History) -> list[str]:
    """Return the ids of players who lost their seats by timeout and never reclaimed them."""
    return [seat.player for seat in history.head.header.seats if seat.player and seat.reclaimable]


def _build_seat_outcome(occupant: Occupant) -> SeatOutcome:
    player = occupant.player if occupant.token else get_house_bot_id(occupant.name)
    return SeatOutcome(occupant.seat, player, "" if player else occupant.name)
