"""Bots that choose actions from one seat's view and choices, with hints and match reviews."""

from diktat_bots.analysis import CostlyMove, Review, review
from diktat_bots.bot import Bot, answer_offer
from diktat_bots.diplomat_bot import DiplomatBot
from diktat_bots.driver import MAX_TRADES_IN_A_ROW
from diktat_bots.heuristic_bot import HeuristicBot
from diktat_bots.hints import Hint, hint
from diktat_bots.random_bot import RandomBot
from diktat_bots.registry import BUILT_IN_BOTS, make_bot
from diktat_bots.search_bot import SearchBot

__all__ = [
    "BUILT_IN_BOTS",
    "MAX_TRADES_IN_A_ROW",
    "Bot",
    "CostlyMove",
    "DiplomatBot",
    "HeuristicBot",
    "Hint",
    "RandomBot",
    "Review",
    "SearchBot",
    "answer_offer",
    "hint",
    "make_bot",
    "review",
]
