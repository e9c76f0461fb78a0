"""Samples other players' hidden agents, screens and sealed bids.

A player's tally holds all that they were dealt. The pieces that the viewer has seen are subtracted,
hidden agents and discards are sampled from the rest, and the remainder is the screen.
"""

from random import Random
from typing import Final

from diktat_engine.model.dice import shuffle
from diktat_engine.model.errors import DiktatError
from diktat_engine.model.pieces import CITIZEN, EMISSARY, GUARD, UNKNOWN, Pieces
from diktat_engine.model.view import Dealing, View
from diktat_engine.views.sampling.discards import DiscardSampler, discard_unshown_tokens
from diktat_engine.views.sampling.inventory import (
    AGENTS,
    KIND_COUNT,
    PP,
    InfeasibleSampleError,
    PieceInventory,
    counts_to_pieces,
    pieces_to_counts,
)

_LETTERS: Final = (CITIZEN, GUARD, EMISSARY)
_MAX_UNCONSTRAINED_ATTEMPTS: Final = 8


class HiddenState:
    """One sample of the hidden information. `teams` follows the order of `View.stacks`."""

    def __init__(
        self,
        screens: dict[str, Pieces],
        teams: list[str],
        bids: dict[str, int],
        dealings: tuple[Dealing, ...],
    ) -> None:
        self.screens: Final = screens
        self.teams: Final = teams
        self.bids: Final = bids
        self.dealings: Final = dealings


def sample_hidden_state(
    view: View, rng: Random, agent_weights: tuple[float, float, float]
) -> HiddenState:
    """Return a sample consistent with `view`, or raise `DiktatError`.

    An attempt can consume a piece that a later discard needs, so it is retried, the last time
    conservatively.
    """
    for attempt in range(_MAX_UNCONSTRAINED_ATTEMPTS + 1):
        try:
            return _attempt_sample(
                view, rng, list(agent_weights), conservative=attempt == _MAX_UNCONSTRAINED_ATTEMPTS
            )
        except InfeasibleSampleError:
            continue
    raise DiktatError("view is infeasible: it shows pieces that no player can have held.")


def _attempt_sample(
    view: View, rng: Random, agent_weights: list[float], conservative: bool
) -> HiddenState:
    inventory = PieceInventory(view, rng)
    held = {seat: _get_required_pieces(view, seat) for seat in inventory.remaining}
    samplers = [
        DiscardSampler(view, p, held[p.seat], inventory) for p in view.players if p.screen is None
    ]
    _subtract_known_pieces(view, inventory, held)
    teams = _sample_teams(view, inventory, rng, agent_weights)
    discard_unshown_tokens(samplers, inventory, rng, conservative)
    for sampler in samplers:
        sampler.sample_discards(rng, conservative)
    inventory.redistribute_pieces()
    bids = _sample_bids(view, inventory, rng)
    screens = {
        player.seat: counts_to_pieces(inventory.remaining[player.seat]).plus(
            counts_to_pieces(held[player.seat])
        )
        if player.screen is None
        else player.screen
        for player in view.players
    }
    return HiddenState(screens, teams, bids, inventory.build_dealings())


def _get_required_pieces(view: View, seat: str) -> list[int]:
    """Return the counts that `seat` must hold: the goods of its offer (R19), and its final PP
    (R17).
    """
    required = [0] * KIND_COUNT
    for offer in view.offers:
        if offer.maker == seat:
            required = pieces_to_counts(offer.give.pieces)
    for index, pp in enumerate(view.final_pp):
        if view.players[index].seat == seat:
            required[PP] = pp
    return required


def _subtract_known_pieces(
    view: View, inventory: PieceInventory, held: dict[str, list[int]]
) -> None:
    for seat, remaining in inventory.remaining.items():
        for kind, count in enumerate(held[seat]):
            remaining[kind] -= count
    for stack in view.stacks:
        if stack.owner in inventory.remaining:
            for kind in AGENTS:
                inventory.remaining[stack.owner][kind] -= stack.team.count(_LETTERS[kind])
    inventory.cover_deficits()


def _sample_teams(
    view: View, inventory: PieceInventory, rng: Random, agent_weights: list[float]
) -> list[str]:
    teams = [list(stack.team) for stack in view.stacks]
    unseen = [
        (index, position)
        for index, team in enumerate(teams)
        for position, agent in enumerate(team)
        if agent == UNKNOWN
    ]
    shuffle(unseen, rng)  # Otherwise the first positions would be biased to heavier weights.
    for index, position in unseen:
        kind = inventory.draw_piece(view.stacks[index].owner, agent_weights)
        if kind < 0:
            raise InfeasibleSampleError
        teams[index][position] = _LETTERS[kind]
    return ["".join(team) for team in teams]


def _sample_bids(view: View, inventory: PieceInventory, rng: Random) -> dict[str, int]:
    bids = {}
    if view.contest is not None:
        for bid in view.contest.bids:
            if bid.pp is None:
                remaining = inventory.remaining[bid.seat]
                bids[bid.seat] = int(rng.random() * (remaining[PP] + 1))
                remaining[PP] -= bids[bid.seat]
    return bids
