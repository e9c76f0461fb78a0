"""An action with its score."""

from typing import Final

from diktat_engine import Action


class ScoredAction:
    """An action and its score. Scores are comparable only within one question."""

    def __init__(self, action: Action, score: float) -> None:
        self.action: Final = action
        self.score: Final = score


def select_best(candidates: list[ScoredAction]) -> ScoredAction:
    """Return the candidate with the highest score, or the first of those that tie."""
    best = candidates[0]
    for candidate in candidates:
        if candidate.score > best.score:
            best = candidate
    return best


def select_top(candidates: list[ScoredAction], count: int) -> list[ScoredAction]:
    """Return the `count` highest-scoring candidates, best first. Ties keep their order."""
    return sorted(candidates, key=_negate_score)[:count]


def _negate_score(candidate: ScoredAction) -> float:
    return -candidate.score
