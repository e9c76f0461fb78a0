"""A seat's statistics on its opponents in one match, folded from its events."""

from typing import Final

from diktat_bots.diplomacy.pp_tally import get_pp_changes
from diktat_engine import EMISSARY, Goods, View, events

HEIGHT_CLASS_COUNT: Final = 3
STRENGTH_CLASS_COUNT: Final = 4

type OfferTerms = tuple[str, Goods, Goods]
"""An offer's `(receiver, give, get)`."""


def classify_height(team: str) -> int:
    return 0 if len(team) == 1 else 1 if len(team) < 6 else 2


def classify_strength(team: str) -> int:
    return min(team.count(EMISSARY), STRENGTH_CLASS_COUNT - 1)


class OpponentStatistics:
    """What the seat has observed of one opponent."""

    def __init__(self) -> None:
        self.stack_counts = [[0] * STRENGTH_CLASS_COUNT for _ in range(HEIGHT_CLASS_COUNT)]
        """Their revealed stacks, counted by height class and then by strength class."""
        self.bid_fractions: list[float] = []
        """Each of their bids, as a fraction of their public PP."""
        self.decline_count = 0
        """The seat's offers that they have declined since the two last traded."""
        self.offer_count = 0
        """The offers that they have made to the seat in this cycle."""
        self.last_trade_cycle = 0
        """The cycle of their last trade with the seat. A strike between the two resets it to 0."""


class MatchMemory:
    """The state that `diplomat` keeps between calls."""

    def __init__(self) -> None:
        self.statistics_by_seat: dict[str, OpponentStatistics] = {}
        self.offered_terms: set[OfferTerms] = set()
        """The terms offered in this cycle, which are not offered again."""
        self.offered_seats: list[str] = []
        """The seats that have received an offer since the viewer last moved."""
        self.cycle = 1
        self.public_pp: dict[str, int] = {}
        """Each seat's `tally.pp` after the last event."""

    def get_statistics(self, seat: str) -> OpponentStatistics:
        if seat not in self.statistics_by_seat:
            self.statistics_by_seat[seat] = OpponentStatistics()
        return self.statistics_by_seat[seat]

    def record_offer(self, terms: OfferTerms) -> None:
        """Record an own offer, idempotently: when made, as it may be dropped, and on its event."""
        if terms not in self.offered_terms:
            self.offered_terms.add(terms)
            self.offered_seats.append(terms[0])

    def record_event(self, view: View, event: object) -> None:
        """Update the statistics. Only `view.viewer` is read, so any view of the seat will do."""
        viewer = view.viewer
        for seat, change in get_pp_changes(event):
            self.public_pp[seat] = self.public_pp.get(seat, 0) + change
        if isinstance(event, events.SectorRevealed):
            for stack in event.stacks:
                self.get_statistics(stack.owner).stack_counts[classify_height(stack.team)][
                    classify_strength(stack.team)
                ] += 1
        elif isinstance(event, events.BidsShown):
            for bid in event.bids:
                pp_before_bid = max(self.public_pp[bid.seat], 0) + bid.pp
                self.get_statistics(bid.seat).bid_fractions += (
                    [bid.pp / pp_before_bid] if pp_before_bid else []
                )
        elif isinstance(event, events.OfferMade):
            if event.offer.maker == viewer:
                self.record_offer((event.offer.receiver, event.offer.give, event.offer.get))
            else:
                self.get_statistics(event.offer.maker).offer_count += 1
        elif isinstance(event, events.OfferClosed) and event.maker == viewer:
            self.get_statistics(event.receiver).decline_count += 1
        elif isinstance(event, events.Traded) and viewer in (event.maker, event.receiver):
            partner = self.get_statistics(event.receiver if event.maker == viewer else event.maker)
            partner.decline_count, partner.last_trade_cycle = 0, self.cycle
        elif isinstance(event, events.AgentStruck) and viewer in (event.seat, event.owner):
            self.get_statistics(
                event.owner if event.seat == viewer else event.seat
            ).last_trade_cycle = 0
        elif isinstance(event, events.CycleEnded):
            self.cycle = event.cycle + 1
            self.offered_terms.clear()
            for statistics in self.statistics_by_seat.values():
                statistics.offer_count, statistics.decline_count = (
                    0,
                    min(statistics.decline_count, 1),
                )
        if isinstance(event, _MOVE_EVENTS) and event.seat == viewer:
            self.offered_seats.clear()


_MOVE_EVENTS: Final = (
    events.TeamSent,
    events.RunBegan,
    events.InfluenceExtended,
    events.CabalDeveloped,
    events.CardTaken,
    events.MarkerTaken,
)
