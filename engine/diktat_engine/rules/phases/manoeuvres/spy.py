"""Spy: look at agents or at the face-down card, one at a time (R4)."""

from typing import Final

from diktat_engine.events import AgentSpied, CardSpied
from diktat_engine.model.choices import SpyChoices
from diktat_engine.model.constants import BASE_LOOK_COUNT
from diktat_engine.model.effect import Trigger
from diktat_engine.model.values import make_named_tuple
from diktat_engine.model.view import Manoeuvre, ManoeuvreKind
from diktat_engine.rules.effects.runs import LOOK_RUN, begin_run
from diktat_engine.rules.effects.triggers import push_reactions
from diktat_engine.rules.phases.manoeuvres.pawns import spend_pawn
from diktat_engine.state.board import record_look
from diktat_engine.state.game_state import GameState, Player, Stack

_CARD_ONLY_CHOICES: Final = SpyChoices(())
_SPIED: Final = Manoeuvre(ManoeuvreKind.SPY)


def get_spy_choices(state: GameState) -> SpyChoices:
    if not state.stacks:
        return _CARD_ONLY_CHOICES
    return SpyChoices(tuple(stack.target for stack in state.stacks))


def look_at_agent(state: GameState, player: Player, stack: Stack, position: int) -> None:
    _consume_look(state, player)
    record_look(state, stack, player.seat, position)
    if state.narrated:
        fields = (player.seat, stack.owner, stack.sector, stack.number, position)
        state.emit_private_event(
            (player.seat, stack.owner), AgentSpied(*fields, stack.team[position - 1])
        )
    if stack.owner != player.seat:
        push_reactions(
            state, state.get_player(stack.owner), Trigger.SEEN, player.seat, stack.sector
        )


def look_at_card(state: GameState, player: Player) -> None:
    _consume_look(state, player)
    if player.seat not in state.card_spies:
        state.card_spies += (player.seat,)
    if state.narrated:
        state.emit_private_event((player.seat,), CardSpied(player.seat, state.face_down_card))


def _consume_look(state: GameState, player: Player) -> None:
    """Decrement the run's looks. Outside a run, first spend the pawn and start one."""
    if not state.run_remaining:
        tokens = player.screen.spy
        spend_pawn(
            state,
            player,
            make_named_tuple(Manoeuvre, (_SPIED.kind, tokens, False)) if tokens else _SPIED,
        )
        begin_run(state, player, LOOK_RUN, BASE_LOOK_COUNT + tokens)
    state.run_remaining -= 1
