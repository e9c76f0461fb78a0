"""The unassigned pieces of players with hidden screens, and transfers between trade partners."""

from random import Random
from typing import Final

from diktat_engine.model.dice import shuffle
from diktat_engine.model.pieces import Pieces
from diktat_engine.model.view import Dealing, View

# A kind of piece is the index of its field in `Pieces`.
AGENTS: Final = (0, 1, 2)
SPY: Final = 3
ASSASSIN: Final = 4
PP: Final = 5
KIND_COUNT: Final = 6

_BORROW_PROBABILITY: Final = 0.1
_REDISTRIBUTE_PROBABILITY: Final = 0.3


class InfeasibleSampleError(Exception):
    """The remaining pieces are inconsistent with the view."""


class PieceInventory:
    """The pieces of each player with a hidden screen that a sample has not yet assigned.

    Players connected by hidden trades, directly or not, may use each other's pieces.
    """

    def __init__(self, view: View, rng: Random) -> None:
        self._view: Final = view
        self._rng: Final = rng
        self.remaining: Final = {
            p.seat: pieces_to_counts(p.tally) for p in view.players if p.screen is None
        }
        # The (seat, kind) pairs whose exact count is known, so none may remain unassigned.
        self.pinned: Final[list[tuple[str, int]]] = []
        self._hidden_dealings: Final = [
            dealing for dealing in view.dealings if dealing.balance is None
        ]
        self._received: Final = {seat: [0] * KIND_COUNT for seat in self.remaining}
        for dealing in view.dealings:
            if dealing.balance is not None:
                for kind, count in enumerate(pieces_to_counts(dealing.balance)):
                    if dealing.first in self.remaining:
                        self.remaining[dealing.first][kind] -= count
                    if dealing.second in self.remaining:
                        self.remaining[dealing.second][kind] += count

    def find_partners(self, seat: str, kind: int) -> list[str]:
        """Return the seats that hidden trades of `kind` connect to `seat`."""
        if not self._hidden_dealings:
            return []
        return [other for other, _ in self._traverse_dealings(seat, kind)]

    def cover_deficits(self) -> None:
        """Transfer pieces from trade partners until no count is negative."""
        for seat, remaining in self.remaining.items():
            for kind in range(KIND_COUNT):
                if remaining[kind] < 0:
                    partners = self.find_partners(seat, kind)
                    shuffle(partners, self._rng)
                    for partner in partners:
                        surplus = max(self.remaining[partner][kind], 0)
                        self.transfer_pieces(partner, seat, kind, min(surplus, -remaining[kind]))
                    if remaining[kind] < 0:
                        raise InfeasibleSampleError

    def draw_piece(self, seat: str, weights: list[float]) -> int:
        """Remove a piece of `seat`, sampled by `weights`, and return its kind, or -1 if none
        remains.
        """
        if self._hidden_dealings and self._rng.random() < _BORROW_PROBABILITY:
            self._borrow_piece(seat, weights)
        kind = self._sample_kind(self.remaining[seat], weights)
        if kind < 0 and self._borrow_piece(seat, weights):
            kind = self._sample_kind(self.remaining[seat], weights)
        if kind >= 0:
            self.remaining[seat][kind] -= 1
        return kind

    def transfer_pieces(self, giver: str, taker: str, kind: int, count: int) -> None:
        self.remaining[giver][kind] -= count
        self.remaining[taker][kind] += count
        self._received[giver][kind] -= count
        self._received[taker][kind] += count

    def redistribute_pieces(self) -> None:
        """Randomly transfer the remaining pieces between trade partners."""
        if not self._hidden_dealings:
            return
        for seat, remaining in self.remaining.items():
            for kind in range(KIND_COUNT):
                takers = [p for p in self.find_partners(seat, kind) if (p, kind) not in self.pinned]
                for taker in takers:
                    if self._rng.random() < _REDISTRIBUTE_PROBABILITY:
                        self.transfer_pieces(
                            seat, taker, kind, int(self._rng.random() * (remaining[kind] + 1))
                        )
                if takers and (seat, kind) in self.pinned:
                    self.transfer_pieces(
                        seat, takers[int(self._rng.random() * len(takers))], kind, remaining[kind]
                    )

    def build_dealings(self) -> tuple[Dealing, ...]:
        """Return the view's dealings, with hidden balances that account for all transfers."""
        if not self._hidden_dealings:
            return self._view.dealings
        balances = {dealing: [0] * KIND_COUNT for dealing in self._hidden_dealings}
        for kind in range(KIND_COUNT):
            owed = {seat: received[kind] for seat, received in self._received.items()}
            for root in owed:
                for seat, dealing in reversed(self._traverse_dealings(root, kind)):
                    forward = dealing.second == seat
                    balances[dealing][kind] += owed[seat] if forward else -owed[seat]
                    owed[dealing.first if forward else dealing.second] += owed[seat]
                    owed[seat] = 0
        return tuple(
            [
                original._replace(balance=counts_to_pieces(balances[original]))
                if original.balance is None
                else original
                for original in self._view.dealings
            ]
        )

    def _traverse_dealings(self, seat: str, kind: int) -> list[tuple[str, Dealing]]:
        """Return each partner in breadth-first order, with the dealing that reaches it."""
        seats = [seat]
        reached = []
        for current in seats:
            for dealing in self._hidden_dealings:
                if current in (dealing.first, dealing.second) and self._is_dealing_relevant(
                    dealing, kind
                ):
                    neighbour = dealing.second if current == dealing.first else dealing.first
                    if neighbour not in seats:
                        seats.append(neighbour)
                        reached.append((neighbour, dealing))
        return reached

    def _is_dealing_relevant(self, dealing: Dealing, kind: int) -> bool:
        view = self._view
        if kind == PP or (kind in (SPY, ASSASSIN) and view.rules.keep_tokens):
            return True
        is_cycle_in_progress = view.has_face_down_card or any(p.manoeuvres for p in view.players)
        return dealing.cycle == view.cycle and is_cycle_in_progress

    def _borrow_piece(self, seat: str, weights: list[float]) -> bool:
        lenders = [
            (partner, kind)
            for kind, weight in enumerate(weights)
            if weight
            for partner in self.find_partners(seat, kind)
            if self.remaining[partner][kind] > 0
        ]
        if lenders:
            partner, kind = lenders[int(self._rng.random() * len(lenders))]
            self.transfer_pieces(partner, seat, kind, 1)
        return bool(lenders)

    def _sample_kind(self, remaining: list[int], weights: list[float]) -> int:
        total = 0.0
        for kind, weight in enumerate(weights):
            total += remaining[kind] * weight
        threshold = self._rng.random() * total
        picked = -1
        for kind, weight in enumerate(weights):
            if remaining[kind] and weight:
                picked = kind
                threshold -= remaining[kind] * weight
                if threshold < 0.0:
                    break
        return picked


def pieces_to_counts(held: Pieces) -> list[int]:
    return [held.citizen, held.guard, held.emissary, held.spy, held.assassin, held.pp]


def counts_to_pieces(held: list[int]) -> Pieces:
    return Pieces(held[0], held[1], held[2], held[3], held[4], held[5])
