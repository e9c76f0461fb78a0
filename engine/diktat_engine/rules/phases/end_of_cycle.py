"""Phase 5, the end of the cycle: all but PP and elements is discarded."""

from diktat_engine.events import CycleEnded
from diktat_engine.model.pieces import Pieces
from diktat_engine.rules.effects.interpreter import reset_cycle_effects
from diktat_engine.rules.trades.offers import lapse_all_offers
from diktat_engine.state.elements import clear_used_marks
from diktat_engine.state.game_state import GameState


def end_cycle(state: GameState) -> None:
    lapse_all_offers(state)
    reset_cycle_effects(state)
    for player in state.players:
        player.screen = _get_retained_pieces(state, player.screen)
        player.tally = _get_retained_pieces(state, player.tally)
        for manoeuvre in player.manoeuvres:
            if manoeuvre.discarded:
                player.past_discards += 1
        player.manoeuvres = ()
        clear_used_marks(player)
    state.dealings = tuple(
        dealing
        if dealing.balance is None
        else dealing._replace(balance=_get_retained_pieces(state, dealing.balance))
        for dealing in state.dealings
    )
    if state.narrated:
        state.emit_public_event(CycleEnded(state.cycle, state.track))
    state.discarded_cards += state.track
    state.track = ()


def _get_retained_pieces(state: GameState, pieces: Pieces) -> Pieces:
    """Return the PP of `pieces`, and its tokens too with `keep_tokens` (R15)."""
    if state.rules.keep_tokens:
        return Pieces(0, 0, 0, pieces.spy, pieces.assassin, pieces.pp)
    return Pieces(0, 0, 0, 0, 0, pieces.pp)
