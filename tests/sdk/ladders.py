"""Settings for ladders of short games, and unique names for players and ladders."""

import re
import secrets
from pathlib import Path

import diktat_engine.packs

_PRAGUE = next(Path(diktat_engine.packs.__file__).parent.rglob("prague.toml")).read_text()
SHORT_PACK = re.sub(r'(?m)^id = "prague"', 'id = "short"', _PRAGUE, count=1)
SHORT_PACK += "\n[rules]\ncycles = 1\nmanoeuvre_pawns = 2\n"
SHORT_LADDER_SETTINGS = {"pack_toml": SHORT_PACK, "seats": 2, "max_wait": 0}


def generate_name(prefix):
    return f"{prefix}-{secrets.token_hex(4)}"
