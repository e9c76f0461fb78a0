"""A legal pack on which a rollout takes tenths of a second."""

import tomli_w

from tests.server.games import FACTIONS


def build_expensive_pack_toml():
    """Return a pack of 44 KB with the maximum of sectors and pawns, and many long effects."""
    step = {"do": "gain", "pp": 1, "per": {"count": "agents", "who": "everyone"}}
    effects = [{"when": trigger, "steps": [step] * 10} for trigger in ("win", "lose", "take")]
    face = {"effects": [{"when": "take", "steps": [step]}]}
    sector_ids = [f"s{index}" for index in range(64)]
    faction_effects = [{"when": "special", "steps": [step] * 10}, *effects[:2]]
    return tomli_w.dumps(
        {
            "format": 2,
            "id": "expensive",
            "name": "Expensive",
            "opportunity_track": [1] * 5,
            "rules": {"cycles": 1, "face_up_cards": 5, "manoeuvre_pawns": 50},
            "factions": [
                {"id": id, "name": id, "rank": rank, "effects": faction_effects}
                | {"development": {"emissary": 50, "guard": 50, "spy": 10, "assassin": 10}}
                for rank, id in enumerate(FACTIONS, 1)
            ],
            "sectors": [
                {"id": id, "name": id, "markers": 100, "faces": [face]} for id in sector_ids
            ],
            "cards": [
                {"number": number, "name": "Card", "sectors": sector_ids, "effects": effects}
                for number in range(1, 7)
            ],
        }
    )
