"""Assassinate: take agents from opponents' stacks, show them and discard them (R5)."""

from typing import Final

from diktat_engine.events import AgentStruck, StrikeBlocked
from diktat_engine.model.choices import AssassinateChoices
from diktat_engine.model.constants import BASE_STRIKE_COUNT, EMISSARY_BOUNTY_PP, GUARD_PENALTY_PP
from diktat_engine.model.effect import Trigger
from diktat_engine.model.errors import Reason, make_refusal
from diktat_engine.model.pieces import CITIZEN, EMISSARY, GUARD, count_agents
from diktat_engine.model.view import AgentMark, Manoeuvre, ManoeuvreKind, MarkKind
from diktat_engine.rules.effects.runs import STRIKE_RUN, begin_run
from diktat_engine.rules.effects.triggers import push_reactions
from diktat_engine.rules.phases.manoeuvres.pawns import spend_pawn
from diktat_engine.state.board import remove_agent, replace_stack
from diktat_engine.state.game_state import GameState, Player, Stack

_STRUCK: Final = Manoeuvre(ManoeuvreKind.ASSASSINATE)
_AGENTS: Final = {agent: count_agents(agent) for agent in (CITIZEN, GUARD, EMISSARY)}


def get_assassinate_choices(state: GameState, player: Player) -> AssassinateChoices | None:
    targets = []
    for stack in state.stacks:
        if stack.owner != player.seat:
            targets.append(stack.target)
    return AssassinateChoices(tuple(targets)) if targets else None


def check_strike(player: Player, stack: Stack) -> None:
    if stack.owner == player.seat:
        raise make_refusal(Reason.OWN_AGENT, "That agent is your own: strike an opponent's.")


def strike_agent(state: GameState, player: Player, stack: Stack, position: int) -> None:
    _consume_strike(state, player)
    if stack.marks and AgentMark(MarkKind.PROTECTED, position) in stack.marks:
        _block_strike(state, player, stack, position)
        return
    owner = state.get_player(stack.owner)
    agent = stack.team[position - 1]
    remove_agent(state, stack, position)
    owner.tally = owner.tally.minus(_AGENTS[agent])
    pp = 0
    if agent == EMISSARY:
        pp = EMISSARY_BOUNTY_PP
        player.add_public_pp(pp)
    elif agent == GUARD:
        pp = min(GUARD_PENALTY_PP, player.screen.pp)  # R6: capped at the PP held.
        player.add_public_pp(-pp)
        owner.add_public_pp(pp)
        state.run_remaining = 0
    if state.narrated:
        state.emit_public_event(
            AgentStruck(player.seat, owner.seat, stack.sector, stack.number, position, agent, pp)
        )
    push_reactions(state, owner, Trigger.STRUCK, player.seat, stack.sector)


def _block_strike(state: GameState, player: Player, stack: Stack, position: int) -> None:
    marks = [mark for mark in stack.marks if mark != AgentMark(MarkKind.PROTECTED, position)]
    replace_stack(state, stack, stack.team, stack.looks, tuple(marks))
    state.run_remaining = 0
    if state.narrated:
        state.emit_public_event(
            StrikeBlocked(player.seat, stack.owner, stack.sector, stack.number, position)
        )


def _consume_strike(state: GameState, player: Player) -> None:
    """Decrement the run's strikes. Outside a run, first spend the pawn and start one."""
    if not state.run_remaining:
        tokens = player.screen.assassin
        spend_pawn(state, player, Manoeuvre(_STRUCK.kind, tokens) if tokens else _STRUCK)
        begin_run(state, player, STRIKE_RUN, BASE_STRIKE_COUNT + tokens)
    state.run_remaining -= 1
