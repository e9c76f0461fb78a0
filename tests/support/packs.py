"""A pack whose effects prompt every seat for choices, regardless of the actions played."""

from contextlib import contextmanager

from diktat_server import LocalServer
from tests.engine.random_packs import make_pack

_OPTIONS = [{"steps": [{"do": "gain", "guard": 1}]}, {"steps": [{"do": "gain", "pp": 1}]}]
_STEPS = [
    {"do": "choose", "options": _OPTIONS},
    {"do": "pick_opponent"},
    {"do": "gain", "who": "opponent", "pp": 1},  # A pick that no step uses is not asked.
    {"do": "pick_sector"},
    {"do": "gain_marker", "sector": "that"},
]
CHOICE_EFFECT_PACK = make_pack(
    [], factions=[{"effects": [{"when": "development", "steps": _STEPS}]}] * 5, cycles=2
)


@contextmanager
def serve_choice_effect_pack(directory):
    """Yield a `LocalServer` whose default pack is `CHOICE_EFFECT_PACK`, stored in `directory`."""
    path = directory / "asking.toml"
    path.write_text(CHOICE_EFFECT_PACK.toml, "utf-8")
    with LocalServer(packs=[str(path)], default_pack=CHOICE_EFFECT_PACK.id, metrics=None) as server:
        yield server
