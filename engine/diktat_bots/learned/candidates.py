"""Generates the moves that the policy chooses from, each with its heuristic score in PP."""

from random import Random
from typing import Final

from diktat_bots.evaluation.abilities import score_effect_choices
from diktat_bots.evaluation.board import BoardEvaluation
from diktat_bots.evaluation.manoeuvres import score_manifestations, score_manoeuvres
from diktat_bots.evaluation.resolution import get_unbeatable_bid, score_resolutions, score_takes
from diktat_bots.evaluation.scored_action import ScoredAction, select_best, select_top
from diktat_bots.evaluation.spy_and_strike import score_looks, score_strikes
from diktat_engine import (
    CITIZEN,
    EMISSARY,
    GUARD,
    Bid,
    Choices,
    Extend,
    Pieces,
    Question,
    Send,
    Spy,
    SpyCard,
    View,
)

_MAX_MANOEUVRES: Final = 32
_MAX_BIDS: Final = 12
_MAX_ANSWERS: Final = 10
_MANIFESTATION_OFFSET_PP: Final = 4.0
"""Added to the best manoeuvre's score for a profitable Manifestation, else subtracted."""
_DISCARD_PENALTY_PP: Final = 1.0
_ESCORT_SIZES: Final = (0, 1, 2, 3)
_MAX_ESCORTS_PER_KIND: Final = 8


def generate_moves(board: BoardEvaluation, choices: Choices, rng: Random) -> list[ScoredAction]:
    """Return the candidate moves. Teams have no escort: see `generate_escorted_teams`."""
    question, view = choices.question, board.view
    if question is Question.MANOEUVRE:
        return select_top(_generate_manoeuvres(board, choices, rng), _MAX_MANOEUVRES)
    if question is Question.LOOK:
        looks = score_looks(board, board.me.pawns, rng)
        return select_top(looks, _MAX_ANSWERS) or [ScoredAction(choices.default_action, 0.0)]
    if question is Question.STRIKE:
        strikes = score_strikes(board, board.me.pawns, rng)
        return [ScoredAction(choices.default_action, 0.0), *select_top(strikes, _MAX_ANSWERS)]
    if question is Question.CHOOSE:
        return select_top(score_effect_choices(board, choices, rng), _MAX_ANSWERS)
    if choices.bid is not None:
        max_bid = min(choices.bid.max_pp, get_unbeatable_bid(view))
        amounts = {max_bid * step // (_MAX_BIDS - 1) for step in range(_MAX_BIDS)}
        return [ScoredAction(Bid(pp), 0.0) for pp in sorted(amounts)]
    if question is Question.TAKE:
        return select_top(score_takes(view, choices), _MAX_ANSWERS)
    if question is Question.RESOLVE:
        sectors = score_resolutions(view, choices)
        if len(sectors) > 1 or not _has_contested_stack(view):
            return select_top(sectors, _MAX_ANSWERS)
    return [ScoredAction(action, 0.0) for action in choices.listed[:_MAX_ANSWERS]]


def generate_escorted_teams(hand: Pieces, unescorted: Send) -> list[ScoredAction]:
    """Return `unescorted` with each candidate escort. The teams are not shuffled."""
    candidates = []
    for guards in _list_escort_sizes(hand.guard):
        for citizens in _list_escort_sizes(hand.citizen):
            team = unescorted.team + GUARD * guards + CITIZEN * citizens
            if team:
                candidates.append(ScoredAction(Send(unescorted.sector, team), 0.0))
    return candidates


def _list_escort_sizes(held: int) -> list[int]:
    max_size = min(held, _MAX_ESCORTS_PER_KIND)
    return [size for size in _ESCORT_SIZES if size < max_size] + [max_size]


def _generate_manoeuvres(
    board: BoardEvaluation, choices: Choices, rng: Random
) -> list[ScoredAction]:
    candidates = score_manoeuvres(board, choices, rng)
    best, best_extend = select_best(candidates).score, ScoredAction(choices.default_action, 0.0)
    others = []
    for candidate in candidates:
        if isinstance(candidate.action, Extend):
            best_extend = candidate
        elif isinstance(candidate.action, Spy | SpyCard):
            others += _generate_alternative_looks(board, candidate, rng)
    for action in choices.listed:
        if isinstance(action, Extend) and action != best_extend.action:
            others.append(ScoredAction(action, best_extend.score - _DISCARD_PENALTY_PP * 2))
    for candidate in score_manifestations(board, choices, rng):
        lead = _MANIFESTATION_OFFSET_PP if candidate.score > 0.0 else -_MANIFESTATION_OFFSET_PP
        others.append(
            ScoredAction(
                candidate.action, best + lead + min(candidate.score, _MANIFESTATION_OFFSET_PP) / 4
            )
        )
    return candidates + others + _generate_blocking_teams(board, choices, candidates)


def _generate_alternative_looks(
    board: BoardEvaluation, first: ScoredAction, rng: Random
) -> list[ScoredAction]:
    looks = select_top(score_looks(board, board.me.pawns - 1, rng), 4)
    return [
        ScoredAction(look.action, first.score + look.score - looks[0].score) for look in looks[1:]
    ]


def _generate_blocking_teams(
    board: BoardEvaluation, choices: Choices, candidates: list[ScoredAction]
) -> list[ScoredAction]:
    """Return the teams without Emissaries that the heuristic omits. They still occupy a slot."""
    send = choices.send
    if send is None or send.hand.agents == send.hand.emissary:
        return []
    sent = [item.action for item in candidates if isinstance(item.action, Send)]
    bluffs = [action.sector for action in sent if EMISSARY not in action.team]
    sectors = [item for item in send.sectors if board.sectors[item].has_card]
    resource_value = board.estimate_value_after_manoeuvre(0)
    return [
        ScoredAction(Send(sector, ""), resource_value) for sector in sectors if sector not in bluffs
    ]


def _has_contested_stack(view: View) -> bool:
    """Return whether the viewer shares a sector, so that sector order can affect its bids."""
    own_sectors = [stack.sector for stack in view.stacks if stack.owner == view.viewer]
    return any(len(view.stacks_in(sector)) > 1 for sector in own_sectors)
