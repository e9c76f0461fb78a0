"""Builds a game state from a view's visible fields and a sample of the hidden ones."""

from random import Random

from diktat_engine.model.choices import Question
from diktat_engine.model.dice import shuffle
from diktat_engine.model.setup import Setup
from diktat_engine.model.view import Contest, Pending, Phase, PlayerView, View
from diktat_engine.state.board import update_available_sectors
from diktat_engine.state.game_state import GameState, Player, Stack
from diktat_engine.views.sampling.hidden_state import HiddenState, sample_hidden_state


def sample_state(view: View, rng: Random, agent_weights: tuple[float, float, float]) -> GameState:
    """Return a random state that is consistent with `view`."""
    hidden = sample_hidden_state(view, rng, agent_weights)
    deck = _sample_deck(view, rng)
    seats = [player.seat for player in view.players]
    setup = Setup(view.pack, seats, deck, view.rules, view.revision)
    state = GameState(setup, [_restore_player(view, player, hidden) for player in view.players])
    _restore_board(state, view, hidden)
    _restore_turn(state, view)
    if view.contest is not None:
        _restore_contest(state, view, view.contest, hidden)
    if view.pending is not None:
        _restore_effects(state, view.pending)
    return state


def _sample_deck(view: View, rng: Random) -> list[int]:
    """Return a deck of the cards seen so far, followed by the unseen cards in random order."""
    seen = [card.number for player in view.players for card in player.cards]
    seen += view.discarded_cards
    seen += view.track
    if view.face_down_card is not None:
        seen.append(view.face_down_card)
    seen_numbers = set(seen)
    unseen = [card.number for card in view.pack.cards if card.number not in seen_numbers]
    shuffle(unseen, rng)
    return seen + unseen


def _restore_player(view: View, player_view: PlayerView, hidden: HiddenState) -> Player:
    player = Player(view.pack.faction_by_id[player_view.seat])
    player.screen = hidden.screens[player_view.seat]
    player.tally = player_view.tally
    player.past_discards = player_view.past_discards
    player.vp = player_view.vp
    player.pawns = player_view.pawns
    player.cards = player_view.cards
    player.slots = player_view.slots
    player.faction_used = player_view.faction_used
    player.manoeuvres = player_view.manoeuvres
    return player


def _restore_board(state: GameState, view: View, hidden: HiddenState) -> None:
    state.cycle = view.cycle
    state.phase = view.phase
    state.administrator = view.administrator
    state.winners = view.winners
    state.drawn_count = len(state.setup.deck) - view.deck_size
    state.track = view.track
    if view.has_face_down_card:
        state.face_down_card = state.setup.deck[state.drawn_count - 1]
    state.card_spies = view.card_spies
    state.discarded_cards = view.discarded_cards
    state.stacks = tuple(
        [
            Stack(
                stack.sector,
                stack.stack,
                stack.owner,
                hidden.teams[index],
                stack.looks,
                stack.marks,
            )
            for index, stack in enumerate(view.stacks)
        ]
    )
    state.closed_sectors = view.closed_sectors
    state.spent = view.spent
    if view.phase is Phase.MANOEUVRES:
        update_available_sectors(state)
    state.supply = view.supply
    state.offers = view.offers
    state.last_offers = view.offers
    state.dealings = hidden.dealings


def _restore_turn(state: GameState, view: View) -> None:
    state.question = view.question
    state.waiting = view.waiting
    if view.phase is Phase.MANOEUVRES and view.question is not Question.FIRST:
        state.turn = state.setup.seat_index[view.waiting[0]]
    if view.run is not None:
        state.run_kind = view.run.kind
        state.run_remaining = view.run.left
        state.pawn_spent = not view.run.turn_goes_on


def _restore_contest(state: GameState, view: View, contest: Contest, hidden: HiddenState) -> None:
    state.sector = contest.sector
    state.takers = tuple([claim.seat for claim in contest.claims])
    for claim in contest.claims:
        state.get_player(claim.seat).emissaries = claim.emissaries
    if contest.winner is None:
        max_emissaries = contest.claims[0].emissaries
        state.bidders = tuple([c.seat for c in contest.claims if c.emissaries == max_emissaries])
    elif view.question is Question.TAKE:
        state.next_take = state.takers.index(view.waiting[0])
    for bid in contest.bids:
        state.get_player(bid.seat).bid = hidden.bids[bid.seat] if bid.pp is None else bid.pp


def _restore_effects(state: GameState, pending: Pending) -> None:
    state.pending = pending.effects
    state.turn = state.setup.seat_index[pending.turn] if pending.turn else -1
    state.pawn_spent = pending.pawn_spent
    state.next_take = pending.next_take
