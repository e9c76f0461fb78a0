"""English text for the game. It is built only from a view, its choices and its events."""

from diktat_engine.text.briefing import Briefing, brief
from diktat_engine.text.event_text import describe_event, describe_goods
from diktat_engine.text.grammar import counted, listed
from diktat_engine.text.move_parser import read_move, read_seat
from diktat_engine.text.moves import (
    MoveTemplate,
    advice,
    describe_action,
    describe_question,
    move_templates,
)
from diktat_engine.text.rules import describe_rules, rule_topics
from diktat_engine.text.situation import cards_in, estimated_pp

__all__ = [
    "Briefing",
    "MoveTemplate",
    "advice",
    "brief",
    "cards_in",
    "counted",
    "describe_action",
    "describe_event",
    "describe_goods",
    "describe_question",
    "describe_rules",
    "estimated_pp",
    "listed",
    "move_templates",
    "read_move",
    "read_seat",
    "rule_topics",
]
