"""Phase 1, Opportunities: cards go face up on the track, and one goes face down."""

from diktat_engine.events import CycleBegan
from diktat_engine.state.game_state import GameState


def deal_opportunities(state: GameState) -> None:
    deck = state.setup.deck
    face_down_index = state.drawn_count + state.rules.face_up_cards
    state.cycle += 1
    state.track = deck[state.drawn_count : face_down_index]
    state.face_down_card = deck[face_down_index]
    state.drawn_count = face_down_index + 1
    if state.narrated:
        state.emit_private_event((), CycleBegan(state.cycle, state.track, state.face_down_card))
