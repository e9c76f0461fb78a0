"""Formats ratings and results as text and JSON."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any, Final

from diktat_client import LadderInfo, LadderStanding, MatchResult, RatingInfo, SeatResult

LEGEND: Final = "± is one standard deviation, and ? marks a provisional rating."

_UNRATED_REASONS: Final = {
    "aborted": "the operator ended it early",
    "weakened_bot": "a house bot played below its strength",
    "voided": "the operator voided it",
}
_CHART_ROWS: Final = 6
_CHART_COLUMNS: Final = 60


def describe_wait(ladder: LadderInfo, requested_wait: float | None) -> str:
    """Return a sentence on when house bots join an entrant who asks for `requested_wait`."""
    if not ladder.house_bots:
        return f"House bots do not play here: a match needs {ladder.table_size} players."
    wait = ladder.max_wait if requested_wait is None else requested_wait
    if wait < ladder.max_wait and ladder.id != "main":
        return f"House bots join after {ladder.max_wait:g} s: an entrant cannot shorten this wait."
    return f"House bots join after {wait:g} s."


def compare_with_house_bots(rating: float, house_bots: Sequence[LadderStanding]) -> str:
    """Compare `rating` with those of `house_bots`, sorted best first, that have a rank.

    Return a phrase such as "between `heuristic` and `search`", or "" if none has a rank.
    """
    ranked = [bot for bot in house_bots if bot.games and not bot.rating.provisional]
    above = [f"`{bot.player.name}`" for bot in ranked if bot.rating.value > rating]
    below = [f"`{bot.player.name}`" for bot in ranked if bot.rating.value <= rating]
    if above and below:
        return f"between {below[0]} and {above[-1]}"
    return f"below {above[-1]}" if above else f"above {below[0]}" if below else ""


def format_place(result: MatchResult, seat: SeatResult) -> str:
    if not seat.place:
        return "no result"
    ordinal = {1: "1st", 2: "2nd", 3: "3rd"}.get(seat.place, f"{seat.place}th")
    return f"{ordinal} of {len(result.seats)}{' (forfeited)' if seat.forfeited else ''}"


def describe_rating_change(result: MatchResult, seat: SeatResult) -> str:
    """Describe the rating change of `seat`, or the reason that there is none."""
    if not result.rated:
        reason = _UNRATED_REASONS.get(result.unrated_reason)
        return f"unrated, because {reason}" if reason else "unrated"
    if seat.before is None or seat.after is None:
        return "rating not yet known, as the ladder is being rebuilt"
    return f"rating {seat.after} ({round(seat.after.value) - round(seat.before.value):+})"


def format_rating_chart(values: Sequence[float]) -> Iterator[str]:
    """Yield a text chart of the newest `values`, with one column each, oldest first."""
    values = values[-_CHART_COLUMNS:]
    low, high = min(values), max(values)
    levels = [round((value - low) / ((high - low) or 1) * (_CHART_ROWS - 1)) for value in values]
    width = min(_CHART_COLUMNS // len(values), 3)
    for row in reversed(range(_CHART_ROWS if high > low else 1)):
        label = {_CHART_ROWS - 1: f"{high:.0f}", 0: f"{low:.0f}"}.get(row, "")
        points = "".join(("*" if level == row else "").ljust(width) for level in levels)
        yield f"{label:>6} |{points}".rstrip()


def standing_to_json(standing: LadderStanding) -> dict[str, Any]:
    return {
        "name": standing.player.name,
        "id": standing.player.id,
        "kind": standing.player.kind,
        **(rating_to_json(standing.rating) or {}),
        "games": standing.games,
        "wins": standing.wins,
    }


def rating_to_json(rating: RatingInfo | None) -> dict[str, Any] | None:
    if rating is None:
        return None
    spread = {"uncertainty": rating.uncertainty, "provisional": rating.provisional}
    return {"rating": rating.value, **spread}


def result_to_json(result: MatchResult) -> dict[str, Any]:
    return {
        "match": result.match_id,
        "ladder": result.ladder_id or None,
        "pack": result.pack_id,
        "ended": format_iso_time(result.end_time),
        "rated": result.rated,
        "unrated_reason": result.unrated_reason or None,
        "players": [
            {
                "name": seat.name,
                "id": seat.player_id or None,
                "faction": seat.seat,
                "place": seat.place,
                "vp": seat.vp,
                "pp": seat.pp,
                "forfeited": seat.forfeited,
                "before": rating_to_json(seat.before),
                "after": rating_to_json(seat.after),
            }
            for seat in result.seats
        ],
    }


def format_iso_time(time: datetime | None) -> str | None:
    return None if time is None else time.isoformat(timespec="milliseconds")
