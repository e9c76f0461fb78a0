"""Samples a player's hidden discards, subject to the token counts that they have shown."""

from functools import lru_cache
from random import Random
from typing import Final

from diktat_engine.model.effect import Trigger
from diktat_engine.model.pack import Element, Pack
from diktat_engine.model.view import ManoeuvreKind, Phase, PlayerView, View
from diktat_engine.views.sampling.inventory import (
    ASSASSIN,
    SPY,
    InfeasibleSampleError,
    PieceInventory,
    pieces_to_counts,
)

_EARLIER_CYCLE: Final = -1
_PAST_TOKEN_PROBABILITY: Final = 0.25
_SHOWN_TOKEN_PROBABILITY: Final = 0.1


class DiscardSampler:
    """Samples one player's hidden discards, identified by index in this cycle's manoeuvres.

    Tokens that the player showed (R7) are added to `held`, the pieces known to be behind the
    screen. After that the player has no others of that kind, and only a later discard can remove
    one.
    """

    def __init__(
        self, view: View, player: PlayerView, held: list[int], inventory: PieceInventory
    ) -> None:
        self.seat: Final = player.seat
        self._held: Final = held
        self._required: Final = held.copy()
        self._inventory: Final = inventory
        past_count = player.past_discards if view.rules.keep_tokens else 0
        self._unassigned_turns: Final = [_EARLIER_CYCLE] * past_count
        self.shown_turns: Final[dict[int, int]] = {}
        for turn, manoeuvre in enumerate(player.manoeuvres):
            if manoeuvre.discarded:
                self._unassigned_turns.append(turn)
            elif manoeuvre.kind in (ManoeuvreKind.SPY, ManoeuvreKind.ASSASSINATE):
                token = SPY if manoeuvre.kind is ManoeuvreKind.SPY else ASSASSIN
                if not _may_token_count_change(view, player, token):
                    self.shown_turns[token] = turn
                    held[token] = manoeuvre.tokens
                    inventory.pinned.append((self.seat, token))

    def list_turns_before_shown(self, token: int) -> list[int]:
        return [turn for turn in self._unassigned_turns if turn < self.shown_turns[token]]

    def mark_assigned(self, turn: int) -> None:
        self._unassigned_turns.remove(turn)

    def sample_discards(self, rng: Random, conservative: bool) -> None:
        """Sample the unassigned discards.

        A `conservative` sample avoids tokens where it can, so that it never makes a later discard
        infeasible.
        """
        for turn in self._unassigned_turns:
            shown = [token for token, shown_turn in self.shown_turns.items() if shown_turn < turn]
            tokens = [0.0 if token in shown else 1.0 for token in (SPY, ASSASSIN)]
            if turn == _EARLIER_CYCLE:
                # Most were agents, which the tally dropped at the end of their cycle.
                if not conservative and rng.random() < _PAST_TOKEN_PROBABILITY:
                    self._inventory.draw_piece(self.seat, [0.0, 0.0, 0.0, *tokens])
                continue
            surplus_tokens = [token for token in shown if self._held[token] > self._required[token]]
            if conservative and self._inventory.draw_piece(self.seat, [1.0, 1.0, 1.0]) >= 0:
                continue
            prefers_shown_token = bool(surplus_tokens) and rng.random() < _SHOWN_TOKEN_PROBABILITY
            if (
                prefers_shown_token
                or self._inventory.draw_piece(self.seat, [1.0, 1.0, 1.0, *tokens]) < 0
            ):
                if not surplus_tokens:
                    raise InfeasibleSampleError
                self._held[surplus_tokens[int(rng.random() * len(surplus_tokens))]] -= 1


def discard_unshown_tokens(
    samplers: list[DiscardSampler], inventory: PieceInventory, rng: Random, conservative: bool
) -> None:
    """Assign to a discard each token that was not shown and that no trade partner can hold."""
    shown_tokens = [
        (turn, index, token)
        for index, sampler in enumerate(samplers)
        for token, turn in sampler.shown_turns.items()
    ]
    for _, index, token in sorted(shown_tokens):
        seat = samplers[index].seat
        partners = inventory.find_partners(seat, token)
        if any((partner, token) not in inventory.pinned for partner in partners):
            continue
        group = [
            sampler for sampler in samplers if sampler.seat == seat or sampler.seat in partners
        ]
        while inventory.remaining[seat][token]:
            candidates = [
                (sampler, turn)
                for sampler in group
                for turn in sampler.list_turns_before_shown(token)
            ]
            if not candidates:
                raise InfeasibleSampleError
            discarder, turn = candidates[
                -1 if conservative else int(rng.random() * len(candidates))
            ]
            discarder.mark_assigned(turn)
            inventory.transfer_pieces(seat, discarder.seat, token, 1)
            inventory.remaining[discarder.seat][token] -= 1


def _may_token_count_change(view: View, player: PlayerView, token: int) -> bool:
    """Return whether anything but a discard may have changed the count of `token` since it was
    shown.
    """
    for dealing in view.dealings:
        if dealing.cycle == view.cycle and player.seat in (dealing.first, dealing.second):
            return True
    pack = view.pack
    if pack.format > 1:  # An effect's element may have left play, so the whole pack is checked.
        return _can_pack_change_tokens(pack, token)
    takes_begun = view.phase is not Phase.MANOEUVRES
    elements = [
        pack.card_by_number[c.number].element for c in player.cards if c.used or takes_begun
    ]
    if takes_begun:  # A slot may have been turned over, or cleared, since it was used.
        elements += [face for sector in pack.sectors for face in sector.faces]
    else:
        elements += [pack.face(slot.sector, slot.markers) for slot in player.slots if slot.used]
    return any(_can_element_change_tokens(element, token, takes_begun) for element in elements)


@lru_cache(maxsize=64)
def _can_pack_change_tokens(pack: Pack, token: int) -> bool:
    return any(_can_element_change_tokens(element, token, True) for element in pack.elements())


@lru_cache(maxsize=1024)
def _can_element_change_tokens(element: Element, token: int, takes_begun: bool) -> bool:
    """Return whether an effect of `element` can add or remove `token` outside Development."""
    for effect in element.all_effects():
        if effect.trigger is Trigger.DEVELOPMENT or (
            effect.trigger is Trigger.TAKE and not takes_begun
        ):
            continue
        amounts = [effect.cost, effect.gain, *[step.gain for step in effect.all_steps()]]
        amounts += [option.cost for step in effect.steps for option in step.options]
        if any(pieces_to_counts(amount.pieces)[token] for amount in amounts):
            return True
    return False
