"""The pack format's version and size limits."""

from typing import Final

FORMAT: Final = 2
"""The latest format version."""

MAX_PACK_BYTES: Final = 256 * 1024
MAX_DOTS_PER_LINE: Final = 200
"""The time to parse a dotted key grows with the square of its parts."""

MAX_ID_CHARACTERS: Final = 40
MAX_NAME_CHARACTERS: Final = 100
MAX_TEXT_CHARACTERS: Final = 1_000
MAX_LANGUAGES: Final = 20

MAX_FACTIONS: Final = 32
MAX_SECTORS: Final = 64
MAX_CARDS: Final = 500
MAX_FACES: Final = 20
MAX_MARKERS: Final = 100
MAX_TRACK_SLOTS: Final = 100
MAX_LABEL: Final = 1_000_000
"""The maximum card number or Rank."""

MAX_EFFECTS: Final = 5
"""The maximum number of effects per element."""
MAX_STEPS: Final = 10
"""The maximum number of steps per effect or option."""
MAX_OPTIONS: Final = 5

MAX_POINTS: Final = 1_000
"""The maximum PP or VP in one effect."""
MAX_PIECES: Final = 100
"""The maximum count of one kind of agent, token, pawn, look or strike in one effect."""

# What all of a pack's effects may give between them. These bound a hand, and so a team and a
# view; the length of a run; and the length of a cycle.
MAX_TOTAL_AGENTS: Final = 1_000
MAX_TOTAL_TOKENS: Final = 200
MAX_TOTAL_PAWNS: Final = 100
