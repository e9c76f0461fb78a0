"""The power struggle: players tied for the most Emissaries bid PP in secret (R11)."""

from typing import Final

from diktat_engine.events import BidPlaced, BidsShown, ShownBid, StruggleBegan, WonBy
from diktat_engine.model.actions import Bid
from diktat_engine.model.choices import BID, BidChoices, Choices
from diktat_engine.model.errors import Reason, make_refusal
from diktat_engine.model.pieces import Pieces
from diktat_engine.rules.effects.standing import get_bid_bonus
from diktat_engine.rules.phases.resolution.claims import declare_winner
from diktat_engine.state.costs import check_can_pay
from diktat_engine.state.game_state import NO_BID, GameState, Player

_ZERO_BID: Final = Bid(0)


def begin_struggle(state: GameState, sector: str, tied: list[str]) -> None:
    """Start a power struggle between the seats `tied`, which are ordered highest Rank first."""
    state.bidders = tuple(tied)
    if state.narrated:
        state.emit_public_event(StruggleBegan(sector, state.bidders))


def get_bid_choices(player: Player) -> Choices:
    return Choices(BID, _ZERO_BID, bid=BidChoices(player.screen.pp))


def check_bid(player: Player, action: Bid) -> None:
    if action.pp < 0:
        raise make_refusal(Reason.MALFORMED_ACTION, "A bid is 0 PP or more.")
    check_can_pay(player, Pieces(pp=action.pp))


def place_bid(state: GameState, player: Player, pp: int) -> None:
    player.bid = pp
    player.screen = player.screen.plus_pp(-pp)
    if state.narrated:
        state.emit_private_event((player.seat,), BidPlaced(player.seat, pp))


def continue_struggle(state: GameState, sector: str) -> bool:
    """Prompt for the missing bids and return true, or settle any struggle and return false."""
    if not state.bidders:
        return False
    missing = [seat for seat in state.bidders if state.get_player(seat).bid == NO_BID]
    if missing:
        state.question = BID
        state.waiting = tuple(missing)
        return True
    _reveal_bids(state, sector)
    return False


def _reveal_bids(state: GameState, sector: str) -> None:
    bidders = [state.get_player(seat) for seat in state.bidders]
    totals = [player.bid + get_bid_bonus(state, player) for player in bidders]
    if state.narrated:
        shown = [
            ShownBid(bidder.seat, bidder.bid, get_bid_bonus(state, bidder)) for bidder in bidders
        ]
        state.emit_public_event(BidsShown(sector, tuple(shown)))
    for player in bidders:
        player.tally = player.tally.plus_pp(-player.bid)
        player.bid = NO_BID
    state.bidders = ()
    max_total = max(totals)
    winner = bidders[totals.index(max_total)]  # The first of equals has the higher Rank.
    declare_winner(state, sector, winner, WonBy.BID if totals.count(max_total) == 1 else WonBy.RANK)
