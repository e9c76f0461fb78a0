"""Generates English descriptions of elements, gains and pieces from their data."""

from diktat_engine.model.pack import Ability, Element
from diktat_engine.model.pieces import NO_GAIN, NO_PIECES, Gain, Pieces
from diktat_engine.rules.effects.phrases import format_gain


def describe_element(element: Element) -> str:
    """Return the effects of `element` as English sentences."""
    sentences = []
    if element.on_take is not None:
        sentences.append(f"When taken: gain {describe_gain(element.on_take)}.")
    if element.development is not None:
        sentences.append(f"Each Development: gain {describe_gain(element.development)}.")
    if element.special is not None:
        sentences.append(f"Special manoeuvre: {_describe_ability(element.special)}.")
    if element.manifestation is not None:
        sentences.append(f"Manifestation: {_describe_ability(element.manifestation)}.")
    standing = element.standing
    if standing is not None and standing.develop_discount:
        sentences.append(f"Developing the cabal costs you {standing.develop_discount} PP less.")
    if standing is not None and standing.bid_bonus:
        sentences.append(f"Your bids count for {standing.bid_bonus} more.")
    sentences += [effect.sentence[0].text for effect in element.effects]
    return " ".join(sentences) or "No effect."


def describe_gain(gain: Gain) -> str:
    """Format `gain` in English, as in `1 Guard, 2 PP and 1 VP`, or `nothing`."""
    return format_gain(gain).en


def describe_pieces(pieces: Pieces) -> str:
    """Format `pieces` in English, as in `2 Citizens and 3 PP`, or `nothing`."""
    return describe_gain(Gain(pieces))


def _describe_ability(ability: Ability) -> str:
    steps = []
    if ability.gain != NO_GAIN:
        steps.append(f"gain {describe_gain(ability.gain)}")
    if ability.levy:
        steps.append(f"take up to {ability.levy} PP from each opponent")
    if ability.looks:
        steps.append("take 1 look" if ability.looks == 1 else f"take up to {ability.looks} looks")
    if ability.strikes:
        count = ability.strikes
        steps.append("make 1 strike" if count == 1 else f"make up to {count} strikes")
    effect = ", then ".join(steps) or "do nothing"
    if ability.cost == NO_PIECES:
        return effect
    return f"pay {describe_pieces(ability.cost)} to {effect}"
