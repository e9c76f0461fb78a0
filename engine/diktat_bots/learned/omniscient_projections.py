"""Projects each player's trophies if the current stacks were resolved, given all hidden state."""

from typing import Final

from diktat_bots.evaluation.value_table import ValueTable
from diktat_bots.learned.projections import Projection
from diktat_engine import EMISSARY, PlayerView, View

_RICHER_TIE_WIN_PROBABILITY: Final = 0.7


class OmniscientProjection(Projection):
    """One player's projection, given all hidden state. Values are in PP."""

    def __init__(self, view: View, player: PlayerView, values: ValueTable) -> None:
        assert player.screen is not None
        super().__init__(view, player, player.screen.pp, values)
        self.screen: Final = player.screen
        self.card_value = 0.0
        self.marker_value = 0.0
        self.expected_wins = 0.0
        # Expected cards: in sectors with a free slot, led by one Emissary, tied, behind by one
        # Emissary, and reachable by a team that is still in hand.
        self.open_cards = 0.0
        self.narrow_lead_cards = 0.0
        self.tied_cards = 0.0
        self.narrow_deficit_cards = 0.0
        self.reachable_cards = 0.0


def project_resolution(view: View, projections: list[OmniscientProjection]) -> None:
    """Add the expected trophies to `projections`. `view` must be omniscient."""
    counts_by_sector = _count_emissaries_by_sector(view)
    cards = list(view.track)
    if view.face_down_card is not None:
        cards.append(view.face_down_card)
    for supply in view.supply:
        sector = supply.sector
        card_shares: list[tuple[int, float]] = []
        for card in cards:
            links = view.pack.card_by_number[card].sectors
            if sector in links:
                occupied_count = len(
                    [link for link in links if link == sector or link in counts_by_sector]
                )
                card_shares.append((card, 1.0 / occupied_count))
        counts = counts_by_sector.get(sector)
        stacks = 0 if counts is None else counts[-1]
        has_free_slot = (
            0 <= stacks < view.rules.stacks_per_sector and sector not in view.closed_sectors
        )
        if counts is not None:
            _distribute_trophies(
                projections, counts, sector, supply.markers, card_shares, has_free_slot
            )
        if has_free_slot:
            _record_reachable_cards(view, projections, counts, card_shares)


def _count_emissaries_by_sector(view: View) -> dict[str, list[int]]:
    """Return, for each occupied sector, each player's Emissary count and then the stack count.

    Once takes have begun, the last item is -1 minus the index of the player who takes next.
    """
    seats = [player.seat for player in view.players]
    counts_by_sector: dict[str, list[int]] = {}
    for stack in view.stacks:
        counts = counts_by_sector.get(stack.sector)
        if counts is None:
            counts = counts_by_sector[stack.sector] = [0] * (len(seats) + 1)
        team = stack.counted_team() if stack.marks else stack.team
        counts[seats.index(stack.owner)] += team.count(EMISSARY)
        counts[-1] += 1
    if view.contest is not None:
        contest_counts = counts_by_sector[view.contest.sector] = [0] * len(seats) + [
            view.rules.stacks_per_sector
        ]
        for claim in view.contest.claims:
            contest_counts[seats.index(claim.seat)] = claim.emissaries
        if view.contest.winner is not None and view.waiting:
            contest_counts[-1] = -1 - seats.index(view.waiting[0])
    return counts_by_sector


def _distribute_trophies(
    projections: list[OmniscientProjection],
    counts: list[int],
    sector: str,
    supply: int,
    cards: list[tuple[int, float]],
    has_free_slot: bool,
) -> None:
    total_emissaries = sum(counts[:-1])
    for index, projection in enumerate(projections):
        own_emissaries = counts[index]
        if not own_emissaries:
            continue
        max_opponent_emissaries, opponent = 0, projection
        for other_index, other_projection in enumerate(projections):
            if other_index != index and counts[other_index] > max_opponent_emissaries:
                max_opponent_emissaries, opponent = counts[other_index], other_projection
        first_probability = _estimate_first_take_probability(
            projection, opponent, own_emissaries - max_opponent_emissaries
        )
        if counts[-1] < 0:  # Takes have begun: the item encodes the next taker.
            first_probability = 1.0 if index == -1 - counts[-1] else 0.0
        else:
            projection.expected_wins += first_probability
        taken = max_share = 0.0
        for order, (card, share) in enumerate(cards):
            probability = (
                (first_probability if order % 2 == 0 else 1.0 - first_probability)
                if max_opponent_emissaries
                else (1.0 if order < own_emissaries else 0.0)
            )
            taken += probability * share
            max_share = max(max_share, share)
            effects_value = probability * share * projection.values.get_card_effects_value(card)
            projection.card_value += effects_value
            projection.future_value += effects_value
        projection.expected_cards += taken
        projection.open_cards += taken if has_free_slot else 0.0
        projection.narrow_lead_cards += (
            max_share if own_emissaries == max_opponent_emissaries + 1 else 0.0
        )
        projection.tied_cards += max_share if own_emissaries == max_opponent_emissaries else 0.0
        projection.narrow_deficit_cards += (
            max_share if own_emissaries == max_opponent_emissaries - 1 else 0.0
        )
        markers = min(own_emissaries - taken, supply * own_emissaries / total_emissaries)
        projection.marker_value += projection.add_markers(sector, max(markers, 0.0))


def _estimate_first_take_probability(
    projection: OmniscientProjection, opponent: OmniscientProjection, lead: int
) -> float:
    if lead:
        return 1.0 if lead > 0 else 0.0
    pp_lead = (
        projection.screen.pp
        + projection.player.bid_bonus
        - opponent.screen.pp
        - opponent.player.bid_bonus
    )
    return (
        0.5
        if not pp_lead
        else _RICHER_TIE_WIN_PROBABILITY
        if pp_lead > 0
        else 1.0 - _RICHER_TIE_WIN_PROBABILITY
    )


def _record_reachable_cards(
    view: View,
    projections: list[OmniscientProjection],
    counts: list[int] | None,
    cards: list[tuple[int, float]],
) -> None:
    if not cards:
        return
    for index, projection in enumerate(projections):
        if projection.player.pawns and projection.screen.emissary:
            lead = projection.screen.emissary
            if counts is not None:
                lead += counts[index] - max([0, *counts[:index], *counts[index + 1 : -1]])
            has_seen_card = projection.player.seat in view.card_spies
            card_count = sum(
                [share for card, share in cards if has_seen_card or card != view.face_down_card]
            )
            projection.reachable_cards = max(
                projection.reachable_cards, card_count * min(max(lead + 1, 0), 2) / 2
            )
