"""Two games that differ in one secret send identical bytes to viewers who do not know it.

Each kind of secret specifies who knows it, and which later step reveals it under the rules. Both
are written here from the documented visibility rules, independently of the engine.
"""

from collections.abc import Callable
from itertools import islice
from random import Random
from typing import NamedTuple

import pytest

from diktat_engine import (
    OMNISCIENT,
    SPECTATOR,
    Accept,
    Assassinate,
    Bid,
    Decline,
    Extend,
    Goods,
    Offer,
    Piece,
    Pieces,
    Refusal,
    Resolve,
    Send,
    Setup,
    Spy,
    SpyCard,
    Withdraw,
)
from diktat_engine.events import BidsShown, ResolutionBegan
from diktat_engine.model.table_events import Talked
from diktat_wire.steps import GameStep
from tests.wire.games import PRAGUE, make_random_setup, play_random_game

TIME_LIMIT = 60_000
GAMES = 3
"""For each kind of secret and each number of players."""


class Step(NamedTuple):
    seat: str
    action: object
    at: int
    events: tuple = ()


class Game(NamedTuple):
    setup: Setup
    steps: list[Step]

    def replace_action(self, index, action):
        steps = self.steps.copy()
        steps[index] = steps[index]._replace(action=action)
        return self._replace(steps=steps)

    def insert_moves(self, index, *moves):
        more = [Step(seat, action, self.steps[index].at - 1) for seat, action in moves]
        return self._replace(steps=self.steps[:index] + more + self.steps[index:])


class Twins(NamedTuple):
    one: Game
    other: Game
    knowers: set[str]
    since: int = 0
    """The time of the step that makes the secret."""
    reveals: Callable[[Step, str], bool] = lambda step, viewer: False


def generate_game(players, rng):
    setup = make_random_setup(PRAGUE, players, rng)
    steps = []
    for match, seat, action in play_random_game(setup, rng):
        if action is not None:
            # An offer slipped in between two players changes the ids of their later ones.
            action = Accept(action.seat) if isinstance(action, Accept) else action
            steps.append(Step(seat, action, 1000 * (len(steps) + 1), match.events(OMNISCIENT)))
    return Game(setup, steps)


def pick_step_index(game, rng, predicate):
    indexes = [index for index, step in enumerate(game.steps) if predicate(step)]
    return rng.choice(indexes) if indexes else None


def has_event(step, kind):
    return any(isinstance(event, kind) for event in step.events)


def replace_deck(game, deck):
    return game._replace(setup=Setup(PRAGUE, game.setup.seats, deck))


def vary_undrawn_deck(game, rng):
    deck, drawn = game.setup.deck, 3 * (game.setup.rules.face_up_cards + 1)
    return Twins(game, replace_deck(game, deck[:drawn] + deck[: drawn - 1 : -1]), set())


def vary_face_down_card(game, rng):
    deck, down = list(game.setup.deck), game.setup.rules.face_up_cards
    deck[down], deck[-1] = deck[-1], deck[down]

    def reveals(step, viewer):
        return (step.seat, step.action) == (viewer, SpyCard()) or has_event(step, ResolutionBegan)

    return Twins(game, replace_deck(game, deck), set(), 0, reveals)


def replace_team(game, index, team):
    sent = game.steps[index]
    sector = sent.action.sector

    def reveals(step, viewer):
        looks = isinstance(step.action, Spy) and step.seat == viewer
        shown = looks or isinstance(step.action, Assassinate | Resolve)
        return shown and step.action.sector == sector

    return Twins(
        game, game.replace_action(index, Send(sector, team)), {sent.seat}, sent.at, reveals
    )


def vary_stack_order(game, rng):
    index = pick_step_index(
        game, rng, lambda s: isinstance(s.action, Send) and len(set(s.action.team)) > 1
    )
    team = game.steps[index].action.team
    return replace_team(game, index, team[1:] + team[0])


def vary_stack_agents(game, rng):
    index = pick_step_index(game, rng, lambda step: isinstance(step.action, Send))
    team = game.steps[index].action.team
    return replace_team(game, index, team.translate(str.maketrans("CGE", "GEC")))


def vary_discarded_agent(game, rng):
    swaps = {Extend(Piece.CITIZEN): Extend(Piece.GUARD), Extend(Piece.GUARD): Extend(Piece.CITIZEN)}
    index = pick_step_index(game, rng, lambda step: step.action in swaps)
    if index is None:
        return None
    step = game.steps[index]
    return Twins(game, game.replace_action(index, swaps[step.action]), {step.seat}, step.at)


def vary_sealed_bid(game, rng):
    index = pick_step_index(
        game, rng, lambda s: isinstance(s.action, Bid) and not has_event(s, BidsShown)
    )
    if index is None:
        return None
    step = game.steps[index]
    other = game.replace_action(index, Bid(0 if step.action.pp else 1))
    return Twins(game, other, {step.seat}, step.at, lambda step, viewer: has_event(step, BidsShown))


def insert_whisper(game, rng):
    pair = rng.sample(game.setup.seats, 2)
    other = game.insert_moves(rng.randrange(len(game.steps)), (pair[0], Talked(*pair, "Now.")))
    return Twins(game, other, set(pair))


def insert_private_offer(game, rng):
    maker, receiver = rng.sample(game.setup.seats, 2)
    offer = maker, Offer(receiver, get=Goods(Pieces(pp=1)))
    fate = rng.choice([[], [(receiver, Decline(maker))], [(maker, Withdraw(receiver))]])
    # Right after the maker's own move, when no offer of theirs is open for this one to replace.
    index = pick_step_index(
        game, rng, lambda s: s.seat == maker and isinstance(s.action, Send | Extend)
    )
    if index is None or index + 1 == len(game.steps):
        return None
    return Twins(game, game.insert_moves(index + 1, offer, *fate), {maker, receiver})


def vary_trade_goods_and_maker(game, rng):
    def insert_trade(maker, receiver, give, get):
        offer = Offer(receiver, Goods(give), Goods(get))
        return game.insert_moves(0, (maker, offer), (receiver, Accept(maker)))

    first, second = rng.sample(game.setup.seats, 2)
    one = insert_trade(first, second, Pieces(pp=1), Pieces(pp=1))
    other = insert_trade(second, first, Pieces(guard=1), Pieces(citizen=1))
    return Twins(one, other, {first, second})


def iterate_game_steps(game):
    """Yield `(time, GameStep)` for each step of `game`, until the rules refuse one."""
    game_step = GameStep.create_initial(game.setup, 0, TIME_LIMIT)
    yield 0, game_step
    for seat, action, at, _ in game.steps:
        try:
            if isinstance(action, Talked):
                game_step = game_step.apply_table_event(action, at, (seat, action.to))
            else:
                game_step = game_step.apply_action(seat, action, at)
        except Refusal:
            return
        yield at, game_step


def get_sent_bytes(timeline, viewer, end_time):
    """Return the updates of `viewer` before `end_time`, and the snapshot at that time."""
    past = [game_step for at, game_step in timeline if at < end_time]
    updates = [
        update for game_step in past if (update := game_step.serialise_update(viewer)) is not None
    ]
    return [*updates, past[-1].serialise_snapshot(viewer)]


def compare_twins(twins):
    """Assert that outsiders get identical bytes, and return the number of steps compared."""
    one, other = list(iterate_game_steps(twins.one)), list(iterate_game_steps(twins.other))
    end = min(one[-1][0], other[-1][0]) + 1
    if end <= twins.since:
        return 0  # The rules refused the twin's step.
    compared = 0
    for viewer in (*twins.one.setup.seats, SPECTATOR):
        if viewer not in twins.knowers:
            later = [step for step in twins.one.steps if step.at > twins.since]
            end_time = min([end, *(step.at for step in later if twins.reveals(step, viewer))])
            assert get_sent_bytes(one, viewer, end_time) == get_sent_bytes(
                other, viewer, end_time
            ), viewer
            compared += sum(twins.since <= at < end_time for at, _ in one)
    return compared


@pytest.mark.parametrize(
    "secret",
    [
        vary_undrawn_deck,
        vary_face_down_card,
        vary_stack_order,
        vary_stack_agents,
        vary_discarded_agent,
        vary_sealed_bid,
        insert_whisper,
        insert_private_offer,
        vary_trade_goods_and_maker,
    ],
)
def test_secret_changes_no_byte_for_unauthorized_viewers(secret):
    for players in (2, 3, 4, 5):
        rngs = (Random(f"{players} {seed}") for seed in range(100))
        pairs = filter(None, (secret(generate_game(players, rng), rng) for rng in rngs))
        assert len(list(islice(filter(compare_twins, pairs), GAMES))) == GAMES


@pytest.mark.parametrize("secret", [vary_stack_order, insert_whisper, vary_trade_goods_and_maker])
def test_comparison_fails_for_authorized_viewer(secret):
    rng = Random(1)
    twins = secret(generate_game(3, rng), rng)
    with pytest.raises(AssertionError):
        compare_twins(twins._replace(knowers=set()))
