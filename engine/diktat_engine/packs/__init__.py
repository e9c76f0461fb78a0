"""Content packs: their data model, their parser and the built-in packs."""

from diktat_engine.model.effect import (
    ABILITIES,
    THAT_SECTOR,
    Alternative,
    Condition,
    Count,
    Counted,
    Effect,
    EffectStep,
    Once,
    StepWords,
    Translation,
    Trigger,
    Who,
)
from diktat_engine.model.pack import Ability, Card, Element, Faction, Pack, Sector, Standing
from diktat_engine.packs.content import pack_content
from diktat_engine.packs.descriptions import describe_element, describe_gain, describe_pieces
from diktat_engine.packs.errors import PackError
from diktat_engine.packs.loading import built_in_packs, is_built_in, load_pack
from diktat_engine.packs.names import in_language
from diktat_engine.packs.parsing import parse_pack

__all__ = [
    "ABILITIES",
    "THAT_SECTOR",
    "Ability",
    "Alternative",
    "Card",
    "Condition",
    "Count",
    "Counted",
    "Effect",
    "EffectStep",
    "Element",
    "Faction",
    "Once",
    "Pack",
    "PackError",
    "Sector",
    "Standing",
    "StepWords",
    "Translation",
    "Trigger",
    "Who",
    "built_in_packs",
    "describe_element",
    "describe_gain",
    "describe_pieces",
    "in_language",
    "is_built_in",
    "load_pack",
    "pack_content",
    "parse_pack",
]
