"""A record's result comments, which state the forfeits that its actions cannot show."""

import re
from collections.abc import Collection
from typing import Final

from diktat_engine.events import GameEnded
from diktat_engine.model.text_input import normalize_newlines

_FORFEIT_COMMENT: Final = re.compile(r"^# place (\d) (\S+): forfeited *$", re.MULTILINE)


def format_result(result: GameEnded) -> str:
    """Format one comment for each seat, in finishing order. Empty if no seat forfeited."""
    if not result.forfeits:
        return ""
    return "".join(
        f"# place {place} {seat}{': forfeited' if seat in result.forfeits else ''}\n"
        for seat, place in result.get_places().items()
    )


def parse_forfeits(text: str, seats: Collection[str]) -> tuple[str, ...]:
    """Return those of `seats` that the comments of the record `text` forfeit, earliest first."""
    comments = _FORFEIT_COMMENT.findall(normalize_newlines(text))
    places = {seat: place for place, seat in comments if seat in seats}
    return tuple(sorted(places, key=places.__getitem__, reverse=True))
