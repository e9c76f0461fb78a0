"""Builds a `View` by copying from the state only the fields that its viewer may see."""

from diktat_engine.model.pieces import UNKNOWN, Pieces
from diktat_engine.model.values import make_named_tuple
from diktat_engine.model.view import (
    OMNISCIENT,
    SPECTATOR,
    Claim,
    Contest,
    Dealing,
    MarkKind,
    OpenOffer,
    Pending,
    PlayerView,
    Run,
    SealedBid,
    StackView,
    View,
)
from diktat_engine.state.effect_summary import PlayerSummary
from diktat_engine.state.elements import get_effect_summary
from diktat_engine.state.game_state import NO_BID, GameState, Player, Stack
from diktat_engine.state.view_cache import CachedPlayerView
from diktat_engine.views.conditions import EffectContext, evaluate_condition, get_multiplier
from diktat_engine.views.forecast import get_forecast


def build_view(state: GameState, viewer: str) -> View:
    view = _build_base_view(state, viewer)
    for player in state.players:
        summary = player.effect_summary  # `_build_base_view` refreshed this cache.
        if summary is not None and summary.dynamic_effects:
            players = [
                _apply_dynamic_effects(view, state, player_view) for player_view in view.players
            ]
            return view._replace(players=tuple(players))
    return view


def build_public_view(state: GameState) -> View:
    """Return the spectator's view. Triggers and prompts read only this, so they leak nothing."""
    return build_view(state, SPECTATOR)


def build_claims(state: GameState) -> tuple[Claim, ...]:
    return tuple(
        make_named_tuple(Claim, (seat, state.get_player(seat).emissaries)) for seat in state.takers
    )


def _build_base_view(state: GameState, viewer: str) -> View:
    has_seen_card = viewer == OMNISCIENT or (bool(state.card_spies) and viewer in state.card_spies)
    fields = (  # In the order of `View._fields`.
        state.pack,
        state.rules,
        viewer,
        state.cycle,
        state.phase,
        state.question,
        state.waiting,
        state.administrator,
        tuple(_get_player_view(state, player, viewer) for player in state.players),
        tuple(_get_stack_view(state, stack, viewer) for stack in state.stacks),
        state.supply,
        state.track,
        state.face_down_card is not None,
        state.face_down_card if has_seen_card else None,
        state.card_spies,
        len(state.setup.deck) - state.drawn_count,
        state.discarded_cards,
        make_named_tuple(Run, (state.run_kind, state.run_remaining, not state.pawn_spent))
        if state.run_remaining
        else None,
        _build_contest(state, viewer),
        _filter_offers(state, viewer) if state.offers else (),
        tuple([_redact_dealing(dealing, viewer) for dealing in state.dealings])
        if state.dealings
        else (),
        tuple([player.screen.pp for player in state.players]) if state.winners else (),
        state.winners,
        get_forecast(state, viewer),
        state.setup.revision,
        _build_pending(state) if state.pending else None,
        state.closed_sectors,
        state.spent,
    )
    return make_named_tuple(View, fields)


def _can_see_secrets(viewer: str, seat: str) -> bool:
    """Return whether `viewer` may see the hidden information of `seat`."""
    return viewer == seat or viewer == OMNISCIENT  # Quicker than `in`.


def _filter_offers(state: GameState, viewer: str) -> tuple[OpenOffer, ...]:
    return tuple(
        [
            offer
            for offer in state.offers
            if _can_see_secrets(viewer, offer.maker) or viewer == offer.receiver
        ]
    )


def _get_player_view(state: GameState, player: Player, viewer: str) -> PlayerView:
    """Return the view of `player` for `viewer`, rebuilt only if one of its inputs changed."""
    summary, is_own = get_effect_summary(state.pack, player), _can_see_secrets(viewer, player.seat)
    cached, screen = (player.own_view, player.screen) if is_own else (player.public_view, None)
    if (  # `past_discards` changes only with `manoeuvres`.
        cached is None
        or cached.tally is not player.tally
        or cached.screen is not screen
        or cached.manoeuvres is not player.manoeuvres
        or cached.summary is not summary
        or cached.vp != player.vp
        or cached.pawns != player.pawns
    ):
        view = _build_player_view(state, player, summary, screen)
        cached = CachedPlayerView(
            summary, player.vp, player.pawns, player.manoeuvres, player.tally, screen, view
        )
        if is_own:
            player.own_view = cached
        else:
            player.public_view = cached
    return cached.view


def _build_player_view(
    state: GameState, player: Player, summary: PlayerSummary, screen: Pieces | None
) -> PlayerView:
    fields = (
        player.seat,
        player.vp,
        player.pawns,
        player.cards,
        player.slots,
        player.manoeuvres,
        max(state.rules.develop_cost - summary.develop_discount, 0),
        summary.bid_bonus,
        player.tally,
        player.past_discards,
        screen,
        state.pack.slot_vp(len(player.cards)),
        player.faction_used,
    )
    return make_named_tuple(PlayerView, fields)


def _apply_dynamic_effects(view: View, state: GameState, player: PlayerView) -> PlayerView:
    cost, bonus, context = player.develop_cost, player.bid_bonus, EffectContext(player.seat)
    for effect in get_effect_summary(state.pack, state.get_player(player.seat)).dynamic_effects:
        for step in effect.steps:
            if evaluate_condition(view, context, effect.condition) and evaluate_condition(
                view, context, step.condition
            ):
                amount = step.amount * get_multiplier(view, context, step)
                if step.kind == "bid_bonus":
                    bonus += amount
                else:
                    cost -= amount
    return player._replace(develop_cost=max(cost, 0), bid_bonus=bonus)


def _build_pending(state: GameState) -> Pending:
    turn = "" if state.turn < 0 else state.players[state.turn].seat
    next_take = state.next_take % len(state.takers) if state.takers else 0
    return make_named_tuple(Pending, (state.pending, turn, state.pawn_spent, next_take))


def _get_stack_view(state: GameState, stack: Stack, viewer: str) -> StackView:
    if _can_see_secrets(viewer, stack.owner) or stack.sector == state.sector:
        if stack.full_view is None:
            stack.full_view = _make_stack_view(stack, stack.team)
        return stack.full_view
    for look in stack.looks:
        if look.seat == viewer:
            return _make_stack_view(stack, _mask_team(stack, viewer))
    if stack.public_view is None:
        stack.public_view = _make_stack_view(stack, _mask_team(stack, SPECTATOR))
    return stack.public_view


def _mask_team(stack: Stack, viewer: str) -> str:
    masked_team = UNKNOWN * len(stack.team)
    for look in stack.looks:
        if look.seat == viewer:
            masked_team = _unmask_agent(masked_team, stack.team, look.position)
    for mark in stack.marks:
        if mark.kind is MarkKind.REVEALED:
            masked_team = _unmask_agent(masked_team, stack.team, mark.position)
    return masked_team


def _unmask_agent(masked_team: str, team: str, position: int) -> str:
    return masked_team[: position - 1] + team[position - 1] + masked_team[position:]


def _make_stack_view(stack: Stack, team: str) -> StackView:
    return make_named_tuple(
        StackView, (stack.sector, stack.number, stack.owner, team, stack.looks, stack.marks)
    )


def _build_contest(state: GameState, viewer: str) -> Contest | None:
    if state.sector is None:
        return None
    if not state.bidders:
        return make_named_tuple(Contest, (state.sector, build_claims(state), (), state.takers[0]))
    bids = [
        SealedBid(player.seat, player.bid if _can_see_secrets(viewer, player.seat) else None)
        for player in state.players
        if player.bid != NO_BID
    ]
    return Contest(state.sector, build_claims(state), tuple(bids), None)


def _redact_dealing(dealing: Dealing, viewer: str) -> Dealing:
    is_visible = _can_see_secrets(viewer, dealing.first) or viewer == dealing.second
    return Dealing(
        dealing.first, dealing.second, dealing.cycle, dealing.balance if is_visible else None
    )
