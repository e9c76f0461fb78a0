"""The pairing algorithm, which groups candidates into tables. It does no I/O."""

import math
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from heapq import merge
from random import Random
from typing import Final

# The maximum rating gap to an opponent, at the start and at the end of a player's wait.
_MIN_RATING_WINDOW: Final = 150
_MAX_RATING_WINDOW: Final = 1_000
# A house bot's weight falls by a factor of e for each such gap to the table's mean rating.
_HOUSE_BOT_SOFTMAX_TEMPERATURE: Final = 150
# This bot uses the most CPU, and two instances would trade with each other against the players.
_SINGLE_SEAT_BOT: Final = "diplomat"


@dataclass
class PairingCandidate:
    player: str
    owner: str
    rating: float
    free_seats: int
    """The number of additional matches that the player can be assigned now."""
    wait_fraction: float
    """The time waited, as a fraction of the player's `max_wait`."""
    caller: str = ""
    """No two candidates with the same non-empty value share a table."""


def generate_tables(
    candidates: Sequence[PairingCandidate], size: int, allow_partial: bool = True
) -> Iterator[list[PairingCandidate]]:
    """Yield tables of nearest ratings, longest wait first. None repeats an owner or a caller.

    A table has `size` candidates, unless `allow_partial` is set and the wait of its first candidate
    has expired. While any candidate has no free seat, the rating gap is limited to a window that
    widens with the wait.
    """
    available = sorted((member for member in candidates if member.free_seats > 0), key=_get_rating)
    limit_rating_gap = len(available) < len(candidates)
    pending_anchors = sorted(available, key=lambda member: -member.wait_fraction)
    while pending_anchors:
        seated = []
        for anchor in pending_anchors:
            table = (
                _build_table(anchor, available, size, limit_rating_gap) if anchor.free_seats else []
            )
            if len(table) == size or (allow_partial and table and anchor.wait_fraction >= 1):
                seated.append(anchor)
                for candidate in table:
                    candidate.free_seats -= 1
                    if not candidate.free_seats:
                        available.remove(candidate)
                yield table
        pending_anchors = seated


def sample_house_bots(
    table: Sequence[PairingCandidate], size: int, house_ratings: Mapping[str, float], rng: Random
) -> list[str]:
    """Sample bots for the empty seats of `table`, by a softmax over their rating gaps.

    A bot near the table's mean rating gives the most informative result.
    """
    mean = sum(map(_get_rating, table)) / len(table)
    gaps = {bot: abs(rating - mean) for bot, rating in house_ratings.items()}
    sampled_bots: list[str] = []
    for _ in range(size - len(table)):
        min_gap = min(gaps.values())
        weights = [
            math.exp((min_gap - rating_gap) / _HOUSE_BOT_SOFTMAX_TEMPERATURE)
            for rating_gap in gaps.values()
        ]
        sampled_bots += rng.choices(list(gaps), weights)
        if sampled_bots[-1] == _SINGLE_SEAT_BOT:
            del gaps[_SINGLE_SEAT_BOT]
    return sampled_bots


def _build_table(
    anchor: PairingCandidate,
    available: Sequence[PairingCandidate],
    size: int,
    limit_rating_gap: bool,
) -> list[PairingCandidate]:
    def get_rating_gap(other: PairingCandidate) -> float:
        return abs(other.rating - anchor.rating)

    max_gap = math.inf
    if limit_rating_gap and anchor.wait_fraction < 1:
        max_gap = (
            _MIN_RATING_WINDOW + (_MAX_RATING_WINDOW - _MIN_RATING_WINDOW) * anchor.wait_fraction
        )
    anchor_index = bisect_left(available, anchor.rating, key=_get_rating)
    below = map(available.__getitem__, reversed(range(anchor_index)))
    above = map(available.__getitem__, range(anchor_index, len(available)))
    by_owner = {anchor.owner: anchor}
    for other in merge(below, above, key=get_rating_gap):
        if len(by_owner) == size or get_rating_gap(other) > max_gap:
            break
        if not (
            other.caller and any(other.caller == member.caller for member in by_owner.values())
        ):
            by_owner.setdefault(other.owner, other)
    return list(by_owner.values())


def _get_rating(candidate: PairingCandidate) -> float:
    return candidate.rating
