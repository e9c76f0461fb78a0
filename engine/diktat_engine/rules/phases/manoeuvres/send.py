"""Send a team: agents from behind the screen go face down in a new stack."""

from typing import Final

from diktat_engine.events import TeamSent
from diktat_engine.model.actions import Send
from diktat_engine.model.choices import SendChoices
from diktat_engine.model.errors import Reason, Refusal, make_refusal
from diktat_engine.model.pieces import Pieces, count_agents
from diktat_engine.model.view import Manoeuvre, ManoeuvreKind
from diktat_engine.rules.phases.manoeuvres.pawns import spend_pawn
from diktat_engine.state.board import get_sector, place_stack
from diktat_engine.state.costs import check_can_pay
from diktat_engine.state.game_state import GameState, Player

_SENT: Final = Manoeuvre(ManoeuvreKind.SEND)


def get_send_choices(state: GameState, player: Player) -> SendChoices | None:
    hand = player.screen
    if (hand.citizen or hand.guard or hand.emissary) and state.available_sectors:
        return SendChoices(state.available_sectors, hand)
    return None


def check_send(state: GameState, player: Player, action: Send) -> Pieces:
    """Validate `action`, and return the counts of its team's agents."""
    for sector in state.available_sectors:
        if sector == action.sector:
            break
    else:
        raise _make_unavailable_sector_refusal(state, action.sector)
    if not action.team:
        raise make_refusal(Reason.EMPTY_TEAM, "A team has at least one agent.")  # R3
    agents = count_agents(action.team)
    if agents.agents != len(action.team):
        raise make_refusal(Reason.MALFORMED_ACTION, "A team is made of the agents C, G and E.")
    check_can_pay(player, agents)
    return agents


def send_team(state: GameState, player: Player, action: Send, agents: Pieces) -> None:
    spend_pawn(state, player, _SENT)
    player.screen = player.screen.minus(agents)
    stack = place_stack(state, action.sector, player.seat, action.team)
    if state.narrated:
        state.emit_private_event(
            (player.seat,), TeamSent(player.seat, stack.sector, stack.number, stack.team)
        )


def _make_unavailable_sector_refusal(state: GameState, sector: str) -> Refusal:
    if get_sector(state, sector).closed or sector in state.closed_sectors:
        return make_refusal(
            Reason.SECTOR_CLOSED, "The sector {sector} is closed to teams.", sector=sector
        )
    return make_refusal(
        Reason.SECTOR_FULL,
        "The sector {sector} is full: its limit of stacks is {stacks}.",
        sector=sector,
        stacks=state.rules.stacks_per_sector,
    )
