"""Seeded packs of format 2, whose effects are drawn from every trigger, count and kind of step."""

import json
import re
from functools import cache
from random import Random

from diktat_engine.packs import Counted, PackError, Trigger, parse_pack
from diktat_engine.packs.effects import read_effect
from diktat_engine.packs.tables import TomlTable
from diktat_engine.rules.effects.phrases import LocalizedText
from diktat_engine.rules.effects.registry import STEP_KINDS

SECTORS = ["north", "south", "east"]
WHO = ["me", "opponent", "opponents", "leaders", "everyone"]
PIECES = ["citizen", "guard", "emissary", "spy", "assassin", "pp", "vp"]


def serialize_toml(content):
    """Serialize `content` as TOML with inline tables, by replacing the colons of its JSON."""
    lines = [f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in content.items()]
    return re.sub(r'("[A-Za-z_-]+"): ', r"\1 = ", "\n".join(lines))


def make_pack(cards, faces=({},), factions=({}, {}), **rules):
    """Return a format 2 pack whose first cards, faces and factions have the given keys."""
    factions = [*factions, *[{}] * (5 - len(factions))]
    content = {
        "format": 2,
        "id": "made",
        "name": "Made",
        "opportunity_track": [1, 0],
        "rules": rules,
        "factions": [
            {"id": name, "name": name.title(), "rank": 5 - index, **factions[index]}
            for index, name in enumerate(["red", "blue", "green", "gold", "grey"])
        ],
        "sectors": [
            {"id": name, "name": name.title(), "markers": 4, "faces": faces[index::3] or [{}]}
            for index, name in enumerate(SECTORS)
        ],
        "cards": [
            {"number": number, "name": f"Card {number}", "sectors": SECTORS, **card}
            for number, card in enumerate([*cards, *[{}] * (20 - len(cards))], 1)
        ],
    }
    return parse_pack(serialize_toml(content).replace("}, {", "},\n{"))


def _generate_amounts(rng, keys=PIECES):
    return {key: rng.randint(1, 2) for key in rng.sample(keys, rng.choice((1, 1, 2)))}


def _generate_count(rng):
    count = {"count": rng.choice(list(Counted)).name.lower()}
    count |= {"who": rng.choice(WHO)} if rng.random() < 0.4 else {}
    return count | ({"sector": rng.choice([*SECTORS, "that"])} if rng.random() < 0.2 else {})


def _generate_condition(rng):
    if rng.random() < 0.2:
        return {"sector": rng.choice(SECTORS)}
    return _generate_count(rng) | {rng.choice(("at_least", "at_most")): rng.randint(0, 2)}


def _generate_step(rng, kind):
    step = {"do": kind.name}
    if len(kind.allowed_targets) > 1:
        step["who"] = rng.choice(kind.allowed_targets).name.lower()
    if "sector" in kind.required_keys or ("sector" in kind.keys and rng.random() < 0.3):
        step["sector"] = rng.choice([*SECTORS, "that"])
    if "amount" in kind.keys:
        step["amount"] = rng.randint(1, 2)
    if "pp" in kind.keys:
        step |= _generate_amounts(rng, [key for key in kind.keys if key != "per"])
    if "per" in kind.keys and rng.random() < 0.4:
        step["per"] = _generate_count(rng)
    if "options" in kind.keys:
        paid = {"cost": _generate_amounts(rng), "steps": _generate_steps(rng)}
        step["options"] = [paid, {"steps": _generate_steps(rng)[:1]}]
    return step | ({"if": _generate_condition(rng)} if rng.random() < 0.1 else {})


def _generate_steps(rng):
    kinds = rng.choices(list(STEP_KINDS.values()), k=rng.randint(1, 3))
    return [_generate_step(rng, kind) for kind in kinds]


def _generate_effect(rng, owner, trigger):
    """Generate an effect by rejection sampling, so that any effect the parser accepts can occur."""
    while True:
        effect = {"when": trigger.name.lower(), "steps": _generate_steps(rng)}
        if rng.random() < 0.3:
            effect["steps"].insert(0, {"do": rng.choice(("pick_opponent", "pick_sector"))})
        if trigger is Trigger.STANDING:
            effect["steps"] = [
                _generate_step(rng, STEP_KINDS[rng.choice(("bid_bonus", "develop_discount"))])
            ]
        effect |= {"once": rng.choice(("cycle", "game"))} if rng.random() < 0.2 else {}
        effect |= {"if": _generate_condition(rng)} if rng.random() < 0.2 else {}
        effect |= (
            {rng.choice(("cost", "gain")): _generate_amounts(rng)} if rng.random() < 0.3 else {}
        )
        try:
            read_effect(
                TomlTable("", "", effect), owner, dict.fromkeys(SECTORS, LocalizedText("", ""))
            )
        except PackError:
            continue
        return effect


def _generate_element(rng, owner):
    abilities = (Trigger.SPECIAL, Trigger.MANIFESTATION)
    excluded = (*abilities, *[Trigger.TAKE] * (owner == "faction"))
    triggers = rng.choices([trigger for trigger in Trigger if trigger not in excluded], k=2)
    return {
        "effects": [
            _generate_effect(rng, owner, trigger) for trigger in (*triggers, rng.choice(abilities))
        ]
    }


@cache
def generate_random_pack(seed):
    rng = Random(seed)
    return make_pack(
        [_generate_element(rng, "card") for _ in range(12)],
        [_generate_element(rng, "marker") for _ in range(6)],
        [
            _generate_element(rng, "faction") | {"endowment": _generate_amounts(rng)}
            for _ in range(5)
        ],
    )
