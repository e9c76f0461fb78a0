"""The Administrator picks the sectors one by one, until no stack is left."""

from diktat_engine.events import ResolutionBegan, SectorDone, SectorRevealed, WonBy
from diktat_engine.model.actions import Action, Resolve
from diktat_engine.model.choices import RESOLVE, Choices
from diktat_engine.model.errors import Reason, make_refusal
from diktat_engine.model.pieces import count_agents
from diktat_engine.model.view import StackView, apply_promotions
from diktat_engine.rules.phases.resolution.claims import declare_winner, rank_claimants
from diktat_engine.rules.phases.resolution.struggle import begin_struggle, continue_struggle
from diktat_engine.rules.phases.resolution.takes import continue_takes
from diktat_engine.state.board import get_sector, get_sector_stacks
from diktat_engine.state.game_state import GameState, Player, Stack


def begin_resolution(state: GameState) -> None:
    card = state.face_down_card
    assert card is not None
    state.track += (card,)
    state.face_down_card = None
    state.card_spies = ()
    state.available_sectors = ()
    if state.narrated:
        state.emit_public_event(ResolutionBegan(card))


def get_resolve_choices(state: GameState) -> Choices:
    listed: list[Action] = []
    for sector in state.pack.open_sectors:
        for stack in state.stacks:
            if stack.sector == sector:
                listed.append(Resolve(sector))
                break
    return Choices(RESOLVE, listed[0], tuple(listed))


def check_resolve(state: GameState, action: Resolve) -> list[Stack]:
    """Validate `action`, and return the stacks of its sector."""
    stacks = get_sector_stacks(state, action.sector)
    if not stacks:
        get_sector(state, action.sector)
        raise make_refusal(
            Reason.SECTOR_EMPTY, "The sector {sector} holds no stack.", sector=action.sector
        )
    return stacks


def reveal_sector(state: GameState, player: Player, sector: str, stacks: list[Stack]) -> None:
    state.sector = sector
    for stack in stacks:
        team = count_agents(apply_promotions(stack.team, stack.marks))
        state.get_player(stack.owner).emissaries += team.emissary
    if state.narrated:
        stack_views = [
            StackView(sector, s.number, s.owner, s.team, s.looks, s.marks) for s in stacks
        ]
        state.emit_public_event(SectorRevealed(player.seat, sector, tuple(stack_views)))
    claimants = rank_claimants(state)
    state.takers = tuple(claimant.seat for claimant in claimants)
    if len(claimants) > 1 and claimants[0].emissaries == claimants[1].emissaries:
        max_emissaries = claimants[0].emissaries
        begin_struggle(
            state, sector, [tied.seat for tied in claimants if tied.emissaries == max_emissaries]
        )
    elif claimants:
        declare_winner(state, sector, claimants[0], WonBy.EMISSARIES)


def continue_resolution(state: GameState) -> bool:
    """Prompt for the phase's next choice, unless effects are pending. Return false at its end."""
    sector = state.sector
    if sector is not None:
        if continue_struggle(state, sector) or state.pending or continue_takes(state, sector):
            return True
        _discard_agents(state, sector)
    if not state.stacks:
        return False
    state.request_choice(RESOLVE, state.administrator)
    return True


def _discard_agents(state: GameState, sector: str) -> None:
    remaining_stacks = []
    for stack in state.stacks:
        if stack.sector == sector:
            owner = state.get_player(stack.owner)
            owner.tally = owner.tally.minus(count_agents(stack.team))
            owner.emissaries = 0
        else:
            remaining_stacks.append(stack)
    if state.narrated:
        state.emit_public_event(SectorDone(sector, state.takers[0] if state.takers else None))
    state.stacks = tuple(remaining_stacks)
    state.sector = None
    state.takers = ()
    state.next_take = 0
