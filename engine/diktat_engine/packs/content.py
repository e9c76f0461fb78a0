"""Serializes a pack to its canonical form, and computes its digest."""

import hashlib
import json

from diktat_engine.model.effect import (
    Condition,
    Count,
    Counted,
    Effect,
    EffectStep,
    Translation,
    Who,
)
from diktat_engine.model.options import Rules
from diktat_engine.model.pack import Ability, Element, Pack
from diktat_engine.model.pieces import Gain
from diktat_engine.rules.effects.registry import STEP_KINDS


def pack_content(pack: Pack) -> dict[str, object]:
    """Return `pack` as plain data under its file's keys, omitting optional keys at their default.

    Omitting defaults keeps a digest stable when a release adds a key.
    """
    options = zip(Rules._fields, pack.rules, Rules(), strict=True)
    return {
        "format": pack.format,
        "id": pack.id,
        "name": _serialize_translations(pack.names) or pack.name,
        "opportunity_track": list(pack.opportunity_track),
        **_omit_empty(rules={name: value for name, value, default in options if value != default}),
        "factions": [
            {
                "id": component.id,
                "name": _serialize_translations(component.names) or component.name,
                "rank": component.rank,
            }
            | _omit_empty(
                administrator=component.administrator,
                development=_serialize_gain(component.development),
            )
            | _omit_empty(
                text=_serialize_translations(component.printed),
                endowment=_serialize_gain(component.endowment),
            )
            | _serialize_element(component.element or Element())
            for component in pack.factions
        ],
        "sectors": [
            _omit_empty(
                id=component.id,
                name=_serialize_translations(component.names) or component.name,
                closed=component.closed,
            )
            | _omit_empty(text=_serialize_translations(component.printed))
            | ({"markers": component.markers} if component.markers or not component.closed else {})
            | _omit_empty(faces=[_serialize_element(face) for face in component.faces])
            for component in pack.sectors
        ],
        "cards": [
            {
                "number": component.number,
                "name": _serialize_translations(component.names) or component.name,
            }
            | _omit_empty(
                sectors=list(component.sectors), text=_serialize_translations(component.printed)
            )
            | _serialize_element(component.element)
            for component in pack.cards
        ],
    }


def compute_digest(pack: Pack) -> str:
    canonical = json.dumps(pack_content(pack), sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(canonical.encode()).hexdigest()


def _serialize_element(element: Element) -> dict[str, object]:
    content = _omit_empty(
        development=_serialize_gain(element.development), on_take=_serialize_gain(element.on_take)
    )
    if element.special is not None:
        content["special"] = _serialize_ability(element.special)
    if element.manifestation is not None:
        content["manifestation"] = _serialize_ability(element.manifestation)
    if element.standing is not None:
        content["standing"] = _omit_empty(**element.standing._asdict())
    return content | _omit_empty(effects=[_serialize_effect(effect) for effect in element.effects])


def _serialize_effect(effect: Effect) -> dict[str, object]:
    return _omit_empty(
        when=effect.trigger.name.lower(),
        once=effect.once and effect.once.name.lower(),
        cost=_serialize_gain(effect.cost),
        gain=_serialize_gain(effect.gain),
        steps=[_serialize_step(step) for step in effect.steps],
        **{"if": _serialize_condition(effect.condition)},
    )


def _serialize_step(step: EffectStep) -> dict[str, object]:
    options = [
        _omit_empty(
            cost=_serialize_gain(option.cost),
            steps=[_serialize_step(inner) for inner in option.steps],
        )
        for option in step.options
    ]
    return _omit_empty(
        do=step.kind,
        who=step.who is not STEP_KINDS[step.kind].allowed_targets[0] and step.who.name.lower(),
        sector=step.sector,
        **_serialize_gain(step.gain),
        amount=step.amount,
        per=step.per and _serialize_count(step.per),
        options=options,
        **{"if": _serialize_condition(step.condition)},
    )


def _serialize_condition(condition: Condition | None) -> dict[str, object]:
    if condition is None:
        return {}
    if condition.counting is None:
        return {"sector": condition.that_sector}
    upper_bound = {} if condition.at_most is None else {"at_most": condition.at_most}
    return {**_serialize_count(condition.counting), "at_least": condition.at_least, **upper_bound}


def _serialize_count(count: Count) -> dict[str, object]:
    default_who = Who.EVERYONE if count.what is Counted.PLAYERS else Who.ME
    return _omit_empty(
        count=count.what.name.lower(),
        who=count.who is not default_who and count.who.name.lower(),
        sector=count.sector,
        every=count.every > 1 and count.every,
    )


def _serialize_translations(texts: tuple[Translation, ...]) -> object:
    return texts[0].text if texts and not texts[0].language else dict(texts)


def _serialize_ability(ability: Ability) -> dict[str, object]:
    return _omit_empty(
        cost=ability.cost.counts(),
        gain=_serialize_gain(ability.gain),
        levy=ability.levy,
        looks=ability.looks,
        strikes=ability.strikes,
    )


def _serialize_gain(gain: Gain | None) -> dict[str, object]:
    if gain is None:
        return {}
    return _omit_empty(**gain.pieces.counts(), vp=gain.vp, manoeuvre=gain.pawns)


def _omit_empty(**values: object) -> dict[str, object]:
    """Return the items of `values` that are not zero, false or empty."""
    return {key: value for key, value in values.items() if value}
