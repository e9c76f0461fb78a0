"""Generates training games: the policy against itself, and against `heuristic`."""

from functools import cache
from random import Random
from typing import NamedTuple

import numpy as np

from diktat_bots.heuristic_bot import choose_heuristic_action
from diktat_bots.learned.network import Network
from diktat_bots.learned.policy import MovePolicy
from diktat_bots.learned.position_features import encode_position
from diktat_engine import (
    OMNISCIENT,
    Accept,
    Goods,
    Match,
    Offer,
    Pieces,
    Refusal,
    Setup,
    shuffled_deck,
)
from diktat_engine.packs import load_pack
from tests.bots.games import generate_format_1_pack
from tests.engine.random_packs import generate_random_pack
from tools.training.learner import RaggedBatch

RANDOM_PACK_PROBABILITY = 0.06
EXTRA_POSITION_PROBABILITY = 0.08
"""The probability of recording a position in which the policy makes no decision."""
TRADING_GAME_PROBABILITY = 0.35
TRADE_PROBABILITY = 0.08


class Experience(NamedTuple):
    """Training data from some games.

    The arrays after `positions` have an item per row of it, and those after `decisions` per
    decision.
    """

    positions: RaggedBatch
    heuristic: np.ndarray
    won: np.ndarray
    remaining_positions: np.ndarray
    """The number of later positions in the same game."""
    action_gaps: np.ndarray
    """The number of actions until the next recorded position."""
    decisions: RaggedBatch
    chosen: np.ndarray
    probabilities: np.ndarray
    decider: np.ndarray
    """The deciding player's row in `positions`."""
    evaluation_wins: np.ndarray
    """The policy's win share in each `prague` game against three `heuristic`."""


@cache
def get_random_pack(number):
    return (generate_format_1_pack, generate_random_pack)[number % 2](number)


def sample_setup(rng):
    pack = load_pack(rng.choice(("prague", "prague", "prague", "velvet", "velvet")))
    if rng.random() < RANDOM_PACK_PROBABILITY:
        pack = get_random_pack(rng.randrange(80))
    players = 4 if rng.random() < 0.76 else rng.choice((2, 3, 5))
    return Setup(pack, rng.sample(list(pack.faction_by_id), players), shuffled_deck(pack, rng))


def apply_random_trade(match, rng):
    """Try a random trade, so that the value network learns its effect.

    Return whether it is legal.
    """
    seller, buyer = rng.sample(match.view(OMNISCIENT).players, 2)
    bundles = [Goods(Pieces(emissary=count)) for count in (1, 1, 2)]
    bundles += [Goods(Pieces(citizen=rng.randint(0, 2), guard=rng.randint(1, 2)))]
    bundles += [Goods(Pieces(assassin=1)), Goods(Pieces(spy=1)), Goods(administrator=True)]
    bundles += [Goods(cards=(card.number,)) for card in seller.cards]
    bundles += [Goods(markers=(slot.sector,)) for slot in seller.slots]
    price = Goods(Pieces(pp=rng.randint(0, min(buyer.screen.pp, 5))))
    try:
        match.apply(seller.seat, Offer(buyer.seat, rng.choice(bundles), price))
        match.apply(buyer.seat, Accept(seller.seat))
    except Refusal:
        return False
    return True


def collect_experience(task):
    weights, seed, games = task
    rng, network = Random(seed), Network(weights)
    positions, rows, decisions, evaluation_wins = [], [], [], []
    for _ in range(games):
        match, first = Match.begin(sample_setup(rng)), len(positions)
        seats = match.setup.seats
        learners = rng.sample(seats, rng.choice((1, 1, 1, 2, len(seats), len(seats))))
        trade_probability = TRADE_PROBABILITY if rng.random() < TRADING_GAME_PROBABILITY else 0
        action_indices, actions = [], 0
        while not match.over:
            traded = rng.random() < trade_probability and apply_random_trade(match, rng)
            seat, new_decisions = match.waiting[0], ()
            view, choices = match.view(seat), match.choices(seat)
            if seat in learners:
                policy = MovePolicy(network, view, rng)
                action, new_decisions = policy.sample_action(choices), policy.decisions
            else:
                action = choose_heuristic_action(view, choices, rng)
            if new_decisions or traded or rng.random() < EXTRA_POSITION_PROBABILITY:
                decider = len(rows) + len(action_indices) * len(seats) + seats.index(seat)
                decisions += [(new_decision, decider) for new_decision in new_decisions]
                positions.append((*encode_position(match.view(OMNISCIENT)), len(seats)))
                action_indices.append(actions)
            match.apply(seat, action)
            actions += 1
        won = {seat: (seat in match.winners) / len(match.winners) for seat in seats}
        for number, gap in enumerate(np.diff([*action_indices, actions]).tolist()):
            remaining_positions = len(positions) - first - number - 1
            rows += [(seat not in learners, won[seat], remaining_positions, gap) for seat in seats]
        if (match.setup.pack.id, len(seats), len(learners), trade_probability) == (
            "prague",
            4,
            1,
            0,
        ):
            evaluation_wins.append(won[learners[0]])
    width = 4 * len(weights["direct"])
    return Experience(
        RaggedBatch.from_bytes(*zip(*positions, strict=True)),
        *map(np.array, zip(*rows, strict=True)),
        RaggedBatch.from_bytes(
            *zip(
                *[
                    (decision.shared, decision.rows, len(decision.rows) // width)
                    for decision, _ in decisions
                ],
                strict=True,
            )
        ),
        *map(
            np.array,
            zip(
                *[
                    (decision.chosen_index, decision.probability, row)
                    for decision, row in decisions
                ],
                strict=True,
            ),
        ),
        np.array(evaluation_wins),
    )


def concatenate_experience(parts):
    offsets = np.cumsum([0] + [len(part.won) for part in parts])
    parts = [part._replace(decider=part.decider + offsets[n]) for n, part in enumerate(parts)]
    return Experience(
        *[
            RaggedBatch.concatenate(field)
            if isinstance(field[0], RaggedBatch)
            else np.concatenate(field)
            for field in zip(*parts, strict=True)
        ]
    )
